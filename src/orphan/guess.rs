//! Guesses from a sample where a kind's objects name their Node. A guess is shown, and never acted on.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use serde_json::Value;

use super::source::{NodeSource, is_field_name};

/// A place in one object, and the live Node whose name stands there.
pub type Clue = (NodeSource, Box<str>);

pub fn clues(object: &Value, is_node: impl Fn(&str) -> bool) -> Vec<Clue> {
    let (mut clues, mut unvisited) = (Vec::new(), vec![(Vec::new(), object)]);
    while let Some((path, value)) = unvisited.pop() {
        match value {
            Value::Object(fields) => {
                unvisited.extend(fields.iter().map(|(key, value)| ([&path[..], &[&**key]].concat(), value)))
            }
            Value::String(text) if is_node(text) => {
                clues.extend(source_at(&path).map(|source| (source, text.as_str().into())))
            }
            _ => {}
        }
    }
    clues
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
    clues.iter().for_each(|(source, node)| named.entry(source).or_default().push(node));
    let scored = named
        .into_iter()
        .map(|(source, names)| (HashSet::<&str>::from_iter(names.clone()).len(), names.len(), Reverse(source)));
    scored.filter(|(different, ..)| *different >= node_count.min(2)).max().map(|(.., Reverse(source))| source.clone())
}
