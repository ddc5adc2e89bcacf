//! What detection needs to know of one per-node object.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    nodes::{Nodes, are_similar},
    rule::Kind,
    source::NodeSource,
};

pub const KEEP_ANNOTATION: &str = "nrt-gc/keep";

/// A scan holds one for every object, so it is kept small.
#[derive(Clone, Debug)]
pub struct Object {
    pub kind: Arc<Kind>,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub resource_version: Box<str>,
    pub created: Option<Timestamp>,
    pub terminating: bool,
    /// What stands at its kind's [`NodeSource`], unless that is the name.
    pub source_value: Option<Box<str>>,
    /// Where a `--rule` reads another place than the catalogue does, what stands in the catalogue's.
    pub catalogued_node: Option<Box<str>>,
    /// The value of the annotation `nrt-gc/keep`.
    pub keep: Option<Box<str>>,
    /// What stands where its own project marks an object as protected.
    pub protection: Option<Box<str>>,
    pub owners: Box<[Owner]>,
    pub finalizers: Box<[Box<str>]>,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: Box<str>,
    pub name: Box<str>,
    /// Other API groups have kinds called Node too.
    pub is_node: bool,
}

impl Object {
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

    /// Whether it names a Node of this or a similar name as its own.
    pub fn may_belong_to(&self, name: &str) -> bool {
        self.node_names().any(|node| are_similar(node, name))
    }

    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.node().into_iter().chain(self.owner_nodes())
    }

    /// The Nodes that it names as its own, other than where its rule looks.
    pub fn owner_nodes(&self) -> impl Iterator<Item = &str> {
        self.owners
            .iter()
            .filter(|owner| owner.is_node)
            .map(|owner| &*owner.name)
            .chain(self.catalogued_node.as_deref())
    }
}
