//! Why an object without a Node may or may not be deleted.

use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::{
    catalog::Policy,
    lease::Lease,
    nodes::Names,
    object::{Object, is_kept_by},
    ownership::{Ownership, possible_owners},
    signs::SignsOfLife,
};

pub const UNKNOWN_EFFECT: &str = "the plugin does not know what a delete of this kind does";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
pub enum Status {
    Orphaned,
    Ambiguous,
    Heartbeating,
    NeedsReview,
    Protected,
    Terminating,
    Unattributed,
}

/// An object whose Node does not exist, with its status. Only [`Evidence`](super::Evidence) yields one.
#[derive(Debug)]
pub struct Finding {
    object: Arc<Object>,
    status: Status,
    reason: String,
    lease: Option<Lease>,
}

impl Finding {
    /// `supplied` are the Nodes that have an object of this kind under their own name. If one has a similar name, it
    /// was renamed, and this object is what it left behind.
    pub(super) fn new(object: Arc<Object>, supplied: &Names, signs: &SignsOfLife) -> Self {
        let (status, reason) = verdict(&object, supplied, signs);
        Finding { lease: signs.leases.value.of(&object), object, status, reason }
    }

    pub(super) fn judged_again(&self, supplied: &Names, signs: &SignsOfLife) -> Self {
        Finding::new(self.object.clone(), supplied, signs)
    }

    pub fn object(&self) -> &Object {
        &self.object
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The Lease of its node, whether or not that has expired.
    pub fn lease(&self) -> Option<Lease> {
        self.lease
    }
}

fn verdict(object: &Object, supplied: &Names, signs: &SignsOfLife) -> (Status, String) {
    let rule = &object.kind.rule;
    let leases = &signs.leases.value;
    let now = leases.time;
    let finalizers = |words: &str| match &*object.finalizers {
        [] => String::new(),
        names => format!("; {words}: {}", names.join(", ")),
    };
    if let Some(since) = &object.terminating_since {
        return (
            Status::Terminating,
            format!("Already being deleted since {since}{}", finalizers("waits on finalizers")),
        );
    }
    if let Some(keep) = object.keep.as_deref().filter(|keep| is_kept_by(keep)) {
        return (Status::Protected, format!("Kept by the annotation nrt-gc/keep={keep}"));
    }
    let test = rule.entry.and_then(|entry| entry.protected.as_ref());
    let mark = object.protection.as_deref();
    if let Some(test) = test.filter(|test| test.passes(mark, &object.name, now)) {
        let key = test.at.last().map_or("", String::as_str);
        return (Status::Protected, format!("Kept by its own project's mark {key}={}", mark.unwrap_or_default()));
    }
    if object.node().is_none() {
        return (Status::Unattributed, format!("{}, so its Node is unknown", rule.source.describe_gap()));
    }
    if object.uid.is_empty() || object.resource_version.is_empty() {
        return (Status::Unattributed, "It has no uid or resourceVersion to tell it from a later object".into());
    }
    let mut owners = Vec::new();
    for (ownership, node) in possible_owners(&signs.nodes.value, object) {
        let was_renamed =
            ownership == Ownership::SimilarName && object.kind.shows_renames() && supplied.contains(&node.name);
        if !was_renamed {
            owners.push((ownership, &node.name));
        }
    }
    match owners.into_iter().min() {
        Some((Ownership::Owner, node)) => {
            return (
                Status::Ambiguous,
                format!("Node not found, but the object also names the live Node {node} as its own"),
            );
        }
        Some((Ownership::Named | Ownership::SimilarName, node)) => {
            return (Status::Ambiguous, format!("Node not found, but the live Node {node} may go by this name"));
        }
        None => {}
    }
    if let Some((_, node)) = possible_owners(&signs.hidden, object).next() {
        let doubt = format!("the server does not say that {} is gone, so it may be hidden from you", node.name);
        return (Status::Ambiguous, format!("Node not listed, but {doubt}"));
    }
    if let Some(lease) = leases.of(object).filter(|lease| lease.expires() >= now) {
        return (Status::Heartbeating, format!("Node not found, but its Lease {}", lease.describe(now)));
    }
    // Whoever approves a plan reads only the reason, so a `--rule` takes no warning out of it.
    let warning = match rule.entry.map(|entry| (entry.policy, &entry.risk)) {
        Some((Policy::Collect, _)) => String::new(),
        Some((Policy::Report, risk)) if !rule.is_explicit() => {
            return (Status::NeedsReview, format!("Node not found; kept for review, because {risk}"));
        }
        Some((Policy::Report | Policy::Guarded, risk)) => format!("; take care, because {risk}"),
        None => format!("; {UNKNOWN_EFFECT}"),
    };
    let rename = match possible_owners(&signs.nodes.value, object).next() {
        Some((_, node)) => format!("; taken to be renamed {}, which has its own object", node.name),
        None => String::new(),
    };
    (Status::Orphaned, format!("Node not found{rename}{warning}{}", finalizers("a delete runs its finalizers")))
}
