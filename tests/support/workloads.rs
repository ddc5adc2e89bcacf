//! Nodes that a scheduler can use, and the volumes, claims and Pods of an incident.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    admin::Admin,
    objects::{NODE, Resource, resource},
};

pub const POD: Resource = resource("v1", "Pod", "pods", Some("default"));
pub const VOLUME: Resource = resource("v1", "PersistentVolume", "persistentvolumes", None);
pub const CLAIM: Resource = resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Some("default"));
pub const CAPACITY: Resource =
    resource("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", Some("default"));
const ACCOUNT: Resource = resource("v1", "ServiceAccount", "serviceaccounts", Some("default"));

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

/// Its hostname is the part of its name before the first dot.
pub fn machine(name: &str) -> Value {
    let mut node = NODE.with(name, json!({ "labels": { HOSTNAME: name.split('.').next() } }));
    node["status"] = json!({ "allocatable": { "cpu": "8", "memory": "8Gi", "pods": "1000" } });
    node
}

pub fn not_ready(name: &str, minutes: i64) -> Value {
    let (mut node, since) = (machine(name), Timestamp::now() - SignedDuration::from_mins(minutes));
    node["status"]["conditions"] =
        json!([{ "type": "Ready", "status": "Unknown", "lastTransitionTime": format!("{since:.0}") }]);
    node
}

/// A selector of one term.
pub fn where_label(key: &str, values: &[&str]) -> Value {
    json!({ "nodeSelectorTerms": [{ "matchExpressions": [{ "key": key, "operator": "In", "values": values }] }] })
}

pub fn local_volume(name: &str, selector: Value) -> Value {
    let mut volume = network_volume(name);
    volume["spec"]["csi"] = Value::Null;
    volume["spec"]["local"] = json!({ "path": "/mnt/disk" });
    volume["spec"]["nodeAffinity"] = json!({ "required": selector });
    volume
}

pub fn network_volume(name: &str) -> Value {
    let spec = json!({
        "capacity": { "storage": "100Gi" },
        "accessModes": ["ReadWriteOnce"],
        "csi": { "driver": "disk.example.com", "volumeHandle": name },
    });
    VOLUME.holding(name, "spec", spec)
}

pub fn claim(name: &str) -> Value {
    CLAIM.holding(
        name,
        "spec",
        json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } }),
    )
}

/// The volume and a claim, as the volume binder leaves them.
pub fn bound(mut volume: Value, name: &str) -> (Value, Value) {
    let mut claim = claim(name);
    volume["spec"]["claimRef"] = json!({ "namespace": "default", "name": name });
    claim["spec"]["volumeName"] = volume["metadata"]["name"].clone();
    claim["metadata"]["annotations"] = json!({ "pv.kubernetes.io/bind-completed": "yes" });
    (volume, claim)
}

/// It tolerates the taint that a Node has until a controller finds it ready.
pub fn pod(name: &str, claims: &[&str]) -> Value {
    let volume = |claim: &&str| json!({ "name": claim, "persistentVolumeClaim": { "claimName": claim } });
    let spec = json!({
        "containers": [{ "name": "app", "image": "registry.example/app" }],
        "tolerations": [{ "operator": "Exists" }],
        "volumes": Vec::from_iter(claims.iter().map(volume)),
    });
    POD.holding(name, "spec", spec)
}

pub fn on_node(mut pod: Value, node: &str) -> Value {
    pod["spec"]["nodeName"] = node.into();
    pod
}

impl Admin {
    /// The server admits no Pod until its service account exists, and no controller is there to make that.
    pub fn allow_pods(&self) {
        self.add(&ACCOUNT, ["default"]);
    }

    pub fn create_bound(&self, volume: Value, claim: &str) {
        let (volume, claim) = bound(volume, claim);
        self.create(&VOLUME, [volume]);
        self.create(&CLAIM, [claim]);
    }

    /// Creates the Pods, and says of each what its kubelet would.
    pub fn create_running(&self, pods: impl IntoIterator<Item = Value> + Clone) {
        self.create(&POD, pods.clone());
        let path = |pod: Value| POD.path_of(pod["metadata"]["name"].as_str().unwrap()) + "/status";
        self.send_all("PATCH", pods.into_iter().map(|pod| (path(pod), json!({ "status": { "phase": "Running" } }))));
    }
}
