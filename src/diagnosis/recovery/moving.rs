//! Plans the move of a volume under `--moved-to`, and what is left of a move or a give-up that has begun.

use serde::Deserialize;

use super::{
    guards::{disks_of, is_published_elsewhere, likely_twins, may_be_swapped, published, unpublished},
    hold::Hold,
    jobs::{Move, Reservation, Resume},
    twins::{BEFORE_AN_OUTAGE, Twins, earliest_move, outage_of, still_needed, twins_on},
    verdict::{Named, Standing, Storage},
};
use crate::diagnosis::{
    machines::Lead,
    model::Model,
    naming::Holder,
    objects::{Disk, Memo, Node, Reference, Sequel, Volume},
};

pub(super) fn moving<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    storage: &Storage<'_, 'a>,
    volume: &'a Volume,
    to: &'a str,
) -> Result<Move<'a>, Hold<'a>> {
    let to = model.nodes.get(to).ok_or(Hold::TargetNotReady(to))?;
    let from = storage.nodes[0];
    let bearer = model.links.bearer_for(&volume.object);
    let memo = bearer.and_then(|bearer| bearer.memo.as_ref());
    let has_begun =
        memo.is_some_and(|memo| matches!(&memo.sequel, Sequel::Move { to: noted, .. } if **noted == *to.name()));
    storage.is_idle(model)?;
    is_used_nowhere_else(storage, to)?;
    let witness = witness(twins, from, volume, to);
    // The fence removes Pods that may have been the witnesses.
    if !has_begun {
        // After a move to the wrong Node, the mount can succeed on another disk. It is idle by now.
        if volume.moved_from.is_none() {
            storage.is_out_of_reach(model)?;
        }
        is_no_other_machine(twins, from, volume, to)?;
        disk_may_be_on(model, twins, storage, volume, to, witness)?;
    }
    let mut wanted = Vec::new();
    for twin in own_twins(model, volume, from.name, to, storage.is_named() || has_begun)? {
        wanted.push(Reservation::of(twin, volume));
    }
    let mut disks = disks_of(model, twins, from.name);
    wanted.extend(published(model, &disks, from.name, to));
    wanted.extend(likely_twins(twins, &disks, to.name()));
    let is_confirmed = witness == Some(Lead::Firm)
        && !is_published_elsewhere(twins, &disks, to.name())
        && !may_be_swapped(model, from.name, volume);
    // The user may have named the wrong old node, and starts the provisioner next.
    if witness != Some(Lead::Firm) {
        disks.extend(twins.expected().map(|astray| astray.volume));
    }
    // A volume on a Ready Node is not astray, if its move there was confirmed.
    disks.push(volume);

    let mut verdict = storage.verdict();
    verdict.standings.push(Standing { name: to.name(), node: Some(to) });
    Ok(Move {
        verdict,
        volume,
        claim: storage.claim,
        to,
        twins: still_needed(wanted)?,
        labels: labels(model, volume, to)?,
        unconfirmed_since: (!is_confirmed).then(|| earliest_move(model, from.name, volume).unwrap_or_default()),
        guards: unpublished(model, &disks, from.name, to),
        bearer,
    })
}

/// The node whose machine has the disk. A Ready Node gives a volume away only if that was moved to it by mistake.
fn origin<'a>(from: &Named<'a>, volume: &'a Volume) -> &'a str {
    volume.unconfirmed_origin().filter(|_| from.is_ready()).unwrap_or(from.name)
}

/// What shows that the machine has become `to`. Clones share ids, so a lead that a rival has too shows nothing.
fn witness<'a>(twins: &Twins<'_, 'a>, from: &Named<'a>, volume: &'a Volume, to: &Node) -> Option<Lead> {
    let origin = origin(from, volume);
    if !twins.successors(origin).contains(to.name()) {
        return None;
    }
    let lead = twins.lead(origin, to);
    let is_contested = twins.rivals(from.name, volume).iter().any(|rival| twins.lead(rival.node, to) >= lead);
    lead.filter(|_| !is_contested)
}

/// The machine's other disks may be in use on the Node that it has become.
fn is_used_nowhere_else<'a>(storage: &Storage<'_, 'a>, to: &Node) -> Result<(), Hold<'a>> {
    for trace in storage.traces().filter(|trace| trace.sign.is_use()) {
        if trace.sign.successor().map(Node::name) != Some(to.name()) {
            return Err(Hold::Use(trace.clone()));
        }
    }
    Ok(())
}

/// A Node that is known to be another dead machine has that machine's disk at the path, whatever the user says.
fn is_no_other_machine<'a>(
    twins: &Twins<'_, 'a>,
    from: &Named<'a>,
    volume: &'a Volume,
    to: &Node,
) -> Result<(), Hold<'a>> {
    let to_beat = twins.lead(origin(from, volume), to).max(Some(Lead::Address));
    for rival in twins.rivals(from.name, volume) {
        if twins.lead(rival.node, to) > to_beat {
            return Err(Hold::OtherMachine(rival.node, rival.volume));
        }
    }
    Ok(())
}

/// A `local` volume fails to mount on the wrong machine, unless that has a disk of its own at the path. A `hostPath`
/// can be created there empty, and a CSI driver has records of its own. So those two always need a witness.
fn disk_may_be_on<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    storage: &Storage<'_, 'a>,
    volume: &'a Volume,
    to: &'a Node,
    witness: Option<Lead>,
) -> Result<(), Hold<'a>> {
    if storage.is_named() || witness.is_some() {
        return Ok(());
    }
    let from = storage.nodes[0];
    let origin = origin(from, volume);
    // An earlier move was to the right machine, and only a twin suggests that the disk has left that since.
    let is_on_its_machine = from.node.is_some_and(|node| twins.lead(origin, node) == Some(Lead::Firm));
    if from.is_ready() && is_on_its_machine && twins_on(model, volume, from.name, to).is_empty() {
        return Err(Hold::OtherSuccessor(from.name));
    }
    let mut others = twins.successors(origin);
    others.retain(|other| ![from.name, to.name()].contains(other));
    if let Some(other) = others.first() {
        Err(Hold::OtherSuccessor(other))
    } else if matches!(volume.disk, Disk::Local { .. }) {
        is_the_only_fit(model, twins, from.name, volume, to)
    } else {
        Err(Hold::NoWitness(to.name()))
    }
}

/// The user's word is taken only if no other pairing of machines fits what the cluster shows.
fn is_the_only_fit<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    from: &str,
    volume: &'a Volume,
    to: &'a Node,
) -> Result<(), Hold<'a>> {
    for twin in twins.all() {
        if twin.original.object == volume.object && twin.node.name() != to.name() {
            return Err(Hold::TwinElsewhere(*twin));
        }
    }
    if let Some(rival) = twins.rivals(from, volume).iter().find(|rival| !rival.is_settled) {
        return Err(Hold::OtherOriginal(rival.node, rival.volume));
    }
    for other in
        twins.astray.iter().filter(|other| other.node != from && Some(other.node) != volume.unconfirmed_origin())
    {
        if twins.lead(other.node, to) == Some(Lead::Firm) {
            return Err(Hold::OtherPredecessor(other.node));
        }
    }
    if let Some(other) = unpublished_newcomer(model, from, volume, to) {
        return Err(Hold::OtherNewcomer(other.name()));
    }
    let last_known = earliest_move(model, from, volume).max(outage_of(model, from));
    let was_there_before = |object: &Reference| object.created.is_some() && object.created < last_known;
    for twin in twins_on(model, volume, from, to).into_iter().filter(|twin| !twin.is_guard()) {
        if was_there_before(&twin.object) || was_there_before(&to.object) {
            return Err(Hold::NoWitness(to.name()));
        }
    }
    Ok(())
}

/// Another Node that has joined since the outage, where the provisioner would publish the disk if it were there.
fn unpublished_newcomer<'a>(model: &Model<'a>, from: &str, volume: &'a Volume, to: &Node) -> Option<&'a Node> {
    volume.publisher?;
    // A deleted Node no longer dates its outage.
    let outage = outage_of(model, from).or_else(|| to.object.created?.checked_sub(BEFORE_AN_OUTAGE).ok());
    let since = outage.max(earliest_move(model, from, volume));
    let mut newcomers = model.nodes.all.iter().filter(|node| node.object.created > since && !node.is_cloud_instance());
    newcomers.find(|node| ![from, to.name()].contains(&node.name()) && twins_on(model, volume, from, node).is_empty())
}

/// The new Node's value for each key that names nodes. It must meet every other requirement as that stands.
fn labels<'a>(model: &Model<'a>, volume: &'a Volume, to: &'a Node) -> Result<Vec<(&'a str, &'a str)>, Hold<'a>> {
    let mut labels = Vec::new();
    for label in volume.selector.labels() {
        let names_nodes = model.naming.lists_nodes(label, Holder::Storage);
        match to.label(&label.key) {
            Some(value) if names_nodes => labels.push((&*label.key, value)),
            value if !names_nodes && label.holds_for(value) => {}
            _ => return Err(Hold::TargetLacks(to.name(), &label.key)),
        }
    }
    Ok(labels)
}

/// A twin that has or had a claim may hold that claim's data. One that is released under `Retain` can neither be bound
/// nor erased, so that one is left as it is if the user `insists`.
fn own_twins<'a>(
    model: &Model<'a>,
    volume: &Volume,
    from: &str,
    to: &Node,
    insists: bool,
) -> Result<Vec<&'a Volume>, Hold<'a>> {
    let mut twins = Vec::new();
    for twin in twins_on(model, volume, from, to) {
        if !twin.may_have_data() || waits_for_claim_of(twin, volume) {
            twins.push(twin);
        } else if !twin.is_retained() || !is_released(model, twin) {
            return Err(Hold::TwinHasClaim(twin));
        } else if !insists {
            return Err(Hold::TwinHadClaim(twin));
        }
    }
    Ok(twins)
}

/// A mistaken `--disks-lost` leaves `twin` so, if it is stopped after its promise.
fn waits_for_claim_of(twin: &Volume, volume: &Volume) -> bool {
    let (Some(awaited), Some(own)) = (&twin.claim, &volume.claim) else { return false };
    awaited.uid.is_none() && own.uid.is_some() && awaited.key() == own.key()
}

/// Whether its `claimRef` has the uid of a claim that has gone.
fn is_released<'a>(model: &Model<'a>, volume: &'a Volume) -> bool {
    let Some(own) = &volume.claim else { return false };
    own.uid.is_some() && model.links.claim(&own.namespace, &own.name).is_none_or(|claim| !volume.is_for(claim))
}

pub(super) fn resume<'a>(
    model: &Model<'a>,
    named: &Named<'a>,
    bearer: &'a Volume,
    memo: &'a Memo,
) -> Result<Resume<'a>, Hold<'a>> {
    let verdict = named.verdict.clone();
    let is_made_again = model.links.volume(&memo.name).is_some();
    let mut resume = Resume { verdict, bearer, memo, is_made_again, twins: Vec::new(), claim: None, pods: Vec::new() };
    let Sequel::Move { to, volume } = &memo.sequel else { return Ok(resume) };
    let volume = Volume::deserialize(volume).map_err(|_| Hold::UnreadableMemo(bearer))?;
    if let Some(to) = model.nodes.get(to) {
        let twins = own_twins(model, &volume, named.name, to, true)?;
        resume.twins = still_needed(twins.into_iter().map(|twin| Reservation { twin, original: &memo.name }))?;
    }
    let uid = volume.claim.and_then(|own| own.uid);
    if let Some(claim) = model.snapshot.claims.iter().find(|claim| Some(&claim.object.uid) == uid.as_ref()) {
        resume.claim = Some(claim).filter(|claim| claim.selected_node.as_ref().is_some_and(|node| node != to));
        for &pod in model.links.pods_using(claim) {
            let is_astray = pod.node.as_ref().is_some_and(|node| node != to && model.nodes.is_ready(node));
            // A Pod with no controller would not come back, and nor would the claims that go with a Pod.
            let takes_claims = model.links.claims_that_go_with(pod).next().is_some();
            let is_replaceable = pod.controller.is_some() && !pod.object.is_kept && !takes_claims;
            if is_astray && pod.waits_to_start() && is_replaceable {
                resume.pods.push(pod);
            }
        }
    }
    Ok(resume)
}
