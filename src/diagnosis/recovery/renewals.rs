//! Makes sure that taking a disk out of use leaves no claim waiting for one.
//!
//! A run *withholds* two sorts of volume: it retains those that Kubernetes would erase and offer again, and reserves
//! free ones. A claim that needed one would wait, and take the first disk of a dead machine to be published. So each
//! such claim is promised a volume by name. If it has no name yet, or no volume suits it, the node is held back.
//! Nothing here relies on the scheduler. A claim that the run lets start is treated alike if it could take a suspect.
//!
//! For example, `cache-0` has the only scratch disk of its class. A fence deletes its ephemeral claim and retains that
//! disk, so the next `cache-0` would wait for ever. The fence goes ahead only once another disk is promised to it.
//!
//! A Pod is *tied* if the next one can run only on the same machine. A volume elsewhere is of no use to that.

use super::{
    guards::disks_of,
    hold::Hold,
    jobs::{Fence, Promise},
    next_claims::{NextClaim, template_of},
    substitutes::{Substitutes, is_beside_lasting_data, is_let_go, is_recycled},
    twins::Twins,
    upcoming::{no_future_replica_had, no_future_replica_needs},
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
        let substitutes = Substitutes::new(model, node);
        Renewals { model, twins, request, node, vacancies, substitutes }
    }

    /// Adds to `fence` the promises that go with it, and returns those for the claims that are waiting already.
    pub fn provide(mut self, mut fence: Option<&mut Fence<'a>>) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let model = self.model;
        let unusable = self.unusable(fence.as_deref());
        let mut withheld = unusable.clone();
        let retained = if self.request.fact == Fact::PoweredOff {
            fence.as_ref().map(|fence| fence.volumes.clone()).unwrap_or_default()
        } else {
            // The policy is not asked, since an earlier run may have changed it.
            withheld.extend(self.volumes().filter(|volume| is_let_go(model, volume) && !volume.is_written_off()));
            self.volumes().collect()
        };
        let promises = self.for_waiting_claims(&withheld)?;
        if let Some(fence) = &mut fence {
            fence.promises = self.for_next_pods(&fence.pods)?;
        }
        for volume in retained {
            no_future_replica_had(model, volume)?;
            self.has_substitute(volume)?;
        }
        no_future_replica_needs(model, &unusable)?;
        Ok(promises)
    }

    /// Provides for the claims that could have had one of the `withheld` volumes, or whose Pod's other disk is moved.
    fn for_waiting_claims(&mut self, withheld: &[&'a Volume]) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for next_claim in waiting_claims(model, request) {
            let claim = next_claim.claim;
            let pods = model.links.pods_using(claim);
            let disks = Vec::from_iter(pods.iter().flat_map(|pod| self.lasting_disks(pod)));
            let is_tied = disks.iter().any(|disk| self.has(disk));
            let is_tied_elsewhere = !is_tied && disks.iter().any(|disk| model.cut_off.contains_key(&*disk.object.name));
            let could_take_one = !is_tied_elsewhere && withheld.iter().any(|volume| next_claim.fits(volume));
            let is_moved_along = is_tied && request.is_a_move();
            if could_take_one && is_tied && !is_moved_along {
                return Err(Hold::NoVacancy(claim));
            }
            if could_take_one || is_moved_along {
                promises.extend(self.vacancies.take(claim)?);
                self.substitutes.note_provided(next_claim);
            }
        }
        Ok(promises)
    }

    /// The free volumes that no claim may count on: those that the run reserves, and the suspects. A claim that has not
    /// taken a suspect so far still can, since its Pod may be waiting for one that the run starts.
    fn unusable(&self, fence: Option<&Fence<'a>>) -> Vec<&'a Volume> {
        let Renewals { model, twins, request, node, .. } = *self;
        let mut volumes = Vec::new();
        match &request.fact {
            Fact::PoweredOff if fence.is_some_and(|fence| !fence.claims.is_empty()) => {
                volumes.extend(twins.suspects().values());
            }
            Fact::DisksLost if self.volumes().any(|volume| !volume.is_written_off()) => {
                volumes.extend(self.volumes());
                volumes.extend(twins.suspects().values());
            }
            Fact::MovedTo(to) if disks_of(model, twins, node).iter().any(|disk| self.has(disk)) => {
                let mut other_suspects = twins.suspects().clone();
                for twin in twins.all() {
                    other_suspects.remove(&*twin.volume.object.name);
                    // A move reserves the new Node's twins whoever needs them.
                    if twin.node.name() != &**to {
                        volumes.push(twin.volume);
                    }
                }
                volumes.extend(other_suspects.into_values());
            }
            Fact::PoweredOff | Fact::DisksLost | Fact::MovedTo(_) => {}
        }
        volumes.retain(|volume| volume.claim.is_none());
        volumes
    }

    /// Only a StatefulSet keeps the names of its claims, so only those can be promised a volume before they exist.
    fn for_next_pods(&mut self, pods: &[&'a Pod]) -> Result<Vec<Promise<'a>>, Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        let mut promises = Vec::new();
        for &pod in pods {
            if self.is_tied(pod) && !request.is_a_move() {
                continue;
            }
            // An evicted Pod has been replaced already, and a DaemonSet has its own Pod on the new Node.
            let is_yet_to_be_replaced = pod.object.deleted.is_none() && !pod.is_made_by("DaemonSet");
            for claim in model.links.claims_that_go_with(pod).filter(|claim| is_made_anew(model, pod, claim)) {
                let Some(next_claim) = NextClaim::needing_a_promise(model, request, claim) else { continue };
                if pod.is_made_by("StatefulSet") {
                    promises.extend(self.vacancies.take(claim)?);
                    self.substitutes.note_provided(next_claim);
                } else if is_yet_to_be_replaced && claim.is_ephemeral() {
                    return Err(Hold::NotYetReplaced(pod));
                }
            }
        }
        Ok(promises)
    }

    fn has_substitute(&mut self, volume: &'a Volume) -> Result<(), Hold<'a>> {
        let Renewals { model, request, .. } = *self;
        if !is_recycled(model, volume) || !is_beside_lasting_data(model, volume) {
            return Ok(());
        }
        let claim = model.links.claim_of(volume);
        let pod = claim.and_then(|claim| model.links.pods_using(claim).first().copied());
        let is_tied = !request.is_a_move() && pod.is_some_and(|pod| self.is_tied(pod));
        // A claim that still waits has shown that it needs this volume, whichever others have been replaced.
        let is_wanted = || waiting_claims(model, request).iter().any(|waiting| waiting.fits(volume));
        let is_awaited = is_tied || (request.fact == Fact::PoweredOff && is_wanted());
        if self.substitutes.count_one_for(volume, is_awaited) {
            return Ok(());
        }
        // A StatefulSet that has been scaled down can make a Pod the owner of its lasting claims too.
        let is_scratch = |claim: &Claim| claim.is_ephemeral() && template_of(model, claim).is_none();
        match (&request.fact, claim.zip(pod)) {
            (Fact::PoweredOff, Some((claim, pod))) if is_scratch(claim) => {
                let lasting = model.links.claims_that_go_with(pod).filter(|other| !is_scratch(other));
                let mut volumes = lasting.filter_map(|other| model.links.volume_of(other));
                Err(Hold::NeedsItsOldDisk { claim, pod, at_risk: volumes.find(|volume| !volume.is_retained()) })
            }
            _ => Err(Hold::NoSubstitute(volume)),
        }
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

/// The claims that a Pod is waiting for, and that could be given a dead machine's disk.
fn waiting_claims<'a>(model: &Model<'a>, request: &Request) -> Vec<NextClaim<'a>> {
    let mut waiting = Vec::new();
    for claim in &model.snapshot.claims {
        let is_unbound = claim.volume.is_none() && claim.object.deleted.is_none();
        if is_unbound && !model.links.pods_using(claim).is_empty() {
            waiting.extend(NextClaim::needing_a_promise(model, request, claim));
        }
    }
    waiting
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
