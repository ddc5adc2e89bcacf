//! Makes sure that a run leaves no Pod's ephemeral claim waiting for a volume.
//!
//! A claim that goes with its Pod is made anew for the next one. Kubernetes would erase the old volume and offer it
//! again, but a fence or a move puts that under `Retain`. With no other volume, the new claim would wait for good, and
//! take the first disk of a dead machine to be published.

use std::collections::HashSet;

use super::{
    hold::Hold,
    jobs::{Fence, Promise},
    successors::{Successor, home_of, template_of},
    twins::{Twins, outage_of},
    vacancies::Vacancies,
    verdict::{Fact, Request},
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Pod, Volume},
    replicas::split_ordinal,
};

/// Finds volumes for the claims that one node's jobs would leave waiting.
pub(super) struct Renewals<'r, 'm, 'a> {
    model: &'m Model<'a>,
    twins: &'m Twins<'m, 'a>,
    request: &'a Request,
    node: &'a str,
    vacancies: &'r mut Vacancies<'m, 'a>,
    /// The uids of the free volumes and the replacements that a claim relies on already.
    counted: HashSet<&'a str>,
}

impl<'r, 'm, 'a> Renewals<'r, 'm, 'a> {
    pub fn new(
        model: &'m Model<'a>,
        twins: &'m Twins<'m, 'a>,
        request: &'a Request,
        node: &'a str,
        vacancies: &'r mut Vacancies<'m, 'a>,
    ) -> Self {
        Renewals { model, twins, request, node, vacancies, counted: HashSet::new() }
    }

    /// Only a StatefulSet keeps the names of its claims, so only those can be promised a volume before they exist.
    pub fn for_fence(&mut self, fence: &Fence<'a>) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for &pod in &fence.pods {
            let has_a_disk_there =
                self.lasting_disks(pod).any(|volume| model.cut_off.contains_key(&*volume.object.name));
            let is_tied = has_a_disk_there || pod.is_made_by("DaemonSet");
            for claim in model.links.claims_that_go_with(pod).filter(|claim| is_made_anew(model, pod, claim)) {
                let Some(successor) = Successor::needing_a_promise(model, request, claim) else { continue };
                if is_tied && self.count_spare(&successor) {
                    continue;
                }
                let can_go_elsewhere = !is_tied || request.is_a_move();
                if pod.is_made_by("StatefulSet") && can_go_elsewhere {
                    if let Some(promise) = self.vacancies.take(claim)? {
                        promises.push(promise);
                    }
                } else if claim.is_ephemeral() && successor.old_volume.is_some_and(|old| !old.is_retained()) {
                    self.check_next_pod(pod, claim, is_tied)?;
                }
            }
        }
        Ok(promises)
    }

    /// A move also keeps the disks that claims are waiting for already. Those claims have names, whoever made them.
    pub fn for_move(&mut self) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for claim in model.snapshot.claims.iter().filter(|claim| claim.is_ephemeral() && claim.volume.is_none()) {
            let Some(successor) = Successor::needing_a_promise(model, request, claim) else { continue };
            let pods = model.links.pods_using(claim);
            let disks = Vec::from_iter(pods.iter().flat_map(|pod| self.lasting_disks(pod)));
            let is_affected = if disks.iter().any(|disk| self.has(disk)) {
                !self.count_spare(&successor)
            } else {
                let is_tied_elsewhere = disks.iter().any(|disk| model.cut_off.contains_key(&*disk.object.name));
                !is_tied_elsewhere && self.volumes().any(|volume| successor.fits(volume) && self.is_recycled(volume))
            };
            if is_affected && let Some(promise) = self.vacancies.take(claim)? {
                promises.push(promise);
            }
        }
        Ok(promises)
    }

    /// Checks that the Pod after `pod` finds a volume, although none can be promised to it.
    fn check_next_pod(&mut self, pod: &'a Pod, claim: &'a Claim, is_tied: bool) -> Result<(), Hold<'a>> {
        let model = self.model;
        let is_a_move = self.request.is_a_move();
        let has_next_pod = pod.object.deleted.is_some() || (is_a_move && pod.is_made_by("DaemonSet"));
        if !has_next_pod && (is_a_move || !is_tied) {
            return self.vacancies.take(claim).map(drop);
        }
        // The move provides for a claim that waits.
        if is_a_move
            || replacements_of(model, pod, claim).any(|other| !is_tied && self.counted.insert(&other.object.uid))
        {
            return Ok(());
        }
        let lasting = model.links.claims_that_go_with(pod).filter(|other| !other.is_ephemeral());
        let at_risk = lasting.filter_map(|other| model.links.volume_of(other)).find(|volume| !volume.is_retained());
        Err(Hold::NeedsItsOldDisk { claim, pod, at_risk })
    }

    /// The volumes that the next Pod has too. The scheduler binds its other claims only on a Node that has these.
    fn lasting_disks(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Volume> + use<'m, 'a> {
        let Renewals { model, request, .. } = *self;
        let lasting = model.links.claims_of(pod).filter(move |claim| {
            let is_going = model.links.claims_that_go_with(pod).any(|other| other.object == claim.object);
            let is_chosen = request.claims.is_empty() || request.names(claim.object.key());
            let is_given_up = request.fact == Fact::DisksLost && is_chosen;
            !is_going && !is_given_up
        });
        lasting.filter_map(|claim| model.links.volume_of(claim))
    }

    /// Counts on one of the machine's own free disks, unless that would be reserved as a twin after a move.
    fn count_spare(&mut self, successor: &Successor<'a>) -> bool {
        let twins = self.twins;
        let mut free = self.volumes().filter(|volume| volume.claim.is_none() && successor.fits(volume));
        let is_a_move = self.request.is_a_move();
        free.any(|volume| {
            let would_be_reserved = is_a_move && twins.astray_at(volume).next().is_some();
            !would_be_reserved && self.counted.insert(&volume.object.uid)
        })
    }

    /// Whether Kubernetes would erase `volume` and offer it again, once the machine is back.
    fn is_recycled(&self, volume: &'a Volume) -> bool {
        volume.may_have_data()
            && !volume.is_retained()
            && self.model.links.claim_of(volume).is_none_or(Claim::is_ephemeral)
    }

    fn volumes(&self) -> impl Iterator<Item = &'a Volume> + use<'m, 'a> {
        self.model.cut_off_with(self.node).iter().map(|cut_off| cut_off.volume)
    }

    fn has(&self, volume: &'a Volume) -> bool {
        let is_reached = self.model.reaching(volume).any(|node| node.name() == self.node);
        is_reached || self.volumes().any(|own| own.object == volume.object)
    }
}

/// A StatefulSet that has been scaled down has deleted a replica's lasting claims on purpose.
fn is_made_anew<'a>(model: &Model<'a>, pod: &'a Pod, claim: &Claim) -> bool {
    let is_replaced = pod.is_made_by("StatefulSet") || (pod.controller.is_some() && !pod.is_finished());
    let is_scaled_away = match (model.links.workload_of(pod), split_ordinal(&pod.object.name)) {
        (Some(set), Some((_, ordinal))) => template_of(model, claim).is_some() && !set.ordinals.contains(&ordinal),
        _ => false,
    };
    claim.volume.is_some() && is_replaced && !is_scaled_away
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
