//! What confines a Pod to some Nodes. Each constraint yields a set of Nodes, and the Pod needs one that is in all.

use std::rc::Rc;

use super::{
    model::{MOST_OF_A_GROUP, Model},
    naming::{Holder, Named},
    node_sets::{Fields, admits, unmet_labels},
    objects::{Attachment, Claim, DeviceClaim, Event, Node, Pod, Reference, Volume, Workload},
    selector::{Requirement, Selector},
};

#[derive(Clone, Copy)]
pub enum Constraint<'a> {
    /// The Pod's own node selector and required affinity.
    Selector(&'a Pod),
    /// The `nodeName` in the template that the Pod is made from.
    Template(&'a Workload, &'a str),
    /// The node affinity of the volume that a claim is bound to.
    Volume(&'a Claim, &'a Volume),
    /// The node on which a claim's volume is to be made.
    SelectedNode(&'a Claim, &'a str),
    /// A claim whose volume has gone, with which the Pod can run nowhere.
    Lost(&'a Claim),
    /// A volume for one node at a time, which is attached to a node that will not let go of it.
    Attachment(&'a Claim, &'a Volume, &'a Attachment),
    /// A device that is allocated.
    Device(&'a DeviceClaim),
}

/// A constraint that keeps a Pod from running, or would.
pub struct Cause<'a> {
    pub constraint: Constraint<'a>,
    /// The nodes that it confines the Pod to, whether or not they exist.
    pub nodes: Rc<[&'a str]>,
    pub obstacle: Option<Obstacle<'a>>,
}

/// Why a Pod cannot run on a Node that is Ready.
pub enum Obstacle<'a> {
    LacksLabels(&'a Node, Vec<&'a Requirement>),
    OutOfService(&'a Node),
    /// The Event is missing if Events could not be read, or if the kubelet has been silent for long.
    CannotMount(Option<&'a Event>),
}

enum Set<'a> {
    Selected(&'a Selector, Fields),
    Only(&'a str),
    Empty,
}

impl<'a> Constraint<'a> {
    /// `volume_fields` says whether to judge a volume as the scheduler does, or by where it can really be mounted.
    fn set(self, volume_fields: Fields) -> Set<'a> {
        match self {
            Self::Selector(pod) => Set::Selected(&pod.selector, Fields::Matched),
            Self::Volume(_, volume) => Set::Selected(&volume.selector, volume_fields),
            Self::Device(device) => Set::Selected(&device.selector, Fields::Matched),
            Self::Template(_, node) | Self::SelectedNode(_, node) => Set::Only(node),
            Self::Attachment(.., attachment) => Set::Only(&attachment.node),
            Self::Lost(_) => Set::Empty,
        }
    }

    pub(super) fn admits(self, node: &Node, volume_fields: Fields) -> bool {
        match self.set(volume_fields) {
            Set::Selected(selector, fields) => admits(selector, node, fields),
            Set::Only(name) => name == node.name(),
            Set::Empty => false,
        }
    }

    /// The objects that lead from the Pod to the node.
    pub fn chain(self) -> Vec<&'a Reference> {
        match self {
            Self::Selector(_) => Vec::new(),
            Self::Template(workload, _) => vec![&workload.object],
            Self::Volume(claim, volume) => vec![&claim.object, &volume.object],
            Self::SelectedNode(claim, _) | Self::Lost(claim) => vec![&claim.object],
            Self::Attachment(claim, volume, attachment) => vec![&claim.object, &volume.object, &attachment.object],
            Self::Device(device) => vec![&device.object],
        }
    }
}

impl<'a> Model<'a> {
    /// What confines `pod`, or the Pod that would take its place if it has a node already.
    pub(super) fn constraints_of(&self, pod: &'a Pod, is_for_replacement: bool) -> Vec<Constraint<'a>> {
        let mut constraints = Vec::new();
        if !pod.selector.admits_every_node() {
            constraints.push(Constraint::Selector(pod));
        }
        if let Some(workload) = self.links.workload_of(pod).filter(|_| is_for_replacement)
            && let Some(node) = &workload.node
        {
            constraints.push(Constraint::Template(workload, node));
        }
        for name in pod.claims.iter().filter(|claim| !(claim.is_ephemeral && is_for_replacement)) {
            if let Some(claim) = self.links.claim(pod.namespace(), &name.name) {
                constraints.extend(self.constraints_of_claim(claim));
            }
        }
        let allocated = self.links.devices_of(pod).filter(|device| !device.selector.admits_every_node());
        constraints.extend(allocated.map(Constraint::Device));
        constraints
    }

    fn constraints_of_claim(&self, claim: &'a Claim) -> Vec<Constraint<'a>> {
        if claim.is_lost {
            return vec![Constraint::Lost(claim)];
        }
        if claim.volume.is_none() {
            return Vec::from_iter(claim.selected_node.as_deref().map(|node| Constraint::SelectedNode(claim, node)));
        }
        let Some(volume) = self.links.volume_of(claim) else { return Vec::new() };
        let mut constraints = Vec::new();
        if !volume.selector.admits_every_node() {
            constraints.push(Constraint::Volume(claim, volume));
        }
        for attachment in self.links.attachments_of(volume) {
            if volume.is_single_node() && self.is_stuck(attachment) {
                constraints.push(Constraint::Attachment(claim, volume, attachment));
            }
        }
        constraints
    }

    /// A healthy Node lets go of a volume by itself, unless an earlier machine of its name had attached that.
    fn is_stuck(&self, attachment: &Attachment) -> bool {
        self.nodes.get(&attachment.node).is_none_or(|node| {
            !node.is_ready() || node.object.deleted.is_some() || attachment.object.is_older_than(&node.object)
        })
    }

    /// The Nodes that the scheduler would find to meet every one of `constraints`.
    pub(super) fn meeting_all<'b>(&'b self, constraints: &'b [Constraint<'a>]) -> impl Iterator<Item = &'a Node> + 'b {
        // A claim's constraint is usually the narrowest, and those come last.
        let candidates: Box<dyn Iterator<Item = &'a Node>> =
            match constraints.last().map(|one| one.set(Fields::Ignored)) {
                None => Box::new(self.nodes.all.iter()),
                Some(Set::Selected(selector, fields)) => Box::new(self.nodes.meeting(selector, fields)),
                Some(Set::Only(name)) => Box::new(self.nodes.get(name).into_iter()),
                Some(Set::Empty) => Box::new(None.into_iter()),
            };
        candidates.filter(|node| constraints.iter().all(|constraint| constraint.admits(node, Fields::Ignored)))
    }

    pub(super) fn named_in(&self, constraint: Constraint<'a>) -> Named<'a> {
        let only = |node: Option<&'a str>| Named { nodes: node.into_iter().collect(), ..Named::default() };
        match constraint {
            Constraint::Selector(pod) => self.named_by(&pod.selector, Holder::Pod),
            Constraint::Device(device) => self.named_by(&device.selector, Holder::Pod),
            Constraint::Volume(_, volume) => self.named_by(&volume.selector, Holder::Storage),
            Constraint::Template(_, node) | Constraint::SelectedNode(_, node) => only(Some(node)),
            Constraint::Attachment(.., attachment) => only(Some(&attachment.node)),
            // The volume was removed by hand, so a Ready Node is not to blame.
            Constraint::Lost(claim) => only(claim.selected_node.as_deref().filter(|node| !self.nodes.is_ready(node))),
        }
    }

    /// Makes a cause of `constraint`, and finds what is wrong with `ready`, which the Pod is otherwise confined to.
    pub(super) fn cause(&self, constraint: Constraint<'a>, ready: Option<&'a Node>) -> Cause<'a> {
        let obstacle = ready.and_then(|node| match constraint.set(Fields::Matched) {
            _ if constraint.admits(node, Fields::Matched) => {
                node.out_of_service_taint().map(|_| Obstacle::OutOfService(node))
            }
            Set::Selected(selector, _) => {
                let labels = unmet_labels(selector, node);
                (!labels.is_empty()).then_some(Obstacle::LacksLabels(node, labels))
            }
            Set::Only(_) | Set::Empty => None,
        });
        Cause { constraint, nodes: self.nodes_in(constraint), obstacle }
    }

    fn nodes_in(&self, constraint: Constraint<'a>) -> Rc<[&'a str]> {
        if let Constraint::Volume(_, volume) = constraint
            && let Some(cut_off) = self.cut_off.get(&*volume.object.name)
        {
            return cut_off.nodes.clone();
        }
        let mut nodes = self.named_in(constraint).nodes;
        nodes.extend(self.meeting_all(&[constraint]).take(MOST_OF_A_GROUP).map(Node::name));
        nodes.into_iter().collect()
    }
}
