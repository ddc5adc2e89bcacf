//! Nodes that a scheduler can use, and the volumes, claims and Pods of an incident.

use std::net::Ipv6Addr;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    admin::Admin,
    objects::{EVENT, LEASE, NODE, Resource, lease, owned_by, resource},
};

pub const POD: Resource = resource("v1", "Pod", "pods", Some("default"));
pub const VOLUME: Resource = resource("v1", "PersistentVolume", "persistentvolumes", None);
pub const CLAIM: Resource = resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Some("default"));
pub const CAPACITY: Resource =
    resource("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", Some("default"));
pub const STATEFUL_SET: Resource = resource("apps/v1", "StatefulSet", "statefulsets", Some("default"));
pub const REPLICA_SET: Resource = resource("apps/v1", "ReplicaSet", "replicasets", Some("default"));
pub const JOB: Resource = resource("batch/v1", "Job", "jobs", Some("default"));
const ACCOUNT: Resource = resource("v1", "ServiceAccount", "serviceaccounts", Some("default"));

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

/// A Ready Node. Its hostname is the part of its name before the first dot, and its ids and address are its own.
pub fn machine(name: &str) -> Value {
    let hostname = name.split('.').next();
    let id = format!("{:032x}", fastrand::u128(..));
    let address = Ipv6Addr::from(fastrand::u128(..));
    let mut node = NODE.with(name, json!({ "labels": { HOSTNAME: hostname } }));
    node["status"] = json!({
        "allocatable": { "cpu": "8", "memory": "8Gi", "pods": "1000" },
        "conditions": [{ "type": "Ready", "status": "True", "reason": "KubeletReady", "lastTransitionTime": ago(0) }],
        "nodeInfo": { "machineID": id, "systemUUID": id },
        "addresses": [{ "type": "InternalIP", "address": address }, { "type": "Hostname", "address": hostname }],
    });
    node
}

/// A Node whose kubelet has been silent for this long.
pub fn not_ready(name: &str, minutes: i64) -> Value {
    let since = ago(minutes);
    let mut node = machine(name);
    node["status"]["conditions"] =
        json!([{ "type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": since }]);
    let taint = |effect| json!({ "key": "node.kubernetes.io/unreachable", "effect": effect, "timeAdded": since });
    node["spec"]["taints"] = json!(["NoSchedule", "NoExecute"].map(taint));
    node
}

pub fn ago(minutes: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_mins(minutes))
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

/// A volume and a claim that name each other. [`Admin::create_bound`] adds what the volume binder would.
pub fn bound(mut volume: Value, name: &str) -> (Value, Value) {
    let mut claim = claim(name);
    volume["spec"]["claimRef"] = json!({ "namespace": "default", "name": name });
    claim["spec"]["volumeName"] = volume["metadata"]["name"].clone();
    claim["metadata"]["annotations"] = json!({ "pv.kubernetes.io/bind-completed": "yes" });
    (volume, claim)
}

pub fn pod(name: &str, claims: &[&str]) -> Value {
    let volume = |claim: &&str| json!({ "name": claim, "persistentVolumeClaim": { "claimName": claim } });
    let spec = json!({
        "containers": [{ "name": "app", "image": "registry.example/app" }],
        "volumes": Vec::from_iter(claims.iter().map(volume)),
    });
    POD.holding(name, "spec", spec)
}

pub fn on_node(mut pod: Value, node: &str) -> Value {
    pod["spec"]["nodeName"] = node.into();
    pod
}

/// A local volume at a path of its own.
pub fn disk_on(node: &str, name: &str) -> Value {
    let mut volume = local_volume(name, where_label(HOSTNAME, &[node]));
    volume["spec"]["local"]["path"] = format!("/mnt/{name}").into();
    volume
}

/// A StatefulSet, a ReplicaSet or a Job, with `spec` laid over the least that the server takes.
pub fn workload(resource: &Resource, name: &str, mut spec: Value) -> Value {
    spec["template"]["spec"]["containers"] = pod(name, &[])["spec"]["containers"].take();
    if resource.kind == JOB.kind {
        spec["template"]["spec"]["restartPolicy"] = "Never".into();
    } else {
        spec["selector"] = json!({ "matchLabels": { "app": name } });
        spec["template"]["metadata"] = json!({ "labels": { "app": name } });
    }
    resource.holding(name, "spec", spec)
}

/// An Event of the kubelet of `node` about `subject`.
pub fn kubelet_event(node: &str, reason: &str, subject: &Value, message: &str) -> Value {
    let mut event = EVENT.object(&format!("{}.{:x}", name_of(subject), fastrand::u64(..)));
    let metadata = &subject["metadata"];
    event["involvedObject"] =
        json!({ "kind": subject["kind"], "namespace": "default", "name": metadata["name"], "uid": metadata["uid"] });
    event["source"] = json!({ "component": "kubelet", "host": node });
    event["reason"] = reason.into();
    event["message"] = message.into();
    event["lastTimestamp"] = ago(0).into();
    event
}

pub fn made_by(mut object: Value, kind: &str, name: &str) -> Value {
    let api_version = if kind == "Job" { "batch/v1" } else { "apps/v1" };
    let owner = json!({ "apiVersion": api_version, "kind": kind, "name": name, "uid": name, "controller": true });
    object["metadata"]["ownerReferences"] = json!([owner]);
    object
}

impl Admin {
    /// The server gives a new Node a taint, which a controller takes off once the Node has reported.
    pub fn create_nodes(&self, nodes: impl IntoIterator<Item = Value> + Clone) {
        self.create(&NODE, nodes.clone());
        let own_taints =
            |node: Value| (NODE.path_of(name_of(&node)), json!({ "spec": { "taints": node["spec"]["taints"] } }));
        self.send_all("PATCH", nodes.into_iter().map(own_taints));
    }

    /// The Lease that a kubelet has just renewed, which its Node owns.
    pub fn create_heartbeat(&self, node: &str) {
        let mut lease = lease(node, 0, 3600);
        lease["metadata"]["ownerReferences"] = owned_by(&self.get(&NODE, node))["ownerReferences"].take();
        self.create(&LEASE, [lease]);
    }

    /// The server admits no Pod until its service account exists, and no controller is there to make that.
    pub fn allow_pods(&self) {
        if self.find(&ACCOUNT, "default").is_none() {
            self.add(&ACCOUNT, ["default"]);
        }
    }

    pub fn create_bound(&self, volume: Value, name: &str) {
        let (mut volume, claim) = bound(volume, name);
        volume["spec"]["claimRef"]["uid"] = self.call("POST", &CLAIM.path(None), &claim)["metadata"]["uid"].take();
        self.create(&VOLUME, [volume.clone()]);
        self.set_status(&VOLUME, name_of(&volume), json!({ "phase": "Bound" }));
        self.set_status(&CLAIM, name, json!({ "phase": "Bound" }));
    }

    /// A StatefulSet with a running Pod on each of `nodes`, and a disk there under the policy `Delete`. The claims have
    /// no finalizer, since no controller would remove it.
    pub fn create_stateful_set(&self, name: &str, nodes: &[String]) {
        let spec = json!({ "replicas": nodes.len(), "volumeClaimTemplates": [claim("data")] });
        self.create(&STATEFUL_SET, [workload(&STATEFUL_SET, name, spec)]);
        for (ordinal, node) in nodes.iter().enumerate() {
            let member = format!("{name}-{ordinal}");
            let claim = format!("data-{member}");
            let mut volume = disk_on(node, &member);
            volume["spec"]["persistentVolumeReclaimPolicy"] = "Delete".into();
            self.create_bound(volume, &claim);
            self.patch(&CLAIM, &claim, json!({ "metadata": { "finalizers": null } }));
            self.create_running([made_by(on_node(pod(&member, &[&claim]), node), "StatefulSet", name)]);
        }
    }

    /// Creates the Pods, and says of each what its kubelet would.
    pub fn create_running(&self, pods: impl IntoIterator<Item = Value> + Clone) {
        self.create(&POD, pods.clone());
        let status = json!({
            "phase": "Running",
            "conditions": [{ "type": "PodScheduled", "status": "True" }, { "type": "Ready", "status": "True" }],
            "containerStatuses": [{ "name": "app", "ready": true, "state": { "running": { "startedAt": ago(0) } } }],
        });
        let report = |pod: Value| (POD.path_of(name_of(&pod)) + "/status", json!({ "status": status }));
        self.send_all("PATCH", pods.into_iter().map(report));
    }

    /// Does to a running Pod what Kubernetes does when its Node is unreachable. With no kubelet to confirm that it has
    /// stopped, the Pod stays Terminating, in the phase Running.
    pub fn evict(&self, pod: &str) {
        let conditions = json!([{ "type": "PodScheduled", "status": "True" }, { "type": "Ready", "status": "False" }]);
        self.set_status(&POD, pod, json!({ "conditions": conditions }));
        self.delete(&POD, [pod]);
    }

    /// Says of a Pod that is bound to a Node what its kubelet would if the directory of `volume` were not there.
    pub fn fail_to_mount(&self, pod: &str, volume: &str) {
        let pod = self.get(&POD, pod);
        let message =
            format!("MountVolume.NewMounter initialization failed for volume \"{volume}\" : path does not exist");
        self.create(&EVENT, [kubelet_event(pod["spec"]["nodeName"].as_str().unwrap(), "FailedMount", &pod, &message)]);
    }

    pub fn set_status(&self, resource: &Resource, name: &str, status: Value) {
        self.patch(resource, &format!("{name}/status"), json!({ "status": status }));
    }
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}
