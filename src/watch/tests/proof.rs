//! The copy of the Nodes is proven to be current before anything is judged.

use super::*;

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_quiet_watch_is_resumed_and_a_silent_one_is_noticed() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    let _watch = Watch::start(&server, grace(0)).await;
    pass(90).await;
    assert_eq!((server.count("watch", NODES), full_scans(&server)), (4, 1));

    server.silence();
    server.remove(NODES, "b");
    pass(37).await;
    assert_eq!((said("timed out").len(), server.names(NRTS)), (1, vec!["a".into()]));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn nothing_goes_early_while_the_cache_of_a_server_that_reports_progress_lags() {
    for is_renamed in [true, false] {
        let server = Server::with(&["anchor", "a", "flaps", "gone"], &["anchor", "a", "flaps", "gone"]);
        let watch = Watch::start(&server, grace(10)).await;
        server.renew("anchor", 40);
        pass(30).await;
        for node in ["a", "flaps", "gone"].iter() {
            server.remove(NODES, node);
        }
        pass(2).await;
        server.set_lagging(true);
        server.add(NODES, "flaps");
        if is_renamed {
            server.add(NODES, "a.lab.test");
        }
        pass(6).await;
        server.remove(NODES, "flaps");
        pass(100).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_ready")), (4, 0));
        assert_eq!(said("waiting for the server's watch of Nodes").len(), 1);

        server.set_lagging(false);
        pass(60).await;
        assert_eq!(server.names(NRTS), if is_renamed { &["a", "anchor"][..] } else { &["anchor"] });
        assert_eq!(watch.metric("nrt_gc_ready"), 1);
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_list_shows_what_the_lagging_cache_of_an_older_server_keeps_back() {
    let server = Server::with(&["anchor", "a", "gone"], &["anchor", "a", "gone"]);
    server.set_network(Network { has_bookmarks: false, ..Network::default() });
    let _watch = Watch::start(&server, grace(10)).await;
    for node in ["a", "gone"].iter() {
        server.remove(NODES, node);
    }
    pass(2).await;
    server.set_lagging(true);
    server.add(NODES, "a.lab.test");
    pass(60).await;
    assert_eq!(server.names(NRTS), ["a", "anchor"]);
    assert_eq!(said("has missed a change").len(), 1);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_proof_takes_few_requests_however_busy_an_older_server_is() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    server.set_network(Network { has_bookmarks: false, round_trip: Duration::from_millis(50), ..Network::default() });
    let watch = Watch::start(&server, grace(30)).await;
    server.remove(NODES, "b");
    for _ in 0..40 {
        for _ in 0..100 {
            server.renew("a", 40);
        }
        pass(1).await;
    }
    assert_eq!((server.names(NRTS), watch.metric("nrt_gc_ready")), (vec!["a".into()], 1));
    assert!(server.count("list", NODES) <= 6, "{}", server.count("list", NODES));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_server_that_sends_no_bookmarks_delays_a_delete_by_seconds() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    server.set_network(Network { has_bookmarks: false, ..Network::default() });
    let _watch = Watch::start(&server, grace(10)).await;
    server.remove(NODES, "b");
    pass(1).await;
    for _ in 0..50 {
        server.renew("a", 40);
    }
    pass(13).await;
    assert_eq!((server.names(NRTS), said("waiting for").len()), (vec!["a".into()], 0));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_full_scan_mends_the_copy_of_the_nodes_where_a_gateway_has_dropped_an_event() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    let _watch = Watch::start(&server, Settings { gc_interval: secs(100), ..grace(0) }).await;
    server.change(|store| {
        store.remove(("nodes".into(), String::new(), "b".into()), tokio::time::Instant::now());
        store.history.last_mut().unwrap().key.0 = "untold".into();
    });
    pass(90).await;
    assert_eq!(server.names(NRTS), ["a", "b"]);
    pass(20).await;
    assert_eq!(server.names(NRTS), ["a"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn once_a_node_could_be_got_no_run_of_refusals_makes_a_hidden_one_look_absent() {
    let server = Server::with(&["a"], &["a", "hidden"]);
    server
        .script(|seen| if seen.is("get", NODES) && seen.about() != Some("a") { Fault::Forbidden } else { Fault::None });
    let _watch = Watch::start(&server, grace(0)).await;
    pass(10).await;
    server.on("get", NODES, Fault::Forbidden);
    pass(120).await;
    assert_eq!(server.names(NRTS), ["a", "hidden"]);
}
