//! Asks the server's storage about the Nodes. Its cache, which serves a watch, can lag behind that.
//!
//! Storage gives each write in the cluster the next number, which Kubernetes calls a resource version.

use kube::api::ListParams;
use serde::de::IgnoredAny;

use super::{
    cluster::Cluster,
    collection::NODES,
    list::Listing,
    nodes::{WireNode, nodes_in_doubt},
    page::PageOf,
    shapes::Shape,
};
use crate::transport::{ApiError, Attempt};

/// The version that storage has reached.
pub async fn current_version(cluster: &Cluster) -> Result<u64, ApiError> {
    let call = &NODES.list(&ListParams::default().limit(1), Shape::Whole);
    let read = |attempt| async move { Attempt::fetch_with(&attempt, call, PageOf::new(|_: IgnoredAny| ())).await };
    let (page, _) = cluster.transport.retrying(call, read).await?;
    parse_version(cluster, &page.metadata.resource_version)
}

/// Whether the Nodes are now the same `count` that there were at `version`, and none has changed.
///
/// This cannot see a Node that has both come and gone since.
pub async fn are_as_they_were(cluster: &Cluster, version: u64, count: usize) -> Result<bool, ApiError> {
    let is_old = move |node: WireNode| node.version().is_some_and(|written| written <= version);
    let listed = Listing::new(cluster, NODES, ListParams::default(), Shape::Metadata).read(is_old).await?;
    Ok(listed.items.len() == count && !listed.items.contains(&false))
}

pub fn parse_version(cluster: &Cluster, text: &str) -> Result<u64, ApiError> {
    let why = "their resourceVersion is no number, so watch cannot tell what it has missed; run prune instead";
    text.parse().map_err(|_| nodes_in_doubt(cluster, why))
}
