//! The commands that a page prints. None may do harm if it is pasted late, twice, or into another shell.

use super::{DEAD, LIVE, cluster, commands, incident, items, run_line};
use crate::{
    prelude::*,
    support::{terminal::Terminal, workloads::*},
};

fn printed(shell: &Shell, args: &str) -> Vec<String> {
    commands(&shell.run(&format!("inspect {args}")).exits(0).stdout).into_iter().map(Into::into).collect()
}

#[test]
fn every_command_works_as_printed_and_none_is_a_plain_delete() {
    let cluster = incident();
    let shell = cluster.shell();
    let before = [&POD, &CLAIM, &VOLUME].map(|resource| cluster.names(resource));
    let all = printed(&shell, "metal-07");
    let is_plain =
        |line: &&String| ["delete", "taint", "label", "drain", "--yes"].iter().any(|word| line.contains(word));
    assert_eq!(all.iter().find(is_plain), None);
    let others = Vec::from_iter(all.iter().filter(|line| !line.contains(" recover ")));
    assert_eq!(others.len(), 3, "{others:?}");
    for command in &others {
        Terminal::script(&shell, command, 120).agree_and_finish();
    }
    let left = items(&shell.run("inspect metal-07 -o json")).join(" ");
    assert!(["CSINode", "NodeResourceTopology", "scratch", "job"].iter().all(|freed| !left.contains(freed)), "{left}");
    assert_eq!([&POD, &CLAIM, &VOLUME].map(|resource| cluster.names(resource)), before);
    assert_eq!(cluster.names(&NRT), ["ip-10-0-1-5.ec2.internal", LIVE]);

    // The machine is back, and has objects of the same names again.
    cluster.create_nodes([machine(DEAD)]);
    cluster.add(&NRT, [DEAD]);
    cluster.create(&CSI_NODE, [CSI_NODE.with(DEAD, json!({ "finalizers": ["example.com/drain"] }))]);
    cluster.patch(&CLAIM, "scratch", json!({ "metadata": { "annotations": { SELECTED_NODE: DEAD } } }));
    let state = || [&NRT, &CSI_NODE, &POD, &CLAIM, &VOLUME, &NODE].map(|resource| cluster.items(resource));
    let before = state();
    for command in &all {
        run_line(
            &shell,
            &command.replace("nrt-gc prune", "nrt-gc prune --yes").replace(" recover ", " recover --yes "),
        );
    }
    assert_eq!(state(), before);
}

#[test]
fn a_command_reaches_its_own_cluster_from_any_shell() {
    let staging = incident();
    let production = incident();
    let shell = staging.shell();
    let prune = |shell: &Shell| {
        let page = shell.run("inspect metal-07").exits(0).stdout;
        let line = page.lines().find(|line| line.contains("nrt-gc prune")).unwrap();
        line[line.find("KUBECONFIG=").or(line.find("kubectl")).unwrap()..].to_owned()
    };
    run_line(&production.shell(), &(prune(&shell) + " --yes")).exits(0);
    assert_eq!([staging.names(&NRT).len(), production.names(&NRT).len()], [2, 3]);

    staging.add(&NRT, [DEAD]);
    let mut merging = staging.shell();
    merging.write("empty", "{}");
    merging.set("KUBECONFIG", "empty:kubeconfig");
    run_line(&production.shell(), &(prune(&merging) + " --yes")).exits(0);
    assert_eq!([staging.names(&NRT).len(), production.names(&NRT).len()], [2, 3]);

    let mut plain = production.shell();
    plain.write(".kube/config", plain.read("kubeconfig"));
    plain.variables.remove("KUBECONFIG");
    assert_eq!(prune(&plain), format!("kubectl nrt-gc prune {DEAD} --kinds known --context=throwaway"));
    for args in ["inspect", "inspect unknown", "discover", "list-orphans", "prune --yes --backup saved.json"] {
        let hints = plain.run(args).exits(0).stderr;
        let hints = Vec::from_iter(hints.lines().filter(|line| line.contains("kubectl ")));
        assert!(!hints.is_empty() && hints.iter().all(|hint| hint.ends_with(" --context=throwaway")), "{hints:?}");
    }
}

#[test]
fn no_patch_is_for_a_claim_a_volume_or_a_mention() {
    let cluster = incident();
    let finalizers =
        json!({ "metadata": { "finalizers": ["kubernetes.io/pv-protection", "example.com/provisioner"] } });
    cluster.patch(&CLAIM, "data-kafka-6", finalizers.clone());
    cluster.patch(&VOLUME, "local-07", finalizers);
    cluster
        .create(&WIDGET, [WIDGET.with("w", json!({ "labels": { "was-on": DEAD }, "finalizers": ["example.com/x"] }))]);
    cluster.delete(&CLAIM, ["data-kafka-6"]);
    cluster.delete(&VOLUME, ["local-07"]);
    cluster.delete(&WIDGET, ["w"]);
    let shell = cluster.shell();
    let patches =
        Vec::from_iter(printed(&shell, "metal-07 --everywhere").into_iter().filter(|line| line.contains("patch")));
    assert!(patches.len() == 1 && patches[0].contains("csinodes"), "{patches:?}");
    assert_eq!(super::summary(&shell, "metal-07")["terminating"], 3);
}

#[test]
fn a_rack_shares_its_choices() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    let rack = numbered("rack", 12);
    cluster.add(&NRT, &rack);
    for node in &rack {
        cluster.create_bound(disk_on(node, node), node);
    }
    let page = cluster.shell().run(&format!("inspect {}", rack.join(" "))).exits(0).stdout;
    for once in ["Its disks are gone", "Its disks are elsewhere", "nrt-gc prune"] {
        assert_eq!(page.matches(once).count(), 1, "{page}");
    }
}
