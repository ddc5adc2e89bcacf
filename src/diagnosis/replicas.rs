//! Counts the replicas of a StatefulSet that keep their data.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use super::{
    links::Groups,
    model::{Model, is_on_machines},
    objects::{Claim, Pod},
    snapshot::Source,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replicas {
    pub total: usize,
    pub intact: usize,
}

pub struct ReplicaCounter<'m, 'a> {
    model: &'m Model<'a>,
    /// The Nodes whose disks are to count as gone, although they may be Ready.
    leaving: &'m BTreeSet<&'a str>,
    /// Each claim that ends in a number, by its namespace and the rest of its name.
    numbered: Groups<(&'a str, &'a str), (usize, &'a Claim)>,
    counted: RefCell<HashMap<(&'a str, &'a str), Option<Replicas>>>,
}

impl<'m, 'a> ReplicaCounter<'m, 'a> {
    pub fn new(model: &'m Model<'a>, leaving: &'m BTreeSet<&'a str>) -> Self {
        let mut numbered = Groups::default();
        for claim in &model.snapshot.claims {
            let (namespace, name) = claim.object.key();
            if let Some((start, ordinal)) = split_ordinal(name) {
                numbered.add((namespace, start), (ordinal, claim));
            }
        }
        ReplicaCounter { model, leaving, numbered, counted: RefCell::default() }
    }

    /// Returns `None` unless `pod` is a StatefulSet's and has claims of its own, and enough was read to count.
    pub fn of(&self, pod: &'a Pod) -> Option<Replicas> {
        let set = pod.controller.as_ref().filter(|_| pod.is_made_by("StatefulSet"))?;
        *self.counted.borrow_mut().entry((pod.namespace(), &set.name)).or_insert_with(|| self.count(pod))
    }

    fn count(&self, pod: &'a Pod) -> Option<Replicas> {
        let Model { snapshot, links, .. } = self.model;
        let set = links.workload_of(pod);
        if snapshot.unread.contains(&Source::Volumes) || (set.is_none() && snapshot.unread.contains(&Source::Pods)) {
            return None;
        }
        // A StatefulSet calls each claim TEMPLATE-POD, and each Pod SET-ORDINAL.
        let ending = format!("-{}", pod.object.name);
        let own = pod.claims.iter().filter(|claim| claim.name.ends_with(&ending));
        let mut members = BTreeMap::<usize, Vec<&Claim>>::new();
        for (start, _) in own.filter_map(|claim| split_ordinal(&claim.name)) {
            for &(ordinal, claim) in self.numbered.get((pod.namespace(), start)) {
                members.entry(ordinal).or_default().push(claim);
            }
        }

        let mut replicas = Replicas { total: 0, intact: 0 };
        for (ordinal, claims) in members {
            let is_intact = claims.iter().all(|claim| self.keeps_its_data(claim));
            // Claims outlive a scale-down, and a set makes no Pod while an earlier one waits. Without the set itself,
            // a claim with no Pod is therefore counted only if that adds to the losses.
            let has_pod = claims.iter().any(|claim| !links.pods_using(claim).is_empty());
            if set.map_or(has_pod || !is_intact, |set| set.ordinals.contains(&ordinal)) {
                replicas.total += 1;
                replicas.intact += usize::from(is_intact);
            }
        }
        (replicas.total > 0).then_some(replicas)
    }

    fn keeps_its_data(&self, claim: &'a Claim) -> bool {
        let links = &self.model.links;
        let Some(volume) = links.volume_of(claim) else { return false };
        let fails_to_mount = links.pods_using(claim).iter().any(|pod| self.model.mount_failure(pod, volume).is_some());
        let mut reaching = self.model.reaching(volume);
        let is_reachable = reaching.any(|node| node.is_ready() && !self.leaving.contains(node.name()));
        !fails_to_mount && (is_reachable || !is_on_machines(volume))
    }
}

pub fn split_ordinal(name: &str) -> Option<(&str, usize)> {
    let (start, ordinal) = name.rsplit_once('-')?;
    Some((start, ordinal.parse().ok()?))
}
