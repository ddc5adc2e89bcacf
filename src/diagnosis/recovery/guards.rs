//! Keeps every claim from the disks that are being moved, whether or not they are published yet.

use serde::Deserialize;

use super::{
    jobs::{Guard, Reservation},
    twins::{Twins, twins_on},
};
use crate::diagnosis::{
    model::Model,
    objects::{Disk, Node, Reference, Sequel, Volume, published_name},
};

/// The volumes with data whose disks the machine of `from` may have. Moving one suggests that the others are there too.
pub(super) fn disks_of<'a>(model: &Model<'a>, twins: &Twins<'_, 'a>, from: &str) -> Vec<&'a Volume> {
    let mut volumes = Vec::new();
    for astray in &twins.astray {
        // An earlier move may have put it on the Node that this one takes it from.
        if astray.node == from || model.reaching(astray.volume).any(|node| node.name() == from) {
            volumes.push(astray.volume);
        }
    }
    volumes
}

/// Whether `disks` have a twin on another Node than `to`. A machine's id does not show that its disks went with it.
pub(super) fn is_published_elsewhere(twins: &Twins<'_, '_>, disks: &[&Volume], to: &str) -> bool {
    let mut elsewhere = twins.all().iter().filter(|twin| twin.node.name() != to);
    elsewhere.any(|twin| disks.iter().any(|disk| disk.object == twin.original.object))
}

/// Whether the disk of `volume` could have changed places with another of the machine `from`, a free one included. A
/// machine's id does not show which disk is mounted at which path.
pub(super) fn may_be_swapped<'a>(model: &Model<'a>, from: &'a str, volume: &Volume) -> bool {
    let is_local = |volume: &Volume| matches!(volume.disk, Disk::Local { .. });
    if !is_local(volume) {
        return false;
    }
    let is_another = |other: &Volume| is_local(other) && !other.disk.is_same_as(&volume.disk);
    for other in model.snapshot.volumes.iter().filter(|other| is_another(other)) {
        if other.moved_from.as_deref() == Some(from) || model.reaching(other).any(|node| node.name() == from) {
            return true;
        }
    }
    // A run that was cut off has left some volumes only in its memos.
    for (_, memo) in model.unfinished_on(from) {
        if let Sequel::Move { volume: other, .. } = &memo.sequel
            && Volume::deserialize(other).is_ok_and(|other| is_another(&other))
        {
            return true;
        }
    }
    model.cut_off_with(from).iter().any(|other| is_another(other.volume))
}

/// The twins that a move of `disks` reserves. Another dead node's twin that no lead points to is left, unless it is on
/// `to`: it may be the last spare, and [`renewals`](super::renewals) lets no claim start that could take it.
pub(super) fn likely_twins<'a>(twins: &Twins<'_, 'a>, disks: &[&'a Volume], to: &str) -> Vec<Reservation<'a>> {
    let mut wanted = Vec::new();
    for twin in twins.all() {
        let is_own = disks.iter().any(|disk| disk.object == twin.original.object);
        if is_own || twin.node.name() == to || twins.lead(twin.original_node, twin.node).is_some() {
            wanted.push(Reservation::of(twin.volume, twin.original));
        }
    }
    wanted
}

/// The unclaimed volumes that `to` has for `disks`.
pub(super) fn published<'a>(model: &Model<'a>, disks: &[&'a Volume], from: &str, to: &Node) -> Vec<Reservation<'a>> {
    let mut wanted = Vec::new();
    for disk in disks {
        for twin in twins_on(model, disk, from, to) {
            if !twin.may_have_data() {
                wanted.push(Reservation::of(twin, disk));
            }
        }
    }
    wanted
}

/// The volumes that local-static-provisioner has yet to publish on `to` for `disks`.
pub(super) fn unpublished<'a>(model: &Model<'a>, disks: &[&'a Volume], from: &str, to: &'a Node) -> Vec<Guard<'a>> {
    let mut guards = Vec::new();
    for &original in disks {
        if let Some(publisher) = original.publisher
            && let Some(path) = original.disk.path()
            && let Some(class) = &original.class
            && let name = published_name(path, to, class)
            && model.links.volume(&name).is_none()
            && twins_on(model, original, from, to).is_empty()
        {
            let object = Reference::of_new_volume(&name);
            guards.push(Guard { object, original, node: to, publisher });
        }
    }
    guards
}

/// Whether `volume` is written off on its old node rather than moved.
///
/// The provisioner publishes an empty disk again by itself, so a move would only make two volumes of it. A reserved
/// volume at the path of a moved one has to stay, in case the disk is still there. It is written off before the move,
/// so that the next run knows it even while the moved volume does not exist.
pub(super) fn stays_behind(twins: &Twins<'_, '_>, node: &str, volume: &Volume) -> bool {
    let is_beside_data = twins.astray_at(volume).any(|astray| astray.node == node);
    let is_a_guard = volume.is_reserved() && (volume.is_written_off() || is_beside_data);
    is_a_guard || (volume.publisher.is_some() && !volume.may_have_data())
}
