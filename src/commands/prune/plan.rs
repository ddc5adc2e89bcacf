//! A plan: the JSON or YAML report of `list-orphans` or `prune --dry-run`, perhaps with items removed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    files::Document,
    orphan::{CATALOG, Kind, Object, Origin, Owner, Policy, Rule, Status},
};

/// An item takes about 500 bytes, and twice that in UTF-16.
const MOST_MIB: u64 = 128;
const REMEDY: &str = r#"a plan is the {"items": [...]} that `kubectl nrt-gc prune --dry-run -o json` prints"#;

pub struct Plan {
    pub items: Vec<PlanItem>,
    pub server: Option<String>,
}

/// What a file says of an object. It is no evidence, and only ever narrows a fresh scan.
pub struct PlanItem {
    pub object: Object,
    pub status: Status,
}

#[derive(Deserialize)]
struct Report {
    items: Vec<WrittenItem>,
    summary: Option<Summary>,
}

#[derive(Deserialize)]
struct Summary {
    server: Option<String>,
    statuses: Option<BTreeMap<String, IgnoredAny>>,
    /// Only the output of `inspect` has this.
    nodes: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenItem {
    context: Option<IgnoredAny>,
    api_version: String,
    kind: String,
    namespace: Option<Box<str>>,
    name: Box<str>,
    #[serde(default)]
    uid: Box<str>,
    node: Option<Box<str>>,
    status: String,
    creation_timestamp: Option<String>,
    deletion_timestamp: Option<Box<str>>,
    #[serde(default)]
    finalizers: Box<[Box<str>]>,
    #[serde(default)]
    owners: Box<[Owner]>,
    rule: Option<String>,
    #[serde(default)]
    explicit_rule: bool,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path, MOST_MIB)?;
        let Report { items, summary } = document.to().map_err(|error| anyhow!("{error}; {REMEDY}"))?;
        let is_inspection = summary.as_ref().is_some_and(|summary| summary.nodes.is_some());
        ensure!(!is_inspection, "it is the output of inspect, which is no plan; {REMEDY}");
        // The count of the last status comes after every item.
        let has_ending =
            summary.iter().flat_map(|summary| &summary.statuses).any(|counts| counts.contains_key("Unattributed"));
        ensure!(
            !document.is_yaml || has_ending || items.is_empty(),
            "it lacks the end of its summary, so it may be cut short; keep the summary, or use JSON"
        );

        ensure!(
            items.iter().all(|item| item.context.is_none()),
            "it is a report of several contexts; make a plan for each, with --context"
        );

        let mut statuses = HashMap::new();
        let mut checked = Vec::new();
        for (place, item) in items.into_iter().enumerate() {
            if let Some(earlier) = statuses.insert(item.uid.clone(), item.status.clone()) {
                ensure!(
                    earlier == item.status,
                    "items[{place}] repeats a uid with another status; remove one of the two"
                );
                continue;
            }
            checked.push(item.check().with_context(|| format!("items[{place}]"))?);
        }
        let plan = Plan { items: checked, server: summary.and_then(|summary| summary.server) };
        let rules = plan.rules();
        let twice = rules.iter().find(|rule| rules.iter().any(|other| other.same_resource(rule) && other != *rule));
        twice.map_or(Ok(plan), |rule| Err(anyhow!("it has two different rules for {rule}; apply them one at a time")))
    }

    /// The objects that the plan asks to have deleted.
    pub fn orphans(&self) -> impl Iterator<Item = &Object> {
        self.items.iter().filter(|item| item.status == Status::Orphaned).map(|item| &item.object)
    }

    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for object in self.orphans() {
            if !rules.contains(&object.kind.rule) {
                rules.push(object.kind.rule.clone());
            }
        }
        rules
    }

    /// The one namespace that all the objects are in, if so. The plan's author may have no rights beyond it.
    pub fn only_namespace(&self) -> Option<String> {
        let namespaces: HashSet<&str> = self.orphans().filter_map(|object| object.namespace.as_deref()).collect();
        namespaces.iter().next().filter(|_| namespaces.len() == 1).map(ToString::to_string)
    }
}

impl WrittenItem {
    fn check(self) -> Result<PlanItem> {
        let status =
            self.status.parse().ok().with_context(|| format!("its status is none that a report has; {REMEDY}"))?;
        ensure!(!self.uid.is_empty(), "its uid is missing or empty; {REMEDY}");
        let (group, version) = self.api_version.split_once('/').unwrap_or_default();
        let rule = self.rule(group)?;
        let namespaced = self.namespace.is_some();
        ensure!(rule.group == group, "its rule is for another API group than its apiVersion; make the plan again");
        let kind = Arc::new(Kind { rule, version: version.into(), name: self.kind, namespaced, can_be_created: false });
        let created = self.creation_timestamp.and_then(|time| time.parse().ok());
        let WrittenItem { namespace, uid, node: source_value, deletion_timestamp, finalizers, owners, .. } = self;
        let object =
            Object { namespace, uid, created, source_value, finalizers, owners, ..Object::named(kind, self.name) };
        Ok(PlanItem { object: Object { terminating_since: deletion_timestamp, ..object }, status })
    }

    /// The item's rule. It counts as a `--rule`, with its guards, unless `--kinds` could have selected it and did.
    fn rule(&self, group: &str) -> Result<Rule> {
        let Some(text) = &self.rule else {
            // The first release wrote no rules, and knew only the kinds of `--kinds all`.
            let entry = CATALOG
                .iter()
                .find(|entry| entry.in_all && entry.kind == self.kind && entry.plural_and_group().1 == group);
            return Ok(Rule::built_in(
                entry.context("it has no rule; make the plan again with this release")?,
                Origin::Named,
            ));
        };
        let rule: Rule = text.parse().map_err(|why| anyhow!("its rule is malformed: {why}"))?;
        let selectable = rule.entry.filter(|entry| entry.policy != Policy::Guarded && !self.explicit_rule);
        let built_in = selectable.map(|entry| Rule::built_in(entry, Origin::Named));
        Ok(built_in.filter(|built_in| built_in.source == rule.source).unwrap_or(rule))
    }
}
