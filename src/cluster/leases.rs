//! Reads the Leases that kubelets renew.

use std::{collections::HashSet, time::Duration};

use futures::{StreamExt, TryStreamExt, future, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::{
    collection::NODE_LEASES,
    handle::{Access, Cluster, LeaseNames},
    index::require_ready,
    list::{Listing, get},
    objects::Reach,
    shapes::Shape,
};
use crate::{
    orphan::{Filter, Lease, Leases, NODE_LEASE_NAMESPACE, Nodes, View},
    transport::ApiError,
};

/// As long as a kubelet takes to renew its Lease.
const NAMES_LAST: Duration = Duration::from_secs(10);

/// The Leases that bear on the objects of the filter's nodes. `None` where only a list can tell, since a Lease may have
/// a similar name. One list serves for a while, so that there is not one for each Node that goes.
pub fn lease_names(
    cluster: &Cluster,
    views: &[View],
    nodes: &Nodes,
    filter: &Filter,
    are_few: bool,
) -> Option<HashSet<Box<str>>> {
    let objects = views.iter().flat_map(|view| &view.objects);
    let objects: Vec<_> =
        objects.filter(|object| object.node().is_some_and(|node| filter.nodes.contains(node))).collect();
    if objects.is_empty() {
        return Some(HashSet::new());
    }
    let last = cluster.lease_names.lock();
    let last = last.as_ref().filter(|last| are_few && last.listed.elapsed() < NAMES_LAST)?;
    let stray = last.names.iter().map(|name| &**name).filter(|name| !nodes.contains(name));
    let similar = stray.filter(|name| objects.iter().any(|object| object.may_belong_to(name)));
    Some(objects.iter().flat_map(|object| object.node_names()).chain(similar).map(Into::into).collect())
}

/// Empty where RBAC forbids them. A server that has just restarted forbids everything for a moment,
/// so that is believed only of a ready server that says so twice.
pub async fn leases(cluster: &Cluster, reach: Reach<'_>) -> Result<Leases, ApiError> {
    // Having asked nothing must not count as being allowed.
    if matches!(reach, Reach::Nodes(names) if names.is_empty()) {
        return Ok(Leases::new());
    }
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
    match reach {
        Reach::Everything => {
            let (listed, listing) =
                (Instant::now(), Listing::new(cluster, NODE_LEASES, ListParams::default(), Shape::Whole));
            let leases: Leases = listing.read(parse).await?.items.into_iter().flatten().collect();
            let names = leases.iter().map(|(name, _)| name.clone()).collect();
            *cluster.lease_names.lock() = Some(LeaseNames { listed, names });
            Ok(leases)
        }
        Reach::Nodes(nodes) => {
            let lookups: Vec<_> = nodes.iter().map(|node| get(cluster, NODE_LEASES, node, Shape::Whole)).collect();
            let leases = stream::iter(lookups).buffer_unordered(cluster.at_once());
            leases.try_filter_map(|lease| future::ok(lease.and_then(parse))).try_collect().await
        }
    }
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
