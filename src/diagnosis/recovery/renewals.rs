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
    twins::outage_of,
    vacancies::Vacancies,
    verdict::{Fact, Request},
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Pod, Volume},
};

/// Only a StatefulSet keeps the names of its claims, so only those can be promised a volume.
pub(super) fn provide_for<'a>(
    model: &Model<'a>,
    request: &Request,
    vacancies: &mut Vacancies<'_, 'a>,
    fence: &Fence<'a>,
) -> Result<Vec<Promise<'a>>, Hold<'a>> {
    let mut promises = Vec::new();
    let mut counted = HashSet::new();
    for &pod in fence.pods.iter().filter(|pod| is_replaced(pod)) {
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
            let has_a_volume = if is_tied {
                let mut free = free_beside(model, old).filter(|volume| successor.fits(volume));
                free.any(|volume| counted.insert(&*volume.object.uid))
            } else if pod.object.deleted.is_some() {
                replacements_of(model, pod, claim).any(|other| counted.insert(&*other.object.uid))
            } else {
                vacancies.take(claim)?;
                true
            };
            if !has_a_volume {
                let lasting = model.links.claims_that_go_with(pod).filter(|other| !other.is_ephemeral());
                let at_risk =
                    lasting.filter_map(|other| model.links.volume_of(other)).find(|volume| !volume.is_retained());
                return Err(Hold::NeedsItsOldDisk { claim, pod, at_risk });
            }
        }
    }
    Ok(promises)
}

fn is_replaced(pod: &Pod) -> bool {
    pod.is_made_by("StatefulSet") || (pod.controller.is_some() && !pod.is_finished())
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

/// The claims like `claim` that the controller of the evicted `pod` has got a volume for since its Node went down.
fn replacements_of<'a>(model: &Model<'a>, pod: &'a Pod, claim: &'a Claim) -> impl Iterator<Item = &'a Claim> {
    let outage = pod.node.as_deref().and_then(|node| outage_of(model, node)).or(claim.object.created);
    model.snapshot.claims.iter().filter(move |other| {
        let is_a_siblings = pod.controller.as_ref().is_some_and(|owner| other.object.name.starts_with(&*owner.name));
        let is_alike = other.object.namespace == claim.object.namespace && other.demand.class == claim.demand.class;
        is_a_siblings && is_alike && other.object.created >= outage && home_of(model, other).is_some()
    })
}
