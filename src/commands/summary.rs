//! What `list-orphans` and `prune` both say about a scan.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::setup::{coverage, note_absent, note_failures};
use crate::{
    cli::rules_for,
    names::are_similar,
    orphan::{Evidence, Orphan, Status},
    output::{Report, Row, count},
    scan::Scan,
};

/// kubectl would look a bare name up in its context's namespace, where that can be the object of a live Node.
pub fn require_cluster_scoped(rows: &[Row<'_>]) -> Result<()> {
    for row in rows.iter().filter(|row| row.status == Status::Orphaned) {
        if let Some(namespace) = &row.object.namespace {
            bail!(
                "-o name leaves out the namespace of a {}, so kubectl could take it for another object; delete with \
                 prune, or give both commands -n {namespace}, or add -A to list every name anyway",
                row.object.kind.label()
            );
        }
    }
    Ok(())
}

/// Says what the scan leaves out.
pub fn explain(scan: &Scan) {
    let Scan { scope, evidence, failures, absent, .. } = scan;
    scope.warn_of_unscoped(&evidence.kinds);
    note_absent(absent);
    note_failures(failures.iter().map(|(_, error)| error));
    let is_empty = evidence.examined + evidence.filtered_out == 0 && failures.is_empty();
    if is_empty && !scope.is_planned && evidence.kinds.iter().any(|kind| scope.narrows(kind)) {
        let flags = [("--selector", &scope.selector), ("--namespace", &scope.namespace)].into_iter();
        let given = Vec::from_iter(flags.filter_map(|(flag, value)| value.as_ref().map(|_| flag)));
        log::info!("No object matches {}", given.join(" and "));
    }
    for node in BTreeSet::from_iter(&scope.filter.nodes) {
        if evidence.nodes().contains(node) {
            log::info!("Node {node} exists, so its objects are kept{}", holdings(evidence, node));
        } else if !evidence.findings().iter().any(|finding| finding.object().node() == Some(node)) {
            log::info!("No selected object belongs to node {node}{}", what_was_meant(evidence, node));
        }
    }
    if evidence.filtered_out > 0 && !names_only_live_nodes(scan) {
        let by_name = (!scope.filter.nodes.is_empty()).then_some("of other nodes");
        let why =
            Vec::from_iter(by_name.into_iter().chain(scope.filter.older_than.map(|_| "under the age of --older-than")));
        log::info!("The filters left out {} {}", count(evidence.filtered_out, "object"), why.join(" or "));
    }
}

/// Whether the user asked only about Nodes that exist, so that there is nothing to count.
pub fn names_only_live_nodes(Scan { scope, evidence, .. }: &Scan) -> bool {
    !scope.filter.nodes.is_empty() && scope.filter.nodes.iter().all(|node| evidence.nodes().contains(node))
}

fn what_was_meant(evidence: &Evidence, name: &str) -> String {
    let mut near = BTreeSet::from_iter(evidence.nodes().near(name).into_iter().map(|node| &*node.name));
    for node in evidence.unnamed_nodes.iter().filter(|node| are_similar(node, name)) {
        near.insert(node);
    }
    if !near.is_empty() {
        format!("; did you mean {}?", Vec::from_iter(near.into_iter().take(5)).join(" or "))
    } else if name.split(',').all(|name| rules_for(name).is_ok()) {
        format!("; to select a kind, write --kinds {name}")
    } else {
        String::new()
    }
}

/// Says which kinds a live Node has and lacks.
fn holdings(evidence: &Evidence, node: &str) -> String {
    let mut has = Vec::new();
    let mut lacks = Vec::new();
    for kind in &evidence.kinds {
        match evidence.of_live_nodes.iter().filter(|object| object.node() == Some(node) && object.kind == *kind).count()
        {
            0 => lacks.push(kind.label()),
            1 => has.push(kind.label()),
            number => has.push(format!("{} ({number})", kind.label())),
        }
    }
    let sentences = [("has", has), ("lacks", lacks)].into_iter().filter(|(_, kinds)| !kinds.is_empty());
    sentences.map(|(verb, kinds)| format!(". It {verb}: {}", kinds.join(", "))).collect()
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
    let examined = count(evidence.examined, "object");
    match (failures.is_empty(), evidence.findings().len()) {
        (true, 0) => format!("No orphans among {examined}"),
        (true, 1) => format!("1 of {examined} has no Node"),
        (true, found) => format!("{found} of {examined} have no Node"),
        (false, _) if evidence.examined == 0 => "The scan is incomplete, and found no object".into(),
        (false, found) => format!("The scan is incomplete. Of the {examined} that could be read, {found} had no Node"),
    }
}
