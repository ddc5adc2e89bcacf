//! The scan with which `list-orphans` and `prune` both begin.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    cli::Selection,
    cluster::{self, Cluster, Hostnames, Scope, Sweep},
    connect::{Flags, Session},
    orphan::{CATALOG, Finding, Guards, Orphan, Outcome, Scan},
    output::{Report, Row, count, progress},
    transport::{Patience, Transport},
};

pub struct Survey {
    pub cluster: Arc<Cluster>,
    pub sweep: Sweep,
    pub guards: Guards,
}

impl Survey {
    /// Connects, scans, and says what the scan leaves out.
    pub async fn take(flags: &Flags, selection: &Selection, nodes: &[String], allow_all: bool) -> Result<Self> {
        let cluster = Cluster::new(Transport::new(Session::open(flags).await?, Patience::Retry), selection.chunk_size);
        let scope = selection.scope(nodes);
        let sweep =
            progress::scanning(cluster::sweep(&cluster, &scope, Hostnames::AsNeeded), || cluster.listed()).await?;
        sweep.check_scope(&scope)?;

        let mut guards = Guards::new(&scope.rules, allow_all);
        guards.swept(&sweep.reading.scan, &sweep.nodes);
        let survey = Survey { cluster, sweep, guards };
        survey.explain_gaps(&scope, nodes);
        Ok(survey)
    }

    fn explain_gaps(&self, scope: &Scope, nodes: &[String]) {
        for rule in &self.sweep.absent {
            log::info!("Skipping {rule}, which is not installed in this cluster");
        }
        let mut errors: Vec<String> = self.sweep.reading.failures.iter().map(|(_, error)| error.to_string()).collect();
        errors.dedup();
        errors.iter().for_each(|error| log::error!("{error}"));

        let scan = self.scan();
        if scan.examined + scan.filtered_out == 0 && self.is_complete() && scan.kinds().any(|kind| scope.narrows(kind))
        {
            log::info!("No object matches --selector and --namespace");
        }
        for node in nodes {
            if self.sweep.nodes.contains(node) {
                log::info!("Node {node} exists, so its objects are kept");
            } else if !scan.findings().iter().any(|finding| finding.object.node() == Some(node)) {
                let is_kind =
                    node.split(',').all(|name| name == "all" || CATALOG.iter().any(|entry| entry.is_called(name)));
                let hint = if is_kind { format!("; to select a kind, write --kinds {node}") } else { String::new() };
                log::info!("No selected object belongs to node {node}{hint}");
            }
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

    pub fn report<'a>(&'a self, outcome: impl Fn(&Finding) -> Option<&'a Outcome>) -> Report<'a> {
        Report {
            rows: self.scan().findings().iter().map(|finding| Row { finding, outcome: outcome(finding) }).collect(),
            examined: self.scan().examined,
            complete: self.is_complete(),
            guards: self.guards.holding(),
            namespaced: self.scan().kinds().any(|kind| kind.namespaced),
            pruned: false,
            now: self.cluster.transport.now(),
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
