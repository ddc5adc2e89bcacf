//! Reads objects, Nodes and Leases in the order that makes a scan safe.

use std::{collections::HashSet, sync::Arc};

use futures::future::{join, join_all};

use super::{
    discovery::{Discovery, discover, listed},
    handle::Cluster,
    index::Index,
    leases::leases,
    list::USUAL_PAGE,
    nodes::{Hostnames, add_hostnames, list_nodes},
    objects::{Reach, Scope, try_listing},
    reader::{Reader, Reading},
};
use crate::{
    orphan::{Filter, Kind, Leases, Nodes, Rule},
    transport::ApiError,
};

/// A reading of the whole cluster.
pub struct Sweep {
    pub reading: Reading,
    pub nodes: Nodes,
    /// Where a watch must start to miss no change to `nodes`.
    pub nodes_version: String,
    /// The kinds that the cluster does not serve.
    pub absent: Vec<Rule>,
}

pub async fn sweep(cluster: &Cluster, scope: &Scope, hostnames: Hostnames) -> Result<Sweep, ApiError> {
    // A permission may have been granted, or a CRD upgraded, since the last sweep.
    cluster.get_forbidden.lock().clear();
    cluster.unselectable.lock().clear();
    let Discovery { served, absent, failures } = discover(cluster, &scope.rules).await?;
    let mut reader = Reader { cluster, scope, reach: Reach::Everything, failures };

    let objects_then_nodes = async {
        // A Node exists before its objects do. In this order, one that joins mid-scan is
        // in the Node list whenever an object of its was seen.
        let views = reader.views(&served).await;
        Ok((views, list_nodes(cluster, hostnames).await?))
    };
    // A failure of the Leases waits, since one of the Node list is the more telling.
    let leases = async { Ok::<_, ApiError>(leases_in(cluster, scope, Reach::Everything).await) };
    let ((views, (mut nodes, nodes_version)), leases) = futures::try_join!(objects_then_nodes, leases)?;
    let leases = leases?;

    if hostnames == Hostnames::AsNeeded {
        nodes = add_hostnames(cluster, nodes, &views, &scope.filter).await?;
    }
    let reading = reader.judge(views, &nodes, &leases, &scope.filter, &scope.rules).await;
    Ok(Sweep { reading, nodes, nodes_version, absent })
}

/// Asks for a reading of the objects of some missing nodes.
pub struct Recheck {
    pub missing: HashSet<Box<str>>,
    /// The names under which their Leases may be.
    pub leases: HashSet<Box<str>>,
    pub kinds: Vec<Arc<Kind>>,
    pub nodes: Arc<Nodes>,
    /// The rules of which no object is known to match a live Node.
    pub unproven: Vec<Rule>,
}

pub async fn recheck(cluster: &Cluster, scope: &Scope, asked: Recheck) -> Result<Reading, ApiError> {
    let filter = Filter { nodes: asked.missing, ..scope.filter };
    // Past this many nodes, lists take fewer requests than lookups.
    let few = filter.nodes.len() <= 4 + asked.nodes.count() / USUAL_PAGE as usize;
    let [reach, leases] =
        [&filter.nodes, &asked.leases].map(|names| if few { Reach::Nodes(names) } else { Reach::Everything });
    let mut reader = Reader { cluster, scope, reach, failures: Vec::new() };
    let (views, leases) = join(reader.views(&asked.kinds), leases_in(cluster, scope, leases)).await;
    Ok(reader.judge(views, &asked.nodes, &leases?, &filter, &asked.unproven).await)
}

/// Says cheaply, for each kind that the last sweep could not read, whether it is served and can be listed now.
pub async fn rediscover(cluster: &Cluster, scope: &Scope, rules: &[Rule]) -> Vec<Result<bool, ApiError>> {
    let index = match Index::read(cluster).await {
        Ok(index) => index,
        Err(error) => return vec![Err(error); rules.len()],
    };
    let try_kind = |found: Result<Option<Kind>, ApiError>| async move {
        let Some(kind) = found? else { return Ok(false) };
        try_listing(cluster, scope, &kind).await.map(|()| true)
    };
    join_all(listed(cluster, &index, rules).await.into_iter().map(try_kind)).await
}

async fn leases_in(cluster: &Cluster, scope: &Scope, reach: Reach<'_>) -> Result<Leases, ApiError> {
    if scope.ignore_heartbeat { Ok(Leases::new()) } else { leases(cluster, reach).await }
}
