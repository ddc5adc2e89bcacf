//! One recheck and the deletes that follow from it.

use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};

use super::queue::Next;
use crate::orphan::{Node, Object, Orphan, Outcome, claim};

pub struct Round {
    pub stage: Stage,
    pub started: Instant,
    /// The Nodes that have come or gone since the round started, which its evidence may be too old to have.
    changed: Vec<Node>,
    plans: BTreeMap<Box<str>, Next>,
    /// The orphans that have no outcome yet, by uid.
    pending: HashMap<Box<str>, Orphan>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Rechecking,
    Judged,
    Deleting {
        until: Instant,
    },
    /// No more of the round's deletes may start.
    Stopping,
}

impl Round {
    pub fn new(nodes: &[Box<str>], now: Instant) -> Self {
        let plans = nodes.iter().map(|node| (node.clone(), Next::Nothing)).collect();
        Round { stage: Stage::Rechecking, started: now, changed: Vec::new(), plans, pending: HashMap::new() }
    }

    pub fn plan(&mut self, node: &str, next: Next) {
        if let Some(planned) = self.plans.get_mut(node) {
            *planned = next.max(*planned);
        }
    }

    pub fn plan_all(&mut self, next: Next) {
        self.plans.values_mut().for_each(|planned| *planned = next.max(*planned));
    }

    /// Notes that `node` has come or gone, and returns whether it could own an object that is about to be deleted.
    pub fn disturb(&mut self, node: &Node) -> bool {
        self.changed.push(node.clone());
        self.pending().any(|orphan| claim(node, orphan.object()).is_some())
    }

    pub fn is_disturbed(&self, object: &Object) -> bool {
        self.changed.iter().any(|node| claim(node, object).is_some())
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
            // If the Node goes again, the watch of Nodes will tell.
            Outcome::WouldDelete | Outcome::NodeReturned { .. } => Next::Nothing,
        };
        self.plan(orphan.node(), next);
    }

    /// Leaves the orphans that have no outcome to a later round.
    pub fn give_up(&mut self) {
        for orphan in std::mem::take(&mut self.pending).values() {
            self.plan(orphan.node(), Next::Unfinished);
        }
    }

    /// Returns what is left to do for each name.
    pub fn finish(mut self) -> BTreeMap<Box<str>, Next> {
        self.give_up();
        self.plans
    }
}
