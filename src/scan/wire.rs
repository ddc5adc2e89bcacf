//! The few fields that are read from a per-node object. k8s-openapi's types would hold thirty times as much.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::orphan::{Kind, NodeSource, Object, Owner, Rule, Test};

/// Whether a [`WireObject`] has all that is needed. If not, the object is [`Inspected`].
pub fn is_plain(rule: &Rule) -> bool {
    let source_is_plain = match rule.source {
        NodeSource::Name | NodeSource::Label(_) => true,
        NodeSource::Field(_) => false,
    };
    let has_long_names = rule.entry.is_some_and(|entry| entry.long_name_is_annotation);
    tests(rule).next().is_none() && !has_long_names && rule.overruled_source().is_none() && source_is_plain
}

pub fn is_in_metadata(rule: &Rule) -> bool {
    let mut paths = [&rule.source].into_iter().chain(rule.overruled_source()).map(NodeSource::path);
    paths.all(|path| path.first() == Some(&"metadata"))
        && tests(rule).all(|test| test.at.first().is_some_and(|key| key == "metadata"))
}

fn tests(rule: &Rule) -> impl Iterator<Item = &Test> {
    rule.entry.into_iter().flat_map(|entry| entry.not_per_node.iter().chain(&entry.protected))
}

/// One object as text, held only while the places that its kind names are read from it.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub struct Inspected(WireObject, Box<RawValue>);

impl TryFrom<Box<RawValue>> for Inspected {
    type Error = serde_json::Error;

    fn try_from(text: Box<RawValue>) -> Result<Self, Self::Error> {
        Ok(Inspected(serde_json::from_str(text.get())?, text))
    }
}

impl Inspected {
    /// Returns `None` for an object that is not per-node.
    pub fn into_object(self, kind: &Arc<Kind>, now: Timestamp) -> Option<Object> {
        let Inspected(item, text) = self;
        let entry = kind.rule.entry;
        let tested = |test: &Test| string_at(&text, test.at.iter().map(String::as_str));
        if entry
            .and_then(|entry| entry.not_per_node.as_ref())
            .is_some_and(|test| test.passes(tested(test).as_deref(), &item.metadata.name, now))
        {
            return None;
        }
        let mut object = item.into_object(kind);
        object.protection = entry.and_then(|entry| entry.protected.as_ref()).and_then(tested);
        object.source_value = node_at(&text, &kind.rule, &kind.rule.source);
        object.catalogued_node = kind.rule.overruled_source().and_then(|source| node_at(&text, &kind.rule, source));
        Some(object)
    }
}

fn node_at(object: &RawValue, rule: &Rule, source: &NodeSource) -> Option<Box<str>> {
    let in_annotation = || {
        rule.entry.filter(|entry| entry.long_name_is_annotation && entry.node == *source)?;
        string_at(object, ["metadata", "annotations", source.path().pop()?].into_iter())
    };
    string_at(object, source.path().into_iter()).or_else(in_annotation).filter(|node| source.admits(node))
}

/// Returns `None` where the path leads nowhere, or to anything but a string.
pub fn string_at<'a>(object: &RawValue, mut path: impl Iterator<Item = &'a str>) -> Option<Box<str>> {
    let value = path.try_fold(object, |value, key| {
        serde_json::from_str::<HashMap<String, &RawValue>>(value.get()).ok()?.remove(key)
    })?;
    serde_json::from_str(value.get()).ok()
}

#[derive(Deserialize)]
pub struct WireObject {
    metadata: Metadata,
}

/// Only the name is required, and times stay text here, so that one odd object cannot void a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: Box<str>,
    namespace: Option<Box<str>>,
    uid: Option<Box<str>>,
    resource_version: Option<Box<str>>,
    creation_timestamp: Option<String>,
    deletion_timestamp: Option<Box<str>>,
    labels: Option<HashMap<String, Box<str>>>,
    annotations: Option<Annotations>,
    owner_references: Option<Box<[Owner]>>,
    finalizers: Option<Box<[Box<str>]>>,
}

#[derive(Deserialize)]
struct Annotations {
    #[serde(rename = "nrt-gc/keep")]
    keep: Option<Box<str>>,
}

impl WireObject {
    pub fn into_object(self, kind: &Arc<Kind>) -> Object {
        let meta = self.metadata;
        Object {
            kind: kind.clone(),
            namespace: meta.namespace,
            name: meta.name,
            uid: meta.uid.unwrap_or_default(),
            resource_version: meta.resource_version.unwrap_or_default(),
            created: meta.creation_timestamp.and_then(|time| time.parse().ok()),
            terminating_since: meta.deletion_timestamp,
            source_value: match &kind.rule.source {
                NodeSource::Name | NodeSource::Field(_) => None,
                NodeSource::Label(key) => meta.labels.and_then(|mut labels| labels.remove(key)),
            },
            keep: meta.annotations.and_then(|annotations| annotations.keep),
            protection: None,
            catalogued_node: None,
            owners: meta.owner_references.unwrap_or_default(),
            finalizers: meta.finalizers.unwrap_or_default(),
        }
    }
}
