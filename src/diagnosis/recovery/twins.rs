//! Finds the volumes that may stand for a dead machine's disks under another node's name.
//!
//! local-static-provisioner publishes each disk again when its machine gets a new name, or the disk is put in another.
//! A claim that got such a *twin* would see the data, and have it wiped on release. A twin looks exactly like a new,
//! empty disk, and a new claim can get any free volume. So each unclaimed volume counts as a twin if it has the path of
//! any dead machine's disk, and has appeared late enough to be that disk.

use jiff::Timestamp;

use crate::diagnosis::{
    machines::Machines,
    model::Model,
    node_sets::{Fields, admits},
    objects::{Node, Volume},
    signs::Sign,
};

/// A free or reserved volume that may stand for the disk of `original`.
#[derive(Clone, Copy)]
pub struct Twin<'a> {
    pub volume: &'a Volume,
    pub node: &'a Node,
    pub original: &'a Volume,
    /// The dead node that has `original`.
    pub original_node: &'a str,
}

/// A volume with data, and a node whose machine may still have its disk.
#[derive(Clone, Copy)]
pub(super) struct Astray<'a> {
    pub volume: &'a Volume,
    pub node: &'a str,
    /// Whether a Pod uses it since a move. That may be on another disk, but only a witness is reason to think so.
    pub is_in_use: bool,
}

/// Giving a volume up or moving it rests on a user's word, so it stays astray from each node that it has had.
pub(super) fn all_astray<'a>(model: &Model<'a>) -> Vec<Astray<'a>> {
    let mut astray = Vec::new();
    for volume in model.snapshot.volumes.iter().filter(|volume| volume.may_have_data()) {
        if let Some(cut_off) = model.cut_off.get(&*volume.object.name) {
            for &node in cut_off.nodes.iter() {
                astray.push(Astray { volume, node, is_in_use: false });
            }
        }
        for node in volume.earlier_nodes() {
            let is_in_use = model.signs_on(volume).into_iter().any(Sign::is_use);
            // A Ready Node is a witness of its own name, whichever machine has that by now.
            if !is_in_use || !model.nodes.is_ready(node) {
                astray.push(Astray { volume, node, is_in_use });
            }
        }
    }
    astray
}

/// The twins of every dead machine, whether or not the user has named it.
pub(super) fn all_twins<'a>(model: &Model<'a>, machines: &Machines<'_, 'a>) -> Vec<Twin<'a>> {
    // Reserving a twin settles nothing about whose data it has.
    let mut unclaimed = Vec::from_iter(&model.snapshot.volumes);
    unclaimed.retain(|volume| !volume.may_have_data());

    let mut twins = Vec::new();
    for Astray { volume: original, node: original_node, is_in_use } in all_astray(model) {
        let candidates = Vec::from_iter(unclaimed.iter().copied().filter(|other| has_the_path_of(original, other)));
        if candidates.is_empty() {
            continue;
        }
        let successors = machines.of(original_node).successors();
        for volume in candidates {
            // A Node that is down may only be rebooting, so it counts too.
            for node in model.reaching(volume).filter(|node| !admits(&original.selector, node, Fields::Matched)) {
                let twin = Twin { volume, node, original, original_node };
                if successors.contains(node.name()) || (!is_in_use && is_late_enough(model, &twin)) {
                    twins.push(twin);
                }
            }
        }
    }
    twins
}

/// With no witness, only the times can tell. They are not asked about data that its owner has released.
fn is_late_enough<'a>(model: &Model<'a>, twin: &Twin<'a>) -> bool {
    let appeared = twin.volume.object.created.max(twin.node.object.created);
    let is_wanted = model.links.claim_of(twin.original).is_some() || twin.original.given_up_with.is_some();
    is_wanted && !twin.node.is_cloud_instance() && appeared > last_known(model, twin.original_node, twin.original)
}

/// The volumes of `twins` that a claim could still get, or that could be erased.
pub(super) fn exposed<'a>(twins: &[Twin<'a>]) -> Vec<&'a Volume> {
    let mut volumes = Vec::from_iter(twins.iter().map(|twin| twin.volume));
    volumes.retain(|volume| volume.claim.is_none() || !volume.is_retained());
    volumes.sort_by_key(|volume| volume.object.key());
    volumes.dedup_by_key(|volume| volume.object.key());
    volumes
}

/// The other volumes that `node` reaches at the path of `volume`, but for those that were moved along with it `from` a
/// node.
pub(super) fn twins_on<'a>(model: &Model<'a>, volume: &Volume, from: &str, node: &Node) -> Vec<&'a Volume> {
    let mut twins = Vec::new();
    for other in model.snapshot.volumes.iter().filter(|other| has_the_path_of(volume, other)) {
        // One that left before `volume` was made was of an earlier machine of that name.
        let was_moved_along = other.moved_from.as_deref() == Some(from) && !other.object.is_older_than(&volume.object);
        if !was_moved_along && admits(&other.selector, node, Fields::Matched) {
            twins.push(other);
        }
    }
    twins
}

/// Whether `other` would be the disk of `volume`, if the two were on one machine.
pub(super) fn has_the_path_of(volume: &Volume, other: &Volume) -> bool {
    other.disk.is_same_as(&volume.disk)
        && other.object.name != volume.object.name
        && !other.selector.admits_every_node()
}

/// The latest time at which the disk of `volume` is known to have been on the node `name`.
pub(super) fn last_known<'a>(model: &Model<'a>, name: &str, volume: &'a Volume) -> Option<Timestamp> {
    let failed = model.nodes.get(name).and_then(|node| node.outage.as_ref()?.since);
    // A claim that was given a volume back has not been seen to reach it.
    let claim = model.links.claim_of(volume).filter(|_| volume.given_up_with.is_none());
    let claimed = claim.and_then(|claim| claim.object.created);
    failed.max(claimed).max(volume.object.created)
}
