//! The small reads that `watch` makes between full scans.

use std::{collections::HashSet, sync::Arc};

use futures::future::join_all;

use super::{
    objects::{Reach, try_listing},
    reader::{Reader, Scan, signs_of_life},
    scope::Scope,
};
use crate::{
    api::{Cluster, FIRST_PAGE, Index, NodeWatch, listed},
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
    // Past this many nodes, lists take fewer requests than lookups.
    let are_few = filter.nodes.len() <= 4 + watch.last_seen().value.count() / FIRST_PAGE as usize;
    let mut reader = Reader::new(cluster, scope, if are_few { Reach::Nodes(&filter.nodes) } else { Reach::Everything });
    let views = reader.views(&asked.kinds).await;
    // The proof can take seconds, and is wasted where there is nothing to judge.
    let is_empty = views.iter().all(|view| view.objects.is_empty());
    let nodes = async { if is_empty { Ok(watch.last_seen()) } else { watch.current().await } };
    let signs = signs_of_life(cluster, scope, nodes, &asked.departed).await?;
    reader.conclude(views, signs, &filter, asked.fits).await
}

/// Says cheaply, for each kind that the last full scan could not read, whether it is served and can be listed now.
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
