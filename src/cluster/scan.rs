//! Reads objects, Nodes and Leases in the order that makes a scan safe.

use std::{collections::HashSet, sync::Arc};

use futures::future::{join, join_all};

use super::{
    discovery::{Discovery, Index, discover},
    handle::Cluster,
    leases::leases,
    list::USUAL_PAGE,
    nodes::{Hostnames, add_hostnames, list_nodes},
    objects::{Reach, Scope, selected, try_listing, unselected},
};
use crate::{
    orphan::{Filter, Kind, Leases, Nodes, Rule, Scan, View},
    transport::ApiError,
};

pub struct Reading {
    pub scan: Scan,
    /// The kinds that could not be read, and are no part of the scan.
    pub failures: Vec<(Rule, ApiError)>,
}

/// A reading of the whole cluster.
pub struct Sweep {
    pub reading: Reading,
    pub nodes: Nodes,
    /// Where a watch must start to miss no change to `nodes`.
    pub nodes_version: String,
    /// The kinds that the cluster does not serve.
    pub absent: Vec<Rule>,
}

impl Sweep {
    /// Finds the mistakes in a selection that only the server can show.
    pub fn check_scope(&self, scope: &Scope) -> anyhow::Result<()> {
        // A built-in kind may be absent, but a `--rule` that names nothing is a typo.
        if let Some(rule) = self.absent.iter().find(|rule| rule.explicit) {
            anyhow::bail!("the server has no resource {rule}; `kubectl api-resources -o name` lists those for --rule");
        }
        for kind in self.reading.scan.kinds().filter(|kind| scope.namespace.is_some() && !kind.namespaced) {
            log::warn!("{} is cluster-scoped, so --namespace does not narrow it", kind.name);
        }
        Ok(())
    }
}

pub async fn sweep(cluster: &Cluster, scope: &Scope, hostnames: Hostnames) -> Result<Sweep, ApiError> {
    // A permission may have been granted since the last sweep.
    cluster.get_forbidden.lock().clear();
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
    let (views, leases) = join(reader.views(&asked.kinds), leases_in(cluster, scope, reach)).await;
    Ok(reader.judge(views, &asked.nodes, &leases?, &filter, &asked.unproven).await)
}

/// Says cheaply, for each kind that the last sweep could not read, whether it is served and can be listed now.
pub async fn rediscover(cluster: &Cluster, scope: &Scope, rules: &[Rule]) -> Vec<Result<bool, ApiError>> {
    let index = match Index::read(cluster).await {
        Ok(index) => index,
        Err(error) => return vec![Err(error); rules.len()],
    };
    join_all(rules.iter().map(async |rule| match index.find(cluster, rule).await? {
        Some(kind) => try_listing(cluster, scope, &kind).await.map(|()| true),
        None => Ok(false),
    }))
    .await
}

async fn leases_in(cluster: &Cluster, scope: &Scope, reach: Reach<'_>) -> Result<Leases, ApiError> {
    if scope.ignore_heartbeat { Ok(Leases::new()) } else { leases(cluster, reach).await }
}

/// Reads kinds side by side. One that fails is set aside, and the others go on.
struct Reader<'a> {
    cluster: &'a Cluster,
    scope: &'a Scope,
    reach: Reach<'a>,
    failures: Vec<(Rule, ApiError)>,
}

impl Reader<'_> {
    async fn views(&mut self, kinds: &[Arc<Kind>]) -> Vec<View> {
        let read = join_all(kinds.iter().map(|kind| selected(self.cluster, self.scope, kind, self.reach))).await;
        let views =
            kinds.iter().zip(read).filter_map(|(kind, read)| Some(View::new(kind.clone(), self.ok(kind, read)?)));
        views.collect()
    }

    async fn judge(
        mut self,
        views: Vec<View>,
        nodes: &Nodes,
        leases: &Leases,
        filter: &Filter,
        unproven: &[Rule],
    ) -> Reading {
        let witnesses = join_all(views.iter().map(async |view| {
            let is_partial = matches!(self.reach, Reach::Nodes(_)) || self.scope.narrows(&view.kind);
            if is_partial && needs_witnesses(view, nodes, filter, unproven) {
                unselected(self.cluster, self.scope, &view.kind).await
            } else {
                Ok(Vec::new())
            }
        }))
        .await;
        let views = views.into_iter().zip(witnesses);
        let views =
            views.filter_map(|(view, read)| Some(View { witnesses: self.ok(&view.kind, read)?, ..view })).collect();
        Reading { scan: Scan::new(views, nodes, leases, filter, self.cluster.transport.now()), failures: self.failures }
    }

    fn ok<T>(&mut self, kind: &Kind, read: Result<T, ApiError>) -> Option<T> {
        read.map_err(|error| self.failures.push((kind.rule.clone(), error))).ok()
    }
}

/// Whether the verdict turns on objects that were not read: one that shows a `--rule` to be sound, or a lookalike's own.
fn needs_witnesses(view: &View, nodes: &Nodes, filter: &Filter, unproven: &[Rule]) -> bool {
    let rule = &view.kind.rule;
    let lacks_proof = rule.explicit && unproven.contains(rule) && !view.objects.iter().any(|object| nodes.own(object));
    (lacks_proof && !view.objects.is_empty())
        || view.missing_nodes(nodes, filter).iter().any(|node| !nodes.lookalikes(node).is_empty())
}
