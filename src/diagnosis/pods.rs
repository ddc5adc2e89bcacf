//! Finds the nodes that keep a Pod from running, or that it could not do without.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{
    constraint::{Cause, Constraint},
    item::{Item, Placed, PodTrouble, Stall, Status, Subject},
    model::{MOST_OF_A_GROUP, Model},
    node_sets::Fields,
    objects::{Node, Pod},
    replicas::ReplicaCounter,
};

pub struct PodJudge<'m, 'a> {
    model: &'m Model<'a>,
    /// The Nodes that the user asks about.
    leaving: &'m BTreeSet<&'a str>,
    replicas: ReplicaCounter<'m, 'a>,
}

struct Holdup<'a> {
    status: Status,
    stall: Stall,
    causes: Vec<Cause<'a>>,
    nodes: Vec<&'a str>,
}

impl<'m, 'a> PodJudge<'m, 'a> {
    pub fn new(model: &'m Model<'a>, leaving: &'m BTreeSet<&'a str>) -> Self {
        PodJudge { model, leaving, replicas: ReplicaCounter::new(model, leaving) }
    }

    pub fn judge(&self, pod: &'a Pod) -> Option<Placed<'a>> {
        let node = pod.node.as_deref().and_then(|name| self.model.nodes.get(name));
        let verdict = match (pod.node.as_deref(), node) {
            (Some(name), None) => Some(self.on_missing_node(pod, name)),
            _ if pod.belongs_to_its_node() || pod.is_finished() => None,
            (_, Some(node)) if !node.is_ready() => self.on_node_that_is_down(pod, node),
            _ if !pod.waits_to_start() => None,
            (_, Some(node)) => self.on_ready_node(pod, node),
            (None, None) => self.without_node(pod),
        };
        let Holdup { status, stall, causes, nodes } = verdict.or_else(|| self.at_risk(pod))?;

        let workload = self.model.links.workload_of(pod).filter(|_| pod.is_made_by("ReplicaSet"));
        let trouble = PodTrouble {
            pod,
            stall,
            workload: workload.and_then(|set| set.controller.as_ref()).or(pod.controller.as_ref()),
            replicas: self.replicas.of(pod),
        };
        Some(Placed { item: Item { object: &pod.object, status, subject: Subject::Pod(trouble), causes }, nodes })
    }

    fn on_missing_node(&self, pod: &'a Pod, node: &'a str) -> Holdup<'a> {
        let is_replaced = !pod.belongs_to_its_node() && !pod.is_finished();
        let causes = if is_replaced { self.against_replacement(pod) } else { Vec::new() };
        Holdup { status: Status::Stranded, stall: Stall::NodeGone, causes, nodes: vec![node] }
    }

    fn on_node_that_is_down(&self, pod: &'a Pod, node: &'a Node) -> Option<Holdup<'a>> {
        let causes = self.against_replacement(pod);
        let stall = if pod.controller.is_none() {
            Stall::Bare
        } else if !self.is_replaced_while_terminating(pod) {
            Stall::NotReplaced
        } else if pod.object.deleted.is_some() {
            // Its replacement exists by now, and is judged for itself.
            return None;
        } else if pod.eviction(node) == Some(Timestamp::MAX) {
            Stall::NeverEvicted
        } else if !causes.is_empty() {
            Stall::Confined
        } else {
            return None;
        };
        Some(Holdup { status: Status::Blocked, stall, causes, nodes: vec![node.name()] })
    }

    /// An unknown controller is taken to wait, since most operators give each Pod an identity as a StatefulSet does.
    fn is_replaced_while_terminating(&self, pod: &'a Pod) -> bool {
        if pod.is_made_by("Job") {
            return self.model.links.workload_of(pod).is_none_or(|job| !job.waits_for_failure);
        }
        pod.is_made_by("ReplicaSet") || pod.is_made_by("ReplicationController")
    }

    /// The scheduler has had its say, so only what the kubelet needs can hold the Pod up.
    fn on_ready_node(&self, pod: &'a Pod, node: &'a Node) -> Option<Holdup<'a>> {
        let mut causes = Vec::new();
        let mut nodes = BTreeSet::new();
        for constraint in self.model.constraints_of(pod, false) {
            if let Constraint::Volume(_, volume) = constraint
                && let Some(obstacle) = self.model.mount_failure(pod, volume)
            {
                causes.push(Cause { constraint, nodes: [node.name()].into(), obstacle: Some(obstacle) });
                nodes.insert(node.name());
            } else if !matches!(constraint, Constraint::Selector(_)) && !constraint.admits(node, Fields::Matched) {
                let is_named = self.model.named_in(constraint).nodes.contains(node.name());
                let cause = self.model.cause(constraint, is_named.then_some(node));
                let is_attached = matches!(constraint, Constraint::Attachment(..));
                let is_at_fault =
                    |name: &&&str| is_attached || **name == node.name() || !self.model.nodes.is_ready(name);
                nodes.extend(cause.nodes.iter().filter(is_at_fault));
                causes.push(cause);
            }
        }
        blocked(causes, nodes)
    }

    fn without_node(&self, pod: &'a Pod) -> Option<Holdup<'a>> {
        let constraints = self.model.constraints_of(pod, false);
        let is_usable = |node: &Node| can_take(node, pod);
        if constraints.is_empty() || self.model.meeting_all(&constraints).any(is_usable) {
            return None;
        }
        let mut nodes = self.named_by_all(&constraints);
        nodes.extend(self.model.meeting_all(&constraints).take(MOST_OF_A_GROUP).map(Node::name));
        let causes = self.causes(&constraints, &nodes, is_usable);
        if nodes.is_empty() {
            // No one node would free the Pod, as when its volumes are on two.
            let hopeless = causes.iter().filter(|cause| !self.model.meeting_all(&[cause.constraint]).any(is_usable));
            nodes.extend(hopeless.flat_map(|cause| cause.nodes.iter()));
        }
        blocked(causes, nodes)
    }

    /// Devices and attachments do not count here, since a Node that leaves in good order lets go of them.
    fn at_risk(&self, pod: &'a Pod) -> Option<Holdup<'a>> {
        let is_elsewhere = pod.node.as_deref().is_some_and(|node| !self.leaving.contains(node));
        let is_over = pod.is_finished() || pod.object.deleted.is_some();
        if self.leaving.is_empty() || is_elsewhere || is_over || pod.belongs_to_its_node() {
            return None;
        }
        let mut constraints = self.model.constraints_of(pod, pod.node.is_some());
        constraints.retain(|constraint| !matches!(constraint, Constraint::Device(_) | Constraint::Attachment(..)));
        let remains = |node: &Node| !self.leaving.contains(node.name());
        let is_confined = !self.model.meeting_all(&constraints).any(remains);

        let nodes: BTreeSet<&str> = match pod.node.as_deref() {
            Some(node) => [node].into(),
            None => self.model.meeting_all(&constraints).take(MOST_OF_A_GROUP).map(Node::name).collect(),
        };
        let is_bare = pod.controller.is_none() && pod.node.is_some();
        if nodes.is_empty() || !(is_bare || is_confined) {
            return None;
        }
        let causes = if is_confined { self.causes(&constraints, &BTreeSet::new(), remains) } else { Vec::new() };
        let stall = if is_bare { Stall::Bare } else { Stall::Confined };
        Some(Holdup { status: Status::AtRisk, stall, causes, nodes: nodes.into_iter().collect() })
    }

    /// What would keep a Pod that took the place of `pod` from running.
    fn against_replacement(&self, pod: &'a Pod) -> Vec<Cause<'a>> {
        let constraints = self.model.constraints_of(pod, true);
        let is_usable = |node: &Node| can_take(node, pod);
        if self.model.meeting_all(&constraints).any(is_usable) {
            return Vec::new();
        }
        self.causes(&constraints, &BTreeSet::new(), is_usable)
    }

    /// The nodes that are named by each of those constraints that admit only the nodes which they name.
    fn named_by_all(&self, constraints: &[Constraint<'a>]) -> BTreeSet<&'a str> {
        let closed =
            constraints.iter().map(|constraint| self.model.named_in(*constraint)).filter(|named| !named.is_open);
        closed.map(|named| named.nodes).reduce(|common, nodes| &common & &nodes).unwrap_or_default()
    }

    /// The constraints that leave no usable Node by themselves or that name one of `blamed`. If there are none, it took
    /// all of them together.
    fn causes(
        &self,
        constraints: &[Constraint<'a>],
        blamed: &BTreeSet<&'a str>,
        is_usable: impl Fn(&Node) -> bool,
    ) -> Vec<Cause<'a>> {
        let is_cause = |constraint: &Constraint<'a>| {
            !self.model.meeting_all(&[*constraint]).any(&is_usable)
                || !self.model.named_in(*constraint).nodes.is_disjoint(blamed)
        };
        let mut causes = Vec::from_iter(constraints.iter().copied().filter(is_cause));
        if causes.is_empty() {
            causes = constraints.to_vec();
        }
        let ready = blamed.iter().filter_map(|name| self.model.nodes.get(name)).find(|node| node.is_ready());
        causes.into_iter().map(|constraint| self.model.cause(constraint, ready)).collect()
    }
}

/// Other taints, and whether there is room, are the scheduler's to judge.
fn can_take(node: &Node, pod: &Pod) -> bool {
    node.is_ready() && node.out_of_service_taint().is_none_or(|taint| pod.tolerates(taint))
}

fn blocked<'a>(causes: Vec<Cause<'a>>, nodes: BTreeSet<&'a str>) -> Option<Holdup<'a>> {
    let nodes = Vec::from_iter(nodes);
    (!nodes.is_empty()).then_some(Holdup { status: Status::Blocked, stall: Stall::Waiting, causes, nodes })
}
