//! `list-missing`: shows each live Node that lacks an object, as after a wrong delete or a dead agent. Never writes.

mod missing_objects;

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use self::missing_objects::{MissingObject, MissingObjects, find_missing};
use super::{
    advice,
    exit::Exit,
    fleet::Fleet,
    setup::{coverage, note_absent, note_failures},
};
use crate::{
    api::Discovery,
    cli::ListMissing,
    connect::Flags,
    duration,
    orphan::Origin,
    output::{Heading, Record, count, print_records},
};

pub async fn run(args: &ListMissing, flags: &Flags) -> Result<Exit> {
    let scope = args.objects.scope(&args.nodes, args.older_than);
    let fleet = Fleet::visit(flags, &args.contexts, args.objects.chunk_size, async |cluster| {
        let found = find_missing(&cluster, &scope, args.node_selector.clone()).await?;
        let coverage = coverage(&cluster, found.nodes.len(), found.discovery.failures.is_empty());
        Ok((found, coverage))
    })
    .await?;

    scope.reject_typos(&Vec::from_iter(
        fleet.visits.iter().map(|visit| (&visit.kubectl, &*visit.found.discovery.absent)),
    ))?;
    fleet.in_each(|visit| {
        let Discovery { served, absent, failures } = &visit.found.discovery;
        scope.warn_of_unscoped(served);
        note_absent(absent);
        note_failures(failures.iter().map(|(_, error)| error));
    });

    let now = fleet.coverage.time;
    let items = fleet.visits.iter().flat_map(|visit| {
        visit.found.objects.iter().map(|missing| (visit.context(), MissingRecord::new(missing, now)))
    });
    print_records(items, &fleet.coverage, args.output.layout())?;
    advice::note_default_kind(&scope);
    fleet.sum_up(|visit| sum_up(args, &visit.found));
    Ok(Exit::after_listing(
        fleet.coverage.complete,
        args.exit_code && fleet.visits.iter().any(|visit| is_any_missing(&visit.found)),
    ))
}

/// Every Node lacks a kind that is not installed, unless only `known` asked for that.
fn is_any_missing(MissingObjects { objects, nodes, discovery }: &MissingObjects) -> bool {
    !objects.is_empty() || (!nodes.is_empty() && discovery.absent.iter().any(|rule| rule.origin != Origin::Known))
}

fn sum_up(args: &ListMissing, MissingObjects { objects, nodes, discovery }: &MissingObjects) {
    for node in args.nodes.iter().filter(|node| !nodes.iter().any(|selected| **selected == ***node)) {
        log::info!("No selected Node is called {node}");
    }
    let lacking = objects.iter().map(|missing| &missing.node).collect::<HashSet<_>>().len();
    let caveat = if discovery.failures.is_empty() { "" } else { "The scan is incomplete. " };
    let nodes = count(nodes.len(), "Node");
    let kinds = count(discovery.served.len(), "kind");
    log::info!(
        "{caveat}Checked {nodes} for {kinds}: {lacking} {} an object",
        if lacking == 1 { "lacks" } else { "lack" }
    );
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MissingRecord {
    node: Box<str>,
    api_version: String,
    kind: String,
    #[serde(skip)]
    kind_label: String,
    #[serde(skip)]
    node_age: String,
}

impl MissingRecord {
    fn new(missing: &MissingObject, now: Timestamp) -> Self {
        let node_age = missing.node_created.map(|created| duration::age(created, now)).unwrap_or_default();
        MissingRecord {
            node: missing.node.clone(),
            api_version: missing.kind.api_version(),
            kind: missing.kind.name.clone(),
            kind_label: missing.kind.label(),
            node_age,
        }
    }
}

impl Record for MissingRecord {
    const HEADINGS: &[Heading] = &[Heading::cut("NODE", 16), Heading::KIND, Heading::whole("NODE AGE")];

    fn cells(&self) -> Vec<String> {
        vec![self.node.to_string(), self.kind_label.clone(), self.node_age.clone()]
    }

    fn name(&self) -> Option<String> {
        Some(format!("node/{}", self.node))
    }
}
