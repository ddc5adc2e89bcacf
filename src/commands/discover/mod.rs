//! `discover`: shows every per-node kind in the cluster, and what to run next. Never writes.

mod inventory;

use anyhow::Result;
use serde::Serialize;

use self::inventory::{Inventory, Tally, inventory};
use super::{
    exit::Exit,
    fleet::Fleet,
    setup::{coverage, note_failures},
};
use crate::{
    cli::Discover,
    connect::{Flags, Kubectl},
    orphan::{Guard, Policy},
    output::{Heading, Record, count, print_records, progress},
};

pub async fn run(args: &Discover, flags: &Flags) -> Result<Exit> {
    let fleet = Fleet::visit(flags, &args.contexts, None, async |cluster| {
        let bar = progress::bar("Reading kinds", 0);
        let inventory = inventory(&cluster, |done, of| progress::set(&bar, done, of)).await?;
        note_failures(inventory.failures.iter());
        let coverage = coverage(&cluster, inventory.examined, inventory.failures.is_empty());
        Ok((inventory, coverage))
    })
    .await?;

    let items = fleet
        .visits
        .iter()
        .flat_map(|visit| visit.found.kinds.iter().map(|tally| (visit.context(), KindRecord::from(tally))));
    print_records(items, &fleet.coverage, args.output.layout())?;
    fleet.sum_up(|visit| {
        let Inventory { kinds, examined, only_sampled, nodes, failures } = &visit.found;
        if !only_sampled.is_empty() {
            log::info!(
                "Too large or too deeply nested to search whole, and a sample named no Nodes: {}",
                only_sampled.join(", ")
            );
        }
        let caveat = if failures.is_empty() { "" } else { "The search is incomplete. " };
        log::info!("{caveat}{} among {}", count(kinds.len(), "per-node kind"), count(*examined, "resource"));
        if *nodes == 0 { log::warn!("{}", Guard::NoNodes) } else { advise(kinds, &visit.kubectl) }
    });
    Ok(Exit::after_listing(fleet.coverage.complete, false))
}

fn advise(kinds: &[Tally], kubectl: &Kubectl) {
    let left = |policy: Policy| -> usize {
        kinds
            .iter()
            .filter(|tally| tally.rule.entry.is_some_and(|entry| entry.policy == policy))
            .map(|tally| tally.without_node)
            .sum()
    };
    if left(Policy::Collect) > 0 {
        log::info!("To delete what is safe to delete, after a prompt:");
        log::info!("  {}", kubectl.command("nrt-gc prune --kinds known"));
    }
    if left(Policy::Report) > 0 {
        log::info!("Some objects without a Node are kept, because a delete has lasting effects. To see them:");
        log::info!("  {}", kubectl.command("nrt-gc list-orphans --kinds known"));
    }
    for (place, tally) in kinds.iter().filter(|tally| tally.rule.entry.is_none()).enumerate() {
        if place == 0 {
            log::info!("An unknown kind is a guess, and a delete may do harm. To look at each:");
        }
        log::info!("  {}", kubectl.command(&format!("nrt-gc list-orphans --rule {}", tally.rule.spelling())));
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KindRecord {
    resource: String,
    #[serde(skip)]
    node_from: String,
    /// This is `None` for a guarded kind, on which no rule is safe.
    rule: Option<String>,
    policy: &'static str,
    objects: usize,
    without_node: usize,
}

impl From<&Tally> for KindRecord {
    fn from(Tally { rule, objects, without_node }: &Tally) -> Self {
        KindRecord {
            resource: rule.to_string(),
            node_from: rule.source.to_string(),
            rule: rule.risk(Policy::Guarded).is_none().then(|| rule.spelling()),
            policy: rule.entry.map_or("unknown", |entry| entry.policy.into()),
            objects: *objects,
            without_node: *without_node,
        }
    }
}

impl Record for KindRecord {
    const HEADINGS: &[Heading] = &[
        Heading::cut("RESOURCE", 27),
        Heading::cut("NODE FROM", 19),
        Heading::whole("OBJECTS"),
        Heading::whole("WITHOUT NODE"),
        Heading::whole("POLICY"),
    ];

    fn cells(&self) -> Vec<String> {
        let KindRecord { resource, node_from, policy, objects, without_node, .. } = self;
        vec![resource.clone(), node_from.clone(), objects.to_string(), without_node.to_string(), policy.to_string()]
    }

    fn name(&self) -> Option<String> {
        Some(self.resource.clone())
    }
}
