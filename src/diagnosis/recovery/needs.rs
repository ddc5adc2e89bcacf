//! Judges whether the scheduler would put the successors of some Pods on a Node. In doubt, it would not.

use std::collections::HashMap;

use crate::diagnosis::{
    model::Model,
    node_sets::{Fields, admits},
    objects::{Claim, Node, Pod, Resources},
    replicas::split_ordinal,
};

pub(super) struct Needs<'a> {
    pods: Vec<&'a Pod>,
    /// A Pod that hangs and the one that is to replace it count once.
    pub requests: Resources,
    spreads: Vec<Spread<'a>>,
}

/// How the other replicas are spread over the values of a label.
struct Spread<'a> {
    key: &'a str,
    replicas: HashMap<&'a str, usize>,
    /// How many a value may have, if it is to take one more.
    most: usize,
}

impl<'a> Needs<'a> {
    /// `claims` are those of `pods`, and `placed` has the Nodes that other new claims are expected on.
    pub fn new(model: &Model<'a>, claims: &[&Claim], pods: &[&'a Pod], placed: &[(&'a Claim, &'a Node)]) -> Self {
        let mut needs = Needs { pods: Vec::new(), requests: Resources::default(), spreads: Vec::new() };
        for &pod in pods.iter().filter(|pod| !pod.is_finished()) {
            needs.pods.push(pod);
            needs.requests = needs.requests.at_least(pod.placement.requests);
            for key in &pod.placement.apart_by {
                needs.spreads.push(Spread { key, replicas: count_replicas(model, claims, placed, key), most: 0 });
            }
            for key in &pod.placement.spread_by {
                // A value that has the fewest replicas meets any `maxSkew`.
                let replicas = count_replicas(model, claims, placed, key);
                let values = model.nodes.meeting(&pod.selector, Fields::Matched).filter_map(|node| node.label(key));
                let most = values.map(|value| replicas.get(value).copied().unwrap_or_default()).min();
                needs.spreads.push(Spread { key, replicas, most: most.unwrap_or_default() });
            }
        }
        needs
    }

    /// `used` is what the Node's other Pods ask for.
    pub fn are_met_by(&self, node: &Node, used: Resources) -> bool {
        self.pods.iter().all(|pod| can_run(pod, node))
            && node.allocatable.has_room(self.requests, used)
            && self.spreads.iter().all(|spread| spread.has_room_on(node))
    }
}

impl Spread<'_> {
    fn has_room_on(&self, node: &Node) -> bool {
        node.label(self.key).is_some_and(|value| self.replicas.get(value).is_none_or(|count| *count <= self.most))
    }
}

fn can_run(pod: &Pod, node: &Node) -> bool {
    let mut barring = node.taints.iter().filter(|taint| &*taint.effect != "PreferNoSchedule");
    !pod.placement.has_other_needs
        && admits(&pod.selector, node, Fields::Matched)
        && barring.all(|taint| pod.tolerates(taint))
}

/// How many other replicas have a disk on a Ready Node, for each value of the label `key`.
fn count_replicas<'a>(
    model: &Model<'a>,
    claims: &[&Claim],
    placed: &[(&'a Claim, &'a Node)],
    key: &str,
) -> HashMap<&'a str, usize> {
    let mut located = placed.to_vec();
    let ordinal_of = |other: &Claim| claims.iter().find_map(|claim| ordinal_beside(claim, other));
    for claim in model.snapshot.claims.iter().filter(|claim| ordinal_of(claim).is_some()) {
        let volume = model.links.volume_of(claim);
        if let Some(node) = volume.and_then(|volume| model.reaching(volume).find(|node| node.is_ready())) {
            located.push((claim, node));
        }
    }
    // A replica can have several claims.
    let mut values = HashMap::new();
    for (other, node) in located {
        if let Some(ordinal) = ordinal_of(other)
            && let Some(value) = node.label(key)
        {
            values.insert(ordinal, value);
        }
    }
    let mut counts = HashMap::new();
    for value in values.into_values() {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

/// The number of `other`, if that is another replica's claim. Their names differ only in the number at the end.
fn ordinal_beside(claim: &Claim, other: &Claim) -> Option<usize> {
    let (start, own) = split_ordinal(&claim.object.name)?;
    let (other_start, ordinal) = split_ordinal(&other.object.name)?;
    (claim.object.namespace == other.object.namespace && start == other_start && ordinal != own).then_some(ordinal)
}
