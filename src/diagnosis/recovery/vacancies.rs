//! Finds a free volume for each claim that a run has made anew.
//!
//! A claim that finds none starts no Pod, and takes the next volume of its class to be published. If a dead machine
//! then joins under a new name, that is one of its disks, and most likely another claim's. So whatever is not known to
//! suit the claim counts as no vacancy.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{needs::Needs, twins::Twins};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Node, Resources, Volume},
    replicas::split_ordinal,
};

/// The free volumes of each Ready Node, the smallest first, which is how Kubernetes picks.
type Free<'a> = BTreeMap<&'a str, (&'a Node, Vec<&'a Volume>)>;

pub(super) struct Vacancies<'m, 'a> {
    model: &'m Model<'a>,
    twins: &'m Twins<'m, 'a>,
    /// These are found on first use, which most runs do not come to.
    free: Option<Free<'a>>,
    /// Each claim for which a volume has been set aside, with the Node of that.
    placed: Vec<(&'a Claim, &'a Node)>,
    /// What the Pods of those claims will ask of each Node.
    added: HashMap<&'a str, Resources>,
}

impl<'m, 'a> Vacancies<'m, 'a> {
    pub fn new(model: &'m Model<'a>, twins: &'m Twins<'m, 'a>) -> Self {
        Vacancies { model, twins, free: None, placed: Vec::new(), added: HashMap::new() }
    }

    /// Sets a volume aside for the successor of `claim`. Returns `false` if none suits it.
    pub fn take(&mut self, claim: &'a Claim) -> bool {
        let model = self.model;
        if self.placed.iter().any(|(placed, _)| placed.object == claim.object) {
            return true;
        }
        let Some(requested) = &model.snapshot.requested else { return false };
        // A Pod needs all of its disks on one Node.
        let pods = model.links.pods_using(claim);
        let mut claims = Vec::from_iter(pods.iter().flat_map(|pod| model.links.claims_of(pod)).chain([claim]));
        claims.sort_by_key(|claim| claim.object.key());
        claims.dedup_by_key(|claim| claim.object.key());
        let needs = Needs::new(model, &claims, pods, &self.placed);

        let free = self.free.get_or_insert_with(|| find_free(model, self.twins));
        for (node, volumes) in free.values_mut() {
            let added = self.added.entry(node.name()).or_default();
            let used = added.plus(requested.get(node.name()).copied().unwrap_or_default());
            if needs.are_met_by(node, used)
                && let Some(left) = left_after(model, &claims, volumes)
            {
                *volumes = left;
                *added = added.plus(needs.requests);
                self.placed.extend(claims.iter().map(|claim| (*claim, *node)));
                return true;
            }
        }
        false
    }
}

pub(super) fn needs_vacancy(model: &Model<'_>, claim: &Claim) -> bool {
    static_volume_of(model, claim).is_some() && !model.nodes.all.iter().all(Node::is_cloud_instance)
}

/// Any other provisioner makes a volume when a claim needs one.
fn static_volume_of<'a>(model: &Model<'a>, claim: &Claim) -> Option<&'a Volume> {
    model.links.volume_of(claim).filter(|volume| volume.is_published && volume.class.is_some())
}

/// The volumes that have no claim and are no twins, less one for each claim that is waiting or awaited.
fn find_free<'a>(model: &Model<'a>, twins: &Twins<'_, 'a>) -> Free<'a> {
    let twins = HashSet::<&str>::from_iter(twins.all().iter().map(|twin| &*twin.volume.object.name));
    let mut volumes = Vec::from_iter(&model.snapshot.volumes);
    volumes.retain(|volume| volume.claim.is_none() && volume.object.deleted.is_none());
    volumes.retain(|volume| !twins.contains(&*volume.object.name) && model.reaching(volume).any(Node::is_ready));
    volumes.sort_by_cached_key(|volume| volume.size());
    for claim in model.snapshot.claims.iter().filter(|claim| claim.volume.is_none()) {
        if let Some(index) =
            volumes.iter().position(|volume| volume.class == claim.class && volume.size() >= claim.size)
        {
            volumes.remove(index);
        }
    }
    for old in model.snapshot.volumes.iter().filter(|old| old.is_set_aside() && is_awaited(model, old)) {
        if let Some(index) = volumes.iter().rposition(|volume| volume.class == old.class) {
            volumes.remove(index);
        }
    }

    let mut free = Free::new();
    for volume in volumes {
        if let Some(node) = model.reaching(volume).find(|node| node.is_ready()) {
            free.entry(node.name()).or_insert((node, Vec::new())).1.push(volume);
        }
    }
    free
}

/// Whether the claim that gave `old` up is yet to be made again. A StatefulSet waits until the Pods before it run.
fn is_awaited<'a>(model: &Model<'a>, old: &'a Volume) -> bool {
    let Some(own) = &old.claim else { return false };
    let Some((_, ordinal)) = split_ordinal(&own.name) else { return false };
    let mut sets = model.snapshot.workloads.iter().filter(|set| set.object.key().0 == &*own.namespace);
    model.links.claim(&own.namespace, &own.name).is_none()
        && sets.any(|set| set.pod_with_claim(&own.name).is_some() && set.ordinals.contains(&ordinal))
}

/// What remains of `free` once each of `claims` has a volume like its old one, if each can get one.
fn left_after<'a>(model: &Model<'a>, claims: &[&Claim], free: &[&'a Volume]) -> Option<Vec<&'a Volume>> {
    let mut left = free.to_vec();
    for claim in claims {
        if let Some(old) = static_volume_of(model, claim) {
            let index = left.iter().position(|volume| can_replace(volume, old, claim))?;
            left.remove(index);
        }
    }
    Some(left)
}

/// The labels of volumes are not read, so none is known to meet a selector.
fn can_replace(volume: &Volume, old: &Volume, claim: &Claim) -> bool {
    volume.class == old.class
        && volume.size() >= claim.size
        && volume.is_block == old.is_block
        && old.access_modes.iter().all(|mode| volume.access_modes.contains(mode))
        && !claim.has_selector
}
