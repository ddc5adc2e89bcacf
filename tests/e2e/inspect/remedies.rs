//! The commands that a page prints, and when it prints none.

use super::{DEAD, LIVE, cluster, commands, incident, items, run_line, words};
use crate::{
    prelude::*,
    support::{terminal::Terminal, workloads::*},
};

const NODE_ID: &str = "openebs.io/nodeid";

/// The commands of a page that change something.
fn changes(shell: &Shell, args: &str) -> Vec<String> {
    let page = shell.run(&format!("inspect {args}")).stdout;
    assert!(page.contains(" is Missing"), "{page}");
    commands(&page).into_iter().filter(|line| !line.contains(" inspect ")).map(Into::into).collect()
}

#[test]
fn every_command_works_as_printed_and_touches_only_the_dead_nodes_objects() {
    let cluster = incident();
    let _protection = cluster.start_controllers("persistentvolume-binder,pvc-protection,pv-protection").or_else(|| {
        cluster.patch(&CLAIM, "data-kafka-6", json!({ "metadata": { "finalizers": null } }));
        cluster.patch(&VOLUME, "local-07", json!({ "metadata": { "finalizers": null } }));
        None
    });
    let shell = cluster.shell();
    let page = shell.run("inspect metal-07").exits(0).stdout;
    assert_eq!(page.matches("pvc/data-kafka-6").count(), 1, "{page}");
    for command in commands(&page) {
        Terminal::script(&shell, command, 120).agree_and_finish();
    }

    let left = || items(&shell.run("inspect metal-07 -o json"));
    eventually("only the Pod with a selector is left", || left() == ["Pod/pinned=Blocked"]);
    assert_eq!(cluster.names(&POD), ["db-0", "job", "kafka-0", "pinned", "z"]);
    assert_eq!(cluster.names(&CLAIM), ["data-db-0", "data-kafka-0", "scratch", "zonal"]);
    assert_eq!(cluster.names(&NRT), ["ip-10-0-1-5.ec2.internal", LIVE]);

    // The patch names a uid, so it leaves a later object of the same name alone.
    cluster.create(&CSI_NODE, [CSI_NODE.with(DEAD, json!({ "finalizers": ["example.com/drain"] }))]);
    run_line(&shell, commands(&page).iter().find(|line| line.contains("patch")).unwrap()).exits(1);
    assert_eq!(cluster.get(&CSI_NODE, DEAD)["metadata"]["finalizers"], json!(["example.com/drain"]));
}

#[test]
fn a_machine_that_may_be_alive_gets_no_command() {
    let cluster = incident();
    let is_withheld = |shell: &Shell, why: &str| {
        let page = shell.run("inspect metal-07.lab.test").stdout;
        assert!(words(&page).contains(why) && page.contains("Blocked\n"), "{page}");
        assert!(commands(&page).iter().all(|line| line.contains(" inspect ")), "{page}");
    };
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &LEASE, ALWAYS, || Action::status(500, "InternalError"));
    is_withheld(&proxy.shell, "Leases could not be read");

    cluster.create(&LEASE, [lease(DEAD, 0, 3600)]);
    is_withheld(&cluster.shell(), "still renews its Lease");
    cluster.delete(&LEASE, [DEAD]);

    cluster.add(&NODE, ["metal-07"]);
    is_withheld(&cluster.shell(), "The live Node metal-07 may be the same machine");

    cluster.delete(&NODE, cluster.names(&NODE));
    is_withheld(&cluster.shell(), "no Nodes are visible");
}

#[test]
fn a_pods_claims_go_in_one_command_after_what_would_hold_or_replace_them() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    let on_dead = |name: &str| local_volume(name, where_label(HOSTNAME, &["dead"]));
    ["data", "wal"].into_iter().for_each(|name| cluster.create_bound(on_dead(name), name));
    cluster.create(&VOLUME, [on_dead("spare")]);
    let mut new = pod("new", &["data", "wal"]);
    new["metadata"]["ownerReferences"] =
        json!([{ "apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "1", "controller": true }]);
    cluster.create(&POD, [new]);
    cluster.create_running([on_node(pod("old", &["data"]), "dead")]);
    assert_eq!(
        changes(&cluster.shell(), "dead"),
        [
            "kubectl delete pods -A --field-selector spec.nodeName=dead --force --wait=false",
            "kubectl delete pv/spare --ignore-not-found --wait=false",
            "kubectl delete pvc/data pvc/wal pod/new -n default --wait=false",
            "kubectl delete pv/data --ignore-not-found --wait=false",
            "kubectl delete pv/wal --ignore-not-found --wait=false",
        ]
    );
}

#[test]
fn a_volume_that_may_be_in_use_on_a_live_node_gets_no_command() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    cluster.create_bound(local_volume("disk", where_label(HOSTNAME, &["old-label"])), "data");
    cluster.create_running([on_node(pod("db", &["data"]), LIVE)]);
    let proxy = Proxy::start(&cluster);
    let shell = &proxy.shell;
    assert_eq!([changes(shell, "old-label"), changes(shell, "old-label --everywhere")].concat(), [""; 0]);
    assert!(words(&shell.run("inspect old-label --everywhere").stdout).contains("Pod default/db uses it on the live"));

    cluster.call("DELETE", &POD.path_of("db"), &json!({ "gracePeriodSeconds": 0 }));
    assert_eq!(changes(shell, "old-label --everywhere")[0], "kubectl delete pvc/data -n default --wait=false");

    cluster.create(&POD, [pod("db", &["data"])]);
    assert_eq!(changes(shell, "old-label").len(), 2);
    assert!(words(&shell.run("inspect old-label").stdout).contains("reach First inspect with --everywhere"));
    for unread in [&ATTACHMENT, &CLAIM, &POD] {
        proxy.on("list", unread, ALWAYS, || Action::status(403, "Forbidden"));
        assert_eq!(changes(shell, "old-label"), [""; 0], "{}", unread.plural);
    }
    proxy.heal();
    cluster.create(&LEASE, [lease("i-0abc", 0, 3600)]);
    assert_eq!(changes(shell, "old-label"), [""; 0]);
    cluster.delete(&LEASE, ["i-0abc"]);

    // One volume that is in use, if only by an init container, speaks for the machine's others too.
    cluster.create_bound(local_volume("other", where_label(HOSTNAME, &["old-label"])), "other");
    cluster.create(&POD, [on_node(pod("restoring", &["other"]), LIVE)]);
    assert_eq!(changes(shell, "old-label"), [""; 0]);
}

#[test]
fn no_patch_removes_a_protection_or_follows_from_a_mention() {
    let cluster = incident();
    let finalizers = json!(["kubernetes.io/pvc-protection", "example.com/backup"]);
    cluster.patch(&CLAIM, "data-kafka-6", json!({ "metadata": { "finalizers": finalizers } }));
    cluster.delete(&CLAIM, ["data-kafka-6", "scratch"]);
    let shell = cluster.shell();
    let patches = Vec::from_iter(changes(&shell, DEAD).into_iter().filter(|line| line.contains("patch pvc/")));
    assert_eq!(patches.len(), 1);
    run_line(&shell, &patches[0]).exits(0);
    assert_eq!(cluster.get(&CLAIM, "data-kafka-6")["metadata"]["finalizers"], json!(["kubernetes.io/pvc-protection"]));

    cluster
        .create(&WIDGET, [WIDGET.with("w", json!({ "labels": { "was-on": DEAD }, "finalizers": ["example.com/x"] }))]);
    cluster.delete(&WIDGET, ["w"]);
    let page = shell.run("inspect metal-07 --everywhere").exits(0).stdout;
    assert!(page.contains("example.com/x") && !page.contains("widgets.example.com/w"), "{page}");
}

#[test]
fn a_volume_in_use_speaks_for_its_machine_under_any_key_or_dns_suffix() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    for (name, key, in_use, waiting) in [
        ("a", HOSTNAME, "a", "a.lab"),
        ("b", HOSTNAME, "b.lab", "b"),
        ("c", NODE_ID, "c", "c"),
        ("d", HOSTNAME, "d.lab", "d.lan"),
        ("e", HOSTNAME, "E", "E"),
        ("f", NODE_ID, "F", "f"),
        ("g", HOSTNAME, "10.0.0.1.lab", "10.0.0.1"),
        ("h", HOSTNAME, "10.0.0.2", "10.0.0.2"),
        ("i", HOSTNAME, "12.3.lab", "12"),
    ] {
        let (first, second) = (format!("{name}-1"), format!("{name}-2"));
        cluster.create_bound(local_volume(&first, where_label(key, &[in_use])), &first);
        cluster.create_bound(local_volume(&second, where_label(HOSTNAME, &[waiting])), &second);
        cluster.create(&POD, [pod(&second, &[&second])]);
        let args = format!("{waiting} --everywhere");
        assert!(changes(&cluster.shell(), &args).concat().contains(&format!("pvc/{second}")), "{name}");
        cluster.create_running([on_node(pod(&first, &[&first]), LIVE)]);
        assert_eq!(changes(&cluster.shell(), &args), [""; 0], "{name}");
    }
}

#[test]
fn a_live_node_that_goes_by_the_name_under_any_label_or_dns_suffix_may_be_the_machine() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    cluster.create(&VOLUME, [local_volume("by-id", where_label(NODE_ID, &["other"]))]);
    for (old, new, labels, why) in [
        ("a.lab", "a.lan", json!({}), "The live Node a.lan may be the same machine"),
        ("b.lab", "i-1", json!({ HOSTNAME: "B.lan" }), "Node i-1, with the label kubernetes.io/hostname=B.lan, may"),
        ("c", "i-2", json!({ NODE_ID: "c" }), "Node i-2, with the label openebs.io/nodeid=c, may"),
    ] {
        cluster.create(&VOLUME, [local_volume(old, where_label(HOSTNAME, &[old]))]);
        assert_eq!(changes(&cluster.shell(), old).len(), 1, "{old}");
        cluster.create_nodes([NODE.with(new, json!({ "labels": labels }))]);
        assert_eq!(changes(&cluster.shell(), old), [""; 0], "{old}");
        let page = cluster.shell().run(&format!("inspect {old}")).stdout;
        assert!(words(&page).contains(why), "{page}");
    }
}

#[test]
fn a_disk_that_was_made_on_the_node_speaks_for_it_whatever_its_selector_says() {
    let cluster = cluster();
    cluster.create_nodes([NODE.with(LIVE, json!({ "labels": { HOSTNAME: "live", NODE_ID: "disk-7", "zone": "z" } }))]);
    let made_on = |node: &str| json!({ "metadata": { "annotations": { SELECTED_NODE: node } } });
    cluster.create_bound(local_volume("reached", where_label(NODE_ID, &["disk-7"])), "reached");
    cluster.create_bound(local_volume("used", where_label(HOSTNAME, &["old-hostname"])), "used");
    cluster.create_running([on_node(pod("db", &["used"]), LIVE)]);
    let (csi, nfs) = (json!({ "driver": "example.com", "volumeHandle": "1" }), json!({ "server": "nas", "path": "/" }));
    for (name, key, value, source, fields) in [
        ("zonal", "zone", "z", "csi", &csi),
        ("lvm", HOSTNAME, "live", "csi", &csi),
        ("share", "zone", "y", "nfs", &nfs),
        ("flex", HOSTNAME, "old", "flexVolume", &json!({ "driver": "example/lvm" })),
    ] {
        let mut volume = local_volume(name, where_label(key, &[value]));
        volume["spec"]["local"] = json!(null);
        volume["spec"][source] = fields.clone();
        cluster.create_bound(volume, name);
        cluster.create_running([on_node(pod(name, &[name]), LIVE)]);
    }
    for (node, claim, commands_left) in
        [("a", "reached", 0), ("b", "used", 0), ("c", "zonal", 1), ("d", "lvm", 0), ("e", "share", 1), ("f", "flex", 0)]
    {
        cluster.create(&VOLUME, [local_volume(node, where_label(HOSTNAME, &[node]))]);
        let count = || changes(&cluster.shell(), &format!("{node} --everywhere")).len();
        assert_eq!(count(), 1, "{claim}");
        cluster.patch(&CLAIM, claim, made_on(node));
        assert_eq!(count(), commands_left, "{claim}");
    }
}
