//! Compares objects with the Nodes and Leases that were read after them.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use jiff::Timestamp;

use super::{
    lease::Leases,
    nodes::{Names, Node, Nodes},
    object::Object,
    rule::{Kind, Rule},
    verdict::Finding,
    view::{Filter, View},
};
use crate::clock::{Dated, Moment};

/// Everything that can show that an object's node is alive.
pub struct SignsOfLife {
    /// Every Node of the cluster. One that was left out would make orphans of its objects.
    pub nodes: Dated<Arc<Nodes>>,
    pub leases: Dated<Leases>,
}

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
    /// For each rule with findings, the Nodes that have an object under their own name.
    supplied: Arc<BTreeMap<Rule, Names>>,
    fits: Fits,
    pub kinds: Vec<Arc<Kind>>,
    /// The objects that belong to a live Node, and that the filter holds all the same.
    pub of_live_nodes: Vec<Object>,
    /// The missing nodes that have objects, but which the filter does not name.
    pub unnamed_nodes: Nodes,
    /// How many objects passed the filter, with or without a Node.
    pub examined: usize,
    pub filtered_out: usize,
}

impl Evidence {
    /// `fits` is what earlier reads have shown of the rules.
    pub fn new(views: Vec<View>, signs: SignsOfLife, filter: &Filter, mut fits: Fits) -> Result<Self, OutOfOrder> {
        let (nodes, leases) = (&signs.nodes.value, &signs.leases.value);
        let (mut findings, mut kinds, mut of_live_nodes, mut all_supplied) = (vec![], vec![], vec![], BTreeMap::new());
        let (mut unnamed_nodes, mut examined, mut filtered_out) = (Nodes::default(), 0, 0);
        for view in views {
            let (supplied, rule, found_before) = (view.supplied(nodes), &view.kind.rule, findings.len());
            let fit = if view.objects.is_empty() { Fit::NoObjects } else { Fit::MatchesNoNode };
            let known = fits.entry(rule.clone()).or_insert(fit);
            *known = if supplied.is_empty() { fit.max(*known) } else { Fit::Matches };
            // What a rule finds in another place than the catalogue's does not show that a Node has its object.
            let supplied = if rule.overruled_source().is_none() { supplied } else { Names::new() };
            kinds.push(view.kind.clone());
            (examined, filtered_out) = (examined + view.admitted, filtered_out + view.filtered_out);
            for object in &view.objects {
                signs.require_since(view.received)?;
                of_live_nodes.extend((filter.holds(object) && object.has_node_in(nodes)).then(|| object.clone()));
                if !filter.admits(object.node(), object.created, leases.time) {
                    if let Some(node) =
                        object.node().filter(|node| !filter.nodes.contains(*node) && !nodes.contains(node))
                    {
                        unnamed_nodes.set(node, Some(Node::new(node, None)));
                    }
                    filtered_out += 1;
                    continue;
                }
                examined += 1;
                if !object.has_node_in(nodes) {
                    findings.push(Arc::new(Finding::new(object.clone(), &supplied, nodes, leases)));
                }
            }
            all_supplied.extend((findings.len() > found_before).then(|| (rule.clone(), supplied)));
        }
        findings.sort_unstable_by(|a, b| order(a.object()).cmp(&order(b.object())));
        let supplied = Arc::new(all_supplied);
        Ok(Evidence { signs, findings, supplied, fits, kinds, of_live_nodes, unnamed_nodes, examined, filtered_out })
    }

    /// Judges the same objects against newer Nodes and Leases. An object whose Node has returned has no finding.
    pub fn renewed(&self, signs: SignsOfLife) -> Result<Self, OutOfOrder> {
        signs.require_since(self.as_of().instant)?;
        let (nodes, leases) = (&signs.nodes.value, &signs.leases.value);
        let remaining =
            self.findings.iter().map(|finding| finding.object()).filter(|object| !object.has_node_in(nodes));
        let judge = |object: &Object| Finding::new(object.clone(), &self.supplied[&object.kind.rule], nodes, leases);
        let (findings, supplied) = (remaining.map(judge).map(Arc::new).collect(), self.supplied.clone());
        let (fits, kinds, of_live_nodes) = (self.fits.clone(), self.kinds.clone(), self.of_live_nodes.clone());
        Ok(Evidence {
            signs,
            findings,
            supplied,
            fits,
            kinds,
            of_live_nodes,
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

impl SignsOfLife {
    fn as_of(&self) -> Moment {
        self.nodes.as_of.min(self.leases.as_of)
    }

    fn require_since(&self, time: Instant) -> Result<(), OutOfOrder> {
        if self.as_of().instant >= time { Ok(()) } else { Err(OutOfOrder) }
    }
}

/// The Nodes or the Leases were read before the objects, and so they prove nothing.
#[derive(Debug)]
pub struct OutOfOrder;

fn order(object: &Object) -> impl Ord {
    (&object.kind.name, &object.kind.rule.group, &object.namespace, &object.name)
}
