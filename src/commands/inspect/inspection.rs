//! The inspection of one cluster: read, diagnose, and pick the nodes to show.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use super::{
    everywhere::add_mentions,
    read::{Reading, read},
};
use crate::{
    api::Cluster,
    cli::Inspect,
    inspect::{Diagnoses, Diagnosis, Lookup, State, Status, diagnose, look_up, unreachable_claims},
    orphan::{self, Fits},
    transport::ApiError,
};

/// The statuses that the overview counts, the worst first.
pub const COUNTED: [Status; 5] = [
    Status::Blocked,
    Status::Stranded,
    Status::Catalogued(orphan::Status::Terminating),
    Status::Catalogued(orphan::Status::NeedsReview),
    Status::Catalogued(orphan::Status::Orphaned),
];

pub struct Inspection {
    /// The nodes that the user named, or else those in trouble, the worst first.
    pub nodes: Vec<Diagnosis>,
    /// The names that fit no node, or several.
    pub unresolved: Vec<(String, Lookup)>,
    pub is_everywhere: bool,
    pub live_nodes: usize,
    pub fits: Fits,
    pub examined: usize,
    pub failures: Vec<ApiError>,
}

impl Inspection {
    pub async fn of(cluster: &Arc<Cluster>, args: &Inspect) -> Result<Self, ApiError> {
        let mut reading = read(cluster).await?;
        let missing = missing_nodes(&diagnose(&reading.facts), &args.nodes);
        if args.everywhere {
            reading.add_users_of(cluster, unreachable_claims(&reading.facts)).await;
        }
        reading.add_pods_of(cluster, missing.iter().map(String::as_str)).await;
        let Reading { facts, fits, examined, failures } = reading;
        let (mut all, live_nodes) = (diagnose(&facts), facts.nodes.len());

        let (nodes, unresolved, is_everywhere) = (Vec::new(), Vec::new(), args.everywhere);
        let mut inspection = Inspection { nodes, unresolved, is_everywhere, live_nodes, fits, examined, failures };
        if args.nodes.is_empty() {
            inspection.nodes = all.into_values().filter(|node| node.state != State::Ready).collect();
            inspection.nodes.sort_by_cached_key(|node| {
                let [blocked, rest @ ..] = COUNTED.map(|status| node.count(status));
                (Reverse((blocked, node.notes.len(), rest)), node.state)
            });
            return Ok(inspection);
        }

        let lookups = Vec::from_iter(args.nodes.iter().map(|name| (name, look_up(&all, name))));
        if args.everywhere {
            let names = lookups.iter().filter_map(|(name, lookup)| match lookup {
                Lookup::One(node) => Some(&**node),
                Lookup::Unknown(_) => Some(name.as_str()),
                Lookup::Several(_) => None,
            });
            inspection.failures.extend(add_mentions(cluster, &mut all, names.collect(), &facts).await);
        }
        for (name, lookup) in lookups {
            match lookup {
                Lookup::One(node) => {
                    if node.len() < name.len() {
                        log::info!("Taking {name} for {node}");
                    }
                    inspection.nodes.extend(all.remove(&node));
                }
                lookup => match all.remove(name).filter(|node| !node.items.is_empty()) {
                    Some(mentioned) => inspection.nodes.push(mentioned),
                    None => inspection.unresolved.push((name.clone(), lookup)),
                },
            }
        }
        Ok(inspection)
    }

    pub fn not_searched(&self) -> Vec<String> {
        let by_design = match self.is_everywhere {
            true => "Events, and the data of Secrets",
            false => "other kinds, and the running Pods of any node that is not shown as Missing",
        };
        let failed = BTreeSet::from_iter(self.failures.iter().map(ApiError::resource));
        let failed =
            (!failed.is_empty()).then(|| format!("what could not be read: {}", Vec::from_iter(failed).join(", ")));
        [by_design.into()].into_iter().chain(failed).collect()
    }
}

/// The nodes whose Pods are to be listed. A name that the user gave may be known only to the Pods that are bound to it.
fn missing_nodes(all: &Diagnoses, names: &[String]) -> BTreeSet<String> {
    let meant = names.iter().flat_map(|name| match look_up(all, name) {
        Lookup::One(node) => vec![name.clone(), node],
        Lookup::Several(_) | Lookup::Unknown(_) => vec![name.clone()],
    });
    let nodes: BTreeSet<String> = if names.is_empty() { all.keys().cloned().collect() } else { meant.collect() };
    nodes.into_iter().filter(|node| all.get(node).is_none_or(|node| node.state == State::Missing)).collect()
}
