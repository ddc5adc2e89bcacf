//! One object that refers to a node.

use jiff::Timestamp;
use strum::VariantNames;

use super::{facts::Reference, remedy::Remedy};
use crate::{duration::age, orphan};

/// These finalizers are all that keeps a claim or a volume that is in use from being deleted.
const PROTECTIONS: [&str; 2] = ["kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// A Pod cannot start because of the node.
    Blocked,
    /// A volume, a claim, a capacity or a Pod is tied to a node that is gone.
    Stranded,
    /// An object of the catalogue has the status that `list-orphans` gives it.
    Catalogued(orphan::Status),
    /// The object names the node, and nothing more is known.
    Mention,
}

impl Status {
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["Blocked", "Stranded", "Mention"].into_iter().chain(orphan::Status::VARIANTS.iter().copied())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "Blocked",
            Self::Stranded => "Stranded",
            Self::Catalogued(status) => status.into(),
            Self::Mention => "Mention",
        }
    }
}

pub struct Item {
    pub object: Reference,
    pub status: Status,
    /// The reason, as phrases. The first says what state the object is in, and the others say why.
    pub phrases: Vec<String>,
    pub remedies: Vec<Remedy>,
    /// Where a mention is.
    pub path: Option<String>,
}

impl Item {
    pub(super) fn new(object: Reference, status: Status, phrases: Vec<String>, remedies: Vec<Remedy>) -> Self {
        Item { object, status, phrases, remedies, path: None }
    }

    /// Adds `remedy`, and joins it to an earlier delete of claims.
    pub(super) fn advise(&mut self, remedy: Remedy) {
        let earlier = self.remedies.iter_mut().find(|earlier| matches!(earlier, Remedy::DeleteClaims { .. }));
        match (earlier, remedy) {
            (
                Some(Remedy::DeleteClaims { data, claims, .. }),
                Remedy::DeleteClaims { data: other, claims: more, .. },
            ) => {
                *data = other.max(data.clone());
                claims.extend(more);
            }
            (_, remedy) => self.remedies.push(remedy),
        }
    }

    /// Adds what there is to say and do if the object is being deleted.
    pub(super) fn with_deletion(mut self, now: Timestamp) -> Self {
        let Some(since) = self.object.deleted else { return self };
        // The reason of a catalogue object says so already.
        if !matches!(self.status, Status::Catalogued(_)) {
            self.phrases.push(describe_deletion(since, &self.object.finalizers, now));
        }
        let (kept, others): (Vec<_>, Vec<_>) =
            self.object.finalizers.iter().cloned().partition(|name| PROTECTIONS.contains(&&**name));
        self.phrases.extend(kept.iter().map(|name| format!("{name} goes by itself, once nothing uses the object")));
        if !others.is_empty() && !self.remedies.contains(&Remedy::LookForData) {
            self.remedies.push(Remedy::RemoveFinalizers { object: self.object.clone(), kept });
        }
        self
    }
}

pub(super) fn describe_deletion(since: Timestamp, finalizers: &[String], now: Timestamp) -> String {
    let held = if finalizers.is_empty() { "" } else { ", and waits on the finalizers " };
    format!("has been terminating since {since:.0} ({} ago){held}{}", age(since, now), finalizers.join(", "))
}
