//! One object, as every format shows it.

use jiff::Timestamp;
use serde::Serialize;

use super::text::escape;
use crate::orphan::{Finding, Outcome, Status};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub finding: &'a Finding,
    /// `None` where no delete was tried.
    pub outcome: Option<&'a Outcome>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    api_version: String,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    uid: &'a str,
    node: Option<&'a str>,
    status: &'static str,
    reason: String,
    creation_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'static str>,
}

impl<'a> Row<'a> {
    pub fn new(finding: &'a Finding, outcome: Option<&'a Outcome>) -> Self {
        Row { finding, outcome }
    }

    pub(super) fn reason(self) -> String {
        self.outcome.and_then(Outcome::reason).unwrap_or_else(|| self.finding.reason.clone())
    }

    pub(super) fn item(self, time: Option<Timestamp>) -> Item<'a> {
        let object = &self.finding.object;
        Item {
            time: time.map(|time| format!("{time:.0}")),
            api_version: object.kind.api_version(),
            kind: &object.kind.name,
            namespace: object.namespace.as_deref(),
            name: &object.name,
            uid: &object.uid,
            node: object.node(),
            status: self.finding.status.name(),
            reason: self.reason(),
            creation_timestamp: object.created,
            result: self.outcome.map(Outcome::name),
        }
    }

    /// The line for `-o name`. It gets piped into `kubectl delete`, so a kept object has none,
    /// and the cause of a failure goes to stderr.
    pub(super) fn name_line(self, deleting: bool) -> Option<String> {
        let listed = if deleting {
            matches!(self.outcome, Some(Outcome::Deleted | Outcome::WouldDelete))
        } else {
            self.finding.status == Status::Orphaned
        };
        let object = &self.finding.object;
        let name = format!("{}.{}/{}", object.kind.name.to_lowercase(), object.kind.rule.group, object.name);
        if let Some(Outcome::Failed { cause, .. }) = self.outcome {
            log::error!("{name}: {cause}");
        }
        listed.then(|| format!("{}\n", escape(&name)))
    }
}
