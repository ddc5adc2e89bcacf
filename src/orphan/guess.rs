//! Guesses from a sample where a kind's objects name their Node. A guess is shown, and never acted on.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use serde_json::value::RawValue;

use super::source::{NodeSource, is_field_name};
use crate::json::{Segment, strings};

/// No rule goes deeper than this, and one object that names more Nodes than this is not one node's.
const DEEPEST_FIELD: usize = 32;
const MOST_CLUES: usize = 100;

/// A place in one object, and the live Node whose name stands there.
pub type Clue = (NodeSource, Box<str>);

/// Also returns whether the whole object could be searched.
pub fn clues(object: &RawValue, is_node: impl Fn(&str) -> bool) -> (Vec<Clue>, bool) {
    let mut clues = Vec::new();
    let is_whole = strings(object, DEEPEST_FIELD, |path, text| {
        let keys = || path.iter().map(Segment::key).collect::<Option<Vec<_>>>();
        if clues.len() < MOST_CLUES
            && is_node(text)
            && let Some(source) = keys().and_then(|keys| source_at(&keys))
        {
            clues.push((source, text.into()));
        }
    });
    (clues, is_whole)
}

/// The source that reads `path`, unless no rule can express it.
fn source_at(path: &[&str]) -> Option<NodeSource> {
    match path {
        ["metadata", "name"] => Some(NodeSource::Name),
        ["metadata", "labels", key] => format!("label:{key}").parse().ok(),
        _ => path.iter().all(|name| is_field_name(name)).then(|| NodeSource::Field(path.join("."))),
    }
}

/// The place that names the most Nodes. Naming only one may be chance, unless the cluster has no other.
pub fn guess(clues: &[Clue], node_count: usize) -> Option<NodeSource> {
    let mut named: BTreeMap<&NodeSource, Vec<&str>> = BTreeMap::new();
    for (source, node) in clues.iter() {
        named.entry(source).or_default().push(node);
    }
    let scored = named
        .into_iter()
        .map(|(source, names)| (HashSet::<&str>::from_iter(names.clone()).len(), names.len(), Reverse(source)));
    scored.filter(|(different, ..)| *different >= node_count.min(2)).max().map(|(.., Reverse(source))| source.clone())
}
