//! A set of Nodes, which can be searched by every name that they go by.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::names::NameIndex;

pub type Names = BTreeSet<Arc<str>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub name: Arc<str>,
    /// The label `kubernetes.io/hostname` in lower case, unless that is the same as the name.
    pub hostname: Option<Arc<str>>,
}

impl Node {
    pub fn new(name: &str, hostname: Option<&str>) -> Self {
        let hostname = hostname.filter(|host| !host.is_empty() && !host.eq_ignore_ascii_case(name));
        Node { name: name.into(), hostname: hostname.map(|host| host.to_ascii_lowercase().into()) }
    }

    /// The name and the hostname.
    pub fn aliases(&self) -> impl Iterator<Item = &Arc<str>> {
        [&self.name].into_iter().chain(&self.hostname)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    by_name: BTreeMap<Arc<str>, Node>,
    /// The name of each Node, under each of its aliases.
    by_alias: NameIndex,
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let by_name: BTreeMap<_, _> = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
        let aliases = by_name.values().flat_map(|node| node.aliases().map(|alias| (alias, &node.name)));
        Nodes { by_alias: aliases.collect(), by_name }
    }
}

impl Nodes {
    /// Puts `node` in the place of any Node called `name`, or else only takes that one out.
    pub fn set(&mut self, name: &str, node: Option<Node>) {
        if let Some(old) = self.by_name.remove(name) {
            for alias in old.aliases() {
                self.by_alias.remove(alias, &old.name);
            }
        }
        if let Some(new) = node {
            for alias in new.aliases() {
                self.by_alias.insert(alias, &new.name);
            }
            self.by_name.insert(new.name.clone(), new);
        }
    }

    pub fn count(&self) -> usize {
        self.by_name.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.by_name.keys()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.by_name.get(name)
    }

    /// The Nodes with an alias that is `name`, or is that with a DNS suffix added or taken away.
    pub fn near(&self, name: &str) -> Vec<&Node> {
        self.by_alias.similar_to(name).into_iter().filter_map(|node| self.get(node)).collect()
    }
}
