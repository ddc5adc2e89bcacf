//! What a node's Lease says of its heartbeat.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;

use super::{
    nodes::{Node, Nodes},
    object::Object,
    ownership::possible_owners,
};

/// How long a kubelet's Lease lasts unless it is configured otherwise.
const DEFAULT_SECONDS: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lease {
    Renewed {
        at: Timestamp,
        lasts: Duration,
    },
    /// The Lease's times cannot be parsed, so it never expires.
    Unreadable,
}

impl Lease {
    pub fn renewed(at: Timestamp, seconds: Option<i32>) -> Self {
        let seconds = seconds.and_then(|seconds| seconds.try_into().ok()).unwrap_or(DEFAULT_SECONDS);
        Lease::Renewed { at, lasts: Duration::from_secs(seconds) }
    }

    pub fn expires(self) -> Timestamp {
        match self {
            Self::Renewed { at, lasts } => at.checked_add(lasts).unwrap_or(Timestamp::MAX),
            Self::Unreadable => Timestamp::MAX,
        }
    }

    pub(super) fn describe(self, now: Timestamp) -> String {
        match self {
            Self::Renewed { at, .. } => match now.duration_since(at).as_secs() {
                // Clocks differ a little, and the Lease may have been renewed while the list was on its way.
                ago @ -60.. => format!("was renewed {}s ago", ago.max(0)),
                _ => format!("is dated in the future, {at:.0}"),
            },
            Self::Unreadable => "holds a time that cannot be read".into(),
        }
    }
}

/// The Leases that have outlived their Nodes.
#[derive(Debug)]
pub struct Leases {
    holders: Nodes,
    by_holder: HashMap<Arc<str>, Lease>,
    /// The server's time before they were read. By any later time, a Lease that is being renewed could look expired.
    pub(super) time: Timestamp,
}

impl Leases {
    /// Each Lease comes with the Node that it is named for, and that has its hostname if it was seen before it left.
    pub fn new(leases: impl IntoIterator<Item = (Node, Lease)>, time: Timestamp) -> Self {
        let (holders, by_holder) = leases.into_iter().map(|(node, lease)| (node.clone(), (node.name, lease))).unzip();
        Leases { holders: Vec::into_iter(holders).collect(), by_holder, time }
    }

    pub fn contains(&self, node: &str) -> bool {
        self.holders.contains(node)
    }

    /// The longest-lasting Lease of any node that could own `object`.
    pub(super) fn of(&self, object: &Object) -> Option<Lease> {
        let leases = possible_owners(&self.holders, object).filter_map(|(_, node)| self.by_holder.get(&node.name));
        leases.copied().max_by_key(|lease| lease.expires())
    }
}
