//! Plans what is given up under `--disks-lost`.

use super::{
    fence::released_by,
    hold::{Hold, Twin},
    jobs::{GiveUp, Maker, Spare},
    twins::Twins,
    verdict::Storage,
};
use crate::diagnosis::{
    machines::Machine,
    model::Model,
    objects::{Claim, Disk, Sequel, Volume},
    replicas::ReplicaCounter,
};

pub(super) fn give_up<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    replicas: &ReplicaCounter<'_, 'a>,
    storage: &Storage<'_, 'a>,
    claim: &'a Claim,
) -> Result<GiveUp<'a>, Hold<'a>> {
    let bearer = model.links.bearer_for(&claim.object);
    let has_begun = has_begun(model, claim);
    let maker = maker(model, claim, bearer.filter(|_| has_begun));
    storage.is_idle(model)?;
    is_not_being_moved(model, claim)?;
    // A delete cannot be taken back, so stopping after it would only leave the Pod without a claim.
    if !has_begun {
        storage.is_out_of_reach(model)?;
        shows_no_life(storage)?;
        has_no_twin(twins, storage)?;
        is_plainly_lost(storage, claim, maker)?;
    }

    let mut pods_before = Vec::new();
    let mut pods_after = Vec::new();
    let pods = storage.pods(model);
    for &pod in &pods {
        match pod.node.as_deref() {
            // A Pod that has no node does not hold its claim.
            None => {}
            Some(node) if model.nodes.is_ready(node) && !pod.is_finished() => pods_after.push(pod),
            Some(_) => pods_before.push(pod),
        }
    }
    let going = [&pods_before[..], &pods_after].concat();
    let (_, mut other_volumes) = released_by(model, &going)?;
    other_volumes.retain(|other| claim.volume.as_ref() != Some(&other.object.name));
    Ok(GiveUp {
        verdict: storage.verdict(),
        claim,
        volume: storage.volume,
        other_volumes,
        twins: twins.exposed()?.to_vec(),
        promises: Vec::new(),
        pods_before,
        pods_after,
        maker,
        replicas: pods.iter().find_map(|pod| replicas.of(pod)),
        bearer,
    })
}

/// Whether an earlier run has deleted `claim`.
pub(super) fn has_begun(model: &Model<'_>, claim: &Claim) -> bool {
    model.links.bearer_for(&claim.object).is_some() && claim.object.deleted.is_some()
}

pub(super) fn spare<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    storage: &Storage<'_, 'a>,
    volume: &'a Volume,
) -> Result<Spare<'a>, Hold<'a>> {
    storage.is_idle(model)?;
    shows_no_life(storage)?;
    has_no_twin(twins, storage)?;
    Ok(Spare { verdict: storage.verdict(), volume })
}

/// Use of any disk of the machine shows that it is alive. Naming the claim overrules any lesser sign, but not that.
fn shows_no_life<'a>(storage: &Storage<'_, 'a>) -> Result<(), Hold<'a>> {
    if let Some(trace) = storage.traces().find(|trace| trace.sign.is_use()) {
        return Err(Hold::Use(trace.clone()));
    }
    for named in &storage.nodes {
        match &named.machine {
            Some(Machine::Alive(traces)) if !storage.is_named() => return Err(Hold::Hint(traces[0].clone())),
            Some(Machine::Unknown(unread)) => return Err(Hold::Unread(unread.clone())),
            Some(Machine::Alive(_) | Machine::Silent) | None => {}
        }
    }
    Ok(())
}

/// A twin of any of the machine's disks suggests that they are not lost.
fn has_no_twin<'a>(twins: &Twins<'_, 'a>, storage: &Storage<'_, 'a>) -> Result<(), Hold<'a>> {
    let unseen = || twins.all().iter().filter(|twin| !storage.request.offers(twin.volume));
    let is_its_own = |twin: &&Twin<'a>| storage.volume.is_some_and(|volume| volume.object == twin.original.object);
    let is_the_machines = |twin: &&Twin<'a>| storage.nodes.iter().any(|named| named.name == twin.original_node);
    let mut undecided = unseen().filter(|twin| twin.original.given_up_with.is_none());
    let is_plainly_its_own = |twin: &&Twin<'a>| twins.is_only_of(twin.volume, twin.node, storage.volume);
    if storage.is_named() {
        Ok(())
    } else if let Some(twin) = unseen().filter(is_its_own).find(is_plainly_its_own) {
        Err(Hold::HasOwnTwin(*twin))
    } else if let Some(twin) = unseen().find(is_its_own).or(undecided.find(is_the_machines)) {
        Err(Hold::HasTwin(*twin))
    } else {
        Ok(())
    }
}

fn is_plainly_lost<'a>(storage: &Storage<'_, 'a>, claim: &Claim, maker: Maker<'a>) -> Result<(), Hold<'a>> {
    if storage.is_named() {
        Ok(())
    } else if storage.volume.is_some_and(|volume| volume.disk == Disk::Other) {
        Err(Hold::OutlivesNodes)
    } else if storage.volume.is_some_and(|volume| volume.object.deleted.is_some()) {
        Err(Hold::VolumeWouldGo)
    } else if claim.has_data_source && matches!(maker, Maker::Recover) {
        Err(Hold::HasDataSource)
    } else {
        Ok(())
    }
}

fn is_not_being_moved<'a>(model: &Model<'a>, claim: &Claim) -> Result<(), Hold<'a>> {
    for (_, memo) in model.links.memos() {
        let volume = model.links.volume(&memo.name);
        let is_under_way = volume.is_none_or(|volume| volume.object.deleted.is_some());
        if matches!(memo.sequel, Sequel::Move { .. }) && claim.volume.as_ref() == Some(&memo.name) && is_under_way {
            return Err(Hold::BeingMoved);
        }
    }
    Ok(())
}

/// `bearer` has the memo of the run that has deleted the claim, if one has.
fn maker<'a>(model: &Model<'a>, claim: &'a Claim, bearer: Option<&'a Volume>) -> Maker<'a> {
    if claim.object.deleted.is_some() {
        let sequel = bearer.and_then(|bearer| bearer.memo.as_ref()).map(|memo| &memo.sequel);
        if sequel.is_none_or(|sequel| *sequel == Sequel::Nothing) {
            return Maker::Nobody;
        }
    }
    let mut sets = model.snapshot.workloads.iter().filter(|set| set.object.namespace == claim.object.namespace);
    if let Some((set, pod)) = sets.find_map(|set| Some((set, set.pod_with_claim(&claim.object.name)?))) {
        return Maker::StatefulSet { name: &set.object.name, pod };
    }
    claim.controller.as_deref().map_or(Maker::Recover, Maker::Controller)
}
