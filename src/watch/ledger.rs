//! The objects without a Node that are known to be there, and what has been printed of each.

use std::{collections::HashMap, sync::Arc};

use crate::orphan::{Finding, Kind, Node, Object, Outcome, Scan, Status};

#[derive(Default)]
pub struct Ledger {
    /// By uid.
    entries: HashMap<Box<str>, Entry>,
    has_changed: bool,
}

struct Entry {
    finding: Arc<Finding>,
    /// The finding's, or what a delete has made of it.
    status: Status,
    shown: Shown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    No,
    Status,
    WouldDelete,
}

impl Ledger {
    /// Takes `scan` for the whole truth about the objects that it `covers`.
    pub fn update(&mut self, scan: &Scan, covers: impl Fn(&Object) -> bool) {
        self.has_changed = true;
        let mut earlier: HashMap<_, _> = self.entries.extract_if(|_, entry| covers(&entry.finding.object)).collect();
        for finding in scan.findings().iter().filter(|finding| covers(&finding.object)) {
            let same = earlier.remove(&finding.object.uid).filter(|entry| entry.status == finding.status);
            let shown = same.map_or(Shown::No, |entry| entry.shown);
            self.entries
                .insert(finding.object.uid.clone(), Entry { finding: finding.clone(), status: finding.status, shown });
        }
    }

    pub fn forget(&mut self, is_gone: impl Fn(&Object) -> bool) {
        self.has_changed |= self.entries.extract_if(|_, entry| is_gone(&entry.finding.object)).count() > 0;
    }

    pub fn show_again(&mut self, node: impl Fn(&str) -> bool) {
        for entry in self.entries.values_mut().filter(|entry| entry.finding.object.node().is_some_and(&node)) {
            entry.shown = Shown::No;
        }
    }

    /// Whether it has not been shown with this status. From now on it counts as shown.
    pub fn is_news(&mut self, finding: &Finding) -> bool {
        let unshown = self.entries.get_mut(&finding.object.uid).filter(|entry| entry.shown == Shown::No);
        unshown.map(|entry| entry.shown = Shown::Status).is_some()
    }

    pub fn has_had_dry_run(&self, finding: &Finding) -> bool {
        self.entries.get(&finding.object.uid).is_some_and(|entry| entry.shown == Shown::WouldDelete)
    }

    pub fn record(&mut self, object: &Object, outcome: &Outcome) {
        self.has_changed = true;
        let Some(entry) = self.entries.get_mut(&object.uid) else { return };
        match outcome {
            Outcome::Deleted | Outcome::AlreadyGone => _ = self.entries.remove(&object.uid),
            Outcome::Finalizing { .. } => (entry.status, entry.shown) = (Status::Terminating, Shown::Status),
            Outcome::WouldDelete => entry.shown = Shown::WouldDelete,
            Outcome::NodeReturned | Outcome::Changed | Outcome::Failed { .. } => {}
        }
    }

    /// The missing nodes that have an object which `node` may take for its own.
    pub fn claimable_by(&self, node: &Node) -> impl Iterator<Item = &str> {
        self.entries.values().filter_map(|entry| {
            let object = &entry.finding.object;
            object.node().filter(|_| object.node_names().any(|name| node.resembles(name)))
        })
    }

    /// `None` if nothing has changed since the last.
    pub fn new_census(&mut self) -> Option<Vec<(Arc<Kind>, Status)>> {
        let census = self.entries.values().map(|entry| (entry.finding.object.kind.clone(), entry.status));
        std::mem::take(&mut self.has_changed).then(|| census.collect())
    }
}
