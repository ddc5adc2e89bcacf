//! The server's index of API groups, and the resources of each.

use futures::future::join_all;
use http::StatusCode;
use serde::Deserialize;

use super::cluster::{AT_ONCE, Cluster};
use crate::{
    orphan::{Kind, Rule},
    task::join_some,
    transport::{ApiError, Call, Cause, Patience},
};

/// Unlike k8s-openapi's types, these do not take `{}` for a cluster that serves nothing.
#[derive(Deserialize)]
pub struct Index {
    pub groups: Vec<Group>,
}

#[derive(Deserialize)]
pub struct Group {
    pub name: String,
    /// The server lists these in order of preference.
    versions: Option<Vec<Version>>,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

#[derive(Deserialize)]
struct ResourceList {
    #[serde(deserialize_with = "Option::deserialize")]
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
pub struct Resource {
    #[serde(rename = "name")]
    pub plural: String,
    pub kind: String,
    pub namespaced: bool,
    verbs: Option<Vec<String>>,
    /// Only [`Group::served`] fills this in.
    #[serde(skip)]
    pub version: String,
}

/// What one group serves, each resource in its most preferred version.
#[derive(Default)]
pub struct Served {
    pub resources: Vec<Resource>,
    /// The error of a version that could not be read, and so may have more resources.
    pub failure: Option<ApiError>,
}

impl Index {
    pub async fn read(cluster: &Cluster) -> Result<Self, ApiError> {
        cluster.transport.fetch(&Call::discover("/apis")).await
    }

    pub fn group(&self, name: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.name == name)
    }
}

impl Group {
    /// While the server starts, the index leaves a group out, but the group's own path answers 503.
    pub async fn read(cluster: &Cluster, name: &str) -> Result<Self, ApiError> {
        cluster.transport.fetch(&Call::discover(&format!("/apis/{name}"))).await
    }

    pub async fn served(&self, cluster: &Cluster) -> Served {
        let read =
            async |Version { version }: &Version| resources_of(cluster, &format!("{}/{version}", self.name)).await;
        let versions = self.versions.as_deref().unwrap_or_default();
        let mut served = Served::default();
        for (Version { version }, list) in versions.iter().zip(join_all(versions.iter().map(read)).await) {
            match list {
                Ok(resources) => {
                    for resource in resources {
                        served.add(resource, version);
                    }
                }
                Err(error) => _ = served.failure.get_or_insert(error),
            }
        }
        served
    }
}

/// The result has subresources too, as `PLURAL/status`.
pub async fn resources_of(cluster: &Cluster, api_version: &str) -> Result<Vec<Resource>, ApiError> {
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let list: ResourceList = cluster.transport.fetch(&Call::discover(&format!("/{root}/{api_version}"))).await?;
    Ok(list.resources.unwrap_or_default())
}

/// The resources of the named groups that `is_wanted`, each with its group, and the errors that may hide others.
pub async fn every_resource(
    cluster: &Cluster,
    is_wanted: fn(&str) -> bool,
) -> Result<(Vec<(String, Resource)>, Vec<ApiError>), ApiError> {
    let mut failures = Vec::from_iter(require_ready(cluster).await.err());
    let index = Index::read(cluster).await?;
    let impatient = &cluster.beside(Patience::OnlyThrottled);
    let mut resources = Vec::new();
    let groups = index.groups.iter().filter(|group| is_wanted(&group.name));
    for (group, served) in join_some(AT_ONCE, groups.map(async |group| (group, group.served(impatient).await))).await {
        if let Some(failure) = served.failure {
            failures.push(failure);
        }
        resources.extend(served.resources.into_iter().map(|resource| (group.name.clone(), resource)));
    }
    Ok((resources, failures))
}

impl Served {
    fn add(&mut self, resource: Resource, version: &str) {
        if self.resources.iter().all(|earlier| earlier.plural != resource.plural) {
            self.resources.push(Resource { version: version.into(), ..resource });
        }
    }

    pub fn find(&self, rule: &Rule) -> Result<Option<Kind>, ApiError> {
        match self.resources.iter().find(|resource| resource.plural == rule.plural) {
            Some(resource) => Ok(Some(resource.under(rule.clone()))),
            None => self.failure.clone().map_or(Ok(None), Err),
        }
    }
}

impl Resource {
    pub fn under(&self, rule: Rule) -> Kind {
        let Resource { kind, version, namespaced, .. } = self;
        Kind {
            rule,
            name: kind.clone(),
            version: version.clone(),
            namespaced: *namespaced,
            can_be_created: self.allows("create"),
        }
    }

    pub fn allows(&self, verb: &str) -> bool {
        self.verbs.iter().flatten().any(|allowed| allowed == verb)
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
