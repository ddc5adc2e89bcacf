//! Reads the Pods that are not Pending: those of some nodes, and those of some namespaces that have claims.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    convert::identity,
    sync::Arc,
};

use kube::api::ListParams;
use parking_lot::Mutex;

use super::{
    lists::{list, list_some},
    reading::Reading,
};
use crate::{
    api::{AT_ONCE, Cluster, PODS, field_is, list_cached},
    diagnosis::{
        Read, Source,
        objects::{Pod, Resources},
    },
    task::join_some,
};

/// A list for one node costs about as much as the Pods of this many nodes do in a list of all.
const NODES_FOR_ONE_LIST: usize = 5;

#[derive(Default)]
pub struct Pods {
    /// Once every Pod has been listed, the nodes whose Pods were dropped unless they had claims.
    passed_over: Option<Arc<HashSet<Box<str>>>>,
}

impl Pods {
    pub fn covers(&self, read: &Read) -> bool {
        match (read, &self.passed_over) {
            (Read::PodsOn(node), Some(passed_over)) => !passed_over.contains(node),
            _ => false,
        }
    }

    pub async fn read(&mut self, cluster: &Cluster, reads: &BTreeSet<Read>, reading: &mut Reading) {
        let mut nodes = BTreeSet::new();
        let mut namespaces = BTreeSet::new();
        let mut lists = Vec::new();
        for read in reads {
            match read {
                Read::PodsOn(node) => _ = nodes.insert(&**node),
                Read::PodsIn(namespace) => _ = namespaces.insert(&**namespace),
                Read::Pod { namespace, name } => {
                    lists.push(list(cluster, PODS.in_namespace(namespace), field_is("metadata.name", name)).await);
                }
                _ => {}
            }
        }

        let is_everywhere = reads.contains(&Read::PodsEverywhere);
        if is_everywhere || nodes.len() > AT_ONCE.max(reading.snapshot.nodes.len() / NODES_FOR_ONE_LIST) {
            let ready = reading.snapshot.nodes.iter().filter(|node| node.is_ready() && !nodes.contains(node.name()));
            let passed_over = Arc::new(HashSet::from_iter(ready.map(|node| node.object.name.clone())));
            self.passed_over = Some(passed_over.clone());
            let wants_claims = is_everywhere || !namespaces.is_empty();
            let requested = Arc::new(Mutex::new(HashMap::new()));
            let so_far = requested.clone();
            let keep = move |pod: Pod| {
                add_requests(&mut so_far.lock(), &pod);
                let is_on_one = pod.node.as_ref().is_some_and(|node| !passed_over.contains(node));
                (is_on_one || (wants_claims && !pod.claims.is_empty())).then_some(pod)
            };
            lists.push(list_some(cluster, PODS, ListParams::default(), keep).await);
            reading.snapshot.requested = Some(std::mem::take(&mut requested.lock()));
        } else {
            // The server's cache has an index by node. Without it, a server on etcd 3.4 reads every Pod for each list.
            let on_node = |node| list_cached(cluster, PODS, field_is("spec.nodeName", node), identity::<Pod>);
            lists.extend(join_some(AT_ONCE, nodes.into_iter().map(on_node)).await);
            let with_claims = |pod: Pod| (!pod.claims.is_empty()).then_some(pod);
            let in_namespace = |name| list_some(cluster, PODS.in_namespace(name), ListParams::default(), with_claims);
            lists.extend(join_some(AT_ONCE, namespaces.into_iter().map(in_namespace)).await);
        }

        for list in lists {
            let pods = reading.essential(list, Some(Source::Pods));
            reading.snapshot.pods.extend(pods);
        }
        drop_repeats(&mut reading.snapshot.pods);
    }
}

/// A list that has to start again counts some Pods twice, which only makes a Node look fuller.
fn add_requests(requested: &mut HashMap<Box<str>, Resources>, pod: &Pod) {
    if let Some(node) = pod.node.clone().filter(|_| !pod.is_finished()) {
        let sum = requested.entry(node).or_default();
        *sum = sum.plus(pod.placement.requests);
    }
}

/// A Pod can be in several lists, and the one that was read last is kept.
fn drop_repeats(pods: &mut Vec<Pod>) {
    pods.reverse();
    pods.sort_by(|one, other| one.object.key().cmp(&other.object.key()));
    pods.dedup_by(|one, other| one.object.key() == other.object.key());
}
