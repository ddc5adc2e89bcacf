//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use anyhow::Result;

use super::{exit::Exit, fleet::Fleet, survey::Survey};
use crate::{
    cli::ListOrphans,
    connect::Flags,
    orphan::Status,
    output::{Report, Row},
};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    let (selection, scope) = (&args.selection, args.selection.scope(&args.nodes));
    let fleet = Fleet::visit(flags, &args.contexts, selection.objects.chunk_size, async |cluster| {
        let survey = Survey::take(cluster, &scope, selection.overrides(false)).await?;
        let coverage = survey.coverage();
        Ok((survey, coverage))
    })
    .await?;

    let report = report(&fleet).sorted_by(args.sort_by);
    report.print(args.output.layout())?;
    fleet.sum_up(|visit| sum_up(args, &visit.found, &visit.flags));

    let is_failing = |status: Status| args.fail_on.contains(&status) || (args.exit_code && status == Status::Orphaned);
    Ok(Exit::after_listing(fleet.coverage.complete, report.rows.iter().any(|row| is_failing(row.finding.status))))
}

fn report(fleet: &Fleet<Survey>) -> Report<'_> {
    let (rows, guards, coverage) = (Vec::new(), Vec::new(), fleet.coverage.clone());
    let mut all = Report { rows, guards, coverage, namespaced: false, pruned: false };
    for visit in &fleet.visits {
        let (one, context) = (visit.found.report(visit.found.scan().findings(), |_| None), visit.context());
        all.rows.extend(one.rows.into_iter().map(|row| Row { context, ..row }));
        all.guards.extend(one.guards.into_iter().map(|(_, guard)| (context, guard)));
        all.namespaced |= one.namespaced;
    }
    all
}

fn sum_up(args: &ListOrphans, survey: &Survey, flags: &Flags) {
    for guard in survey.guards.holding() {
        log::warn!("{guard}; prune refuses without {}", guard.remedy());
    }
    survey.note_reviews();
    let only_live_nodes = !args.nodes.is_empty() && args.nodes.iter().all(|node| survey.sweep.nodes.contains(node));
    match survey.orphans().len() {
        0 if only_live_nodes && survey.is_complete() => {}
        0 => log::info!("{}", survey.tally()),
        orphans => {
            let plain = flags.for_pasting().filter(|_| args.selection.is_default() && args.nodes.is_empty());
            let same = plain.unwrap_or_else(|| match flags.for_pasting().filter(|_| args.contexts.are_several()) {
                Some(target) => format!("{target} (and the same selection)"),
                None => " (and the same arguments)".into(),
            });
            log::info!("{}; {orphans} can be deleted with: kubectl nrt-gc prune{same}", survey.tally());
        }
    }
}
