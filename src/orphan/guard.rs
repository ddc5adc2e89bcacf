//! Holds deletes back when the view of the cluster, or a rule, is probably wrong.
//!
//! A large share of orphans is no such sign: a first clean-up can be 98% orphans.

use std::{fmt, sync::Arc};

use super::{
    catalog::Policy,
    nodes::Nodes,
    object::Object,
    rule::Rule,
    scan::{Fit, Scan},
    source::NodeSource,
    verdict::{Finding, Status},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    NoNodes,
    MatchesNoNode(Rule),
    ContradictsBuiltIn(Rule),
    GuardedKind(Rule),
}

impl Guard {
    pub fn name(&self) -> &'static str {
        match self {
            Self::NoNodes => "NoNodes",
            Self::MatchesNoNode(_) => "MatchesNoNode",
            Self::ContradictsBuiltIn(_) => "ContradictsBuiltIn",
            Self::GuardedKind(_) => "GuardedKind",
        }
    }

    /// The flags that lift it.
    pub fn remedy(&self) -> String {
        self.rule().map_or("--allow-all".into(), |rule| format!("--trust-rule {rule} or --allow-all"))
    }

    /// `None` where it holds every kind.
    pub fn rule(&self) -> Option<&Rule> {
        match self {
            Self::NoNodes => None,
            Self::MatchesNoNode(rule) | Self::ContradictsBuiltIn(rule) | Self::GuardedKind(rule) => Some(rule),
        }
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoNodes => {
                write!(f, "no Nodes are visible, so this may be the wrong cluster or a filtered view of it")
            }
            Self::MatchesNoNode(rule) => {
                write!(f, "no object of {rule} matches a live Node, so its --rule is probably wrong")
            }
            Self::ContradictsBuiltIn(rule) => {
                let known = rule.overruled_source().unwrap_or(&rule.source);
                write!(f, "{rule} has its node at {known}, and not where this --rule says; use --kinds, or that place")
            }
            Self::GuardedKind(rule) => {
                write!(f, "a --rule on {rule} is not safe: {}", rule.risk(Policy::Guarded).unwrap_or_default())
            }
        }
    }
}

/// The guards that the user has lifted.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub allow_all: bool,
    /// As `PLURAL.GROUP`.
    pub trusted: Vec<String>,
}

impl Overrides {
    fn lift(&self, rule: Option<&Rule>) -> bool {
        self.allow_all || rule.is_some_and(|rule| self.trusted.contains(&rule.to_string()))
    }
}

/// All that the guards go by. Every command asks this, and only this grants an [`Orphan`].
#[derive(Debug)]
pub struct Guards {
    overrides: Overrides,
    no_nodes: bool,
    rules: Vec<(Rule, Fit)>,
}

impl Guards {
    pub fn new(rules: &[Rule], overrides: Overrides) -> Self {
        let rules = rules.iter().filter(|rule| rule.is_explicit()).map(|rule| (rule.clone(), Fit::NoObjects)).collect();
        Guards { overrides, no_nodes: false, rules }
    }

    /// A scan of the whole cluster replaces what was known of its kinds.
    pub fn swept(&mut self, scan: &Scan, nodes: &Nodes) {
        self.learn(scan, |_, fit| fit);
        self.count(nodes);
    }

    /// A scan of some nodes only adds to it.
    pub fn rechecked(&mut self, scan: &Scan) {
        self.learn(scan, Fit::max);
    }

    pub fn count(&mut self, nodes: &Nodes) {
        self.no_nodes = nodes.count() == 0;
    }

    fn learn(&mut self, scan: &Scan, merge: fn(Fit, Fit) -> Fit) {
        for (rule, known) in &mut self.rules {
            if let Some(&(_, fit)) = scan.kinds.iter().find(|(kind, _)| kind.rule == *rule) {
                *known = merge(*known, fit);
            }
        }
    }

    /// The rules that would be held unless an object is found that matches a live Node.
    pub fn unproven(&self) -> Vec<Rule> {
        let unproven = self.rules.iter().filter(|(rule, fit)| *fit != Fit::Matches && !self.overrides.lift(Some(rule)));
        unproven.map(|(rule, _)| rule.clone()).collect()
    }

    /// With those that the user has lifted.
    pub fn tripped(&self) -> Vec<Guard> {
        if self.no_nodes {
            return vec![Guard::NoNodes];
        }
        let guards = |(rule, fit): &(Rule, Fit)| {
            [
                rule.risk(Policy::Guarded).map(|_| Guard::GuardedKind(rule.clone())),
                contradicts_catalog(rule).then(|| Guard::ContradictsBuiltIn(rule.clone())),
                (*fit == Fit::MatchesNoNode).then(|| Guard::MatchesNoNode(rule.clone())),
            ]
        };
        self.rules.iter().flat_map(guards).flatten().collect()
    }

    pub fn holding(&self) -> Vec<Guard> {
        self.tripped().into_iter().filter(|guard| !self.overrides.lift(guard.rule())).collect()
    }

    pub fn permit(&self, finding: &Arc<Finding>) -> Option<Orphan> {
        let rule = &finding.object.kind.rule;
        let held = self.holding().iter().any(|guard| guard.rule().is_none_or(|held| held == rule));
        let node = finding.object.node().filter(|_| finding.status == Status::Orphaned && !held)?;
        Some(Orphan { node: node.into(), finding: finding.clone() })
    }
}

fn contradicts_catalog(rule: &Rule) -> bool {
    rule.entry.filter(|_| rule.overruled_source().is_some()).is_some_and(|entry| match rule.source {
        // Many kinds carry their node in a label as well, and rules written before their entry rely on that.
        NodeSource::Label(_) => entry.in_all,
        NodeSource::Name | NodeSource::Field(_) => true,
    })
}

/// Leave to delete one object.
#[derive(Clone, Debug)]
pub struct Orphan {
    finding: Arc<Finding>,
    node: Box<str>,
}

impl Orphan {
    pub fn finding(&self) -> &Arc<Finding> {
        &self.finding
    }

    pub fn object(&self) -> &Object {
        &self.finding.object
    }

    pub fn node(&self) -> &str {
        &self.node
    }
}
