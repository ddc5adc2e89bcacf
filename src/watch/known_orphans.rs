//! The objects without a Node that are known to be there: since when, and what has been printed of each.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Instant,
};

use super::by_node::{ByNode, HasObject};
use crate::{
    metrics::Census,
    orphan::{Evidence, Finding, Node, Object, Outcome, Status},
};

#[derive(Default)]
pub struct KnownOrphans {
    entries: ByNode<Known>,
    census: Census,
    has_changed: bool,
    /// The last rows that are still to be printed, of objects that have gone or whose Node has returned, by uid.
    endings: BTreeMap<Box<str>, (Arc<Finding>, Outcome)>,
}

struct Known {
    finding: Arc<Finding>,
    /// The finding's status, or what a delete has made of it.
    status: Status,
    shown: Shown,
    /// Whether its last row leaves open what becomes of it.
    awaits_ending: bool,
    /// Whether a delete of it has failed.
    has_failed: bool,
    /// Since when no Node that could own the object has come or gone. Only a recheck sets this.
    undisturbed_since: Option<Instant>,
}

impl HasObject for Known {
    fn object(&self) -> &Object {
        self.finding.object()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    No,
    Status,
    WouldDelete,
}

impl KnownOrphans {
    /// The objects that name one of `nodes` as theirs.
    pub fn of_nodes<'a>(&self, nodes: impl Iterator<Item = &'a str>) -> Vec<Arc<Finding>> {
        let mut findings = Vec::new();
        for node in nodes {
            for uid in self.entries.may_belong_to(&Node::new(node, None)) {
                if let Some(known) = self.entries.get(&uid).filter(|known| known.object().node() == Some(node)) {
                    findings.push(known.finding.clone());
                }
            }
        }
        findings
    }

    pub fn all(&self) -> Vec<Arc<Finding>> {
        self.entries.values().map(|known| known.finding.clone()).collect()
    }

    /// Takes `evidence` for the whole truth about the objects that it `covers`. `earlier` has every known one of those.
    pub fn update(&mut self, earlier: Vec<Arc<Finding>>, evidence: &Evidence, covers: impl Fn(&Object) -> bool) {
        self.has_changed = true;
        let mut found = HashSet::new();
        for finding in evidence.findings() {
            if covers(finding.object()) {
                found.insert(&*finding.object().uid);
                self.learn(finding);
            }
        }
        for finding in earlier {
            let object = finding.object();
            if covers(object) && !found.contains(&*object.uid) {
                let returned = object.node().filter(|node| evidence.nodes().contains(node));
                self.end(object, returned.map_or(Outcome::AlreadyGone, Outcome::node_returned));
            }
        }
    }

    fn learn(&mut self, finding: &Arc<Finding>) {
        let mut known = Known {
            finding: finding.clone(),
            status: finding.status(),
            shown: Shown::No,
            awaits_ending: false,
            has_failed: false,
            undisturbed_since: None,
        };
        if let Some(old) = self.remove(finding.object()) {
            known.awaits_ending = old.awaits_ending;
            known.has_failed = old.has_failed;
            if old.object().node_names().eq(known.object().node_names()) {
                known.undisturbed_since = old.undisturbed_since;
                if old.status == known.status {
                    known.shown = old.shown;
                }
            }
        }
        self.insert(known);
    }

    /// The names of the objects' nodes.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.entries.values().filter_map(|known| known.object().node())
    }

    /// Returns when the object's grace began, which is at `as_of` if it had not yet.
    pub fn grace_began(&mut self, object: &Object, as_of: Instant) -> Instant {
        self.entries.get_mut(&object.uid).map_or(as_of, |known| *known.undisturbed_since.get_or_insert(as_of))
    }

    /// Cancels the grace of each object that `node` could own, and returns the names of those objects' nodes.
    pub fn disturb(&mut self, node: &Node) -> Vec<Box<str>> {
        let mut names = Vec::new();
        for uid in self.entries.may_belong_to(node) {
            if let Some(known) = self.entries.get_mut(&uid) {
                known.undisturbed_since = None;
                if let Some(node) = known.object().node() {
                    names.push(node.into());
                }
            }
        }
        names
    }

    /// Forgets the objects of a Node that has returned, and returns whether it had any.
    pub fn forget_node(&mut self, node: &str) -> bool {
        let findings = self.of_nodes([node].into_iter());
        for finding in &findings {
            self.end(finding.object(), Outcome::node_returned(node));
        }
        !findings.is_empty()
    }

    pub fn take_endings(&mut self) -> Option<Vec<(Arc<Finding>, Outcome)>> {
        if self.endings.is_empty() {
            return None;
        }
        let mut endings = Vec::from_iter(std::mem::take(&mut self.endings).into_values());
        endings.sort_by(|(one, _), (other, _)| one.object().name.cmp(&other.object().name));
        Some(endings)
    }

    pub fn show_again(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for known in self.entries.values_mut() {
            if known.object().node().is_some_and(&is_wanted) {
                known.shown = Shown::No;
            }
        }
    }

    /// Returns whether the object has not been shown with its status, and counts it as shown from now on.
    pub fn is_news(&mut self, object: &Object) -> bool {
        let Some(known) = self.entries.get_mut(&object.uid).filter(|known| known.shown == Shown::No) else {
            return false;
        };
        known.shown = Shown::Status;
        known.awaits_ending = true;
        true
    }

    pub fn has_had_dry_run(&self, object: &Object) -> bool {
        self.entries.get(&object.uid).is_some_and(|known| known.shown == Shown::WouldDelete)
    }

    pub fn has_failed_before(&self, object: &Object) -> bool {
        self.entries.get(&object.uid).is_some_and(|known| known.has_failed)
    }

    pub fn record(&mut self, object: &Object, outcome: &Outcome) {
        self.endings.remove(&object.uid);
        let Some(mut known) = self.remove(object) else { return };
        known.awaits_ending = !matches!(outcome, Outcome::NodeReturned { .. });
        match outcome {
            Outcome::Deleted | Outcome::AlreadyGone => return,
            Outcome::Finalizing { .. } => {
                known.status = Status::Terminating;
                known.shown = Shown::Status;
            }
            Outcome::WouldDelete => known.shown = Shown::WouldDelete,
            Outcome::NodeReturned { .. } => known.undisturbed_since = None,
            Outcome::Failed { .. } => known.has_failed = true,
            Outcome::Changed => {}
        }
        self.insert(known);
    }

    /// Returns `None` if nothing has changed since the last call.
    pub fn new_census(&mut self) -> Option<Census> {
        std::mem::take(&mut self.has_changed).then(|| self.census.clone())
    }

    /// Forgets `object`, and keeps a last row for it if it needs one.
    fn end(&mut self, object: &Object, outcome: Outcome) {
        if let Some(known) = self.remove(object).filter(|known| known.awaits_ending) {
            self.endings.insert(object.uid.clone(), (known.finding, outcome));
        }
    }

    fn insert(&mut self, known: Known) {
        self.census.add(&known.object().kind, known.status, 1);
        self.entries.insert(known);
    }

    fn remove(&mut self, object: &Object) -> Option<Known> {
        let known = self.entries.remove(&object.uid)?;
        self.census.add(&known.object().kind, known.status, -1);
        self.has_changed = true;
        Some(known)
    }
}
