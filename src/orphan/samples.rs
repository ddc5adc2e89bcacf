//! Kinds, objects and Nodes for tests.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    catalog::Entry,
    nodes::{Node, Nodes},
    object::Object,
    rule::{Kind, Origin, Rule},
};

/// `text` is as for `--rule`, or else as for `--kinds`.
pub fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|_| Rule::built_in(Entry::called(text).unwrap().unwrap(), Origin::Named))
}

pub fn kind(text: &str) -> Arc<Kind> {
    Arc::new(Kind { rule: rule(text), name: text.into(), version: "v1".into(), namespaced: false })
}

/// Whatever its kind's source, that gives `node`.
pub fn object(kind: &Arc<Kind>, node: &str) -> Object {
    Object {
        kind: kind.clone(),
        namespace: None,
        name: node.into(),
        uid: format!("{}/{node}", kind.name).into(),
        resource_version: "1".into(),
        created: Some(Timestamp::UNIX_EPOCH),
        terminating: false,
        source_value: Some(node.into()),
        keep: None,
        protection: None,
        catalogued_node: None,
        owners: [].into(),
        finalizers: [].into(),
    }
}

/// `NAME`, or `NAME=HOSTNAME`.
pub fn node(text: &str) -> Node {
    text.split_once('=').map_or_else(|| Node::new(text.into(), None), |(name, host)| Node::new(name.into(), Some(host)))
}

pub fn nodes(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Nodes {
    Nodes::from_complete_list(texts.into_iter().map(|text| node(text.as_ref())))
}
