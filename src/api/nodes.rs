//! Lists the Nodes.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::Value;

use super::{cluster::Cluster, collection::NODES, list::Listing, shapes::Shape};
use crate::{
    clock::Dated,
    orphan::{Node, Nodes},
    transport::{ApiError, Cause},
};

pub struct NodeList {
    pub nodes: Dated<Arc<Nodes>>,
    /// A watch that starts at this version misses no change.
    pub version: String,
    pub shape: Shape,
}

#[derive(Deserialize)]
pub struct WireNode {
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: Box<str>,
    #[serde(default)]
    resource_version: String,
    creation_timestamp: Option<String>,
    labels: Option<Labels>,
}

#[derive(Deserialize)]
struct Labels {
    #[serde(rename = "kubernetes.io/hostname")]
    hostname: Option<String>,
}

impl WireNode {
    pub fn version(&self) -> Option<u64> {
        self.metadata.resource_version.parse().ok()
    }
}

impl From<WireNode> for Node {
    fn from(WireNode { metadata }: WireNode) -> Self {
        Node::new(&metadata.name, metadata.labels.and_then(|labels| labels.hostname).as_deref())
    }
}

/// A row of a Table, or an item where a proxy gave a list instead.
#[derive(Deserialize)]
#[serde(try_from = "RowOrItem")]
struct Listed(Node);

#[derive(Deserialize)]
struct RowOrItem {
    cells: Option<Vec<Value>>,
    metadata: Option<Metadata>,
}

impl TryFrom<RowOrItem> for Listed {
    type Error = &'static str;

    fn try_from(RowOrItem { cells, metadata }: RowOrItem) -> Result<Self, Self::Error> {
        let row = || Some(Node::new(cells?.first()?.as_str()?, None));
        metadata.map(|metadata| WireNode { metadata }.into()).or_else(row).map(Listed).ok_or("no name")
    }
}

/// The Nodes have their hostnames unless `shape` is [`Shape::Names`].
pub async fn list_nodes(cluster: &Cluster, shape: Shape) -> Result<NodeList, ApiError> {
    let list = Listing::new(cluster, NODES, ListParams::default(), shape).read(|Listed(node)| node).await?;
    let nodes = Dated { value: Arc::new(list.items.into_iter().collect()), as_of: list.as_of };
    Ok(NodeList { nodes, version: list.resource_version, shape: list.shape })
}

/// The names of the Nodes that `selector` picks, and when each was created.
pub async fn node_ages(
    cluster: &Cluster,
    selector: Option<String>,
) -> Result<Vec<(Box<str>, Option<Timestamp>)>, ApiError> {
    let keep = |WireNode { metadata }| (metadata.name, metadata.creation_timestamp.and_then(|time| time.parse().ok()));
    let params = ListParams { label_selector: selector, ..ListParams::default() };
    Ok(Listing::new(cluster, NODES, params, Shape::Metadata).read(keep).await?.items)
}

/// The error for an answer about the Nodes that is not good enough to act on.
pub fn nodes_in_doubt(cluster: &Cluster, why: &str) -> ApiError {
    cluster.transport.error(&NODES.list(&ListParams::default(), Shape::Whole), Cause::InDoubt(why.into()))
}
