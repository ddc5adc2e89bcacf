//! Signs that a machine is alive. With any of them, its disks are not offered up.

use super::{DEAD, LIVE, assert_says, cluster, incident, page};
use crate::{prelude::*, support::workloads::*};

const NODE_ID: &str = "openebs.io/nodeid";
const GIVE_UP: &str = "Its disks are gone";

#[track_caller]
fn assert_silent(shell: &Shell, node: &str) {
    let page = page(shell, node);
    assert!(page.contains(GIVE_UP) && !page.contains("Signs of life"), "{page}");
}

#[track_caller]
fn assert_alive(shell: &Shell, node: &str, sign: &str) -> String {
    let page = page(shell, node);
    assert!(page.contains(sign) && !page.contains(GIVE_UP) && !page.contains("kubectl patch"), "{page}");
    page
}

fn made_on(node: &str) -> Value {
    json!({ "metadata": { "annotations": { SELECTED_NODE: node } } })
}

#[test]
fn a_heartbeat_a_namesake_or_an_unread_source_keeps_the_disks() {
    let cluster = incident();
    let shell = cluster.shell();
    assert_silent(&shell, DEAD);
    let proxy = Proxy::start(&cluster);
    for unread in [&LEASE, &ATTACHMENT, &CLAIM, &POD, &EVENT] {
        proxy.on("list", unread, ALWAYS, || Action::status(403, "Forbidden"));
        let page = proxy.shell.run("inspect metal-07.lab.test").stdout;
        assert!(page.contains("may be alive") && !page.contains(GIVE_UP) && !page.contains("patch"), "{page}");
    }

    cluster.create(&LEASE, [lease(DEAD, 0, 3600)]);
    assert!(!assert_alive(&shell, DEAD, "still renews the Lease").contains("It is off"));
    cluster.delete(&LEASE, [DEAD]);

    cluster.create_nodes([machine("metal-07")]);
    assert_alive(&shell, DEAD, "The Ready Node metal-07 has a similar name");

    cluster.delete(&NODE, cluster.names(&NODE));
    assert_alive(&shell, DEAD, "not all read: Nodes");
}

#[test]
fn a_kubelets_event_after_its_nodes_removal_is_a_hint() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    for (node, minutes_ago) in [("running", 0), ("off", 2)] {
        cluster.create_bound(disk_on(node, node), node);
        let mut removal = kubelet_event("", "RemovingNode", &NODE.object(node), "");
        removal["source"] = json!({ "component": "node-controller" });
        removal["lastTimestamp"] = ago(1).into();
        let mut last = kubelet_event(node, "Killing", &POD.object("db"), "");
        last["lastTimestamp"] = ago(minutes_ago).into();
        cluster.create(&EVENT, [removal, last]);
    }
    assert_silent(&cluster.shell(), "off");
    let page = assert_alive(&cluster.shell(), "running", "wrote the Event Killing");
    assert_says(&page, &["running is Missing since", "Then: It is up Restart its kubelet."]);
}

#[test]
fn an_id_or_an_address_leads_to_the_new_name_unless_clones_share_it() {
    let cluster = cluster();
    let shell = cluster.shell();
    for (old, field, sign) in [("a", "nodeInfo", "machineID"), ("b", "addresses", "address")] {
        let down = not_ready(old, 1);
        let twin = |name: &str| {
            let mut node = machine(name);
            node["status"][field] = down["status"][field].clone();
            node
        };
        cluster.create_nodes([down.clone(), machine(&format!("{old}-stranger"))]);
        cluster.create_bound(disk_on(old, old), old);
        assert_silent(&shell, old);
        cluster.create_nodes([twin(&format!("{old}-new"))]);
        let page = assert_alive(&shell, old, &format!("The Ready Node {old}-new has the same {sign}"));
        // Any machine can be given the address, so the page does not say that it is this one.
        assert_eq!(page.contains(&format!("Then: It is now {old}-new")), sign == "machineID", "{page}");
        assert!(!page.contains("label"), "{page}");
        cluster.create_nodes([twin(&format!("{old}-clone"))]);
        assert_silent(&shell, old);
    }
}

#[test]
fn a_sign_counts_through_every_witness_and_the_path_is_shown() {
    let cluster = cluster();
    let mut down = not_ready("i-0abc", 1);
    down["metadata"]["labels"][HOSTNAME] = "rack1-u7".into();
    cluster.create_nodes([machine(LIVE), down]);
    cluster.create_bound(disk_on("first-name", "disk"), "data");
    cluster.patch(&CLAIM, "data", made_on("i-0abc"));
    assert_silent(&cluster.shell(), "first-name");
    cluster.create_nodes([machine("rack1-u7.lab")]);
    let path = "It may also be i-0abc, going by PersistentVolume disk. It may also be rack1-u7, going by a hostname.";
    assert_alive(&cluster.shell(), "first-name", path);
}

#[test]
fn a_vendors_replica_on_a_ready_node_is_a_hint() {
    let cluster = cluster().keep();
    let replica = resource("longhorn.io/v1beta2", "Replica", "replicas", Some("default"));
    cluster.install([&replica]);
    cluster.create_nodes([machine(LIVE)]);
    for (node, replica_on) in [("retired", LIVE), ("dead", "dead")] {
        let mut volume = network_volume(node);
        volume["spec"]["nodeAffinity"] = json!({ "required": where_label(HOSTNAME, &[node]) });
        cluster.create_bound(volume, node);
        let spec = json!({ "volumeName": node, "nodeID": replica_on });
        cluster.create(&replica, [replica.holding(&format!("{node}-r"), "spec", spec)]);
    }
    assert_silent(&cluster.shell(), "dead");
    assert_alive(&cluster.shell(), "retired", "on the Ready Node metal-01.lab.test, in Replica default/retired-r");
}

#[test]
fn a_disk_in_use_is_found_without_everywhere_and_under_another_volume_of_its_handle() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    let shell = cluster.shell();
    cluster.create_bound(disk_on("old-label", "disk"), "data");
    assert_silent(&shell, "old-label");
    cluster.create(&LEASE, [lease("i-0abc", 0, 3600)]);
    assert_alive(&shell, "old-label", "may be the hostname of i-0abc");
    cluster.delete(&LEASE, ["i-0abc"]);
    cluster.create(&POD, [on_node(pod("restoring", &["data"]), LIVE)]);
    assert_alive(&shell, "old-label", "Pod default/restoring is starting with");
    cluster.create_running([on_node(pod("db", &["data"]), LIVE)]);
    assert_alive(&shell, "old-label", "in use by Pod default/db on the Ready Node");

    let mut old = network_volume("old");
    old["spec"]["nodeAffinity"] = json!({ "required": where_label(HOSTNAME, &["gone"]) });
    let mut new = network_volume("new");
    new["spec"]["csi"] = old["spec"]["csi"].clone();
    cluster.create_bound(old, "old");
    cluster.create_bound(new, "new");
    assert_silent(&shell, "gone");
    cluster.create(&ATTACHMENT, [attachment("new", LIVE)]);
    assert_alive(&shell, "gone", "PersistentVolume old is attached to the Ready Node");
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
        let first = format!("{name}-1");
        let second = format!("{name}-2");
        cluster.create_bound(local_volume(&first, where_label(key, &[in_use])), &first);
        cluster.create_bound(disk_on(waiting, &second), &second);
        cluster.create(&POD, [pod(&second, &[&second])]);
        assert_silent(&cluster.shell(), waiting);
        cluster.create_running([on_node(pod(&first, &[&first]), LIVE)]);
        assert_alive(&cluster.shell(), waiting, "is in use by");
    }
}

#[test]
fn a_ready_node_that_goes_by_the_name_under_any_label_or_dns_suffix_may_be_the_machine() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    cluster.create(&VOLUME, [local_volume("by-id", where_label(NODE_ID, &["other"]))]);
    for (old, new, labels, why) in [
        ("a.lab", "a.lan", json!({}), "The Ready Node a.lan has a similar name"),
        ("b.lab", "i-1", json!({ HOSTNAME: "B.lan" }), "Node i-1 has the label kubernetes.io/hostname=B.lan"),
        ("c", "i-2", json!({ NODE_ID: "c" }), "Node i-2 has the label openebs.io/nodeid=c"),
    ] {
        cluster.create(&VOLUME, [disk_on(old, old)]);
        assert_silent(&cluster.shell(), old);
        cluster.create_nodes([NODE.with(new, json!({ "labels": labels }))]);
        assert_alive(&cluster.shell(), old, why);
    }
}

#[test]
fn a_disk_that_was_made_on_the_node_speaks_for_it_whatever_its_selector_says() {
    let cluster = cluster();
    cluster.create_nodes([NODE.with(LIVE, json!({ "labels": { HOSTNAME: "live", NODE_ID: "disk-7", "zone": "z" } }))]);
    cluster.create_bound(local_volume("reached", where_label(NODE_ID, &["disk-7"])), "reached");
    cluster.create_bound(disk_on("old-hostname", "used"), "used");
    cluster.create_running([on_node(pod("db", &["used"]), LIVE)]);
    let csi = |handle: &str| json!({ "driver": "example.com", "volumeHandle": handle });
    for (name, key, value, source, fields) in [
        ("zonal", "zone", "z", "csi", csi("1")),
        ("lvm", HOSTNAME, "live", "csi", csi("2")),
        ("share", "zone", "y", "nfs", json!({ "server": "nas", "path": "/" })),
        ("flex", HOSTNAME, "old", "flexVolume", json!({ "driver": "example/lvm" })),
    ] {
        let mut volume = local_volume(name, where_label(key, &[value]));
        volume["spec"]["local"] = json!(null);
        volume["spec"][source] = fields;
        cluster.create_bound(volume, name);
        cluster.create_running([on_node(pod(name, &[name]), LIVE)]);
    }
    let shell = cluster.shell();
    for (node, claim, speaks) in [
        ("a", "reached", true),
        ("b", "used", true),
        ("c", "zonal", false),
        ("d", "lvm", true),
        ("e", "share", false),
        ("f", "flex", true),
    ] {
        cluster.create(&VOLUME, [disk_on(node, node)]);
        assert_silent(&shell, node);
        cluster.patch(&CLAIM, claim, made_on(node));
        assert_eq!(page(&shell, node).contains(GIVE_UP), !speaks, "{claim}");
    }
}
