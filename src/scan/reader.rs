//! The steps that every scan shares. A kind that fails is set aside, and the others go on.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, TryFutureExt, future::join_all, stream};

use super::{
    leases::list_leases,
    objects::{Reach, selected, unselected},
    scope::Scope,
};
use crate::{
    api::{AT_ONCE, Cluster, Shape, list_nodes, nodes_in_doubt},
    clock::{self, Dated},
    orphan::{Evidence, Filter, Fit, Fits, Guards, Kind, Nodes, OutOfOrder, Rule, SignsOfLife, View, claimants},
    transport::ApiError,
};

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

    /// Reads the Nodes and Leases again, and judges the same objects by them.
    pub async fn renewed_evidence(&self) -> Result<Evidence, ApiError> {
        let nodes = list_nodes(&self.cluster, Shape::Metadata).map_ok(|listed| listed.nodes);
        let signs = signs_of_life(&self.cluster, &self.scope, nodes, &Nodes::default()).await?;
        self.evidence.renewed(signs).map_err(|OutOfOrder| out_of_order(&self.cluster))
    }
}

pub struct Reader<'a> {
    cluster: &'a Arc<Cluster>,
    scope: &'a Arc<Scope>,
    reach: Reach<'a>,
    pub failures: Vec<(Rule, ApiError)>,
    pub absent: Vec<Rule>,
}

impl<'a> Reader<'a> {
    pub fn new(cluster: &'a Arc<Cluster>, scope: &'a Arc<Scope>, reach: Reach<'a>) -> Self {
        Reader { cluster, scope, reach, failures: Vec::new(), absent: Vec::new() }
    }

    pub async fn views(&mut self, kinds: &[Arc<Kind>]) -> Vec<View> {
        let reads: Vec<_> = kinds.iter().map(|kind| selected(self.cluster, self.scope, kind, self.reach)).collect();
        let reads: Vec<_> = stream::iter(reads).buffered(AT_ONCE).collect().await;
        let view = |(kind, read): (&Arc<Kind>, _)| {
            let objects = self.unless_failed(kind, read)?;
            Some(View { kind: kind.clone(), objects, received: clock::instant(), witnesses: Vec::new() })
        };
        kinds.iter().zip(reads).filter_map(view).collect()
    }

    pub(super) async fn conclude(
        mut self,
        views: Vec<View>,
        signs: SignsOfLife,
        filter: &Filter,
        fits: Fits,
    ) -> Result<Scan, ApiError> {
        let (cluster, scope) = (self.cluster, self.scope);
        let witnesses = join_all(views.iter().map(async |view| {
            let is_partial = matches!(self.reach, Reach::Nodes(_)) || scope.narrows(&view.kind);
            let is_needed = is_partial && needs_witnesses(scope, view, &signs.nodes.value, filter, &fits);
            if is_needed { unselected(cluster, scope, &view.kind).await } else { Ok(Vec::new()) }
        }))
        .await;
        let witnessed =
            |(view, read): (View, _)| Some(View { witnesses: self.unless_failed(&view.kind, read)?, ..view });
        let views = views.into_iter().zip(witnesses).filter_map(witnessed).collect();
        let evidence = Evidence::new(views, signs, filter, fits).map_err(|OutOfOrder| out_of_order(cluster))?;
        Ok(Scan {
            cluster: cluster.clone(),
            scope: scope.clone(),
            evidence,
            failures: self.failures,
            absent: self.absent,
        })
    }

    fn unless_failed<T>(&mut self, kind: &Kind, read: Result<T, ApiError>) -> Option<T> {
        read.map_err(|error| self.failures.push((kind.rule.clone(), error))).ok()
    }
}

/// Reads `nodes` and the Leases side by side. `departed` has the hostnames of Nodes that were seen to leave.
pub(super) async fn signs_of_life(
    cluster: &Cluster,
    scope: &Scope,
    nodes: impl Future<Output = Result<Dated<Arc<Nodes>>, ApiError>>,
    departed: &Nodes,
) -> Result<SignsOfLife, ApiError> {
    // A failure of the Leases waits, since that of the Nodes says more about what is wrong.
    let (nodes, leases) = futures::try_join!(nodes, list_leases(cluster, scope).map(Ok))?;
    Ok(SignsOfLife { leases: leases?.without_node(&nodes.value, departed), nodes })
}

/// Whether a verdict turns on objects that were not read: one that shows a `--rule` to match a live Node, or one that
/// shows a Node of a similar name to have its own.
fn needs_witnesses(scope: &Scope, view: &View, nodes: &Nodes, filter: &Filter, fits: &Fits) -> bool {
    let rule = &view.kind.rule;
    let is_in_doubt = rule.is_explicit() && !scope.overrides.lift(Some(rule)) && fits.get(rule) != Some(&Fit::Matches);
    (is_in_doubt && !view.objects.is_empty() && view.supplied(nodes).is_empty())
        || view.without_node(nodes, filter).any(|object| claimants(nodes, object).next().is_some())
}

fn out_of_order(cluster: &Cluster) -> ApiError {
    nodes_in_doubt(cluster, "they were read before the objects, so they prove nothing; this is a bug")
}
