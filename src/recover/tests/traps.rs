//! What provisioners and controllers do that could lose data or leave a Pod stuck.

use super::prelude::*;
use crate::diagnosis::objects::MOVED_FROM;

fn fail_to_mount(incident: &Incident, pod: &str, volume: &str) {
    let event = json!({
        "reason": "FailedMount",
        "message": format!("MountVolume.NewMounter initialization failed for volume \"{volume}\""),
        "source": { "component": "kubelet", "host": incident.get(PODS, pod)["spec"]["nodeName"] },
        "involvedObject": { "name": pod, "uid": incident.uid(PODS, pod) },
    });
    incident.server.put(EVENTS, pod, event);
}

#[tokio::test(start_paused = true)]
async fn the_stand_in_provisioner_harms_what_is_deleted_by_hand() {
    let incident = Incident::usual(Loss::Missing);
    incident.server.remove(CLAIMS, "uploads");
    incident.server.remove(VOLUMES, "dead-data-db-0");
    incident.server.remove(VOLUMES, "dead-free");
    incident.boot_as("dead");
    incident.settle();
    incident.server.put(CLAIMS, "stranger", claim(None));
    incident.settle();
    assert_eq!(incident.harm(), ["uploads is erased", "data-db-0 is given to another claim"]);
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_does_not_know_its_claims_uid_is_not_bound_to_the_next() {
    let incident = one_disk(Loss::Missing);
    incident.patch(VOLUMES, "dead-data-db-0", json!({ "spec": { "claimRef": { "uid": null } } }));
    incident.recover("dead --disks-lost").await.exits(Done);
    assert_eq!(incident.end_state().await["pods/db-0"], r#""live" "Running""#);
}

#[tokio::test(start_paused = true)]
async fn a_twin_is_reserved_and_one_with_a_claim_holds_the_move_back() {
    let incident = one_disk(Loss::NotReady);
    incident.boot_as("new");
    incident.settle();
    let account = incident.recover("dead --moved-to new --dry-run").await;
    assert_eq!(account.steps()[1], "Reserve PersistentVolume/new-data-db-0 WouldDo");
    incident.server.put(CLAIMS, "stranger", claim(None));
    incident.settle();
    assert_refused(&incident, "dead --moved-to new", "new-data-db-0 is the same path").await;
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_is_published_during_the_move_is_reserved_too() {
    let incident = one_disk(Loss::NotReady);
    incident.server.put(NODES, "new", node("new", "booting", true));
    let server = incident.server.clone();
    incident.server.script(move |seen| {
        if !seen.is("delete", VOLUMES) {
            return Fault::None;
        }
        patch_on(&server, NODES, "new", &json!({ "status": { "nodeInfo": { "machineID": "dead" } } }));
        Fault::Slow(secs(1) / 2)
    });
    let account = incident.recover("dead --moved-to new").await.exits(Done);
    assert!(account.steps().contains(&"Reserve PersistentVolume/new-data-db-0 Done".into()), "{:?}", account.steps());
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_could_start_empty_moves_only_on_a_witness_or_by_name() {
    let sources =
        [("hostPath", json!({ "path": "/mnt/data" })), ("csi", json!({ "driver": "lvm", "volumeHandle": "a" }))];
    for (source, value) in sources {
        let stage = || {
            let incident = one_disk(Loss::NotReady);
            incident.patch(VOLUMES, "dead-data-db-0", json!({ "spec": { "local": null, source: value } }));
            incident
        };
        let incident = stage();
        incident.add_disk("other", json!({}));
        for _ in 0..2 {
            incident.recover("dead --moved-to live").await.holds_back("Nothing shows that the machine is now live");
        }
        assert_eq!(node_of(&incident.get(VOLUMES, "dead-other")), Some("live"));
        incident.recover("dead --disks-lost").await.holds_back("was moved from it");
        incident.recover("dead --moved-to live --claim default/data-db-0").await.exits(Done);

        let incident = stage();
        incident.server.put(NODES, "new", node("new", "dead", true));
        assert_refused(&incident, "dead --moved-to live", "seems to be new now").await;
        assert_refused(&incident, "dead --moved-to NEW", "No Ready Node is called NEW").await;
        incident.recover("dead --moved-to new").await.exits(Done);
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_rewrites_what_names_the_node_and_nothing_else() {
    const KEY: &str = "topology.topolvm.io/node";
    let incident = one_disk(Loss::NotReady);
    incident.patch(NODES, "dead", json!({ "metadata": { "labels": { KEY: "dead" } } }));
    let metadata = json!({
        "labels": { HOSTNAME: "dead", "app": "dead" },
        "annotations": {
            "local.path.provisioner/selected-node": "dead",
            PROVISIONED_BY: "local-volume-provisioner-dead-0f8c1a52-7d1e-4c0b-9a55-3d1f0e6b2c7a",
        },
    });
    let spec = json!({ "nodeAffinity": affinity(KEY, &["dead"]) });
    incident.patch(VOLUMES, "dead-data-db-0", json!({ "metadata": metadata, "spec": spec }));
    assert_refused(&incident, "dead --moved-to live", "lacks the label topology.topolvm.io/node").await;

    incident.patch(NODES, "live", json!({ "metadata": { "labels": { KEY: "id-7" } } }));
    incident.recover("dead --moved-to live").await.exits(Done);
    let volume = incident.get(VOLUMES, "dead-data-db-0");
    let provisioner = format!("local-volume-provisioner-live-{}", incident.uid(NODES, "live").as_str().unwrap());
    assert_eq!(volume["spec"]["nodeAffinity"], affinity(KEY, &["id-7"]));
    assert_eq!(volume["metadata"]["labels"], json!({ HOSTNAME: "live", "app": "dead" }));
    assert_eq!(volume["metadata"]["annotations"]["local.path.provisioner/selected-node"], "live");
    assert_eq!(volume["metadata"]["annotations"][PROVISIONED_BY], provisioner);
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_could_not_be_made_again_is_not_deleted() {
    let incident = one_disk(Loss::NotReady);
    let is_denied = |seen: &Seen| seen.is("create", VOLUMES) && seen.body["spec"]["local"].is_object();
    incident.server.script(move |seen| if is_denied(seen) { Fault::Status(422) } else { Fault::None });
    incident.recover("dead --moved-to live").await.exits(Failed);
    assert_eq!([incident.server.count("delete", VOLUMES), incident.server.count("patch", NODES)], [0, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_finished_pod_goes_before_its_claim_and_one_that_stays_holds_it_back() {
    let incident = one_disk(Loss::NotReady);
    let mut finished = running(pod(None, "data-db-0"), "live");
    finished["status"]["phase"] = json!("Succeeded");
    finished["metadata"]["finalizers"] = json!(["example.com/logs"]);
    incident.server.put(PODS, "backup", finished);
    incident
        .recover("dead --disks-lost")
        .await
        .holds_back("default/backup still holds it, and waits on example.com/logs");
    assert_eq!(incident.server.count("delete", CLAIMS), 0);

    incident.patch(PODS, "backup", json!({ "metadata": { "finalizers": null } }));
    incident.recover("dead --disks-lost").await.exits(Done);
    assert_eq!(incident.end_state().await["pods/db-0"], r#""live" "Running""#);
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_waits_on_a_finalizer_is_made_again_by_a_later_run() {
    let incident = Incident::empty();
    incident.add_disk("uploads", json!({ "metadata": { "finalizers": ["example.com/slow"] } }));
    incident.lose(Loss::Missing);
    let account = incident.recover("dead --disks-lost").await.exits(Failed);
    assert!(json!(account.items).to_string().contains("waits on example.com/slow"));
    incident.patch(CLAIMS, "uploads", json!({ "metadata": { "finalizers": null } }));
    assert_eq!(
        incident.recover("dead --disks-lost").await.exits(Done).steps(),
        ["Recreate PersistentVolumeClaim/uploads Done"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_claim_is_made_again_only_where_nothing_else_would_and_its_owner_wants_it() {
    let incident = Incident::empty();
    let operator = json!([{ "kind": "Cluster", "name": "pg", "uid": "pg", "controller": true }]);
    incident.add_disk("operated", json!({ "metadata": { "ownerReferences": operator } }));
    incident.add_disk("cloned", json!({ "spec": { "dataSource": { "kind": "VolumeSnapshot", "name": "old" } } }));
    incident.add_disk("deleted", json!({ "metadata": { "finalizers": ["kubernetes.io/pvc-protection"] } }));
    incident.server.put(PODS, "holder", running(pod(None, "deleted"), "dead"));
    incident.patch(CLAIMS, "deleted", json!({ "metadata": { "deletionTimestamp": "2026-01-01T00:00:00Z" } }));
    incident.lose(Loss::NotReady);

    incident.recover("dead --disks-lost").await.holds_back("dataSource");
    assert_eq!(incident.server.names(CLAIMS), ["cloned"]);
    incident.recover("dead --disks-lost --claim default/cloned").await.exits(Done);
    assert_eq!(incident.get(CLAIMS, "cloned")["spec"]["dataSource"]["name"], "old");
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_pod_that_waits_for_its_ephemeral_volume_is_kept() {
    let incident = Incident::empty();
    incident.lose(Loss::NotReady);
    incident.server.put(PODS, "bare", pod(None, "bare-scratch"));
    let owner = json!([{ "kind": "Pod", "name": "bare", "uid": incident.uid(PODS, "bare"), "controller": true }]);
    incident.add_disk("bare-scratch", json!({ "metadata": { "ownerReferences": owner } }));
    let steps = incident.recover("dead --disks-lost").await.exits(Done).steps();
    assert_eq!(steps[2..], ["Delete PersistentVolumeClaim/bare-scratch Done"]);
    assert_eq!(incident.server.names(PODS), ["bare"]);
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_is_being_deleted_goes_only_if_its_claim_is_named() {
    let incident = Incident::empty();
    incident.add_deployment();
    incident.lose(Loss::Missing);
    let metadata =
        json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["kubernetes.io/pv-protection"] });
    incident.patch(VOLUMES, "dead-uploads", json!({ "metadata": metadata }));
    assert_refused(&incident, "dead --disks-lost", "would go with it").await;
    incident.recover("dead --disks-lost --claim default/uploads").await.exits(Done);
    assert_eq!(incident.end_state().await["pods/web"], r#""live" "Running""#);
    assert_eq!(incident.server.names(VOLUMES), ["live-uploads"]);
}

#[tokio::test(start_paused = true)]
async fn on_a_ready_node_it_takes_the_claims_name_and_the_kubelets_word_for_that_very_pod() {
    const NAMED: &str = "dead --disks-lost --claim default/data-db-0";
    let incident = one_disk(Loss::NotReady);
    fail_to_mount(&incident, "db-0", "dead-data-db-0");
    incident.recover("dead --powered-off").await.exits(Done);
    incident.boot_as("dead");
    assert_eq!(incident.end_state().await["pods/db-0"], r#""Pending""#, "the taint is still on");
    assert_refused(&incident, "dead --disks-lost", "The Node is Ready").await;
    assert_refused(&incident, NAMED, "has not failed to mount").await;

    incident.patch(NODES, "dead", json!({ "spec": { "taints": null } }));
    incident.patch(PODS, "db-0", json!({ "spec": { "nodeName": "dead" } }));
    assert_refused(&incident, NAMED, "has not failed to mount").await;
    fail_to_mount(&incident, "db-0", "dead-data-db-0");
    let steps = incident.recover(NAMED).await.exits(Done).steps();
    assert!(steps.iter().all(|step| !step.starts_with("Taint")), "{steps:?}");
    assert_eq!(incident.end_state().await["pods/db-0"], r#""live" "Running""#);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_move_to_the_wrong_node_can_be_put_right() {
    let incident = one_disk(Loss::NotReady);
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.end_state().await;
    incident.patch(PODS, "db-0", json!({ "status": { "phase": "Pending" } }));
    fail_to_mount(&incident, "db-0", "dead-data-db-0");
    incident.boot_as("new");
    incident.settle();
    incident.recover("live --moved-to new --claim default/data-db-0").await.exits(Done);
    assert_eq!(incident.end_state().await["pods/db-0"], r#""new" "Running""#);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_deleted_claim_that_waits_only_for_a_fenced_pod_keeps_its_data() {
    for loss in [Loss::NotReady, Loss::Missing] {
        let incident = Incident::empty();
        incident.server.put(PODS, "bare", running(pod(None, "data"), "dead"));
        let deleted =
            json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["kubernetes.io/pvc-protection"] });
        incident.add_disk("data", json!({ "metadata": deleted }));
        incident.lose(loss);

        incident.patch(CLAIMS, "data", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
        assert_refused(&incident, "dead --powered-off", "nrt-gc/keep").await;
        incident.patch(CLAIMS, "data", json!({ "metadata": { "annotations": null } }));
        let account = incident.recover("dead --powered-off").await.exits(Done);
        assert_eq!(account.steps()[0], "Retain PersistentVolume/dead-data Done");
        incident.assert_disks_are_safe();
    }
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_a_pod_owns_and_does_not_mount_is_retained_and_holds_the_fence_while_in_use() {
    let incident = Incident::empty();
    incident.server.put(PODS, "driver", running(pod(None, "none"), "dead"));
    let owner = json!([{ "kind": "Pod", "name": "driver", "uid": incident.uid(PODS, "driver") }]);
    incident.add_disk("shuffle", json!({ "metadata": { "ownerReferences": owner } }));
    incident.patch(VOLUMES, "dead-shuffle", json!({ "spec": { "nodeAffinity": null } }));
    incident.server.put(PODS, "executor", running(pod(None, "shuffle"), "live"));
    incident.lose(Loss::NotReady);
    assert_refused(&incident, "dead --powered-off", "default/executor uses it").await;

    let forced = json!({
        "deletionTimestamp": "2026-01-01T00:00:00Z",
        "deletionGracePeriodSeconds": 0,
        "finalizers": ["batch.kubernetes.io/job-tracking"],
    });
    incident.patch(PODS, "driver", json!({ "metadata": forced }));
    assert_refused(&incident, "dead --powered-off", "default/executor uses it").await;

    incident.server.remove(PODS, "executor");
    let account = incident.recover("dead --powered-off").await.exits(Done);
    assert_eq!(account.steps(), ["Retain PersistentVolume/dead-shuffle Done", "Taint Node/dead Done"]);
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_left_an_earlier_machine_of_the_name_is_a_twin() {
    let incident = one_disk(Loss::NotReady);
    let mut moved = local_volume(&incident.get(NODES, "live"), "data-db-0");
    moved["spec"]["claimRef"] = json!({ "namespace": "default", "name": "earlier" });
    incident.server.put(VOLUMES, "moved", moved);
    incident.patch(VOLUMES, "moved", json!({ "metadata": { "annotations": { MOVED_FROM: "dead" } } }));
    date(&incident, VOLUMES, "moved", 2000);
    date(&incident, VOLUMES, "dead-data-db-0", 2001);
    assert_refused(&incident, "dead --moved-to live --claim default/data-db-0", "moved is the same path").await;
}

#[tokio::test(start_paused = true)]
async fn a_node_with_a_disk_of_its_own_at_the_path_needs_a_witness() {
    let incident = one_disk(Loss::NotReady);
    incident.server.put(VOLUMES, "its-own", local_volume(&incident.get(NODES, "live"), "data-db-0"));
    date(&incident, VOLUMES, "dead-data-db-0", 2000);
    date(&incident, VOLUMES, "its-own", 2001);
    date(&incident, CLAIMS, "data-db-0", 2002);
    assert_refused(&incident, "dead --moved-to live", "could start empty there").await;
    date(&incident, VOLUMES, "its-own", 2003);
    incident.recover("dead --moved-to live").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn giving_up_a_renamed_machines_disk_reserves_the_twins_of_all_its_disks() {
    let incident = one_disk(Loss::NotReady);
    incident.add_disk("other", json!({}));
    incident.boot_as("new");
    incident.settle();
    assert_refused(&incident, "dead --disks-lost", "use --moved-to new").await;
    let account = incident.recover("dead --disks-lost --claim default/data-db-0").await.exits(Done);
    for twin in ["new-data-db-0", "new-other"] {
        assert!(account.steps().contains(&format!("Reserve PersistentVolume/{twin} Done")), "{:?}", account.steps());
    }
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_move_onto_another_disk_can_be_put_right_once_the_pod_has_stopped() {
    let incident = Incident::empty();
    incident.add_disk("data", json!({}));
    incident.lose(Loss::Missing);
    incident.server.put(VOLUMES, "its-own", local_volume(&incident.get(NODES, "live"), "data"));
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.server.put(PODS, "reader", running(pod(None, "data"), "live"));
    incident.boot_as("new");
    let back = "live --moved-to new --claim default/data";
    assert_refused(&incident, back, "reader").await;

    incident.server.remove(PODS, "reader");
    incident.recover(back).await.exits(Done);
    assert_eq!(node_of(&incident.get(VOLUMES, "dead-data")), Some("new"));
    assert_eq!(incident.get(VOLUMES, "its-own")["spec"]["persistentVolumeReclaimPolicy"], "Retain");
}

#[tokio::test(start_paused = true)]
async fn a_fence_keeps_the_volume_of_a_claim_that_a_failed_job_would_take_along() {
    for loss in LOSSES {
        let incident = Incident::empty();
        let job = json!([{ "kind": "Job", "name": "report", "uid": "report", "controller": true }]);
        incident.add_disk("results", json!({ "metadata": { "ownerReferences": job } }));
        incident.add_disk("input", json!({}));
        for claim in ["results", "input"] {
            incident.server.put(PODS, claim, running(pod(None, claim), "dead"));
            incident.patch(PODS, claim, json!({ "metadata": { "ownerReferences": job } }));
        }
        incident.lose(loss);
        let mut steps = incident.recover("dead --powered-off").await.exits(Done).steps();
        steps.retain(|step| step.starts_with("Retain"));
        assert_eq!(steps, ["Retain PersistentVolume/dead-results Done"]);
    }
}
