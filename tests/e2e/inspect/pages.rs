//! The page for a node.

use super::{
    LIVE, assert_says, cluster, commands, incident, items, let_the_clock_tick, overview, page, run_line, words,
};
use crate::{
    prelude::*,
    support::{terminal::Terminal, workloads::*},
};

#[test]
fn the_page_puts_each_cause_under_what_it_blocks_and_fits_the_terminal() {
    let cluster = incident();
    let page = cluster.shell().run("inspect metal-07").exits(0).stdout;
    let titles = Vec::from_iter(page.lines().filter(|line| line.len() < 15 && line.starts_with(char::is_uppercase)));
    assert_eq!(titles, ["Blocked", "Stranded", "Terminating", "Needs review"]);
    assert_says(
        &words(&page),
        &[
            "needs claim data-kafka-6, on volume local-07 (100Gi, Retain), which only this node can reach",
            "attaches PersistentVolume disk-1, of PersistentVolumeClaim default/data-db-0, used by Pod default/db-0",
            "waits on finalizers: example.com/drain",
            "Orphaned, and harmless: 1 (NodeResourceTopology)",
            "Not searched: other kinds",
        ],
    );
    for columns in [80, 60] {
        let screen = Terminal::script(&cluster.shell(), "kubectl-nrt-gc inspect metal-07", columns).agree_and_finish();
        let prose = screen.lines().map(|line| line.rsplit("\x1b[2K").next().unwrap().trim_end());
        assert!(prose.filter(|line| !line.contains("kubectl ")).all(|line| line.len() <= columns.into()), "{screen}");
    }
}

#[test]
fn the_usual_incident_fits_one_screen_and_ends_on_what_to_do() {
    let cluster = cluster();
    cluster.create_nodes([machine("a"), machine("b"), not_ready("dead", 6)]);
    for (ordinal, node) in ["a", "b", "dead"].into_iter().enumerate() {
        let claim = format!("data-kafka-{ordinal}");
        cluster.create_bound(disk_on(node, &format!("local-{ordinal}")), &claim);
        cluster.create_running([made_by(
            on_node(pod(&format!("kafka-{ordinal}"), &[&claim]), node),
            "StatefulSet",
            "kafka",
        )]);
    }
    cluster.evict("kafka-2");
    let shell = cluster.shell();
    let page = shell.run("inspect dead").exits(0).stdout;
    assert!(page.lines().count() < 24, "{page}");
    let (_, choices) = page.split_once("no answer does not mean off").unwrap();
    let order = ["It is up", "It is off for now", "Its disks are elsewhere", "Its disks are gone"];
    assert!(order.map(|choice| choices.find(choice).unwrap()).is_sorted(), "{page}");
    // The Pod has 30 s to stop, so its deletionTimestamp is still to come.
    assert_says(
        &words(&page),
        &["(6m", "in context \"throwaway\"", "Terminating for ", "2 of 3 replicas keep their data"],
    );

    for args in ["pod/kafka-2", "pvc/data-kafka-2 -n default"] {
        assert!(super::page(&shell, args).starts_with("dead is NotReady"), "{args}");
    }
    let report = shell.run("inspect dead -o json").json();
    let pod = &report["items"][2];
    assert_eq!(pod["workload"], json!({ "kind": "StatefulSet", "name": "kafka", "replicas": 3, "intact": 2 }));
    let claim =
        json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": "default", "name": "data-kafka-2" });
    let volume = json!({ "apiVersion": "v1", "kind": "PersistentVolume", "namespace": null, "name": "local-2" });
    assert_eq!(pod["causes"], json!([claim, volume]));
    assert_eq!([&report["items"][0]["capacity"], &report["items"][0]["reclaimPolicy"]], ["100Gi", "Retain"]);
    let node = &report["summary"]["nodes"][0];
    assert_eq!(node["since"], cluster.get(&NODE, "dead")["status"]["conditions"][0]["lastTransitionTime"]);
    assert_eq!([&node["atRisk"], &node["terminating"], &node["signsOfLife"]], [&json!(2), &json!(1), &json!([])]);
}

#[test]
fn a_pod_that_no_node_holds_up_gets_the_schedulers_reason() {
    let cluster = incident();
    cluster.create(&POD, [pod("large", &[])]);
    let refusal = json!({ "type": "PodScheduled", "status": "False", "message": "1 Insufficient cpu." });
    cluster.set_status(&POD, "large", json!({ "conditions": [refusal] }));
    let shell = cluster.shell();
    assert_says(
        &page(&shell, "pod/large"),
        &["No node in trouble holds up", "The scheduler says: 1 Insufficient cpu."],
    );
    assert_says(&page(&shell, "pvc/data-kafka-0"), &["kafka-0 is Running on the Ready Node metal-01"]);
    shell.run("inspect pod/large -n kube-system").exits(1).says("found no Pod large in the namespace kube-system");
    shell.run("inspect deployment/web").exits(2).says("pod/NAME");

    let mut config: Value = serde_json::from_str(&shell.read("kubeconfig")).unwrap();
    config["contexts"][0]["context"]["namespace"] = "kube-public".into();
    shell.write("kubeconfig", config.to_string());
    shell.run("inspect pod/large").exits(1).says("in the namespace kube-public");
}

#[test]
fn every_replica_being_lost_is_said_loudly() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE)]);
    cluster.create(&STATEFUL_SET, [workload(&STATEFUL_SET, "db", json!({ "replicas": 3 }))]);
    // The last claim is left from a scale-down, and the set makes no other Pod while its first waits.
    for (ordinal, node) in ["r1", "r2", "r3", "metal-01"].into_iter().enumerate() {
        cluster.create_bound(disk_on(node, node), &format!("data-db-{ordinal}"));
    }
    cluster.create(&POD, [made_by(pod("db-0", &["data-db-0"]), "StatefulSet", "db")]);
    assert_says(&page(&cluster.shell(), "r1"), &["NO REPLICA keeps its data: 0 of 3"]);
    cluster.delete(&STATEFUL_SET, ["db"]);
    assert_says(&page(&cluster.shell(), "r1"), &["NO REPLICA keeps its data: 0 of 3"]);
}

#[test]
fn a_template_that_pins_its_pod_is_named_with_its_deployment() {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE), not_ready("down", 1)]);
    for (name, pin) in [
        ("osd", json!({ "nodeSelector": { HOSTNAME: "down" } })),
        ("cache", json!({ "nodeName": "down" })),
        ("web", json!({})),
    ] {
        let set = format!("{name}-5d8");
        let mut pod = made_by(on_node(pod(name, &[]), "down"), "ReplicaSet", &set);
        pod["spec"]["nodeSelector"] = pin["nodeSelector"].clone();
        pod["spec"]["volumes"] = json!([{ "name": "data", "hostPath": { "path": "/var/lib/rook" } }]);
        cluster.create_running([pod]);
        let set = workload(&REPLICA_SET, &set, json!({ "template": { "spec": pin } }));
        cluster.create(&REPLICA_SET, [made_by(set, "Deployment", name)]);
    }
    let shell = cluster.shell();
    assert_eq!(items(&shell.run("inspect -o json")), ["Pod/cache=Blocked", "Pod/osd=Blocked"]);
    let texts = [
        "Deployment cache nodeName in its template pins it to only this node",
        "Deployment osd its node selector or affinity pins it to only this node",
        "/var/lib/rook stays behind",
        "evicting its Pods at",
    ];
    assert_says(&page(&shell, "down"), &texts);
}

#[test]
fn a_nodes_page_says_what_deleting_it_would_set_off_and_does_not_advise_that() {
    let cluster = cluster();
    let mut lvm = not_ready("lvm", 30);
    lvm["metadata"]["finalizers"] = json!(["topolvm.io/node", "example.com/x"]);
    let mut master = not_ready("master", 30);
    master["metadata"]["labels"]["node-role.kubernetes.io/control-plane"] = "".into();
    let mut held = machine("held");
    held["metadata"]["finalizers"] = json!(["karpenter.sh/termination"]);
    cluster.create_nodes([machine(LIVE), not_ready("plain", 30), lvm, master, held]);
    cluster.delete(&NODE, ["held"]);
    let shell = cluster.shell();
    assert_says(
        &page(&shell, "lvm"),
        &["topolvm.io/node, which deletes the TopoLVM claims", "example.com/x, which is not known"],
    );
    assert_says(&page(&shell, "master"), &["leaves its member there"]);
    assert_says(&page(&shell, "held"), &["held is Terminating", "terminates the machine"]);
    assert!(!page(&shell, "plain").to_lowercase().contains("delet"));
    assert!(!page(&shell, "lvm master").contains("delete the Node"));
}

#[test]
fn an_attachment_holds_a_pod_up_only_if_its_node_will_not_let_go() {
    let cluster = cluster();
    cluster.create(&ATTACHMENT, [attachment("old", "rebuilt")]);
    let_the_clock_tick();
    cluster.create_nodes([machine(LIVE), machine("rebuilt"), machine("third")]);
    cluster.create(&ATTACHMENT, [attachment("new", "rebuilt"), attachment("busy", LIVE)]);
    for name in ["old", "new", "busy"] {
        cluster.create_bound(network_volume(name), name);
        cluster.create(&POD, [on_node(pod(name, &[name]), "third")]);
    }
    let shell = cluster.shell();
    assert_eq!(overview(&shell), ["rebuilt Rebuilt 1 0 0 0 0"]);
    assert_says(&page(&shell, "rebuilt"), &["younger than VolumeAttachment old", "Pod default/old: cannot start"]);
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
    assert_eq!(commands(&page).len(), 3, "{page}");
    for command in commands(&page) {
        let arguments = run_line(&shell, command).exits(0).stdout;
        assert!(arguments.contains(r#"a'b"$(touch ran)"#), "{arguments}");
        assert!(!shell.path("ran").exists() && !arguments.contains("--as"), "{command}");
    }
}

#[test]
fn a_pods_page_counts_its_neighbours_and_names_a_cordon() {
    let cluster = cluster();
    let mut down = not_ready("down", 30);
    down["spec"]["taints"] = json!([{ "key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule" }]);
    cluster.create_nodes([down]);
    cluster.create_stateful_set("db", &vec!["down".to_owned(); 4]);
    let shell = cluster.shell();
    let of_pod = page(&shell, "pod/db-1");
    assert_says(&of_pod, &["Pod default/db-1", "3 other Pods", "It is cordoned"]);
    assert!(!of_pod.contains("default/db-2"), "{of_pod}");
    assert_says(&page(&shell, "pod/db-1 down"), &["Pod default/db-1", "Pod default/db-2"]);
    shell.run("inspect pod db-1").exits(0).says("write pod/NAME");
}
