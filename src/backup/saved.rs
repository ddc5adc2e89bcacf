//! An object from a backup.

use std::sync::LazyLock;

use serde_json::{Value, value::RawValue};

use crate::orphan::{CATALOG, Entry, clues, is_made_of};

static PRIVILEGED_GROUPS: LazyLock<Vec<String>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("privileged-groups.yaml")).expect("every test of restore reads this list")
});

pub struct Saved {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    /// The whole object, without the metadata that the server sets.
    pub json: Box<RawValue>,
}

impl Saved {
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn could_have_been_deleted(&self) -> bool {
        let is_well_formed = self.api_version.split_once('/').is_some_and(|(group, version)| {
            group.contains('.') && group.split('.').chain([version]).all(|part| is_made_of(part, "-"))
        });
        let only_namespace = self.entry().and_then(|entry| entry.only_namespace.as_ref());
        is_well_formed
            && PRIVILEGED_GROUPS.iter().all(|group| group != self.group())
            && only_namespace.is_none_or(|only| self.namespace.as_ref() == Some(only))
    }

    /// Which of `nodes` the object belongs to. A backup has no rules, so outside the catalogue any mention counts.
    pub fn nodes_among(&self, nodes: &[String]) -> serde_json::Result<Vec<Box<str>>> {
        let mut clues =
            clues(&serde_json::from_str::<Value>(self.json.get())?, |text| nodes.iter().any(|node| node == text));
        clues.retain(|(source, _)| self.entry().is_none_or(|entry| entry.node == *source));
        Ok(clues.into_iter().map(|(_, node)| node).collect())
    }

    fn entry(&self) -> Option<&'static Entry> {
        CATALOG.iter().find(|entry| entry.kind == self.kind && entry.plural_and_group().1 == self.group())
    }
}
