//! Kinds, objects and Nodes for tests.

use std::sync::Arc;

use crate::orphan::{Entry, Kind, Node, Nodes, Object, Origin, Rule};

/// `text` is as for `--rule`, or else as for `--kinds`.
pub fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|_| Rule::built_in(Entry::called(text).unwrap().unwrap(), Origin::Named))
}

pub fn kind(text: &str) -> Arc<Kind> {
    Arc::new(Kind {
        rule: rule(text),
        name: text.into(),
        version: "v1".into(),
        namespaced: false,
        can_be_created: true,
    })
}

/// Whatever its kind's source, that gives `node`.
pub fn object(kind: &Arc<Kind>, node: &str) -> Object {
    let uid = format!("{}/{node}", kind.name).into();
    let source_value = Some(node.into());
    Object { uid, resource_version: "1".into(), source_value, ..Object::named(kind.clone(), node.into()) }
}

/// `NAME`, or `NAME=HOSTNAME`.
pub fn node(text: &str) -> Node {
    text.split_once('=').map_or_else(|| Node::new(text, None), |(name, host)| Node::new(name, Some(host)))
}

pub fn nodes(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Nodes {
    texts.into_iter().map(|text| node(text.as_ref())).collect()
}
