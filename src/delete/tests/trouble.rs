//! Servers and connections that fail.

use super::*;

#[tokio::test(start_paused = true)]
async fn a_stalled_server_times_out() {
    let server = with_orphans(NRTS, 1);
    let started = Instant::now();
    server.on("list", NODES, Fault::Stall);
    let error = prune_with(&server, None, Stop::default()).await.err().unwrap().to_string();
    assert!(error.contains("timed out after 20s waiting for https://in-memory"), "{error}");
    assert_eq!(started.elapsed().as_secs(), 40, "a large page is asked for again at the usual size");

    server.on("get", NODES, Fault::Stall);
    assert!(prune(&server).await.only_reason().contains("timed out"));
    assert_eq!(server.count("delete", NRTS), 0);
}

#[tokio::test(start_paused = true)]
async fn no_more_deletes_are_started_when_the_server_goes_away() {
    let server = with_orphans(NRTS, 100);
    let mut deletes = 0;
    server.script(move |seen| {
        let fault = if deletes < 5 { Fault::None } else { Fault::HangUp };
        deletes += usize::from(seen.verb == "delete");
        fault
    });
    let pruned = prune_with(&server, Some(1), Stop::default()).await.unwrap();
    assert_eq!((pruned.count("Deleted"), pruned.count("Failed"), pruned.outcomes.len()), (5, 2, 7));
    assert!(!said("(retrying)").is_empty() && said("no more deletes are started").len() == 1);
}

#[tokio::test(start_paused = true)]
async fn events_that_fail_cost_no_time_and_one_warning() {
    for fault in [Fault::Stall, Fault::Status(403), Fault::Status(500), Fault::Throttle(Some(300))] {
        let server = with_orphans(NRTS, 100);
        server.on("create", "events", fault.clone());
        let cluster = server.cluster(Patience::Retry);
        let how = Deletion { dry_run: DryRun::None, concurrency: Some(1) };
        let scan = scan(&cluster).await.unwrap();
        let events = Events::start(&cluster);
        let started = Instant::now();
        let mut deletes = delete_all(cluster, scan.guards().permit(), how, Some(scan), Stop::default());
        while let Some((orphan, outcome)) = deletes.next().await {
            events.record(orphan.finding(), &outcome);
        }
        assert_eq!((server.names(NRTS).len(), started.elapsed()), (1, Duration::ZERO), "{fault:?}");
        events.finish().await;
        assert!(started.elapsed() <= secs(3) && server.count("create", "events") > 0, "{fault:?}");
        assert_eq!((said("").len(), said("Events are being lost").len()), (1, 1), "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_connection_serves_all_and_a_goaway_is_no_failure() {
    let server = with_orphans(NRTS, 200);
    assert_eq!((prune(&server).await.count("Deleted"), server.connections()), (200, 1));

    let server = with_orphans(NRTS, 200);
    let mut requests = 0;
    let sender = server.clone();
    server.script(move |_| {
        requests += 1;
        if requests % 37 == 0 {
            sender.send_away();
        }
        Fault::None
    });
    let pruned = prune(&server).await;
    assert_eq!((pruned.count("Deleted"), pruned.took, said("").len()), (200, Duration::ZERO, 0));
    assert!(server.connections() > 5 && server.count("delete", NRTS) == 200);
}

#[tokio::test(start_paused = true)]
async fn a_connection_that_dies_while_idle_is_found_by_a_ping() {
    let server = with_orphans(NRTS, 1);
    let cluster = server.cluster(Patience::FailFast);
    scan(&cluster).await.unwrap();
    server.freeze();
    sleep(secs(25)).await;
    let started = Instant::now();
    scan(&cluster).await.unwrap();
    assert_eq!((started.elapsed(), server.connections()), (Duration::ZERO, 2));
}

#[tokio::test(start_paused = true)]
async fn a_kind_whose_webhook_hangs_is_given_up_on_alone() {
    for (hung, other) in [(FEATURES, NRTS), (NRTS, FEATURES)] {
        let server = with_orphans(hung, 300);
        for i in 0..300 {
            server.add(other, &format!("gone-{i:03}"));
        }
        server.on("delete", hung, Fault::Stall);
        let pruned = prune(&server).await;
        assert_eq!((pruned.count("Deleted"), said("keep failing").len()), (300, 1), "{hung}");
        assert!(
            said(&format!("delete {hung} keep failing")).len() == 1 && pruned.took < secs(120),
            "{:?}",
            pruned.took
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_connection_carries_on_when_one_goes_silent() {
    let server = with_orphans(NRTS, 500);
    let mut deletes = 0;
    let frozen = server.clone();
    server.set_network(Network { round_trip: Duration::from_millis(50), ..Network::default() });
    server.script(move |seen| {
        deletes += usize::from(seen.verb == "delete");
        if deletes == 100 && seen.verb == "delete" {
            frozen.freeze();
        }
        Fault::None
    });
    let pruned = prune(&server).await;
    assert_eq!((pruned.outcomes.len(), pruned.count("Failed"), server.names(NRTS)), (500, 0, vec!["a".into()]));
}
