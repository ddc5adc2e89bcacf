//! What `prune` is to delete and account for: a whole scan, or what a plan and a fresh scan agree on.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures::{StreamExt, stream};

use super::survey::Survey;
use crate::{
    cluster,
    files::plan::Plan,
    orphan::{Finding, Object, Orphan, Outcome, Status},
    output::count,
};

/// By uid.
pub type Outcomes = HashMap<Box<str>, Outcome>;

pub struct Agenda {
    pub rows: Vec<Arc<Finding>>,
    pub orphans: Vec<Orphan>,
    pub outcomes: Outcomes,
}

impl Agenda {
    pub fn whole(survey: &Survey) -> Self {
        Agenda { rows: survey.scan().findings().to_vec(), orphans: survey.orphans(), outcomes: Outcomes::new() }
    }

    pub async fn planned(survey: &Survey, plan: &Plan) -> Self {
        let server = &survey.cluster.transport.session().server;
        if let Some(other) = plan.server.as_ref().filter(|other| *other != server) {
            log::warn!(
                "the plan was made on another server, {other}, and this is {server}; only objects of the same uid can go"
            );
        }
        let found: HashMap<&str, &Arc<Finding>> =
            survey.scan().findings().iter().map(|finding| (&*finding.object.uid, finding)).collect();
        let account = async |item: &Arc<Finding>| match found
            .get(&*item.object.uid)
            .filter(|now| is_same(&now.object, &item.object))
        {
            _ if item.status != Status::Orphaned => (item.clone(), None),
            Some(&now) => (now.clone(), (now.status != Status::Orphaned).then_some(Outcome::Changed)),
            None => (item.clone(), Some(what_became_of(survey, &item.object).await)),
        };
        let accounts: Vec<_> =
            stream::iter(&plan.items).map(account).buffered(survey.cluster.at_once()).collect().await;

        let open = accounts.iter().filter(|(row, outcome)| row.status == Status::Orphaned && outcome.is_none());
        let open: HashSet<&str> = open.map(|(row, _)| &*row.object.uid).collect();
        let (orphans, others): (Vec<_>, Vec<_>) =
            survey.orphans().into_iter().partition(|orphan| open.contains(&*orphan.object().uid));
        if !others.is_empty() {
            log::info!("Leaving {} that the plan does not have", count(others.len(), "orphan"));
        }
        let outcomes =
            accounts.iter().filter_map(|(row, outcome)| Some((row.object.uid.clone(), outcome.clone()?))).collect();
        Agenda { rows: accounts.into_iter().map(|(row, _)| row).collect(), orphans, outcomes }
    }

    /// These are not to be deleted after all.
    pub fn settle(&mut self, outcomes: Outcomes) {
        self.orphans.retain(|orphan| !outcomes.contains_key(&orphan.object().uid));
        self.outcomes.extend(outcomes);
    }
}

/// The reviewer read the name and the node, so a uid that now stands beside others does not count.
fn is_same(now: &Object, planned: &Object) -> bool {
    (&now.kind.rule, &now.kind.name, &now.namespace, &now.name)
        == (&planned.kind.rule, &planned.kind.name, &planned.namespace, &planned.name)
        && planned.node().is_none_or(|node| now.node() == Some(node))
}

/// For a planned orphan that the scan does not have.
async fn what_became_of(survey: &Survey, planned: &Object) -> Outcome {
    let rule = &planned.kind.rule;
    let current = match survey.scan().kinds().find(|kind| kind.rule == *rule) {
        Some(kind) => cluster::current_uid(&survey.cluster, &Object { kind: kind.clone(), ..planned.clone() }).await,
        None => survey
            .sweep
            .reading
            .failures
            .iter()
            .find(|(failed, _)| failed == rule)
            .map_or(Ok(None), |(_, error)| Err(error.clone())),
    };
    match current {
        Ok(None) => Outcome::AlreadyGone,
        Ok(Some(uid)) if uid == planned.uid && planned.has_node_in(&survey.sweep.nodes) => Outcome::NodeReturned,
        Ok(Some(_)) => Outcome::Changed,
        Err(error) => {
            Outcome::Failed { operation: error.verb.name(), cause: error.to_string(), may_have_happened: false }
        }
    }
}
