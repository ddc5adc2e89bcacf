//! What all objects have.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock},
};

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::orphan::{KEEP_ANNOTATION, Object, is_kept_by, kind_label};

/// An object as the server sends it.
#[derive(Deserialize)]
pub(super) struct Wire<Spec, Status> {
    pub metadata: Metadata,
    pub spec: Option<Spec>,
    pub status: Option<Status>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub(super) name: Box<str>,
    namespace: Option<Box<str>>,
    uid: Box<str>,
    resource_version: Box<str>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    deletion_grace_period_seconds: Option<i64>,
    finalizers: Option<Box<[Box<str>]>>,
    pub(super) labels: Option<BTreeMap<Box<str>, Box<str>>>,
    annotations: Option<BTreeMap<Box<str>, Box<str>>>,
    owner_references: Option<Vec<Owner>>,
}

impl Metadata {
    pub(super) fn annotation(&self, key: &str) -> Option<Box<str>> {
        self.annotations.as_ref()?.get(key).filter(|value| !value.is_empty()).cloned()
    }

    pub(super) fn owners(&self) -> impl Iterator<Item = &Owner> {
        self.owner_references.iter().flatten()
    }

    pub(super) fn controller(&self) -> Option<Owner> {
        self.owners().find(|owner| owner.controller == Some(true)).cloned()
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Owner {
    pub kind: Box<str>,
    pub name: Box<str>,
    #[serde(default)]
    pub uid: Box<str>,
    controller: Option<bool>,
}

/// The server stores times up to the end of the year 9999, which is a day past what a `Timestamp` can hold.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "String")]
pub(super) struct Time(pub Timestamp);

impl From<String> for Time {
    fn from(text: String) -> Self {
        Time(text.parse().unwrap_or(Timestamp::MAX))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    #[serde(default)]
    pub status: String,
    pub message: Option<Box<str>>,
    pub last_transition_time: Option<Time>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindName {
    pub name: String,
    pub api_version: String,
    /// The kind as a kubectl command takes it.
    pub resource: String,
}

pub(super) type BuiltIn = LazyLock<Arc<KindName>>;

pub(super) static VOLUME: BuiltIn = BuiltIn::new(|| KindName::new("PersistentVolume", "v1", "pv"));
pub(super) static CLAIM: BuiltIn = BuiltIn::new(|| KindName::new("PersistentVolumeClaim", "v1", "pvc"));

impl KindName {
    pub fn new(name: &str, api_version: &str, resource: &str) -> Arc<Self> {
        Arc::new(KindName { name: name.into(), api_version: api_version.into(), resource: resource.into() })
    }

    /// The name for people to read.
    pub fn label(&self) -> String {
        kind_label(&self.name, self.api_version.split_once('/').unwrap_or_default().0)
    }
}

/// Names one object, and says whether it is being deleted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reference {
    pub kind: Arc<KindName>,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub version: Box<str>,
    pub created: Option<Timestamp>,
    /// The `deletionTimestamp`. For a Pod this is the end of its time to stop, and can lie in the future.
    pub deleted: Option<Timestamp>,
    pub(super) grace_seconds: i64,
    pub finalizers: Box<[Box<str>]>,
    /// Whether the annotation `nrt-gc/keep` protects it.
    pub is_kept: bool,
}

impl Reference {
    /// The volume does not exist yet, and so has no uid.
    pub fn of_new_volume(name: &str) -> Self {
        Reference { name: name.into(), ..Reference::new(&VOLUME, Metadata::default()) }
    }

    pub fn new(kind: &Arc<KindName>, metadata: Metadata) -> Self {
        let keep = metadata.annotations.as_ref().and_then(|annotations| annotations.get(KEEP_ANNOTATION));
        Reference {
            is_kept: keep.is_some_and(|value| is_kept_by(value)),
            kind: kind.clone(),
            namespace: metadata.namespace,
            name: metadata.name,
            uid: metadata.uid,
            version: metadata.resource_version,
            created: metadata.creation_timestamp.map(|time| time.0),
            deleted: metadata.deletion_timestamp.map(|time| time.0),
            grace_seconds: metadata.deletion_grace_period_seconds.unwrap_or(0),
            finalizers: metadata.finalizers.unwrap_or_default(),
        }
    }

    /// When its deletion was asked for.
    pub fn terminating_since(&self) -> Option<Timestamp> {
        let deadline = self.deleted?;
        Some(deadline.checked_sub(SignedDuration::from_secs(self.grace_seconds)).unwrap_or(deadline))
    }

    /// Whether it has been deleted with no time to stop, so that another delete would do nothing.
    pub fn awaits_only_finalizers(&self) -> bool {
        self.deleted.is_some() && self.grace_seconds == 0
    }

    /// Its namespace, which is empty if it has none, and its name.
    pub fn key(&self) -> (&str, &str) {
        (self.namespace.as_deref().unwrap_or_default(), &self.name)
    }

    pub fn is_older_than(&self, other: &Reference) -> bool {
        self.created.zip(other.created).is_some_and(|(own, others)| own < others)
    }
}

impl From<&Object> for Reference {
    fn from(object: &Object) -> Self {
        let kind = &object.kind;
        Reference {
            kind: KindName::new(&kind.name, &kind.api_version(), &kind.rule.to_string()),
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            uid: object.uid.clone(),
            version: object.resource_version.clone(),
            created: object.created,
            deleted: object.terminating_since.as_deref().map(|text| Time::from(text.to_owned()).0),
            grace_seconds: 0,
            finalizers: object.finalizers.clone(),
            is_kept: object.keep.as_deref().is_some_and(is_kept_by),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind.label(), self.name),
            None => write!(f, "{} {}", self.kind.label(), self.name),
        }
    }
}
