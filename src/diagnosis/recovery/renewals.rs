//! Makes sure that a run leaves no Pod's ephemeral claim waiting for a volume.
//!
//! A claim that goes with its Pod is made anew for the next one. Kubernetes would erase the old volume and offer it
//! again, but a fence or a move puts that under `Retain`. With no other volume, the new claim would wait for good, and
//! take the first disk of a dead machine to be published. So the claims that wait or are about to be made get a volume
//! here, and every other kept volume needs a [substitute](super::substitutes).

use super::{
    hold::Hold,
    jobs::{Fence, Promise},
    next_claims::{NextClaim, template_of},
    substitutes::{Substitutes, is_recycled},
    twins::Twins,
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
    request: &'a Request,
    node: &'a str,
    vacancies: &'r mut Vacancies<'m, 'a>,
    substitutes: Substitutes<'m, 'a>,
}

impl<'r, 'm, 'a> Renewals<'r, 'm, 'a> {
    pub fn new(
        model: &'m Model<'a>,
        twins: &'m Twins<'m, 'a>,
        request: &'a Request,
        node: &'a str,
        vacancies: &'r mut Vacancies<'m, 'a>,
    ) -> Self {
        let substitutes = Substitutes::new(model, twins, request, node);
        Renewals { model, request, node, vacancies, substitutes }
    }

    /// Adds to `fence` the promises that go with it, and returns those that go with a move.
    pub fn provide(mut self, mut fence: Option<&mut Fence<'a>>) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let for_move = if self.request.is_a_move() { self.for_waiting_claims()? } else { Vec::new() };
        if let Some(fence) = &mut fence {
            fence.promises = self.for_next_pods(&fence.pods)?;
        }
        let kept = if self.request.is_a_move() {
            self.volumes().collect()
        } else {
            fence.map(|fence| fence.volumes.clone()).unwrap_or_default()
        };
        for volume in kept {
            self.has_substitute(volume)?;
        }
        Ok(for_move)
    }

    /// A move also keeps the disks that claims are waiting for already. Those claims have names, whoever made them.
    fn for_waiting_claims(&mut self) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for claim in model.snapshot.claims.iter().filter(|claim| claim.is_ephemeral() && claim.volume.is_none()) {
            let Some(next_claim) = NextClaim::needing_a_promise(model, request, claim) else { continue };
            let pods = model.links.pods_using(claim);
            let disks = Vec::from_iter(pods.iter().flat_map(|pod| self.lasting_disks(pod)));
            let is_tied = disks.iter().any(|disk| self.has(disk));
            let is_tied_elsewhere = disks.iter().any(|disk| model.cut_off.contains_key(&*disk.object.name));
            let could_take_one = self.volumes().any(|volume| next_claim.fits(volume) && is_recycled(model, volume));
            if !is_tied && (is_tied_elsewhere || !could_take_one) {
                continue;
            }
            let has_a_spare = is_tied && self.substitutes.count_spare(|spare| next_claim.fits(spare));
            if !has_a_spare && let Some(promise) = self.vacancies.take(claim)? {
                promises.push(promise);
            }
            self.substitutes.note_provided(next_claim);
        }
        Ok(promises)
    }

    /// Only a StatefulSet keeps the names of its claims, so only those can be promised a volume before they exist.
    fn for_next_pods(&mut self, pods: &[&'a Pod]) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for &pod in pods {
            let is_tied = self.is_tied(pod);
            let can_start = !is_tied || request.is_a_move();
            // An evicted Pod has been replaced already, and a DaemonSet has its own Pod on the new Node.
            let is_yet_to_be_replaced = pod.object.deleted.is_none() && !pod.is_made_by("DaemonSet");
            for claim in model.links.claims_that_go_with(pod).filter(|claim| is_made_anew(model, pod, claim)) {
                let Some(next_claim) = NextClaim::needing_a_promise(model, request, claim) else { continue };
                let would_be_recycled = next_claim.old_volume.is_some_and(|old| is_recycled(model, old));
                if is_tied && self.substitutes.count_spare(|spare| next_claim.fits(spare)) {
                    self.substitutes.note_provided(next_claim);
                } else if can_start && pod.is_made_by("StatefulSet") {
                    promises.extend(self.vacancies.take(claim)?);
                    self.substitutes.note_provided(next_claim);
                } else if can_start && is_yet_to_be_replaced && would_be_recycled {
                    // No volume can be promised to a name that is not known, but one has to be free.
                    self.vacancies.take(claim)?;
                    self.substitutes.note_provided(next_claim);
                }
            }
        }
        Ok(promises)
    }

    fn has_substitute(&mut self, volume: &'a Volume) -> Result<(), Hold<'a>> {
        let links = &self.model.links;
        let claim = links.claim_of(volume);
        let pod = claim.and_then(|claim| links.pods_using(claim).first().copied());
        let is_tied = !self.request.is_a_move() && pod.is_some_and(|pod| self.is_tied(pod));
        // Kubernetes could not offer a lost disk again either.
        if self.request.fact == Fact::DisksLost && !is_tied {
            return Ok(());
        }
        if self.substitutes.count_one_for(volume, is_tied) || self.vacancies.take_named_substitute(volume) {
            return Ok(());
        }
        let Some((claim, pod)) = claim.zip(pod) else { return Err(Hold::NoSubstitute(volume)) };
        let lasting = links.claims_that_go_with(pod).filter(|other| !other.is_ephemeral());
        let at_risk = lasting.filter_map(|other| links.volume_of(other)).find(|volume| !volume.is_retained());
        Err(Hold::NeedsItsOldDisk { claim, pod, at_risk })
    }

    /// Whether the Pod after `pod` can run only on the same machine.
    fn is_tied(&self, pod: &'a Pod) -> bool {
        let is_cut_off = |volume: &Volume| self.model.cut_off.contains_key(&*volume.object.name);
        pod.is_made_by("DaemonSet") || self.lasting_disks(pod).any(is_cut_off)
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
