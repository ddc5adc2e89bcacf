//! The scan with which `list-orphans` and `prune` both begin.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;

use super::setup::{coverage, note_absent, note_failures};
use crate::{
    cli::rules_for,
    cluster::{self, Cluster, Hostnames, Scope, Sweep},
    orphan::{Finding, Guards, Orphan, Outcome, Overrides, Scan, Status},
    output::{Coverage, Report, Row, count},
};

pub struct Survey {
    pub cluster: Arc<Cluster>,
    pub sweep: Sweep,
    pub guards: Guards,
}

impl Survey {
    /// Scans, and says what the scan leaves out.
    pub async fn take(cluster: Arc<Cluster>, scope: &Scope, overrides: Overrides) -> Result<Self> {
        let sweep = cluster::sweep(&cluster, scope, Hostnames::AsNeeded).await?;
        scope.check(sweep.reading.scan.kinds(), &sweep.absent)?;
        note_absent(&sweep.absent);
        note_failures(sweep.reading.failures.iter().map(|(_, error)| error));

        let mut guards = Guards::new(&scope.rules, overrides);
        guards.swept(&sweep.reading.scan, &sweep.nodes);
        let survey = Survey { cluster, sweep, guards };
        if !scope.is_planned {
            survey.explain_selection(scope);
        }
        Ok(survey)
    }

    fn explain_selection(&self, scope: &Scope) {
        let scan = self.scan();
        if scan.examined + scan.filtered_out == 0 && self.is_complete() && scan.kinds().any(|kind| scope.narrows(kind))
        {
            log::info!("No object matches --selector and --namespace");
        }
        for node in BTreeSet::from_iter(&scope.filter.nodes) {
            if self.sweep.nodes.contains(node) {
                log::info!("Node {node} exists, so its objects are kept{}", self.holdings(node));
            } else if !scan.findings().iter().any(|finding| finding.object.node() == Some(node)) {
                let is_kind = node.split(',').all(|name| rules_for(name).is_ok());
                let hint = if is_kind { format!("; to select a kind, write --kinds {node}") } else { String::new() };
                log::info!("No selected object belongs to node {node}{hint}");
            }
        }
    }

    /// What a live Node has and lacks.
    fn holdings(&self, node: &str) -> String {
        let (mut has, mut lacks) = (Vec::new(), Vec::new());
        for kind in self.scan().kinds() {
            match self.scan().of_named_nodes.iter().filter(|(of, its)| **of == *node && its == kind).count() {
                0 => lacks.push(kind.name.clone()),
                1 => has.push(kind.name.clone()),
                number => has.push(format!("{} ({number})", kind.name)),
            }
        }
        let sentences = [("has", has), ("lacks", lacks)].into_iter().filter(|(_, kinds)| !kinds.is_empty());
        sentences.map(|(verb, kinds)| format!(". It {verb}: {}", kinds.join(", "))).collect()
    }

    pub fn note_reviews(&self) {
        let findings = self.scan().findings().iter().filter(|finding| finding.status == Status::NeedsReview);
        let rules: BTreeSet<String> =
            findings.map(|finding| format!("--rule {}", finding.object.kind.rule.spelling())).collect();
        if !rules.is_empty() {
            log::info!("NeedsReview is deleted only if you name its kind: {}", Vec::from_iter(rules).join(" "));
        }
    }

    pub fn scan(&self) -> &Scan {
        &self.sweep.reading.scan
    }

    /// Whether every kind could be read.
    pub fn is_complete(&self) -> bool {
        self.sweep.reading.failures.is_empty()
    }

    /// What `prune` would delete: nothing at all while any guard holds.
    pub fn orphans(&self) -> Vec<Orphan> {
        if !self.guards.holding().is_empty() {
            return Vec::new();
        }
        self.scan().findings().iter().filter_map(|finding| self.guards.permit(finding)).collect()
    }

    pub fn coverage(&self) -> Coverage {
        coverage(&self.cluster, self.scan().examined, self.is_complete())
    }

    pub fn report<'a>(
        &self,
        findings: &'a [Arc<Finding>],
        outcome: impl Fn(&Finding) -> Option<&'a Outcome>,
    ) -> Report<'a> {
        Report {
            rows: findings.iter().map(|finding| Row::new(finding, outcome(finding))).collect(),
            coverage: self.coverage(),
            guards: self.guards.holding().into_iter().map(|guard| (None, guard)).collect(),
            namespaced: self
                .scan()
                .kinds()
                .chain(findings.iter().map(|finding| &finding.object.kind))
                .any(|kind| kind.namespaced),
            pruned: false,
        }
    }

    /// The first half of every summary line.
    pub fn tally(&self) -> String {
        let scan = self.scan();
        let examined = match scan.filtered_out {
            0 => count(scan.examined, "object"),
            more => format!("{} (the filters left out {more})", count(scan.examined, "object")),
        };
        match (self.is_complete(), scan.findings().len()) {
            (true, 0) => format!("No orphans among {examined}"),
            (true, 1) => format!("1 of {examined} has no Node"),
            (true, found) => format!("{found} of {examined} have no Node"),
            (false, found) => {
                format!("The scan is incomplete. Of the {examined} that could be read, {found} had no Node")
            }
        }
    }
}
