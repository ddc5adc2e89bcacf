//! The steps that every scan shares. A kind that fails is set aside, and the others go on.

use std::{collections::BTreeMap, sync::Arc};

use futures::{FutureExt, TryFutureExt};

use super::{leases::list_leases, objects::Query, scope::Scope};
use crate::{
    api::{Cluster, Shape, list_nodes, nodes_in_doubt},
    clock::Dated,
    orphan::{Evidence, Filter, Fit, Fits, Guards, Kind, Nodes, OutOfOrder, Rule, SignsOfLife, View, possible_owners},
    task::join_some,
    transport::ApiError,
};

/// Each kind that is being read holds buffers and a thread.
const KINDS_AT_ONCE: usize = 8;

pub struct Scan {
    pub cluster: Arc<Cluster>,
    pub scope: Arc<Scope>,
    pub evidence: Evidence,
    /// The kinds that could not be read, and are no part of the evidence.
    pub failures: Vec<(Rule, ApiError)>,
    /// The kinds that the cluster does not serve.
    pub absent: Vec<Rule>,
}

impl Scan {
    pub fn guards(&self) -> Guards<'_> {
        Guards { evidence: &self.evidence, overrides: &self.scope.overrides }
    }

    /// Reads again the Nodes, the Leases and whatever showed a rename, and judges the same objects by them.
    pub async fn renewed_evidence(&self) -> Result<Evidence, ApiError> {
        let nodes = list_nodes(&self.cluster, Shape::Metadata).map_ok(|listed| listed.nodes.into());
        let signs = signs_of_life(&self.cluster, &self.scope, nodes, &Nodes::default()).await?;
        let query =
            Query { filter: Arc::default(), ..Query::new(&self.cluster, &self.scope, signs.nodes.value.clone()) };
        let mut supplied = BTreeMap::new();
        for kind in self.evidence.kinds_that_rest_on_a_rename(&query.alive) {
            supplied.insert(kind.rule.clone(), query.witnesses(&kind).await?.into_iter().collect());
        }
        self.evidence.renewed(signs, &supplied).map_err(|OutOfOrder| out_of_order(&self.cluster))
    }
}

/// The objects of each kind that could be read, and the error of each that could not.
pub struct Objects {
    pub views: Vec<View>,
    pub failures: Vec<(Rule, ApiError)>,
}

impl Objects {
    pub async fn read(query: &Query<'_>, kinds: &[Arc<Kind>]) -> Self {
        let reads: Vec<_> = kinds.iter().map(|kind| query.selected(kind)).collect();
        Objects::gather(kinds.iter().cloned().zip(reads).collect()).await
    }

    pub async fn conclude(
        self,
        cluster: &Arc<Cluster>,
        scope: &Arc<Scope>,
        query: &Query<'_>,
        signs: SignsOfLife,
        fits: Fits,
    ) -> Result<Scan, ApiError> {
        let everything = &Query { filter: Arc::default(), ..Query::new(cluster, scope, signs.nodes.value.clone()) };
        let witnessed = |mut view: View| {
            let is_partial = query.by_node || scope.narrows(&view.kind);
            let is_needed = is_partial && needs_witnesses(scope, &view, &everything.alive, &query.filter, &fits);
            (view.kind.clone(), async move {
                if is_needed {
                    view.other_nodes.extend(everything.witnesses(&view.kind).await?);
                }
                Ok(view)
            })
        };
        let Objects { views, failures } = Objects::gather(self.views.into_iter().map(witnessed).collect()).await;
        let evidence = Evidence::new(views, signs, &query.filter, fits).map_err(|OutOfOrder| out_of_order(cluster))?;
        let cluster = cluster.clone();
        let scope = scope.clone();
        let failures = [self.failures, failures].concat();
        Ok(Scan { cluster, scope, evidence, failures, absent: Vec::new() })
    }

    /// A kind that is slow holds up no other, and the results keep the order of the kinds.
    async fn gather(reads: Vec<(Arc<Kind>, impl Future<Output = Result<View, ApiError>>)>) -> Self {
        let (kinds, reads): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
        let mut objects = Objects { views: Vec::new(), failures: Vec::new() };
        for (kind, read) in kinds.iter().zip(join_some(KINDS_AT_ONCE, reads).await) {
            match read {
                Ok(view) => objects.views.push(view),
                Err(error) => objects.failures.push((kind.rule.clone(), error)),
            }
        }
        objects
    }
}

/// The Nodes, and the names that a gateway may have kept out of them.
pub(super) struct NodesRead {
    pub nodes: Dated<Arc<Nodes>>,
    pub hidden: Nodes,
}

impl From<Dated<Arc<Nodes>>> for NodesRead {
    fn from(nodes: Dated<Arc<Nodes>>) -> Self {
        NodesRead { nodes, hidden: Nodes::default() }
    }
}

/// Reads `nodes` and the Leases side by side. `departed` has the hostnames of Nodes that were seen to leave.
pub(super) async fn signs_of_life(
    cluster: &Cluster,
    scope: &Scope,
    nodes: impl Future<Output = Result<NodesRead, ApiError>>,
    departed: &Nodes,
) -> Result<SignsOfLife, ApiError> {
    // A failure of the Leases waits, since that of the Nodes says more about what is wrong.
    let (NodesRead { nodes, hidden }, leases) = futures::try_join!(nodes, list_leases(cluster, scope).map(Ok))?;
    Ok(SignsOfLife { leases: leases?.without_node(&nodes.value, departed), nodes, hidden })
}

/// Whether a verdict turns on objects that were not read: one that shows a `--rule` to match a live Node, or one that
/// shows a Node of a similar name to have its own.
fn needs_witnesses(scope: &Scope, view: &View, nodes: &Nodes, filter: &Filter, fits: &Fits) -> bool {
    let rule = &view.kind.rule;
    let is_in_doubt = rule.is_explicit() && !scope.overrides.lift(Some(rule)) && fits.get(rule) != Some(&Fit::Matches);
    if is_in_doubt && view.has_objects() && view.supplied(nodes).is_empty() {
        return true;
    }
    view.kind.shows_renames()
        && view.without_node(nodes, filter).any(|object| possible_owners(nodes, object).next().is_some())
}

fn out_of_order(cluster: &Cluster) -> ApiError {
    nodes_in_doubt(cluster, "they were read before the objects, so they prove nothing; this is a bug")
}
