//! Reads objects, Nodes and Leases in the order that makes a scan safe.

use std::{collections::HashSet, sync::Arc};

use futures::{FutureExt, future::join_all};

use super::{
    discovery::{Discovery, discover, listed},
    handle::Cluster,
    index::Index,
    leases::{lease_names, leases},
    nodes::{Hostnames, add_hostnames, list_nodes},
    objects::{Reach, Scope, try_listing},
    order::Snapshots,
    reader::{Reader, Reading},
    shapes::Shape,
    tuning::USUAL_PAGE,
};
use crate::{
    orphan::{Filter, Kind, Leases, Nodes, Rule, View},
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
    loop {
        let mut reader = Reader { cluster, scope, reach: Reach::Everything, failures: failures.clone() };
        let shape = cluster.shapes.of_every_resource();
        let (views, signs) = objects_then_nodes(&mut reader, &served, hostnames).await?;
        let SignsOfLife { mut nodes, nodes_version, leases } = signs;
        if hostnames == Hostnames::AsNeeded {
            nodes = add_hostnames(cluster, nodes, &views, &scope.filter).await?;
        }
        // If only whole Nodes got through a gateway, the objects may have been hidden as well.
        if shape == Shape::Whole || cluster.shapes.of_every_resource() != Shape::Whole {
            let reading = reader.judge(views, &nodes, &leases, &scope.filter, &scope.rules).await;
            return Ok(Sweep { reading, nodes, nodes_version, absent });
        }
    }
}

/// What must be read after the objects.
struct SignsOfLife {
    nodes: Nodes,
    nodes_version: String,
    leases: Leases,
}

async fn objects_then_nodes(
    reader: &mut Reader<'_>,
    kinds: &[Arc<Kind>],
    hostnames: Hostnames,
) -> Result<(Vec<View>, SignsOfLife), ApiError> {
    let (cluster, scope, snapshots) = (reader.cluster, reader.scope, Snapshots::of(kinds.len()));
    // Whoever sets the size of pages wants the server spared, and gets the objects and the Nodes in turn.
    if cluster.chunk_size.is_some() {
        return Ok((reader.views(kinds, &snapshots).await, signs_of_life(cluster, scope, hostnames).await?));
    }
    let signs = async { Ok::<_, ApiError>((snapshots.all().await, signs_of_life(cluster, scope, hostnames).await?)) };
    let (views, (taken_before, signs)) = futures::try_join!(reader.views(kinds, &snapshots).map(Ok), signs)?;
    Ok((views, if snapshots.count() == taken_before { signs } else { signs_of_life(cluster, scope, hostnames).await? }))
}

async fn signs_of_life(cluster: &Cluster, scope: &Scope, hostnames: Hostnames) -> Result<SignsOfLife, ApiError> {
    // A failure of the Leases waits, since that of the Nodes is the more telling.
    let leases = leases_in(cluster, scope, Reach::Everything).map(Ok);
    let ((nodes, nodes_version), leases) = futures::try_join!(list_nodes(cluster, hostnames), leases)?;
    Ok(SignsOfLife { nodes, nodes_version, leases: leases? })
}

/// Asks for a reading of the objects of some missing nodes.
pub struct Recheck {
    pub missing: HashSet<Box<str>>,
    pub kinds: Vec<Arc<Kind>>,
    pub nodes: Arc<Nodes>,
    /// The rules of which no object is known to match a live Node.
    pub unproven: Vec<Rule>,
}

pub async fn recheck(cluster: &Cluster, scope: &Scope, asked: Recheck) -> Result<Reading, ApiError> {
    let filter = Filter { nodes: asked.missing, ..scope.filter };
    // Past this many nodes, lists take fewer requests than lookups.
    let few = filter.nodes.len() <= 4 + asked.nodes.count() / USUAL_PAGE as usize;
    let reach = if few { Reach::Nodes(&filter.nodes) } else { Reach::Everything };
    let mut reader = Reader { cluster, scope, reach, failures: Vec::new() };
    let views = reader.views(&asked.kinds, &Snapshots::of(0)).await;
    let names = lease_names(cluster, &views, &asked.nodes, &filter, few);
    let leases = leases_in(cluster, scope, names.as_ref().map_or(Reach::Everything, Reach::Nodes)).await?;
    Ok(reader.judge(views, &asked.nodes, &leases, &filter, &asked.unproven).await)
}

/// Says cheaply, for each kind that the last sweep could not read, whether it is served and can be listed now.
pub async fn rediscover(cluster: &Cluster, scope: &Scope, rules: &[Rule]) -> Vec<Result<bool, ApiError>> {
    let index = match Index::read_briefly(cluster).await {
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
