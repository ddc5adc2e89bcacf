//! How many requests are sent, and how fast.

use super::*;

#[tokio::test(start_paused = true)]
async fn probes_that_queue_behind_each_other_leave_fewer_deletes_in_flight() {
    for concurrency in [None, Some(256)] {
        let server = with_orphans(NRTS, 30);
        let round_trip = Duration::from_millis(100);
        server.script(Fault::of_role_without_get);
        server.set_network(Network { http2_streams: Some(1), round_trip, ..Network::default() });
        let pruned = prune_with(&server, concurrency, Stop::default()).await.unwrap();
        assert_eq!(pruned.count("Deleted"), 30, "{:?}", pruned.outcomes);
    }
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
    let server = with_orphans(NRTS, 40);
    let started = Instant::now();
    let mut fault = Some(Fault::Throttle(Some(300)));
    server.script(move |seen| fault.take_if(|_| seen.verb == "delete").unwrap_or(Fault::None));
    let pruned = prune(&server).await;
    assert_eq!(said("429 Too Many Requests (waiting 300s"), [started]);
    assert!(pruned.count("Deleted") == 40 && pruned.took >= secs(300));
}

#[tokio::test(start_paused = true)]
async fn a_quota_by_the_minute_is_waited_out() {
    let server = with_orphans(NRTS, 100);
    let mut left = 50;
    let started = Instant::now();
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
async fn more_deletes_run_at_once_while_the_server_keeps_up_unless_the_user_objects() {
    let most_at_once = async |concurrency, each_takes: Duration| {
        let server = with_orphans(NRTS, 500);
        let mut busy_until = Instant::now();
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
        let checks = server.times_of(|seen| seen.verb == "get");
        let deletes = server.times_of(|seen| seen.verb == "delete");
        let answered = |time: Instant| deletes.iter().filter(|at| **at <= time).count();
        let ahead = checks.iter().enumerate().map(|(place, at)| place + 1 - answered(*at - Duration::from_millis(50)));
        ahead.max().unwrap()
    };
    assert_eq!(most_at_once(None, Duration::ZERO).await, 100);
    assert_eq!(most_at_once(Some(5), Duration::ZERO).await, 5);
    assert!(most_at_once(None, Duration::from_millis(20)).await <= 52);
}

/// As under Priority and Fairness with one share: a request at a time, five in the queue, and a 429 for the rest.
#[tokio::test(start_paused = true)]
async fn fewer_requests_are_in_flight_where_the_server_takes_few() {
    let took = async |concurrency| {
        let server = with_orphans(NRTS, 500);
        let mut busy_until = Instant::now();
        let each = Duration::from_millis(10);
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
    let by_default = took(None).await;
    let tuned = took(Some(4)).await;
    assert!(by_default < tuned * 3 / 2, "{by_default:?} against {tuned:?}");
}

#[tokio::test(start_paused = true)]
async fn pages_grow_in_steps_and_shrink_after_a_timeout() {
    for fault in [Fault::Stall, Fault::Status(504)] {
        let server = with_orphans(NRTS, 1_200);
        server.set_network(Network { round_trip: Duration::from_millis(50), ..Network::default() });
        server.script(move |seen| {
            if seen.is("list", NRTS) && seen.number("limit") > Some(500) { fault.clone() } else { Fault::None }
        });
        assert_eq!(scan(&server.cluster(Patience::Retry)).await.unwrap().guards().permit().len(), 1_200);
        let limits =
            server.seen().into_iter().filter(|seen| seen.is("list", NRTS)).filter_map(|seen| seen.number("limit"));
        assert_eq!(Vec::from_iter(limits), [500, 5_000, 500, 500]);
    }
}
