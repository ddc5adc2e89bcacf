//! The resources that the tests use, with small CRDs of their own.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub struct Resource {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    /// Where its objects go unless they say otherwise.
    pub namespace: Option<&'static str>,
    /// Whether its CRD has a status subresource.
    pub has_status: bool,
}

pub const fn resource(
    api_version: &'static str,
    kind: &'static str,
    plural: &'static str,
    namespace: Option<&'static str>,
) -> Resource {
    Resource { api_version, kind, plural, namespace, has_status: false }
}

pub const NODE: Resource = resource("v1", "Node", "nodes", None);
pub const LEASE: Resource = resource("coordination.k8s.io/v1", "Lease", "leases", Some("kube-node-lease"));
pub const NRT: Resource =
    resource("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "noderesourcetopologies", None);
pub const FEATURE: Resource = resource("nfd.k8s-sigs.io/v1alpha1", "NodeFeature", "nodefeatures", Some("default"));
/// For `--rule`.
pub const WIDGET: Resource = resource("example.com/v1", "Widget", "widgets", Some("default"));
/// Its status is a subresource. Its CRD is not installed at first.
pub const METER: Resource = Resource { has_status: true, ..resource("gauges.example.com/v1", "Meter", "meters", None) };
pub const CSI_NODE: Resource = resource("storage.k8s.io/v1", "CSINode", "csinodes", None);
pub const ATTACHMENT: Resource = resource("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", None);
pub const EVENT: Resource = resource("v1", "Event", "events", Some("default"));
pub const CUSTOM: [Resource; 3] = [NRT, FEATURE, WIDGET];

pub const NODE_LABEL: &str = "nfd.node.kubernetes.io/node-name";

impl Resource {
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn path(&self, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let namespace = namespace.or(self.namespace).map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        format!("/{root}/{}{namespace}/{}", self.api_version, self.plural)
    }

    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.path(None))
    }

    pub fn object(&self, name: &str) -> Value {
        self.with(name, json!({}))
    }

    pub fn with(&self, name: &str, mut metadata: Value) -> Value {
        metadata["name"] = name.into();
        let mut object = json!({ "apiVersion": self.api_version, "kind": self.kind, "metadata": metadata });
        if self.kind == NRT.kind {
            object["zones"] = json!([{ "name": "node-0", "type": "Node" }]);
        } else if self.kind == CSI_NODE.kind {
            object["spec"] = json!({ "drivers": [] });
        }
        object
    }

    /// With `value` at a dotted `path`.
    pub fn holding(&self, name: &str, path: &str, value: impl Into<Value>) -> Value {
        let mut object = self.object(name);
        *path.split('.').fold(&mut object, |object, key| &mut object[key]) = value.into();
        object
    }

    pub fn definition(&self) -> Value {
        let schema = json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
        let subresources = if self.has_status { json!({ "status": {} }) } else { json!({}) };
        json!({
            "metadata": {
                "name": format!("{}.{}", self.plural, self.group()),
                "annotations": { "api-approved.kubernetes.io": "unapproved, for tests only" },
            },
            "spec": {
                "group": self.group(),
                "scope": if self.namespace.is_some() { "Namespaced" } else { "Cluster" },
                "names": { "kind": self.kind, "plural": self.plural },
                "versions": [{ "name": self.api_version.rsplit('/').next(), "served": true, "storage": true, "schema": schema, "subresources": subresources }],
            },
        })
    }
}

pub fn feature(name: &str, node: &str) -> Value {
    FEATURE.with(name, json!({ "labels": { NODE_LABEL: node } }))
}

pub fn attachment(name: &str, node: &str) -> Value {
    let spec = json!({ "nodeName": node, "attacher": "disk.example.com", "source": { "persistentVolumeName": name } });
    ATTACHMENT.holding(name, "spec", spec)
}

pub fn owned_by(node: &Value) -> Value {
    let metadata = &node["metadata"];
    json!({ "ownerReferences": [{ "apiVersion": "v1", "kind": "Node", "name": metadata["name"], "uid": metadata["uid"] }] })
}

pub fn lease(node: &str, seconds_ago: i64, seconds: i32) -> Value {
    let renewed = Timestamp::now() - SignedDuration::from_secs(seconds_ago);
    let mut lease = LEASE.object(node);
    lease["spec"] =
        json!({ "holderIdentity": node, "renewTime": format!("{renewed:.6}"), "leaseDurationSeconds": seconds });
    lease
}

/// The condition of this type, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

pub fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|i| format!("{prefix}-{i:05}")).collect()
}
