//! Kinds, deletes and servers that fail.

use super::*;
use crate::watch::queue::MOST_IN_A_ROUND;

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_kind_that_fails_for_ever_delays_no_other() {
    for fault in [Fault::Status(500), Fault::Status(503), Fault::Stall] {
        let server = Server::with(&["a", "b", "c"], &["b", "c"]);
        server.add(FEATURES, "b");
        let watch = Watch::start(&server, grace(30)).await;
        server.on("list", FEATURES, fault.clone());
        server.remove(NODES, "b");
        pass(300).await;
        server.remove(NODES, "c");
        pass(31).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_ready")), (0, 0), "{fault:?}");
        assert_eq!(full_scans(&server), 1);

        server.heal();
        pass(90).await;
        assert_eq!((server.names(FEATURES).len(), watch.metric("nrt_gc_ready")), (0, 1), "{fault:?}");
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_kind_whose_deletes_fail_goes_to_the_back() {
    let server = Server::with(&["a"], &[]);
    for node in numbered(300) {
        server.add(NRTS, &node);
        server.add(FEATURES, &node);
    }
    server.on("delete", FEATURES, Fault::Status(403));
    let _watch = Watch::start(&server, grace(0)).await;
    pass(20).await;
    assert!(server.names(NRTS).is_empty() && server.count("delete", FEATURES) < 60);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn it_stays_calm_in_any_trouble_and_recovers() {
    const EXPIRED: &str = "{\"type\":\"ERROR\",\"object\":{\"status\":\"Failure\",\"code\":410}}\n";
    for (verb, fault) in [
        (None, Fault::HangUp),
        (None, Fault::Stall),
        (None, Fault::Status(403)),
        (None, Fault::Throttle(Some(1))),
        (Some("watch"), Fault::Status(410)),
        (Some("watch"), Fault::Reply(EXPIRED)),
        (Some("watch"), Fault::Reply("")),
        (Some("delete"), Fault::Throttle(Some(0))),
        (Some("delete"), Fault::Status(403)),
        (Some("delete"), Fault::Status(500)),
    ] {
        let server = Server::with(&["a", "b"], &["a", "b"]);
        let case = format!("{verb:?} {fault:?}");
        let watch = Watch::start(&server, grace(0)).await;
        server.script(move |seen| if verb.is_none_or(|verb| verb == seen.verb) { fault.clone() } else { Fault::None });
        server.cut();
        for node in numbered(30) {
            server.add(NODES, &node);
            server.add(NRTS, &node);
            server.remove(NODES, &node);
        }
        pass(3).await;
        let sent = requests_in(&server, 60).await.len();
        assert!((1..5 * 60).contains(&sent), "{case}: {sent} requests in a minute");

        server.heal();
        pass(90).await;
        assert_eq!(server.names(NRTS), ["a", "b"], "{case}");
        server.remove(NODES, "b");
        pass(2).await;
        assert!(server.names(NRTS) == ["a"] && !watch.task.is_finished(), "{case}");
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_failed_delete_is_retried_with_backoff_and_no_full_scan() {
    let server = Server::with(&["a"], &["b"]);
    server.on("delete", NRTS, Fault::Status(500));
    let watch = Watch::start(&server, grace(0)).await;
    pass(4).await;
    server.heal();
    pass(5).await;
    assert_eq!(watch.rows(), ["b Orphaned Failed", "b Orphaned Failed", "b Orphaned Failed", "b Orphaned Deleted"]);
    assert_eq!(full_scans(&server), 1);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_long_failing_batch_makes_way_for_other_news() {
    let server = Server::with(&["a", "b"], &[]);
    server.put(NRTS, "b", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    for node in numbered(500) {
        server.add(NRTS, &node);
    }
    server.on("delete", NRTS, Fault::Status(500));
    let watch = Watch::start(&server, grace(0)).await;
    server.remove(NODES, "b");
    pass(7).await;
    assert!(watch.rows().contains(&"b Protected -".into()) && server.count("delete", NRTS) < 80);

    server.script(|_| Fault::HangUp);
    server.cut();
    pass(60).await;
    assert!(!said("retrying in").is_empty() && watch.rows().len() < 100);
    server.heal();
    pass(120).await;
    assert_eq!(server.names(NRTS), ["b"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_long_retry_after_is_announced_and_obeyed() {
    let server = Server::with(&["a", "b"], &["b"]);
    let watch = Watch::start(&server, grace(0)).await;
    server.on("delete", NRTS, Fault::Throttle(Some(300)));
    server.remove(NODES, "b");
    pass(1).await;
    server.heal();
    assert_eq!(said("waiting 300s").len(), 1);
    assert!(requests_in(&server, 298).await.is_empty());
    assert_eq!(watch.metric("nrt_gc_ready"), 0);
    pass(15).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lasting_denial_ends_it_only_if_it_has_never_been_in_sync() {
    for (verb, resource) in [("watch", NODES), ("list", NRTS)] {
        let server = Server::with(&["a"], &[]);
        server.on(verb, resource, Fault::Status(403));
        let mut watch = Watch::start(&server, grace(0)).await;
        pass(8).await;
        assert!(!watch.task.is_finished());
        pass(2).await;
        assert!(watch.task.is_finished(), "{verb}");
        assert!((&mut watch.task).await.unwrap().unwrap_err().to_string().contains("403"));
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_kind_that_is_installed_later_is_found_within_ten_seconds() {
    let server = Server::with(&["a"], &["b"]);
    server.script(|seen| match seen.resource.as_str() {
        "/apis" => Fault::Reply(r#"{"groups":[]}"#),
        path if path.starts_with("/apis/") => Fault::Status(404),
        _ => Fault::None,
    });
    let watch = Watch::start(&server, grace(0)).await;
    pass(60).await;
    assert_eq!((said("is not installed").len(), watch.metric("nrt_gc_ready"), full_scans(&server)), (2, 1, 1));
    server.heal();
    pass(10).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_gateway_that_cuts_long_requests_breaks_no_grace() {
    let server = Server::with(&["a"], &["b"]);
    let _watch = Watch::start(&server, grace(30)).await;
    for _ in 0..4 {
        pass(8).await;
        server.cut();
    }
    assert_eq!((server.names(NRTS).len(), full_scans(&server)), (0, 1));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn it_is_not_ready_while_its_role_forbids_every_delete() {
    let server = Server::with(&["a"], &["a", "b"]);
    server.on("delete", NRTS, Fault::Forbidden);
    let watch = Watch::start(&server, grace(0)).await;
    pass(60).await;
    assert_eq!(watch.metric("nrt_gc_ready"), 0);

    // One object that a webhook holds back says nothing of the others.
    server.on("delete", NRTS, Fault::Status(403));
    pass(60).await;
    assert_eq!(watch.metric("nrt_gc_ready"), 1);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn it_is_not_ready_while_a_webhook_denies_every_delete() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    for node in numbered(5) {
        server.add(NRTS, &node);
    }
    let is_denied = |seen: &Seen| seen.is("delete", NRTS) && seen.name.as_deref() != Some("b");
    server.script(move |seen| if is_denied(seen) { Fault::Status(403) } else { Fault::None });
    let watch = Watch::start(&server, grace(0)).await;
    pass(60).await;
    assert_eq!(watch.metric("nrt_gc_ready"), 0);

    server.remove(NODES, "b");
    pass(120).await;
    assert_eq!((watch.metric("nrt_gc_ready"), server.names(NRTS).len()), (1, 6));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_backlog_is_read_and_deleted_in_parts() {
    let server = Server::with(&["a"], &["a"]);
    for node in numbered(MOST_IN_A_ROUND + 100) {
        server.add(NRTS, &node);
    }
    let _watch = Watch::start(&server, grace(0)).await;
    pass(100).await;
    assert_eq!(server.names(NRTS), ["a"]);
    let seen = server.seen();
    let between_lists = seen.split(|seen| seen.is("list", NRTS));
    let deletes = between_lists.map(|part| part.iter().filter(|seen| seen.is("delete", NRTS)).count());
    assert_eq!(deletes.max(), Some(MOST_IN_A_ROUND));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn it_is_not_ready_while_a_gateway_refuses_every_node() {
    let server = Server::with(&["a"], &["a", "b"]);
    server.on("get", NODES, Fault::Status(403));
    let watch = Watch::start(&server, grace(0)).await;
    pass(60).await;
    assert_eq!((watch.metric("nrt_gc_ready"), server.names(NRTS).len()), (0, 2));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn it_keeps_at_a_backlog_while_other_kinds_are_not_installed() {
    let server = Server::with(&["a"], &["a"]);
    for node in numbered(1_000) {
        server.add(NRTS, &node);
    }
    let mut busy_until = tokio::time::Instant::now();
    server.script(move |seen| match seen.verb {
        "discover" if seen.resource.contains("nfd") => Fault::Status(404),
        "discover" if seen.resource == "/apis" => {
            Fault::Reply(r#"{"groups":[{"name":"topology.node.k8s.io","versions":[{"version":"v1"}]}]}"#)
        }
        "delete" => {
            busy_until = busy_until.max(seen.at) + Duration::from_millis(25);
            Fault::Slow(busy_until - seen.at)
        }
        _ => Fault::None,
    });
    let _watch = Watch::start(&server, grace(0)).await;
    pass(26).await;
    assert_eq!((server.names(NRTS), said("is not installed").len()), (vec!["a".into()], 1));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn one_stray_error_does_not_make_later_scans_read_whole_objects() {
    let server = Server::with(&["a"], &["a"]);
    let mut fault = Some(Fault::ErrorPage);
    server.script(move |seen| fault.take_if(|_| seen.is("list", NODES)).unwrap_or(Fault::None));
    let _watch = Watch::start(&server, Settings { gc_interval: secs(60), ..grace(0) }).await;
    pass(30).await;
    let later = requests_in(&server, 60).await;
    let mut of_nodes = later.iter().filter(|seen| seen.is("list", NODES)).peekable();
    assert!(of_nodes.peek().is_some() && of_nodes.all(|seen| seen.accept.contains("PartialObjectMetadata")));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn an_object_that_cannot_be_converted_has_only_its_kind_tried_again() {
    let server = Server::with(&["a"], &["a", "b"]);
    server.add(FEATURES, "b");
    server.script(|seen| {
        if seen.is("list", FEATURES) && seen.number("limit") != Some(1) { Fault::Status(500) } else { Fault::None }
    });
    let _watch = Watch::start(&server, grace(0)).await;
    pass(90).await;
    assert_eq!((full_scans(&server), server.names(NRTS)), (1, vec!["a".into()]));
    server.heal();
    pass(90).await;
    assert!(server.names(FEATURES).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn deletes_that_can_never_leave_in_time_are_spoken_of() {
    let server = Server::with(&["a"], &["a", "b"]);
    server.set_network(Network { http2_streams: None, ..Network::default() });
    server.script(|_| Fault::CloseFor(secs(2)));
    let watch = Watch::start(&server, grace(0)).await;
    pass(90).await;
    assert_eq!((server.count("delete", NRTS), said("too slow to act on").is_empty()), (0, false));
    assert_eq!(watch.metric("nrt_gc_ready"), 0);
}
