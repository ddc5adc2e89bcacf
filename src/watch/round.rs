//! One recheck and the deletes that follow from it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::queue::Next;
use crate::orphan::{Orphan, Outcome};

/// A round of one node earns no rest. When nodes go faster than they are rechecked, the rests
/// and the rounds grow together, and a few lists replace many lookups.
const REST_PER_EXTRA_NODE: Duration = Duration::from_millis(50);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// After a list of a whole kind, the nodes that go next are gathered for ten times as long as it took, within these.
const REST_AFTER_FULL_LIST: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];

pub struct Round {
    pub stage: Stage,
    started: Instant,
    rest_until: Instant,
    plans: HashMap<Box<str>, Next>,
    /// By uid, those that have no outcome yet.
    pending: HashMap<Box<str>, Orphan>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Rechecking,
    Judged,
    Deleting,
    Stopping,
}

impl Round {
    pub fn new(nodes: &[Box<str>], now: Instant) -> Self {
        let plans = nodes.iter().map(|node| (node.clone(), Next::Nothing)).collect();
        Round { stage: Stage::Rechecking, started: now, rest_until: now, plans, pending: HashMap::new() }
    }

    pub fn rest_after_full_list(&mut self, now: Instant) {
        let [least, most] = REST_AFTER_FULL_LIST;
        self.rest_until = now + ((now - self.started) * 10).clamp(least, most);
    }

    pub fn plan(&mut self, node: &str, next: Next) {
        if let Some(planned) = self.plans.get_mut(node) {
            *planned = next.max(*planned);
        }
    }

    pub fn retry_all(&mut self) {
        self.plans.values_mut().for_each(|planned| *planned = Next::Retry);
    }

    pub fn add(&mut self, orphan: Orphan) {
        self.pending.insert(orphan.object().uid.clone(), orphan);
    }

    pub fn pending(&self) -> impl Iterator<Item = &Orphan> {
        self.pending.values()
    }

    pub fn record(&mut self, orphan: &Orphan, outcome: &Outcome) {
        self.pending.remove(&orphan.object().uid);
        let next = match outcome {
            Outcome::Deleted | Outcome::AlreadyGone | Outcome::Finalizing { .. } => Next::SecondLook,
            Outcome::Changed | Outcome::Failed { .. } => Next::Retry,
            // The Node watch tells if it goes again.
            Outcome::WouldDelete | Outcome::NodeReturned => Next::Nothing,
        };
        self.plan(orphan.node(), next);
    }

    /// When the next round may start, and what is left to do for each node.
    pub fn finish(mut self, now: Instant) -> (Instant, Vec<(Box<str>, Next)>) {
        for orphan in std::mem::take(&mut self.pending).values() {
            self.plan(orphan.node(), Next::Unfinished);
        }
        let extra_nodes = u32::try_from(self.plans.len().saturating_sub(1)).unwrap_or(u32::MAX);
        let mut plans: Vec<_> = self.plans.into_iter().collect();
        plans.sort_unstable();
        (self.rest_until.max(now + REST_PER_EXTRA_NODE.saturating_mul(extra_nodes).min(LONGEST_REST)), plans)
    }
}
