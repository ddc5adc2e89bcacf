//! `list-missing`: shows each live Node that lacks an object, as after a wrong delete or a dead agent. Never writes.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    exit::Exit,
    setup::{connect, note_absent, note_failures},
};
use crate::{
    cli::ListMissing,
    cluster::{self, Gap, Gaps},
    connect::Flags,
    duration,
    output::{Record, count, print_records, progress},
};

pub async fn run(args: &ListMissing, flags: &Flags) -> Result<Exit> {
    let (cluster, scope) =
        (connect(flags, args.objects.chunk_size).await?, args.objects.scope(&args.nodes, args.older_than));
    let finding = cluster::find_gaps(&cluster, &scope, args.node_selector.clone());
    let Gaps { gaps, nodes, discovery } = progress::scanning(finding, || cluster.listed()).await?;
    scope.check(discovery.served.iter(), &discovery.absent)?;
    note_absent(&discovery.absent);
    note_failures(discovery.failures.iter().map(|(_, error)| error));
    for node in args.nodes.iter().filter(|node| !nodes.iter().any(|selected| **selected == ***node)) {
        log::info!("No selected Node is called {node}");
    }

    let summary = Summary { examined: nodes.len(), complete: discovery.failures.is_empty() };
    let items: Vec<Item> = gaps.iter().map(|gap| Item::new(gap, cluster.transport.now())).collect();
    print_records(&items, &summary, args.output.layout())?;

    let lacking = gaps.iter().map(|gap| &gap.node).collect::<HashSet<_>>().len();
    let caveat = if summary.complete { "" } else { "The scan is incomplete. " };
    let (nodes, kinds) = (count(nodes.len(), "Node"), count(discovery.served.len(), "kind"));
    log::info!(
        "{caveat}Checked {nodes} for {kinds}: {lacking} {} an object",
        if lacking == 1 { "lacks" } else { "lack" }
    );
    Ok(Exit::after_listing(summary.complete, args.exit_code && lacking > 0))
}

#[derive(Serialize)]
struct Summary {
    examined: usize,
    complete: bool,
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

    fn name(&self) -> String {
        format!("node/{}", self.node)
    }
}
