//! The cluster changes between two of the plugin's requests. The proxy picks the moment.

use super::HTTP;
use crate::{prelude::*, support::admin::Admin};

/// Prunes the orphan `b`, making `change` just before the first such request reaches the server.
fn prune_while(
    verb: &'static str,
    resource: &'static Resource,
    change: fn(&Admin) -> Action,
) -> (Cluster, Proxy, Output) {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let (proxy, admin) = (Proxy::speaking(&cluster, HTTP), Admin::clone(&cluster));
    proxy.on(verb, resource, 1, move || change(&admin));
    let output = proxy.shell.run("prune --yes -o json");
    (cluster, proxy, output)
}

#[test]
fn a_node_that_joins_mid_scan_is_never_an_orphan() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let (proxy, admin) = (Proxy::speaking(&cluster, HTTP), Admin::clone(&cluster));
    // Whichever list comes second sees a node that the first did not.
    let mut lists = 0;
    proxy.script(move |seen| {
        if seen.is("list", &NODE) || seen.is("list", &NRT) {
            lists += 1;
            if lists == 2 {
                admin.populate(&["new"], &["new"]);
            }
        }
        Action::Pass
    });
    assert_eq!(proxy.shell.run("list-orphans").exits(0).stdout, "");
}

#[test]
fn a_lease_that_is_older_than_its_object_is_seen() {
    let (_cluster, _proxy, output) = prune_while("list", &NRT, |admin| {
        admin.create(&LEASE, [lease("new", 0, 600)]);
        admin.add(&NRT, ["new"]);
        Action::Pass
    });
    assert_eq!(output.exits(0).each("status"), ["b=Orphaned", "new=Heartbeating"]);
}

#[test]
fn every_page_of_objects_is_read_before_any_node() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b", "c"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.shell.run("list-orphans --chunk-size 1 --kinds nrt,nodefeature").exits(0);
    let seen = proxy.seen();
    let last_object = seen.iter().rposition(|seen| seen.is("list", &NRT) || seen.is("list", &FEATURE)).unwrap();
    assert!(last_object < seen.iter().position(|seen| seen.is("list", &NODE)).unwrap());
}

#[test]
fn a_node_that_returns_after_the_scan_keeps_its_object() {
    let (cluster, _proxy, output) = prune_while("get", &NODE, |admin| {
        admin.add(&NODE, ["b"]);
        Action::Pass
    });
    assert_eq!(output.exits(0).each("result"), ["b=NodeReturned"]);
    assert_eq!(cluster.names(&NRT), ["a", "b"]);
}

#[test]
fn a_node_that_returns_while_the_delete_is_throttled_keeps_its_object() {
    let (cluster, _proxy, output) = prune_while("delete", &NRT, |admin| {
        admin.add(&NODE, ["b"]);
        Action::Throttle(0)
    });
    assert_eq!(output.exits(0).each("result"), ["b=NodeReturned"]);
    assert_eq!(cluster.names(&NRT), ["a", "b"]);
}

#[test]
fn a_rewritten_object_is_kept() {
    let (cluster, _proxy, output) = prune_while("delete", &NRT, |admin| {
        admin.patch(&NRT, "b", json!({ "zones": [] }));
        Action::Pass
    });
    assert_eq!(output.exits(0).each("result"), ["b=Changed"]);
    assert_eq!(cluster.names(&NRT), ["a", "b"]);
}

#[test]
fn a_re_created_object_is_kept() {
    let (cluster, _proxy, output) = prune_while("delete", &NRT, |admin| {
        admin.delete(&NRT, ["b"]);
        admin.add(&NRT, ["b"]);
        Action::Pass
    });
    assert_eq!(output.exits(0).each("result"), ["b=Changed"]);
    assert_eq!(cluster.names(&NRT), ["a", "b"]);
}

/// After etcd is restored, versions are used again, and only the uid tells two objects apart.
#[test]
fn another_object_with_the_same_version_is_kept() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let mut earlier = cluster.get(&NRT, "b");
    earlier["metadata"]["uid"] = "an-earlier-object".into();
    let list = json!({ "kind": "List", "metadata": { "resourceVersion": "1" }, "items": [earlier] });
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.on("list", &NRT, 1, move || Action::Reply(200, list.to_string()));
    assert_eq!(proxy.shell.run("prune --yes -o json").exits(0).each("result"), ["b=Changed"]);
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn the_second_admin_finds_it_already_gone() {
    let (_cluster, _proxy, output) = prune_while("delete", &NRT, |admin| {
        admin.delete(&NRT, ["b"]);
        Action::Pass
    });
    assert_eq!(output.exits(0).each("result"), ["b=AlreadyGone"]);
}

#[test]
fn a_delete_whose_answer_is_lost_is_checked_and_sent_again() {
    let (cluster, proxy, output) = prune_while("delete", &NRT, |_| Action::PassThenHangUp);
    assert_eq!(output.exits(0).each("result"), ["b=AlreadyGone"]);
    assert!(proxy.count("get", &NODE) > 1 && cluster.names(&NRT) == ["a"]);
}

#[test]
fn a_lost_answer_is_not_reported_as_a_kept_object() {
    let (_cluster, _proxy, output) = prune_while("delete", &NRT, |admin| {
        admin.add(&NODE, ["b"]);
        Action::PassThenHangUp
    });
    assert!(output.exits(1).each("reason")[0].contains("check whether the object still exists"));
}

#[test]
fn a_lost_answer_is_not_reported_as_someone_elses_change() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&NRT, [NRT.with("b", json!({ "finalizers": ["example.com/hold"] }))]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.on("delete", &NRT, 1, || Action::PassThenHangUp);
    assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["b=Failed"]);
}

#[test]
fn an_owner_that_returns_after_the_scan_keeps_its_object() {
    let cluster = Cluster::with(&["a"], &["a"]);
    cluster.create(&NRT, [NRT.with("old-id", owned_by(&json!({ "metadata": { "name": "heir", "uid": "1" } })))]);
    let (proxy, admin) = (Proxy::speaking(&cluster, HTTP), Admin::clone(&cluster));
    proxy.on("get", &NODE, 1, move || {
        admin.add(&NODE, ["heir"]);
        Action::Pass
    });
    assert_eq!(proxy.shell.run("prune --yes -o json").exits(0).each("result"), ["old-id=NodeReturned"]);
}
