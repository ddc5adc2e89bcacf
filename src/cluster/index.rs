//! The server's index of API groups, and the resources of each.

use futures::future::join_all;
use http::StatusCode;
use serde::{Deserialize, Deserializer};

use super::handle::Cluster;
use crate::{
    orphan::{Kind, Rule},
    transport::{ApiError, Call, Cause},
};

/// From Kubernetes 1.30, the index can have every resource in it, which saves a round trip.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

/// Unlike k8s-openapi's types, these do not take `{}` for a cluster that serves nothing.
#[derive(Deserialize)]
pub struct Index {
    #[serde(alias = "items")]
    pub groups: Vec<Group>,
}

#[derive(Deserialize)]
pub struct Group {
    #[serde(alias = "metadata", deserialize_with = "name_of_group")]
    pub name: String,
    /// In order of preference.
    versions: Option<Vec<Version>>,
}

fn name_of_group<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Name {
        Plain(String),
        InMetadata { name: String },
    }
    Name::deserialize(deserializer).map(|(Name::Plain(name) | Name::InMetadata { name })| name)
}

#[derive(Deserialize)]
struct Version {
    version: String,
    /// Only in the aggregated index.
    resources: Option<Vec<Aggregated>>,
    freshness: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aggregated {
    resource: String,
    response_kind: Option<ResponseKind>,
    #[serde(default)]
    scope: String,
    verbs: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct ResponseKind {
    #[serde(default)]
    kind: String,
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
    #[serde(skip)]
    version: String,
}

/// What one group serves, each resource in its most preferred version.
#[derive(Default)]
pub struct Served {
    pub resources: Vec<Resource>,
    /// Of a version that could not be read, and may have more.
    pub failure: Option<ApiError>,
}

impl Index {
    pub async fn read(cluster: &Cluster) -> Result<Self, ApiError> {
        match cluster.transport.fetch(&Call::discover("/apis").accepting(AGGREGATED)).await {
            Err(error) if error.is_refusal_of_shape() => Index::read_briefly(cluster).await,
            index => index,
        }
    }

    /// Only the groups, for a question that is asked again and again.
    pub async fn read_briefly(cluster: &Cluster) -> Result<Self, ApiError> {
        cluster.transport.fetch(&Call::discover("/apis")).await
    }

    pub fn group(&self, name: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.name == name)
    }
}

impl Group {
    /// Unlike the index, a group's own path answers 503 until the server knows.
    pub async fn read(cluster: &Cluster, name: &str) -> Result<Self, ApiError> {
        cluster.transport.fetch(&Call::discover(&format!("/apis/{name}"))).await
    }

    /// `adjust` sees each call before it is sent.
    pub async fn served(&self, cluster: &Cluster, adjust: fn(Call) -> Call) -> Served {
        let versions = self.versions.as_deref().unwrap_or_default();
        let lists = join_all(versions.iter().map(|version| version.resources(cluster, &self.name, adjust))).await;

        let mut served = Served::default();
        for (Version { version, .. }, list) in versions.iter().zip(lists) {
            match list {
                Ok(resources) => resources.into_iter().for_each(|resource| served.add(resource, version)),
                Err(error) => _ = served.failure.get_or_insert(error),
            }
        }
        served
    }
}

impl Version {
    async fn resources(
        &self,
        cluster: &Cluster,
        group: &str,
        adjust: fn(Call) -> Call,
    ) -> Result<Vec<Resource>, ApiError> {
        // Of a stale one, only its own path says what is wrong.
        let Some(resources) = self.resources.as_ref().filter(|_| self.freshness.as_deref() == Some("Current")) else {
            return resources_of(cluster, &format!("{group}/{}", self.version), adjust).await;
        };
        let resource = |listed: &Aggregated| {
            let (plural, kind) = (listed.resource.clone(), listed.response_kind.as_ref()?.kind.clone());
            Some(Resource {
                plural,
                kind,
                namespaced: listed.scope == "Namespaced",
                verbs: listed.verbs.clone(),
                version: String::new(),
            })
        };
        Ok(resources.iter().filter_map(resource).collect())
    }
}

/// Subresources too, as `PLURAL/status`.
pub async fn resources_of(
    cluster: &Cluster,
    api_version: &str,
    adjust: fn(Call) -> Call,
) -> Result<Vec<Resource>, ApiError> {
    let list: ResourceList = cluster.transport.fetch(&adjust(Call::discover(&format!("/apis/{api_version}")))).await?;
    Ok(list.resources.unwrap_or_default())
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
        Kind { rule, name: self.kind.clone(), version: self.version.clone(), namespaced: self.namespaced }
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
