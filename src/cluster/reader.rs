//! Reads kinds side by side. One that fails is set aside, and the others go on.

use std::sync::Arc;

use futures::{StreamExt, future::join_all, stream};

use super::{
    handle::Cluster,
    objects::{Reach, Scope, must_list_in_full, selected, unselected},
    order::Snapshots,
};
use crate::{
    orphan::{Filter, Kind, Leases, Nodes, Rule, Scan, View},
    transport::ApiError,
};

pub struct Reading {
    pub scan: Scan,
    /// The kinds that could not be read, and are no part of the scan.
    pub failures: Vec<(Rule, ApiError)>,
    /// Whether some kind has to be listed in full, however few nodes are asked about.
    pub is_costly: bool,
}

pub struct Reader<'a> {
    pub cluster: &'a Cluster,
    pub scope: &'a Scope,
    pub reach: Reach<'a>,
    pub failures: Vec<(Rule, ApiError)>,
}

impl Reader<'_> {
    pub async fn views(&mut self, kinds: &[Arc<Kind>], snapshots: &Snapshots) -> Vec<View> {
        let read = async |(place, kind)| {
            let read = selected(self.cluster, self.scope, kind, self.reach, &move || snapshots.taken(place)).await;
            snapshots.ended(place);
            read
        };
        let reads: Vec<_> = kinds.iter().enumerate().map(read).collect();
        let read: Vec<_> = stream::iter(reads).buffered(self.cluster.at_once()).collect().await;
        let views =
            kinds.iter().zip(read).filter_map(|(kind, read)| Some(View::new(kind.clone(), self.ok(kind, read)?)));
        views.collect()
    }

    pub async fn judge(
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
        let scan = Scan::new(views, nodes, leases, filter, self.cluster.transport.now());
        let is_costly = scan.kinds().any(|kind| must_list_in_full(self.cluster, kind));
        Reading { scan, failures: self.failures, is_costly }
    }

    fn ok<T>(&mut self, kind: &Kind, read: Result<T, ApiError>) -> Option<T> {
        read.map_err(|error| self.failures.push((kind.rule.clone(), error))).ok()
    }
}

/// Whether the verdict turns on objects that were not read: one that shows a `--rule` to be sound, or a lookalike's own.
fn needs_witnesses(view: &View, nodes: &Nodes, filter: &Filter, unproven: &[Rule]) -> bool {
    let rule = &view.kind.rule;
    let lacks_proof =
        rule.is_explicit() && unproven.contains(rule) && !view.objects.iter().any(|object| object.has_node_in(nodes));
    (lacks_proof && !view.objects.is_empty())
        || view.missing_nodes(nodes, filter).iter().any(|node| !nodes.lookalikes(node).is_empty())
}
