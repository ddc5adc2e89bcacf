//! The full scan, which reads every selected object of the cluster.

use std::sync::Arc;

use futures::TryFutureExt;

use super::{
    hidden::hidden_nodes,
    objects::Query,
    reader::{NodesRead, Objects, Scan, signs_of_life},
    scope::Scope,
};
use crate::{
    api::{Cluster, Discovery, NodeWatch, Shape, discover, list_nodes},
    clock::Dated,
    orphan::{Fit, Nodes, View},
    transport::ApiError,
};

/// With more kinds than this, the Nodes are read before the objects as well, so that most objects need not be held.
const FEW_KINDS: usize = 3;

/// What `watch` knows of the Nodes.
pub struct Watched<'a> {
    pub nodes: &'a NodeWatch,
    /// The Nodes that were seen to leave, with their hostnames.
    pub departed: &'a Nodes,
}

/// Under `watch`, the list of Nodes also starts or corrects the watch of them.
pub async fn full_scan(
    cluster: &Arc<Cluster>,
    scope: &Arc<Scope>,
    watch: Option<Watched<'_>>,
) -> Result<Scan, ApiError> {
    let Discovery { served, absent, failures } = discover(cluster, &scope.rules).await?;
    let alive = match &watch {
        _ if served.len() <= FEW_KINDS => Arc::default(),
        // The watch must run from this list on, or a Node that left during the scan would go unnoticed.
        Some(watch) => watch.nodes.relist().await?.value,
        None => list_nodes(cluster, Shape::Names).await?.nodes.value,
    };
    let query = Query::new(cluster, scope, alive);
    let objects = Objects::read(&query, &served).await;
    let signs = match watch {
        Some(watch) => signs_of_life(cluster, scope, watch.nodes.relist().ok_into(), watch.departed).await?,
        None => signs_of_life(cluster, scope, read_nodes(cluster, scope, &objects.views), &Nodes::default()).await?,
    };
    // Every rule is named, so that its guards apply even if its kind cannot be read.
    let fits = scope.rules.iter().map(|rule| (rule.clone(), Fit::NoObjects)).collect();
    let scan = objects.conclude(cluster, scope, &query, signs, fits).await?;
    Ok(Scan { absent, failures: [failures, scan.failures].concat(), ..scan })
}

async fn read_nodes(cluster: &Cluster, scope: &Scope, views: &[View]) -> Result<NodesRead, ApiError> {
    let nodes = nodes_for(cluster, scope, views).await?;
    let hidden = hidden_nodes(cluster, scope.ask_for, views, &nodes.value, &scope.filter).await?;
    Ok(NodesRead { nodes, hidden })
}

/// A Node's labels cost ten times the bytes of its name, so hostnames are read only where one could keep an object.
/// None can where every Node has an object of the kind under its own name, and that shows a rename.
async fn nodes_for(cluster: &Cluster, scope: &Scope, views: &[View]) -> Result<Dated<Arc<Nodes>>, ApiError> {
    let listed = list_nodes(cluster, Shape::Names).await?;
    let nodes = &listed.nodes.value;
    let needs_hostnames = |view: &View| {
        let is_any_lacking = || !view.kind.shows_renames() || view.supplied(nodes).len() < nodes.count();
        view.without_node(nodes, &scope.filter).next().is_some() && is_any_lacking()
    };
    if listed.shape != Shape::Names || !views.iter().any(needs_hostnames) {
        return Ok(listed.nodes);
    }
    drop(listed);
    Ok(list_nodes(cluster, Shape::Metadata).await?.nodes)
}
