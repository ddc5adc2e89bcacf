//! One object that refers to a node.

use jiff::Timestamp;
use strum::VariantNames;

use super::{facts::Reference, remedy::Remedy};
use crate::{duration::age, orphan};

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

    /// Adds what there is to say and do if the object is being deleted.
    pub(super) fn with_deletion(mut self, now: Timestamp) -> Self {
        let Some(since) = self.object.deleted else { return self };
        // The reason of a catalogue object says so already.
        if !matches!(self.status, Status::Catalogued(_)) {
            self.phrases.push(describe_deletion(since, &self.object.finalizers, now));
        }
        if !self.object.finalizers.is_empty() {
            self.remedies.push(Remedy::RemoveFinalizers(self.object.clone()));
        }
        self
    }
}

pub(super) fn describe_deletion(since: Timestamp, finalizers: &[String], now: Timestamp) -> String {
    let held = if finalizers.is_empty() { "" } else { ", and waits on the finalizers " };
    format!("is being deleted since {since:.0} ({} ago){held}{}", age(since, now), finalizers.join(", "))
}
