//! Finds the volumes that may stand for a dead machine's disks under another node's name.
//!
//! local-static-provisioner publishes each disk again when its machine gets a new name. A claim that got such a *twin*
//! would see the data, and have it wiped on release. A twin looks exactly like the empty disk of a new machine, so only
//! a witness tells the two apart. Without one, its Node is a *look-alike* if it has joined late enough to be the
//! machine.

use jiff::Timestamp;

use crate::diagnosis::{
    machines::Machine,
    model::Model,
    node_sets::{Fields, admits},
    objects::{Node, Volume},
};

/// A free or reserved volume, which another Node has at the path of one of the machine's volumes.
#[derive(Clone, Copy)]
pub struct Twin<'a> {
    pub volume: &'a Volume,
    pub original: &'a Volume,
    pub node: &'a Node,
    /// Whether a sign of life leads to its Node, which is otherwise only a look-alike.
    pub is_witnessed: bool,
}

impl Twin<'_> {
    /// Whether a claim could still get it, or it could be erased.
    pub(super) fn is_exposed(&self) -> bool {
        self.volume.claim.is_none() || !self.volume.is_retained()
    }
}

pub(super) fn unclaimed_twins<'a>(model: &Model<'a>, name: &'a str, machine: &Machine<'a>) -> Vec<Twin<'a>> {
    let successors = machine.successors();
    let mut twins = Vec::new();
    for cut_off in model.cut_off_with(name) {
        let original = cut_off.volume;
        let last_known = last_known(model, name, original);
        // Reserving a twin settles nothing about whose data it has, and a Node that is down may only be rebooting.
        for volume in at_the_same_path(model, original).filter(|other| other.claim.is_none() || other.is_reserved()) {
            for node in model.reaching(volume).filter(|node| node.name() != name) {
                let is_witnessed = successors.contains(node.name());
                if is_witnessed || node.object.created > last_known {
                    twins.push(Twin { volume, original, node, is_witnessed });
                }
            }
        }
    }
    twins
}

/// The other volumes that `node` reaches at the path of `volume`, but for those that were moved along with it `from` a
/// node.
pub(super) fn twins_on<'a>(model: &Model<'a>, volume: &Volume, from: &str, node: &Node) -> Vec<&'a Volume> {
    let mut twins = Vec::new();
    for other in at_the_same_path(model, volume) {
        // One that left before `volume` was made was of an earlier machine of that name.
        let was_moved_along = other.moved_from.as_deref() == Some(from) && !other.object.is_older_than(&volume.object);
        if !was_moved_along && admits(&other.selector, node, Fields::Matched) {
            twins.push(other);
        }
    }
    twins
}

/// The other volumes that would be the disk of `volume`, if they were on the same machine.
pub(super) fn at_the_same_path<'a>(model: &Model<'a>, volume: &Volume) -> impl Iterator<Item = &'a Volume> {
    model.snapshot.volumes.iter().filter(|other| {
        let is_same_disk = other.disk.is_same_as(&volume.disk) && other.object.name != volume.object.name;
        is_same_disk && !other.selector.admits_every_node()
    })
}

/// The latest time at which the disk of `volume` is known to have been on the node `name`.
pub(super) fn last_known<'a>(model: &Model<'a>, name: &str, volume: &'a Volume) -> Option<Timestamp> {
    let failed = model.nodes.get(name).and_then(|node| node.outage.as_ref()?.since);
    let claimed = model.links.claim_of(volume).and_then(|claim| claim.object.created);
    failed.max(claimed).max(volume.object.created)
}
