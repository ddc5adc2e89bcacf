//! Finds the nodes that a selector names. A zone or a pool is no node, and a CSI driver has a label key of its own.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    facts::{Facts, HOSTNAME},
    selector::{Matcher, Selector, Term, choices},
};
use crate::orphan::{Node, Nodes};

/// How the keys end that drivers use for a node, as in `topology.topolvm.io/node` and `openebs.io/nodename`.
const NODE_WORDS: [&str; 5] = ["node", "nodename", "node-name", "hostname", "host"];
/// These keys name a group of nodes, even where the group has one member and goes by its name.
const GROUP_WORDS: [&str; 3] = ["zone", "region", "rack"];

pub struct Ties<'a> {
    pub live: Nodes,
    /// The missing nodes that some object names outright, and not through a selector.
    pub missing: Nodes,
    /// For each key that a Node has, whether its values tell Nodes apart and at least one is its Node's own name.
    identifies: HashMap<&'a str, bool>,
    matcher: Matcher<'a>,
}

/// The nodes that one selector names.
#[derive(Default)]
pub struct Tie<'a> {
    /// Each missing node, with the selector's spelling of it, which may be a hostname.
    pub missing: BTreeSet<(String, &'a str)>,
    pub live: BTreeSet<String>,
    /// Whether a term admits Nodes without naming them.
    pub is_open: bool,
    /// Whether a key that no Node has was taken to name nodes.
    pub is_guess: bool,
}

impl<'a> Ties<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let live = Nodes::from_iter(facts.nodes.iter().map(|node| Node::new(&node.name, node.hostname())));
        let waiting = facts.claims.iter().filter(|claim| claim.volume.is_none());
        let named = (facts.findings.iter().filter_map(|finding| finding.object().node()))
            .chain(waiting.filter_map(|claim| claim.selected_node.as_deref()))
            .chain(facts.pods.iter().filter_map(|pod| pod.node.as_deref()))
            .chain(facts.attachments.iter().map(|attachment| &*attachment.node));
        let missing = named.filter(|name| !live.contains(name)).map(|name| Node::new(name, None)).collect();

        let (mut seen, mut shared, mut identifies) = (HashSet::new(), Vec::new(), HashMap::new());
        for node in &facts.nodes {
            for (key, value) in &node.labels {
                let is_own = live.near(value).iter().any(|near| *near.name == node.name);
                *identifies.entry(&**key).or_default() |= is_own;
                shared.extend((!seen.insert((key, value))).then_some((&**key, false)));
            }
        }
        identifies.extend(shared);
        let matcher = Matcher::new(facts.nodes.iter().map(|node| (&*node.name, &node.labels)));
        Ties { live, missing, identifies, matcher }
    }

    pub fn matches_any(&self, selector: &'a Selector) -> bool {
        self.matcher.matches_any(selector)
    }

    /// The driver's last node may be the one that died, so a key that no Node has is judged by how it ends.
    pub fn of_storage(&self, selector: &'a Selector) -> Tie<'a> {
        self.tie(selector, &NODE_WORDS)
    }

    /// A Pod's key that no Node has is more likely that of a pool which is scaled to zero.
    pub fn of_pod(&self, selector: &'a Selector) -> Tie<'a> {
        self.tie(selector, &[])
    }

    fn tie(&self, selector: &'a Selector, node_words: &[&str]) -> Tie<'a> {
        let mut tie = Tie::default();
        for Term { labels, names } in &selector.terms {
            let names = Vec::from_iter(choices(names).flat_map(|(_, names)| names));
            let labels =
                Vec::from_iter(choices(labels).filter(|(key, values)| self.names_nodes(key, values, node_words)));
            tie.is_guess |= labels.iter().any(|(key, _)| *key != HOSTNAME && !self.identifies.contains_key(key));
            let labels =
                Vec::from_iter(labels.into_iter().flat_map(|(_, values)| values).filter(|value| !value.is_empty()));
            tie.is_open |= names.is_empty() && labels.is_empty();
            let nodes = names.into_iter().map(|name| (name.clone(), name));
            for (node, spelling) in nodes.chain(labels.into_iter().map(|value| (self.node_called(value), value))) {
                if self.live.contains(&node) {
                    tie.live.insert(node);
                } else {
                    tie.missing.insert((node, spelling));
                }
            }
        }
        tie
    }

    fn names_nodes(&self, key: &str, values: &[String], node_words: &[&str]) -> bool {
        let word = key.rsplit(['/', '.']).next().unwrap_or(key).to_ascii_lowercase();
        let by_key = self.identifies.get(key).copied().unwrap_or_else(|| node_words.contains(&&*word));
        let by_values = values.iter().all(|value| self.missing.contains(value));
        let names_a_group = GROUP_WORDS.contains(&&*word)
            || key.starts_with("node-role.")
            || values.iter().any(|value| value.to_ascii_lowercase().parse::<bool>().is_ok());
        key == HOSTNAME || (!names_a_group && (by_key || by_values))
    }

    /// The name of the node that a label's `value` means. A missing node's hostname went with its Node, so a name
    /// that differs only by a DNS suffix stands in, if there is just one.
    fn node_called(&self, value: &str) -> String {
        if self.live.contains(value) || self.missing.contains(value) {
            return value.into();
        }
        let live = self.live.near(value).into_iter().find(|node| node.hostname.as_deref() == Some(value));
        let near = self.missing.near(value);
        let node = live.or(near.first().copied().filter(|_| near.len() == 1));
        node.map_or(value, |node| &node.name).into()
    }
}

impl Tie<'_> {
    pub fn nodes(&self) -> BTreeSet<&str> {
        self.missing_nodes().into_iter().chain(self.live.iter().map(String::as_str)).collect()
    }

    pub fn missing_nodes(&self) -> BTreeSet<&str> {
        self.missing.iter().map(|(node, _)| &**node).collect()
    }
}
