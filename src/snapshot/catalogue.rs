//! Reads the catalogue's objects, and has `orphan` judge them by the snapshot's own Nodes.

use std::sync::Arc;

use super::reading::Reading;
use crate::{
    api::{Access, Cluster, discover},
    clock::Dated,
    diagnosis::{
        Catalogued, Source,
        objects::{Node, Reference},
    },
    orphan::{self, CATALOG, Filter, Finding, Fit, Nodes, Object, Origin, Policy, Rule, SignsOfLife},
    scan::{LeaseList, Objects, Query, Scope},
    transport::ApiError,
};

pub struct Catalogue {
    scope: Arc<Scope>,
    objects: Objects,
    failures: Vec<ApiError>,
}

impl Catalogue {
    /// The objects of `nodes` are only counted, unless their kind's policy is `report`.
    pub async fn read(cluster: &Cluster, nodes: &[Node]) -> Self {
        // A kind that `known` selects is skipped in silence if it is forbidden, and one that is named is not.
        let entries = CATALOG.iter().filter(|entry| entry.policy != Policy::Guarded);
        let rules = entries.map(|entry| Rule::built_in(entry, Origin::Named)).collect();
        let filter = Filter { holds_reported: true, ..Filter::default() };
        let scope = Arc::new(Scope { rules, filter, ..Scope::default() });
        let (served, failures) = match discover(cluster, &scope.rules).await {
            Ok(discovery) => (discovery.served, discovery.failures.into_iter().map(|(_, error)| error).collect()),
            Err(error) => (Vec::new(), vec![error]),
        };
        let objects = Objects::read(&Query::new(cluster, &scope, by_name(nodes)), &served).await;
        Catalogue { scope, objects, failures }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The objects that were held, with no verdict yet.
    pub fn objects(&self) -> Vec<Catalogued> {
        let objects = self.objects.views.iter().flat_map(|view| &view.objects);
        objects.filter_map(|object| catalogued(object, None)).collect()
    }

    /// `leases` and the Nodes of `reading` must be younger than the objects.
    pub async fn conclude(self, cluster: &Arc<Cluster>, leases: Result<LeaseList, ApiError>, reading: &mut Reading) {
        reading.failures.extend(self.failures);
        if *cluster.lease_access.lock() != Access::Allowed || leases.is_err() {
            reading.snapshot.unread.insert(Source::Leases);
        }
        let judged = async {
            let leases = leases?;
            reading.snapshot.heartbeats = leases.being_renewed().map(Into::into).collect();
            let nodes = by_name(&reading.snapshot.nodes);
            let leases = leases.without_node(&nodes, &Nodes::default());
            let query = Query::new(cluster, &self.scope, nodes.clone());
            let signs = SignsOfLife {
                nodes: Dated { value: nodes, as_of: reading.nodes_as_of },
                leases,
                hidden: Nodes::default(),
            };
            let fits = self.scope.rules.iter().map(|rule| (rule.clone(), Fit::NoObjects)).collect();
            self.objects.conclude(cluster, &self.scope, &query, signs, fits).await
        };
        match judged.await {
            Ok(scan) => {
                let evidence = &scan.evidence;
                let orphans = evidence.findings().iter().map(|finding| catalogued(finding.object(), Some(finding)));
                let others = evidence.of_live_nodes.iter().map(|object| catalogued(object, None));
                reading.snapshot.catalogued = orphans.chain(others).flatten().collect();
                reading.fits = evidence.fits().clone();
                reading.catalogued = evidence.examined;
                reading.failures.extend(scan.failures.into_iter().map(|(_, error)| error));
            }
            Err(error) => reading.failures.push(error),
        }
    }
}

fn by_name(nodes: &[Node]) -> Arc<Nodes> {
    Arc::new(nodes.iter().map(|node| orphan::Node::new(node.name(), node.hostname())).collect())
}

fn catalogued(object: &Object, finding: Option<&Arc<Finding>>) -> Option<Catalogued> {
    Some(Catalogued { node: object.node()?.into(), object: Reference::from(object), finding: finding.cloned() })
}
