//! When an object goes: the grace, the second look and the full scans.

use super::*;

#[tokio::test(flavor = "local", start_paused = true)]
async fn an_object_is_shown_at_once_and_goes_when_the_grace_ends() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    let watch = Watch::start(&server, grace(30)).await;
    server.remove(NODES, "b");
    pass(29).await;
    assert_eq!((watch.rows(), watch.metric("nrt_gc_waiting_nodes")), (vec!["b Orphaned -".into()], 1));
    pass(2).await;
    assert_eq!(watch.rows(), ["b Orphaned -", "b Orphaned Deleted"]);
    assert_eq!((watch.metric("nrt_gc_waiting_nodes"), full_scans(&server)), (0, 1));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn what_is_rebuilt_or_protected_during_the_grace_is_kept() {
    let server = Server::with(&["a"], &["protected", "rebuilt"]);
    let watch = Watch::start(&server, grace(30)).await;
    pass(28).await;
    server.add(NODES, "rebuilt");
    server.put(NRTS, "protected", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    pass(600).await;
    assert_eq!(
        watch.rows(),
        ["protected Orphaned -", "rebuilt Orphaned -", "rebuilt Orphaned NodeReturned", "protected Protected -"]
    );
    assert_eq!((said("Node rebuilt is back").len(), server.count("delete", NRTS)), (1, 0));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_node_that_flaps_unseen_gets_a_whole_grace_again() {
    for is_silent in [false, true] {
        let server = Server::with(&["a", "b"], &["a", "b"]);
        let _watch = Watch::start(&server, grace(15)).await;
        server.remove(NODES, "b");
        pass(2).await;
        if is_silent {
            server.silence();
        } else {
            server.script(|_| Fault::HangUp);
            server.cut();
        }
        pass(4).await;
        server.add(NODES, "b");
        pass(4).await;
        server.remove(NODES, "b");
        server.heal();

        pass(15).await;
        assert_eq!(server.names(NRTS), ["a", "b"], "{is_silent}");
        pass(15).await;
        assert_eq!(server.names(NRTS), ["a"], "{is_silent}");
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_batch_stops_when_one_of_its_nodes_flaps() {
    let server = Server::with(&["a"], &["b"]);
    server.on("get", NODES, Fault::Late(Duration::from_millis(900)));
    let _watch = Watch::start(&server, grace(5)).await;
    sleep(Duration::from_millis(4500)).await;
    assert_eq!(server.count("get", NODES), 1);
    server.add(NODES, "b");
    server.remove(NODES, "b");
    pass(5).await;
    assert_eq!(server.count("delete", NRTS), 0);
    pass(2).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn what_an_agent_writes_again_goes_at_the_second_look() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    let watch = Watch::start(&server, grace(0)).await;
    server.remove(NODES, "b");
    pass(1).await;
    server.add(NRTS, "b");
    pass(115).await;
    assert_eq!(watch.rows(), ["b Orphaned Deleted"]);
    pass(25).await;
    assert_eq!(watch.rows(), ["b Orphaned Deleted"; 2]);

    pass(140).await;
    assert!(requests_in(&server, 600).await.iter().all(|seen| seen.verb == "watch"));
    assert_eq!(full_scans(&server), 1);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn an_orphan_that_no_event_tells_of_goes_at_the_next_full_scan() {
    let server = Server::with(&["a"], &[]);
    let watch = Watch::start(&server, Settings { gc_interval: secs(3600), ..grace(0) }).await;
    for round in 1..=3 {
        server.add(NRTS, &format!("b{round}"));
        pass(3590).await;
        assert_eq!(watch.rows().len(), round - 1);
        pass(10).await;
        assert_eq!((watch.rows().len(), full_scans(&server)), (round, round + 1));
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn full_scans_do_not_interrupt_a_grace() {
    let server = Server::with(&["a"], &["b"]);
    let _watch = Watch::start(&server, Settings { gc_interval: secs(2), ..grace(30) }).await;
    pass(31).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn the_second_look_waits_out_the_grace_of_a_node_that_the_object_may_belong_to() {
    let owned = json!({ "metadata": { "ownerReferences": [{ "apiVersion": "v1", "kind": "Node", "name": "heir" }] } });
    for (heir, object) in [("b.lab.test", json!({})), ("heir", owned)] {
        let server = Server::with(&["a"], &["b"]);
        let _watch = Watch::start(&server, grace(30)).await;
        pass(40).await;
        server.add(NODES, heir);
        server.put(NRTS, "b", object);
        pass(118).await;
        server.remove(NODES, heir);
        pass(29).await;
        assert_eq!(server.names(NRTS), ["b"], "{heir}");
        pass(3).await;
        assert!(server.names(NRTS).is_empty(), "{heir}");
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn an_object_is_judged_again_when_a_hostname_changes() {
    let server = Server::with(&["a"], &["a", "rack"]);
    server.put(NODES, "i-7", with_hostname("rack"));
    let watch = Watch::start(&server, grace(0)).await;
    pass(600).await;
    server.put(NODES, "i-7", with_hostname("shelf"));
    pass(1).await;
    assert_eq!(watch.rows(), ["rack Ambiguous -", "rack Orphaned Deleted"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn nodes_that_go_during_a_slow_recheck_share_the_next() {
    let server = Server::with(&["a"], &["a"]);
    let nodes = numbered(60).collect::<Vec<_>>();
    for node in &nodes {
        for resource in [NODES, NRTS].iter() {
            server.add(resource, node);
        }
    }
    let _watch = Watch::start(&server, grace(0)).await;
    server.on("list", LEASES, Fault::Late(secs(5)));
    for node in &nodes {
        server.remove(NODES, node);
        pass(1).await;
    }
    pass(20).await;
    assert!(server.names(NRTS) == ["a"] && server.count("list", LEASES) <= 9, "{}", server.count("list", LEASES));
}
