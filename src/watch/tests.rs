//! The whole of `watch`, against a server in memory and in virtual time.

use std::{io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    task::{JoinHandle, spawn_local},
    time::sleep,
};

use crate::{
    delete::{Deletion, DryRun},
    metrics::Metrics,
    output::{Format, Layout, Stream},
    scan::Scope,
    testing::{FEATURES, Fault, LEASES, NODES, NRTS, Network, Seen, Server, said, samples::rule, secs},
    transport::Patience,
    watch::{Job, Settings, run},
};

#[derive(Clone, Default)]
struct Stdout(Arc<Mutex<Vec<u8>>>);

impl io::Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Watch {
    stdout: Stdout,
    metrics: Arc<Metrics>,
    task: JoinHandle<anyhow::Result<()>>,
}

fn grace(seconds: u64) -> Settings {
    Settings { grace: secs(seconds), gc_interval: Duration::ZERO, max_deletes: None, seed: 1 }
}

impl Watch {
    /// Returns a second later.
    async fn start(server: &Server, settings: Settings) -> Self {
        Self::start_as(server, settings, DryRun::None).await
    }

    async fn start_as(server: &Server, settings: Settings, dry_run: DryRun) -> Self {
        let (stdout, metrics) = (Stdout::default(), Metrics::new().unwrap());
        let scope = Scope { rules: vec![rule("nrt"), rule("nodefeature")], ..Scope::default() };
        let out = Stream::new(stdout.clone(), Layout { format: Format::Json, headers: true });
        let deletion = Deletion { dry_run, concurrency: None };
        let job = Job {
            cluster: server.cluster(Patience::FailFast),
            scope: scope.into(),
            settings,
            deletion,
            metrics: metrics.clone(),
            events: None,
        };
        let task = spawn_local(run(job, out));
        pass(1).await;
        Watch { stdout, metrics, task }
    }

    /// `name status result` for each.
    fn rows(&self) -> Vec<String> {
        let row =
            |item: Value| ["name", "status", "result"].map(|field| item[field].as_str().unwrap_or("-").to_owned());
        serde_json::Deserializer::from_slice(&self.stdout.0.lock())
            .into_iter()
            .map(|item| row(item.unwrap()).join(" "))
            .collect()
    }

    fn metric(&self, series: &str) -> usize {
        self.metrics.encode().unwrap().lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).unwrap()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn pass(seconds: u64) {
    sleep(secs(seconds)).await;
}

/// The requests of the next `seconds`.
async fn requests_in(server: &Server, seconds: u64) -> Vec<Seen> {
    let before = server.seen().len();
    pass(seconds).await;
    server.seen().split_off(before)
}

fn full_scans(server: &Server) -> usize {
    server.times_of(|seen| seen.is("list", NODES) && seen.number("limit") != Some(1)).len()
}

fn numbered(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|i| format!("gone-{i:03}"))
}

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
async fn a_heartbeating_node_is_collected_when_its_lease_expires() {
    let server = Server::with(&["a", "b"], &["b"]);
    let watch = Watch::start(&server, grace(0)).await;
    server.renew("b", 40);
    server.remove(NODES, "b");
    pass(39).await;
    assert_eq!(watch.rows(), ["b Heartbeating -"]);
    pass(5).await;
    assert_eq!(watch.rows(), ["b Heartbeating -", "b Orphaned Deleted"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_does_not_expire_during_an_outage() {
    let server = Server::with(&["a", "b", "c"], &["b", "c"]);
    let _watch = Watch::start(&server, grace(0)).await;
    for node in ["b", "c"] {
        server.renew(node, 40);
    }
    server.remove(NODES, "b");
    pass(1).await;
    server.script(|_| Fault::HangUp);
    server.cut();
    server.remove(NODES, "c");
    pass(100).await;
    server.heal();
    pass(39).await;
    assert_eq!((said("In sync").len(), server.names(NRTS).len()), (2, 2));
    pass(35).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn heartbeats_that_are_out_of_step_share_a_few_lists() {
    let (server, nodes) = (Server::with(&["a"], &[]), numbered(800).collect::<Vec<_>>());
    for node in &nodes {
        server.add(NRTS, node);
        server.renew(node, 40);
    }
    let _watch = Watch::start(&server, grace(30)).await;
    let mut sent = Vec::new();
    for second in 0..240 {
        nodes.iter().skip(second % 10).step_by(10).for_each(|node| server.renew(node, 40));
        sent.extend(requests_in(&server, 1).await.into_iter().filter(|_| second >= 120));
    }
    let lists = sent.iter().filter(|seen| seen.is("list", LEASES)).count();
    assert!((1..=8).contains(&lists) && sent.len() <= 48, "{lists} lists, {} requests in two minutes", sent.len());
    assert_eq!(server.names(NRTS).len(), 800);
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
async fn the_second_look_repeats_no_row() {
    let server = Server::with(&["a"], &["b"]);
    server.put(NRTS, "c", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    let watch = Watch::start_as(&server, grace(0), DryRun::Client).await;
    pass(600).await;
    assert_eq!(watch.rows(), ["c Protected -", "b Orphaned WouldDelete"]);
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
        let (server, case) = (Server::with(&["a", "b"], &["a", "b"]), format!("{verb:?} {fault:?}"));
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
    numbered(500).for_each(|node| server.add(NRTS, &node));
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
async fn max_deletes_holds_the_rest_for_an_hour() {
    let server = Server::with(&[], &[]);
    for node in numbered(100) {
        server.add(NODES, &node);
        server.add(NRTS, &node);
    }
    let watch = Watch::start(&server, Settings { max_deletes: Some(10), gc_interval: secs(600), ..grace(30) }).await;
    numbered(95).for_each(|node| server.remove(NODES, &node));
    for hour in 1..=9 {
        pass(if hour == 1 { 60 } else { 600 }).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (100 - 10 * hour, 1));
        pass(3020).await;
        assert_eq!(server.names(NRTS).len(), 100 - 10 * hour);
    }
    assert!(!said("--max-deletes=10 allows no more within one hour; going on in 60 minutes").is_empty());
    pass(600).await;
    assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (5, 0));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn max_deletes_counts_what_may_have_gone_and_not_what_was_refused() {
    for (fault, left) in [(Fault::Status(403), 1), (Fault::Status(500), 3)] {
        let server = Server::with(&["a"], &["b", "c", "d"]);
        server.on("delete", NRTS, fault);
        let watch = Watch::start(&server, Settings { max_deletes: Some(2), ..grace(0) }).await;
        server.heal();
        pass(60).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (left, 1));
        ["b", "c", "d"].iter().for_each(|node| server.add(NODES, node));
        pass(1).await;
        assert_eq!(watch.metric("nrt_gc_guard_held"), 0);
    }
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_under_the_nodes_name_keeps_an_object_under_the_hosts() {
    let server = Server::with(&["a"], &["b"]);
    server.renew("b.lab.test", 400);
    let watch = Watch::start(&server, grace(5)).await;
    pass(390).await;
    assert_eq!(watch.rows(), ["b Heartbeating -"]);
    pass(20).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_similar_lease_counts_though_it_came_after_the_scan_or_is_not_the_longest() {
    let server = Server::with(&["a", "b"], &["b", "c"]);
    server.renew("c", 40);
    server.renew("c.lab.test", 20);
    let _watch = Watch::start(&server, grace(15)).await;
    server.remove(NODES, "b");
    for _ in 0..30 {
        ["b.lab.test", "c.lab.test"].iter().for_each(|node| server.renew(node, 20));
        pass(10).await;
    }
    assert_eq!(server.names(NRTS), ["b", "c"]);
    pass(30).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn nodes_that_go_during_a_slow_recheck_share_the_next() {
    let (server, nodes) = (Server::with(&["a"], &["a"]), numbered(60).collect::<Vec<_>>());
    for node in &nodes {
        [NODES, NRTS].iter().for_each(|resource| server.add(resource, node));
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

fn with_hostname(name: &str) -> Value {
    json!({ "metadata": { "labels": { "kubernetes.io/hostname": name } } })
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn nothing_goes_early_while_the_cache_of_a_server_that_reports_progress_lags() {
    for is_renamed in [true, false] {
        let server = Server::with(&["anchor", "a", "flaps", "gone"], &["anchor", "a", "flaps", "gone"]);
        let watch = Watch::start(&server, grace(10)).await;
        server.renew("anchor", 40);
        pass(30).await;
        ["a", "flaps", "gone"].iter().for_each(|node| server.remove(NODES, node));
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
    ["a", "gone"].iter().for_each(|node| server.remove(NODES, node));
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
        (0..100).for_each(|_| server.renew("a", 40));
        pass(1).await;
    }
    assert_eq!((server.names(NRTS), watch.metric("nrt_gc_ready")), (vec!["a".into()], 1));
    assert!(server.count("list", NODES) <= 6, "{}", server.count("list", NODES));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn what_kubernetes_collects_with_its_node_gets_no_row() {
    let server = Server::with(&["a", "b", "c"], &["a"]);
    for node in ["b", "c"] {
        let owner = json!({ "apiVersion": "v1", "kind": "Node", "name": node });
        server.put(NRTS, node, json!({ "metadata": { "ownerReferences": [owner] } }));
    }
    let watch = Watch::start(&server, grace(0)).await;
    ["b", "c"].iter().for_each(|node| server.remove(NODES, node));
    pass(2).await;
    server.remove(NRTS, "b");
    pass(300).await;
    assert_eq!(watch.rows(), ["c Orphaned Deleted"]);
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
async fn a_server_that_sends_no_bookmarks_delays_a_delete_by_seconds() {
    let server = Server::with(&["a", "b"], &["a", "b"]);
    server.set_network(Network { has_bookmarks: false, ..Network::default() });
    let _watch = Watch::start(&server, grace(10)).await;
    server.remove(NODES, "b");
    pass(1).await;
    (0..50).for_each(|_| server.renew("a", 40));
    pass(13).await;
    assert_eq!((server.names(NRTS), said("waiting for").len()), (vec!["a".into()], 0));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_under_a_departed_nodes_name_keeps_the_object_under_its_hostname() {
    let server = Server::with(&["a", "gone"], &["a", "gone", "rack"]);
    server.put(NODES, "i-7", with_hostname("rack"));
    let watch = Watch::start(&server, Settings { gc_interval: secs(100), ..grace(5) }).await;
    ["i-7", "gone"].iter().for_each(|node| server.remove(NODES, node));
    for _ in 0..60 {
        server.renew("i-7", 40);
        pass(10).await;
    }
    assert_eq!(server.names(NRTS), ["a", "rack"]);
    assert!(watch.rows().contains(&"rack Heartbeating -".into()) && !watch.rows().contains(&"rack Orphaned -".into()));
    pass(45).await;
    assert_eq!(server.names(NRTS), ["a"]);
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
async fn it_keeps_at_a_backlog_while_other_kinds_are_not_installed() {
    let server = Server::with(&["a"], &["a"]);
    numbered(1_000).for_each(|node| server.add(NRTS, &node));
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
    let (server, mut fault) = (Server::with(&["a"], &["a"]), Some(Fault::ErrorPage));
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
    server.script(|seen| match seen.is("list", FEATURES) && seen.number("limit") != Some(1) {
        true => Fault::Status(500),
        false => Fault::None,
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

#[tokio::test(flavor = "local", start_paused = true)]
async fn each_node_gets_a_note_and_each_row_an_ending() {
    let server = Server::with(&["a", "back", "collected"], &["a", "back", "collected"]);
    let watch = Watch::start(&server, grace(30)).await;
    ["back", "collected"].iter().for_each(|node| server.remove(NODES, node));
    pass(10).await;
    server.remove(NRTS, "collected");
    ["back", "new"].iter().for_each(|node| server.add(NODES, node));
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
    [NODES, NRTS].iter().for_each(|resource| server.add(resource, "b"));
    server.remove(NODES, "b");
    pass(60).await;
    assert_eq!(watch.rows(), ["b Orphaned -"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn once_a_node_could_be_got_no_run_of_refusals_makes_a_hidden_one_look_absent() {
    let server = Server::with(&["a"], &["a", "hidden"]);
    server.script(
        |seen| if seen.is("get", NODES) && seen.about() != Some("a") { Fault::Status(403) } else { Fault::None },
    );
    let _watch = Watch::start(&server, grace(0)).await;
    pass(10).await;
    server.on("get", NODES, Fault::Status(403));
    pass(120).await;
    assert_eq!(server.names(NRTS), ["a", "hidden"]);
}
