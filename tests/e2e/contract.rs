//! What the simulation assumes of an API server. Each test runs against the one in memory and against kube-apiserver.

#[path = "../../src/testing/server/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests in virtual time use the rest")]
mod in_memory;

use http::Request;
use http_body_util::BodyExt;
use hyper_util::{client::legacy, rt::TokioExecutor};
use kube::{Client, client::Body};

use crate::{
    prelude::*,
    support::{RUNTIME, admin::Admin, workloads::*},
};

const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";
const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const NODES: &str = "/api/v1/nodes";

struct Api {
    client: Client,
    origin: &'static str,
}

fn on_both(test: fn(&Api)) {
    beside(&Cluster::empty(), test);
}

fn beside(cluster: &Admin, test: fn(&Api)) {
    println!("kube-apiserver:");
    test(&Api { client: cluster.client.clone(), origin: "" });

    println!("In memory:");
    let (server, _inside) = (in_memory::Server::new(), RUNTIME.enter());
    let dialer = tower::service_fn(move |_| Box::pin(server.clone().connect()));
    let client = legacy::Client::builder(TokioExecutor::new()).http2_only(true).build::<_, Body>(dialer);
    test(&Api { client: Client::new(client, "default"), origin: "http://in-memory" });
}

impl Api {
    /// Returns the code, and each JSON document of the answer.
    fn send(&self, method: &str, path: &str, accept: &str, body: Value) -> (u16, Vec<Value>) {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin)).header("accept", accept);
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = request.header("content-type", content_type).body(body.into()).unwrap();
        RUNTIME.block_on(async {
            let (head, body) = self.client.send(request).await.unwrap().into_parts();
            let bytes = body.collect().await.unwrap().to_bytes();
            assert!(head.headers.contains_key("date"));
            (
                head.status.as_u16(),
                serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect(),
            )
        })
    }

    fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let (code, mut documents) = self.send(method, path, "application/json", body);
        (code, documents.remove(0))
    }

    fn get(&self, path: &str) -> Value {
        let (code, answer) = self.call("GET", path, Value::Null);
        assert_eq!(code, 200, "{answer}");
        answer
    }

    fn create(&self, resource: &Resource, name: &str, metadata: Value) -> Value {
        let (code, created) = self.call("POST", &resource.path(None), resource.with(name, metadata));
        assert_eq!(code, 201, "{created}");
        created
    }

    fn add_nodes(&self, names: &[&str]) -> Vec<Value> {
        names.iter().map(|name| self.create(&NODE, name, json!({}))).collect()
    }
}

fn names(list: &Value) -> Vec<&str> {
    list["items"].as_array().unwrap().iter().map(|item| item["metadata"]["name"].as_str().unwrap()).collect()
}

fn version(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

#[test]
fn every_page_shows_the_state_of_the_first_in_the_order_of_names() {
    on_both(|api| {
        api.add_nodes(&["c", "a", "e", "b", "d"]);
        let first = api.get(&format!("{NODES}?limit=2"));
        assert_eq!((names(&first), &first["metadata"]["remainingItemCount"]), (vec!["a", "b"], &json!(3)));
        api.add_nodes(&["cc"]);
        api.call("DELETE", &NODE.path_of("d"), Value::Null);
        let rest = api.get(&format!("{NODES}?limit=9&continue={}", first["metadata"]["continue"].as_str().unwrap()));
        assert_eq!((names(&rest), version(&rest)), (vec!["c", "d", "e"], version(&first)));
        assert!(rest["metadata"]["continue"].is_null() && rest["metadata"]["remainingItemCount"].is_null());
    });
}

#[test]
fn a_list_has_the_version_of_the_last_write_to_any_kind_and_earlier_ones_can_be_counted() {
    on_both(|api| {
        let nodes = api.add_nodes(&["a", "b", "c"]);
        api.call("DELETE", &NODE.path_of("c"), Value::Null);
        let other = api.create(&LEASE, "other", json!({}));
        assert!(version(&api.get(&format!("{NODES}?limit=1"))) >= version(&other));
        for (at, count) in [(&nodes[0], 1), (&nodes[1], 2), (&nodes[2], 3), (&other, 2)] {
            let page = api.get(&format!("{NODES}?limit=1&resourceVersion={}&resourceVersionMatch=Exact", version(at)));
            assert_eq!(
                (version(&page), 1 + page["metadata"]["remainingItemCount"].as_u64().unwrap_or(0)),
                (version(at), count)
            );
        }
    });
}

#[test]
fn selectors_pick_by_name_and_label_and_refuse_other_fields() {
    on_both(|api| {
        for (name, labels) in [("a", json!({ "on": "x" })), ("b", json!({ "on": "y" })), ("c", json!({}))] {
            api.create(&FEATURE, name, json!({ "labels": labels }));
        }
        let path = FEATURE.path(None);
        for (query, expected) in [
            ("fieldSelector=metadata.name%3Db", &["b"][..]),
            ("fieldSelector=metadata.name%3Dz", &[]),
            ("labelSelector=on%3Dx", &["a"]),
            ("labelSelector=on!%3Dx", &["b", "c"]),
            ("labelSelector=on,on!%3Dx", &["b"]),
            ("labelSelector=!on", &["c"]),
        ] {
            assert_eq!(names(&api.get(&format!("{path}?{query}"))), expected, "{query}");
        }
        assert!(api.get(&format!("{path}?labelSelector=on&limit=1"))["metadata"]["remainingItemCount"].is_null());
        assert!(names(&api.get(&FEATURE.path(Some("kube-system")))).is_empty());
        let (code, status) = api.call("GET", &format!("{path}?fieldSelector=spec.node%3Da"), Value::Null);
        assert_eq!((code, &status["message"]), (400, &json!("field label not supported: spec.node")));
    });
}

#[test]
fn the_cheaper_shapes_have_names_or_metadata() {
    on_both(|api| {
        let list = |accept| api.send("GET", &format!("{NODES}?includeObject=None"), accept, Value::Null).1.remove(0);
        assert!(list(METADATA)["items"].is_null());
        let node = api.add_nodes(&["a"]).remove(0);
        let (table, metadata) = (list(TABLE), list(METADATA));
        assert_eq!(
            [&table["kind"], &table["columnDefinitions"][0]["name"], &table["rows"][0]["cells"][0]],
            ["Table", "Name", "a"]
        );
        assert_eq!(
            (&metadata["kind"], &metadata["items"][0]["metadata"]),
            (&json!("PartialObjectMetadataList"), &node["metadata"])
        );
    });
}

#[test]
fn a_missing_object_is_named_in_the_message_and_the_details() {
    on_both(|api| {
        for (resource, full_name) in [(NODE, in_memory::NODES), (NRT, in_memory::NRTS)] {
            for method in ["GET", "DELETE"] {
                let (code, status) = api.call(method, &resource.path_of("b"), Value::Null);
                assert_eq!((code, &status["message"]), (404, &json!(format!("{full_name} \"b\" not found"))));
                assert_eq!(
                    [&status["status"], &status["details"]["kind"], &status["details"]["name"]],
                    ["Failure", resource.plural, "b"]
                );
            }
        }
    });
}

#[test]
fn a_delete_heeds_its_preconditions_a_dry_run_and_finalizers() {
    on_both(|api| {
        let (path, metadata) = (NRT.path_of("b"), api.create(&NRT, "b", json!({}))["metadata"].take());
        let delete = |uid: &Value, version: &Value, dry_run: Value| {
            let (code, status) = api.call(
                "DELETE",
                &path,
                json!({ "preconditions": { "uid": uid, "resourceVersion": version }, "dryRun": dry_run }),
            );
            (code, status["status"].clone(), api.call("GET", &path, Value::Null).0)
        };
        let (uid, version) = (&metadata["uid"], &metadata["resourceVersion"]);
        assert_eq!(delete(&json!("another"), version, Value::Null), (409, "Failure".into(), 200));
        assert_eq!(delete(uid, &json!("999999"), json!(["All"])), (409, "Failure".into(), 200));
        assert_eq!(delete(uid, version, json!(["All"])), (200, "Success".into(), 200));
        assert_eq!(delete(uid, version, Value::Null), (200, "Success".into(), 404));

        assert_ne!(api.create(&NRT, "b", json!({ "finalizers": ["example.com/hold"] }))["metadata"]["uid"], *uid);
        assert_eq!(api.call("POST", &NRT.path(None), NRT.object("b")).1["reason"], "AlreadyExists");
        let (code, held) = api.call("DELETE", &path, Value::Null);
        assert!(
            code == 200
                && held["metadata"]["finalizers"].is_array()
                && api.get(&path)["metadata"]["deletionTimestamp"].is_string()
        );
    });
}

#[test]
fn a_watch_replays_each_change_in_order_and_no_bookmark_is_ahead_of_storage() {
    on_both(|api| {
        let start = version(&api.add_nodes(&["a"])[0]);
        let mut node = api.add_nodes(&["b"]).remove(0);
        node["metadata"]["labels"] = json!({ "kubernetes.io/hostname": "rack" });
        assert_eq!(api.call("PUT", &NODE.path_of("b"), node).0, 200);
        api.create(&LEASE, "other", json!({}));
        api.call("DELETE", &NODE.path_of("b"), Value::Null);

        let path = format!("{NODES}?watch=true&allowWatchBookmarks=true&timeoutSeconds=3&resourceVersion={start}");
        let (_, events) = api.send("GET", &path, "application/json", Value::Null);
        let (changes, bookmarks) = events.split_at(3);
        assert_eq!(Vec::from_iter(changes.iter().map(|event| &event["type"])), ["ADDED", "MODIFIED", "DELETED"]);
        assert!(changes.is_sorted_by(|one, next| version(&one["object"]) < version(&next["object"])));
        let possible = version(&changes[2]["object"])..=version(&api.get(NODES));
        assert!(
            bookmarks.iter().all(|event| event["type"] == "BOOKMARK" && possible.contains(&version(&event["object"])))
        );
    });
}

#[test]
fn a_status_is_written_apart_and_each_writer_is_recorded() {
    let cluster = Cluster::empty().keep();
    cluster.install([&METER]);
    beside(&cluster, |api| {
        let writers = |object: &Value| {
            let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
            Vec::from_iter(entries.map(|entry| format!("{} {}", entry["manager"], entry["subresource"])))
        };
        let create = |object| api.call("POST", &format!("{}?fieldManager=one", METER.path(None)), object).1;
        assert!(writers(&create(METER.holding("bare", "status.a", 1))).is_empty());

        let mut meter = METER.holding("full", "spec.a", 1);
        meter["status"] = json!({ "a": 1 });
        let mut meter = create(meter);
        assert_eq!((&meter["status"], writers(&meter)), (&Value::Null, vec![r#""one" null"#.into()]));
        (meter["spec"], meter["status"]) = (json!({ "a": 2 }), json!({ "a": 2 }));
        let put = || api.call("PUT", &format!("{}/status?fieldManager=two", METER.path_of("full")), meter.clone());
        let written = put().1;
        assert_eq!([&written["spec"]["a"], &written["status"]["a"]], [1, 2]);
        assert_eq!(writers(&written), [r#""one" null"#, r#""two" "status""#]);
        assert_eq!(put().0, 409);
    });
}

#[test]
fn a_patch_has_preconditions_and_ends_a_deletion_with_the_last_finalizer() {
    on_both(|api| {
        let node = api.create(&NODE, "a", json!({ "finalizers": ["example.com/x"], "labels": { "old": "" } }));
        let patch =
            |query: &str, metadata| api.call("PATCH", &(NODE.path_of("a") + query), json!({ "metadata": metadata }));
        let relabel = json!({ "resourceVersion": version(&node).to_string(), "labels": { "old": null, "new": "" } });
        for query in ["?dryRun=All", ""] {
            assert_eq!(patch(query, relabel.clone()).1["metadata"]["labels"], json!({ "new": "" }));
        }
        assert_eq!(patch("", relabel).0, 409);
        api.call("DELETE", &NODE.path_of("a"), Value::Null);
        assert_eq!(patch("", json!({ "finalizers": null })).0, 200);
        assert!(names(&api.get(NODES)).is_empty());
    });
}

#[test]
fn only_a_pod_that_has_a_node_gets_time_to_stop() {
    let cluster = Cluster::empty();
    cluster.allow_pods();
    beside(&cluster, |api| {
        for pod in [pod("waiting", &[]), on_node(pod("bound", &[]), "a")] {
            api.call("POST", &POD.path(None), pod.clone());
            api.call("DELETE", &POD.path_of(name_of(&pod)), Value::Null);
        }
        assert_eq!(names(&api.get(&POD.path(None))), ["bound"]);
        assert_eq!(names(&api.get(&(POD.path(None) + "?fieldSelector=spec.nodeName%3Db"))), [""; 0]);
        api.call("DELETE", &POD.path_of("bound"), json!({ "gracePeriodSeconds": 0 }));
        assert_eq!(names(&api.get(&POD.path(None))), [""; 0]);
    });
}
