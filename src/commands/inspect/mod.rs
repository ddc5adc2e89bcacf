//! `inspect`: shows what a node blocks or would take with it, and what to do. Never writes.

mod everywhere;
mod inspection;
mod page;
mod report;
mod summary;
pub mod words;

use anyhow::Result;

use self::inspection::{Findings, Inspection};
use super::{exit::Exit, fleet::Fleet, setup::coverage};
use crate::{
    cli::Inspect,
    connect::Flags,
    diagnosis::{Status, Unanswered},
    output::{Screen, write_stdout},
};

/// A reply may have 256 MiB, and this many of the largest objects fit in that.
const PAGE_OF_ANY_KIND: u32 = 100;

pub async fn run(args: &Inspect, flags: &Flags) -> Result<Exit> {
    let is_overview = args.nodes.is_empty() && args.node_selector.is_none();
    let fails_on = |status: Status| args.fail_on.iter().any(|name| name.eq_ignore_ascii_case(status.name()));
    if fails_on(Status::Mention) && !args.everywhere {
        log::warn!("--fail-on Mention sees few kinds without --everywhere");
    }
    if fails_on(Status::AtRisk) && is_overview {
        log::error!("--fail-on AtRisk needs the Nodes that are to go; name them, or pass --node-selector");
        return Ok(Exit::Usage);
    }
    let chunk_size = args.chunk_size.or(args.everywhere.then_some(PAGE_OF_ANY_KIND));
    let inspections = Fleet::visit(flags, &args.contexts, chunk_size, async |cluster| {
        let inspection = Inspection::of(&cluster, args).await?;
        let coverage = coverage(&cluster, inspection.reading.examined(), inspection.reading.failures.is_empty());
        Ok((inspection, coverage))
    })
    .await?;
    let fleet = inspections.map(Findings::of);

    fleet.in_each(|visit| summary::note_failures(&visit.found.inspection.reading));
    let layout = args.output.layout();
    if !layout.is_table() {
        report::print_items(&fleet, layout)?;
    } else if is_overview {
        report::print_overview(&fleet, layout)?;
    } else {
        let _ = write_stdout(&page::pages(&fleet, Screen::stdout(layout)))?;
    }
    fleet.sum_up(|visit| summary::sum_up(visit, !is_overview && layout.is_table()));

    let reports = || fleet.visits.iter().map(|visit| &visit.found.report);
    let mut nodes = reports().flat_map(|report| &report.nodes);
    let fails = nodes.any(|node| Status::all().any(|status| fails_on(status) && node.count(status) > 0));
    // A mistyped selector or name must not pass for a pool that is safe to remove.
    let is_mistaken = |unanswered: &Unanswered<'_>| match unanswered {
        Unanswered::AmbiguousName { .. } | Unanswered::NoSuchObject(_) => true,
        Unanswered::UnknownName { .. } => fails_on(Status::AtRisk) && !args.contexts.are_several(),
        Unanswered::NotHeldUp(..) => false,
    };
    let is_answered = !reports().flat_map(|report| &report.unanswered).any(is_mistaken)
        && !inspections.visits.iter().all(|visit| visit.found.selects_nothing);
    Ok(Exit::after_listing(fleet.coverage.complete && is_answered, fails))
}
