//! The objects of the server in memory, and its answers when all is well.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub const NODES: &str = "nodes";
pub const NRTS: &str = "noderesourcetopologies.topology.node.k8s.io";
pub const FEATURES: &str = "nodefeatures.nfd.k8s-sigs.io";
pub const LEASES: &str = "leases.coordination.k8s.io";
const KINDS: [(&str, &str); 3] = [(NRTS, "NodeResourceTopology"), (FEATURES, "NodeFeature"), (LEASES, "Lease")];

#[derive(Default)]
pub struct Store {
    objects: BTreeMap<(String, String), Value>,
    version: usize,
    /// With the version of each.
    pub node_events: Vec<(usize, Value)>,
}

impl Store {
    /// A NodeFeature is labelled with the node that it is named for.
    pub fn put(&mut self, resource: &str, name: &str, mut object: Value) {
        self.version += 1;
        let metadata = &mut object["metadata"];
        metadata["name"] = name.into();
        metadata["uid"] = format!("uid-{}", self.version).into();
        metadata["resourceVersion"] = self.version.to_string().into();
        metadata["labels"]["nfd.node.kubernetes.io/node-name"] = name.into();
        if resource == NODES {
            self.node_events.push((self.version, json!({ "type": "ADDED", "object": object })));
        }
        self.objects.insert((resource.into(), name.into()), object);
    }

    pub fn remove(&mut self, resource: &str, name: &str) -> Option<Value> {
        let mut object = self.objects.remove(&(resource.into(), name.into()))?;
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        if resource == NODES {
            self.node_events.push((self.version, json!({ "type": "DELETED", "object": object })));
        }
        Some(object)
    }

    pub fn all(&self, resource: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.objects.iter().filter(move |((of, _), _)| of == resource).map(|((_, name), object)| (&**name, object))
    }

    /// `name` is that in the path, or the value of the one selector.
    pub fn answer(&mut self, verb: &str, resource: &str, name: Option<&str>) -> (u16, Value) {
        let found = match verb {
            "discover" => return (200, index(resource)),
            "list" => {
                let selected = self.all(resource).filter(|(has, _)| name.is_none_or(|name| name == *has));
                let items: Vec<&Value> = selected.map(|(_, object)| object).collect();
                let metadata = json!({ "resourceVersion": self.version.to_string() });
                return (200, json!({ "kind": "List", "metadata": metadata, "items": items }));
            }
            "delete" => self.remove(resource, name.unwrap()).map(|_| json!({ "kind": "Status" })),
            _ => self.objects.get(&(resource.into(), name.unwrap().into())).cloned(),
        };
        let details = json!({ "kind": resource.split('.').next(), "name": name });
        let message = format!("{resource} \"{}\" not found", name.unwrap());
        found
            .map_or((404, json!({ "status": "Failure", "message": message, "details": details })), |found| (200, found))
    }
}

/// Answers for `/apis` and for every group's version alike.
fn index(path: &str) -> Value {
    let kinds = KINDS.map(|(resource, kind)| (resource.split_once('.').unwrap(), kind));
    let groups = kinds.map(|((_, group), _)| json!({ "name": group, "versions": [{ "version": "v1" }] }));
    let resources = kinds.iter().filter(|((_, group), _)| path.contains(group));
    let resources: Vec<Value> = resources
        .map(|((name, _), kind)| json!({ "name": name, "kind": kind, "namespaced": *kind == "Lease" }))
        .collect();
    json!({ "groups": groups, "resources": resources })
}
