//! The states that a machine in trouble gets into, what Kubernetes shows in each, and what becomes of the data.

use crate::prelude::*;

/// The reasons of the Events that meet `wanted`.
fn event_reasons(cluster: &Cluster, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    cluster.items(&EVENT).into_iter().filter(wanted).map(|event| event["reason"].clone()).collect()
}

/// Runs `inspect` at once, and checks its page.
#[track_caller]
fn assert_page(cluster: &Cluster, args: &str, texts: &[&str]) -> String {
    let output = cluster.shell().run(&format!("inspect {args}")).exits(0);
    let page = Vec::from_iter(output.stdout.split_whitespace()).join(" ");
    for text in texts {
        assert!(page.contains(text), "no {text:?} in:\n{}", output.stdout);
    }
    page
}

fn is_terminating(pod: &Value) -> bool {
    !pod["metadata"]["deletionTimestamp"].is_null()
}

fn is_unschedulable(pod: &Value) -> bool {
    condition(pod, "PodScheduled")["reason"] == "Unschedulable"
}

#[test]
fn not_ready_with_a_hanging_pod() {
    Cluster::run(|cluster| {
        let [mut dead, other] = cluster.boot(["dead", "other"]);
        let db = Journal::start(cluster, "db", &dead);
        assert_eq!(assert_page(cluster, "", &[]), "");
        assert_page(cluster, "dead", &["dead is Ready", "At risk", "db-on-dead"]);
        dead.cut_power();
        let written = db.lines(&dead);

        let node = cluster.until_not_ready("dead");
        assert_eq!(condition(&node, "Ready")["status"], "Unknown");
        assert_page(cluster, "--no-headers", &["dead NotReady 1 0"]);
        let pod = cluster.until(&POD, &db.pod(), "is evicted", is_terminating);
        assert_eq!(pod["status"]["phase"], "Running");
        assert_eq!(condition(&pod, "DisruptionTarget")["reason"], "DeletionByTaintManager");
        assert_eq!(cluster.names(&POD), [db.pod()], "no Pod takes its place, so none is Pending");
        assert_eq!(cluster.get(&CLAIM, &db.claim())["status"]["phase"], "Bound");

        let hanging = "StatefulSet db makes no new one until it is gone needs claim data-db-0, on volume db-on-dead";
        assert_page(
            cluster,
            "pod/db-0",
            &["dead is NotReady", "Terminating for", hanging, "NO REPLICA", "It is off for now"],
        );

        dead.boot();
        db.until_running_on(&dead);
        assert_ne!(cluster.get(&POD, &db.pod())["metadata"]["uid"], pod["metadata"]["uid"]);
        assert!(db.is_whole(&dead, &written));
        assert!(!db.had_two_writers(&[&dead, &other]));
        assert_eq!(assert_page(cluster, "", &[]), "");
    });
}

#[test]
fn deleted_under_a_running_kubelet() {
    Cluster::run(|cluster| {
        let [deleted, other] = cluster.boot(["deleted", "other"]);
        let db = Journal::start(cluster, "db", &deleted);
        cluster.delete(&NODE, ["deleted"]);
        cluster.until_gone(&LEASE, "deleted");
        db.until_written_on(&deleted);
        assert_page(
            cluster,
            "deleted",
            &["deleted is Missing", "still bound to this node", "Then: It is up Restart its kubelet"],
        );

        let pod = cluster.until(&POD, &db.pod(), "is replaced, and waits", is_unschedulable);
        assert!(condition(&pod, "PodScheduled")["message"].as_str().unwrap().contains("node affinity"), "{pod}");
        assert_eq!(cluster.names(&NODE), ["other"], "a running kubelet does not register again");
        assert_eq!(cluster.names(&LEASE), ["other"]);
        let of_node = event_reasons(cluster, |event| event["involvedObject"]["name"] == "deleted");
        assert!(of_node.contains(&json!("RemovingNode")), "{of_node:?}");

        eventually("the kubelet has stopped the Pod that was taken from it", || !deleted.has_containers());
        let page = assert_page(cluster, "deleted", &["Pending for", "after the Node was removed", "Then: It is up"]);
        assert!(!page.contains("Its disks are gone"), "{page}");
        let written = db.lines(&deleted);
        deleted.restart_kubelet();
        deleted.until_ready();
        db.until_running_on(&deleted);
        assert!(db.is_whole(&deleted, &written));
        assert!(!db.had_two_writers(&[&deleted, &other]));
    });
}

#[test]
fn back_under_a_new_name() {
    Cluster::run(|cluster| {
        let [mut machine, _other] = cluster.boot(["old", "other"]);
        let db = Journal::start(cluster, "db", &machine);
        machine.cut_power();
        let written = db.lines(&machine);
        machine.boot_as("new");

        let old = cluster.until_not_ready("old");
        let new = cluster.get(&NODE, "new");
        let other = cluster.get(&NODE, "other");
        for id in ["/status/nodeInfo/machineID", "/status/addresses/0/address"] {
            assert_eq!(old.pointer(id).unwrap(), new.pointer(id).unwrap());
            assert_ne!(old.pointer(id), other.pointer(id));
        }
        assert_eq!(old["status"]["nodeInfo"]["systemUUID"], new["status"]["nodeInfo"]["systemUUID"]);
        assert_eq!(new["metadata"]["labels"][HOSTNAME], "new");
        let pod = cluster.until(&POD, &db.pod(), "is evicted", is_terminating);
        assert_eq!(pod["spec"]["nodeName"], "old");
        assert_eq!(db.lines(&machine), written, "the data is there, and nothing writes to it");
        let page = assert_page(cluster, "old", &["The Ready Node new has the same machineID", "Then: It is now new"]);
        assert!(!page.contains("Its disks are gone"), "{page}");
    });
}

#[test]
fn back_with_an_empty_disk() {
    Cluster::run(|cluster| {
        let [mut wiped, _other] = cluster.boot(["wiped", "other"]);
        let db = Journal::start(cluster, "db", &wiped);
        wiped.cut_power();
        wiped.wipe_disk();
        cluster.until(&POD, &db.pod(), "is evicted", is_terminating);
        cluster.delete(&NODE, ["wiped"]);
        wiped.boot();

        let pod = cluster.until(&POD, &db.pod(), "is replaced, and cannot start", |pod| {
            let container = &pod["status"]["containerStatuses"][0];
            container["state"]["waiting"]["reason"] == "ContainerCreating" && !is_terminating(pod)
        });
        assert_eq!(pod["status"]["phase"], "Pending");
        assert_eq!(pod["spec"]["nodeName"], "wiped");
        eventually("the kubelet tells why", || {
            let reasons = event_reasons(cluster, |event| event["involvedObject"]["uid"] == pod["metadata"]["uid"]);
            reasons.contains(&json!("FailedMount"))
        });
        assert_eq!(cluster.get(&CLAIM, &db.claim())["status"]["phase"], "Bound");
        assert_page(cluster, "--no-headers", &["wiped Rebuilt 1 0"]);
        assert_page(
            cluster,
            "wiped",
            &["younger than PersistentVolume db-on-wiped", "does not exist", "The data is gone"],
        );
    });
}

#[test]
fn back_with_an_empty_disk_before_its_pod_is_evicted() {
    Cluster::run(|cluster| {
        let [mut wiped] = cluster.boot(["wiped"]);
        let db = Journal::start(cluster, "db", &wiped);
        wiped.cut_power();
        wiped.wipe_disk();
        wiped.boot();

        let pod = cluster.until(&POD, &db.pod(), "has no sandbox", |pod| {
            condition(pod, "PodReadyToStartContainers")["status"] == "False"
        });
        assert_eq!(pod["status"]["phase"], "Running", "so a list of the Pending Pods does not have it");
        eventually("the kubelet tells why", || event_reasons(cluster, |_| true).contains(&json!("FailedMount")));
        assert_page(cluster, "--no-headers", &["wiped Ready 1 0"]);
    });
}

#[test]
fn cut_off_and_still_writing_beside_a_forced_replacement() {
    Cluster::run(|cluster| {
        let [cut_off, other] = cluster.boot(["cut-off", "other"]);
        let db = Journal::start(cluster, "db", &cut_off);
        db.add_volume(&other);
        cut_off.cut_network();
        cluster.until(&POD, &db.pod(), "is evicted", is_terminating);
        db.until_written_on(&cut_off);
        assert!(!db.had_two_writers(&[&cut_off, &other]));

        // The StatefulSet must not find the old claim, so it has no Pod until that has gone.
        let shell = cluster.shell();
        shell.kubectl("scale statefulset db --replicas=0").exits(0);
        shell.kubectl(&format!("delete pod/{} pvc/{} --force", db.pod(), db.claim())).exits(0);
        shell.kubectl("scale statefulset db --replicas=1").exits(0);
        db.until_running_on(&other);
        assert!(db.had_two_writers(&[&cut_off, &other]));
        assert!(!db.is_whole(&other, &db.lines(&cut_off)));
    });
}
