//! The live Nodes, and the other names that they may go by.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub name: Box<str>,
    /// In lower case, and only where it differs from the name.
    hostname: Option<Box<str>>,
}

impl Node {
    pub fn new(name: Box<str>, hostname: Option<&str>) -> Self {
        let hostname = hostname.filter(|host| !host.is_empty() && !host.eq_ignore_ascii_case(&name));
        Node { hostname: hostname.map(|host| host.to_ascii_lowercase().into()), name }
    }

    pub fn hostname(&self) -> Option<&str> {
        self.hostname.as_deref()
    }

    /// Whether it is one of the [`lookalikes`](Nodes::lookalikes) of `name`.
    pub fn resembles(&self, name: &str) -> bool {
        are_similar(&self.name, name) || self.hostname().is_some_and(|host| host.eq_ignore_ascii_case(name))
    }
}

/// Whether two names differ at most by a DNS suffix and in letter case.
pub(super) fn are_similar(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let (start, suffix) = long.as_bytes().split_at(short.len());
    start.eq_ignore_ascii_case(short.as_bytes()) && suffix.first().is_none_or(|&next| next == b'.')
}

/// Every Node in the cluster. There is no empty default to mistake for an answer.
#[derive(Clone, Debug)]
pub struct Nodes {
    /// Each name, with its hostname.
    by_name: BTreeMap<Box<str>, Option<Box<str>>>,
    /// Each hostname, with its name.
    by_hostname: BTreeSet<(Box<str>, Box<str>)>,
}

impl Nodes {
    /// A Node left out of `nodes` would make orphans of its objects.
    pub fn from_complete_list(nodes: impl IntoIterator<Item = Node>) -> Self {
        let by_name: BTreeMap<_, _> = nodes.into_iter().map(|node| (node.name, node.hostname)).collect();
        let by_hostname = by_name.iter().filter_map(|(name, host)| Some((host.clone()?, name.clone()))).collect();
        Nodes { by_name, by_hostname }
    }

    pub fn insert(&mut self, node: Node) {
        self.remove(&node.name);
        self.by_hostname.extend(node.hostname.clone().map(|host| (host, node.name.clone())));
        self.by_name.insert(node.name, node.hostname);
    }

    pub fn remove(&mut self, name: &str) {
        if let Some((name, Some(hostname))) = self.by_name.remove_entry(name) {
            self.by_hostname.remove(&(hostname, name));
        }
    }

    pub fn count(&self) -> usize {
        self.by_name.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(|name| &**name)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Option<Node> {
        Some(Node { name: name.into(), hostname: self.by_name.get(name)?.clone() })
    }

    /// The Nodes that `other` does not have.
    pub fn beyond<'a>(&'a self, other: &'a Nodes) -> impl Iterator<Item = Node> {
        let extra = self.by_name.iter().filter(|(name, _)| !other.contains(name));
        extra.map(|(name, hostname)| Node { name: name.clone(), hostname: hostname.clone() })
    }

    /// The Nodes whose hostname is `name`, or whose name differs from it only by a DNS suffix or in letter case.
    pub fn lookalikes(&self, name: &str) -> Vec<&str> {
        let name = name.to_ascii_lowercase();
        let hosts = self.by_hostname.range((name.as_str().into(), "".into())..).take_while(|(host, _)| **host == name);

        let ends = name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]);
        let shorter = ends.filter_map(|end| self.by_name.get_key_value(&name[..end]));

        // In ASCII the slash follows the dot.
        let (first, past) = (format!("{name}."), format!("{name}/"));
        let longer = self.by_name.range::<str, _>((Bound::Included(&*first), Bound::Excluded(&*past)));

        hosts.map(|(_, node)| &**node).chain(shorter.chain(longer).map(|(node, _)| &**node)).collect()
    }
}
