//! What a node's Lease says of its heartbeat.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;

use super::{nodes::Nodes, object::Object};

/// What the kubelet uses unless configured otherwise.
const DEFAULT_SECONDS: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lease {
    Renewed {
        at: Timestamp,
        lasts: Duration,
    },
    /// Its times cannot be parsed, so it never expires.
    Unreadable,
}

/// Each with its node's name.
pub type Leases = Vec<(Box<str>, Lease)>;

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
                // Clocks differ a little, and the Lease may have been read after `now`.
                ago @ -60.. => format!("was renewed {}s ago", ago.max(0)),
                _ => format!("is dated in the future, {at:.0}"),
            },
            Self::Unreadable => "holds a time that cannot be read".into(),
        }
    }
}

/// The Leases that have no Node, by the first label of their names.
pub(super) struct StrayLeases<'a>(HashMap<String, Vec<&'a (Box<str>, Lease)>>);

impl<'a> StrayLeases<'a> {
    pub fn among(leases: &'a Leases, nodes: &Nodes) -> Self {
        let mut stray: HashMap<String, Vec<_>> = HashMap::new();
        for lease in leases.iter().filter(|(node, _)| !nodes.contains(node)) {
            stray.entry(first_label(&lease.0)).or_default().push(lease);
        }
        StrayLeases(stray)
    }

    /// The one that lasts longest. A Lease has its Node's name, even where the object has the host's.
    pub fn of(&self, object: &Object) -> Option<Lease> {
        let near = object.node_names().filter_map(|name| self.0.get(&first_label(name))).flatten();
        near.filter(|(node, _)| object.may_belong_to(node)).map(|(_, lease)| *lease).max_by_key(|lease| lease.expires())
    }
}

fn first_label(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_ascii_lowercase()
}
