//! What the server in memory answers when all is well. `tests/e2e/contract.rs` holds it to what kube-apiserver does.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    request::Seen,
    store::{Key, Store, has_finalizers},
};

pub const NODES: &str = "nodes";
pub const NRTS: &str = "noderesourcetopologies.topology.node.k8s.io";
pub const FEATURES: &str = "nodefeatures.nfd.k8s-sigs.io";
pub const LEASES: &str = "leases.coordination.k8s.io";
pub const METERS: &str = "meters.gauges.example.com";
pub const PODS: &str = "pods";
pub const VOLUMES: &str = "persistentvolumes";
pub const CLAIMS: &str = "persistentvolumeclaims";
pub const EVENTS: &str = "events";
pub const ATTACHMENTS: &str = "volumeattachments.storage.k8s.io";
pub const STATEFUL_SETS: &str = "statefulsets.apps";
pub const REVIEWS: &str = "selfsubjectaccessreviews.authorization.k8s.io";
/// The fields by which a list can select, besides the name.
const FIELDS: [(&str, &str, &str); 4] = [
    (PODS, "status.phase", "/status/phase"),
    (PODS, "spec.nodeName", "/spec/nodeName"),
    (EVENTS, "reason", "/reason"),
    (EVENTS, "source", "/source/component"),
];

/// Each resource with its kind, and the namespace that its objects are in unless a request says otherwise.
const KINDS: [(&str, &str, &str); 14] = [
    (NODES, "Node", ""),
    (NRTS, "NodeResourceTopology", ""),
    (FEATURES, "NodeFeature", "default"),
    (LEASES, "Lease", "kube-node-lease"),
    (METERS, "Meter", ""),
    ("csinodes.storage.k8s.io", "CSINode", ""),
    ("nodeslos.slo.koordinator.sh", "NodeSLO", ""),
    (PODS, "Pod", "default"),
    (VOLUMES, "PersistentVolume", ""),
    (CLAIMS, "PersistentVolumeClaim", "default"),
    (EVENTS, "Event", "default"),
    (ATTACHMENTS, "VolumeAttachment", ""),
    ("csistoragecapacities.storage.k8s.io", "CSIStorageCapacity", "default"),
    (STATEFUL_SETS, "StatefulSet", "default"),
];

pub type Answer = (u16, Value);

pub fn key(resource: &str, name: &str) -> Key {
    (resource.into(), KINDS.iter().find(|kind| kind.0 == resource).map_or("", |kind| kind.2).into(), name.into())
}

pub fn failure(code: u16, reason: &str, message: &str) -> Answer {
    (
        code,
        json!({ "kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "reason": reason, "message": message }),
    )
}

pub fn answer(store: &mut Store, seen: &Seen) -> Answer {
    let name = seen.name.as_deref().or(seen.body["metadata"]["name"].as_str()).unwrap_or_default();
    let key = (seen.resource.clone(), seen.namespace.clone().unwrap_or_default(), name.to_owned());
    let about = |(code, mut status): Answer| {
        status["details"] = json!({ "kind": seen.resource.split('.').next(), "name": name });
        (code, status)
    };
    let metadata_differs = |wanted: &Value, object: &Value| {
        ["uid", "resourceVersion"]
            .iter()
            .any(|field| !wanted[field].is_null() && wanted[field] != object["metadata"][field])
    };
    match (seen.verb, store.get(&key).cloned()) {
        ("discover", _) => match seen.resource.strip_prefix("/apis/").filter(|group| !group.contains('/')) {
            Some(group) if KINDS.iter().any(|kind| kind.0.split_once('.').is_some_and(|(_, own)| own == group)) => {
                (200, json!({ "name": group, "versions": [{ "version": "v1" }] }))
            }
            Some(_) => failure(404, "NotFound", "the server could not find the requested resource"),
            None => (200, index(&seen.resource)),
        },
        ("list", _) => list(store, seen).map_or_else(|refusal| refusal, |list| (200, list)),
        ("create", _) if seen.resource == REVIEWS => {
            (201, json!({ "spec": seen.body["spec"], "status": { "allowed": true } }))
        }
        ("create", None) => {
            let mut object = seen.body.clone();
            object.as_object_mut().unwrap().retain(|field, _| field != "status" || seen.resource != METERS);
            note_writer(&mut object, seen);
            (
                201,
                if seen.query.contains_key("dryRun") { object } else { json!(*store.put(key, object, Instant::now())) },
            )
        }
        ("create", Some(_)) => {
            about(failure(409, "AlreadyExists", &format!("{} \"{name}\" already exists", seen.resource)))
        }
        (_, None) => about(failure(404, "NotFound", &format!("{} \"{name}\" not found", seen.resource))),
        ("get", Some(object)) => (200, shaped(&object, seen)),
        (_, Some(object))
            if [&seen.body["preconditions"], &seen.body["metadata"]]
                .iter()
                .any(|wanted| metadata_differs(wanted, &object)) =>
        {
            about(failure(409, "Conflict", &format!("Operation cannot be fulfilled on {} \"{name}\"", seen.resource)))
        }
        ("update", Some(object)) => {
            let (mut updated, status) =
                if seen.is_for_status { (json!(*object), &seen.body) } else { (seen.body.clone(), &*object) };
            if seen.resource == METERS {
                updated.as_object_mut().unwrap().remove("status");
                status.get("status").inspect(|&status| updated["status"] = status.clone());
            }
            note_writer(&mut updated, seen);
            (200, json!(*store.put(key, updated, Instant::now())))
        }
        ("patch", Some(object)) => {
            let mut patched = json!(*object);
            merge(&mut patched, &seen.body);
            if !seen.query.contains_key("dryRun") {
                store.update(key, patched.clone(), Instant::now());
            }
            (200, patched)
        }
        ("delete", Some(object)) if has_finalizers(&object) || grace_seconds(&object, seen) > 0 => {
            let mut marked = json!(*object);
            marked["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
            marked["metadata"]["deletionGracePeriodSeconds"] = grace_seconds(&object, seen).into();
            (200, if seen.body["dryRun"].is_array() { marked } else { json!(*store.put(key, marked, Instant::now())) })
        }
        ("delete", Some(_)) => {
            if !seen.body["dryRun"].is_array() {
                store.remove(key, Instant::now());
            }
            about((200, json!({ "kind": "Status", "status": "Success" })))
        }
        _ => failure(405, "MethodNotAllowed", "the server in memory does not do that"),
    }
}

/// Only a Pod that may be running gets time to stop.
fn grace_seconds(object: &Value, seen: &Seen) -> u64 {
    let is_finished = object["status"]["phase"] == "Succeeded" || object["status"]["phase"] == "Failed";
    let may_run = seen.resource == PODS && object["spec"]["nodeName"].is_string() && !is_finished;
    if may_run { seen.body["gracePeriodSeconds"].as_u64().unwrap_or(30) } else { 0 }
}

/// Applies a JSON merge patch.
pub fn merge(target: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return target.clone_from(patch) };
    if !target.is_object() {
        *target = json!({});
    }
    for (field, value) in fields {
        if value.is_null() {
            target.as_object_mut().unwrap().remove(field);
        } else {
            merge(&mut target[field], value);
        }
    }
}

/// The real server also records which fields each writer owns, and so has no entry for one that wrote only a name.
fn note_writer(object: &mut Value, seen: &Seen) {
    let has_fields =
        object.as_object().unwrap().keys().any(|key| !["apiVersion", "kind", "metadata"].contains(&&**key));
    let Some(manager) = seen.query.get("fieldManager").filter(|_| has_fields) else { return };
    let mut writers = object["metadata"]["managedFields"].as_array().cloned().unwrap_or_default();
    writers.push(if seen.is_for_status {
        json!({ "manager": manager, "subresource": "status" })
    } else {
        json!({ "manager": manager })
    });
    object["metadata"]["managedFields"] = writers.into();
}

/// A continue token is the list's version and the namespace and name of the last object of the page before.
fn list(store: &Store, seen: &Seen) -> Result<Value, Answer> {
    let token: Option<Vec<&str>> = seen.query.get("continue").map(|token| token.split('/').collect());
    let exact = seen.number("resourceVersion").filter(|_| seen.query.contains_key("resourceVersionMatch"));
    let version = token.as_ref().map(|token| token[0].parse().unwrap()).or(exact).unwrap_or(store.version());
    if version < store.compacted {
        return Err(failure(410, "Expired", "The resourceVersion for the provided list is too old."));
    }
    let fields = seen.query.get("fieldSelector");
    let labels = seen.query.get("labelSelector");
    let mut wanted_field = None;
    if let Some((field, value)) = fields.filter(|_| seen.about().is_none()).and_then(|fields| fields.split_once('=')) {
        let Some((.., pointer)) = FIELDS.iter().find(|known| (known.0, known.1) == (&seen.resource, field)) else {
            return Err(failure(400, "BadRequest", &format!("field label not supported: {field}")));
        };
        wanted_field = Some((pointer, json!(value)));
    }

    let is_selected = |(_, namespace, name): &Key, object: &Value| {
        !store.is_hidden(&seen.resource, name)
            && token.as_ref().is_none_or(|token| (&**namespace, &**name) > (token[1], token[2]))
            && seen.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
            && seen.about().is_none_or(|wanted| wanted == name)
            && wanted_field.as_ref().is_none_or(|(pointer, value)| object.pointer(pointer) == Some(value))
            && labels.iter().flat_map(|labels| labels.split(',')).all(|term| has_label(object, term))
    };
    let mut page = Vec::from_iter(
        store.state(&seen.resource, version).into_iter().filter(|(key, object)| is_selected(key, object)),
    );
    let rest = page.split_off(seen.number("limit").unwrap_or(usize::MAX).min(page.len())).len();
    let mut metadata = json!({ "resourceVersion": version.to_string() });
    if let Some(((_, namespace, name), _)) = page.last().filter(|_| rest > 0) {
        metadata["continue"] = format!("{version}/{namespace}/{name}").into();
        if fields.is_none() && labels.is_none() {
            metadata["remainingItemCount"] = rest.into();
        }
    }

    let items: Vec<Value> = page.iter().map(|(_, object)| shaped(object, seen)).collect();
    Ok(if seen.accept.starts_with("application/json;as=Table") {
        let rows: Vec<Value> = page.iter().map(|(key, _)| json!({ "cells": [key.2], "object": null })).collect();
        json!({ "kind": "Table", "metadata": metadata, "columnDefinitions": [{ "name": "Name" }], "rows": rows })
    } else if seen.accept.contains("PartialObjectMetadata") {
        json!({ "kind": "PartialObjectMetadataList", "metadata": metadata, "items": (!items.is_empty()).then_some(items) })
    } else {
        let kind = KINDS.iter().find(|kind| kind.0 == seen.resource).unwrap().1;
        json!({ "kind": format!("{kind}List"), "metadata": metadata, "items": items })
    })
}

fn has_label(object: &Value, term: &str) -> bool {
    let labels = &object["metadata"]["labels"];
    match (term.split_once("!="), term.split_once('='), term.strip_prefix('!')) {
        (Some((key, value)), ..) => labels[key] != value,
        (_, Some((key, value)), _) => labels[key] == value,
        (.., Some(key)) => labels[key].is_null(),
        _ => !labels[term].is_null(),
    }
}

pub fn shaped(object: &Value, seen: &Seen) -> Value {
    if seen.accept.contains("PartialObjectMetadata") {
        json!({ "kind": "PartialObjectMetadata", "metadata": object["metadata"] })
    } else {
        object.clone()
    }
}

/// Answers for `/apis` and for the version of every group alike. Only Meters have a status of their own.
fn index(path: &str) -> Value {
    let kinds =
        KINDS.iter().filter_map(|(resource, kind, namespace)| Some((resource.split_once('.')?, kind, namespace)));
    let groups = kinds.clone().map(|((_, group), ..)| json!({ "name": group, "versions": [{ "version": "v1" }] }));
    let mut resources = Vec::new();
    for ((plural, _), kind, namespace) in kinds.filter(|((_, group), ..)| path.contains(group)) {
        let names = [plural.to_owned()].into_iter().chain((*kind == "Meter").then(|| format!("{plural}/status")));
        let verbs = ["create", "delete", "get", "list", "update", "watch"];
        resources
            .extend(names.map(
                |name| json!({ "name": name, "kind": kind, "namespaced": !namespace.is_empty(), "verbs": verbs }),
            ));
    }
    json!({ "groups": groups.collect::<Vec<_>>(), "resources": resources })
}
