//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use std::sync::Arc;

use anyhow::Result;

use super::{advice, exit::Exit, fleet::Fleet, setup::coverage, summary};
use crate::{
    cli::ListOrphans,
    connect::{Flags, Kubectl},
    orphan::Status,
    output::{Format, Report, Row, count},
    scan::{AskFor, Scan, Scope, full_scan},
};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    // Bare names are made for piping into `kubectl delete`, which checks nothing.
    let prints_names = args.output.layout().format == Format::Name;
    let ask_for = if prints_names { AskFor::All } else { AskFor::Sample };
    let scope = Arc::new(Scope { ask_for, ..args.selection.scope(&args.nodes, false) });
    let fleet = Fleet::visit(flags, &args.contexts, args.selection.objects.chunk_size, async |cluster| {
        let scan = full_scan(&cluster, &scope, None).await?;
        let coverage = coverage(&cluster, scan.evidence.examined, scan.failures.is_empty());
        Ok((scan, coverage))
    })
    .await?;

    scope.reject_typos(&Vec::from_iter(fleet.visits.iter().map(|visit| (&visit.kubectl, &*visit.found.absent))))?;
    fleet.in_each(|visit| summary::explain(&visit.found));

    let mut report = report(&fleet).sorted_by(args.sort_by);
    let is_failing = |status: Status| args.fail_on.contains(&status) || (args.exit_code && status == Status::Orphaned);
    let fails = report.rows.iter().any(|row| is_failing(row.status));
    report.rows.retain(|row| args.status.is_empty() || args.status.contains(&row.status));
    if prints_names && report.guards.is_empty() && !args.selection.objects.names_namespaces() {
        summary::require_cluster_scoped(&report.rows)?;
    }
    report.print(args.output.layout(), &mut std::io::stdout())?;
    advice::note_default_kind(&scope);
    fleet.sum_up(|visit| {
        let rows = Vec::from_iter(report.rows.iter().copied().filter(|row| row.context == visit.context()));
        sum_up(&visit.found, &rows, &visit.kubectl);
    });
    Ok(Exit::after_listing(fleet.coverage.complete, fails))
}

fn report(fleet: &Fleet<Scan>) -> Report<'_> {
    let rows = Vec::new();
    let guards = Vec::new();
    let coverage = fleet.coverage.clone();
    let mut all = Report { rows, guards, coverage, namespaced: false, pruned: false };
    for visit in &fleet.visits {
        let findings = visit.found.evidence.findings().iter();
        let context = visit.context();
        let one =
            summary::report(&visit.found, findings.map(|found| Row { context, ..Row::new(found, None) }).collect());
        all.rows.extend(one.rows);
        all.guards.extend(one.guards.into_iter().map(|(_, guard)| (context, guard)));
        all.namespaced |= one.namespaced;
    }
    all
}

/// `rows` are those of the scan that `--status` shows.
fn sum_up(scan: &Scan, rows: &[Row<'_>], kubectl: &Kubectl) {
    let Scan { scope, evidence, .. } = scan;
    for guard in scan.guards().holding() {
        match guard.rule() {
            Some(rule) if !rule.is_vouched_for() => log::warn!("{guard}"),
            _ => log::warn!("{guard}; prune refuses without {}", guard.remedy()),
        }
    }
    advice::note_unknown_kinds(evidence.findings().iter().map(|finding| &finding.object().kind.rule));
    advice::note_reviews(scan, rows);
    if rows.len() < evidence.findings().len() {
        log::info!("--status hides {}", count(evidence.findings().len() - rows.len(), "row"));
    }
    let are_shown = rows.iter().any(|row| row.status == Status::Orphaned);
    match summary::deletable(scan)
        .iter()
        .filter(|orphan| are_shown && orphan.object().kind.rule.is_vouched_for())
        .count()
    {
        0 if summary::names_only_live_nodes(scan) && scan.failures.is_empty() => {}
        0 => log::info!("{}", summary::tally(scan)),
        orphans => {
            log::info!(
                "{}; {orphans} can be deleted with: {}",
                summary::tally(scan),
                advice::prune_command(scope, kubectl)
            );
        }
    }
}
