//! What state a node is in, and what else is worth knowing of it.

use jiff::Timestamp;

use super::{
    constraint::{Constraint, Obstacle},
    item::Item,
    model::Model,
    node_sets::unmet_labels,
    objects::{Node, Reference, Volume},
    selector::Requirement,
};

/// The worse state sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum State {
    Missing,
    /// The list of Nodes leaves it out, but the server will not say that it does not exist.
    Hidden,
    Terminating,
    NotReady,
    /// The Node is younger than something that an earlier machine of the same name may have left.
    Rebuilt,
    Ready,
}

pub enum Note<'a> {
    /// The Node is being deleted.
    Terminating,
    NotReady(&'a Node),
    /// The Node is younger than these.
    Rebuilt(Vec<&'a Reference>),
    /// Kubernetes will evict the first of its Pods at this time.
    Evicts(Timestamp),
    OutOfService,
    /// The volume names the Node, which lacks these labels for it.
    Unmatched(&'a Volume, Vec<&'a Requirement>),
}

/// `older` are the Node's objects of `report` kinds that are older than it.
pub fn notes<'a>(
    model: &Model<'a>,
    node: &'a Node,
    mut older: Vec<&'a Reference>,
    items: &[&Item<'a>],
) -> Vec<Note<'a>> {
    let mut explained = Vec::new();
    for cause in items.iter().flat_map(|item| &item.causes) {
        let Constraint::Volume(_, volume) = cause.constraint else { continue };
        explained.push(&volume.object);
        let cannot_mount = matches!(cause.obstacle, Some(Obstacle::CannotMount(_))) && *cause.nodes == [node.name()];
        if cannot_mount && volume.object.is_older_than(&node.object) && !older.contains(&&volume.object) {
            older.push(&volume.object);
        }
    }

    let mut notes = Vec::new();
    if node.object.deleted.is_some() {
        notes.push(Note::Terminating);
    }
    if !node.is_ready() {
        notes.push(Note::NotReady(node));
    }
    if !older.is_empty() {
        notes.push(Note::Rebuilt(older));
    }
    let staying =
        model.links.pods_on(node.name()).iter().filter(|pod| pod.object.deleted.is_none() && !pod.is_finished());
    let evictions = staying.filter_map(|pod| pod.eviction(node));
    if let Some(time) = evictions.min().filter(|time| !node.is_ready() && *time != Timestamp::MAX) {
        notes.push(Note::Evicts(time));
    }
    if node.out_of_service_taint().is_some() {
        notes.push(Note::OutOfService);
    }
    for cut_off in model.cut_off_with(node.name()).iter().filter(|cut_off| cut_off.is_unreachable) {
        if !explained.contains(&&cut_off.volume.object) && !model.is_given_up(cut_off.volume) {
            notes.push(Note::Unmatched(cut_off.volume, unmet_labels(&cut_off.volume.selector, node)));
        }
    }
    notes
}

/// The worst state that `notes` show of a Node, and since when it has been in that.
pub fn of_node(node: &Node, notes: &[Note<'_>]) -> (State, Option<Timestamp>) {
    match notes.first() {
        Some(Note::Terminating) => (State::Terminating, node.object.deleted),
        Some(Note::NotReady(_)) => (State::NotReady, node.outage.as_ref().and_then(|outage| outage.since)),
        Some(Note::Rebuilt(_)) => (State::Rebuilt, node.object.created),
        _ => (State::Ready, None),
    }
}
