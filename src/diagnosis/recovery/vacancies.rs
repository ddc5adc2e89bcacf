//! Finds a free volume to promise to each claim that a run has made anew.
//!
//! A claim that waits takes the next volume of its class to be published. If a dead machine then joins under a new
//! name, that is one of its disks, and most likely another claim's. A volume that names the claim in its `claimRef` is
//! bound as soon as the claim exists, so that never waits. The promise also decides the Pod's Node, which is why
//! [`Needs`] is asked. A wrong answer from that leaves a Pod Pending, and costs no data.

use std::collections::{BTreeMap, HashMap};

use super::{
    give_up::has_begun,
    hold::{Hold, Twin},
    jobs::{GiveUp, Maker, Promise},
    needs::Needs,
    next_claims::{NextClaim, claims_beside, destination_of, home_of, promised_to, template_of},
    twins::Twins,
    verdict::{Fact, Request},
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Node, Resources, Volume},
};

/// The free volumes of each Ready Node, the smallest first, which is how Kubernetes picks.
type Free<'a> = BTreeMap<&'a str, (&'a Node, Vec<&'a Volume>)>;

pub(super) struct Vacancies<'m, 'a> {
    model: &'m Model<'a>,
    twins: &'m Twins<'m, 'a>,
    request: &'a Request,
    /// These are found on first use, which most runs do not come to.
    free: Option<Free<'a>>,
    chosen: Vec<Promise<'a>>,
    /// What the Pods of the chosen volumes will ask of each Node.
    added: HashMap<&'a str, Resources>,
}

impl<'m, 'a> Vacancies<'m, 'a> {
    pub fn new(model: &'m Model<'a>, twins: &'m Twins<'m, 'a>, request: &'a Request) -> Self {
        Vacancies { model, twins, request, free: None, chosen: Vec::new(), added: HashMap::new() }
    }

    /// Returns `None` if the claim after `claim` needs no promise, or has one from an earlier run.
    pub fn take(&mut self, claim: &'a Claim) -> Result<Option<Promise<'a>>, Hold<'a>> {
        if self.chosen_for(claim).is_none() {
            self.choose_for_pod_of(claim).ok_or(Hold::NoVacancy(claim))?;
        }
        Ok(self.chosen_for(claim))
    }

    /// Like [`Self::take`], but a volume can be kept only for a claim that is made again under the same name.
    pub fn take_for(&mut self, job: &GiveUp<'a>) -> Result<Option<Promise<'a>>, Hold<'a>> {
        let Vacancies { model, request, .. } = *self;
        let claim = job.claim;
        // A delete cannot be taken back, so stopping after it would only leave the Pod without a claim.
        if has_begun(model, claim) {
            return Ok(None);
        }
        let is_of_a_stateful_set = model.links.pods_using(claim).iter().any(|pod| pod.is_made_by("StatefulSet"));
        match job.maker {
            Maker::Nobody if template_of(model, claim).is_none() => Ok(None),
            // Any other Pod is replaced by one with another name, whether or not its claim is given up.
            Maker::Controller(_) if claim.is_ephemeral() && !is_of_a_stateful_set => Ok(None),
            Maker::Controller(owner) if !claim.is_ephemeral() && request.new_volumes.is_empty() => {
                let may_wait = NextClaim::needing_a_promise(model, request, claim).is_none();
                if may_wait || promised_to(model, claim).is_some() { Ok(None) } else { Err(Hold::NameUnknown(owner)) }
            }
            Maker::Recover | Maker::StatefulSet { .. } | Maker::Controller(_) | Maker::Nobody => self.take(claim),
        }
    }

    fn chosen_for(&self, claim: &Claim) -> Option<Promise<'a>> {
        self.chosen.iter().find(|promise| promise.claim.object == claim.object).copied()
    }

    /// A Pod needs all of its disks on one Node, so they are chosen together.
    fn choose_for_pod_of(&mut self, claim: &'a Claim) -> Option<()> {
        let Vacancies { model, twins, request, .. } = *self;
        let pods = model.links.pods_using(claim);
        let claims = claims_beside(model, claim);

        let mut next_claims = Vec::new();
        let mut fixed = Vec::new();
        let mut moved_to = None;
        for &other in &claims {
            let promised = self.chosen_for(other).map(|promise| promise.volume).or_else(|| promised_to(model, other));
            let is_given_up = request.fact == Fact::DisksLost && request.names(other.object.key());
            let is_going = other.object == claim.object || other.is_ephemeral() || is_given_up;
            if let Some(volume) = promised {
                fixed.push(volume);
            } else if let Some(to) = destination_of(model, request, other).filter(|_| !is_going) {
                moved_to = Some(to);
            } else if let Some(volume) = home_of(model, other).filter(|_| !is_going) {
                fixed.push(volume);
            } else if let Some(next_claim) = NextClaim::needing_a_promise(model, request, other) {
                next_claims.push(next_claim);
            }
        }
        if next_claims.is_empty() {
            return Some(());
        }

        let requested = model.snapshot.requested.as_ref()?;
        let needs = Needs::new(model, &claims, pods, &self.chosen);
        let free = self.free.get_or_insert_with(|| find_free(model, twins, request));
        let mut candidates = Vec::new();
        for (node, volumes) in free.values() {
            let added = self.added.get(node.name()).copied().unwrap_or_default();
            let used = added.plus(requested.get(node.name()).copied().unwrap_or_default());
            // A user who names the volumes may know that a Pod can run where that cannot be judged.
            let is_in_doubt = !needs.are_met_by(node, used) || next_claims.iter().any(|new| new.demand.has_selector);
            let reaches = |volume: &&'a Volume| model.reaching(volume).any(|other| other.name() == node.name());
            if (!is_in_doubt || !request.new_volumes.is_empty())
                && fixed.iter().all(reaches)
                && moved_to.is_none_or(|to| to == node.name())
                && let Some(promises) = share_out(twins, request, &next_claims, node, volumes)
            {
                let size: u128 = promises.iter().map(|promise| u128::from(promise.volume.size())).sum();
                candidates.push(((is_in_doubt, needs.replicas_near(node), size), *node, promises));
            }
        }

        let (_, node, promises) = candidates.into_iter().min_by_key(|(rank, ..)| *rank)?;
        for (_, volumes) in free.values_mut() {
            volumes.retain(|volume| promises.iter().all(|promise| promise.volume.object != volume.object));
        }
        let added = self.added.entry(node.name()).or_default();
        *added = added.plus(needs.requests);
        self.chosen.extend(promises);
        Some(())
    }
}

/// The volumes that the user has named, or else all that are not reserved and cannot have a dead machine's data.
fn find_free<'a>(model: &Model<'a>, twins: &Twins<'_, 'a>, request: &Request) -> Free<'a> {
    let mut free = Free::new();
    for volume in model.snapshot.volumes.iter().filter(|volume| !volume.may_have_data()) {
        let Some(node) = model.reaching(volume).find(|node| node.is_ready()) else { continue };
        let is_being_moved_to = matches!(&request.fact, Fact::MovedTo(to) if to == node.name());
        let may_have_arrived = is_being_moved_to || twins.suspects().contains_key(&*volume.object.name);
        let is_suspect = may_have_arrived || volume.is_reserved();
        let is_eligible = if request.new_volumes.is_empty() { !is_suspect } else { request.offers(volume) };
        let may_be_moved_onto = is_being_moved_to && twins.astray_at(volume).next().is_some();
        let is_untouchable = volume.object.deleted.is_some() || volume.object.is_kept;
        if is_eligible && !may_be_moved_onto && !is_untouchable && !twins.is_taken(volume, node) {
            free.entry(node.name()).or_insert((node, Vec::new())).1.push(volume);
        }
    }
    for (_, volumes) in free.values_mut() {
        volumes.sort_by_cached_key(|volume| volume.size());
    }
    free
}

/// Gives each of `next_claims` one of the `free` volumes of `node`, if each can get one.
fn share_out<'a>(
    twins: &Twins<'_, 'a>,
    request: &Request,
    next_claims: &[NextClaim<'a>],
    node: &'a Node,
    free: &[&'a Volume],
) -> Option<Vec<Promise<'a>>> {
    let mut left = free.to_vec();
    let mut promises = Vec::new();
    for next_claim in next_claims {
        let suits = |volume: &&'a Volume| next_claim.fits(volume) && may_give(twins, request, volume, next_claim);
        let volume = left.remove(left.iter().position(suits)?);
        let keeps_policy = next_claim.claim.is_ephemeral() && twins.is_only_of(volume, node, next_claim.old_volume);
        promises.push(Promise { volume, node, claim: next_claim.claim, keeps_policy });
    }
    Some(promises)
}

/// A user can be wrong that a twin is empty. So it goes only to a claim whose own disk it may be, and only if the user
/// has said of every other such disk that it is lost.
fn may_give<'a>(twins: &Twins<'_, 'a>, request: &Request, volume: &Volume, next_claim: &NextClaim<'a>) -> bool {
    if !request.offers(volume) {
        return true;
    }
    let owners = twins.owners_of(volume);
    let is_its_own = |twin: &Twin<'a>| next_claim.old_volume.is_some_and(|old| old.object == twin.original.object);
    let is_lost = |twin: &Twin<'a>| twin.original.is_written_off() || request.gives_up(twin.original_node);
    owners.is_empty() || (owners.iter().any(is_its_own) && owners.iter().all(|twin| is_its_own(twin) || is_lost(twin)))
}
