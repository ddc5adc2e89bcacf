//! Finds the Nodes that meet a selector.

use std::collections::{HashMap, HashSet};

use super::{
    objects::{HOSTNAME, Node},
    selector::{Requirement, Selector, Term},
    snapshot::Snapshot,
};

/// What becomes of a selector's `matchFields`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    Matched,
    /// The scheduler compares a volume with a Node that has labels and no name, so it passes over them there.
    Ignored,
}

/// The Nodes, indexed by label, since trying 10,000 volumes on each of 5,000 Nodes takes seconds.
pub struct NodeIndex<'a> {
    pub all: &'a [Node],
    by_name: HashMap<&'a str, &'a Node>,
    /// This has only the hostname, and the keys that some selector uses.
    pub by_label: HashMap<(&'a str, &'a str), Vec<&'a Node>>,
}

impl<'a> NodeIndex<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let selectors = (snapshot.volumes.iter().map(|volume| &volume.selector))
            .chain(snapshot.capacities.iter().map(|capacity| &capacity.selector))
            .chain(snapshot.devices.iter().map(|device| &device.selector))
            .chain(snapshot.pods.iter().map(|pod| &pod.selector));
        let mut keys: HashSet<&str> = selectors.flat_map(Selector::labels).map(|label| &*label.key).collect();
        keys.insert(HOSTNAME);

        let mut by_label = HashMap::<_, Vec<_>>::new();
        for node in &snapshot.nodes {
            for label in node.labels.iter().filter(|label| keys.contains(&*label.key)) {
                by_label.entry((&*label.key, &*label.value)).or_default().push(node);
            }
        }
        let by_name = snapshot.nodes.iter().map(|node| (node.name(), node)).collect();
        NodeIndex { all: &snapshot.nodes, by_name, by_label }
    }

    pub fn get(&self, name: &str) -> Option<&'a Node> {
        self.by_name.get(name).copied()
    }

    pub fn is_ready(&self, name: &str) -> bool {
        self.get(name).is_some_and(Node::is_ready)
    }

    pub fn labelled(&self, key: &'a str, value: &'a str) -> &[&'a Node] {
        self.by_label.get(&(key, value)).map_or(&[], Vec::as_slice)
    }

    /// The set is lazy, because most callers need only one of its Nodes. A Node that meets two terms comes twice.
    pub fn meeting(&self, selector: &'a Selector, fields: Fields) -> impl Iterator<Item = &'a Node> {
        let meeting_term = move |term| self.candidates(term, fields).filter(move |node| meets(term, node, fields));
        selector.terms.iter().flat_map(meeting_term)
    }

    /// At least the Nodes that meet `term`: those of its shortest list.
    fn candidates(&self, term: &'a Term, fields: Fields) -> Box<dyn Iterator<Item = &'a Node> + '_> {
        if let Some(list) = term.names.iter().find(|names| names.is_list() && fields == Fields::Matched) {
            return Box::new(list.values.iter().filter_map(|name| self.get(name)));
        }
        let groups = |list: &'a Requirement| list.values.iter().map(|value| self.labelled(&list.key, value));
        let lists = term.labels.iter().filter(|label| label.is_list());
        match lists.min_by_key(|list| groups(list).map(<[_]>::len).sum::<usize>()) {
            Some(list) => Box::new(groups(list).flatten().copied()),
            None => Box::new(self.all.iter()),
        }
    }
}

pub fn admits(selector: &Selector, node: &Node, fields: Fields) -> bool {
    selector.terms.iter().any(|term| meets(term, node, fields))
}

/// The labels that `node` would need, to meet the term that it comes closest to.
pub fn unmet_labels<'a>(selector: &'a Selector, node: &Node) -> Vec<&'a Requirement> {
    let unmet = |term: &'a Term| Vec::from_iter(term.labels.iter().filter(|label| !has_label(node, label)));
    selector.terms.iter().map(unmet).min_by_key(Vec::len).unwrap_or_default()
}

fn meets(term: &Term, node: &Node, fields: Fields) -> bool {
    let has_name = fields == Fields::Ignored || term.names.iter().all(|names| names.holds_for(Some(node.name())));
    has_name && term.labels.iter().all(|label| has_label(node, label))
}

fn has_label(node: &Node, label: &Requirement) -> bool {
    label.holds_for(node.label(&label.key))
}
