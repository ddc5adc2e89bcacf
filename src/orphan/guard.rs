//! Holds deletes back when the view of the cluster, or a rule, is probably wrong.
//!
//! A large share of orphans is no sign of that, since a first clean-up can be 98% orphans.

use std::{fmt, sync::Arc};

use super::{
    catalog::Policy,
    evidence::{Evidence, Fit},
    object::Object,
    rule::Rule,
    verdict::{Finding, Status},
};
use crate::clock::Moment;

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Guard {
    NoNodes,
    MatchesNoNode(Rule),
    ContradictsBuiltIn(Rule),
    GuardedKind(Rule),
}

impl Guard {
    /// The flags that lift this guard.
    pub fn remedy(&self) -> String {
        self.rule().map_or("--allow-all".into(), |rule| format!("--trust-rule {rule} or --allow-all"))
    }

    /// The rule that this guard holds back, or `None` if it holds back every kind.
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
            Self::MatchesNoNode(rule) if rule.entry.is_some() && rule.overruled_source().is_none() => {
                write!(f, "no object of {rule} matches a live Node, so its --rule cannot be checked in this cluster")
            }
            Self::MatchesNoNode(rule) => {
                write!(f, "no object of {rule} matches a live Node, so its --rule is probably wrong")
            }
            Self::ContradictsBuiltIn(rule) => {
                let known = rule.overruled_source().unwrap_or(&rule.source);
                let remedy = if rule.is_vouched_for() { "; use --kinds, or that place" } else { "" };
                write!(f, "{rule} has its node at {known}, and not where this --rule says{remedy}")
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
    /// The resources that `--trust-rule` names, as `PLURAL.GROUP`.
    pub trusted: Vec<String>,
}

impl Overrides {
    pub fn lift(&self, rule: Option<&Rule>) -> bool {
        self.allow_all || rule.is_some_and(|rule| self.trusted.contains(&rule.to_string()))
    }
}

/// The guards as they stand on one piece of evidence.
pub struct Guards<'a> {
    pub evidence: &'a Evidence,
    pub overrides: &'a Overrides,
}

impl Guards<'_> {
    /// Every guard whose condition is met, including those that the user has overridden.
    pub fn tripped(&self) -> Vec<Guard> {
        if self.evidence.nodes().count() == 0 {
            return vec![Guard::NoNodes];
        }
        let mut tripped = Vec::new();
        for (rule, fit) in self.evidence.fits() {
            if !rule.is_explicit() {
                continue;
            }
            if rule.risk(Policy::Guarded).is_some() {
                tripped.push(Guard::GuardedKind(rule.clone()));
            }
            if rule.overruled_source().is_some() {
                tripped.push(Guard::ContradictsBuiltIn(rule.clone()));
            }
            if *fit == Fit::MatchesNoNode {
                tripped.push(Guard::MatchesNoNode(rule.clone()));
            }
        }
        tripped
    }

    /// The guards that hold deletes back.
    pub fn holding(&self) -> Vec<Guard> {
        self.tripped().into_iter().filter(|guard| !self.overrides.lift(guard.rule())).collect()
    }

    /// Permits the delete of each `Orphaned` finding that no guard holds back.
    pub fn permit(&self) -> Vec<Orphan> {
        let holding = self.holding();
        let as_of = self.evidence.as_of();
        let visible_node = self.evidence.nodes().names().next();
        let mut orphans = Vec::new();
        for finding in self.evidence.findings() {
            let rule = &finding.object().kind.rule;
            let is_held = holding.iter().any(|guard| guard.rule().is_none_or(|held| held == rule));
            if finding.status() == Status::Orphaned && !is_held {
                orphans.push(Orphan { finding: finding.clone(), as_of, visible_node: visible_node.cloned() });
            }
        }
        orphans
    }
}

/// Permission to delete one object. Only [`Guards::permit`] can make one.
#[derive(Clone, Debug)]
pub struct Orphan {
    finding: Arc<Finding>,
    as_of: Moment,
    visible_node: Option<Arc<str>>,
}

impl Orphan {
    pub fn finding(&self) -> &Arc<Finding> {
        &self.finding
    }

    pub fn object(&self) -> &Object {
        self.finding.object()
    }

    /// The name of the missing Node. An object that names none is never `Orphaned`.
    pub fn node(&self) -> &str {
        self.object().node().unwrap_or_default()
    }

    /// When the Nodes and Leases that the permission rests on were read.
    pub fn as_of(&self) -> Moment {
        self.as_of
    }

    /// Any one Node that the user can see, for finding out whether the user may get Nodes at all.
    pub fn visible_node(&self) -> Option<&str> {
        self.visible_node.as_deref()
    }
}
