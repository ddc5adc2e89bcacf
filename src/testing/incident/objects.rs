//! The objects of an incident. The server gives each its name.

use serde_json::{Value, json};

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

pub fn node(name: &str, machine: &str, is_ready: bool) -> Value {
    let ready = json!({ "type": "Ready", "status": if is_ready { "True" } else { "Unknown" } });
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": { "labels": { HOSTNAME: name } },
        "status": {
            "conditions": [ready],
            "nodeInfo": { "machineID": machine },
            "allocatable": { "cpu": "4", "pods": "110" },
        },
    })
}

pub fn is_ready(node: &Value) -> bool {
    node["status"]["conditions"][0]["status"] == "True"
}

pub fn affinity(key: &str, values: &[&str]) -> Value {
    let term = json!({ "matchExpressions": [{ "key": key, "operator": "In", "values": values }] });
    json!({ "required": { "nodeSelectorTerms": [term] } })
}

/// The node that the affinity of `volume` names.
pub fn node_of(volume: &Value) -> Option<&str> {
    volume.pointer("/spec/nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0/values/0")?.as_str()
}

/// The volume that local-static-provisioner would publish for a disk of `node`, which then owns it.
pub fn local_volume(node: &Value, disk: &str) -> Value {
    let name = name_of(node);
    let owner = json!({ "apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"] });
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {
            "annotations": { PROVISIONED_BY: format!("local-volume-provisioner-{name}") },
            "finalizers": ["kubernetes.io/pv-protection"],
            "ownerReferences": [owner],
        },
        "spec": {
            "capacity": { "storage": "100Gi" },
            "local": { "path": format!("/mnt/{disk}") },
            "nodeAffinity": affinity(HOSTNAME, &[name]),
            "persistentVolumeReclaimPolicy": "Delete",
        },
    })
}

/// With a `volume`, the claim was bound to that on `dead`.
pub fn claim(volume: Option<&str>) -> Value {
    let mut claim = json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {}, "spec": {} });
    if let Some(volume) = volume {
        claim["spec"]["volumeName"] = json!(volume);
        claim["metadata"]["annotations"] = json!({ SELECTED_NODE: "dead", "pv.kubernetes.io/bind-completed": "yes" });
    }
    claim
}

pub fn pod(controller: Option<(&str, &str)>, claim: &str) -> Value {
    let owners = controller.map(|(kind, name)| json!([{ "kind": kind, "name": name, "controller": true }]));
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": { "ownerReferences": owners },
        "spec": { "volumes": [{ "name": "data", "persistentVolumeClaim": { "claimName": claim } }] },
        "status": { "phase": "Pending" },
    })
}

pub fn claim_of(pod: &Value) -> &str {
    pod["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"].as_str().unwrap()
}

pub fn running(mut pod: Value, node: &str) -> Value {
    pod["spec"]["nodeName"] = json!(node);
    pod["status"]["phase"] = json!("Running");
    pod
}

pub fn attachment(volume: &str, node: &str) -> Value {
    let spec = json!({ "attacher": "disk", "nodeName": node, "source": { "persistentVolumeName": volume } });
    json!({ "apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttachment", "spec": spec })
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

pub fn is_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}
