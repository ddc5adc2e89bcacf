//! Stands in for Kubernetes' controllers, its scheduler and its kubelets. Where versions differ, it is the least
//! helpful.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{objects::*, provisioner::Provisioner};
use crate::testing::{
    CLAIMS, NODES, PODS, VOLUMES, key,
    server::{STATEFUL_SETS, Store, merge},
};

#[derive(Default)]
pub struct Controllers {
    pub provisioner: Provisioner,
    pub has_deployment: bool,
    /// The version of the store at which they last had nothing to do.
    pub idle_at: Option<usize>,
}

impl Controllers {
    pub fn act(&mut self, store: &mut Store) {
        let before = store.version();
        if self.idle_at == Some(before) {
            return;
        }
        remove_pods(store);
        collect_claims(store);
        protect(store);
        bind(store);
        self.provisioner.act(store);
        self.make_pods(store);
        start_pods(store);
        self.idle_at = (store.version() == before).then_some(before);
    }

    /// Like one before 1.27, the StatefulSet makes a claim only along with a Pod.
    fn make_pods(&self, store: &mut Store) {
        if find(store, STATEFUL_SETS, "db").is_some() && find(store, PODS, "db-0").is_none() {
            let own = find(store, CLAIMS, "data-db-0");
            if own.is_none() {
                store.put(key(CLAIMS, "data-db-0"), claim(None), Instant::now());
            }
            if own.is_none_or(|claim| !is_deleted(&claim)) {
                store.put(key(PODS, "db-0"), pod(Some(("StatefulSet", "db")), "data-db-0"), Instant::now());
            }
        }
        if self.has_deployment && find(store, PODS, "web").is_none() {
            store.put(key(PODS, "web"), pod(Some(("ReplicaSet", "web")), "uploads"), Instant::now());
        }
    }
}

fn find(store: &Store, resource: &str, name: &str) -> Option<Arc<Value>> {
    store.get(&key(resource, name)).cloned()
}

/// Writes only if `patch` changes something.
fn patch(store: &mut Store, resource: &str, object: &Value, patch: Value) {
    let Some(current) = find(store, resource, name_of(object)) else { return };
    let mut patched = json!(*current);
    merge(&mut patched, &patch);
    if patched != *current {
        store.update(key(resource, name_of(object)), patched, Instant::now());
    }
}

fn delete(store: &mut Store, resource: &str, object: &Value) {
    let metadata = json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "deletionGracePeriodSeconds": 0 });
    patch(store, resource, object, json!({ "metadata": metadata }));
}

/// The out-of-service taint removes every Pod of its Node, and a kubelet confirms that a deleted Pod has stopped.
fn remove_pods(store: &mut Store) {
    for pod in store.all(PODS) {
        let Some(node) = pod["spec"]["nodeName"].as_str().and_then(|name| find(store, NODES, name)) else { continue };
        if node["spec"]["taints"][0].is_object() || (is_ready(&node) && is_deleted(&pod)) {
            delete(store, PODS, &pod);
        }
    }
}

fn collect_claims(store: &mut Store) {
    for claim in store.all(CLAIMS) {
        let owner = &claim["metadata"]["ownerReferences"][0];
        if owner["kind"] == "Pod" && store.all(PODS).iter().all(|pod| pod["metadata"]["uid"] != owner["uid"]) {
            delete(store, CLAIMS, &claim);
        }
    }
}

fn protect(store: &mut Store) {
    let set = |store: &mut Store, resource: &str, object: &Value, finalizer: &str, is_used: bool| {
        let mut finalizers = object["metadata"]["finalizers"].as_array().cloned().unwrap_or_default();
        if !is_deleted(object) && !finalizers.contains(&json!(finalizer)) {
            finalizers.push(json!(finalizer));
        } else if is_deleted(object) && !is_used {
            finalizers.retain(|name| name != finalizer);
        }
        patch(store, resource, object, json!({ "metadata": { "finalizers": finalizers } }));
    };
    for claim in store.all(CLAIMS) {
        let holds_it = |pod: &Arc<Value>| pod["spec"]["nodeName"].is_string() && claim_of(pod) == name_of(&claim);
        let is_used = store.all(PODS).iter().any(holds_it);
        set(store, CLAIMS, &claim, "kubernetes.io/pvc-protection", is_used);
    }
    for volume in store.all(VOLUMES) {
        set(store, VOLUMES, &volume, "kubernetes.io/pv-protection", volume["status"]["phase"] == "Bound");
    }
}

/// A new claim gets the volume that names it, or else any free one, wherever that is. Failing both, a claim with a
/// class waits, and any other gets a new volume on `live`.
fn bind(store: &mut Store) {
    for claim in store.all(CLAIMS).iter().filter(|claim| claim["spec"]["volumeName"].is_null() && !is_deleted(claim)) {
        let names_it = |volume: &&Arc<Value>| {
            let own = &volume["spec"]["claimRef"];
            own["uid"].is_null() && own["namespace"] == "default" && own["name"] == name_of(claim)
        };
        let volumes = store.all(VOLUMES);
        let free = volumes.iter().find(|volume| volume["spec"]["claimRef"].is_null());
        let volume = match volumes.iter().find(names_it).or(free) {
            Some(volume) => volume.clone(),
            None if claim["spec"]["storageClassName"].is_string() => continue,
            None => {
                let fresh = local_volume(&find(store, NODES, "live").unwrap(), name_of(claim));
                store.put(key(VOLUMES, &format!("live-{}", name_of(claim))), fresh, Instant::now())
            }
        };
        let own = json!({ "namespace": "default", "name": name_of(claim), "uid": claim["metadata"]["uid"] });
        patch(store, VOLUMES, &volume, json!({ "spec": { "claimRef": own } }));
        patch(store, CLAIMS, claim, json!({ "spec": { "volumeName": name_of(&volume) } }));
    }
    let claims = store.all(CLAIMS);
    for claim in &claims {
        let Some(name) = claim["spec"]["volumeName"].as_str() else { continue };
        let is_its_own = |volume: Arc<Value>| volume["spec"]["claimRef"]["uid"] == claim["metadata"]["uid"];
        let phase = if find(store, VOLUMES, name).is_some_and(is_its_own) { "Bound" } else { "Lost" };
        patch(store, CLAIMS, claim, json!({ "status": { "phase": phase } }));
    }
    for volume in store.all(VOLUMES) {
        let uid = &volume["spec"]["claimRef"]["uid"];
        let is_bound = claims.iter().any(|claim| claim["metadata"]["uid"] == *uid);
        let phase = if uid.is_null() {
            "Available"
        } else if is_bound {
            "Bound"
        } else {
            "Released"
        };
        patch(store, VOLUMES, &volume, json!({ "status": { "phase": phase } }));
    }
}

fn start_pods(store: &mut Store) {
    for pod in store.all(PODS).iter().filter(|pod| pod["spec"]["nodeName"].is_null()) {
        let claim = find(store, CLAIMS, claim_of(pod))
            .filter(|claim| claim["status"]["phase"] == "Bound" && !is_deleted(claim));
        let volume = claim.and_then(|claim| find(store, VOLUMES, claim["spec"]["volumeName"].as_str()?));
        let node = volume.and_then(|volume| find(store, NODES, node_of(&volume)?));
        if let Some(node) = node.filter(|node| is_ready(node) && node["spec"]["taints"][0].is_null()) {
            patch(store, PODS, pod, running(json!({}), name_of(&node)));
        }
    }
}
