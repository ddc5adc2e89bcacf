//! Finds the live Nodes that lack an object.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{
    api::{Cluster, Discovery, discover, node_ages},
    orphan::{Kind, Node, Nodes},
    scan::{Objects, Query, Scope},
    transport::ApiError,
};

pub struct MissingObject {
    pub node: Box<str>,
    pub node_created: Option<Timestamp>,
    pub kind: Arc<Kind>,
}

pub struct MissingObjects {
    /// What is missing, sorted by node and kind.
    pub objects: Vec<MissingObject>,
    /// The Nodes that passed the selector and the filter.
    pub nodes: Vec<Box<str>>,
    /// The kinds that were looked for. Only those that could be read count as `served`.
    pub discovery: Discovery,
}

pub async fn find_missing(
    cluster: &Cluster,
    scope: &Scope,
    node_selector: Option<String>,
) -> Result<MissingObjects, ApiError> {
    // The Nodes come first here, so that one that joins mid-scan is not shown without the objects that it has.
    let (Discovery { served, absent, failures }, mut nodes) =
        futures::try_join!(discover(cluster, &scope.rules), node_ages(cluster, node_selector))?;
    let selected: Arc<Nodes> = Arc::new(nodes.iter().map(|(name, _)| Node::new(name, None)).collect());
    let Objects { views, failures: unread } =
        Objects::read(&Query::new(cluster, scope, selected.clone()), &served).await;

    let now = cluster.transport.now();
    nodes.retain(|(node, created)| scope.filter.admits(Some(node), *created, now));
    let mut objects = Vec::new();
    for view in &views {
        let supplied = view.supplied(&selected);
        let lacking = nodes.iter().filter(|(node, _)| !supplied.contains(&**node));
        objects.extend(lacking.map(|(node, created)| MissingObject {
            node: node.clone(),
            node_created: *created,
            kind: view.kind.clone(),
        }));
    }
    objects.sort_by(|a, b| (&a.node, &a.kind.name).cmp(&(&b.node, &b.kind.name)));

    let discovery = Discovery {
        served: views.into_iter().map(|view| view.kind).collect(),
        absent,
        failures: [failures, unread].concat(),
    };
    Ok(MissingObjects { objects, nodes: nodes.into_iter().map(|(node, _)| node).collect(), discovery })
}
