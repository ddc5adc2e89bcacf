//! Answers "could this Node own this object?", for live Nodes, for Leases, and for Nodes that come and go.

use super::{
    nodes::{Node, Nodes},
    object::Object,
};
use crate::names::are_similar;

/// Why a Node could own an object. The stronger reason sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// The place that the object's rule reads has the Node's name, in any letter case.
    Named,
    /// An owner reference has the Node's name, or the catalogue's place does where a `--rule` reads another.
    Owner,
    /// One of those places has the Node's hostname, or differs from its name or hostname only by a DNS suffix.
    /// Some agents name their object for the host, and not for the Node.
    SimilarName,
}

pub fn ownership(node: &Node, object: &Object) -> Option<Ownership> {
    let is_its_name = |name: &str| name.eq_ignore_ascii_case(&node.name);
    if object.node().is_some_and(is_its_name) {
        Some(Ownership::Named)
    } else if object.node_names().any(is_its_name) {
        Some(Ownership::Owner)
    } else if object.node_names().any(|name| node.aliases().any(|alias| are_similar(alias, name))) {
        Some(Ownership::SimilarName)
    } else {
        None
    }
}

/// Those of `nodes` that could own `object`.
pub fn possible_owners<'a>(nodes: &'a Nodes, object: &Object) -> impl Iterator<Item = (Ownership, &'a Node)> {
    object.node_names().flat_map(|name| nodes.near(name)).filter_map(|node| Some((ownership(node, object)?, node)))
}
