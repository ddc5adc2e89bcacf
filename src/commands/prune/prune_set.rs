//! What `prune` is to delete and account for: a whole scan, or what a plan and a fresh scan agree on.

use std::collections::{HashMap, HashSet};

use futures::{StreamExt, stream};
use serde_json::Value;

use super::plan::{Plan, PlanItem};
use crate::{
    api::{AT_ONCE, Collection, get},
    commands::summary::deletable,
    orphan::{Object, Orphan, Outcome, Status},
    output::{Row, count},
    scan::Scan,
};

pub struct PruneSet<'a> {
    pub rows: Vec<Row<'a>>,
    /// The objects that are still to be deleted.
    pub orphans: Vec<Orphan>,
    /// What has become of the others, by uid.
    pub outcomes: HashMap<Box<str>, Outcome>,
}

impl<'a> PruneSet<'a> {
    pub fn whole(scan: &'a Scan) -> Self {
        let rows = scan.evidence.findings().iter().map(|finding| Row::new(finding, None)).collect();
        PruneSet { rows, orphans: deletable(scan), outcomes: HashMap::new() }
    }

    pub async fn planned(scan: &'a Scan, plan: &'a Plan) -> Self {
        let server = &scan.cluster.transport.session().server;
        if let Some(other) = plan.server.as_ref().filter(|other| *other != server) {
            log::warn!(
                "the plan was made on another server, {other}, and this is {server}; only objects of the same uid can go"
            );
        }
        let whole = PruneSet::whole(scan);
        let found: HashMap<&str, Row<'_>> = whole.rows.iter().map(|row| (&*row.object.uid, *row)).collect();
        let account = async |item: &'a PlanItem| {
            let object = &item.object;
            let status = item.status;
            let reason = "Kept: it is not Orphaned in the plan";
            let as_planned = Row { object, status, reason, outcome: None, context: None };
            match found.get(&*object.uid).filter(|now| is_same(now.object, object)) {
                _ if status != Status::Orphaned => (as_planned, None),
                Some(&now) => (now, (now.status != Status::Orphaned).then_some(Outcome::Changed)),
                None => (as_planned, Some(what_became_of(scan, object).await)),
            }
        };
        let accounts: Vec<_> = stream::iter(&plan.items).map(account).buffered(AT_ONCE).collect().await;

        let open = accounts.iter().filter(|(row, outcome)| row.status == Status::Orphaned && outcome.is_none());
        let open: HashSet<&str> = open.map(|(row, _)| &*row.object.uid).collect();
        let (orphans, others): (Vec<_>, Vec<_>) =
            whole.orphans.into_iter().partition(|orphan| open.contains(&*orphan.object().uid));
        if !others.is_empty() {
            log::info!("Leaving {} that the plan does not have", count(others.len(), "orphan"));
        }
        let outcomes =
            accounts.iter().filter_map(|(row, outcome)| Some((row.object.uid.clone(), outcome.clone()?))).collect();
        PruneSet { rows: accounts.into_iter().map(|(row, _)| row).collect(), orphans, outcomes }
    }

    /// Records the outcomes of objects that are not to be deleted after all.
    pub fn spare(&mut self, outcomes: Vec<(Box<str>, Outcome)>) {
        self.outcomes.extend(outcomes);
        self.orphans.retain(|orphan| !self.outcomes.contains_key(&orphan.object().uid));
    }
}

/// The plan's reviewer read the name and the node, so the same uid is not enough.
fn is_same(now: &Object, planned: &Object) -> bool {
    (&now.kind.rule, &now.kind.name, &now.namespace, &now.name)
        == (&planned.kind.rule, &planned.kind.name, &planned.namespace, &planned.name)
        && planned.node().is_none_or(|node| now.node() == Some(node))
}

/// Explains a planned orphan that the scan has no finding for.
async fn what_became_of(scan: &Scan, planned: &Object) -> Outcome {
    let rule = &planned.kind.rule;
    let current: Result<Option<Value>, _> = match scan.evidence.kinds.iter().find(|kind| kind.rule == *rule) {
        Some(kind) => get(&scan.cluster, Collection::of(kind, planned.namespace.as_deref()), &planned.name).await,
        None => {
            scan.failures.iter().find(|(failed, _)| failed == rule).map_or(Ok(None), |(_, error)| Err(error.clone()))
        }
    };
    match (current, planned.node().filter(|node| scan.evidence.nodes().contains(node))) {
        (Ok(None), _) => Outcome::AlreadyGone,
        (Ok(Some(now)), Some(node)) if now["metadata"]["uid"] == *planned.uid => Outcome::node_returned(node),
        (Ok(Some(_)), _) => Outcome::Changed,
        (Err(error), _) => Outcome::not_sent(error.verb, error.to_string()),
    }
}
