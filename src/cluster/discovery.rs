//! Finds the version under which the cluster serves each kind, or proves that it serves none.

use std::sync::Arc;

use futures::future::join_all;
use http::StatusCode;
use serde::Deserialize;

use super::handle::Cluster;
use crate::{
    orphan::{Kind, Rule},
    transport::{ApiError, Call, Cause},
};

/// Unlike k8s-openapi's types, these do not take `{}` for a cluster that serves nothing.
#[derive(Deserialize)]
pub struct Index {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    /// In order of preference.
    versions: Option<Vec<Version>>,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

#[derive(Deserialize)]
struct Resources {
    #[serde(deserialize_with = "Option::deserialize")]
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
    kind: String,
    namespaced: bool,
}

#[derive(Default)]
pub struct Discovery {
    pub served: Vec<Arc<Kind>>,
    /// Proven not to be installed.
    pub absent: Vec<Rule>,
    pub failures: Vec<(Rule, ApiError)>,
}

/// Asks only about the groups in use, so that an unrelated broken API does no harm.
pub async fn discover(cluster: &Cluster, rules: &[Rule]) -> Result<Discovery, ApiError> {
    let index = Index::read(cluster).await?;
    let (mut discovery, mut unlisted) = (Discovery::default(), Vec::new());
    for (rule, found) in rules.iter().zip(join_all(rules.iter().map(|rule| index.find(cluster, rule))).await) {
        match found {
            Ok(None) => unlisted.push(rule),
            found => discovery.add(rule, found),
        }
    }
    if unlisted.is_empty() {
        return Ok(discovery);
    }

    // A server that is starting leaves CRDs out of its index, so the question is put again to a ready one.
    if let Err(error) = require_ready(cluster).await {
        discovery.failures.extend(unlisted.into_iter().map(|rule| (rule.clone(), error.clone())));
        return Ok(discovery);
    }
    for (rule, found) in unlisted.iter().zip(join_all(unlisted.iter().map(|rule| index.ask_group(cluster, rule))).await)
    {
        discovery.add(rule, found);
    }
    Ok(discovery)
}

impl Discovery {
    fn add(&mut self, rule: &Rule, found: Result<Option<Kind>, ApiError>) {
        match found {
            Ok(Some(kind)) => self.served.push(Arc::new(kind)),
            Ok(None) => self.absent.push(rule.clone()),
            Err(error) => self.failures.push((rule.clone(), error)),
        }
    }
}

impl Index {
    pub async fn read(cluster: &Cluster) -> Result<Self, ApiError> {
        cluster.transport.fetch(&Call::discover("/apis")).await
    }

    /// `None` is no proof that the kind is absent.
    pub async fn find(&self, cluster: &Cluster, rule: &Rule) -> Result<Option<Kind>, ApiError> {
        match self.group(rule) {
            Some(group) => group.find(cluster, rule).await,
            None => Ok(None),
        }
    }

    /// Unlike the index, a group's own path answers 503 until the server knows.
    async fn ask_group(&self, cluster: &Cluster, rule: &Rule) -> Result<Option<Kind>, ApiError> {
        match cluster.transport.fetch::<Group>(&Call::discover(&format!("/apis/{}", rule.group))).await {
            Ok(group) => group.find(cluster, rule).await,
            Err(error) if error.is(StatusCode::NOT_FOUND) && self.group(rule).is_none() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn group(&self, rule: &Rule) -> Option<&Group> {
        self.groups.iter().find(|group| group.name == rule.group)
    }
}

impl Group {
    /// A version that fails does not hide the kind in another, and is an error unless another has it.
    async fn find(&self, cluster: &Cluster, rule: &Rule) -> Result<Option<Kind>, ApiError> {
        let mut not_found = Ok(None);
        for Version { version } in self.versions.iter().flatten() {
            match cluster.transport.fetch(&Call::discover(&format!("/apis/{}/{version}", rule.group))).await {
                Ok(Resources { resources }) => {
                    if let Some(found) = resources.into_iter().flatten().find(|resource| resource.name == rule.plural) {
                        let (name, namespaced) = (found.kind, found.namespaced);
                        return Ok(Some(Kind { rule: rule.clone(), name, version: version.clone(), namespaced }));
                    }
                }
                Err(error) => not_found = not_found.and(Err(error)),
            }
        }
        not_found
    }
}

pub async fn require_ready(cluster: &Cluster) -> Result<(), ApiError> {
    let call = &Call::discover("/readyz");
    match cluster.transport.retrying(call, |attempt| async move { attempt.open(call).await }).await {
        // Some gateways hide this path. That says nothing either way, and the caller has a second test.
        Err(error) if error.is_denial() || error.is(StatusCode::NOT_FOUND) => {
            log::debug!("{error}");
            Ok(())
        }
        Err(error) if error.is(StatusCode::INTERNAL_SERVER_ERROR) => {
            let why = "the server is not ready, so what it leaves out may yet exist; try again in a moment";
            Err(cluster.transport.error(call, Cause::InDoubt(why.into())))
        }
        result => result.map(drop),
    }
}
