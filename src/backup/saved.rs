//! One object of a backup. It stays JSON text throughout, so that no value changes and no depth is too great.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use crate::{
    files::typed,
    orphan::{CATALOG, Entry, KEEP_ANNOTATION, Kind, clues, is_made_of},
};

static PRIVILEGED_GROUPS: LazyLock<Vec<String>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("privileged-groups.yaml")).expect("every test of restore reads this list")
});

const SET_BY_SERVER: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];

/// The fields of a JSON object, each unparsed.
pub type Fields = BTreeMap<String, Box<RawValue>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    pub api_version: String,
    pub kind: String,
    pub metadata: Place,
}

#[derive(Deserialize)]
pub struct Place {
    pub name: String,
    pub namespace: Option<String>,
}

pub struct Saved<'a> {
    pub head: Head,
    json: &'a RawValue,
}

impl<'a> Saved<'a> {
    pub fn new(json: &'a RawValue) -> Result<Self> {
        Ok(Saved { head: typed(json.get())?, json })
    }

    pub fn group(&self) -> &str {
        self.head.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn could_have_been_deleted(&self) -> bool {
        let is_well_formed = self.head.api_version.split_once('/').is_some_and(|(group, version)| {
            group.contains('.') && group.split('.').chain([version]).all(|part| is_made_of(part, "-"))
        });
        let only_namespace = self.entry().and_then(|entry| entry.only_namespace.as_ref());
        is_well_formed
            && !is_privileged(self.group())
            && only_namespace.is_none_or(|only| self.head.metadata.namespace.as_ref() == Some(only))
    }

    /// Which of `nodes` the object belongs to. A backup has no rules, so outside the catalogue any mention counts.
    pub fn nodes_among(&self, nodes: &[String]) -> Vec<Box<str>> {
        let (mut clues, _) = clues(self.json, |text| nodes.iter().any(|node| node == text));
        clues.retain(|(source, _)| self.entry().is_none_or(|entry| entry.node == *source));
        clues.into_iter().map(|(_, node)| node).collect()
    }

    /// The object as it is to be created, with the annotation `nrt-gc/keep` if `keep` is set.
    pub fn to_create(&self, keep: bool) -> Result<Fields> {
        let mut fields: Fields = typed(self.json.get())?;
        make_restorable(&mut fields, keep)?;
        Ok(fields)
    }

    fn entry(&self) -> Option<&'static Entry> {
        CATALOG.iter().find(|entry| entry.kind == self.head.kind && entry.plural_and_group().1 == self.group())
    }
}

/// Says why `restore` could not bring back an object of this kind, if it could not.
pub fn obstacle(kind: &Kind) -> Option<&'static str> {
    if is_privileged(&kind.rule.group) {
        Some("restore refuses every kind that grants rights or changes the API")
    } else {
        (!kind.can_be_created).then_some("the server does not create objects of this kind")
    }
}

fn is_privileged(group: &str) -> bool {
    PRIVILEGED_GROUPS.iter().any(|privileged| privileged == group)
}

/// Takes out of the object's metadata what would make the server refuse it or collect it again.
pub fn make_restorable(fields: &mut Fields, keep: bool) -> Result<()> {
    let Some(raw) = fields.get_mut("metadata") else { return Ok(()) };
    let mut metadata: Fields = typed(raw.get())?;
    metadata.retain(|field, _| !SET_BY_SERVER.contains(&field.as_str()));
    // Kubernetes would collect an object that a dead Node owns within seconds of its restore.
    let mut owners: Vec<Value> = take(&mut metadata, "ownerReferences")?;
    owners.retain(|owner| owner["kind"] != "Node" || owner["apiVersion"] != "v1");
    if !owners.is_empty() {
        metadata.insert("ownerReferences".into(), to_raw_value(&owners)?);
    }
    if keep {
        let mut annotations: Fields = take(&mut metadata, "annotations")?;
        annotations.insert(KEEP_ANNOTATION.into(), to_raw_value("true")?);
        metadata.insert("annotations".into(), to_raw_value(&annotations)?);
    }
    *raw = to_raw_value(&metadata)?;
    Ok(())
}

fn take<T: serde::de::DeserializeOwned + Default>(metadata: &mut Fields, field: &str) -> Result<T> {
    let value: Option<T> = metadata
        .remove(field)
        .map_or(Ok(None), |raw| typed(raw.get()))
        .map_err(|error| error.context(format!("metadata.{field}")))?;
    Ok(value.unwrap_or_default())
}
