//! Plans the move of a volume under `--moved-to`, and what is left of a move or a give-up that has begun.

use serde::Deserialize;

use super::{
    hold::{Hold, none_is_kept},
    jobs::{Job, Move, Resume},
    twins::{Twin, at_the_same_path, last_known, twins_on},
    verdict::{Named, Standing, Storage},
};
use crate::diagnosis::{
    machines::Machine,
    model::Model,
    naming::Holder,
    objects::{Disk, Memo, Node, Reference, Sequel, Volume},
};

pub(super) fn moving<'a>(
    model: &Model<'a>,
    storage: &Storage<'_, 'a>,
    volume: &'a Volume,
    to: &'a Node,
) -> Result<Move<'a>, Hold<'a>> {
    let bearer = model.links.bearer_for(&volume.object);
    let memo = bearer.and_then(|bearer| bearer.memo.as_ref());
    let has_begun =
        memo.is_some_and(|memo| matches!(&memo.sequel, Sequel::Move { to: noted, .. } if **noted == *to.name()));
    storage.is_idle(model)?;
    is_used_nowhere_else(storage, to)?;
    // The fence removes Pods that may have been the witnesses.
    if !has_begun {
        // After a move to the wrong Node, the mount can succeed on another disk. It is idle by now.
        if volume.moved_from.is_none() {
            storage.is_out_of_reach(model)?;
        }
        is_on(model, storage, volume, to)?;
    }
    let mut verdict = storage.verdict();
    let twins = twins_to_reserve(model, volume, verdict.node(), to)?;
    verdict.standings.push(Standing { name: to.name(), node: Some(to) });
    Ok(Move { verdict, volume, claim: storage.claim, to, labels: labels(model, volume, to)?, twins, bearer })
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

/// A `local` volume fails to mount on the wrong machine, unless that has a disk of its own at the path. A `hostPath`
/// can be created there empty, and a CSI driver has records of its own. So those two always need a witness.
fn is_on<'a>(model: &Model<'a>, storage: &Storage<'_, 'a>, volume: &'a Volume, to: &'a Node) -> Result<(), Hold<'a>> {
    let from = storage.nodes[0];
    let successors = from.machine.as_ref().map(Machine::successors).unwrap_or_default();
    if storage.is_named || successors.contains(to.name()) {
        Ok(())
    } else if let Some(other) = successors.first() {
        Err(Hold::OtherSuccessor(other))
    } else if matches!(volume.disk, Disk::Local { .. }) {
        can_be_no_other_disk(model, from, volume, to)
    } else {
        Err(Hold::NoWitness(to.name()))
    }
}

/// Where `to` has a disk at the path, the mount succeeds whatever is on it. So the user's word is taken only if no
/// other pairing of machines fits what the cluster shows.
fn can_be_no_other_disk<'a>(
    model: &Model<'a>,
    from: &Named<'a>,
    volume: &'a Volume,
    to: &'a Node,
) -> Result<(), Hold<'a>> {
    for twin in &from.unclaimed_twins {
        if twin.original.object == volume.object && twin.node.name() != to.name() {
            return Err(Hold::OtherLookAlike(*twin));
        }
    }
    let twins = twins_on(model, volume, from.name, to);
    if twins.is_empty() {
        return Ok(());
    }
    let last_known = last_known(model, from.name, volume);
    let was_there_before = |object: &Reference| object.created.is_some() && object.created < last_known;
    if was_there_before(&to.object) || twins.iter().any(|twin| was_there_before(&twin.object)) {
        return Err(Hold::NoWitness(to.name()));
    }
    for other in at_the_same_path(model, volume) {
        let cut_off = model.cut_off.get(&*other.object.name);
        let is_of_another_dead_node = cut_off.is_some_and(|cut_off| !cut_off.nodes.contains(&from.name));
        if is_of_another_dead_node && model.links.claim_of(other).is_some() {
            return Err(Hold::OtherOriginal(other));
        }
    }
    Ok(())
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

/// A twin that has or had a claim may hold that claim's data.
fn twins_to_reserve<'a>(
    model: &Model<'a>,
    volume: &Volume,
    from: &str,
    to: &Node,
) -> Result<Vec<&'a Volume>, Hold<'a>> {
    let mut twins = Vec::new();
    for other in twins_on(model, volume, from, to) {
        if other.claim.is_some() && !other.is_reserved() {
            return Err(Hold::TwinHasClaim(other));
        }
        if !other.is_reserved() || !other.is_retained() {
            none_is_kept([&other.object])?;
            twins.push(other);
        }
    }
    Ok(twins)
}

/// The twins on the new Node of the machine's disks that have data and that none of `jobs` moves.
pub(super) fn twins_left_behind<'a>(from: &Named<'a>, to: &str, jobs: &[Job<'a>]) -> Vec<&'a Volume> {
    let is_seen_to = |twin: &Twin<'a>| {
        let has_it = |job: &Move<'a>| job.twins.iter().any(|reserved| reserved.object == twin.volume.object);
        jobs.iter().any(|job| matches!(job, Job::Move(job) if has_it(job)))
    };
    let mut twins = Vec::new();
    for twin in from.unclaimed_twins.iter().filter(|twin| twin.node.name() == to && twin.is_exposed()) {
        let has_data = twin.original.claim.is_some() && !twin.original.is_reserved();
        if has_data && !twin.volume.object.is_kept && !is_seen_to(twin) {
            twins.push(twin.volume);
        }
    }
    twins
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
        resume.twins = twins_to_reserve(model, &volume, named.name, to)?;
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
