//! The Nodes that have left lately. An object can be named for the host, while the Lease has the Node's name.

use std::{collections::HashMap, sync::Arc, time::Instant};

use super::queue::SECOND_LOOK;
use crate::orphan::{Leases, Node, Nodes};

#[derive(Default)]
pub struct Departed(HashMap<Arc<str>, (Node, Instant)>);

impl Departed {
    /// A Node that has no hostname now keeps the one that it had when it last left.
    pub fn insert(&mut self, mut node: Node, now: Instant) {
        if let Some((earlier, _)) = self.0.remove(&node.name) {
            node.hostname = node.hostname.or(earlier.hostname);
        }
        self.0.insert(node.name.clone(), (node, now));
    }

    pub fn left_at(&self, node: &str) -> Option<Instant> {
        self.0.get(node).map(|(_, left)| *left)
    }

    /// A kubelet that still runs writes its Lease again within seconds, so a Node that has long had none is forgotten.
    pub fn forget_silent(&mut self, leases: &Leases, as_of: Instant) {
        self.0.retain(|name, (_, left)| as_of < *left + SECOND_LOOK || leases.contains(name));
    }

    pub fn with_hostnames(&self) -> Nodes {
        self.0.values().map(|(node, _)| node).filter(|node| node.hostname.is_some()).cloned().collect()
    }
}
