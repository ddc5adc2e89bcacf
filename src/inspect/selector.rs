//! Matches node selectors as the scheduler does, in `nodeaffinity.go` and `volume/helpers.go` of component-helpers.

use std::collections::HashMap;

use k8s_openapi::{
    api::core::v1::{NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, PodSpec},
    apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement},
};

use crate::orphan::is_label_value;

pub type Labels = Box<[(String, String)]>;

/// A Node matches if it meets all of any one term. Unlike in the API, a term with no requirements matches every Node.
pub struct Selector {
    pub terms: Vec<Term>,
}

#[derive(Default)]
pub struct Term {
    pub labels: Vec<NodeSelectorRequirement>,
    /// The server admits only `metadata.name` as a field.
    pub names: Vec<NodeSelectorRequirement>,
}

impl Selector {
    /// The scheduler compares a volume with a Node that has labels and no name, so `matchFields` always holds.
    pub fn of_volume(required: Option<NodeSelector>) -> Self {
        Selector { terms: terms(required).into_iter().map(|term| Term { names: Vec::new(), ..term }).collect() }
    }

    /// A Pod needs both its `nodeSelector` and its required affinity.
    pub fn of_pod(spec: &PodSpec) -> Self {
        let affinity = spec.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
        let mut terms =
            terms(affinity.and_then(|node| node.required_during_scheduling_ignored_during_execution.clone()));
        for term in &mut terms {
            term.labels.extend(spec.node_selector.clone().into_iter().flatten().map(equality));
        }
        Selector { terms }
    }

    /// A capacity without a topology can be reached from no Node, and one with an empty topology from all.
    pub fn of_capacity(topology: Option<LabelSelector>) -> Self {
        let term = |LabelSelector { match_labels, match_expressions }| {
            let requirement =
                |LabelSelectorRequirement { key, operator, values }| NodeSelectorRequirement { key, operator, values };
            let expressions = match_expressions.into_iter().flatten().map(requirement);
            let labels = match_labels.into_iter().flatten().map(equality).chain(expressions).collect();
            Term { labels, names: Vec::new() }
        };
        Selector { terms: topology.into_iter().map(term).collect() }
    }

    pub fn label_keys(&self) -> impl Iterator<Item = &String> {
        self.terms.iter().flat_map(|term| &term.labels).map(|requirement| &requirement.key)
    }
}

/// No selector admits every Node, but an empty term admits none.
fn terms(selector: Option<NodeSelector>) -> Vec<Term> {
    let Some(selector) = selector else { return vec![Term::default()] };
    let term = |NodeSelectorTerm { match_expressions, match_fields }| {
        let (labels, names) = (match_expressions.unwrap_or_default(), match_fields.unwrap_or_default());
        (!labels.is_empty() || !names.is_empty()).then_some(Term { labels, names })
    };
    selector.node_selector_terms.into_iter().filter_map(term).collect()
}

fn equality((key, value): (String, String)) -> NodeSelectorRequirement {
    NodeSelectorRequirement { key, operator: "In".into(), values: Some(vec![value]) }
}

/// The key and the values of each `In` among `requirements`.
pub fn choices(requirements: &[NodeSelectorRequirement]) -> impl Iterator<Item = (&str, &[String])> {
    let lists = requirements.iter().filter(|requirement| requirement.operator == "In");
    lists.map(|requirement| (&*requirement.key, requirement.values.as_deref().unwrap_or_default()))
}

/// The Nodes, indexed by label, since trying 10,000 volumes on each of 5,000 Nodes takes seconds.
pub struct Matcher<'a> {
    all: Vec<Candidate<'a>>,
    by_label: HashMap<(&'a str, &'a str), Vec<Candidate<'a>>>,
}

/// A Node's name and labels.
type Candidate<'a> = (&'a str, &'a Labels);

impl<'a> Matcher<'a> {
    pub fn new(nodes: impl Iterator<Item = Candidate<'a>>) -> Self {
        let (all, mut by_label) = (Vec::from_iter(nodes), HashMap::<_, Vec<_>>::new());
        for &(name, labels) in &all {
            for (key, value) in labels {
                by_label.entry((&**key, &**value)).or_default().push((name, labels));
            }
        }
        Matcher { all, by_label }
    }

    pub fn matches_any(&self, selector: &'a Selector) -> bool {
        selector.terms.iter().any(|term| {
            let having = |(key, values): (&'a str, &'a [String])| {
                Vec::from_iter(values.iter().filter_map(|value| self.by_label.get(&(key, &**value))))
            };
            let size = |groups: &Vec<&Vec<Candidate<'_>>>| groups.iter().map(|group| group.len()).sum::<usize>();
            let fewest = choices(&term.labels).map(having).min_by_key(size).unwrap_or_else(|| vec![&self.all]);
            fewest.into_iter().flatten().any(|node| term.admits(*node))
        })
    }
}

impl Term {
    fn admits(&self, (name, labels): Candidate<'_>) -> bool {
        let label = |key: &str| labels.iter().find(|(own, _)| own == key).map(|(_, value)| &**value);
        self.names.iter().all(|requirement| holds(requirement, Some(name)))
            && self
                .labels
                .iter()
                .all(|requirement| holds(requirement, label(&requirement.key)) && is_valid(requirement))
    }
}

fn holds(requirement: &NodeSelectorRequirement, value: Option<&str>) -> bool {
    let values = requirement.values.as_deref().unwrap_or_default();
    let is_listed = values.iter().any(|listed| Some(&**listed) == value);
    let numbers = || Some((value?.parse::<i64>().ok()?, values.first()?.parse::<i64>().ok()?));
    match &*requirement.operator {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(own, bound)| own > bound),
        "Lt" => numbers().is_some_and(|(own, bound)| own < bound),
        // A later Kubernetes may have more operators, and what might match is not stranded.
        _ => true,
    }
}

/// The server stores values that no label can have, such as `-1`, and the scheduler then passes over their whole term.
fn is_valid(requirement: &NodeSelectorRequirement) -> bool {
    let is_known = ["In", "NotIn", "Gt", "Lt"].contains(&&*requirement.operator);
    !is_known || requirement.values.iter().flatten().all(|value| value.is_empty() || is_label_value(value))
}
