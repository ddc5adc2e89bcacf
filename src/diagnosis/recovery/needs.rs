//! Judges whether the scheduler would put the replacements of some Pods on a Node. In doubt, it would not.

use std::collections::HashMap;

use super::jobs::Promise;
use crate::diagnosis::{
    model::Model,
    node_sets::{Fields, admits},
    objects::{Claim, HOSTNAME, Node, Pod, Resources},
    replicas::split_ordinal,
};

const ZONE: &str = "topology.kubernetes.io/zone";

pub(super) struct Needs<'a> {
    pods: Vec<&'a Pod>,
    /// A Pod that hangs and the one that is to replace it count once.
    pub requests: Resources,
    spreads: Vec<Spread<'a>>,
    /// The scheduler spreads replicas over hosts and zones even if a Pod does not ask for that.
    preferred: [Spread<'a>; 2],
}

/// How the other replicas are spread over the values of a label.
struct Spread<'a> {
    key: &'a str,
    replicas: HashMap<&'a str, usize>,
    /// How many a value may have, if it is to take one more.
    most: usize,
}

impl<'a> Needs<'a> {
    /// `claims` are those of `pods`, and `chosen` has the volumes of other new claims.
    pub fn new(model: &Model<'a>, claims: &[&Claim], pods: &[&'a Pod], chosen: &[Promise<'a>]) -> Self {
        let located = locate_replicas(model, claims, chosen);
        let apart_by = |key: &'a str| Spread { key, replicas: count_by(&located, key), most: 0 };
        let preferred = [apart_by(HOSTNAME), apart_by(ZONE)];
        let mut needs = Needs { pods: Vec::new(), requests: Resources::default(), spreads: Vec::new(), preferred };
        for &pod in pods.iter().filter(|pod| !pod.is_finished()) {
            needs.pods.push(pod);
            needs.requests = needs.requests.at_least(pod.placement.requests);
            for key in &pod.placement.apart_by {
                needs.spreads.push(apart_by(key));
            }
            for key in &pod.placement.spread_by {
                // A value that has the fewest replicas meets any `maxSkew`.
                let replicas = count_by(&located, key);
                let values = model.nodes.meeting(&pod.selector, Fields::Matched).filter_map(|node| node.label(key));
                let most = values.map(|value| replicas.get(value).copied().unwrap_or_default()).min();
                needs.spreads.push(Spread { key, replicas, most: most.unwrap_or_default() });
            }
        }
        needs
    }

    /// `used` is what the Node's other Pods ask for.
    pub fn are_met_by(&self, node: &Node, used: Resources) -> bool {
        let mut barring = node.taints.iter().filter(|taint| &*taint.effect != "PreferNoSchedule");
        // A Pod that does not exist yet is not known to tolerate anything.
        let is_tolerated = |taint| !self.pods.is_empty() && self.pods.iter().all(|pod| pod.tolerates(taint));
        let is_admitted = |pod: &&Pod| can_be_judged(pod) && admits(&pod.selector, node, Fields::Matched);
        barring.all(is_tolerated)
            && self.pods.iter().all(is_admitted)
            && node.allocatable.has_room(self.requests, used)
            && self.spreads.iter().all(|spread| spread.has_room_on(node))
    }

    /// How many other replicas are on `node`, and how many in its zone.
    pub fn replicas_near(&self, node: &Node) -> [usize; 2] {
        self.preferred.each_ref().map(|spread| spread.replicas_beside(node))
    }
}

impl Spread<'_> {
    fn has_room_on(&self, node: &Node) -> bool {
        node.label(self.key).is_some() && self.replicas_beside(node) <= self.most
    }

    fn replicas_beside(&self, node: &Node) -> usize {
        node.label(self.key).and_then(|value| self.replicas.get(value)).copied().unwrap_or_default()
    }
}

/// Replicas are found by the numbers in their claims' names, which only a StatefulSet's Pods are sure to have.
fn can_be_judged(pod: &Pod) -> bool {
    let keeps_apart = !pod.placement.apart_by.is_empty() || !pod.placement.spread_by.is_empty();
    !pod.placement.has_other_needs && (!keeps_apart || pod.is_made_by("StatefulSet"))
}

/// The Ready Node on which each other replica has a disk or is promised one, by the replica's number.
fn locate_replicas<'a>(model: &Model<'a>, claims: &[&Claim], chosen: &[Promise<'a>]) -> HashMap<usize, &'a Node> {
    let ordinal_of = |other: (&str, &str)| claims.iter().find_map(|claim| ordinal_beside(claim, other));
    let mut located = HashMap::new();
    for volume in &model.snapshot.volumes {
        if let Some(own) = &volume.claim
            && let Some(ordinal) = ordinal_of(own.key())
            && (own.uid.is_none() || model.links.claim_of(volume).is_some())
            && let Some(node) = model.reaching(volume).find(|node| node.is_ready())
        {
            located.insert(ordinal, node);
        }
    }
    for promise in chosen {
        if let Some(ordinal) = ordinal_of(promise.claim.object.key()) {
            located.insert(ordinal, promise.node);
        }
    }
    located
}

/// How many replicas there are for each value of the label `key`.
fn count_by<'a>(located: &HashMap<usize, &'a Node>, key: &str) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for value in located.values().filter_map(|node| node.label(key)) {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

/// The number in this name, if it is that of another replica's claim. Their names differ only in the number at the end.
fn ordinal_beside(claim: &Claim, (namespace, name): (&str, &str)) -> Option<usize> {
    let (start, own) = split_ordinal(&claim.object.name)?;
    let (other_start, ordinal) = split_ordinal(name)?;
    (claim.object.key().0 == namespace && start == other_start && ordinal != own).then_some(ordinal)
}
