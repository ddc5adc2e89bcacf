//! A delete leaves only on evidence that is recent and sure.

use super::*;
use crate::api::withheld_among;

#[tokio::test(start_paused = true)]
async fn an_absence_that_has_grown_old_by_the_time_of_the_delete_is_checked_again() {
    let delay = Duration::from_millis(1100);
    let server = returning_after_the_check(Fault::Late(delay));
    assert_eq!(prune(&server).await.outcomes, [Outcome::node_returned("b")]);

    let server = returning_after_the_check(Fault::CloseFor(delay));
    server.set_network(Network { http2_streams: None, ..Network::default() });
    // The deletes have a client of their own, so that there is no idle connection to fall back on.
    let scan = scan(&server.cluster(Patience::Retry)).await.unwrap();
    let how = Deletion { dry_run: DryRun::None, concurrency: Some(1) };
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
async fn no_delete_is_sent_after_a_stop() {
    let server = with_orphans(NRTS, 100);
    let stop = Stop::default();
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
    let cluster = server.clone();
    let mut is_first = true;
    server.script(move |seen| {
        if seen.verb != "delete" || !std::mem::take(&mut is_first) {
            return Fault::None;
        }
        for node in ["c", "d", "e"].iter() {
            cluster.add(NODES, node);
        }
        Fault::Late(secs(2))
    });
    let pruned = prune(&server).await;
    assert_eq!((pruned.count("Deleted"), pruned.count("NodeReturned")), (1, 3), "{:?}", pruned.outcomes);
    assert_eq!(server.names(NRTS), ["a", "c", "d", "e"]);
}

#[tokio::test(start_paused = true)]
async fn a_delete_that_queues_for_a_stream_leaves_on_a_fresh_check_or_not_at_all() {
    for (streams, concurrency) in [(32, None), (100, Some(256)), (1, Some(256))] {
        let server = with_orphans(NRTS, 300);
        let returning = (0..300).step_by(2).map(|i| format!("gone-{i:03}"));
        let round_trip = Duration::from_millis(100);
        server.set_network(Network { http2_streams: Some(streams), round_trip, ..Network::default() });
        let cluster = server.clone();
        let mut deletes = 0;
        let mut returning = Some(returning);
        // By then the plugin has as many deletes in flight as it ever will.
        let webhook_from = if concurrency.is_some() { 1 } else { 70 };
        server.script(move |seen| {
            deletes += usize::from(seen.verb == "delete");
            if seen.verb != "delete" || deletes < webhook_from {
                return Fault::None;
            }
            for node in returning.take().into_iter().flatten() {
                cluster.add(NODES, &node);
            }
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
            for resource in [NODES, NRTS].iter() {
                server.add(resource, &node);
            }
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
    let cluster = server.clone();
    let mut fault = Some(Fault::Throttle(Some(45)));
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
    let server = with_orphans(NRTS, 5);
    let mut fault = Some(Fault::Throttle(Some(45)));
    let cluster = server.clone();
    server.script(move |seen| {
        fault.take_if(|_| seen.verb == "delete").inspect(|_| cluster.remove(NODES, "a")).unwrap_or(Fault::None)
    });
    prune_with(&server, Some(1), Stop::default()).await.unwrap();
    assert_eq!((server.names(NRTS).len(), said("no Nodes are visible").len()), (6, 1));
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
    let server = with_orphans(NRTS, 300);
    let round_trip = Duration::from_millis(100);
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
        let server = with_orphans(NRTS, 20);
        let mut probes = 0;
        server.script(move |seen| match seen.name.as_deref().filter(|_| seen.is("get", NODES)) {
            Some("a") => {
                probes += 1;
                if probes == stray_at { Fault::Forbidden } else { Fault::None }
            }
            None => Fault::None,
            Some(_hidden) => Fault::Forbidden,
        });
        let pruned = prune_with(&server, Some(1), Stop::default()).await.unwrap();
        assert_eq!((pruned.count("Deleted"), pruned.count("Failed")), (0, 20), "at probe {stray_at}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_renamed_node_left_is_still_an_orphan_when_it_is_judged_again() {
    let server = Server::with(&[], &["i-7", "rack"]);
    let mut fault = Some(Fault::Throttle(Some(45)));
    server.put(NODES, "i-7", serde_json::json!({ "metadata": { "labels": { "kubernetes.io/hostname": "rack" } } }));
    server.script(move |seen| fault.take_if(|_| seen.verb == "delete").unwrap_or(Fault::None));
    assert_eq!((prune(&server).await.outcomes, server.names(NRTS)), (vec![Outcome::Deleted], vec!["i-7".into()]));
}

#[tokio::test(start_paused = true)]
async fn refusals_pass_for_a_role_without_get_only_on_the_servers_word() {
    let server = Server::with(&["a", "hidden"], &["a", "hidden"]);
    server.change(|store| store.hidden_node = Some("hidden".into()));
    server.on("get", NODES, Fault::Forbidden);
    assert!(prune(&server).await.only_reason().contains("hidden is forbidden and your role allows it"));
    assert_eq!(server.names(NRTS), ["a", "hidden"]);
}

#[tokio::test(start_paused = true)]
async fn a_role_without_get_keeps_what_a_gateway_refuses_in_its_own_words() {
    for fault in [Fault::PlainText(403), Fault::PlainText(404), Fault::Status(403)] {
        let server = Server::with(&["a", "hidden"], &["a", "gone", "hidden"]);
        server.change(|store| store.hidden_node = Some("hidden".into()));
        server.script(move |seen| {
            let is_for_hidden = seen.is("get", NODES) && seen.about() == Some("hidden");
            if is_for_hidden { fault.clone() } else { Fault::of_role_without_get(seen) }
        });
        let cluster = server.cluster(Patience::Retry);
        let withheld = withheld_among(&cluster, &["gone", "hidden"], Some("a")).await;
        assert_eq!(withheld.unwrap(), ["hidden"]);
        prune(&server).await;
        assert_eq!(server.names(NRTS), ["a", "hidden"]);
    }
}
