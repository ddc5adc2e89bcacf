//! What stands between a laptop and the API server.

use http::Version;

use crate::{prelude::*, support::proxy::Seen, watch::synced};

#[test]
fn one_connection_carries_everything_where_http_2_is_offered() {
    let cluster = Cluster::with(&["a"], &["a"]);
    for version in [Version::HTTP_2, Version::HTTP_11] {
        cluster.add(&NRT, numbered("gone", 50));
        let proxy = Proxy::speaking(&cluster, version);
        proxy.shell.run("prune --yes --kinds known").exits(0).says("50 Deleted");
        assert!(proxy.seen().iter().all(|seen| seen.version == version));
        assert_eq!(proxy.connections() == 1, version == Version::HTTP_2);
    }
}

fn asks_for(seen: &Seen, shape: &str) -> bool {
    seen.headers.get("accept").is_some_and(|accept| accept.to_str().unwrap().contains(shape))
}

fn emptied(kind: &str) -> Action {
    let list =
        json!({ "kind": kind, "metadata": { "resourceVersion": "1" }, "columnDefinitions": [{ "name": "Name" }] });
    Action::Reply(200, list.to_string())
}

fn changes_nothing(gateway: fn(&Seen) -> Action) {
    let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c", "d"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(gateway);
    assert_eq!(proxy.shell.run("list-orphans -o json").exits(0).each("status"), ["d=Orphaned"]);
    assert_eq!(proxy.shell.run("prune --yes --chunk-size 2 -o json").exits(0).each("result"), ["d=Deleted"]);

    let watch = synced(&proxy.shell, "--yes --grace 0s");
    cluster.delete(&NODE, ["c"]);
    watch.until("c is collected", || cluster.names(&NRT) == ["a", "b"]);
}

#[test]
fn one_that_ignores_the_accept_header() {
    changes_nothing(|_| Action::PassAsPlainJson);
}

#[test]
fn one_that_drops_the_rows_of_a_table() {
    changes_nothing(|seen| if asks_for(seen, "as=Table") { emptied("Table") } else { Action::Pass });
}

#[test]
fn one_that_refuses_a_table() {
    changes_nothing(|seen| match asks_for(seen, "as=Table") {
        true => Action::status(500, "Object 'Kind' is missing in 'null'"),
        false => Action::Pass,
    });
}

#[test]
fn one_that_refuses_all_but_plain_json() {
    changes_nothing(|seen| if asks_for(seen, "g=meta.k8s.io") { Action::status(406, "no") } else { Action::Pass });
}

#[test]
fn one_that_empties_every_list_but_a_plain_one() {
    changes_nothing(|seen| match asks_for(seen, "MetadataList") {
        true => emptied("PartialObjectMetadataList"),
        false => Action::Pass,
    });
}

#[test]
fn one_that_passes_tables_and_empties_metadata_hides_no_orphan_and_no_hostname() {
    let cluster = Cluster::with(&[], &["host", "gone"]);
    cluster.create(&NODE, [NODE.with("a", json!({ "labels": { "kubernetes.io/hostname": "host" } }))]);
    let proxy = Proxy::start(&cluster);
    for paths in ["/", "/api/v1/nodes"] {
        proxy.script(move |seen| match asks_for(seen, "MetadataList") && !asks_for(seen, "as=Table") {
            true if seen.uri.starts_with(paths) => emptied("PartialObjectMetadataList"),
            _ => Action::Pass,
        });
        let statuses = proxy.shell.run("list-orphans -o json").exits(0).each("status");
        assert_eq!(statuses, ["gone=Orphaned", "host=Ambiguous"], "{paths}");
    }
}
