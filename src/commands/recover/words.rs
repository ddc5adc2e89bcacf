//! Puts a plan, and what stands in its way, into words.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::{
    commands::inspect::words::{Wording, some_of, source_name},
    diagnosis::{
        Lead,
        objects::{Pod, UNCONFIRMED_SINCE, UNFINISHED},
        recovery::{Detail, Fact, Held, Hold, Job, Maker, Plan, Promise, Request, Twin},
    },
    output::count,
    recover::Setback,
};

const MOST_SIGNS: usize = 3;

const NAME_THE_DISK: &str = "Once it is published and you have seen that it is empty, name its volume with \
                             --new-volume. Keep the provisioner off a renamed machine whose twins are not reserved";

pub fn purpose(detail: Detail<'_>) -> String {
    match detail {
        Detail::Retained => "So that nothing erases its data".into(),
        Detail::Unclaimed => "So that no new claim is given this disk".into(),
        Detail::TwinOf(original) => format!("It may be the disk of pv/{original}, so no other claim may get it"),
        Detail::GuardOf(original) => format!("Made for the disk of pv/{original}, so that no other claim is given it"),
        Detail::Promised(Promise { claim, node, .. }) => {
            format!("For the new claim {}, whose Pod then runs on {}", name_of(claim.object.key()), node.name())
        }
        Detail::Taint => "Kubernetes then lets its Pods and attached volumes go".into(),
        Detail::Pod(pod) if pod.is_finished() => "It has finished".into(),
        Detail::Pod(pod) if pod.controller.is_none() => "Nothing makes it again".into(),
        Detail::Pod(_) => "Its controller makes a new one".into(),
        Detail::Attachment => "So that its volume can be attached elsewhere".into(),
        Detail::Claim(Maker::Recover) => "Its data is given up".into(),
        Detail::Claim(Maker::StatefulSet { .. }) => "Its data is given up, and its StatefulSet makes a new one".into(),
        Detail::Claim(Maker::Controller(owner)) => {
            format!("Its data is given up, and its {} has to make a new one", owner.kind)
        }
        Detail::Claim(Maker::Nobody) => "It is being deleted already, and is not made again".into(),
        Detail::NewClaim => "Unbound, so that it gets a new, empty volume".into(),
        Detail::MovedTo(node) => format!("To {node}, with its data and its claim"),
        Detail::Resumed => "An earlier run was cut off here".into(),
    }
}

pub fn hold(held: &Held<'_>, now: Timestamp) -> String {
    let wording = Wording { node: held.node, now };
    let overrule = match held.object.filter(|object| object.namespace.is_some()) {
        Some(claim) => format!("If you know better, add --claim {}/{}", claim.key().0, claim.name),
        None => "It has no claim for --claim to name".into(),
    };
    match &held.hold {
        Hold::NodeIsReady => {
            "The Node is Ready. If it has lost a disk, inspect prints the command that names the claim".into()
        }
        Hold::NotSurelyGone(name) => {
            format!("The API server has not said that the Node {name} is gone. Use a login that can get every Node")
        }
        Hold::NodeChanged => "The Node has changed since the plan was made. Inspect it again".into(),
        Hold::Unread(sources) => {
            let sources = Vec::from_iter(sources.iter().map(|source| source_name(*source))).join(", ");
            format!("These could not all be read: {sources}. Run it again with a login that can list them")
        }
        Hold::UnreadableMemo(volume) => {
            format!("The annotation {UNFINISHED} of {} cannot be read. Mend or remove it", volume.object)
        }
        Hold::Kept(object) => format!("{object} has the annotation nrt-gc/keep. Remove that to go on"),
        Hold::Use(trace) => format!("{}, so the machine is alive", wording.trace(trace)),
        Hold::Hint(trace) => {
            let lead = trace.lead().filter(|(_, lead)| *lead > Lead::Address);
            let instead = lead.map(|(node, _)| format!(" To keep it, use --moved-to {node}."));
            format!("{}, so the data may be alive.{} {overrule}", wording.trace(trace), instead.unwrap_or_default())
        }
        Hold::HasTwin(twin) => format!(
            "{} Look at that disk, and use --moved-to for the machine whose data it has. {overrule}",
            twin_found(twin, "a disk of this or another dead machine")
        ),
        Hold::HasOwnTwin(twin) => {
            let claim = held.object.filter(|object| object.namespace.is_some());
            format!(
                "{} Look at that disk. If it has the data, use --moved-to {}. If it is empty, add {}--new-volume {}, \
                 and likewise for the machine's other disks",
                twin_found(twin, "the machine's disk"),
                twin.node.name(),
                claim.map(|claim| format!("--claim {} ", name_of(claim.key()))).unwrap_or_default(),
                twin.volume.object.name
            )
        }
        Hold::OwnedClaimInUse(claim, user) => format!(
            "Kubernetes would delete {claim} with the Pod that owns it, and {} uses it. Stop that Pod first, or take \
             the owner off the claim",
            user.object
        ),
        Hold::VolumeWouldGo => format!(
            "Its volume has been deleted and would go with it, so nothing would guard the disk if the machine came \
             back. {overrule}"
        ),
        Hold::UsedFrom(pod) => {
            let node = pod.node.as_deref().unwrap_or_default();
            format!("{} has the claim on {node}, and may be writing to it. Inspect that node", pod.object)
        }
        Hold::NotConfined => {
            "Its volume is not tied to the named nodes alone, so its data may be elsewhere. Name all of its nodes"
                .into()
        }
        Hold::OutlivesNodes => format!("Its volume is not on a node's own disk, so its data may be alive. {overrule}"),
        Hold::HasDataSource => format!("A new claim would be filled from its dataSource, which may be old. {overrule}"),
        Hold::NoVacancy(claim) => format!(
            "No free volume would suit {} and its Pod, once they are made anew. One that could be a dead machine's \
             disk does not count, nor does a Node that cannot be judged for the Pod. Each of the Pod's claims needs a \
             free disk on a Node that can run the Pod, at a path that no dead node has. {NAME_THE_DISK}",
            name_of(claim.object.key())
        ),
        Hold::Upcoming(set, claim) => format!(
            "{set} has yet to make the claim {claim}, and a disk that suits it would be kept, or could be a dead \
             machine's. First set an empty volume of its size aside for it, and for any later replica's, as under \
             \"Substitutes\" in docs/recover.md"
        ),
        Hold::NotYetReplaced(pod) => format!(
            "The Pod after {} will have an ephemeral claim, for which no volume can be set aside until it exists. \
             Delete that Pod, without --force and with --wait=false, and run this again",
            pod.object
        ),
        Hold::NeedsItsOldDisk { claim, pod, at_risk } => {
            let remedy = match at_risk {
                Some(volume) => format!(
                    "Set Retain on {} first, whose claim waits only for that Pod, and run this again",
                    volume.object
                ),
                None => {
                    format!("If you do not need that volume's data, delete {} by force, and run this again", pod.object)
                }
            };
            format!(
                "The volume of the ephemeral claim {} would be kept, and the next Pod has no other. {remedy}",
                name_of(claim.object.key())
            )
        }
        Hold::NoSubstitute(volume) => format!(
            "{} would be kept after its claim {} has gone, so the next claim could be left waiting. If that will have \
             the same name, set an empty volume aside for it, as under \"Substitutes\" in docs/recover.md. If none \
             will be made for now, set Retain on this one",
            volume.object,
            volume.claim.as_ref().map(|claim| name_of(claim.key())).unwrap_or_default()
        ),
        Hold::MoveWaits(to, shortage) => format!(
            "{}. Only the disks' old paths are reserved, so keep the provisioner off {to} until every Reserve step is \
             Done, and you have seen there that each disk has its data at its old path, and that none is another \
             dead node's",
            hold(&Held { hold: (**shortage).clone(), ..*held }, now)
        ),
        Hold::NothingNamed => "--claim names no claim that has a volume there, so nothing is moved or reserved. Keep \
                               the provisioner off, and run this again without --claim"
            .into(),
        Hold::NothingToMove(other, volume) => format!(
            "It has no data to move, but {other} has {}. Nothing is reserved, so keep the provisioner off, and check \
             the old name with inspect. If that is right, --powered-off frees its Pods",
            volume.object
        ),
        Hold::NameUnknown(owner) => format!(
            "Its {} may make the new claim under another name, which could get a dead machine's disk. If it keeps the \
             name, give it a volume with --new-volume",
            owner.kind
        ),
        Hold::NoFailedMount => {
            "The Node is Ready, and its kubelet has not failed to mount this, so the disk may be there".into()
        }
        Hold::FewerReplicas => "Fewer replicas keep their data than you were shown. Inspect the nodes again".into(),
        Hold::BeingMoved => "Its volume is being moved, and its data is not lost".into(),
        Hold::TargetNotReady(name) => format!("No Ready Node is called {name}. Give --moved-to the Node's full name"),
        Hold::TargetLacks(name, key) => {
            format!("The Node {name} lacks the label {key} that the volume needs. Start what sets it, or set it")
        }
        Hold::NoWitness(name) => {
            format!(
                "Nothing shows that the machine is now {name}, and this volume could start empty there, or on other \
                 data. {overrule}"
            )
        }
        Hold::TwinElsewhere(twin) => format!(
            "The Node {} has an unclaimed volume at the same path, and could as well have the disk. Look at the disks. \
             {overrule}",
            twin.node.name()
        ),
        Hold::OtherNewcomer(name) => format!(
            "The Node {name} is new too, and could as well have the disk. Look at the disks before you start the \
             provisioner there. {overrule}"
        ),
        Hold::OtherOriginal(node, other) => format!(
            "{} had the same path on {node}, so the disk on the new Node could as well be that one. Look at the \
             disk. {overrule}",
            other.object
        ),
        Hold::OtherMachine(node, other) => format!(
            "The new Node seems to be the machine of {node}, whose {} has the same path. Check the two names",
            other.object
        ),
        Hold::OtherSuccessor(name) => format!("The machine seems to be {name} now. {overrule}"),
        Hold::OtherPredecessor(node) => format!("The new Node seems to be the machine of {node}. {overrule}"),
        Hold::TwinHadClaim(twin) => {
            format!(
                "{} is the same path on the new Node, and had a claim. See whose data is there. {overrule}",
                twin.object
            )
        }
        Hold::TwinHasClaim(twin) => {
            let first = if twin.is_retained() {
                "See"
            } else {
                "Set Retain on it, or deleting that claim erases the disk. Then see"
            };
            format!(
                "{} is the same path on the new Node, and has or had a claim. {first} whose data is there",
                twin.object
            )
        }
    }
}

fn twin_found(twin: &Twin<'_>, suspicion: &str) -> String {
    let path = twin.original.disk.path().unwrap_or_default();
    format!("The Node {} has an unclaimed volume at {path}, which may be {suspicion}.", twin.node.name())
}

pub fn setback(setback: &Setback) -> String {
    match setback {
        Setback::Stale => "The evidence expired before its turn. Run the command again".into(),
        Setback::Changed => "It keeps changing. Run the command again".into(),
        Setback::Finalizing(finalizers) => {
            format!("It is deleted, and waits on {}. Run the command again once it is gone", finalizers.join(", "))
        }
        Setback::AwaitsSnapshot => "It is made again, and not yet tidied up. Run the command again".into(),
        Setback::NodeChanged(name) => format!("The Node {name} has changed since the plan was made. Inspect it again"),
        Setback::Kept => "It has got the annotation nrt-gc/keep. Remove that to go on".into(),
        Setback::PolicyReverted(name) => format!(
            "Something has set the volume {name} back from Retain, so it could be erased. Set Retain in what manages it"
        ),
        Setback::PodStays(pod) => {
            format!(
                "{pod} still holds it, and waits on {}. Run the command again once that is gone",
                pod.finalizers.join(", ")
            )
        }
        Setback::NameTaken => "Another volume has taken its name. The backup has the old one".into(),
        Setback::Failed(error) => error.to_string(),
        Setback::Stopped => "Interrupted".into(),
    }
}

pub fn question(plan: &Plan<'_>, fact: &Fact) -> &'static str {
    if plan.jobs.iter().all(|job| matches!(job, Job::Protect(_))) {
        return "Reserve these volumes until the move can go ahead?";
    }
    match fact {
        Fact::PoweredOff => "Is it off?",
        Fact::MovedTo(_) => "Move the volumes?",
        Fact::DisksLost => "Give the data up?",
    }
}

/// What a person must know before agreeing. The table can have scrolled away, so the gravest part is repeated.
pub fn cautions(plan: &Plan<'_>, request: &Request, now: Timestamp) -> Vec<String> {
    let mut down = BTreeSet::new();
    let mut bare_pods = BTreeSet::new();
    let mut owned_claims = Vec::new();
    let mut given_up = Vec::new();
    let mut moved = BTreeMap::<&str, usize>::new();
    for job in &plan.jobs {
        if matches!(job, Job::Protect(_)) {
            continue;
        }
        if job.verdict().standings()[0].node.is_none_or(|node| !node.is_ready()) {
            down.insert(job.verdict().node());
        }
        let mut pods = Vec::<&Pod>::new();
        match job {
            Job::Fence(fence) => {
                pods.extend(&fence.pods);
                owned_claims.extend(fence.claims.iter().map(|claim| name_of(claim.object.key())));
            }
            Job::GiveUp(give_up) => {
                pods.extend(give_up.pods_before.iter().chain(&give_up.pods_after));
                given_up.push(give_up);
            }
            Job::Move(job) => *moved.entry(job.to.name()).or_default() += 1,
            Job::Provide(_) | Job::Spare(_) | Job::Protect(_) | Job::Resume(_) => {}
        }
        for pod in pods {
            if pod.controller.is_none() && !pod.is_finished() {
                bare_pods.insert(name_of(pod.object.key()));
            }
        }
    }

    let mut cautions = Vec::new();
    for (node, trace) in plan.signs.iter().take(MOST_SIGNS) {
        cautions.push(format!("A sign of life of {node}: {}.", Wording { node, now }.trace(trace)));
    }
    if !bare_pods.is_empty() {
        cautions
            .push(format!("These Pods go, and nothing makes them again: {}.", Vec::from_iter(bare_pods).join(", ")));
    }
    if !owned_claims.is_empty() {
        cautions.push(format!(
            "These claims go with their Pods: {}. Their volumes are kept, and no new Pod can use those.",
            owned_claims.join(", ")
        ));
    }
    for (node, volumes) in moved {
        cautions.push(format!("The data of {} must be on {node}, at the same paths.", count(volumes, "volume")));
    }
    if plan.jobs.iter().any(|job| matches!(job, Job::Move(job) if job.unconfirmed_since.is_some())) {
        cautions.push(format!(
            "The cluster does not confirm that. Until you have seen each Pod's data, keep the provisioner off every \
             machine that could have it. Then remove the annotation {UNCONFIRMED_SINCE} from the volumes."
        ));
    }
    if !given_up.is_empty() {
        cautions.push(format!("This gives up the data of {}. No disk is erased.", count(given_up.len(), "claim")));
    }
    if !request.new_volumes.is_empty() {
        let volumes = Vec::from_iter(request.new_volumes.iter().map(String::as_str));
        cautions.push(format!("You assert that these volumes are empty: {}.", volumes.join(", ")));
    }
    let wiped_out = given_up.iter().filter(|job| job.replicas.is_some_and(|replicas| replicas.intact == 0));
    let sets = BTreeSet::from_iter(wiped_out.filter_map(|job| match job.maker {
        Maker::StatefulSet { name, .. } => Some(name_of((job.claim.object.key().0, name))),
        Maker::Recover | Maker::Controller(_) | Maker::Nobody => None,
    }));
    if !sets.is_empty() {
        cautions.push(format!("NO REPLICA keeps its data in StatefulSet {}.", Vec::from_iter(sets).join(", ")));
    }
    if !down.is_empty() {
        cautions.push(format!(
            "You assert that nothing still runs as {}. A machine that is only cut off would go on writing beside its \
             replacements.",
            some_of(&Vec::from_iter(down))
        ));
    }
    cautions
}

fn name_of((namespace, name): (&str, &str)) -> String {
    format!("{namespace}/{name}")
}
