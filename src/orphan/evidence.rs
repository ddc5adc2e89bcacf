//! Compares objects with the Nodes and Leases that were read after them.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use super::{
    lease::Leases,
    nodes::{Names, Nodes},
    object::Object,
    ownership::possible_owners,
    rule::{Kind, Rule},
    signs::{OutOfOrder, SignsOfLife},
    verdict::Finding,
    view::{Filter, View},
};
use crate::clock::Moment;

/// What the objects of a kind say of its rule. A later variant says more than an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    NoObjects,
    MatchesNoNode,
    Matches,
}

pub type Fits = BTreeMap<Rule, Fit>;

/// The result of a read in the safe order, and the only source of [`Finding`]s.
///
/// A Node exists before its objects do. So a Node that joins during a scan is among the Nodes whenever one of its
/// objects was seen, provided that the Nodes were read second.
pub struct Evidence {
    signs: SignsOfLife,
    findings: Vec<Arc<Finding>>,
    fits: Fits,
    pub kinds: Vec<Arc<Kind>>,
    /// The objects that belong to a live Node, and that the filter holds all the same.
    pub of_live_nodes: Vec<Arc<Object>>,
    /// The missing nodes that have objects, but which the filter does not name.
    pub unnamed_nodes: Vec<Arc<str>>,
    /// How many objects passed the filter, with or without a Node.
    pub examined: usize,
    pub filtered_out: usize,
}

impl Evidence {
    /// `fits` is what earlier reads have shown of the rules.
    pub fn new(views: Vec<View>, signs: SignsOfLife, filter: &Filter, fits: Fits) -> Result<Self, OutOfOrder> {
        let mut evidence = Evidence {
            signs,
            findings: Vec::new(),
            fits,
            kinds: Vec::new(),
            of_live_nodes: Vec::new(),
            unnamed_nodes: Vec::new(),
            examined: 0,
            filtered_out: 0,
        };
        for view in views {
            if !view.objects.is_empty() {
                evidence.signs.require_since(view.received)?;
            }
            evidence.add_view(view, filter);
        }
        evidence.findings.sort_unstable_by(|one, other| order(one.object()).cmp(&order(other.object())));
        Ok(evidence)
    }

    fn add_view(&mut self, view: View, filter: &Filter) {
        let supplied = view.supplied(self.nodes());
        let fit = if !supplied.is_empty() {
            Fit::Matches
        } else if view.has_objects() {
            Fit::MatchesNoNode
        } else {
            Fit::NoObjects
        };
        let known = self.fits.entry(view.kind.rule.clone()).or_insert(fit);
        *known = fit.max(*known);

        self.kinds.push(view.kind);
        self.examined += view.admitted;
        self.filtered_out += view.filtered_out;
        for node in view.other_nodes {
            if !self.nodes().contains(&node) {
                self.unnamed_nodes.push(node);
            }
        }
        for object in view.objects {
            self.add_object(object, &supplied, filter);
        }
    }

    fn add_object(&mut self, object: Arc<Object>, supplied: &Names, filter: &Filter) {
        let has_node = object.has_node_in(self.nodes());
        if has_node && filter.holds(&object) {
            self.of_live_nodes.push(object.clone());
        }
        if !filter.admits(object.node(), object.created, self.time()) {
            self.filtered_out += 1;
            return;
        }
        self.examined += 1;
        if !has_node {
            self.findings.push(Arc::new(Finding::new(object, supplied, &self.signs)));
        }
    }

    /// The kinds with an object that is an orphan only if one of `nodes` was renamed.
    pub fn kinds_that_rest_on_a_rename(&self, nodes: &Nodes) -> Vec<Arc<Kind>> {
        let mut kinds = Vec::new();
        for finding in &self.findings {
            let object = finding.object();
            let may_be_owned = !object.has_node_in(nodes) && possible_owners(nodes, object).next().is_some();
            if may_be_owned && object.kind.shows_renames() && !kinds.contains(&object.kind) {
                kinds.push(object.kind.clone());
            }
        }
        kinds
    }

    /// Judges the same objects against newer Nodes and Leases. An object whose Node has returned has no finding.
    ///
    /// `supplied` has, by a new read, the Nodes with an object under their own name. Where it lacks a rule, no Node
    /// counts as renamed.
    pub fn renewed(&self, signs: SignsOfLife, supplied: &BTreeMap<Rule, Names>) -> Result<Self, OutOfOrder> {
        signs.require_since(self.as_of().instant)?;
        let nobody = Names::new();
        let mut findings = Vec::new();
        for finding in &self.findings {
            let object = finding.object();
            if !object.has_node_in(&signs.nodes.value) {
                let supplied = supplied.get(&object.kind.rule).unwrap_or(&nobody);
                findings.push(Arc::new(finding.judged_again(supplied, &signs)));
            }
        }
        Ok(Evidence {
            signs,
            findings,
            fits: self.fits.clone(),
            kinds: self.kinds.clone(),
            of_live_nodes: self.of_live_nodes.clone(),
            unnamed_nodes: self.unnamed_nodes.clone(),
            ..*self
        })
    }

    /// The objects without a Node, sorted by kind, namespace and name.
    pub fn findings(&self) -> &[Arc<Finding>] {
        &self.findings
    }

    pub fn nodes(&self) -> &Nodes {
        &self.signs.nodes.value
    }

    pub fn leases(&self) -> &Leases {
        &self.signs.leases.value
    }

    pub fn fits(&self) -> &Fits {
        &self.fits
    }

    /// The moment before which no change to a Node or a Lease has been missed.
    pub fn as_of(&self) -> Moment {
        self.signs.as_of()
    }

    /// The server's time when the Leases were read.
    pub fn time(&self) -> Timestamp {
        self.leases().time
    }
}

fn order(object: &Object) -> impl Ord {
    (&object.kind.name, &object.kind.rule.group, &object.namespace, &object.name)
}
