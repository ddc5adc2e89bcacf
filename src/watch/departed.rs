//! The hostnames of Nodes that have left. An object can be named for the host, while the Lease has the Node's name.

use std::{collections::HashMap, sync::Arc, time::Instant};

use super::queue::SECOND_LOOK;
use crate::orphan::{Leases, Node, Nodes};

#[derive(Default)]
pub struct Departed(HashMap<Arc<str>, (Node, Instant)>);

impl Departed {
    pub fn insert(&mut self, node: Node, now: Instant) {
        if node.hostname.is_some() {
            self.0.insert(node.name.clone(), (node, now));
        }
    }

    /// A kubelet that still runs writes its Lease again within seconds, so a Node that has long had none is forgotten.
    pub fn forget_silent(&mut self, leases: &Leases, as_of: Instant) {
        self.0.retain(|name, (_, left)| as_of < *left + SECOND_LOOK || leases.contains(name));
    }

    pub fn nodes(&self) -> Nodes {
        self.0.values().map(|(node, _)| node.clone()).collect()
    }
}
