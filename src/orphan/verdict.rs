//! Why an object without a Node may or may not be deleted.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{
    catalog::Policy,
    lease::{Lease, StrayLeases},
    nodes::Nodes,
    object::Object,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Orphaned,
    Ambiguous,
    Heartbeating,
    NeedsReview,
    Protected,
    Terminating,
    Unattributed,
}

impl Status {
    pub const ALL: [Status; 7] = [
        Self::Orphaned,
        Self::Ambiguous,
        Self::Heartbeating,
        Self::NeedsReview,
        Self::Protected,
        Self::Terminating,
        Self::Unattributed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Orphaned => "Orphaned",
            Self::Ambiguous => "Ambiguous",
            Self::Heartbeating => "Heartbeating",
            Self::NeedsReview => "NeedsReview",
            Self::Protected => "Protected",
            Self::Terminating => "Terminating",
            Self::Unattributed => "Unattributed",
        }
    }
}

/// An object that no Node accounts for.
#[derive(Debug)]
pub struct Finding {
    pub object: Object,
    pub status: Status,
    pub reason: String,
    /// Its node's, whether or not it has expired.
    pub lease: Option<Lease>,
}

/// Judges the objects of one kind.
pub(super) struct Judge<'a> {
    pub nodes: &'a Nodes,
    /// The live Nodes that have an object of this kind under their own name.
    pub supplied: &'a HashSet<&'a str>,
    pub leases: &'a StrayLeases<'a>,
    pub now: Timestamp,
}

impl Judge<'_> {
    pub fn judge(&self, object: Object) -> Finding {
        let lease = self.leases.of(&object);
        let (status, reason) = self.verdict(&object, lease);
        Finding { object, status, reason, lease }
    }

    fn verdict(&self, object: &Object, lease: Option<Lease>) -> (Status, String) {
        let finalizers = |words: &str| match &*object.finalizers {
            [] => String::new(),
            names => format!("; {words}: {}", names.join(", ")),
        };
        if object.terminating {
            return (Status::Terminating, format!("Already being deleted{}", finalizers("waits on finalizers")));
        }
        // Whoever wrote "True" or "yes" meant to keep it too.
        if let Some(keep) = object.keep.as_deref().filter(|keep| *keep != "false") {
            return (Status::Protected, format!("Kept by the annotation nrt-gc/keep={keep}"));
        }
        let (rule, mark) = (&object.kind.rule, object.protection.as_deref());
        if let Some(test) =
            rule.entry.and_then(|entry| entry.protected.as_ref()).filter(|test| test.passes(mark, &object.name, self.now))
        {
            let key = test.at.last().map_or("", String::as_str);
            return (Status::Protected, format!("Kept by its own project's mark {key}={}", mark.unwrap_or_default()));
        }
        let Some(node) = object.node() else {
            return (Status::Unattributed, format!("{}, so its Node is unknown", rule.source.describe_gap()));
        };
        if object.uid.is_empty() || object.resource_version.is_empty() {
            return (Status::Unattributed, "It has no uid or resourceVersion to tell it from a later object".into());
        }
        if let Some(owner) = object.owner_nodes().find(|owner| self.nodes.contains(owner)) {
            return (Status::Ambiguous, format!("Node not found, but it also names the live Node {owner} as its own"));
        }
        // One that has an object of its own was renamed, and this is what it left. No Node's name has a capital.
        let may_be_its_node = |other: &&str| !self.supplied.contains(other) || other.eq_ignore_ascii_case(node);
        if let Some(other) = self.nodes.lookalikes(node).into_iter().find(may_be_its_node) {
            return (Status::Ambiguous, format!("Node not found, but the live Node {other} may go by this name"));
        }
        if let Some(other) = object.catalogued_node.iter().flat_map(|name| self.nodes.lookalikes(name)).next() {
            return (Status::Ambiguous, format!("Node not found, but it also names what may be the live Node {other}"));
        }
        if let Some(lease) = lease.filter(|lease| lease.expires() >= self.now) {
            return (Status::Heartbeating, format!("Node not found, but its Lease {}", lease.describe(self.now)));
        }
        if let Some(risk) = rule.risk(Policy::Report).filter(|_| !rule.is_explicit()) {
            return (Status::NeedsReview, format!("Node not found, but {risk}"));
        }
        (Status::Orphaned, format!("Node not found{}", finalizers("a delete runs its finalizers")))
    }
}
