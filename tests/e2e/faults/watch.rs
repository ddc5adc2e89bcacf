//! `watch` must end with the right objects after whatever the server does. How fast, and with how many
//! requests, is tested in virtual time, in src/watch/tests.

use super::HTTP;
use crate::{
    prelude::*,
    support::{admin::Admin, proxy::status},
    watch::{rows, synced},
};

/// A `watch` that is in sync through a proxy, on Nodes a, b and c with their NRTs.
struct Scene {
    watch: Process,
    proxy: Proxy,
    cluster: Cluster,
}

impl Scene {
    fn new(args: &str) -> Self {
        let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c"]);
        let proxy = Proxy::speaking(&cluster, HTTP);
        Scene { watch: synced(&proxy.shell, &format!("--yes --grace 0s {args}")), proxy, cluster }
    }

    fn recovers(self) {
        self.watch.until_said("retrying in");
        self.proxy.heal();
        ends_right(&self.cluster, self.watch);
    }
}

/// Node b went during the fault. Node c goes after it, which only a working watch can notice.
fn ends_right(cluster: &Admin, watch: Process) {
    watch.until("b is collected", || cluster.names(&NRT) == ["a", "c"]);
    cluster.delete(&NODE, ["c"]);
    watch.until("c is collected", || cluster.names(&NRT) == ["a"]);
    watch.stop().exits(0);
}

#[test]
fn the_api_server_is_killed_and_restarted() {
    let mut cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c"]).keep();
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(&[("*", "*", &["*"])]));
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.kill_api_server();
    watch.until_said("Connection refused");
    cluster.start_api_server();
    cluster.delete(&NODE, ["b"]);
    eventually("NRTs are served again", || cluster.answers(&NRT.path(None)));
    ends_right(&cluster, watch);
}

#[test]
fn a_node_is_deleted_while_it_is_cut_off() {
    let scene = Scene::new("");
    scene.proxy.script(|_| Action::HangUp);
    scene.proxy.cut();
    scene.cluster.delete(&NODE, ["b"]);
    scene.recovers();
}

fn the_watch_keeps_answering(action: Action) {
    let scene = Scene::new("");
    scene.proxy.on("watch", &NODE, ALWAYS, move || action.clone());
    scene.proxy.cut();
    scene.cluster.delete(&NODE, ["b"]);
    scene.watch.until("it tries again", || scene.proxy.count("watch", &NODE) > 2);
    scene.recovers();
}

#[test]
fn a_410_comes_at_the_start_of_the_watch() {
    the_watch_keeps_answering(Action::status(410, "Expired"));
}

#[test]
fn a_410_comes_in_the_stream() {
    the_watch_keeps_answering(Action::Reply(
        200,
        format!("{{\"type\":\"ERROR\",\"object\":{}}}\n", status(410, "Expired")),
    ));
}

#[test]
fn the_watch_closes_empty_again_and_again() {
    the_watch_keeps_answering(Action::Reply(200, String::new()));
}

/// The short request that ends the first grace also replays what the silent connection held back.
#[test]
fn the_connection_goes_silent() {
    let scene = Scene::new("--grace 2s");
    scene.cluster.delete(&NODE, ["b"]);
    scene.watch.until_said("Orphaned");
    scene.proxy.silence();
    scene.cluster.delete(&NODE, ["c"]);
    scene.watch.until("both are collected", || scene.cluster.names(&NRT) == ["a"]);
}

#[test]
fn every_request_is_throttled() {
    let scene = Scene::new("");
    scene.proxy.script(|_| Action::Throttle(1));
    scene.cluster.delete(&NODE, ["b"]);
    scene.recovers();
}

#[test]
fn the_crd_is_removed_and_installed_again() {
    let cluster = Cluster::with(&["a", "b", "c"], &[]).keep();
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s --gc-interval 200ms");
    cluster.uninstall(&NRT);
    cluster.delete(&NODE, ["b"]);
    watch.until_said("not installed");
    cluster.install([&NRT]);
    cluster.add(&NRT, ["a", "b", "c"]);
    ends_right(&cluster, watch);
}

#[test]
fn it_is_killed_in_the_middle_of_a_backlog_and_started_again() {
    let cluster = Cluster::with(&["a", "c"], &["a", "b", "c"]);
    cluster.add(&NRT, numbered("gone", 40));
    let (proxy, mut deletes) = (Proxy::speaking(&cluster, HTTP), 0);
    proxy.on("delete", &NRT, ALWAYS, move || {
        deletes += 1;
        if deletes <= 10 { Action::Pass } else { Action::Stall }
    });
    let killed = proxy.shell.spawn("watch --yes --grace 0s");
    killed.until("ten are gone", || cluster.names(&NRT).len() == 33);
    killed.signal(Signal::SIGKILL);
    assert_eq!(killed.finish().code, None);

    let shell = cluster.shell();
    ends_right(&cluster, synced(&shell, "--yes --grace 0s"));
}

#[test]
fn a_passing_403_on_leases_does_not_switch_heartbeats_off() {
    let scene = Scene::new("");
    scene.cluster.create(&LEASE, [lease("b", 0, 600)]);
    let mut denials = 2;
    scene.proxy.script(move |seen| {
        denials -= i32::from(seen.verb(&LEASE).is_some());
        if seen.verb(&LEASE).is_some() && denials >= 0 {
            Action::status(403, r#"cannot list resource "leases""#)
        } else {
            Action::Pass
        }
    });
    scene.cluster.delete(&NODE, ["b"]);
    scene.watch.until("b is judged", || !rows(&scene.watch).is_empty());
    assert_eq!(rows(&scene.watch), ["b Heartbeating -"]);
}

/// Each state would last for minutes, far beyond the time that `finish` waits.
#[test]
fn sigterm_ends_it_from_any_state() {
    let cluster = Cluster::with(&["a"], &["b"]);
    for (verb, resource, action) in [
        ("list", &NODE, Action::Throttle(300)),
        ("list", &NODE, Action::Stall),
        ("watch", &NODE, Action::Stall),
        ("delete", &NRT, Action::Stall),
    ] {
        let (proxy, backs_off) = (Proxy::speaking(&cluster, HTTP), matches!(action, Action::Throttle(_)));
        proxy.on(verb, resource, ALWAYS, move || action.clone());
        let watch = proxy.shell.spawn("watch --grace 0s --dry-run=server --request-timeout 10m");
        watch.until("it is stuck", || {
            proxy.count(verb, resource) > 0 && (!backs_off || watch.stderr().contains("retrying"))
        });
        watch.stop().exits(0);
    }
}

#[test]
fn sigterm_ends_it_while_nobody_reads_its_output() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&NRT, [NRT.with("b", json!({ "annotations": { "nrt-gc/keep": "x".repeat(200_000) } }))]);
    let (shell, (mut reader, writer)) = (cluster.shell(), std::io::pipe().unwrap());
    let watch = Process::spawn_with(&mut shell.plugin("watch -o json"), |command| _ = command.stdout(writer));
    std::io::Read::read_exact(&mut reader, &mut [0]).unwrap();
    watch.stop().exits(0);
}
