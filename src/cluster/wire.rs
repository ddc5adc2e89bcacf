//! The few fields that are read from a per-node object. k8s-openapi's types would hold thirty times as much.

use std::{collections::HashMap, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};

use crate::orphan::{Kind, NodeSource, Object, Owner};

#[derive(Deserialize)]
pub struct Item {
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
    deletion_timestamp: Option<IgnoredAny>,
    labels: Option<HashMap<String, Box<str>>>,
    annotations: Option<Annotations>,
    owner_references: Option<Vec<OwnerReference>>,
    finalizers: Option<Box<[Box<str>]>>,
}

#[derive(Deserialize)]
struct Annotations {
    #[serde(rename = "nrt-gc/keep")]
    keep: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OwnerReference {
    api_version: String,
    kind: Box<str>,
    name: Box<str>,
}

impl Item {
    pub fn into_object(self, kind: &Arc<Kind>) -> Object {
        let meta = self.metadata;
        let owner = |OwnerReference { api_version, kind, name }| {
            // Agents are careless with the version, but only another group makes it another kind.
            let in_core_group = api_version.split_once('/').is_none_or(|(group, _)| ["", "core"].contains(&group));
            Owner { is_node: &*kind == "Node" && in_core_group, kind, name }
        };
        Object {
            kind: kind.clone(),
            namespace: meta.namespace,
            name: meta.name,
            uid: meta.uid.unwrap_or_default(),
            resource_version: meta.resource_version.unwrap_or_default(),
            created: meta.creation_timestamp.and_then(|time| time.parse().ok()),
            terminating: meta.deletion_timestamp.is_some(),
            source_value: match &kind.rule.source {
                NodeSource::Name => None,
                NodeSource::Label(key) => meta.labels.and_then(|mut labels| labels.remove(key)),
            },
            keep: meta.annotations.and_then(|annotations| annotations.keep),
            owners: meta.owner_references.into_iter().flatten().map(owner).collect(),
            finalizers: meta.finalizers.unwrap_or_default(),
        }
    }
}
