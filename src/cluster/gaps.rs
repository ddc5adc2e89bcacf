//! Finds the live Nodes that lack an object.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;

use super::{
    discovery::{Discovery, discover},
    handle::Cluster,
    nodes::node_ages,
    objects::{Reach, Scope},
    order::Snapshots,
    reader::Reader,
};
use crate::{
    orphan::{Kind, Object},
    transport::ApiError,
};

pub struct Gap {
    pub node: Box<str>,
    pub node_created: Option<Timestamp>,
    pub kind: Arc<Kind>,
}

pub struct Gaps {
    /// Sorted by node and kind.
    pub gaps: Vec<Gap>,
    /// The Nodes that passed the selector and the filter.
    pub nodes: Vec<Box<str>>,
    /// Its `served` are the kinds that could be read.
    pub discovery: Discovery,
}

pub async fn find_gaps(cluster: &Cluster, scope: &Scope, node_selector: Option<String>) -> Result<Gaps, ApiError> {
    // The Nodes come first here, so that one that joins mid-scan is not shown without the objects that it has.
    let (Discovery { served, absent, failures }, mut nodes) =
        futures::try_join!(discover(cluster, &scope.rules), node_ages(cluster, node_selector))?;
    let mut reader = Reader { cluster, scope, reach: Reach::Everything, failures };
    let views = reader.views(&served, &Snapshots::of(0)).await;

    let now = cluster.transport.now();
    nodes.retain(|(node, created)| scope.filter.admits(Some(node), *created, now));
    let mut gaps = Vec::new();
    for view in &views {
        let supplied: HashSet<&str> = view.objects.iter().filter_map(Object::node).collect();
        let lacking = nodes.iter().filter(|(node, _)| !supplied.contains(&**node));
        gaps.extend(lacking.map(|(node, created)| Gap {
            node: node.clone(),
            node_created: *created,
            kind: view.kind.clone(),
        }));
    }
    gaps.sort_by(|a, b| (&a.node, &a.kind.name).cmp(&(&b.node, &b.kind.name)));

    let discovery =
        Discovery { served: views.into_iter().map(|view| view.kind).collect(), absent, failures: reader.failures };
    Ok(Gaps { gaps, nodes: nodes.into_iter().map(|(node, _)| node).collect(), discovery })
}
