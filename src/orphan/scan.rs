//! Compares objects with Nodes.

use std::{collections::HashSet, sync::Arc, time::Duration};

use jiff::Timestamp;

use super::{
    lease::{Leases, StrayLeases},
    nodes::Nodes,
    object::Object,
    rule::Kind,
    verdict::{Finding, Judge},
};

/// What was read of one kind.
pub struct View {
    pub kind: Arc<Kind>,
    pub objects: Vec<Object>,
    /// Objects from outside the selection. They are never judged, and only show which Nodes have one.
    pub witnesses: Vec<Object>,
}

impl View {
    pub fn new(kind: Arc<Kind>, objects: Vec<Object>) -> Self {
        View { kind, objects, witnesses: Vec::new() }
    }

    /// The live Nodes that have an object under their own name.
    pub fn supplied<'a>(&'a self, nodes: &Nodes) -> HashSet<&'a str> {
        self.objects
            .iter()
            .chain(&self.witnesses)
            .filter_map(Object::node)
            .filter(|node| nodes.contains(node))
            .collect()
    }

    /// The names, of those that `filter` admits, that are no Node's.
    pub fn missing_nodes(&self, nodes: &Nodes, filter: &Filter) -> Vec<&str> {
        let named = self.objects.iter().filter_map(Object::node);
        named.filter(|node| filter.admits_node(Some(node)) && !nodes.contains(node)).collect()
    }
}

/// Narrows the objects, never the Nodes.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty for every node.
    pub nodes: HashSet<Box<str>>,
    pub older_than: Option<Duration>,
}

impl Filter {
    pub fn admits(&self, node: Option<&str>, created: Option<Timestamp>, now: Timestamp) -> bool {
        let age = created.and_then(|created| Duration::try_from(now.duration_since(created)).ok());
        self.admits_node(node) && self.older_than.is_none_or(|least| age.unwrap_or_default() >= least)
    }

    fn admits_node(&self, node: Option<&str>) -> bool {
        self.nodes.is_empty() || node.is_some_and(|node| self.nodes.contains(node))
    }
}

/// What the objects of a kind say of its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    NoObjects,
    MatchesNoNode,
    Matches,
}

#[derive(Debug)]
pub struct Scan {
    findings: Vec<Arc<Finding>>,
    pub(super) kinds: Vec<(Arc<Kind>, Fit)>,
    /// The kind of each object of the live Nodes that the filter names.
    pub of_named_nodes: Vec<(Box<str>, Arc<Kind>)>,
    /// How many objects passed the filter, with or without a Node.
    pub examined: usize,
    pub filtered_out: usize,
    /// By the server's clock.
    pub time: Timestamp,
}

impl Scan {
    pub fn new(views: Vec<View>, nodes: &Nodes, leases: &Leases, filter: &Filter, now: Timestamp) -> Self {
        let mut scan = Scan {
            findings: Vec::new(),
            kinds: Vec::new(),
            of_named_nodes: Vec::new(),
            examined: 0,
            filtered_out: 0,
            time: now,
        };
        let leases = &StrayLeases::among(leases, nodes);
        for view in views {
            let supplied = view.supplied(nodes);
            let fit = match (supplied.is_empty(), view.objects.is_empty()) {
                (false, _) => Fit::Matches,
                (true, false) => Fit::MatchesNoNode,
                (true, true) => Fit::NoObjects,
            };
            scan.kinds.push((view.kind.clone(), fit));

            let judge = Judge { nodes, supplied: &supplied, leases, now };
            for object in &view.objects {
                let named = object.node().filter(|node| filter.nodes.contains(*node) && nodes.contains(node));
                scan.of_named_nodes.extend(named.map(|node| (node.into(), view.kind.clone())));
                if !filter.admits(object.node(), object.created, now) {
                    scan.filtered_out += 1;
                    continue;
                }
                scan.examined += 1;
                if !object.has_node_in(nodes) {
                    scan.findings.push(Arc::new(judge.judge(object.clone())));
                }
            }
        }
        scan.findings.sort_unstable_by(|a, b| order(&a.object).cmp(&order(&b.object)));
        scan
    }

    /// Sorted by kind, namespace and name.
    pub fn findings(&self) -> &[Arc<Finding>] {
        &self.findings
    }

    /// The kinds that were read.
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Kind>> {
        self.kinds.iter().map(|(kind, _)| kind)
    }
}

fn order(object: &Object) -> impl Ord {
    (&object.kind.name, &object.kind.rule.group, &object.namespace, &object.name)
}
