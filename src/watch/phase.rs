//! What `watch` can see of the Nodes, and whether it is sweeping.

use std::{sync::Arc, time::Instant};

use crate::{
    cluster::NodeEvent,
    orphan::{Node, Nodes},
};

pub enum Phase {
    Starting,
    Following(Sight),
    /// Nodes may come and go unseen, so no grace runs. Only a sweep ends this.
    Blind {
        last_seen: Arc<Nodes>,
    },
}

/// An unbroken view of the Nodes: one list, and every change since.
pub struct Sight {
    pub nodes: Arc<Nodes>,
    pub since: Instant,
    /// No change up to this time has been missed.
    pub heard: Instant,
    pub is_open: bool,
    pub is_catching_up: bool,
}

impl Phase {
    /// Takes a sweep's Node list, and returns the Nodes that have come or gone unannounced.
    pub fn relisted(&mut self, nodes: Arc<Nodes>, now: Instant) -> Vec<Node> {
        let changed = match self {
            Self::Starting => Vec::new(),
            Self::Following(Sight { nodes: earlier, .. }) | Self::Blind { last_seen: earlier } => {
                earlier.beyond(&nodes).chain(nodes.beyond(earlier)).collect()
            }
        };
        match self {
            // The watch has run on beside the sweep, so the sight is unbroken.
            Self::Following(sight) => sight.nodes = nodes,
            Self::Starting | Self::Blind { .. } => {
                *self = Self::Following(Sight { nodes, since: now, heard: now, is_open: false, is_catching_up: false });
            }
        }
        changed
    }
}

pub struct Sweeps {
    pub next: Option<Instant>,
    /// While one is under way, the changes that its Node list may be too old to have.
    pub under_way: Option<Vec<NodeEvent>>,
}

impl Sweeps {
    pub fn no_later_than(&mut self, time: Instant) {
        self.next = Some(self.next.map_or(time, |planned| planned.min(time)));
    }
}

pub fn apply(change: &NodeEvent, nodes: &mut Nodes) {
    match change {
        NodeEvent::Added(node) | NodeEvent::Modified(node) => nodes.insert(node.clone()),
        NodeEvent::Deleted(node) => nodes.remove(&node.name),
        NodeEvent::Opened | NodeEvent::CaughtUp(_) | NodeEvent::Lost(_) => {}
    }
}
