//! The Nodes and Leases against which objects are judged.

use std::{sync::Arc, time::Instant};

use super::{lease::Leases, nodes::Nodes};
use crate::clock::{Dated, Moment};

/// Everything that can show that an object's node is alive.
pub struct SignsOfLife {
    /// Every Node of the cluster. One that was left out would make orphans of its objects.
    pub nodes: Dated<Arc<Nodes>>,
    pub leases: Dated<Leases>,
    /// The names that `nodes` lacks, and that the server did not confirm to be missing when it was asked.
    pub hidden: Nodes,
}

impl SignsOfLife {
    pub(super) fn as_of(&self) -> Moment {
        self.nodes.as_of.min(self.leases.as_of)
    }

    pub(super) fn require_since(&self, time: Instant) -> Result<(), OutOfOrder> {
        if self.as_of().instant >= time { Ok(()) } else { Err(OutOfOrder) }
    }
}

/// The Nodes or the Leases were read before the objects, and so they prove nothing.
#[derive(Debug)]
pub struct OutOfOrder;
