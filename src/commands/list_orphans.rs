//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use anyhow::Result;

use super::{exit::Exit, fleet::Fleet, setup::coverage, summary};
use crate::{
    cli::ListOrphans,
    connect::Flags,
    orphan::Status,
    output::{Report, Row},
    scan::{Scan, full_scan},
};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    let scope = args.selection.scope(&args.nodes, false).into();
    let fleet = Fleet::visit(flags, &args.contexts, args.selection.objects.chunk_size, async |cluster| {
        let scan = full_scan(&cluster, &scope, None).await?;
        summary::explain(&scan)?;
        let coverage = coverage(&cluster, scan.evidence.examined, scan.failures.is_empty());
        Ok((scan, coverage))
    })
    .await?;

    let report = report(&fleet).sorted_by(args.sort_by);
    report.print(args.output.layout(), &mut std::io::stdout())?;
    fleet.sum_up(|visit| sum_up(args, &visit.found, &visit.flags));

    let is_failing = |status: Status| args.fail_on.contains(&status) || (args.exit_code && status == Status::Orphaned);
    Ok(Exit::after_listing(fleet.coverage.complete, report.rows.iter().any(|row| is_failing(row.status))))
}

fn report(fleet: &Fleet<Scan>) -> Report<'_> {
    let (rows, guards, coverage) = (Vec::new(), Vec::new(), fleet.coverage.clone());
    let mut all = Report { rows, guards, coverage, namespaced: false, pruned: false };
    for visit in &fleet.visits {
        let (findings, context) = (visit.found.evidence.findings().iter(), visit.context());
        let one =
            summary::report(&visit.found, findings.map(|found| Row { context, ..Row::new(found, None) }).collect());
        all.rows.extend(one.rows);
        all.guards.extend(one.guards.into_iter().map(|(_, guard)| (context, guard)));
        all.namespaced |= one.namespaced;
    }
    all
}

fn sum_up(args: &ListOrphans, scan: &Scan, flags: &Flags) {
    for guard in scan.guards().holding() {
        log::warn!("{guard}; prune refuses without {}", guard.remedy());
    }
    summary::note_reviews(scan);
    let only_live_nodes = !args.nodes.is_empty() && args.nodes.iter().all(|node| scan.evidence.nodes().contains(node));
    match summary::deletable(scan).len() {
        0 if only_live_nodes && scan.failures.is_empty() => {}
        0 => log::info!("{}", summary::tally(scan)),
        orphans => {
            let plain = flags.for_pasting().filter(|_| args.selection.is_default() && args.nodes.is_empty());
            let same = plain.unwrap_or_else(|| match flags.for_pasting().filter(|_| args.contexts.are_several()) {
                Some(target) => format!("{target} (and the same selection)"),
                None => " (and the same arguments)".into(),
            });
            log::info!("{}; {orphans} can be deleted with: kubectl nrt-gc prune{same}", summary::tally(scan));
        }
    }
}
