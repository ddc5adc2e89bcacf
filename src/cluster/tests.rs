//! Deadlines, retries and pacing, as `prune` meets them, in virtual time.

use std::time::Duration;

use futures::StreamExt;
use tokio::time::{Instant, sleep};

use super::*;
use crate::{
    orphan::{Guards, Outcome, samples::rule},
    stop::Stop,
    testing::{FEATURES, Fault, NODES, NRTS, Network, Server, said, secs},
    transport::{ApiError, Patience},
};

struct Pruned {
    outcomes: Vec<Outcome>,
    took: Duration,
}

impl Pruned {
    fn count(&self, name: &str) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.name() == name).count()
    }

    fn only_reason(&self) -> String {
        let [outcome] = &self.outcomes[..] else { panic!("{:?}", self.outcomes) };
        outcome.reason().unwrap()
    }
}

async fn prune_with(server: &Server, concurrency: Option<usize>, stop: Stop) -> Result<Pruned, ApiError> {
    let (cluster, started) = (server.cluster(Patience::Retry), Instant::now());
    let scope = Scope { rules: vec![rule("nrt"), rule("nodefeature")], ..Scope::default() };
    let Sweep { reading, nodes, .. } = sweep(&cluster, &scope, Hostnames::AsNeeded).await?;
    let mut guards = Guards::new(&scope.rules, Default::default());
    guards.swept(&reading.scan, &nodes);
    let orphans = reading.scan.findings().iter().filter_map(|finding| guards.permit(finding)).collect();
    let deletes =
        delete_all(cluster, orphans, Deletion { dry_run: DryRun::None, concurrency, start_within: None }, stop);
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
    assert_eq!(prune(&server).await.outcomes, [Outcome::NodeReturned]);

    let server = returning_after_the_check(Fault::CloseFor(delay));
    server.set_network(Network { http2_streams: None, ..Network::default() });
    // With no idle connection to fall back on.
    let cluster = server.cluster(Patience::Retry);
    let scope = Scope { rules: vec![rule("nrt")], ..Scope::default() };
    let scan = sweep(&cluster, &scope, Hostnames::All).await.unwrap().reading.scan;
    let orphans = Guards::new(&[], Default::default()).permit(&scan.findings()[0]).into_iter().collect();
    let how = Deletion { dry_run: DryRun::None, concurrency: Some(1), start_within: None };
    let outcome = delete_all(server.cluster(Patience::Retry), orphans, how, Stop::default()).next().await.unwrap().1;
    assert_eq!((outcome, server.count("delete", NRTS)), (Outcome::NodeReturned, 0));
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
async fn a_stalled_server_times_out() {
    let (server, started) = (with_orphans(NRTS, 1), Instant::now());
    server.on("list", NODES, Fault::Stall);
    let error = prune_with(&server, None, Stop::default()).await.err().unwrap().to_string();
    assert!(error.contains("timed out after 20s waiting for https://in-memory"), "{error}");
    assert_eq!(started.elapsed().as_secs(), 20);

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
    assert!((90..100).contains(&pruned.took.as_secs()), "{:?}", pruned.took);

    let seen = server.seen();
    let tries = &seen[seen.iter().position(|seen| seen.is("get", NODES)).unwrap()..];
    assert!(tries.chunks(2).all(|pair| pair[0].is("get", NODES) && pair[1].is("delete", NRTS)));
    assert!(tries[1..].chunks_exact(2).all(|pair| pair[1].at - pair[0].at >= secs(7)), "Retry-After was not honoured");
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
    assert!(server.seen().len() < 400, "{}", server.seen().len());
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
            sent < 16 + 2 * pruned.took.as_secs() as usize && pruned.took < secs(90),
            "{sent} in {:?}",
            pruned.took
        );
        assert!(pruned.count("Failed") < 50 && said("keep failing").len() == 1);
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
    assert_eq!((pruned.count("Deleted"), pruned.count("Failed"), pruned.outcomes.len()), (5, 1, 6));
    assert!(!said("(retrying)").is_empty() && said("no longer answers").len() == 1);
}

#[tokio::test(start_paused = true)]
async fn events_that_fail_cost_no_time_and_one_warning() {
    for fault in [Fault::Stall, Fault::Status(403), Fault::Status(500), Fault::Throttle(Some(300))] {
        let server = with_orphans(NRTS, 100);
        server.on("create", "events", fault.clone());
        let (cluster, scope) =
            (server.cluster(Patience::Retry), Scope { rules: vec![rule("nrt")], ..Scope::default() });
        let (scan, events) =
            (sweep(&cluster, &scope, Hostnames::All).await.unwrap().reading.scan, Events::start(&cluster));
        let orphans = scan.findings().iter().filter_map(|finding| Guards::new(&[], Default::default()).permit(finding));
        let how = Deletion { dry_run: DryRun::None, concurrency: Some(1), start_within: None };
        let (started, mut deletes) = (Instant::now(), delete_all(cluster, orphans.collect(), how, Stop::default()));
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
    let (server, stop) = (with_orphans(NRTS, 40), Stop::default());
    server.on("get", NODES, Fault::Late(Duration::from_millis(500)));
    let stopping = async {
        sleep(Duration::from_millis(700)).await;
        stop.request();
    };
    let (pruned, ()) = tokio::join!(prune_with(&server, None, stop.clone()), stopping);
    assert_eq!((pruned.unwrap().outcomes.len(), server.count("delete", NRTS)), (16, 16));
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
    let (cluster, scope) = (server.cluster(Patience::FailFast), Scope { rules: vec![rule("nrt")], ..Scope::default() });
    sweep(&cluster, &scope, Hostnames::All).await.unwrap();
    server.freeze();
    sleep(secs(25)).await;
    let started = Instant::now();
    sweep(&cluster, &scope, Hostnames::All).await.unwrap();
    assert_eq!((started.elapsed(), server.connections()), (Duration::ZERO, 2));
}

#[tokio::test(start_paused = true)]
async fn more_deletes_run_at_once_from_afar_unless_the_user_or_the_server_objects() {
    let most_at_once = async |concurrency, mut fault: Option<Fault>, slow: bool| {
        let server = with_orphans(NRTS, 500);
        server.set_network(Network { round_trip: Duration::from_millis(50), ..Network::default() });
        let usual = if slow { Fault::Late(Duration::from_millis(600)) } else { Fault::None };
        server.script(
            move |seen| if seen.verb == "delete" { fault.take().unwrap_or(usual.clone()) } else { Fault::None },
        );
        assert_eq!(prune_with(&server, concurrency, Stop::default()).await.unwrap().count("Deleted"), 500);
        let sent: Vec<Instant> =
            server.seen().iter().filter(|seen| seen.verb == "delete").map(|seen| seen.at).collect();
        let within_one_delete = |first: &Instant| {
            sent.iter().filter(|at| (*first..*first + Duration::from_millis(100)).contains(at)).count()
        };
        sent.iter().map(within_one_delete).max().unwrap()
    };
    assert!((64..=96).contains(&most_at_once(None, None, false).await));
    assert_eq!(most_at_once(Some(5), None, false).await, 5);
    assert_eq!(most_at_once(None, Some(Fault::Throttle(None)), false).await, 16);
    assert_eq!(most_at_once(None, None, true).await, 16);
}
