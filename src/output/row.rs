//! One object, as every format shows it.

use jiff::Timestamp;
use serde::Serialize;

use super::text::escape;
use crate::orphan::{Finding, Object, Outcome, Owner, Status};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub object: &'a Object,
    pub status: Status,
    /// Why the object has that status.
    pub reason: &'a str,
    /// The result of the delete, if one was tried.
    pub outcome: Option<&'a Outcome>,
    /// The object's context, if there are several.
    pub context: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportItem<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    api_version: String,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    uid: &'a str,
    node: Option<&'a str>,
    rule: String,
    /// A plan must carry this, since only a `--rule` deletes a `report` kind.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    explicit_rule: bool,
    status: &'static str,
    reason: String,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<&'a str>,
    finalizers: &'a [Box<str>],
    owners: &'a [Owner],
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'static str>,
}

impl<'a> Row<'a> {
    pub fn new(finding: &'a Finding, outcome: Option<&'a Outcome>) -> Self {
        Row { object: finding.object(), status: finding.status(), reason: finding.reason(), outcome, context: None }
    }

    pub(super) fn reason(self) -> String {
        // Where a planned object is no longer an orphan, its status says the most.
        let outcome = self.outcome.filter(|outcome| self.status == Status::Orphaned || **outcome != Outcome::Changed);
        outcome.and_then(Outcome::reason).unwrap_or_else(|| self.reason.into())
    }

    pub(super) fn item(self, time: Option<Timestamp>) -> ReportItem<'a> {
        let object = self.object;
        ReportItem {
            time: time.map(|time| format!("{time:.0}")),
            context: self.context,
            api_version: object.kind.api_version(),
            kind: &object.kind.name,
            namespace: object.namespace.as_deref(),
            name: &object.name,
            uid: &object.uid,
            node: object.node(),
            rule: object.kind.rule.spelling(),
            explicit_rule: object.kind.rule.is_explicit(),
            status: self.status.into(),
            reason: self.reason(),
            creation_timestamp: object.created,
            deletion_timestamp: object.terminating_since.as_deref(),
            finalizers: &object.finalizers,
            owners: &object.owners,
            result: self.outcome.map(Into::into),
        }
    }

    /// The line for `-o name`. It gets piped into `kubectl delete`, so a kept object has none,
    /// and the cause of a failure goes to stderr.
    pub(super) fn name_line(self, deleting: bool) -> Option<String> {
        let listed = if deleting {
            matches!(self.outcome, Some(Outcome::Deleted | Outcome::WouldDelete))
        } else {
            self.status == Status::Orphaned
        };
        let object = self.object;
        let name = format!("{}.{}/{}", object.kind.name.to_lowercase(), object.kind.rule.group, object.name);
        if let Some(Outcome::Failed { cause, .. }) = self.outcome {
            log::error!("{name}: {cause}");
        }
        listed.then(|| format!("{}\n", escape(&name)))
    }
}
