//! Deadlines, retries and pacing, as `prune` meets them, in virtual time.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use tokio::time::{Instant, sleep};

use super::*;
use crate::{
    api::Cluster,
    orphan::Outcome,
    scan::{Scan, Scope, full_scan},
    stop::Stop,
    testing::{FEATURES, Fault, LEASES, NODES, NRTS, Network, Server, said, samples::rule, secs},
    transport::{ApiError, Patience},
};

struct Pruned {
    outcomes: Vec<Outcome>,
    took: Duration,
}

impl Pruned {
    fn count(&self, name: &str) -> usize {
        self.outcomes.iter().filter(|outcome| <&str>::from(*outcome) == name).count()
    }

    fn only_reason(&self) -> String {
        let [outcome] = &self.outcomes[..] else { panic!("{:?}", self.outcomes) };
        outcome.reason().unwrap()
    }
}

async fn scan(cluster: &Arc<Cluster>) -> Result<Arc<Scan>, ApiError> {
    let scope = Scope { rules: vec![rule("nrt"), rule("nodefeature")], ..Scope::default() };
    Ok(full_scan(cluster, &scope.into(), None).await?.into())
}

async fn prune_with(server: &Server, concurrency: Option<usize>, stop: Stop) -> Result<Pruned, ApiError> {
    let (cluster, started) = (server.cluster(Patience::Retry), Instant::now());
    let (scan, how) = (scan(&cluster).await?, Deletion { dry_run: DryRun::None, concurrency });
    let deletes = delete_all(cluster, scan.guards().permit(), how, Some(scan), stop);
    Ok(Pruned { outcomes: deletes.map(|(_, outcome)| outcome).collect().await, took: started.elapsed() })
}

async fn prune(server: &Server) -> Pruned {
    prune_with(server, None, Stop::default()).await.unwrap()
}

fn with_orphans(resource: &str, number: usize) -> Server {
    let server = Server::with(&["a"], &["a"]);
    (0..number).for_each(|i| server.add(resource, &format!("gone-{i:03}")));
    server
}

/// The Node `b` returns just after the first check has found it absent, and that answer meets `fault`.
fn returning_after_the_check(fault: Fault) -> Server {
    let (server, mut fault) = (Server::with(&["a"], &["a", "b"]), Some(fault));
    let cluster = server.clone();
    server.script(move |seen| {
        let Some(fault) = fault.take_if(|_| seen.is("get", NODES) && seen.name.as_deref() == Some("b")) else {
            return Fault::None;
        };
        let cluster = cluster.clone();
        tokio::spawn(async move { cluster.add(NODES, "b") });
        fault
    });
    server
}

#[tokio::test(start_paused = true)]
async fn an_absence_that_has_grown_old_by_the_time_of_the_delete_is_checked_again() {
    let delay = Duration::from_millis(1100);
    let server = returning_after_the_check(Fault::Late(delay));
    assert_eq!(prune(&server).await.outcomes, [Outcome::node_returned("b")]);

    let server = returning_after_the_check(Fault::CloseFor(delay));
    server.set_network(Network { http2_streams: None, ..Network::default() });
    // The deletes have a client of their own, so that there is no idle connection to fall back on.
    let (scan, how) = (
        scan(&server.cluster(Patience::Retry)).await.unwrap(),
        Deletion { dry_run: DryRun::None, concurrency: Some(1) },
    );
    let mut deletes =
        delete_all(server.cluster(Patience::Retry), scan.guards().permit(), how, Some(scan), Stop::default());
    assert_eq!((deletes.next().await.unwrap().1, server.count("delete", NRTS)), (Outcome::node_returned("b"), 0));
}

#[tokio::test(start_paused = true)]
async fn a_slow_server_is_allowed_for_up_to_a_point() {
    let server = with_orphans(NRTS, 1);
    server.on("get", NODES, Fault::Late(secs(11)));
    assert!(prune(&server).await.only_reason().contains("too late to act on"));
    server.on("get", NODES, Fault::Late(secs(2)));
    assert_eq!(prune(&server).await.outcomes, [Outcome::Deleted]);
}

#[tokio::test(start_paused = true)]
async fn the_review_after_a_list_by_name_counts_towards_the_age_of_that_answer() {
    for (millis, deletes) in [(900, 1), (1100, 0)] {
        let server = with_orphans(NRTS, 1);
        server.script(Fault::of_role_without_get);
        server.set_network(Network { round_trip: Duration::from_millis(millis), ..Network::default() });
        prune(&server).await;
        assert_eq!(server.count("delete", NRTS), deletes, "{millis}");
    }
}

#[tokio::test(start_paused = true)]
async fn probes_that_queue_behind_each_other_leave_fewer_deletes_in_flight() {
    for concurrency in [None, Some(256)] {
        let (server, round_trip) = (with_orphans(NRTS, 30), Duration::from_millis(100));
        server.script(Fault::of_role_without_get);
        server.set_network(Network { http2_streams: Some(1), round_trip, ..Network::default() });
        let pruned = prune_with(&server, concurrency, Stop::default()).await.unwrap();
        assert_eq!(pruned.count("Deleted"), 30, "{:?}", pruned.outcomes);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stalled_server_times_out() {
    let (server, started) = (with_orphans(NRTS, 1), Instant::now());
    server.on("list", NODES, Fault::Stall);
    let error = prune_with(&server, None, Stop::default()).await.err().unwrap().to_string();
    assert!(error.contains("timed out after 20s waiting for https://in-memory"), "{error}");
    assert_eq!(started.elapsed().as_secs(), 40, "a large page is asked for again at the usual size");

    server.on("get", NODES, Fault::Stall);
    assert!(prune(&server).await.only_reason().contains("timed out"));
    assert_eq!(server.count("delete", NRTS), 0);
}

#[tokio::test(start_paused = true)]
async fn throttling_that_does_not_end_is_given_up_on() {
    let server = with_orphans(NRTS, 1);
    server.on("delete", NRTS, Fault::Throttle(Some(7)));
    let pruned = prune(&server).await;
    assert!(pruned.only_reason().contains("429 Too Many Requests"));
    assert!((90..120).contains(&pruned.took.as_secs()), "{:?}", pruned.took);

    let sent = server.times_of(|seen| seen.verb == "delete");
    assert!(sent.len() > 5 && sent.windows(2).all(|pair| pair[1] - pair[0] >= secs(7)), "Retry-After was not honoured");
    assert!(server.count("get", NODES) >= sent.len(), "a retry skipped the check");
}

#[tokio::test(start_paused = true)]
async fn a_long_retry_after_is_announced_at_once_and_waited_out() {
    let (server, started, mut fault) = (with_orphans(NRTS, 40), Instant::now(), Some(Fault::Throttle(Some(300))));
    server.script(move |seen| fault.take_if(|_| seen.verb == "delete").unwrap_or(Fault::None));
    let pruned = prune(&server).await;
    assert_eq!(said("429 Too Many Requests (waiting 300s"), [started]);
    assert!(pruned.count("Deleted") == 40 && pruned.took >= secs(300));
}

#[tokio::test(start_paused = true)]
async fn a_quota_by_the_minute_is_waited_out() {
    let (server, mut left, started) = (with_orphans(NRTS, 100), 50, Instant::now());
    server.script(move |seen| {
        left -= 1;
        if left < 0 && seen.at < started + secs(60) { Fault::Throttle(None) } else { Fault::None }
    });
    assert_eq!(prune(&server).await.count("Deleted"), 100);
    assert!((2..6).contains(&said("429 Too Many Requests (retrying)").len()));
    assert!(server.seen().len() < 450, "{}", server.seen().len());
}

#[tokio::test(start_paused = true)]
async fn a_kind_whose_deletes_keep_failing_is_slowed_and_given_up_on() {
    for code in [500, 503] {
        let server = with_orphans(FEATURES, 400);
        server.add(NRTS, "b");
        server.on("delete", FEATURES, Fault::Status(code));
        let pruned = prune(&server).await;
        let sent = server.count("delete", FEATURES);
        assert!(
            sent < 48 + 2 * pruned.took.as_secs() as usize && pruned.took < secs(90),
            "{sent} in {:?}",
            pruned.took
        );
        assert!(pruned.count("Failed") < 80 && said("keep failing").len() == 1);
        assert_eq!(server.names(NRTS), ["a"]);
    }
}

#[tokio::test(start_paused = true)]
async fn no_more_deletes_are_started_when_the_server_goes_away() {
    let (server, mut deletes) = (with_orphans(NRTS, 100), 0);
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
        let (cluster, how) =
            (server.cluster(Patience::Retry), Deletion { dry_run: DryRun::None, concurrency: Some(1) });
        let (scan, events, started) = (scan(&cluster).await.unwrap(), Events::start(&cluster), Instant::now());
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
async fn no_delete_is_sent_after_a_stop() {
    let (server, stop) = (with_orphans(NRTS, 100), Stop::default());
    server.on("get", NODES, Fault::Late(Duration::from_millis(500)));
    let stopping = async {
        sleep(Duration::from_millis(700)).await;
        stop.request();
    };
    let (pruned, ()) = tokio::join!(prune_with(&server, None, stop.clone()), stopping);
    assert_eq!((pruned.unwrap().outcomes.len(), server.count("delete", NRTS)), (48, 48));
}

#[tokio::test(start_paused = true)]
async fn a_delete_that_waits_for_a_free_stream_is_judged_when_it_gets_one() {
    let server = Server::with(&["a"], &["a", "b", "c", "d", "e"]);
    server.set_network(Network { http2_streams: Some(1), ..Network::default() });
    let (cluster, mut is_first) = (server.clone(), true);
    server.script(move |seen| {
        if seen.verb != "delete" || !std::mem::take(&mut is_first) {
            return Fault::None;
        }
        ["c", "d", "e"].iter().for_each(|node| cluster.add(NODES, node));
        Fault::Late(secs(2))
    });
    let pruned = prune(&server).await;
    assert_eq!((pruned.count("Deleted"), pruned.count("NodeReturned")), (1, 3), "{:?}", pruned.outcomes);
    assert_eq!(server.names(NRTS), ["a", "c", "d", "e"]);
}

#[tokio::test(start_paused = true)]
async fn one_connection_serves_all_and_a_goaway_is_no_failure() {
    let server = with_orphans(NRTS, 200);
    assert_eq!((prune(&server).await.count("Deleted"), server.connections()), (200, 1));

    let (server, mut requests) = (with_orphans(NRTS, 200), 0);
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
async fn more_deletes_run_at_once_while_the_server_keeps_up_unless_the_user_objects() {
    let most_at_once = async |concurrency, each_takes: Duration| {
        let (server, mut busy_until) = (with_orphans(NRTS, 500), Instant::now());
        server.set_network(Network { round_trip: Duration::from_millis(50), ..Network::default() });
        server.script(move |seen| {
            busy_until = busy_until.max(seen.at) + each_takes * u32::from(seen.verb == "delete");
            if seen.verb == "delete" {
                Fault::Late(busy_until - seen.at + Duration::from_millis(50))
            } else {
                Fault::None
            }
        });
        assert_eq!(prune_with(&server, concurrency, Stop::default()).await.unwrap().count("Deleted"), 500);
        let (checks, deletes) =
            (server.times_of(|seen| seen.verb == "get"), server.times_of(|seen| seen.verb == "delete"));
        let answered = |time: Instant| deletes.iter().filter(|at| **at <= time).count();
        let ahead = checks.iter().enumerate().map(|(place, at)| place + 1 - answered(*at - Duration::from_millis(50)));
        ahead.max().unwrap()
    };
    assert_eq!(most_at_once(None, Duration::ZERO).await, 100);
    assert_eq!(most_at_once(Some(5), Duration::ZERO).await, 5);
    assert!(most_at_once(None, Duration::from_millis(20)).await <= 52);
}

#[tokio::test(start_paused = true)]
async fn a_delete_that_queues_for_a_stream_leaves_on_a_fresh_check_or_not_at_all() {
    for (streams, concurrency) in [(32, None), (100, Some(256)), (1, Some(256))] {
        let (server, returning) = (with_orphans(NRTS, 300), (0..300).step_by(2).map(|i| format!("gone-{i:03}")));
        let round_trip = Duration::from_millis(100);
        server.set_network(Network { http2_streams: Some(streams), round_trip, ..Network::default() });
        let (cluster, mut deletes, mut returning) = (server.clone(), 0, Some(returning));
        // By then the plugin has as many deletes in flight as it ever will.
        let webhook_from = if concurrency.is_some() { 1 } else { 70 };
        server.script(move |seen| {
            deletes += usize::from(seen.verb == "delete");
            if seen.verb != "delete" || deletes < webhook_from {
                return Fault::None;
            }
            returning.take().into_iter().flatten().for_each(|node| cluster.add(NODES, &node));
            if deletes < webhook_from + streams as usize { Fault::Slow(secs(5)) } else { Fault::None }
        });
        prune_with(&server, concurrency, Stop::default()).await.unwrap();

        let seen = server.seen();
        let returned = seen.iter().filter(|seen| seen.verb == "delete").nth(webhook_from - 1).unwrap().at;
        let mut late = seen.iter().filter(|seen| seen.verb == "delete" && seen.at > returned + secs(1));
        let nodes = server.names(NODES);
        assert!(late.all(|seen| !nodes.contains(seen.name.as_ref().unwrap())), "{streams} streams");
        assert!(server.names(NRTS).iter().all(|name| nodes.contains(name)), "{streams} streams: an orphan stays");
    }
}

#[tokio::test(start_paused = true)]
async fn a_lease_is_judged_at_the_time_that_it_was_read_however_slow_the_scan() {
    for (slow, seconds) in [(NRTS, 45), (NODES, 45), (NODES, 15), (LEASES, 15)] {
        let server = Server::with(&[], &["beating", "gone"]);
        for node in (0..600).map(|i| format!("live-{i}")) {
            [NODES, NRTS].iter().for_each(|resource| server.add(resource, &node));
            server.renew(&node, 12);
        }
        let mut fault = Some(if seconds > 20 { Fault::Throttle(Some(seconds)) } else { Fault::Late(secs(seconds)) });
        server.script(move |seen| {
            fault
                .take_if(|_| seen.is("list", slow) && (slow != NRTS || seen.query.contains_key("continue")))
                .unwrap_or(Fault::None)
        });
        let kubelet = async {
            loop {
                server.renew("beating", 12);
                sleep(secs(3)).await;
            }
        };
        let pruned = tokio::select! { biased; () = kubelet => unreachable!(), pruned = prune(&server) => pruned };
        assert_eq!((pruned.outcomes, server.names(NRTS)[0].as_str()), (vec![Outcome::Deleted], "beating"), "{slow}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_run_notices_a_similar_name_a_hostname_or_a_heartbeat_that_came_after_its_scan() {
    let server = Server::with(&["a"], &["a", "gone", "x", "y", "z"]);
    let (cluster, mut fault) = (server.clone(), Some(Fault::Throttle(Some(45))));
    server.script(move |seen| {
        let Some(fault) = fault.take_if(|_| seen.verb == "delete") else { return Fault::None };
        cluster.add(NODES, "x.lab.test");
        cluster.put(NODES, "i-7", serde_json::json!({ "metadata": { "labels": { "kubernetes.io/hostname": "y" } } }));
        cluster.renew("z", 600);
        fault
    });
    let pruned = prune_with(&server, Some(1), Stop::default()).await.unwrap();
    assert_eq!((pruned.count("Deleted"), pruned.count("NodeReturned")), (1, 3));
    assert_eq!(server.names(NRTS), ["a", "x", "y", "z"]);
}

#[tokio::test(start_paused = true)]
async fn a_long_run_stops_when_no_node_is_visible_any_more() {
    let (server, mut fault) = (with_orphans(NRTS, 5), Some(Fault::Throttle(Some(45))));
    let cluster = server.clone();
    server.script(move |seen| {
        fault.take_if(|_| seen.verb == "delete").inspect(|_| cluster.remove(NODES, "a")).unwrap_or(Fault::None)
    });
    prune_with(&server, Some(1), Stop::default()).await.unwrap();
    assert_eq!((server.names(NRTS).len(), said("no Nodes are visible").len()), (6, 1));
}

#[tokio::test(start_paused = true)]
async fn a_kind_whose_webhook_hangs_is_given_up_on_alone() {
    for (hung, other) in [(FEATURES, NRTS), (NRTS, FEATURES)] {
        let server = with_orphans(hung, 300);
        (0..300).for_each(|i| server.add(other, &format!("gone-{i:03}")));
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
    let (server, mut deletes) = (with_orphans(NRTS, 500), 0);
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

/// As under Priority and Fairness with one share: a request at a time, five in the queue, and a 429 for the rest.
#[tokio::test(start_paused = true)]
async fn fewer_requests_are_in_flight_where_the_server_takes_few() {
    let took = async |concurrency| {
        let (server, mut busy_until, each) = (with_orphans(NRTS, 500), Instant::now(), Duration::from_millis(10));
        server.script(move |seen| {
            if busy_until > seen.at + 5 * each {
                return Fault::Throttle(Some(1));
            }
            busy_until = busy_until.max(seen.at) + each;
            Fault::Slow(busy_until - seen.at)
        });
        let pruned = prune_with(&server, concurrency, Stop::default()).await.unwrap();
        assert_eq!(pruned.count("Deleted"), 500);
        pruned.took
    };
    let (by_default, tuned) = (took(None).await, took(Some(4)).await);
    assert!(by_default < tuned * 3 / 2, "{by_default:?} against {tuned:?}");
}

#[tokio::test(start_paused = true)]
async fn pages_grow_in_steps_and_shrink_after_a_timeout() {
    for fault in [Fault::Stall, Fault::Status(504)] {
        let server = with_orphans(NRTS, 1_200);
        server.set_network(Network { round_trip: Duration::from_millis(50), ..Network::default() });
        server.script(move |seen| match seen.is("list", NRTS) && seen.number("limit") > Some(500) {
            true => fault.clone(),
            false => Fault::None,
        });
        assert_eq!(scan(&server.cluster(Patience::Retry)).await.unwrap().guards().permit().len(), 1_200);
        let limits =
            server.seen().into_iter().filter(|seen| seen.is("list", NRTS)).filter_map(|seen| seen.number("limit"));
        assert_eq!(Vec::from_iter(limits), [500, 5_000, 500, 500]);
    }
}

#[tokio::test(start_paused = true)]
async fn many_orphans_go_although_every_check_is_slow() {
    for takes in [Duration::from_millis(1100), secs(4)] {
        let server = with_orphans(NRTS, 200);
        server.on("get", NODES, Fault::Late(takes));
        let pruned = prune(&server).await;
        assert_eq!(pruned.count("Deleted"), 200, "{takes:?}");
        assert!(pruned.took < 45 * takes, "{:?}", pruned.took);
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_behind_other_deletes_earns_a_check_no_longer_life() {
    let (server, round_trip) = (with_orphans(NRTS, 300), Duration::from_millis(100));
    server.set_network(Network { http2_streams: Some(32), round_trip, ..Network::default() });
    server.on("delete", NRTS, Fault::Slow(secs(5)));
    assert_eq!(prune_with(&server, Some(256), Stop::default()).await.unwrap().count("Deleted"), 300);

    let seen = server.seen();
    for (place, delete) in seen.iter().enumerate().filter(|(_, seen)| seen.verb == "delete") {
        let check = seen[..place].iter().rfind(|seen| seen.verb == "get" && seen.name == delete.name).unwrap();
        assert!(delete.at - check.at <= secs(1) + round_trip, "{:?}", delete.at - check.at);
    }
}

#[tokio::test(start_paused = true)]
async fn one_stray_refusal_does_not_make_hidden_nodes_look_absent() {
    for stray_at in 1..=20 {
        let (server, mut probes) = (with_orphans(NRTS, 20), 0);
        server.script(move |seen| match seen.name.as_deref().filter(|_| seen.is("get", NODES)) {
            Some("a") => {
                probes += 1;
                if probes == stray_at { Fault::Status(403) } else { Fault::None }
            }
            None => Fault::None,
            Some(_hidden) => Fault::Status(403),
        });
        let pruned = prune_with(&server, Some(1), Stop::default()).await.unwrap();
        assert_eq!((pruned.count("Deleted"), pruned.count("Failed")), (0, 20), "at probe {stray_at}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_renamed_node_left_is_still_an_orphan_when_it_is_judged_again() {
    let (server, mut fault) = (Server::with(&[], &["i-7", "rack"]), Some(Fault::Throttle(Some(45))));
    server.put(NODES, "i-7", serde_json::json!({ "metadata": { "labels": { "kubernetes.io/hostname": "rack" } } }));
    server.script(move |seen| fault.take_if(|_| seen.verb == "delete").unwrap_or(Fault::None));
    assert_eq!((prune(&server).await.outcomes, server.names(NRTS)), (vec![Outcome::Deleted], vec!["i-7".into()]));
}

#[tokio::test(start_paused = true)]
async fn refusals_pass_for_a_role_without_get_only_on_the_servers_word() {
    let server = Server::with(&["a", "hidden"], &["a", "hidden"]);
    server.change(|store| store.hidden_node = Some("hidden".into()));
    server.on("get", NODES, Fault::Status(403));
    assert!(prune(&server).await.only_reason().contains("hidden is forbidden and your role allows it"));
    assert_eq!(server.names(NRTS), ["a", "hidden"]);
}
