//! Tells a Pod that cannot mount its node's own disk from one that is only starting.

use jiff::SignedDuration;

use super::{
    constraint::Obstacle,
    model::{Model, is_on_machines},
    node_sets::{Fields, admits},
    objects::{Pod, Volume},
    snapshot::Source,
};

/// A kubelet gives up on a mount after this long, and tries again.
const MOUNT_TIMEOUT: SignedDuration = SignedDuration::from_mins(2);

impl<'a> Model<'a> {
    /// Whether `pod` is on a Ready Node that should have the disk of `volume`, and cannot mount it.
    pub(super) fn mount_failure(&self, pod: &'a Pod, volume: &'a Volume) -> Option<Obstacle<'a>> {
        let node = self.nodes.get(pod.node.as_ref()?).filter(|node| node.is_ready())?;
        if !pod.waits_to_start() || !is_on_machines(volume) || !admits(&volume.selector, node, Fields::Matched) {
            return None;
        }
        if let Some(event) = self.links.failed_mount(pod, volume) {
            return Some(Obstacle::CannotMount(Some(event)));
        }
        // Without the kubelet's word, it takes a machine that has registered anew since the volume was made.
        let is_overdue = pod.object.created.is_some_and(|time| self.snapshot.now.duration_since(time) > MOUNT_TIMEOUT);
        let may_have_failed = is_overdue || self.snapshot.unread.contains(&Source::Events);
        (may_have_failed && volume.object.is_older_than(&node.object)).then_some(Obstacle::CannotMount(None))
    }
}
