//! Reads the Leases that kubelets renew.

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    collection::NODE_LEASES,
    handle::{Access, Cluster},
    index::require_ready,
    list::{Listing, get},
    objects::Reach,
    shapes::Shape,
};
use crate::{
    orphan::{Lease, Leases, NODE_LEASE_NAMESPACE},
    transport::ApiError,
};

/// Empty where RBAC forbids them. A server that has just restarted forbids everything for a moment,
/// so that is believed only of a ready server that says so twice.
pub async fn leases(cluster: &Cluster, reach: Reach<'_>) -> Result<Leases, ApiError> {
    let is_forbidden = |result: &Result<Leases, ApiError>| result.as_ref().is_err_and(ApiError::is_lack_of_permission);
    let before = *cluster.lease_access.lock();
    let mut result = read(cluster, reach).await;
    if is_forbidden(&result) && before == Access::Unknown {
        require_ready(cluster).await?;
        result = read(cluster, reach).await;
    }

    let (access, result) = match (is_forbidden(&result), before) {
        (false, _) => (Access::Allowed, Ok(result?)),
        (true, Access::Allowed) => (Access::Unknown, result),
        (true, Access::Unknown | Access::Forbidden) => (Access::Forbidden, Ok(Leases::new())),
    };
    let earlier = std::mem::replace(&mut *cluster.lease_access.lock(), access);
    if access == Access::Forbidden && earlier != access {
        log::warn!(
            "going on without heartbeats, which need the \"list\" permission on {NODE_LEASES} in {NODE_LEASE_NAMESPACE}"
        );
    }
    result
}

async fn read(cluster: &Cluster, reach: Reach<'_>) -> Result<Leases, ApiError> {
    let found: Vec<_> = match reach {
        Reach::Everything => {
            Listing::new(cluster, NODE_LEASES, ListParams::default(), Shape::Whole).read(parse).await?.items
        }
        Reach::Nodes(nodes) => {
            let lookups: Vec<_> = nodes.iter().map(|node| get(cluster, NODE_LEASES, node, Shape::Whole)).collect();
            let leases = stream::iter(lookups).buffer_unordered(cluster.at_once());
            leases.map_ok(|lease| lease.and_then(parse)).try_collect().await?
        }
    };
    Ok(found.into_iter().flatten().collect())
}

#[derive(Deserialize)]
struct WireLease {
    metadata: Name,
    /// Parsed apart, so that one odd time does not void the list.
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

/// `None` for a Lease that has never been renewed.
fn parse(WireLease { metadata, spec }: WireLease) -> Option<(Box<str>, Lease)> {
    let lease = match serde_json::from_str::<Renewal>(spec?.get()) {
        Ok(spec) => Lease::renewed(spec.renew_time?.0, spec.lease_duration_seconds),
        Err(_) => Lease::Unreadable,
    };
    Some((metadata.name, lease))
}
