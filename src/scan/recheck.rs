//! The small reads that `watch` makes between full scans.

use std::{collections::HashSet, sync::Arc};

use futures::{TryFutureExt, future::join_all};

use super::{
    objects::Query,
    reader::{Objects, Scan, signs_of_life},
    scope::Scope,
};
use crate::{
    api::{Cluster, Index, NodeWatch, USUAL_PAGE, listed},
    orphan::{Filter, Fits, Kind, Nodes, Rule},
    transport::ApiError,
};

/// The missing nodes whose objects are to be read, and what `watch` knows that a read would not show.
pub struct Recheck {
    pub missing: HashSet<Box<str>>,
    pub kinds: Vec<Arc<Kind>>,
    pub fits: Fits,
    pub departed: Nodes,
}

pub async fn recheck(
    cluster: &Arc<Cluster>,
    scope: &Arc<Scope>,
    watch: &NodeWatch,
    asked: Recheck,
) -> Result<Scan, ApiError> {
    let filter = Filter { nodes: asked.missing, ..scope.filter };
    let alive = watch.last_seen().value;
    // Past this many nodes, lists take fewer requests than lookups.
    let by_node = filter.nodes.len() <= 4 + alive.count() / USUAL_PAGE as usize;
    let query = Query { cluster, scope, filter: filter.into(), by_node, alive };
    let objects = Objects::read(&query, &asked.kinds).await;
    // The proof can take seconds, and is wasted where there is nothing to judge.
    let is_empty = objects.views.iter().all(|view| view.objects.is_empty());
    let nodes = async { if is_empty { Ok(watch.last_seen()) } else { watch.current().await } };
    let signs = signs_of_life(cluster, scope, nodes.ok_into(), &asked.departed).await?;
    objects.conclude(cluster, scope, &query, signs, asked.fits).await
}

/// Says, for each kind that the last full scan could not read, whether it is served and can be read now.
///
/// It reads the whole kind, since one bad object can fail a list whose first page is sound.
pub async fn rediscover(
    cluster: &Cluster,
    scope: &Scope,
    watch: &NodeWatch,
    rules: &[Rule],
) -> Vec<Result<bool, ApiError>> {
    let index = match Index::read(cluster).await {
        Ok(index) => index,
        Err(error) => return vec![Err(error); rules.len()],
    };
    let query = &Query::new(cluster, scope, watch.last_seen().value);
    let try_kind = |found: Result<Option<Kind>, ApiError>| async move {
        let Some(kind) = found? else { return Ok(false) };
        query.selected(&kind.into()).await.map(|_| true)
    };
    join_all(listed(cluster, &index, rules).await.into_iter().map(try_kind)).await
}
