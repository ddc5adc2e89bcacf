//! Compares objects with Nodes, and guards against a view or a rule that is probably wrong.

use std::{collections::HashSet, fmt, time::Duration};

use jiff::Timestamp;

use super::{Finding, Heartbeats, Nodes, Object, Rule, Status};

/// What was read from the cluster.
pub struct View<'a> {
    pub objects: Vec<Object>,
    pub nodes: &'a Nodes,
    pub heartbeats: &'a Heartbeats,
    /// Rules that a wider view has shown to be sound, where `objects` is only a part of them.
    pub proven: &'a [Rule],
    pub now: Timestamp,
}

/// Narrows the objects, never the Nodes.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty for every node.
    pub nodes: HashSet<String>,
    pub older_than: Option<Duration>,
}

impl Filter {
    fn admits(&self, object: &Object, now: Timestamp) -> bool {
        let age = object.created.and_then(|created| Duration::try_from(now.duration_since(created)).ok());
        (self.nodes.is_empty() || object.node().is_some_and(|node| self.nodes.contains(node)))
            && self.older_than.is_none_or(|least| age.unwrap_or_default() >= least)
    }
}

/// A sign that what looks orphaned is not. A share of orphans is no such sign: a first clean-up can be 98% orphans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    NoNodes,
    MatchesNoNode(Rule),
    ContradictsBuiltIn(Rule),
}

impl Doubt {
    pub fn covers(&self, rule: &Rule) -> bool {
        match self {
            Self::NoNodes => true,
            Self::MatchesNoNode(doubted) | Self::ContradictsBuiltIn(doubted) => doubted == rule,
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoNodes => {
                write!(f, "no Nodes are visible, so this may be the wrong cluster or a filtered view of it")
            }
            Self::ContradictsBuiltIn(rule) => {
                write!(f, "{rule} names its Node in another way than this --rule says; use --kinds")
            }
            Self::MatchesNoNode(rule) => {
                write!(f, "no object of {rule} matches a live Node, so its --rule is probably wrong")
            }
        }
    }
}

#[derive(Debug)]
pub struct Scan {
    findings: Vec<Finding>,
    doubts: Vec<Doubt>,
    examined: usize,
}

impl Scan {
    pub fn new(view: View<'_>, filter: &Filter) -> Self {
        let doubts = doubts(&view);
        let View { mut objects, nodes, heartbeats, now, .. } = view;
        objects.retain(|object| filter.admits(object, now));
        let examined = objects.len();
        objects.retain(|object| !nodes.own(object));
        objects
            .sort_unstable_by(|a, b| (&a.kind.name, &a.namespace, &a.name).cmp(&(&b.kind.name, &b.namespace, &b.name)));
        let findings = objects.into_iter().map(|object| Finding::judge(object, heartbeats, now)).collect();
        Scan { findings, doubts, examined }
    }

    /// Sorted by kind, namespace and name.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    /// How many objects passed the filter, with or without a Node.
    pub fn examined(&self) -> usize {
        self.examined
    }

    pub fn count(&self, status: Status) -> usize {
        self.findings.iter().filter(|finding| finding.status == status).count()
    }

    /// The objects that may be deleted. Those under a doubt are left out unless `allow_all`.
    pub fn orphans(&self, allow_all: bool) -> impl Iterator<Item = Orphan<'_>> {
        self.findings
            .iter()
            .filter(|finding| finding.status == Status::Orphaned)
            .filter(move |finding| {
                allow_all || !self.doubts.iter().any(|doubt| doubt.covers(&finding.object.kind.rule))
            })
            .filter_map(|finding| Some(Orphan { finding, node: finding.object.node()? }))
    }
}

fn doubts(view: &View<'_>) -> Vec<Doubt> {
    if view.nodes.count() == 0 {
        return vec![Doubt::NoNodes];
    }
    let mut seen: Vec<&Rule> = Vec::new();
    let mut proven: Vec<&Rule> = view.proven.iter().collect();
    for object in view.objects.iter().filter(|object| !object.kind.rule.built_in) {
        let rules = if view.nodes.own(object) { &mut proven } else { &mut seen };
        if !rules.contains(&&object.kind.rule) {
            rules.push(&object.kind.rule);
        }
    }
    let doubt = |rule: &Rule| {
        if proven.contains(&rule) {
            rule.contradicts_built_in().then(|| Doubt::ContradictsBuiltIn(rule.clone()))
        } else {
            Some(Doubt::MatchesNoNode(rule.clone()))
        }
    };
    seen.into_iter().filter_map(doubt).collect()
}

/// Leave to delete one object. Only [`Scan::orphans`] grants it.
#[derive(Clone, Copy, Debug)]
pub struct Orphan<'a> {
    finding: &'a Finding,
    node: &'a str,
}

impl<'a> Orphan<'a> {
    pub fn finding(self) -> &'a Finding {
        self.finding
    }

    pub fn object(self) -> &'a Object {
        &self.finding.object
    }

    pub fn node(self) -> &'a str {
        self.node
    }
}
