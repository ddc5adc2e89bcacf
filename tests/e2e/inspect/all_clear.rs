//! Trouble that is easy to miss. Each case has a healthy neighbour, which must not be shown.

use super::{assert_says, cluster, items, let_the_clock_tick, overview, page, summary};
use crate::{
    prelude::*,
    support::{proxy::Seen, workloads::*},
};

const LVM_KEY: &str = "topology.topolvm.io/node";

fn found(cluster: &Cluster) -> Vec<String> {
    items(&cluster.shell().run("inspect -o json").exits(0))
}

#[test]
fn a_node_is_not_ready_at_once() {
    let cluster = cluster();
    cluster.create_nodes([machine("a"), machine("b"), not_ready("c", 0), not_ready("d", 3)]);
    assert_eq!(overview(&cluster.shell()), ["c NotReady 0 0 0 0 0", "d NotReady 0 0 0 0 0"]);
}

#[test]
fn a_pod_that_hangs_is_blocked_unless_something_replaces_it() {
    let cluster = cluster();
    cluster.create_nodes([machine("up"), not_ready("down", 6)]);
    cluster.create_bound(disk_on("down", "disk"), "data-db-0");
    for (job, policy) in [("patient", "Failed"), ("eager", "TerminatingOrFailed")] {
        cluster.create(&JOB, [workload(&JOB, job, json!({ "podReplacementPolicy": policy }))]);
    }
    cluster.create_running([made_by(on_node(pod("db-0", &["data-db-0"]), "down"), "StatefulSet", "db")]);
    cluster.evict("db-0");
    for (name, kind) in [("patient", "Job"), ("eager", "Job"), ("web", "ReplicaSet"), ("agent", "DaemonSet")] {
        cluster.create_running([made_by(on_node(pod(name, &[]), "down"), kind, name)]);
        cluster.evict(name);
    }
    let mut stubborn = made_by(on_node(pod("stubborn", &[]), "down"), "ReplicaSet", "stubborn");
    stubborn["spec"]["tolerations"] = json!([{ "operator": "Exists" }]);
    let healthy = made_by(on_node(pod("db-1", &[]), "up"), "StatefulSet", "db");
    cluster.create_running([stubborn, healthy, on_node(pod("bare", &[]), "down"), on_node(pod("done", &[]), "down")]);
    cluster.set_status(&POD, "done", json!({ "phase": "Succeeded" }));

    assert_eq!(
        found(&cluster),
        ["Pod/bare=Blocked", "Pod/db-0=Blocked", "Pod/patient=Blocked", "Pod/stubborn=Blocked"]
    );
    assert_eq!(overview(&cluster.shell()), ["down NotReady 4 0 2 0 0"]);
    cluster.shell().run("inspect --fail-on Terminating").exits(3);
    assert_says(
        &page(&cluster.shell(), "down"),
        &["makes no new one until it is gone needs claim data-db-0, on volume disk"],
    );
}

#[test]
fn a_pod_that_waits_for_the_volume_or_the_label_of_a_node_that_is_down_is_blocked() {
    let cluster = cluster();
    let mut down = not_ready("down", 1);
    down["metadata"]["labels"]["gpu"] = "big".into();
    cluster.create_nodes([machine("up"), down]);
    for node in ["up", "down"] {
        cluster.create_bound(disk_on(node, node), node);
        cluster.create(&POD, [pod(node, &[node])]);
    }
    for size in ["big", "none"] {
        let mut pod = pod(size, &[]);
        pod["spec"]["nodeSelector"] = json!({ "gpu": size });
        cluster.create(&POD, [pod]);
    }
    assert_eq!(found(&cluster), ["Pod/big=Blocked", "Pod/down=Blocked"]);
    cluster.shell().run("inspect --fail-on Blocked").exits(3);
}

#[test]
fn a_device_that_stays_allocated_blocks_the_pod_that_shares_it() {
    let cluster = cluster();
    cluster.create_nodes([machine("up"), not_ready("down", 1)]);
    let proxy = Proxy::start(&cluster);
    // Older servers have no ResourceClaims, and drop a Pod's reference to one, so the proxy supplies both.
    let device = |node: &str| {
        let term = json!({ "matchFields": [{ "key": "metadata.name", "operator": "In", "values": [node] }] });
        let status = json!({ "allocation": { "nodeSelector": { "nodeSelectorTerms": [term] } } });
        json!({ "metadata": { "namespace": "default", "name": format!("gpu-{node}") }, "status": status })
    };
    let waiting = |node: &str| {
        let spec = json!({ "resourceClaims": [{ "name": "gpu", "resourceClaimName": format!("gpu-{node}") }] });
        json!({ "metadata": { "namespace": "default", "name": node }, "spec": spec })
    };
    let list = |items: [Value; 2]| json!({ "kind": "List", "metadata": {}, "items": items }).to_string();
    let devices = list(["up", "down"].map(device));
    let pods = list(["up", "down"].map(waiting));
    let script = |devices: Action| {
        let pods = pods.clone();
        move |seen: &Seen| match seen.uri.split('?').next().unwrap() {
            path if path.ends_with("/resourceclaims") => devices.clone(),
            "/api/v1/pods" if seen.uri.contains("Pending") => Action::Reply(200, pods.clone()),
            _ => Action::Pass,
        }
    };
    proxy.script(script(Action::Reply(200, devices)));
    assert_eq!(overview(&proxy.shell), ["down NotReady 1 0 0 0 0"]);
    assert_says(&page(&proxy.shell, "down"), &["needs ResourceClaim gpu-down"]);
    proxy.script(script(Action::status(403, "Forbidden")));
    proxy.shell.run("inspect").exits(1).says("resourceclaims");
}

#[test]
fn a_node_that_is_back_without_its_disk_is_rebuilt() {
    let cluster = cluster();
    let nodes = ["intact", "starting", "wiped"];
    for node in nodes {
        cluster.create_bound(disk_on(node, node), node);
    }
    let_the_clock_tick();
    cluster.create_nodes(nodes.map(machine));
    cluster.create_running([on_node(pod("intact", &["intact"]), "intact")]);
    cluster.create(&POD, ["starting", "wiped"].map(|node| on_node(pod(node, &[node]), node)));
    cluster.fail_to_mount("intact", "intact");
    cluster.fail_to_mount("starting", "a-config-map");
    cluster.fail_to_mount("wiped", "wiped");

    let shell = cluster.shell();
    assert_eq!(overview(&shell), ["wiped Rebuilt 1 0 0 0 0"]);
    assert_says(
        &page(&shell, "wiped"),
        &["younger than PersistentVolume wiped", "path does not exist", "The data is gone"],
    );
    assert_eq!(summary(&shell, "intact")["state"], "Ready");
}

#[test]
fn a_ready_node_that_lacks_a_label_or_still_has_the_taint_blocks_its_pod() {
    let cluster = cluster();
    let labelled = |name: &str| {
        let mut node = machine(name);
        node["metadata"]["labels"][LVM_KEY] = name.into();
        node
    };
    let mut tainted = labelled("tainted");
    tainted["spec"]["taints"] = json!([{ "key": OUT_OF_SERVICE, "value": "nodeshutdown", "effect": "NoExecute" }]);
    cluster.create_nodes([labelled("fine"), machine("bare"), tainted]);
    for node in ["fine", "bare", "tainted"] {
        cluster.create_bound(local_volume(node, where_label(LVM_KEY, &[node])), node);
        cluster.create(&POD, [pod(node, &[node])]);
    }
    let shell = cluster.shell();
    assert_eq!(overview(&shell), ["bare Ready 1 0 0 0 0", "tainted Ready 1 0 0 0 0"]);
    let page_of_bare = page(&shell, "bare");
    assert_says(&page_of_bare, &["lacks the label topology.topolvm.io/node=bare"]);
    assert!(!page_of_bare.contains("no sign of trouble") && !page_of_bare.contains("kubectl"), "{page_of_bare}");
    assert_says(
        &page(&shell, "pod/tainted"),
        &["but the Node tainted has the taint node.kubernetes.io/out-of-service"],
    );

    // Pasted during a later outage, the command must leave the fence up.
    let lift = summary(&shell, "tainted")["remedies"][0]["command"].as_str().unwrap().to_owned();
    cluster.set_status(&NODE, "tainted", not_ready("tainted", 1)["status"].take());
    super::run_line(&shell, &lift).exits(1);
    assert_says(&page(&shell, "tainted"), &["It has the taint node.kubernetes.io/out-of-service"]);
    cluster.set_status(&NODE, "tainted", machine("tainted")["status"].take());
    super::run_line(&shell, &lift).exits(0);
    assert_eq!(overview(&shell), ["bare Ready 1 0 0 0 0"]);
}

#[test]
fn a_lost_claim_is_stranded_and_blocks_its_pod() {
    let cluster = cluster();
    cluster.create_nodes([machine("up")]);
    for name in ["lost", "fine"] {
        cluster.create_bound(network_volume(name), name);
        cluster.patch(&CLAIM, name, json!({ "metadata": { "annotations": { SELECTED_NODE: "gone" } } }));
        cluster.create(&POD, [pod(name, &[name])]);
    }
    cluster.patch(&VOLUME, "lost", json!({ "metadata": { "finalizers": null } }));
    cluster.delete(&VOLUME, ["lost"]);
    cluster.set_status(&CLAIM, "lost", json!({ "phase": "Lost" }));
    assert_eq!(found(&cluster), ["PersistentVolumeClaim/lost=Stranded", "Pod/lost=Blocked"]);
}

#[test]
fn a_volume_that_names_its_node_by_a_field_or_by_an_opaque_id_is_stranded() {
    let cluster = cluster();
    cluster.create_nodes([machine("up")]);
    for node in ["up", "gone"] {
        let term = json!({ "matchFields": [{ "key": "metadata.name", "operator": "In", "values": [node] }] });
        cluster.create_bound(local_volume(node, json!({ "nodeSelectorTerms": [term] })), node);
        cluster.create(&POD, [on_node(pod(node, &[node]), "up")]);
    }
    assert_eq!(
        found(&cluster),
        ["PersistentVolume/gone=Stranded", "PersistentVolumeClaim/gone=Stranded", "Pod/gone=Blocked"]
    );

    cluster.create_bound(local_volume("by-id", where_label("example.com/id", &["8f3a"])), "by-id");
    cluster.patch(&CLAIM, "by-id", json!({ "metadata": { "annotations": { SELECTED_NODE: "other" } } }));
    cluster.create(&POD, [pod("by-id", &["by-id"])]);
    assert_eq!(overview(&cluster.shell()), ["gone Missing 1 2 0 0 0", "other Missing 1 2 0 0 0"]);
}

#[test]
fn constraints_that_meet_only_in_a_missing_node_block_the_pod_and_strand_nothing() {
    let cluster = cluster();
    cluster.create_nodes([machine("b"), machine("c")]);
    cluster.create_bound(local_volume("disk", where_label(HOSTNAME, &["gone", "b"])), "data");
    for other in ["b", "c"] {
        let mut pod = pod(other, &["data"]);
        let required =
            json!({ "requiredDuringSchedulingIgnoredDuringExecution": where_label(HOSTNAME, &["gone", other]) });
        pod["spec"]["affinity"] = json!({ "nodeAffinity": required });
        cluster.create(&POD, [pod]);
    }
    assert_eq!(found(&cluster), ["Pod/c=Blocked"]);
    assert_eq!(overview(&cluster.shell()), ["gone Missing 1 0 0 0 0"]);
}
