//! Finds the version under which the cluster serves each selected kind, or proves that it serves none.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use futures::future::join_all;
use http::StatusCode;

use super::{
    cluster::Cluster,
    index::{Group, Index, Served, require_ready},
};
use crate::{
    orphan::{Kind, Rule},
    transport::ApiError,
};

type Found = Result<Option<Kind>, ApiError>;

#[derive(Default)]
pub struct Discovery {
    pub served: Vec<Arc<Kind>>,
    /// The rules whose resource is proven not to be installed.
    pub absent: Vec<Rule>,
    pub failures: Vec<(Rule, ApiError)>,
}

/// Asks only about the groups in use, so that an unrelated broken API does no harm.
pub async fn discover(cluster: &Cluster, rules: &[Rule]) -> Result<Discovery, ApiError> {
    let index = Index::read(cluster).await?;
    let mut discovery = Discovery::default();
    let mut unlisted = Vec::new();
    for (rule, found) in rules.iter().zip(listed(cluster, &index, rules).await) {
        match found {
            Ok(None) => unlisted.push(rule.clone()),
            found => discovery.add(rule, found),
        }
    }
    if unlisted.is_empty() {
        return Ok(discovery);
    }

    // A server that is starting leaves CRDs out of its index, so the question is put again to a ready one.
    let ready = require_ready(cluster).await;
    let ask_again = async |name: &str| {
        let group = match &ready {
            Ok(()) => Group::read(cluster, name).await,
            Err(error) => Err(error.clone()),
        };
        match group {
            Ok(group) => group.served(cluster).await,
            Err(error) if error.is(StatusCode::NOT_FOUND) && index.group(name).is_none() => Served::default(),
            Err(error) => Served { resources: Vec::new(), failure: Some(error) },
        }
    };
    let groups = groups_of(&unlisted);
    let served: HashMap<_, _> = groups.iter().zip(join_all(groups.iter().map(|name| ask_again(name))).await).collect();
    for rule in unlisted.iter() {
        discovery.add(rule, served[&rule.group].find(rule));
    }
    Ok(discovery)
}

/// What the index has for each rule. `None` is no proof that the kind is absent.
pub async fn listed(cluster: &Cluster, index: &Index, rules: &[Rule]) -> Vec<Found> {
    let groups: Vec<&Group> = groups_of(rules).iter().filter_map(|name| index.group(name)).collect();
    let served = join_all(groups.iter().map(|group| group.served(cluster))).await;
    let served: HashMap<&String, Served> = groups.iter().map(|group| &group.name).zip(served).collect();
    rules.iter().map(|rule| served.get(&rule.group).map_or(Ok(None), |served| served.find(rule))).collect()
}

fn groups_of(rules: &[Rule]) -> BTreeSet<String> {
    rules.iter().map(|rule| rule.group.clone()).collect()
}

impl Discovery {
    fn add(&mut self, rule: &Rule, found: Found) {
        match found {
            Ok(Some(kind)) => self.served.push(Arc::new(kind)),
            Ok(None) => self.absent.push(rule.clone()),
            Err(error) => self.failures.push((rule.clone(), error)),
        }
    }
}
