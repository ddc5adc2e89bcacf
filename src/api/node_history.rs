//! Asks the server's storage, and not its cache, whether any Node has changed.
//!
//! Storage gives each write in the cluster the next number, which Kubernetes calls a resource version.

use futures::{StreamExt, TryStreamExt, future::ready, stream};
use kube::api::{ListParams, VersionMatch};
use serde::de::IgnoredAny;

use super::{
    cluster::Cluster,
    collection::NODES,
    list::Listing,
    nodes::{WireNode, nodes_in_doubt},
    page::PageOf,
    page_size::USUAL_PAGE,
    shapes::Shape,
};
use crate::transport::{ApiError, Attempt};

const COUNTS_AT_ONCE: usize = 4;

/// How many Nodes there were at one version.
#[derive(Clone, Copy)]
pub struct NodeCount {
    pub version: u64,
    /// A gateway may leave the number out.
    nodes: Option<usize>,
}

impl NodeCount {
    /// Counts at `version`, or else at the current one. A page of one Node says how many remain.
    pub async fn at(cluster: &Cluster, version: Option<u64>) -> Result<Self, ApiError> {
        let exactly = |version: u64| ListParams::default().at(&version.to_string()).matching(VersionMatch::Exact);
        let call = &NODES.list(&version.map(exactly).unwrap_or_default().limit(1), Shape::Whole);
        let read = |attempt| async move { Attempt::fetch_with(&attempt, call, PageOf::new(|_: IgnoredAny| ())).await };
        let (page, _) = cluster.transport.retrying(call, read).await?;
        let rest = if page.metadata.continue_token.is_empty() { Some(0) } else { page.metadata.remaining_item_count };
        let answered = parse_version(cluster, &page.metadata.resource_version)?;
        // An answer about another version says nothing of the one that was asked about.
        let nodes = rest.filter(|_| version.is_none_or(|version| version == answered));
        Ok(NodeCount { version: answered, nodes: nodes.map(|rest| page.items.len() + rest) })
    }

    /// How many requests [`is_unchanged_since`](Self::is_unchanged_since) takes at most.
    pub fn requests_since(self, version: u64) -> u64 {
        self.version.saturating_sub(version) + self.nodes.unwrap_or(usize::MAX) as u64 / u64::from(USUAL_PAGE) + 1
    }

    /// Whether no Node was created, changed or deleted between `version` and this count.
    ///
    /// A Node that is there now shows its last change. One that came or went changed the count when it did.
    pub async fn is_unchanged_since(self, cluster: &Cluster, version: u64) -> Result<bool, ApiError> {
        let is_old = move |node: WireNode| node.version().is_some_and(|written| written <= version);
        let listed = Listing::new(cluster, NODES, ListParams::default(), Shape::Metadata).read(is_old).await?;
        if self.nodes.is_none() || listed.items.contains(&false) {
            return Ok(false);
        }
        let counts = stream::iter(version..self.version).map(|version| NodeCount::at(cluster, Some(version)));
        counts.buffer_unordered(COUNTS_AT_ONCE).try_all(|earlier| ready(earlier.nodes == self.nodes)).await
    }
}

pub fn parse_version(cluster: &Cluster, text: &str) -> Result<u64, ApiError> {
    let why = "their resourceVersion is no number, so watch cannot tell what it has missed; run prune instead";
    text.parse().map_err(|_| nodes_in_doubt(cluster, why))
}
