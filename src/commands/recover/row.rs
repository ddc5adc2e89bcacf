//! One step, or one thing that is held back, as every format shows it.

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::words;
use crate::{
    diagnosis::{
        Replicas,
        objects::Reference,
        recovery::{Action, Detail, Held, Job, Step},
    },
    output::{Heading, Record},
};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumIter)]
pub enum StepResult {
    Done,
    WouldDo,
    NotNeeded,
    HeldBack,
    Failed,
}

pub struct Row {
    /// The id of its job.
    pub job: Box<str>,
    pub node: Box<str>,
    /// This is `None` for what the first plan has held back.
    pub action: Option<Action>,
    /// This is `None` for a node that is refused as a whole.
    pub object: Option<Reference>,
    capacity: Option<Box<str>>,
    replicas: Option<Replicas>,
    /// What the step is for.
    purpose: String,
    /// This is `None` for a step that has not been attempted.
    pub outcome: Option<StepResult>,
    /// Why it has that outcome, unless it has succeeded.
    reason: Option<String>,
    /// Whether the object was deleted, and still there when last seen.
    pub was_finalizing: bool,
}

impl Row {
    pub fn step(job: &Job<'_>, step: &Step<'_>) -> Self {
        Row {
            job: job.id().into(),
            node: job.verdict().node().into(),
            action: Some(step.action),
            object: Some(step.object.clone()),
            capacity: step.volume.and_then(|volume| volume.capacity.clone()),
            replicas: job.replicas().filter(|_| matches!(step.detail, Detail::Claim(_))),
            purpose: words::purpose(step.detail),
            outcome: None,
            reason: None,
            was_finalizing: false,
        }
    }

    pub fn held(held: &Held<'_>, now: Timestamp) -> Self {
        Row {
            job: held.id.into(),
            node: held.node.into(),
            action: None,
            object: held.object.cloned(),
            capacity: None,
            replicas: None,
            purpose: String::new(),
            outcome: Some(StepResult::HeldBack),
            reason: Some(words::hold(held, now)),
            was_finalizing: false,
        }
    }

    pub fn end(&mut self, outcome: StepResult, reason: Option<String>) {
        self.outcome = Some(outcome);
        self.reason = reason;
    }

    pub fn is_settled(&self) -> bool {
        matches!(self.outcome, Some(StepResult::Done | StepResult::WouldDo | StepResult::NotNeeded))
    }

    fn reason(&self) -> &str {
        self.reason.as_deref().filter(|_| self.outcome.is_some()).unwrap_or(&self.purpose)
    }

    /// The cells that the prompt's table and the account have in common.
    fn first_cells(&self, action: &str) -> Vec<String> {
        let (namespace, object) = match &self.object {
            Some(object) => (object.key().0, format!("{}/{}", short_kind(object), object.name)),
            None => ("", format!("node/{}", self.node)),
        };
        let size = self.capacity.as_deref().unwrap_or("-");
        let intact = self.replicas.map_or("-".into(), |replicas| format!("{}/{}", replicas.intact, replicas.total));
        [&self.node, action, namespace, &object, size, &intact].map(Into::into).into()
    }
}

fn short_kind(object: &Reference) -> String {
    match &*object.kind.resource {
        short @ ("pv" | "pvc") => short.into(),
        _ => object.kind.name.to_lowercase(),
    }
}

const FIRST_HEADINGS: [Heading; 6] = [
    Heading::NODE,
    Heading::whole("ACTION"),
    Heading::NAMESPACE,
    Heading::cut("OBJECT", 20),
    Heading::whole("SIZE"),
    Heading::whole("INTACT"),
];

impl Record for &Row {
    const HEADINGS: &'static [Heading] = &{
        let [node, action, namespace, object, size, intact] = FIRST_HEADINGS;
        [node, action, namespace, object, size, intact, Heading::whole("RESULT"), Heading::REASON]
    };

    fn cells(&self) -> Vec<String> {
        let mut cells = self.first_cells(self.action.map_or("-", Into::into));
        cells.push(self.outcome.map_or("", Into::into).into());
        cells.push(self.reason().into());
        cells
    }

    fn name(&self) -> Option<String> {
        None
    }
}

/// A row of the prompt's table, which has no result yet.
#[derive(Serialize)]
pub struct Planned<'a>(pub &'a Row);

impl Record for Planned<'_> {
    const HEADINGS: &'static [Heading] = &{
        let [node, action, namespace, object, size, intact] = FIRST_HEADINGS;
        [node, action, namespace, object, size, intact, Heading::REASON]
    };

    fn cells(&self) -> Vec<String> {
        let mut cells = self.0.first_cells(self.0.action.map_or("HeldBack", Into::into));
        cells.push(self.0.reason().into());
        cells
    }

    fn name(&self) -> Option<String> {
        None
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    uid: Option<&'a str>,
    node: &'a str,
    action: Option<&'static str>,
    reason: &'a str,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<Timestamp>,
    finalizers: &'a [Box<str>],
    #[serde(skip_serializing_if = "Option::is_none")]
    capacity: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replicas: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intact: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'static str>,
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let object = self.object.as_ref();
        let fields = Fields {
            api_version: object.map_or("v1", |object| &object.kind.api_version),
            kind: object.map_or("Node", |object| &object.kind.name),
            namespace: object.and_then(|object| object.namespace.as_deref()),
            name: object.map_or(&self.node, |object| &object.name),
            uid: object.map(|object| &*object.uid).filter(|uid| !uid.is_empty()),
            node: &self.node,
            action: self.action.map(Into::into),
            reason: self.reason(),
            creation_timestamp: object.and_then(|object| object.created),
            deletion_timestamp: object.and_then(|object| object.deleted),
            finalizers: object.map_or(&[], |object| &object.finalizers),
            capacity: self.capacity.as_deref(),
            replicas: self.replicas.map(|replicas| replicas.total),
            intact: self.replicas.map(|replicas| replicas.intact),
            result: self.outcome.map(Into::into),
        };
        fields.serialize(serializer)
    }
}
