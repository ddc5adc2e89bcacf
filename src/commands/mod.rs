//! The three subcommands, and what they have in common.

pub mod list_orphans;
pub mod prune;
pub mod watch;

use std::{process::ExitCode, sync::Arc};

use anyhow::{Result, bail};

use crate::{
    cli::Selection,
    cluster::{Api, Patience, Scanner, Scope, Sweep},
    connect::{Flags, Session},
    orphan::{Finding, Outcome, Rule},
    output::{Report, Row, count, progress},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    OrphansFound = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}

/// Connects and scans for a one-shot command, and says what the scan leaves out.
async fn scan_once(flags: &Flags, selection: &Selection, nodes: &[String]) -> Result<(Arc<Api>, Sweep)> {
    let api = Api::new(Session::open(flags).await?, selection.chunk_size, Patience::Retry);
    let scope = selection.scope(nodes);
    let sweep = progress::scanning(Scanner::new(&api, &scope).sweep(), || api.listed()).await?;

    require_rules_served(&sweep.missing)?;
    for rule in &sweep.missing {
        log::info!("Skipping {rule}, which is not installed in this cluster");
    }
    warn_of_unscoped_kinds(&scope, &sweep);
    for error in &sweep.errors {
        log::error!("{error}");
    }
    for node in nodes {
        if sweep.nodes.contains(node) {
            log::info!("Node {node} exists, so its objects are kept");
        } else if !sweep.scan.findings().iter().any(|finding| finding.object.node() == Some(node)) {
            log::info!("No selected object belongs to node {node}");
        }
    }
    Ok((api, sweep))
}

/// A built-in kind may be absent; a `--rule` that matches nothing is a typo.
fn require_rules_served(missing: &[Rule]) -> Result<()> {
    match missing.iter().find(|rule| !rule.built_in) {
        Some(rule) => {
            bail!("the server has no resource {rule}; `kubectl api-resources -o name` lists those for --rule")
        }
        None => Ok(()),
    }
}

fn warn_of_unscoped_kinds(scope: &Scope, sweep: &Sweep) {
    for kind in sweep.kinds.iter().filter(|kind| scope.namespace.is_some() && !kind.namespaced) {
        log::warn!("{} is cluster-scoped, so --namespace does not narrow it", kind.name);
    }
}

fn report<'a>(api: &Api, sweep: &'a Sweep, outcome: impl Fn(&Finding) -> Option<&'a Outcome>) -> Report<'a> {
    Report {
        rows: sweep.scan.findings().iter().map(|finding| Row { finding, outcome: outcome(finding) }).collect(),
        examined: sweep.scan.examined(),
        complete: sweep.errors.is_empty(),
        namespaced: sweep.kinds.iter().any(|kind| kind.namespaced),
        pruned: false,
        now: api.now(),
    }
}

/// The first half of every summary line.
fn tally(sweep: &Sweep) -> String {
    let (found, examined) = (sweep.scan.findings().len(), count(sweep.scan.examined(), "object"));
    let caveat = if sweep.errors.is_empty() { "" } else { "The scan is incomplete. " };
    match found {
        0 => format!("{caveat}No orphans among {examined}"),
        1 => format!("{caveat}1 of {examined} has no Node"),
        _ => format!("{caveat}{found} of {examined} have no Node"),
    }
}
