//! What detection needs to know of one per-node object.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{nodes::Nodes, rule::Kind, source::NodeSource};

pub const KEEP_ANNOTATION: &str = "nrt-gc/keep";

/// Whether this value of the annotation protects an object. Whoever wrote "True" or "yes" meant to keep it too.
pub fn is_kept_by(value: &str) -> bool {
    value != "false"
}

/// A scan holds one of these for every object, so it is kept small.
#[derive(Clone, Debug)]
pub struct Object {
    pub kind: Arc<Kind>,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub resource_version: Box<str>,
    pub created: Option<Timestamp>,
    /// The `deletionTimestamp`, as the server wrote it.
    pub terminating_since: Option<Box<str>>,
    /// The text in the label or field that its rule reads.
    pub source_value: Option<Box<str>>,
    /// The node that the catalogue's place names, if a `--rule` reads another place.
    pub catalogued_node: Option<Box<str>>,
    /// The value of the annotation `nrt-gc/keep`.
    pub keep: Option<Box<str>>,
    /// The value of the mark with which its own project protects an object.
    pub protection: Option<Box<str>>,
    pub owners: Box<[Owner]>,
    pub finalizers: Box<[Box<str>]>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Owner {
    pub api_version: Box<str>,
    pub kind: Box<str>,
    pub name: Box<str>,
}

impl Owner {
    /// Agents are careless with the version, but only another API group makes a Node something other than the Node.
    fn is_node(&self) -> bool {
        &*self.kind == "Node" && self.api_version.split_once('/').is_none_or(|(group, _)| ["", "core"].contains(&group))
    }
}

impl Object {
    /// An object of which only the kind and the name are known.
    pub fn named(kind: Arc<Kind>, name: Box<str>) -> Self {
        Object {
            kind,
            namespace: None,
            name,
            uid: "".into(),
            resource_version: "".into(),
            created: None,
            terminating_since: None,
            source_value: None,
            catalogued_node: None,
            keep: None,
            protection: None,
            owners: [].into(),
            finalizers: [].into(),
        }
    }

    /// The name of its node, as its rule reads it.
    pub fn node(&self) -> Option<&str> {
        let node = match self.kind.rule.source {
            NodeSource::Name => Some(&*self.name),
            NodeSource::Label(_) | NodeSource::Field(_) => self.source_value.as_deref(),
        };
        node.filter(|node| self.kind.rule.source.admits(node))
    }

    pub fn has_node_in(&self, nodes: &Nodes) -> bool {
        self.node().is_some_and(|node| nodes.contains(node))
    }

    /// Whether Kubernetes deletes the object once its Node is gone, as it does when that is the only owner.
    pub fn is_owned_by_its_node(&self) -> bool {
        matches!(&*self.owners, [owner] if owner.is_node() && Some(&*owner.name) == self.node())
    }

    /// Every name that it gives for its node: by its rule, by its owner references, and in the catalogue's place.
    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        let owners = self.owners.iter().filter(|owner| owner.is_node()).map(|owner| &*owner.name);
        self.node().into_iter().chain(owners).chain(self.catalogued_node.as_deref())
    }
}
