//! One recheck and the deletes that follow from it.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use super::{by_node::ByNode, queue::Next};
use crate::{
    names::NameIndex,
    orphan::{Node, Object, Orphan, Outcome},
};

pub struct Round {
    pub stage: Stage,
    pub started: Instant,
    /// The Nodes that have come or gone since the round started, which its evidence may be too old to have.
    changed: NameIndex,
    plans: BTreeMap<Arc<str>, Next>,
    /// The orphans that have no outcome yet.
    pending: ByNode<Orphan>,
    /// Whether any of its deletes has got further than a refusal by RBAC. It is `None` until one has an outcome.
    has_been_let_in: Option<bool>,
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
    pub fn new(nodes: &[Arc<str>], now: Instant) -> Self {
        let plans = nodes.iter().map(|node| (node.clone(), Next::Nothing)).collect();
        Round {
            stage: Stage::Rechecking,
            started: now,
            changed: NameIndex::default(),
            plans,
            pending: ByNode::default(),
            has_been_let_in: None,
        }
    }

    pub fn plan(&mut self, node: &str, next: Next) {
        if let Some(planned) = self.plans.get_mut(node) {
            *planned = next.max(*planned);
        }
    }

    pub fn plan_all(&mut self, next: Next) {
        for planned in self.plans.values_mut() {
            *planned = next.max(*planned);
        }
    }

    /// Notes that `node` has come or gone, and returns whether it could own an object that is about to be deleted.
    pub fn disturb(&mut self, node: &Node) -> bool {
        for alias in node.aliases() {
            self.changed.insert(alias, &node.name);
        }
        !self.pending.may_belong_to(node).is_empty()
    }

    pub fn is_disturbed(&self, object: &Object) -> bool {
        object.node_names().any(|name| !self.changed.similar_to(name).is_empty())
    }

    pub fn add(&mut self, orphan: Orphan) {
        self.pending.insert(orphan);
    }

    pub fn pending(&self) -> impl Iterator<Item = &Orphan> {
        self.pending.values()
    }

    pub fn record(&mut self, orphan: &Orphan, outcome: &Outcome) {
        self.pending.remove(&orphan.object().uid);
        let is_let_in = !matches!(outcome, Outcome::Failed { lacks_permission: true, .. });
        *self.has_been_let_in.get_or_insert(false) |= is_let_in;
        let next = match outcome {
            Outcome::Deleted | Outcome::AlreadyGone | Outcome::Finalizing { .. } => Next::SecondLook,
            Outcome::Changed | Outcome::Failed { .. } => Next::Retry,
            // If the Node goes again, the watch of Nodes will tell.
            Outcome::WouldDelete | Outcome::NodeReturned { .. } => Next::Nothing,
        };
        self.plan(orphan.node(), next);
    }

    /// Whether each delete was forbidden or came too late. It is `None` if they were stopped before that showed.
    pub fn got_nowhere(&self) -> Option<bool> {
        match self.has_been_let_in {
            Some(is_let_in) => Some(!is_let_in),
            None if self.stage == Stage::Stopping => None,
            None => Some(true),
        }
    }

    /// Leaves the orphans that have no outcome to a later round.
    pub fn give_up(&mut self) {
        for orphan in std::mem::take(&mut self.pending).values() {
            self.plan(orphan.node(), Next::Unfinished);
        }
    }

    /// Returns what is left to do for each name.
    pub fn finish(mut self) -> BTreeMap<Arc<str>, Next> {
        self.give_up();
        self.plans
    }
}
