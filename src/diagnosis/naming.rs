//! Finds the nodes that a selector names. A zone or a pool is no node, and a CSI driver has a label key of its own.

use std::collections::{BTreeSet, HashMap};

use super::{
    node_sets::NodeIndex,
    objects::HOSTNAME,
    selector::{Requirement, Selector},
    snapshot::Snapshot,
};
use crate::names::{are_similar, short_name};

/// How the keys end that drivers use for a node, as in `topology.topolvm.io/node` and `openebs.io/nodename`.
const NODE_WORDS: [&str; 5] = ["node", "nodename", "node-name", "hostname", "host"];
/// These keys name a group of nodes, even where the group has one member and goes by its name.
const GROUP_WORDS: [&str; 3] = ["zone", "region", "rack"];

pub struct Naming<'a> {
    /// The names that are no Node's, and that some object gives for its node outright and not through a selector.
    pub departed: BTreeSet<&'a str>,
    departed_by_short_name: HashMap<String, Vec<&'a str>>,
    /// For each key that a Node has, whether its values tell Nodes apart and at least one is its Node's own name.
    identifies: HashMap<&'a str, bool>,
}

/// The nodes that one selector names, whether or not they exist.
#[derive(Clone, Default)]
pub struct Named<'a> {
    pub nodes: BTreeSet<&'a str>,
    /// Whether a term admits Nodes without naming them.
    pub is_open: bool,
    /// Each missing node that the selector knows by its hostname, with that hostname.
    pub hostnames: Vec<(&'a str, &'a str)>,
}

/// What has the selector. That decides what is made of a key which no Node has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// The driver's last node may be the one that died, so the key is judged by how it ends.
    Storage,
    /// The key is more likely that of a pool which is scaled to zero.
    Pod,
}

impl<'a> Naming<'a> {
    pub fn new(snapshot: &'a Snapshot, nodes: &NodeIndex<'a>) -> Self {
        let without_volume = snapshot.claims.iter().filter(|claim| claim.volume.is_none() || claim.is_lost);
        let outright = (snapshot.catalogued.iter().map(|catalogued| &*catalogued.node))
            .chain(without_volume.filter_map(|claim| claim.selected_node.as_deref()))
            .chain(snapshot.pods.iter().filter_map(|pod| pod.node.as_deref()))
            .chain(snapshot.attachments.iter().map(|attachment| &*attachment.node))
            .chain(snapshot.volumes.iter().filter_map(|volume| volume.given_up_with.as_deref()))
            .chain(snapshot.volumes.iter().filter_map(|volume| Some(&*volume.memo.as_ref()?.node)));
        let departed: BTreeSet<&str> = outright.filter(|name| nodes.get(name).is_none()).collect();
        let mut departed_by_short_name = HashMap::<_, Vec<_>>::new();
        for &name in &departed {
            departed_by_short_name.entry(short_name(name)).or_default().push(name);
        }

        let mut identifies = HashMap::new();
        for (&(key, value), having) in &nodes.by_label {
            let mut own_names = having.iter().flat_map(|node| [Some(node.name()), node.hostname()]).flatten();
            *identifies.entry(key).or_default() |= own_names.any(|name| are_similar(name, value));
        }
        for (&(key, _), _) in nodes.by_label.iter().filter(|(_, having)| having.len() > 1) {
            identifies.insert(key, false);
        }
        Naming { departed, departed_by_short_name, identifies }
    }

    pub fn named_by(&self, selector: &'a Selector, holder: Holder, nodes: &NodeIndex<'a>) -> Named<'a> {
        let mut named = Named::default();
        for term in &selector.terms {
            let mut is_closed = false;
            for list in term.names.iter().filter(|names| names.is_list()) {
                named.nodes.extend(list.values.iter().map(|name| &**name));
                is_closed = true;
            }
            for list in term.labels.iter().filter(|label| self.lists_nodes(label, holder)) {
                for value in list.values.iter().filter(|value| !value.is_empty()) {
                    let node = self.node_called(&list.key, value, nodes);
                    if node != &**value && nodes.get(node).is_none() {
                        named.hostnames.push((node, value));
                    }
                    named.nodes.insert(node);
                    is_closed = true;
                }
            }
            named.is_open |= !is_closed;
        }
        named
    }

    /// Whether each value of `label` stands for one node.
    pub fn lists_nodes(&self, label: &Requirement, holder: Holder) -> bool {
        if !label.is_list() || names_a_group(label) {
            return false;
        }
        let by_ending = || holder == Holder::Storage && NODE_WORDS.contains(&&*last_word(&label.key));
        &*label.key == HOSTNAME
            || self.identifies.get(&*label.key).copied().unwrap_or_else(by_ending)
            || label.values.iter().all(|value| self.departed.contains(&**value))
    }

    pub fn is_on_a_node(&self, key: &str) -> bool {
        self.identifies.contains_key(key)
    }

    /// The name of the node that a label's `value` means.
    fn node_called(&self, key: &'a str, value: &'a str, nodes: &NodeIndex<'a>) -> &'a str {
        if let [node] = nodes.labelled(key, value) {
            return node.name();
        }
        if nodes.get(value).is_some() || self.departed.contains(value) {
            return value;
        }
        if let Some(node) = nodes.labelled(HOSTNAME, value).first() {
            return node.name();
        }
        // A missing node's hostname went with its Node, so a similar name stands in, if there is just one.
        let namesakes = self.departed_by_short_name.get(&short_name(value)).into_iter().flatten();
        let mut similar = namesakes.filter(|name| are_similar(name, value));
        match (similar.next(), similar.next()) {
            (Some(name), None) => name,
            _ => value,
        }
    }
}

/// Whether `label` is about a zone, a role or the like, and cannot be about one node.
pub fn names_a_group(label: &Requirement) -> bool {
    let is_truth = |value: &str| value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false");
    GROUP_WORDS.contains(&&*last_word(&label.key))
        || label.key.starts_with("node-role.")
        || label.values.iter().any(|value| is_truth(value))
}

fn last_word(key: &str) -> String {
    key.rsplit(['/', '.']).next().unwrap_or(key).to_ascii_lowercase()
}
