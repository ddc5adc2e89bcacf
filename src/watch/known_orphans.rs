//! The objects without a Node that are known to be there: since when, and what has been printed of each.

use std::{collections::HashMap, sync::Arc, time::Instant};

use crate::orphan::{Evidence, Finding, Kind, Node, Object, Outcome, Status, claim};

#[derive(Default)]
pub struct KnownOrphans {
    by_uid: HashMap<Box<str>, Entry>,
    has_changed: bool,
    /// The last rows that are still to be printed, of objects that have gone or whose Node has returned.
    endings: Vec<(Arc<Finding>, Outcome)>,
}

struct Entry {
    finding: Arc<Finding>,
    /// The finding's status, or what a delete has made of it.
    status: Status,
    shown: Shown,
    /// Whether its last row leaves open what becomes of it.
    awaits_ending: bool,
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
        let mut earlier: HashMap<_, _> = self.by_uid.extract_if(|_, entry| covers(entry.finding.object())).collect();
        for finding in evidence.findings().iter().filter(|finding| covers(finding.object())) {
            let (object, status) = (finding.object(), finding.status());
            let old = earlier.remove(&object.uid);
            let awaits_ending = old.as_ref().is_some_and(|old| old.awaits_ending);
            let same = old.as_ref().filter(|old| old.finding.object().node_names().eq(object.node_names()));
            let shown = same.filter(|old| old.status == status).map_or(Shown::No, |old| old.shown);
            let undisturbed_since = same.and_then(|old| old.undisturbed_since);
            let entry = Entry { finding: finding.clone(), status, shown, awaits_ending, undisturbed_since };
            self.by_uid.insert(object.uid.clone(), entry);
        }
        for Entry { finding, .. } in earlier.into_values().filter(|entry| entry.awaits_ending) {
            let returned = finding.object().node().filter(|node| evidence.nodes().contains(node));
            self.endings.push((finding.clone(), returned.map_or(Outcome::AlreadyGone, Outcome::node_returned)));
        }
    }

    /// The names of the objects' nodes.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.by_uid.values().filter_map(|entry| entry.finding.object().node())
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

    /// Forgets the objects of a Node that has returned, and returns whether it had any.
    pub fn forget_node(&mut self, node: &str) -> bool {
        let entries = Vec::from_iter(self.by_uid.extract_if(|_, entry| entry.finding.object().node() == Some(node)));
        let open = entries.iter().filter(|(_, entry)| entry.awaits_ending);
        self.endings.extend(open.map(|(_, entry)| (entry.finding.clone(), Outcome::node_returned(node))));
        self.has_changed |= !entries.is_empty();
        !entries.is_empty()
    }

    pub fn take_endings(&mut self) -> Option<Vec<(Arc<Finding>, Outcome)>> {
        Some(std::mem::take(&mut self.endings)).filter(|endings| !endings.is_empty())
    }

    pub fn show_again(&mut self, node: impl Fn(&str) -> bool) {
        for entry in self.by_uid.values_mut().filter(|entry| entry.finding.object().node().is_some_and(&node)) {
            entry.shown = Shown::No;
        }
    }

    /// Returns whether the object has not been shown with its status, and counts it as shown from now on.
    pub fn is_news(&mut self, object: &Object) -> bool {
        let unshown = self.by_uid.get_mut(&object.uid).filter(|entry| entry.shown == Shown::No);
        unshown.map(|entry| (entry.shown, entry.awaits_ending) = (Shown::Status, true)).is_some()
    }

    pub fn has_had_dry_run(&self, object: &Object) -> bool {
        self.by_uid.get(&object.uid).is_some_and(|entry| entry.shown == Shown::WouldDelete)
    }

    pub fn record(&mut self, object: &Object, outcome: &Outcome) {
        self.has_changed = true;
        self.endings.retain(|(finding, _)| finding.object().uid != object.uid);
        let Some(entry) = self.by_uid.get_mut(&object.uid) else { return };
        entry.awaits_ending = !matches!(outcome, Outcome::NodeReturned { .. });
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
