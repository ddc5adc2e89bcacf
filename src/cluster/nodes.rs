//! Reads the Nodes: their names cheaply, and their hostnames where those matter.

use std::collections::HashSet;

use futures::future::try_join_all;
use jiff::Timestamp;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::Value;

use super::{
    collection::{NODES, field_is},
    handle::Cluster,
    list::Listing,
    shapes::Shape,
    tuning::USUAL_AT_ONCE,
};
use crate::{
    orphan::{Filter, Node, Nodes, View},
    transport::ApiError,
};

/// A Node's labels cost ten times the bytes of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hostnames {
    All,
    AsNeeded,
}

#[derive(Deserialize)]
pub struct WireNode {
    pub metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    name: Box<str>,
    #[serde(default)]
    pub resource_version: String,
    creation_timestamp: Option<String>,
    labels: Option<Labels>,
}

#[derive(Deserialize)]
struct Labels {
    #[serde(rename = "kubernetes.io/hostname")]
    hostname: Option<String>,
}

impl From<WireNode> for Node {
    fn from(WireNode { metadata }: WireNode) -> Self {
        Node::new(metadata.name, metadata.labels.and_then(|labels| labels.hostname).as_deref())
    }
}

/// A row of a Table, or an item where a proxy gave a list instead.
#[derive(Deserialize)]
#[serde(try_from = "RowOrItem")]
struct Listed(Node);

impl Listed {
    fn node(self) -> Node {
        self.0
    }
}

#[derive(Deserialize)]
struct RowOrItem {
    cells: Option<Vec<Value>>,
    metadata: Option<Metadata>,
}

impl TryFrom<RowOrItem> for Listed {
    type Error = &'static str;

    fn try_from(RowOrItem { cells, metadata }: RowOrItem) -> Result<Self, Self::Error> {
        let row = || Some(Node::new(cells?.first()?.as_str()?.into(), None));
        metadata.map(|metadata| WireNode { metadata }.into()).or_else(row).map(Listed).ok_or("no name")
    }
}

/// Also returns the version at which a watch must start to miss no change.
pub async fn list_nodes(cluster: &Cluster, hostnames: Hostnames) -> Result<(Nodes, String), ApiError> {
    let shape = if hostnames == Hostnames::All { Shape::Metadata } else { Shape::Names };
    let listed = Listing::new(cluster, NODES, ListParams::default(), shape).read(Listed::node).await?;
    Ok((Nodes::from_complete_list(listed.items), listed.resource_version))
}

/// The names of the Nodes that `selector` picks, and when each was created.
pub async fn node_ages(
    cluster: &Cluster,
    selector: Option<String>,
) -> Result<Vec<(Box<str>, Option<Timestamp>)>, ApiError> {
    let keep = |WireNode { metadata }| (metadata.name, metadata.creation_timestamp.and_then(|time| time.parse().ok()));
    Ok(Listing::new(cluster, NODES, ListParams { label_selector: selector, ..ListParams::default() }, Shape::Metadata)
        .read(keep)
        .await?
        .items)
}

/// A hostname matters only where a Node lacks an object of a kind that has one without a Node.
pub async fn add_hostnames(
    cluster: &Cluster,
    mut nodes: Nodes,
    views: &[View],
    filter: &Filter,
) -> Result<Nodes, ApiError> {
    let mut lacking: HashSet<String> = HashSet::new();
    for view in views.iter().filter(|view| !view.missing_nodes(&nodes, filter).is_empty()) {
        // What a rule finds in another place than the catalogue's does not show that a Node has its object.
        let supplied = if view.kind.rule.overruled_source().is_some() { HashSet::new() } else { view.supplied(&nodes) };
        lacking.extend(nodes.names().filter(|name| !supplied.contains(name)).take(USUAL_AT_ONCE + 1).map(Into::into));
    }
    // One Node's metadata shows whether a gateway empties such lists.
    if lacking.is_empty() && views.iter().any(|view| view.objects.is_empty()) {
        lacking.extend(nodes.names().next().map(Into::into));
    }
    if lacking.len() <= USUAL_AT_ONCE {
        let lookups = lacking.iter().map(|name| {
            Listing::new(cluster, NODES, field_is("metadata.name", name), Shape::Metadata).read(Listed::node)
        });
        let found: Vec<Node> = try_join_all(lookups).await?.into_iter().flat_map(|listed| listed.items).collect();
        // Otherwise a Node has just gone, or is hidden. Only a whole list can tell which.
        if found.len() >= lacking.len() {
            found.into_iter().for_each(|node| nodes.insert(node));
            return Ok(nodes);
        }
    }
    drop(nodes);
    Ok(list_nodes(cluster, Hostnames::All).await?.0)
}
