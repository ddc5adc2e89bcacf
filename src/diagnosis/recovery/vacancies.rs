//! Finds a free volume for each new claim of `--disks-lost`.
//!
//! A claim that finds none starts no Pod, and takes the next volume of its class to be published. If the machine then
//! joins under a new name, that is one of its own disks, and most likely another claim's.

use std::collections::HashSet;

use super::{
    hold::Hold,
    jobs::{GiveUp, Maker},
};
use crate::diagnosis::{
    model::Model,
    node_sets::{Fields, admits},
    objects::{Claim, Node, Pod, Volume},
    replicas::split_ordinal,
};

pub(super) struct Vacancies<'m, 'a> {
    model: &'m Model<'a>,
    /// The volumes that are left, the smallest first, which is how Kubernetes picks. They are found on first use.
    free: Option<Vec<&'a Volume>>,
    /// Each claim that has a volume, or is expected to get one.
    placed: Vec<(&'a Claim, &'a Volume)>,
}

impl<'m, 'a> Vacancies<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        let mut placed = Vec::new();
        for claim in &model.snapshot.claims {
            if let Some(volume) = model.links.volume_of(claim) {
                placed.push((claim, volume));
            }
        }
        Vacancies { model, free: None, placed }
    }

    /// Sets a volume aside for the claim that `job` leads to. One that is named or deleted already goes on without.
    pub fn take(&mut self, job: &GiveUp<'a>, is_named: bool) -> Result<(), Hold<'a>> {
        let model = self.model;
        let published = job.volume.filter(|volume| volume.is_published);
        let Some(class) = published.and_then(|volume| volume.class.as_deref()) else { return Ok(()) };
        if matches!(job.maker, Maker::Nobody) || model.nodes.all.iter().all(Node::is_cloud_instance) {
            return Ok(());
        }
        let pods = model.links.pods_using(job.claim);
        let shunned = self.shunned_by(job.claim, pods);
        let suits = |node: &Node| !shunned.contains(node.name()) && pods.iter().all(|pod| can_run(pod, node));

        let free = self.free.get_or_insert_with(|| find_free(model, job));
        let found = free.iter().position(|volume| fits(volume, class, job.claim) && model.reaching(volume).any(suits));
        match found {
            Some(index) => self.placed.push((job.claim, free.remove(index))),
            None if is_named || job.claim.object.deleted.is_some() => {}
            None => return Err(Hold::NoVacancy(class)),
        }
        Ok(())
    }

    /// The Nodes of the other replicas of `claim`, if its Pod must keep apart from them.
    fn shunned_by(&self, claim: &Claim, pods: &[&Pod]) -> HashSet<&'a str> {
        let mut shunned = HashSet::new();
        if !pods.iter().any(|pod| pod.keeps_apart) {
            return shunned;
        }
        for &(other, volume) in &self.placed {
            if other.object != claim.object && family_of(other) == family_of(claim) {
                shunned.extend(self.model.reaching(volume).map(Node::name));
            }
        }
        shunned
    }
}

/// The volumes on Ready Nodes that `job` leaves free, less one for each claim that is waiting already.
fn find_free<'a>(model: &Model<'a>, job: &GiveUp<'a>) -> Vec<&'a Volume> {
    let twins = HashSet::<&str>::from_iter(job.twins.iter().map(|reservation| &*reservation.twin.object.name));
    let mut free = Vec::from_iter(&model.snapshot.volumes);
    free.retain(|volume| volume.claim.is_none() && volume.object.deleted.is_none());
    free.retain(|volume| !twins.contains(&*volume.object.name) && model.reaching(volume).any(Node::is_ready));
    free.sort_by_cached_key(|volume| volume.size());

    for claim in model.snapshot.claims.iter().filter(|claim| claim.volume.is_none()) {
        if let Some(class) = &claim.class
            && let Some(index) = free.iter().position(|volume| fits(volume, class, claim))
        {
            free.remove(index);
        }
    }
    free
}

fn fits(volume: &Volume, class: &str, claim: &Claim) -> bool {
    volume.class.as_deref() == Some(class) && volume.size() >= claim.size
}

fn can_run(pod: &Pod, node: &Node) -> bool {
    let mut barring = node.taints.iter().filter(|taint| &*taint.effect != "PreferNoSchedule");
    node.is_ready() && admits(&pod.selector, node, Fields::Matched) && barring.all(|taint| pod.tolerates(taint))
}

/// The claims of a StatefulSet's replicas differ only in the number at the end of their names.
fn family_of(claim: &Claim) -> (&str, &str) {
    let (namespace, name) = claim.object.key();
    (namespace, split_ordinal(name).map_or(name, |(start, _)| start))
}
