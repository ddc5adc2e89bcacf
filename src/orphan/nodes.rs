//! A set of Nodes, which can be searched by every name that they go by.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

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
    /// Each alias, with the name of its Node.
    by_alias: BTreeSet<(Arc<str>, Arc<str>)>,
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let by_name: BTreeMap<_, _> = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
        Nodes { by_alias: by_name.values().flat_map(alias_keys).collect(), by_name }
    }
}

impl Nodes {
    /// Puts `node` in the place of any Node called `name`, or else only takes that one out.
    pub fn set(&mut self, name: &str, node: Option<Node>) {
        for key in self.by_name.remove(name).iter().flat_map(alias_keys) {
            self.by_alias.remove(&key);
        }
        self.by_alias.extend(node.iter().flat_map(alias_keys));
        self.by_name.extend(node.map(|node| (node.name.clone(), node)));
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
        let name = name.to_ascii_lowercase();
        let between =
            |first: &str, past: String| self.by_alias.range((first.into(), "".into())..(past.into(), "".into()));
        let ends = name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]);
        let same_or_shorter = ends.flat_map(|end| between(&name[..end], format!("{}\0", &name[..end])));
        // In ASCII the slash follows the dot.
        let longer = between(&format!("{name}."), format!("{name}/"));
        same_or_shorter.chain(longer).filter_map(|(_, node)| self.get(node)).collect()
    }
}

fn alias_keys(node: &Node) -> impl Iterator<Item = (Arc<str>, Arc<str>)> {
    node.aliases().map(|alias| (alias.clone(), node.name.clone()))
}
