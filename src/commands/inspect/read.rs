//! Reads the facts of a diagnosis. Only the Nodes are essential: any other kind that fails is set aside.

use std::{collections::HashSet, sync::Arc};

use k8s_openapi::{
    Resource,
    api::{
        core::v1::{NodeCondition, PersistentVolume, PersistentVolumeClaim, Pod},
        storage::v1::{CSIStorageCapacity, VolumeAttachment},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use kube::api::ListParams;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    api::{AT_ONCE, Access, Cluster, Collection, Listing, NODES, Shape, field_is, list_cached},
    inspect::{self, Facts, LiveNode, Reference, Uses},
    orphan::{CATALOG, Filter, Fits, Origin, Policy, Rule},
    scan::{Scope, full_scan},
    task::join_some,
    transport::ApiError,
};

#[derive(Default)]
pub struct Reading {
    pub facts: Facts,
    /// What the catalogue's objects show of their rules.
    pub fits: Fits,
    pub examined: usize,
    pub failures: Vec<ApiError>,
}

/// A Node's status has its images and much else that k8s-openapi's type would parse for nothing.
#[derive(Deserialize)]
struct WireNode {
    metadata: ObjectMeta,
    status: Option<NodeStatus>,
}

#[derive(Deserialize)]
struct NodeStatus {
    conditions: Option<Vec<NodeCondition>>,
}

pub async fn read(cluster: &Arc<Cluster>) -> Result<Reading, ApiError> {
    // A kind that `known` selects is skipped in silence if it is forbidden, and one that is named is not.
    let entries = CATALOG.iter().filter(|entry| entry.policy != Policy::Guarded);
    let rules = entries.map(|entry| Rule::built_in(entry, Origin::Named)).collect();
    let scope =
        Arc::new(Scope { rules, filter: Filter { holds_reported: true, ..Filter::default() }, ..Scope::default() });
    let (scan, reading) = futures::join!(full_scan(cluster, &scope, None), workloads_then_nodes(cluster));

    let mut reading = reading?;
    match scan {
        Ok(scan) => {
            let (evidence, facts) = (scan.evidence, &mut reading.facts);
            (facts.now, facts.findings) = (evidence.time(), evidence.findings().into());
            // A heartbeat shows in the finding of the Lease itself.
            let are_unread = scan.failures.iter().any(|(rule, _)| rule.only_namespace().is_some());
            facts.leases_were_read = *cluster.lease_access.lock() == Access::Allowed && !are_unread;
            (reading.fits, reading.examined) = (evidence.fits().clone(), reading.examined + evidence.examined);
            facts.reported = evidence.of_live_nodes;
            reading.failures.extend(scan.failures.into_iter().map(|(_, error)| error));
        }
        Err(error) => reading.failures.push(error),
    }
    Ok(reading)
}

async fn workloads_then_nodes(cluster: &Cluster) -> Result<Reading, ApiError> {
    let (all, mut reading) = (ListParams::default, Reading::default());
    let (volumes, claims, capacities, attachments, pods) = futures::join!(
        list::<PersistentVolume, _>(cluster, all()),
        list::<PersistentVolumeClaim, _>(cluster, all()),
        list::<CSIStorageCapacity, _>(cluster, all()),
        list::<VolumeAttachment, _>(cluster, all()),
        list::<Pod, _>(cluster, field_is("status.phase", "Pending")),
    );
    reading.facts = Facts {
        now: cluster.transport.now(),
        uses: if claims.is_ok() && attachments.is_ok() && pods.is_ok() { Uses::ButRunningPods } else { Uses::Unread },
        volumes: reading.take(volumes),
        claims: reading.take(claims),
        capacities: reading.take(capacities),
        attachments: reading.take(attachments),
        pods: reading.take(pods),
        ..Facts::default()
    };
    // The catalogue's scan counts these too.
    reading.examined -= reading.facts.attachments.len();

    let keys = Arc::new(reading.facts.label_keys());
    let keep = move |WireNode { metadata, status }| {
        LiveNode::new(metadata, status.and_then(|status| status.conditions).unwrap_or_default(), &keys)
    };
    reading.facts.nodes = Listing::new(cluster, NODES, all(), Shape::Whole).read(keep).await?.items;
    Ok(reading)
}

impl Reading {
    /// Adds the Pods that are bound to `nodes`. The server's cache has an index for that. Without it, a server on etcd
    /// 3.4 would read every Pod of the cluster for each node.
    pub async fn add_pods_of(&mut self, cluster: &Cluster, nodes: impl Iterator<Item = &str>) {
        let list = |node| list_cached(cluster, collection::<Pod>(), field_is("spec.nodeName", node), Pod::into);
        for pods in join_some(AT_ONCE, nodes.map(list)).await {
            self.add_pods(pods);
        }
        self.drop_repeated_pods();
    }

    /// Adds the running Pods that use one of `claims`. It reads every running Pod, so only `--everywhere` does this.
    pub async fn add_users_of(&mut self, cluster: &Cluster, claims: Vec<Reference>) {
        let claims = Arc::new(HashSet::<_>::from_iter(claims.into_iter().map(|claim| (claim.namespace, claim.name))));
        if claims.is_empty() {
            return;
        }
        let keep = move |pod: Pod| {
            let pod = inspect::Pod::from(pod);
            let is_user = pod.claims.iter().any(|name| claims.contains(&(pod.object.namespace.clone(), name.clone())));
            is_user.then(|| Box::new(pod))
        };
        let running = Listing::new(cluster, collection::<Pod>(), field_is("status.phase", "Running"), Shape::Whole);
        let users = running.read(keep).await.map(|list| list.items.into_iter().flatten().map(|pod| *pod).collect());
        if self.facts.uses == Uses::ButRunningPods {
            self.facts.uses = Uses::All;
        }
        self.add_pods(users);
        self.drop_repeated_pods();
    }

    fn add_pods(&mut self, pods: Result<Vec<inspect::Pod>, ApiError>) {
        if pods.is_err() {
            self.facts.uses = Uses::Unread;
        }
        let pods = self.take(pods);
        self.facts.pods.extend(pods);
    }

    /// A Pod can be in several lists.
    fn drop_repeated_pods(&mut self) {
        let mut seen = HashSet::new();
        self.facts.pods.retain(|pod| seen.insert(pod.object.uid.clone()));
    }

    fn take<T>(&mut self, list: Result<Vec<T>, ApiError>) -> Vec<T> {
        let items = list.map_err(|error| self.failures.push(error)).unwrap_or_default();
        self.examined += items.len();
        items
    }
}

async fn list<R, T>(cluster: &Cluster, params: ListParams) -> Result<Vec<T>, ApiError>
where
    R: Resource + DeserializeOwned + 'static,
    T: From<R> + Send + 'static,
{
    Ok(Listing::new(cluster, collection::<R>(), params, Shape::Whole).read(T::from).await?.items)
}

fn collection<R: Resource>() -> Collection<'static> {
    Collection::new(R::API_VERSION, R::URL_PATH_SEGMENT, None)
}
