//! `watch --port`, and `watch` in nfd-gc's place.

use std::{
    collections::BTreeSet,
    net::{TcpListener, TcpStream},
};

use crate::{
    prelude::*,
    support::{
        control_plane::free_ports,
        probe::{exchange, get},
    },
    watch::{rows, synced},
};

#[track_caller]
pub fn metric(port: u16, series: &str) -> usize {
    let page = get(port, "/metrics");
    page.lines()
        .find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
        .unwrap_or_else(|| panic!("no {series} in {page}"))
}

fn deleted(port: u16, resource: &Resource) -> usize {
    metric(port, &format!("nfd_gc_objects_deleted_total{{kind=\"{}\"}}", resource.kind))
}

#[test]
fn runs_with_nfd_gcs_role_flags_and_metric_names() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b", "old"]);
    cluster.create(&NRT, [NRT.with("held", json!({ "finalizers": ["example.com/hold"] }))]);
    cluster.create(
        &FEATURE,
        [feature("of-a", "a"), feature("of-b", "b"), feature("also-b", "b"), feature("of-old", "old")],
    );
    let ([port], shell) = (free_ports(), cluster.shell_at(cluster.port, &cluster.token_for(NFD_GC_ROLE)));
    let args = format!("watch --yes --kinds=nrt,nodefeature -gc-interval=1h -list-size 200 -port={port}");
    let watch = shell.spawn(&args);
    watch.until_said("In sync");
    cluster.delete(&NODE, ["b"]);
    watch.until("both nodes wait out the default grace", || {
        metric(port, "nrt_gc_waiting_nodes") == 3 && watch.stdout().contains("of-b")
    });
    watch.stop().exits(0).says("deleting after a grace of 30s");
    assert_eq!(cluster.names(&NRT).len(), 4);

    let watch = shell.spawn(&format!("{args} --grace=0s"));
    watch.until_said("Finalizing");
    let remaining =
        |status| metric(port, &format!(r#"nrt_gc_objects_remaining{{kind="{}",status="{status}"}}"#, NRT.kind));
    watch.until("all is settled", || metric(port, "nrt_gc_waiting_nodes") == 0);
    assert_eq!((remaining("Orphaned"), remaining("Terminating")), (0, 1));
    assert_eq!((cluster.names(&NRT).join(","), cluster.names(&FEATURE).join(",")), ("a,held".into(), "of-a".into()));
    assert_eq!((deleted(port, &NRT), deleted(port, &FEATURE)), (2, 3));
    assert_eq!(metric(port, r#"nfd_gc_object_delete_failures_total{kind="NodeFeature"}"#), 0);
    assert_eq!(metric(port, concat!("nfd_gc_build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"}")), 1);
    assert_eq!(metric(port, r#"nrt_gc_objects{kind="NodeResourceTopology",status="Orphaned"}"#), 3);
    assert!(metric(port, "nrt_gc_last_successful_sweep_timestamp_seconds") > 0);
    assert_eq!(watch.stop().exits(0).stderr.matches("Warning").count(), 1);
}

#[test]
fn two_replicas_share_a_burst() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let nodes = numbered("burst", 300);
    cluster.add(&NODE, &nodes);
    cluster.add(&NRT, &nodes);
    let (ports, proxy) = (free_ports::<2>(), Proxy::start(&cluster));
    let replicas = ports.map(|port| synced(&proxy.shell, &format!("--yes --grace 0s -port 1 -port {port}")));
    cluster.delete(&NODE, &nodes);

    eventually("every orphan is gone", || cluster.names(&NRT) == ["a"]);
    eventually("both are idle", || ports.iter().all(|&port| metric(port, "nrt_gc_waiting_nodes") == 0));
    assert_eq!(ports.map(|port| deleted(port, &NRT)).iter().sum::<usize>(), 300);
    for row in replicas.iter().flat_map(rows) {
        assert!(row.ends_with(" Deleted") || row.ends_with(" AlreadyGone"), "{row}");
    }
    assert!(replicas.iter().all(|replica| replica.stderr().matches("In sync").count() == 1));
}

#[test]
fn probes_and_series_follow_the_state() {
    let cluster = Cluster::with(&[], &["b"]);
    let ([port], proxy) = (free_ports(), Proxy::start(&cluster));
    let codes = || ["/healthz", "/readyz"].map(|path| get(port, path)[9..12].to_owned());
    proxy.on("list", &NODE, ALWAYS, || Action::status(500, "broken"));
    let watch = proxy.shell.spawn(&format!("watch --yes --grace 0s --port {port}"));
    watch.until_said("broken");
    assert_eq!(codes(), ["200", "503"]);
    assert!(metric(port, r#"nrt_gc_api_errors_total{operation="list"}"#) > 0);

    proxy.on("delete", &NRT, 1, || Action::status(500, "broken"));
    watch.until("it is ready and held", || codes() == ["200", "200"] && metric(port, "nrt_gc_guard_held") == 1);
    cluster.add(&NODE, ["a"]);
    watch.until("b goes", || deleted(port, &NRT) == 1);
    assert_eq!(metric(port, "nrt_gc_guard_held"), 0);
    assert_eq!(metric(port, r#"nfd_gc_object_delete_failures_total{kind="NodeResourceTopology"}"#), 1);

    proxy.script(|_| Action::HangUp);
    proxy.cut();
    watch.until("it is no longer ready", || codes() == ["200", "503"]);
}

#[test]
fn requests_are_bounded_in_size_and_number() {
    let cluster = Cluster::with(&["a"], &[]);
    let ([port], shell) = (free_ports(), cluster.shell());
    let _watch = synced(&shell, &format!("--port {port}"));

    let _idle: Vec<_> = (0..150).map(|_| TcpStream::connect(("127.0.0.1", port)).unwrap()).collect();
    assert!(get(port, "/healthz?verbose").starts_with("HTTP/1.1 200"));
    assert!(get(port, "/other").starts_with("HTTP/1.1 404"));
    assert!(exchange(port, "POST /metrics HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 405"));
    assert!(!exchange(port, &format!("GET /healthz HTTP/1.1\r\nX: {}\r\n\r\n", "x".repeat(50_000))).contains("200"));
}

#[test]
fn a_port_in_use_is_an_error_at_the_start() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    Shell::bare()
        .run(&format!("watch --port {}", address.port()))
        .exits(1)
        .says(&format!("cannot listen on {address}"))
        .says("in use");
}

#[test]
fn max_deletes_holds_when_most_nodes_vanish() {
    let (cluster, nodes) = (Cluster::empty(), numbered("node", 100));
    cluster.add(&NODE, &nodes);
    cluster.add(&NRT, &nodes);
    let ([port], shell) = (free_ports(), cluster.shell());
    let watch = synced(&shell, &format!("--yes --grace 0s --max-deletes 10 --port {port}"));
    cluster.delete(&NODE, &nodes[..95]);
    watch.until("each has its row", || rows(&watch).len() == 95);
    watch.until_said("holding deletes: --max-deletes=10");
    assert_eq!((cluster.names(&NRT).len(), metric(port, "nrt_gc_guard_held")), (90, 1));
}

#[test]
fn the_older_metrics_flag_opens_the_port_unless_it_is_0() {
    let cluster = Cluster::with(&["a"], &[]);
    let ([port], shell) = (free_ports(), cluster.shell());
    for args in [format!("--port=1 -metrics={port}"), format!("-metrics 1 --port {port}")] {
        let _watch = synced(&shell, &args);
        assert_eq!(metric(port, "nrt_gc_guard_held"), 0);
    }
    assert!(!synced(&shell, &format!("--port={port} -metrics=0")).stderr().contains("Serving"));
}

#[test]
fn the_dashboard_and_the_alerts_use_only_series_that_are_exported() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let ([port], shell) = (free_ports(), cluster.shell());
    let watch = synced(&shell, &format!("--port {port}"));
    watch.until("it has swept", || metric(port, "nrt_gc_last_successful_sweep_timestamp_seconds") > 0);
    let page = get(port, "/metrics");
    let exported: BTreeSet<&str> = page.lines().filter_map(|line| line.split(['{', ' ']).next()).collect();

    let dashboard: Value = serde_json::from_str(include_str!("../../deploy/chart/files/dashboard.json")).unwrap();
    let alerts: Value = serde_saphyr::from_str(include_str!("../../deploy/chart/files/alerts.yaml")).unwrap();
    let targets = dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap());
    for query in targets.chain(alerts["groups"][0]["rules"].as_array().unwrap()) {
        let words = query["expr"].as_str().unwrap().split(|c: char| !c.is_alphanumeric() && c != '_');
        let series: BTreeSet<&str> = words.filter(|word| word.contains('_')).collect();
        assert!(!series.is_empty() && series.is_subset(&exported), "{query}");
    }
}
