//! What a node's Lease says of its heartbeat.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;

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

/// By node name.
pub type Leases = HashMap<Box<str>, Lease>;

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
