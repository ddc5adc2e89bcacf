//! The objects that were read of one kind, and the filter that picks those to be judged.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use super::{nodes::Nodes, object::Object, rule::Kind};

pub struct View {
    pub kind: Arc<Kind>,
    pub objects: Vec<Object>,
    /// When the last of `objects` had arrived.
    pub received: Instant,
    /// Objects from outside the selection. They are never judged, and only show which Nodes have an object.
    pub witnesses: Vec<Object>,
}

impl View {
    /// The names of the live Nodes that have an object under their own name.
    pub fn supplied<'a>(&'a self, nodes: &Nodes) -> HashSet<&'a str> {
        let named = self.objects.iter().chain(&self.witnesses).filter_map(Object::node);
        named.filter(|node| nodes.contains(node)).collect()
    }

    /// The objects that name a node which `filter` admits and which does not exist.
    pub fn without_node(&self, nodes: &Nodes, filter: &Filter) -> impl Iterator<Item = &Object> {
        let is_missing = |node: &str| filter.admits_node(Some(node)) && !nodes.contains(node);
        self.objects.iter().filter(move |object| object.node().is_some_and(is_missing))
    }
}

/// Narrows the objects that are judged. It never narrows the Nodes that they are judged against.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The nodes whose objects pass. If it is empty, those of every node do.
    pub nodes: HashSet<Box<str>>,
    pub older_than: Option<Duration>,
}

impl Filter {
    pub fn admits(&self, node: Option<&str>, created: Option<Timestamp>, now: Timestamp) -> bool {
        let age = created.and_then(|created| Duration::try_from(now.duration_since(created)).ok());
        self.admits_node(node) && self.older_than.is_none_or(|least| age.unwrap_or_default() >= least)
    }

    fn admits_node(&self, node: Option<&str>) -> bool {
        self.nodes.is_empty() || node.is_some_and(|node| self.nodes.contains(node))
    }
}
