//! Builds the objects that `recover` creates, and the patches that secure a volume.

use serde_json::{Map, Value, json};

use crate::diagnosis::{
    objects::{
        Claim, GIVEN_UP_WITH, GUARDS, HOSTNAME, MOVED_EARLIER_FROM, MOVED_FROM, Memo, NO_NAMESPACE, PROVISIONED_BY,
        STAND_IN_DRIVER, UNCONFIRMED_SINCE, UNFINISHED,
    },
    recovery::{Guard, Move},
};

/// The scheduler, the volume binder and the resizer keep their state on a claim under these prefixes.
const BINDING_ANNOTATIONS: [&str; 3] =
    ["pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner"];

/// What is to be true of a volume besides the policy `Retain`.
#[derive(Clone, Copy, Default)]
pub struct Securing<'a> {
    pub given_up_with: Option<&'a str>,
    /// The claim that it is bound to. Without that claim's uid, it would be bound to the next claim of the same name.
    pub claim: Option<&'a Claim>,
    /// Whether to reserve it if it has no `claimRef`.
    pub reserves: bool,
    /// Whether to reserve it even if it is waiting for a claim's name.
    pub withdraws_promise: bool,
}

impl Securing<'_> {
    /// The part of this that `volume` lacks, as a merge patch.
    pub fn patch_for(self, volume: &Value) -> Value {
        let mut patch = json!({});
        if let Some(node) = self.given_up_with.filter(|node| volume["metadata"]["annotations"][GIVEN_UP_WITH] != *node)
        {
            patch["metadata"]["annotations"][GIVEN_UP_WITH] = json!(node);
        }
        // Kubernetes would delete a volume with the Node that owns it, and its disk would be published again.
        let owners = without_nodes(&volume["metadata"]["ownerReferences"]);
        if volume["metadata"]["ownerReferences"].as_array().is_some_and(|all| all.len() > owners.len()) {
            patch["metadata"]["ownerReferences"] = json!(owners);
        }
        let own = &volume["spec"]["claimRef"];
        let is_promised = own["uid"].is_null() && own["namespace"] != NO_NAMESPACE;
        if let Some(Claim { object, .. }) = self.claim.filter(|claim| own["uid"] != *claim.object.uid) {
            patch["spec"]["claimRef"] =
                json!({ "namespace": object.namespace, "name": object.name, "uid": object.uid });
        } else if (self.reserves && own.is_null()) || (self.withdraws_promise && is_promised) {
            patch["spec"]["claimRef"] = reservation();
        }
        patch
    }
}

fn reservation() -> Value {
    json!({ "namespace": NO_NAMESPACE, "name": "reserved" })
}

fn without_nodes(owners: &Value) -> Vec<Value> {
    let is_node = |owner: &Value| owner["kind"] == "Node" && owner["apiVersion"] == "v1";
    owners.as_array().into_iter().flatten().filter(|owner| !is_node(owner)).cloned().collect()
}

pub fn stand_in_name(memo: &Memo) -> String {
    format!("nrt-gc-{}", memo.uid)
}

/// It has no node affinity and no owner, so that nothing removes it along with a Node.
pub fn stand_in(memo: &Memo) -> Value {
    let name = stand_in_name(memo);
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": { "name": name, "annotations": { UNFINISHED: json!(memo).to_string() } },
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "capacity": { "storage": "1" },
            "claimRef": reservation(),
            "csi": { "driver": STAND_IN_DRIVER, "volumeHandle": name },
            "persistentVolumeReclaimPolicy": "Retain",
        },
    })
}

/// It has the name that the provisioner would use, since the provisioner overlooks the volumes of an earlier Node.
pub fn guard_volume(guard: &Guard<'_>) -> Value {
    let Guard { object, original, node, publisher } = guard;
    let host = json!({ "key": HOSTNAME, "operator": "In", "values": [node.hostname().unwrap_or(node.name())] });
    let annotations = json!({ PROVISIONED_BY: publisher.name_on(node), GUARDS: original.object.name });
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": { "name": object.name, "annotations": annotations },
        "spec": {
            "accessModes": original.access_modes,
            "capacity": { "storage": original.capacity },
            "claimRef": reservation(),
            "local": { "path": original.disk.path() },
            "nodeAffinity": { "required": { "nodeSelectorTerms": [{ "matchExpressions": [host] }] } },
            "persistentVolumeReclaimPolicy": "Retain",
            "storageClassName": original.class,
            "volumeMode": if original.is_block { "Block" } else { "Filesystem" },
        },
    })
}

/// `object` without its status, and without the metadata that the server sets.
fn as_new(object: &Value) -> Value {
    let old = &object["metadata"];
    let mut metadata = json!({ "name": old["name"], "annotations": {}, "labels": {} });
    for field in ["namespace", "annotations", "labels"].into_iter().filter(|field| !old[field].is_null()) {
        metadata[field] = old[field].clone();
    }
    metadata["ownerReferences"] = json!(without_nodes(&old["ownerReferences"]));
    json!({ "apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata, "spec": object["spec"] })
}

/// A claim that kept its `volumeName`, or the annotation that says that it is bound, would be Lost at once.
pub fn unbound_claim(claim: &Value) -> Value {
    let mut new = as_new(claim);
    if let Some(annotations) = new["metadata"]["annotations"].as_object_mut() {
        annotations.retain(|key, _| !BINDING_ANNOTATIONS.iter().any(|start| key.starts_with(start)));
    }
    if let Some(spec) = new["spec"].as_object_mut() {
        spec.remove("volumeName");
    }
    new
}

/// `volume` as it is to be on the new Node.
pub fn moved_volume(volume: &Value, job: &Move<'_>) -> Value {
    let mut new = as_new(volume);
    new["spec"]["persistentVolumeReclaimPolicy"] = json!("Retain");
    if let Some(finalizers) = volume["metadata"].get("finalizers") {
        new["metadata"]["finalizers"] = finalizers.clone();
    }

    let from = job.verdict.node();
    let mut renames = vec![(json!(from), job.to.name())];
    let terms = new.pointer_mut("/spec/nodeAffinity/required/nodeSelectorTerms").and_then(Value::as_array_mut);
    for term in terms.into_iter().flatten() {
        for field in lists_in(term, "matchFields") {
            field["values"] = json!([job.to.name()]);
        }
        for label in lists_in(term, "matchExpressions") {
            if let Some((_, value)) = job.labels.iter().find(|(key, _)| label["key"] == *key) {
                renames.extend(label["values"].as_array().into_iter().flatten().map(|old| (old.clone(), *value)));
                label["values"] = json!([value]);
            }
        }
    }

    if let Some(labels) = new["metadata"]["labels"].as_object_mut() {
        rename_node(labels, &renames);
        if let Some((old, hostname)) = labels.get_mut(HOSTNAME).zip(job.to.hostname()) {
            *old = json!(hostname);
        }
    }
    if let Some(annotations) = new["metadata"]["annotations"].as_object_mut() {
        annotations.remove(UNFINISHED);
        annotations.remove(MOVED_FROM);
        rename_node(annotations, &renames);
        annotations.insert(MOVED_FROM.into(), json!(from));
        let earlier = Vec::from_iter(job.volume.earlier_nodes());
        if !earlier.is_empty() {
            annotations.insert(MOVED_EARLIER_FROM.into(), json!(earlier.join(",")));
        }
        match job.unconfirmed_since {
            Some(time) => annotations.insert(UNCONFIRMED_SINCE.into(), json!(time)),
            None => annotations.remove(UNCONFIRMED_SINCE),
        };
        if let Some(publisher) = job.volume.publisher {
            annotations.insert(PROVISIONED_BY.into(), json!(publisher.name_on(job.to)));
        }
    }
    new
}

fn lists_in<'a>(term: &'a mut Value, field: &str) -> impl Iterator<Item = &'a mut Value> {
    let requirements = term.get_mut(field).and_then(Value::as_array_mut);
    requirements.into_iter().flatten().filter(|requirement| requirement["operator"] == "In")
}

/// Only keys about a node or a host are rewritten, since a label such as `app` can equal a node's name by chance.
fn rename_node(entries: &mut Map<String, Value>, renames: &[(Value, &str)]) {
    for (key, value) in entries {
        let word = key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase();
        let rename = renames.iter().find(|(old, _)| old == value);
        if let Some((_, new)) = rename.filter(|_| word.contains("node") || word.contains("host")) {
            *value = json!(new);
        }
    }
}
