//! The few fields that are read from replies. k8s-openapi's types would hold thirty times as much.

use std::{collections::HashMap, fmt, sync::Arc};

use jiff::Timestamp;
use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, SeqAccess, Visitor},
};

use crate::orphan::{Kind, NodeKey, Object};

/// A list or a Table. `kind` and `resourceVersion` are required so that a stray `{}` is no empty list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    kind: String,
    pub metadata: ListMeta,
    items: Option<Vec<T>>,
    column_definitions: Option<Vec<Column>>,
    rows: Option<Vec<Row>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListMeta {
    pub resource_version: String,
    #[serde(default, rename = "continue")]
    pub continue_token: String,
    pub remaining_item_count: Option<u32>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
}

#[derive(Deserialize)]
struct Row {
    #[serde(rename = "cells", deserialize_with = "first_cell")]
    name: Box<str>,
}

impl<T> Page<T> {
    pub fn into_items(self) -> Result<Vec<T>, String> {
        if !self.kind.ends_with("List") {
            return Err(format!("it is a {}, not a list", self.kind));
        }
        Ok(self.items.unwrap_or_default())
    }
}

impl Page<Named> {
    pub fn into_names(self) -> Result<Vec<Box<str>>, String> {
        if self.kind != "Table" {
            return Ok(self.into_items()?.into_iter().map(|item| item.metadata.name).collect());
        }
        match self.column_definitions.unwrap_or_default().first() {
            Some(column) if column.name == "Name" => Ok(self.rows.into_iter().flatten().map(|row| row.name).collect()),
            _ => Err("its Table does not start with a Name column".into()),
        }
    }
}

fn first_cell<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<str>, D::Error> {
    struct First;
    impl<'de> Visitor<'de> for First {
        type Value = Box<str>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("cells that start with a name")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<Self::Value, A::Error> {
            let name = cells.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
            while cells.next_element::<IgnoredAny>()?.is_some() {}
            Ok(name)
        }
    }
    deserializer.deserialize_seq(First)
}

#[derive(Deserialize)]
pub struct Named {
    pub metadata: Name,
}

#[derive(Deserialize)]
pub struct Name {
    pub name: Box<str>,
}

#[derive(Deserialize)]
pub struct Lease {
    pub metadata: Name,
    pub spec: Option<LeaseSpec>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LeaseSpec {
    pub renew_time: Option<Timestamp>,
    pub lease_duration_seconds: Option<i32>,
}

#[derive(Deserialize)]
pub struct Item {
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: Box<str>,
    namespace: Option<Box<str>>,
    uid: Box<str>,
    resource_version: Box<str>,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<IgnoredAny>,
    labels: Option<HashMap<String, Box<str>>>,
    annotations: Option<Annotations>,
    owner_references: Option<Vec<Owner>>,
    finalizers: Option<Box<[Box<str>]>>,
}

#[derive(Deserialize)]
struct Annotations {
    #[serde(rename = "nrt-gc/keep")]
    keep: Option<Box<str>>,
}

#[derive(Deserialize)]
struct Owner {
    kind: String,
    name: String,
}

impl Item {
    pub fn into_object(self, kind: &Arc<Kind>) -> Object {
        let meta = self.metadata;
        let owners = meta.owner_references.into_iter().flatten();
        Object {
            kind: kind.clone(),
            namespace: meta.namespace,
            name: meta.name,
            uid: meta.uid,
            resource_version: meta.resource_version,
            created: meta.creation_timestamp,
            terminating: meta.deletion_timestamp.is_some(),
            node_label: match &kind.rule.node_key {
                NodeKey::Name => None,
                NodeKey::Label(key) => meta.labels.and_then(|mut labels| labels.remove(key)),
            },
            keep: meta.annotations.and_then(|annotations| annotations.keep),
            owners: owners.map(|owner| format!("{}/{}", owner.kind, owner.name).into()).collect(),
            finalizers: meta.finalizers.unwrap_or_default(),
        }
    }
}
