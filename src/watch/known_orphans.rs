//! The objects without a Node that are known to be there: since when, and what has been printed of each.

use std::{collections::HashMap, sync::Arc, time::Instant};

use crate::orphan::{Evidence, Finding, Kind, Node, Object, Outcome, Status, claim};

#[derive(Default)]
pub struct KnownOrphans {
    by_uid: HashMap<Box<str>, Entry>,
    has_changed: bool,
}

struct Entry {
    finding: Arc<Finding>,
    /// The finding's status, or what a delete has made of it.
    status: Status,
    shown: Shown,
    /// Since when no Node that could own the object has come or gone. Only a recheck sets this.
    undisturbed_since: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    No,
    Status,
    WouldDelete,
}

impl KnownOrphans {
    /// Takes `evidence` for the whole truth about the objects that it `covers`.
    pub fn update(&mut self, evidence: &Evidence, covers: impl Fn(&Object) -> bool) {
        self.has_changed = true;
        let earlier: HashMap<_, _> = self.by_uid.extract_if(|_, entry| covers(entry.finding.object())).collect();
        for finding in evidence.findings().iter().filter(|finding| covers(finding.object())) {
            let (object, status) = (finding.object(), finding.status());
            let same = earlier.get(&object.uid).filter(|old| old.finding.object().node_names().eq(object.node_names()));
            let shown = same.filter(|old| old.status == status).map_or(Shown::No, |old| old.shown);
            let undisturbed_since = same.and_then(|old| old.undisturbed_since);
            self.by_uid
                .insert(object.uid.clone(), Entry { finding: finding.clone(), status, shown, undisturbed_since });
        }
    }

    /// Returns when the object's grace began, which is at `as_of` if it had not yet.
    pub fn grace_began(&mut self, object: &Object, as_of: Instant) -> Instant {
        self.by_uid.get_mut(&object.uid).map_or(as_of, |entry| *entry.undisturbed_since.get_or_insert(as_of))
    }

    /// Cancels the grace of each object that `node` could own, and returns the names of those objects' nodes.
    pub fn disturb(&mut self, node: &Node) -> Vec<Box<str>> {
        let mut names = Vec::new();
        for entry in self.by_uid.values_mut().filter(|entry| claim(node, entry.finding.object()).is_some()) {
            entry.undisturbed_since = None;
            names.extend(entry.finding.object().node().map(Into::into));
        }
        names
    }

    pub fn forget_node(&mut self, node: &str) {
        self.has_changed |= self.by_uid.extract_if(|_, entry| entry.finding.object().node() == Some(node)).count() > 0;
    }

    pub fn show_again(&mut self, node: impl Fn(&str) -> bool) {
        for entry in self.by_uid.values_mut().filter(|entry| entry.finding.object().node().is_some_and(&node)) {
            entry.shown = Shown::No;
        }
    }

    /// Returns whether the object has not been shown with its status, and counts it as shown from now on.
    pub fn is_news(&mut self, object: &Object) -> bool {
        let unshown = self.by_uid.get_mut(&object.uid).filter(|entry| entry.shown == Shown::No);
        unshown.map(|entry| entry.shown = Shown::Status).is_some()
    }

    pub fn has_had_dry_run(&self, object: &Object) -> bool {
        self.by_uid.get(&object.uid).is_some_and(|entry| entry.shown == Shown::WouldDelete)
    }

    pub fn record(&mut self, object: &Object, outcome: &Outcome) {
        self.has_changed = true;
        let Some(entry) = self.by_uid.get_mut(&object.uid) else { return };
        match outcome {
            Outcome::Deleted | Outcome::AlreadyGone => _ = self.by_uid.remove(&object.uid),
            Outcome::Finalizing { .. } => (entry.status, entry.shown) = (Status::Terminating, Shown::Status),
            Outcome::WouldDelete => entry.shown = Shown::WouldDelete,
            Outcome::NodeReturned { .. } => entry.undisturbed_since = None,
            Outcome::Changed | Outcome::Failed { .. } => {}
        }
    }

    /// The kind and status of every object, or `None` if nothing has changed since the last call.
    pub fn new_census(&mut self) -> Option<Vec<(Arc<Kind>, Status)>> {
        let census = self.by_uid.values().map(|entry| (entry.finding.object().kind.clone(), entry.status));
        std::mem::take(&mut self.has_changed).then(|| census.collect())
    }
}
