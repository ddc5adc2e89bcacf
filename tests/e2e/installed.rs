//! "Not installed" needs proof, as a Node's absence does.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use crate::prelude::*;

#[test]
fn a_missing_crd_is_a_note_and_watch_picks_it_up_in_any_version() {
    const OLD_NRT: Resource = Resource { api_version: "topology.node.k8s.io/v1alpha1", ..NRT };
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.uninstall(&NRT);
    cluster.create(&FEATURE, [feature("of-b", "b")]);
    let shell = cluster.shell();
    shell.run("list-orphans").exits(0).says("noderesourcetopologies.topology.node.k8s.io, which is not installed");
    assert_eq!(shell.run("prune --yes --kinds all -o json").exits(0).each("result"), ["of-b=Deleted"]);

    let watch = shell.spawn("watch --yes --grace 0s --gc-interval 200ms");
    watch.until_said("In sync");
    cluster.install([&OLD_NRT]);
    cluster.add(&OLD_NRT, ["a", "b"]);
    watch.until("b is collected", || cluster.names(&OLD_NRT) == ["a"]);
}

#[test]
fn a_restart_of_the_api_server_never_gives_an_all_clear() {
    let mut cluster = Cluster::with(&["a"], &["b"]).keep();
    let (shell, restarted) = (cluster.shell(), AtomicBool::new(false));
    cluster.kill_api_server();
    let codes = thread::scope(|scope| {
        let polling = scope.spawn(|| {
            let mut codes = Vec::new();
            while !restarted.load(Relaxed) || codes.last() != Some(&3) {
                codes.push(shell.plugin("list-orphans --exit-code").output().unwrap().status.code().unwrap());
            }
            codes
        });
        cluster.start_api_server();
        restarted.store(true, Relaxed);
        polling.join().unwrap()
    });
    assert!(codes.iter().all(|code| [1, 3].contains(code)), "{codes:?}");
}

/// The moments of a restart, held still.
#[test]
fn an_index_that_lacks_the_group_is_not_believed() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    for (readyz, group, code) in [
        (Action::Reply(500, "starting".into()), Action::status(404, "NotFound"), 1),
        (Action::status(403, "Forbidden"), Action::status(500, "broken"), 1),
        (Action::Pass, Action::Pass, 3),
    ] {
        proxy.script(move |seen| match seen.uri.as_str() {
            "/apis" => Action::Reply(200, r#"{"kind":"APIGroupList","groups":[]}"#.into()),
            "/readyz" => readyz.clone(),
            path if path.starts_with("/apis/topology") => group.clone(),
            _ => Action::Pass,
        });
        assert!(!proxy.shell.run("list-orphans --exit-code").exits(code).stderr.contains("No orphans"));
    }
}

#[test]
fn a_gateways_404_for_a_group_that_is_listed_is_an_error() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|seen| {
        if seen.uri.starts_with("/apis/topology") {
            Action::Reply(404, "<html>Not Found</html>".into())
        } else {
            Action::Pass
        }
    });
    proxy.shell.run("list-orphans --exit-code").exits(1).says("gateway");
}
