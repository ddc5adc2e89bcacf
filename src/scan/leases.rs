//! Reads the Leases that kubelets renew.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::scope::Scope;
use crate::{
    api::{Access, Cluster, Listing, NODE_LEASES, Shape, require_ready},
    clock::{Dated, Moment},
    orphan::{Lease, Leases, NODE_LEASE_NAMESPACE, Node, Nodes},
    transport::ApiError,
};

pub struct LeaseList {
    leases: Vec<Option<(Box<str>, Lease)>>,
    as_of: Moment,
    time: Timestamp,
}

impl LeaseList {
    /// The names of the Leases that had not expired when they were read.
    pub fn being_renewed(&self) -> impl Iterator<Item = &str> {
        self.leases.iter().flatten().filter(|(_, lease)| lease.expires() >= self.time).map(|(name, _)| &**name)
    }

    pub fn without_node(self, nodes: &Nodes, departed: &Nodes) -> Dated<Leases> {
        let holder = |name: &str| departed.get(name).cloned().unwrap_or_else(|| Node::new(name, None));
        let stray = self.leases.into_iter().flatten().filter(|(name, _)| !nodes.contains(name));
        Dated { value: Leases::new(stray.map(|(name, lease)| (holder(&name), lease)), self.time), as_of: self.as_of }
    }
}

/// The list is empty under `--ignore-heartbeat`, and where RBAC forbids Leases. A server that has just restarted
/// forbids everything for a moment, so a refusal is believed only from a ready server that gives it twice.
pub async fn list_leases(cluster: &Cluster, scope: &Scope) -> Result<LeaseList, ApiError> {
    let none = LeaseList { leases: Vec::new(), as_of: Moment::now(), time: cluster.transport.now() };
    if scope.ignore_heartbeat {
        return Ok(none);
    }
    let is_forbidden = |result: &Result<_, ApiError>| result.as_ref().is_err_and(ApiError::is_lack_of_permission);
    let before = *cluster.lease_access.lock();
    let mut result = read(cluster).await;
    if is_forbidden(&result) && before == Access::Unknown {
        require_ready(cluster).await?;
        result = read(cluster).await;
    }

    let (access, result) = match (is_forbidden(&result), before) {
        (false, _) => (Access::Allowed, Ok(result?)),
        (true, Access::Allowed) => (Access::Unknown, result),
        (true, Access::Unknown | Access::Forbidden) => (Access::Forbidden, Ok(none)),
    };
    let earlier = std::mem::replace(&mut *cluster.lease_access.lock(), access);
    if access == Access::Forbidden && earlier != access {
        log::warn!(
            "going on without heartbeats, which need the \"list\" permission on {NODE_LEASES} in {NODE_LEASE_NAMESPACE}"
        );
    }
    result
}

async fn read(cluster: &Cluster) -> Result<LeaseList, ApiError> {
    let list = Listing::new(cluster, NODE_LEASES, ListParams::default(), Shape::Whole).read(parse).await?;
    Ok(LeaseList { leases: list.items, as_of: list.as_of, time: list.time })
}

#[derive(Deserialize)]
struct WireLease {
    metadata: Name,
    /// This is parsed apart, so that one odd time does not void the list.
    spec: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Name {
    name: Box<str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renewal {
    renew_time: Option<MicroTime>,
    lease_duration_seconds: Option<i32>,
}

/// Returns `None` for a Lease that has never been renewed.
fn parse(WireLease { metadata, spec }: WireLease) -> Option<(Box<str>, Lease)> {
    let lease = match serde_json::from_str::<Renewal>(spec?.get()) {
        Ok(spec) => Lease::renewed(spec.renew_time?.0, spec.lease_duration_seconds),
        Err(_) => Lease::Unreadable,
    };
    Some((metadata.name, lease))
}
