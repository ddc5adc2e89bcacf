//! The objects of the server in memory, with every write that led to them.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;
use tokio::time::Instant;

/// An object's resource, namespace and name, which is also the order of lists.
pub type Key = (String, String, String);

pub struct Write {
    pub at: Instant,
    pub key: Key,
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
}

#[derive(Default)]
pub struct Store {
    objects: BTreeMap<Key, Arc<Value>>,
    /// The write at index `i` has the version `i + 1`.
    pub history: Vec<Write>,
    /// The states before this version can no longer be read.
    pub compacted: usize,
    /// The Node that a gateway leaves out of lists and watches.
    pub hidden_node: Option<String>,
    /// While this is set, watches are told nothing after this version.
    pub cache_stuck_at: Option<usize>,
}

impl Store {
    pub fn is_hidden(&self, resource: &str, name: &str) -> bool {
        resource == "nodes" && self.hidden_node.as_deref() == Some(name)
    }

    pub fn version(&self) -> usize {
        self.history.len()
    }

    pub fn get(&self, key: &Key) -> Option<&Arc<Value>> {
        self.objects.get(key)
    }

    /// Creates the object, or replaces it and keeps its uid.
    pub fn put(&mut self, key: Key, mut object: Value, at: Instant) -> Arc<Value> {
        let version = self.version() + 1;
        let metadata = &mut object["metadata"];
        metadata["name"] = key.2.as_str().into();
        if !key.1.is_empty() {
            metadata["namespace"] = key.1.as_str().into();
        }
        metadata["uid"] = self.get(&key).map_or(format!("uid-{version}").into(), |old| old["metadata"]["uid"].clone());
        metadata["resourceVersion"] = version.to_string().into();
        let object = Arc::new(object);
        let before = self.objects.insert(key.clone(), object.clone());
        self.history.push(Write { at, key, before, after: Some(object.clone()) });
        object
    }

    /// An object that is being deleted goes once it has no finalizers and no time left to stop.
    pub fn update(&mut self, key: Key, object: Value, at: Instant) {
        let metadata = &object["metadata"];
        let is_due = metadata["deletionTimestamp"].is_string()
            && metadata["deletionGracePeriodSeconds"].as_u64().unwrap_or(0) == 0;
        if is_due && !has_finalizers(&object) { self.remove(key, at) } else { _ = self.put(key, object, at) }
    }

    pub fn remove(&mut self, key: Key, at: Instant) {
        let before = Some(self.objects.remove(&key).unwrap());
        self.history.push(Write { at, key, before, after: None });
    }

    pub fn all(&self, resource: &str) -> Vec<Arc<Value>> {
        self.state(resource, self.version()).into_values().cloned().collect()
    }

    /// The objects of `resource` as they were at `version`.
    pub fn state(&self, resource: &str, version: usize) -> BTreeMap<&Key, &Arc<Value>> {
        let from = self.objects.range((resource.to_owned(), String::new(), String::new())..);
        let mut state: BTreeMap<_, _> = from.take_while(|(key, _)| key.0 == resource).collect();
        for write in self.history[version..].iter().rev().filter(|write| write.key.0 == resource) {
            match &write.before {
                Some(object) => state.insert(&write.key, object),
                None => state.remove(&write.key),
            };
        }
        state
    }
}

pub fn has_finalizers(object: &Value) -> bool {
    object["metadata"]["finalizers"].as_array().is_some_and(|finalizers| !finalizers.is_empty())
}
