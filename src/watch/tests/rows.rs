//! What `watch` prints.

use super::*;

#[tokio::test(flavor = "local", start_paused = true)]
async fn the_second_look_repeats_no_row() {
    let server = Server::with(&["a"], &["b"]);
    server.put(NRTS, "c", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    let watch = Watch::start_as(&server, grace(0), DryRun::Client).await;
    pass(600).await;
    assert_eq!(watch.rows(), ["c Protected -", "b Orphaned WouldDelete"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn what_kubernetes_collects_with_its_node_gets_no_row() {
    let server = Server::with(&["a", "b", "c"], &["a"]);
    for node in ["b", "c"] {
        let owner = json!({ "apiVersion": "v1", "kind": "Node", "name": node });
        server.put(NRTS, node, json!({ "metadata": { "ownerReferences": [owner] } }));
    }
    let watch = Watch::start(&server, grace(0)).await;
    for node in ["b", "c"].iter() {
        server.remove(NODES, node);
    }
    pass(2).await;
    server.remove(NRTS, "b");
    pass(300).await;
    assert_eq!(watch.rows(), ["c Orphaned Deleted"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn each_node_gets_a_note_and_each_row_an_ending() {
    let server = Server::with(&["a", "back", "collected"], &["a", "back", "collected"]);
    let watch = Watch::start(&server, grace(30)).await;
    for node in ["back", "collected"].iter() {
        server.remove(NODES, node);
    }
    pass(10).await;
    server.remove(NRTS, "collected");
    for node in ["back", "new"].iter() {
        server.add(NODES, node);
    }
    pass(300).await;
    let endings = ["back Orphaned NodeReturned", "collected Orphaned AlreadyGone"];
    assert_eq!(watch.rows(), [["back Orphaned -", "collected Orphaned -"], endings].concat());
    for note in ["Node back is gone", "Node collected is gone", "Node back is back", "Node new has joined"] {
        assert_eq!(said(note).len(), 1, "{note}");
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_full_scan_that_is_older_than_a_row_does_not_end_it() {
    let server = Server::with(&["a"], &["a"]);
    let watch = Watch::start(&server, Settings { gc_interval: secs(10), ..grace(600) }).await;
    let is_whole_list = |seen: &Seen| seen.is("list", NRTS) && !seen.query.contains_key("fieldSelector");
    server.script(move |seen| if is_whole_list(seen) { Fault::Late(secs(15)) } else { Fault::None });
    pass(10).await;
    for resource in [NODES, NRTS].iter() {
        server.add(resource, "b");
    }
    server.remove(NODES, "b");
    pass(60).await;
    assert_eq!(watch.rows(), ["b Orphaned -"]);
}
