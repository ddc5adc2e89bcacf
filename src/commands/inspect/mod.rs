//! `inspect`: shows what still refers to a node, what that blocks, and what to do. Never writes.

mod advice;
mod everywhere;
mod inspection;
mod page;
mod read;
mod report;

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use tokio::time::timeout;

use self::{advice::inspect_command, inspection::Inspection};
use super::{
    exit::Exit,
    fleet::Fleet,
    setup::{connect, coverage, note_failures},
};
use crate::{
    api::{Shape, list_nodes},
    cli::Inspect,
    connect::Flags,
    inspect::{Diagnosis, Lookup, State, Status, diagnose},
    orphan::Guard,
    output::{Screen, count, write_stdout},
};

/// A reply may have 256 MiB, and this many of the largest objects fit in that.
const PAGE_OF_ANY_KIND: u32 = 100;
/// A person waits for completion at the prompt.
const LONGEST_COMPLETION: Duration = Duration::from_secs(5);

pub async fn run(args: &Inspect, flags: &Flags) -> Result<Exit> {
    let fails_on = |status: Status| args.fail_on.iter().any(|name| name.eq_ignore_ascii_case(status.name()));
    if fails_on(Status::Mention) && !args.everywhere {
        log::warn!("--fail-on Mention has no effect without --everywhere");
    }
    let chunk_size = args.chunk_size.or(args.everywhere.then_some(PAGE_OF_ANY_KIND));
    let fleet = Fleet::visit(flags, &args.contexts, chunk_size, async |cluster| {
        let inspection = Inspection::of(&cluster, args).await?;
        let coverage = coverage(&cluster, inspection.examined, inspection.failures.is_empty());
        Ok((inspection, coverage))
    })
    .await?;

    fleet.in_each(|visit| note_failures(visit.found.failures.iter()));
    let layout = args.output.layout();
    if !layout.is_table() {
        report::print_items(&fleet, layout)?;
    } else if args.nodes.is_empty() {
        report::print_overview(&fleet, layout)?;
    } else {
        let _ = write_stdout(&page::pages(&fleet, Screen::stdout(layout)))?;
    }
    fleet.sum_up(|visit| {
        let Inspection { nodes, unresolved, .. } = &visit.found;
        unresolved.iter().for_each(|(name, lookup)| explain(name, lookup, &visit.found, &visit.flags));
        if args.nodes.is_empty() {
            sum_up(&visit.found, &visit.flags);
        }
        // A page ends with this itself.
        if args.nodes.is_empty() || nodes.is_empty() || !layout.is_table() {
            log::info!("Not searched: {}", visit.found.not_searched().join("; "));
        }
    });

    let mut items = fleet.visits.iter().flat_map(|visit| &visit.found.nodes).flat_map(|node| &node.items);
    let fails = items.any(|item| fails_on(item.status));
    let mut unresolved = fleet.visits.iter().flat_map(|visit| &visit.found.unresolved);
    let is_ambiguous = unresolved.any(|(_, lookup)| matches!(lookup, Lookup::Several(_)));
    Ok(Exit::after_listing(fleet.coverage.complete && !is_ambiguous, fails))
}

fn explain(name: &str, lookup: &Lookup, inspection: &Inspection, flags: &Flags) {
    match lookup {
        Lookup::One(_) => {}
        Lookup::Several(nodes) => log::error!("{name} fits several nodes; name one of {}", nodes.join(", ")),
        Lookup::Unknown(near) => {
            let hint = if near.is_empty() { String::new() } else { format!(". Similar names: {}", near.join(", ")) };
            log::info!(
                "Nothing that was searched refers to {name}, and no Node has this name. It is cleaned up, or \
                 unknown{hint}"
            );
            if let Some(command) = inspect_command(name, " --everywhere", flags).filter(|_| !inspection.is_everywhere) {
                log::info!("To search every kind for it: {command}");
            }
        }
    }
}

fn sum_up(inspection: &Inspection, flags: &Flags) {
    let Inspection { nodes, failures, live_nodes, .. } = inspection;
    let caveat = if failures.is_empty() { "" } else { "The search is incomplete. " };
    if *live_nodes == 0 {
        log::warn!("{}", Guard::NoNodes);
    }
    let Some(worst) = nodes.first() else {
        return log::info!("{caveat}Found no node in trouble, and {}", count(*live_nodes, "Node"));
    };
    let blocked = nodes.iter().flat_map(|node| &node.items).filter(|item| item.status == Status::Blocked);
    let namespaces = BTreeSet::from_iter(blocked.filter_map(|item| item.object.namespace.as_deref()));
    if !namespaces.is_empty() {
        log::info!("Namespaces with Pods that cannot start (BLOCKED): {}", Vec::from_iter(namespaces).join(", "));
    }
    let depended_on = Vec::from_iter(nodes.iter().filter(|node| !node.notes.is_empty()).map(|node| &*node.node));
    if !depended_on.is_empty() {
        log::info!("Pods or volumes wait for these Nodes, as their pages show: {}", depended_on.join(", "));
    }
    log::info!("{caveat}Found {} in trouble. For a node's causes and remedies, name it:", count(nodes.len(), "node"));
    inspect_command(&worst.node, "", flags).inspect(|command| log::info!("  {command}"));
}

/// The names to complete NODE with, those in trouble first. A cluster that is too slow for that offers its Nodes.
pub async fn node_names(flags: &Flags) -> Result<Vec<String>> {
    let cluster = timeout(LONGEST_COMPLETION, connect(flags, None)).await??;
    let (all, live) = futures::join!(
        timeout(LONGEST_COMPLETION, read::read(&cluster)),
        timeout(LONGEST_COMPLETION, list_nodes(&cluster, Shape::Names))
    );
    let Ok(Ok(reading)) = all else { return Ok(live??.nodes.value.names().map(ToString::to_string).collect()) };
    let (healthy, troubled): (Vec<Diagnosis>, _) =
        diagnose(&reading.facts).into_values().partition(|node| node.state == State::Ready);
    Ok(troubled.into_iter().chain(healthy).map(|node| node.node).collect())
}
