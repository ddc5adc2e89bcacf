//! A node selector, matched as the scheduler does it in `nodeaffinity.go` and `volume/helpers.go` of component-helpers.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{NodeSelector, NodeSelectorRequirement},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};

use crate::orphan::is_label_value;

/// A Node matches if it meets all of any one term. Unlike in the API, a term with no requirements matches every Node.
pub struct Selector {
    pub terms: Box<[Term]>,
}

#[derive(Default)]
pub struct Term {
    pub labels: Box<[Requirement]>,
    /// These are the `matchFields`. The server admits only `metadata.name` as a field.
    pub names: Box<[Requirement]>,
}

#[derive(Clone)]
pub struct Requirement {
    pub key: Box<str>,
    pub operator: Operator,
    /// These are sorted, since there can be thousands.
    pub values: Box<[Box<str>]>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    /// A later Kubernetes may have more operators.
    Unknown,
}

impl Selector {
    /// No selector admits every Node, but an empty term admits none.
    pub fn new(required: Option<NodeSelector>) -> Self {
        Selector::of_pod(required, BTreeMap::new())
    }

    /// A Pod needs both its required affinity and its `nodeSelector`.
    pub fn of_pod(required: Option<NodeSelector>, labels: BTreeMap<String, String>) -> Self {
        let equalities = Vec::from_iter(labels.into_iter().map(Requirement::equality));
        let Some(required) = required else {
            return Selector { terms: [Term { labels: equalities.into(), ..Term::default() }].into() };
        };
        let mut terms = Vec::new();
        for term in required.node_selector_terms {
            let mut labels = Vec::from_iter(term.match_expressions.into_iter().flatten().map(Requirement::from));
            let names = Box::from_iter(term.match_fields.into_iter().flatten().map(Requirement::from));
            let is_empty = labels.is_empty() && names.is_empty();
            if !is_empty && labels.iter().all(Requirement::is_valid) {
                labels.extend_from_slice(&equalities);
                terms.push(Term { labels: labels.into(), names });
            }
        }
        Selector { terms: terms.into() }
    }

    /// A capacity without a topology can be reached from no Node, and one with an empty topology from all.
    pub fn of_capacity(topology: Option<LabelSelector>) -> Self {
        let Some(topology) = topology else { return Selector { terms: [].into() } };
        let mut labels = Vec::from_iter(topology.match_labels.into_iter().flatten().map(Requirement::equality));
        for expression in topology.match_expressions.into_iter().flatten() {
            labels.push(Requirement::new(expression.key, &expression.operator, expression.values.unwrap_or_default()));
        }
        Selector { terms: [Term { labels: labels.into(), ..Term::default() }].into() }
    }

    pub fn admits_every_node(&self) -> bool {
        self.terms.iter().any(|term| term.labels.is_empty() && term.names.is_empty())
    }

    pub fn labels(&self) -> impl Iterator<Item = &Requirement> {
        self.terms.iter().flat_map(|term| &term.labels)
    }
}

impl Requirement {
    fn new(key: String, operator: &str, mut values: Vec<String>) -> Self {
        values.sort_unstable();
        let operator = operator.parse().unwrap_or(Operator::Unknown);
        Requirement { key: key.into(), operator, values: values.into_iter().map(Into::into).collect() }
    }

    fn equality((key, value): (String, String)) -> Self {
        Requirement::new(key, "In", vec![value])
    }

    /// Whether it lists the values that it admits.
    pub fn is_list(&self) -> bool {
        self.operator == Operator::In
    }

    pub fn holds_for(&self, value: Option<&str>) -> bool {
        let is_listed =
            || value.is_some_and(|value| self.values.binary_search_by(|listed| (**listed).cmp(value)).is_ok());
        let numbers = || Some((value?.parse::<i64>().ok()?, self.values.first()?.parse::<i64>().ok()?));
        match self.operator {
            Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => numbers().is_some_and(|(own, bound)| own > bound),
            Operator::Lt => numbers().is_some_and(|(own, bound)| own < bound),
            // What might match is not stranded.
            Operator::Unknown => true,
        }
    }

    /// The server stores values that no label can have, such as `-1`, and the scheduler then passes over their term.
    fn is_valid(&self) -> bool {
        self.operator == Operator::Unknown || self.values.iter().all(|value| value.is_empty() || is_label_value(value))
    }
}

impl From<NodeSelectorRequirement> for Requirement {
    fn from(NodeSelectorRequirement { key, operator, values }: NodeSelectorRequirement) -> Self {
        Requirement::new(key, &operator, values.unwrap_or_default())
    }
}
