//! Matches each volume that Kubernetes would erase and offer again, but that a run keeps, with a claim that has
//! another.
//!
//! That other volume is its *substitute*. Only one that is bound or promised counts, since a free one can go to any
//! claim, or be on a Node that cannot run the Pod.

use std::collections::HashSet;

use super::{
    next_claims::{NextClaim, home_of, is_all_cloud, promised_to_name},
    twins::outage_of,
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Volume},
};

/// The count for one node. Each substitute stands for only one volume.
pub(super) struct Substitutes<'m, 'a> {
    model: &'m Model<'a>,
    node: &'a str,
    /// The uids of the claims that have been counted.
    counted: HashSet<&'a str>,
    /// The uids of the volumes whose next claim is provided for.
    settled: HashSet<&'a str>,
    /// The claims that were waiting and are now provided for. Each no longer needs one of the kept volumes.
    served: Vec<NextClaim<'a>>,
}

impl<'m, 'a> Substitutes<'m, 'a> {
    pub fn new(model: &'m Model<'a>, node: &'a str) -> Self {
        Substitutes { model, node, counted: HashSet::new(), settled: HashSet::new(), served: Vec::new() }
    }

    /// Notes that `next_claim` is sure of a volume.
    pub fn note_provided(&mut self, next_claim: NextClaim<'a>) {
        match next_claim.old_volume {
            Some(old) => _ = self.settled.insert(&old.object.uid),
            None => self.served.push(next_claim),
        }
    }

    /// Whether `volume` has a substitute.
    ///
    /// If it `is_awaited`, no claim that has a volume elsewhere counts: that may be another volume's replacement.
    pub fn count_one_for(&mut self, volume: &'a Volume, is_awaited: bool) -> bool {
        if self.settled.contains(&*volume.object.uid) {
            return true;
        }
        if let Some(place) = self.served.iter().position(|next_claim| next_claim.fits(volume)) {
            self.served.remove(place);
            return true;
        }
        is_promised_another(self.model, volume) || (!is_awaited && self.count_replacement(volume))
    }

    /// Counts on a claim that has taken the place of the one that had `volume`, and has got a volume elsewhere.
    fn count_replacement(&mut self, volume: &'a Volume) -> bool {
        let model = self.model;
        let Some((namespace, old_name)) = volume.claim.as_ref().map(|old| old.key()) else { return false };
        let since = outage_of(model, self.node).or_else(|| model.links.claim_of(volume)?.object.created);
        for claim in model.snapshot.claims.iter().filter(|claim| claim.object.key().0 == namespace) {
            if home_of(model, claim).is_none_or(|home| home.class != volume.class) {
                continue;
            }
            let is_late = claim.is_ephemeral() && since.is_some() && claim.object.created >= since;
            let is_a_replacement = *claim.object.name == *old_name || (is_late && is_sibling(model, claim, old_name));
            if is_a_replacement && self.counted.insert(&claim.object.uid) {
                return true;
            }
        }
        false
    }
}

/// Whether a volume is waiting for the next claim that has the name of the one of `volume`.
fn is_promised_another(model: &Model<'_>, volume: &Volume) -> bool {
    volume.claim.as_ref().is_some_and(|old| !promised_to_name(model, old.key()).is_empty())
}

/// Whether the claim of `volume` has gone, or goes with its Pod.
pub(super) fn is_let_go<'a>(model: &Model<'a>, volume: &'a Volume) -> bool {
    match model.links.claim_of(volume) {
        Some(claim) => claim.is_ephemeral() || claim.object.deleted.is_some(),
        // Without a uid, it is waiting for a claim that is yet to be made.
        None => volume.may_have_data() && volume.claim.as_ref().is_some_and(|old| old.uid.is_some()),
    }
}

/// Whether Kubernetes would erase `volume` and offer it again, once the machine is back.
pub(super) fn is_recycled<'a>(model: &Model<'a>, volume: &'a Volume) -> bool {
    !volume.is_retained() && is_let_go(model, volume)
}

/// Whether a claim that waited for a volume like this one could be given a disk with lasting data.
pub(super) fn is_beside_lasting_data<'a>(model: &Model<'a>, volume: &Volume) -> bool {
    let mut alike = model.snapshot.volumes.iter().filter(|other| other.class == volume.class);
    let lasts = |other: &'a Volume| other.may_have_data() && !is_let_go(model, other);
    volume.publisher.is_some() && volume.class.is_some() && !is_all_cloud(model) && alike.any(lasts)
}

/// Whether the controller of the Pod of `claim` replaces Pods under new names, and had one with the claim `old_name`.
fn is_sibling<'a>(model: &Model<'a>, claim: &'a Claim, old_name: &str) -> bool {
    let mut owners = model.links.pods_using(claim).iter().filter_map(|pod| pod.controller.as_ref());
    owners.any(|owner| &*owner.kind != "StatefulSet" && old_name.starts_with(&format!("{}-", owner.name)))
}
