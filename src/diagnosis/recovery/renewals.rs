//! Makes sure that a fence leaves no Pod's next claim waiting for a volume.
//!
//! A claim that goes with its Pod is made anew for the next one. Kubernetes would erase the old volume and offer it
//! again, but a fence puts that under `Retain`. With no other volume, the new claim would wait for good, and take the
//! first disk of a dead machine to be published.

use std::collections::HashSet;

use super::{
    hold::Hold,
    jobs::{Fence, Promise},
    successors::{Successor, home_of},
    vacancies::Vacancies,
    verdict::{Fact, Request},
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Pod, Volume},
    replicas::split_ordinal,
};

/// Only a StatefulSet keeps the names of its claims, so only those can be promised a volume.
pub(super) fn provide_for<'a>(
    model: &Model<'a>,
    request: &Request,
    vacancies: &mut Vacancies<'_, 'a>,
    fence: &Fence<'a>,
) -> Result<Vec<Promise<'a>>, Hold<'a>> {
    let mut promises = Vec::new();
    let mut spares = HashSet::new();
    for &pod in fence.pods.iter().filter(|pod| is_replaced(model, pod)) {
        for claim in model.links.claims_that_go_with(pod).filter(|claim| claim.volume.is_some()) {
            let Some(successor) = Successor::needing_a_promise(model, request, claim) else { continue };
            let is_tied = is_tied_to_its_machine(model, request, pod);
            if pod.is_made_by("StatefulSet") && !is_tied {
                if let Some(promise) = vacancies.take(claim)? {
                    promises.push(promise);
                }
                continue;
            }
            // The fence takes no volume out of use if that is under `Retain` already.
            let Some(old) = successor.old_volume.filter(|old| claim.is_ephemeral() && !old.is_retained()) else {
                continue;
            };
            if is_tied {
                let mut free = free_beside(model, old).filter(|volume| successor.fits(volume));
                if !free.any(|volume| spares.insert(&*volume.object.name)) {
                    return Err(Hold::NoSpareOnMachine(claim, pod));
                }
            } else if pod.object.deleted.is_none() {
                vacancies.take(claim)?;
            } else if let Some(waiting) = waiting_like(model, claim) {
                return Err(Hold::ReplacementWaits(waiting));
            }
        }
    }
    Ok(promises)
}

fn is_replaced<'a>(model: &Model<'a>, pod: &'a Pod) -> bool {
    if !pod.is_made_by("StatefulSet") {
        return pod.controller.is_some() && !pod.is_finished();
    }
    match (model.links.workload_of(pod), split_ordinal(&pod.object.name)) {
        (Some(set), Some((_, ordinal))) => set.ordinals.contains(&ordinal),
        _ => true,
    }
}

/// The scheduler binds a Pod's claims only on a Node that has its other disks.
fn is_tied_to_its_machine<'a>(model: &Model<'a>, request: &Request, pod: &'a Pod) -> bool {
    let stays_there = |claim: &'a Claim| {
        let is_going = model.links.claims_that_go_with(pod).any(|other| other.object == claim.object);
        let is_chosen = request.claims.is_empty() || request.names(claim.object.key());
        let is_given_up = request.fact == Fact::DisksLost && is_chosen;
        claim.volume.is_some() && home_of(model, claim).is_none() && !is_going && !is_given_up
    };
    pod.is_made_by("DaemonSet") || model.links.claims_of(pod).any(stays_there)
}

/// The free volumes on the machine of `old`.
fn free_beside<'a>(model: &Model<'a>, old: &Volume) -> impl Iterator<Item = &'a Volume> {
    let node = model.cut_off.get(&*old.object.name).and_then(|cut_off| cut_off.nodes.first());
    let beside = node.into_iter().flat_map(|node| model.cut_off_with(node)).map(|cut_off| cut_off.volume);
    beside.filter(|volume| volume.claim.is_none())
}

/// Once a Pod has been evicted, its replacement exists, with a claim that may not have found a volume.
fn waiting_like<'a>(model: &Model<'a>, claim: &Claim) -> Option<&'a Claim> {
    let mut waiting = model.snapshot.claims.iter().filter(|other| other.volume.is_none() && other.is_ephemeral());
    waiting.find(|other| other.object.namespace == claim.object.namespace && other.demand.class == claim.demand.class)
}
