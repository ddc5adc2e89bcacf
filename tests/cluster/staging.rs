//! The helpers that stage objects for the other tests give what a real cluster does, in each field that tells a state.

use std::collections::BTreeSet;

use crate::{
    prelude::*,
    support::{admin::Admin, control_plane::ControlPlane},
};

/// Two loops of the node controller add these, in either order.
fn taints(object: &Value) -> BTreeSet<String> {
    let taints = object["spec"]["taints"].as_array().into_iter().flatten();
    BTreeSet::from_iter(taints.map(|taint| format!("{}:{}", taint["key"], taint["effect"])))
}

/// What `object` shows of its state, without names, ids and times.
fn state(object: &Value) -> Value {
    let has = |pointer: &str| object.pointer(pointer).is_some_and(|value| value != "");
    let each = |pointer: &str, field: &str| {
        let list = object.pointer(pointer).and_then(Value::as_array);
        Vec::from_iter(list.into_iter().flatten().map(|entry| entry[field].clone()))
    };
    let told = |kind: &str| [&condition(object, kind)["status"], &condition(object, kind)["reason"]];
    json!({
        "phase": object["status"]["phase"],
        "conditions": (["Ready", "PodScheduled"].map(told)),
        "taints": taints(object),
        "addresses": each("/status/addresses", "type"),
        "owners": each("/metadata/ownerReferences", "kind"),
        "finalizers": object["metadata"]["finalizers"],
        "has": ([
            "/metadata/deletionTimestamp",
            "/metadata/labels/kubernetes.io~1hostname",
            "/metadata/annotations/pv.kubernetes.io~1bind-completed",
            "/spec/claimRef/uid",
            "/spec/holderIdentity",
            "/spec/nodeName",
            "/spec/volumeName",
            "/status/nodeInfo/machineID",
            "/status/nodeInfo/systemUUID",
            "/status/containerStatuses/0/state/running",
        ]
        .map(|pointer| (pointer, has(pointer)))),
    })
}

#[track_caller]
fn assert_alike(staged: &Admin, real: &Admin, resource: &Resource, name: &str) {
    assert_eq!(state(&staged.get(resource, name)), state(&real.get(resource, name)), "{} {name}", resource.kind);
}

#[test]
fn staged_objects_are_like_real_ones() {
    Cluster::run(|real| {
        let [mut dead, _live] = real.boot(["dead", "live"]);
        let db = Journal::start(real, "db", &dead);
        let staged = &ControlPlane::start();
        staged.allow_pods();
        staged.create_nodes([machine("live"), not_ready("dead", 0)]);
        staged.create_heartbeat("live");
        staged.create_bound(local_volume("db-on-dead", where_label(HOSTNAME, &["dead"])), &db.claim());
        staged.create_running([made_by(on_node(pod(&db.pod(), &[&db.claim()]), "dead"), "StatefulSet", "db")]);
        assert_alike(staged, real, &NODE, "live");
        assert_alike(staged, real, &LEASE, "live");
        assert_alike(staged, real, &VOLUME, "db-on-dead");
        assert_alike(staged, real, &CLAIM, &db.claim());
        assert_alike(staged, real, &POD, &db.pod());

        dead.cut_power();
        real.until(&POD, &db.pod(), "is evicted", |pod| !pod["metadata"]["deletionTimestamp"].is_null());
        real.until(&NODE, "dead", "has both taints", |node| taints(node).len() >= 2);
        staged.evict(&db.pod());
        assert_alike(staged, real, &NODE, "dead");
        assert_alike(staged, real, &POD, &db.pod());
    });
}
