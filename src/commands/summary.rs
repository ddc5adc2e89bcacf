//! What `list-orphans` and `prune` both say about a scan.

use std::collections::BTreeSet;

use anyhow::Result;

use super::setup::{coverage, note_absent, note_failures};
use crate::{
    cli::rules_for,
    orphan::{Evidence, Orphan, Status},
    output::{Report, Row, count},
    scan::Scan,
};

/// Says what the scan leaves out, and fails if the selection has a typo.
pub fn explain(scan: &Scan) -> Result<()> {
    let Scan { scope, evidence, failures, absent, .. } = scan;
    scope.check(&evidence.kinds, absent)?;
    note_absent(absent);
    note_failures(failures.iter().map(|(_, error)| error));
    let is_empty = evidence.examined + evidence.filtered_out == 0 && failures.is_empty();
    if is_empty && !scope.is_planned && evidence.kinds.iter().any(|kind| scope.narrows(kind)) {
        log::info!("No object matches --selector and --namespace");
    }
    for node in BTreeSet::from_iter(&scope.filter.nodes) {
        if evidence.nodes().contains(node) {
            log::info!("Node {node} exists, so its objects are kept{}", holdings(evidence, node));
        } else if !evidence.findings().iter().any(|finding| finding.object().node() == Some(node)) {
            let is_kind = node.split(',').all(|name| rules_for(name).is_ok());
            let hint = if is_kind { format!("; to select a kind, write --kinds {node}") } else { String::new() };
            log::info!("No selected object belongs to node {node}{hint}");
        }
    }
    Ok(())
}

/// Says which kinds a live Node has and lacks.
fn holdings(evidence: &Evidence, node: &str) -> String {
    let (mut has, mut lacks) = (Vec::new(), Vec::new());
    for kind in &evidence.kinds {
        match evidence.of_named_nodes.iter().filter(|(of, its)| **of == *node && its == kind).count() {
            0 => lacks.push(kind.name.clone()),
            1 => has.push(kind.name.clone()),
            number => has.push(format!("{} ({number})", kind.name)),
        }
    }
    let sentences = [("has", has), ("lacks", lacks)].into_iter().filter(|(_, kinds)| !kinds.is_empty());
    sentences.map(|(verb, kinds)| format!(". It {verb}: {}", kinds.join(", "))).collect()
}

pub fn note_reviews(scan: &Scan) {
    let findings = scan.evidence.findings().iter().filter(|finding| finding.status() == Status::NeedsReview);
    let rules: BTreeSet<String> =
        findings.map(|finding| format!("--rule {}", finding.object().kind.rule.spelling())).collect();
    if !rules.is_empty() {
        log::info!("NeedsReview is deleted only if you name its kind: {}", Vec::from_iter(rules).join(" "));
    }
}

/// What `prune` would delete, which is nothing at all while any guard holds.
pub fn deletable(scan: &Scan) -> Vec<Orphan> {
    if scan.guards().holding().is_empty() { scan.guards().permit() } else { Vec::new() }
}

pub fn report<'a>(scan: &Scan, rows: Vec<Row<'a>>) -> Report<'a> {
    Report {
        coverage: coverage(&scan.cluster, scan.evidence.examined, scan.failures.is_empty()),
        guards: scan.guards().holding().into_iter().map(|guard| (None, guard)).collect(),
        namespaced: scan
            .evidence
            .kinds
            .iter()
            .chain(rows.iter().map(|row| &row.object.kind))
            .any(|kind| kind.namespaced),
        pruned: false,
        rows,
    }
}

/// The first half of every summary line.
pub fn tally(Scan { evidence, failures, .. }: &Scan) -> String {
    let examined = match evidence.filtered_out {
        0 => count(evidence.examined, "object"),
        more => format!("{} (the filters left out {more})", count(evidence.examined, "object")),
    };
    match (failures.is_empty(), evidence.findings().len()) {
        (true, 0) => format!("No orphans among {examined}"),
        (true, 1) => format!("1 of {examined} has no Node"),
        (true, found) => format!("{found} of {examined} have no Node"),
        (false, found) => format!("The scan is incomplete. Of the {examined} that could be read, {found} had no Node"),
    }
}
