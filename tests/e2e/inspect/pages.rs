//! The page for a node.

use std::{thread::sleep, time::Duration};

use super::{LIVE, cluster, commands, incident, items, run_line, words};
use crate::{
    prelude::*,
    support::{terminal::Terminal, workloads::*},
};

#[test]
fn the_page_puts_each_cause_under_what_it_blocks_and_fits_the_terminal() {
    let cluster = incident();
    let page = cluster.shell().run("inspect metal-07").exits(0).stdout;
    let titles = Vec::from_iter(
        page.lines()
            .filter(|line| !line.ends_with(['.', ':']) && line.len() < 15 && line.starts_with(char::is_uppercase)),
    );
    assert_eq!(titles, ["Blocked", "Stranded", "Terminating", "Needs review", "Orphaned"]);
    for text in [
        "needs PersistentVolumeClaim data-kafka-6 on PersistentVolume local-07 (100Gi, Retain), which only this node",
        "attaches PersistentVolume disk-1 of PersistentVolumeClaim default/data-db-0 which Pod default/db-0 uses",
        "waits on finalizers: example.com/drain",
        "Not searched: other kinds",
    ] {
        assert!(words(&page).contains(text), "{text}\n{page}");
    }
    for columns in [80, 60] {
        let screen = Terminal::script(&cluster.shell(), "kubectl-nrt-gc inspect metal-07", columns).agree_and_finish();
        let prose = screen.lines().map(|line| line.rsplit("\x1b[2K").next().unwrap().trim_end());
        assert!(prose.filter(|line| !line.contains("kubectl ")).all(|line| line.len() <= columns.into()), "{screen}");
    }
}

#[test]
fn a_node_that_exists_has_a_state_and_strands_nothing() {
    let cluster = cluster();
    cluster.create(&ATTACHMENT, [attachment("old", "rebuilt")]);
    // The server dates objects in whole seconds.
    sleep(Duration::from_millis(1100));
    let held = NODE.with("held", json!({ "finalizers": ["karpenter.sh/termination"] }));
    cluster.create_nodes([machine(LIVE), machine("rebuilt"), not_ready("silent", 11), held]);
    cluster.delete(&NODE, ["held"]);
    cluster.create(&ATTACHMENT, [attachment("new", "rebuilt"), attachment("busy", LIVE)]);
    for name in ["old", "new", "busy"] {
        cluster.create_bound(network_volume(name), name);
        cluster.create(&POD, [on_node(pod(name, &[name]), "held")]);
    }
    cluster.create_bound(local_volume("local", where_label(HOSTNAME, &["silent"])), "local");
    cluster.create(&POD, [pod("waits", &["local"])]);

    let shell = cluster.shell();
    let output = shell.run("inspect -o json").exits(0).says("wait for these Nodes, as their pages show: silent");
    assert_eq!(items(&output), ["Pod/old=Blocked"]);
    let nodes = output.json()["summary"]["nodes"].as_array().unwrap().clone();
    let states =
        Vec::from_iter(nodes.iter().map(|node| format!("{}={}", node["node"], node["state"]).replace('"', "")));
    assert_eq!(states, ["rebuilt=Rebuilt", "silent=NotReady", "held=Terminating"]);

    let pages = shell.run("inspect rebuilt silent held").exits(0).stdout;
    for text in ["younger than VolumeAttachment old", "Pod default/waits is Pending", "karpenter.sh/termination"] {
        assert!(words(&pages).contains(text), "{text}\n{pages}");
    }
    assert!(commands(&pages).iter().all(|line| line.contains(" inspect ")), "{pages}");
}

#[test]
fn names_with_quotes_and_control_characters_stay_text() {
    const ODD: &str = "a'b\"$(touch ran)`touch ran`\u{1b}[2J\n;touch ran";
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    let proxy = Proxy::start(&cluster);
    let waiting = |name: &str, node: &str| {
        let metadata = json!({ "namespace": ODD, "annotations": { SELECTED_NODE: node }, "finalizers": [ODD] });
        let mut claim = CLAIM.with(name, metadata);
        claim["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
        claim
    };
    let claims = [waiting(ODD, "gone"), waiting("c", ODD), waiting("d", "--as=root")];
    let list = json!({ "kind": "PersistentVolumeClaimList", "metadata": {}, "items": claims }).to_string();
    proxy.on("list", &CLAIM, ALWAYS, move || Action::Reply(200, list.clone()));

    let mut plugin = proxy.shell.plugin("inspect -- gone --as=root");
    let page = Process::spawn(plugin.arg(ODD)).finish().exits(0).stdout;
    let (overview, json) = (proxy.shell.run("inspect").exits(0), proxy.shell.run("inspect -o json").exits(0));
    for text in [&page, &overview.stdout, &overview.stderr, &json.stdout] {
        assert!(!text.contains('\u{1b}') && !text.contains("\n;touch"), "{text}");
    }

    let shell = Shell::bare();
    std::fs::remove_file(shell.path("bin/kubectl")).unwrap();
    shell.write_script("bin/kubectl", r#"printf '%s\n' "$@""#);
    shell.write_script("bin/touch", ": > ran");
    assert_eq!(commands(&page).len(), 7, "{page}");
    for command in commands(&page) {
        let arguments = run_line(&shell, command).exits(0).stdout;
        assert!(arguments.contains(r#"a'b"$(touch ran)"#) || command.contains("inspect gone"), "{arguments}");
        assert!(!shell.path("ran").exists() && !arguments.contains("--as"), "{command}");
    }
}
