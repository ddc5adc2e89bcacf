//! `list-missing`: shows each live Node that lacks an object, as after a wrong delete or a dead agent. Never writes.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    exit::Exit,
    fleet::Fleet,
    setup::{coverage, note_absent, note_failures},
};
use crate::{
    cli::ListMissing,
    cluster::{self, Gap, Gaps},
    connect::Flags,
    duration,
    orphan::Origin,
    output::{Record, count, print_records},
};

pub async fn run(args: &ListMissing, flags: &Flags) -> Result<Exit> {
    let scope = args.objects.scope(&args.nodes, args.older_than);
    let fleet = Fleet::visit(flags, &args.contexts, args.objects.chunk_size, async |cluster| {
        let found = cluster::find_gaps(&cluster, &scope, args.node_selector.clone()).await?;
        let Gaps { nodes, discovery, .. } = &found;
        scope.check(discovery.served.iter(), &discovery.absent)?;
        note_absent(&discovery.absent);
        note_failures(discovery.failures.iter().map(|(_, error)| error));
        let coverage = coverage(&cluster, nodes.len(), discovery.failures.is_empty());
        Ok((found, coverage))
    })
    .await?;

    let now = fleet.coverage.time;
    let items =
        fleet.visits.iter().flat_map(|visit| visit.found.gaps.iter().map(|gap| (visit.context(), Item::new(gap, now))));
    print_records(items, &fleet.coverage, args.output.layout())?;
    fleet.sum_up(|visit| sum_up(args, &visit.found));
    Ok(Exit::after_listing(
        fleet.coverage.complete,
        args.exit_code && fleet.visits.iter().any(|visit| has_gaps(&visit.found)),
    ))
}

/// Every Node lacks a kind that is not installed, unless only `known` asked for that.
fn has_gaps(Gaps { gaps, nodes, discovery }: &Gaps) -> bool {
    !gaps.is_empty() || (!nodes.is_empty() && discovery.absent.iter().any(|rule| rule.origin != Origin::Known))
}

fn sum_up(args: &ListMissing, Gaps { gaps, nodes, discovery }: &Gaps) {
    for node in args.nodes.iter().filter(|node| !nodes.iter().any(|selected| **selected == ***node)) {
        log::info!("No selected Node is called {node}");
    }
    let lacking = gaps.iter().map(|gap| &gap.node).collect::<HashSet<_>>().len();
    let caveat = if discovery.failures.is_empty() { "" } else { "The scan is incomplete. " };
    let (nodes, kinds) = (count(nodes.len(), "Node"), count(discovery.served.len(), "kind"));
    log::info!(
        "{caveat}Checked {nodes} for {kinds}: {lacking} {} an object",
        if lacking == 1 { "lacks" } else { "lack" }
    );
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    node: Box<str>,
    api_version: String,
    kind: String,
    #[serde(skip)]
    node_age: String,
}

impl Item {
    fn new(gap: &Gap, now: Timestamp) -> Self {
        let node_age = gap.node_created.map(|created| duration::age(created, now)).unwrap_or_default();
        Item { node: gap.node.clone(), api_version: gap.kind.api_version(), kind: gap.kind.name.clone(), node_age }
    }
}

impl Record for Item {
    const HEADERS: &[&str] = &["NODE", "KIND", "NODE AGE"];

    fn cells(&self) -> Vec<String> {
        vec![self.node.to_string(), self.kind.clone(), self.node_age.clone()]
    }

    fn name(&self) -> Option<String> {
        Some(format!("node/{}", self.node))
    }
}
