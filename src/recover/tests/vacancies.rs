//! A new claim that has to wait would take whichever disk is published next.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn no_new_claim_is_left_waiting_for_the_disks_of_a_machine_that_returns() {
    let incident = with_static_disks(&["one", "two"]);
    incident.lose(Loss::Missing);
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;

    add_free_disk(&incident, "live", "free");
    let steps = incident.recover("dead --disks-lost").await.exits(Failed).steps();
    assert_eq!(steps.iter().filter(|step| step.starts_with("Recreate")).count(), 1, "{steps:?}");
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    assert_refused(&incident, "dead --disks-lost --claim default/two", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn each_new_claim_gets_the_volume_that_was_found_for_it() {
    let incident = with_static_disks(&["a-small", "b-large"]);
    incident.patch(CLAIMS, "b-large", json!({ "spec": { "resources": { "requests": { "storage": "1Ti" } } } }));
    add_free_disk(&incident, "live", "first");
    add_free_disk(&incident, "live", "second");
    incident.patch(VOLUMES, "first", json!({ "spec": { "capacity": { "storage": "1Ti" } } }));
    incident.lose(Loss::NotReady);
    incident.recover("dead --disks-lost").await.exits(Done);
    assert_eq!(volume_of(&incident, "a-small"), "second");
    assert_eq!(volume_of(&incident, "b-large"), "first");
    assert!(incident.saved().iter().any(|saved| name_of(saved) == "first" && saved["spec"]["claimRef"].is_null()));
    assert!(incident.recover("dead --disks-lost").await.exits(Done).items.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_claim_stays_if_a_stranger_takes_its_volume_first() {
    let incident = with_static_disks(&["data"]);
    add_free_disk(&incident, "live", "free");
    incident.lose(Loss::NotReady);
    let uid = incident.uid(CLAIMS, "data");
    let server = incident.server.clone();
    incident.server.script(move |seen| {
        if seen.verb == "patch" {
            let stranger = json!({ "namespace": "other", "name": "stranger", "uid": "stranger" });
            patch_on(
                &server,
                VOLUMES,
                "free",
                &json!({ "spec": { "claimRef": stranger, "persistentVolumeReclaimPolicy": "Retain" } }),
            );
        }
        Fault::None
    });
    incident.recover("dead --disks-lost").await.holds_back(NO_VACANCY);
    assert_eq!(incident.uid(CLAIMS, "data"), uid);
    assert_eq!(incident.get(VOLUMES, "free")["spec"]["claimRef"]["name"], "stranger");
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_is_named_as_empty_goes_only_to_the_claim_whose_disk_it_may_be() {
    let incident = with_static_disks(&["one", "two"]);
    incident.lose(Loss::NotReady);
    incident.server.put(NODES, "spare", node("spare", "spare", true));
    date(&incident, NODES, "spare", 2999);
    add_free_disk(&incident, "spare", "two");
    assert_refused(&incident, "dead --disks-lost", "add --claim default/two --new-volume two").await;
    assert_refused(&incident, "dead --disks-lost --claim default/two", NO_VACANCY).await;
    assert_refused(&incident, "dead --disks-lost --claim default/one --new-volume two", NO_VACANCY).await;
    assert!(incident.recover("dead --disks-lost --new-volume tow").await.exit.is_none());

    incident.recover("dead --disks-lost --new-volume pv/two").await.holds_back("would suit default/one");
    assert_eq!(volume_of(&incident, "two"), "two");
    assert_eq!(incident.get(VOLUMES, "two")["spec"]["persistentVolumeReclaimPolicy"], "Retain");
}

#[tokio::test(start_paused = true)]
async fn a_twin_on_another_dead_machine_cannot_be_named_as_empty() {
    let incident = with_two_dead_machines();
    incident.boot_as("new");
    incident.settle();
    incident.patch(VOLUMES, "new-data", json!({ "spec": { "storageClassName": "disks" } }));
    assert_refused(&incident, "second --disks-lost --new-volume new-data", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn a_named_volume_serves_a_pod_whose_needs_cannot_be_judged() {
    let incident = with_a_pod_on(&["data"]);
    let container = json!({ "resources": { "requests": { "example.com/gpu": "1" } } });
    incident.patch(PODS, "cache-0", json!({ "spec": { "containers": [container] } }));
    add_free_disk(&incident, "live", "first");
    add_free_disk(&incident, "live", "second");
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    incident.recover("dead --disks-lost --new-volume second").await.exits(Done);
    assert_eq!(volume_of(&incident, "data"), "second");
}

#[tokio::test(start_paused = true)]
async fn replicas_are_kept_apart_even_if_they_do_not_ask_for_that() {
    let incident = with_static_disks(&["data-0", "data-1"]);
    incident.server.put(NODES, "other", node("other", "other", true));
    for (node, disk) in [("live", "first"), ("live", "second"), ("other", "third")] {
        add_free_disk(&incident, node, disk);
    }
    incident.lose(Loss::NotReady);
    incident.recover("dead --disks-lost").await.exits(Done);
    assert_eq!([volume_of(&incident, "data-0"), volume_of(&incident, "data-1")], ["first", "third"]);
}

#[tokio::test(start_paused = true)]
async fn a_claim_whose_controller_may_change_its_name_needs_a_named_volume() {
    let incident = with_static_disks(&["data"]);
    let owner = json!([{ "kind": "Database", "name": "db", "uid": "db", "controller": true }]);
    incident.patch(CLAIMS, "data", json!({ "metadata": { "ownerReferences": owner } }));
    add_free_disk(&incident, "live", "free");
    incident.lose(Loss::NotReady);
    assert_refused(&incident, "dead --disks-lost --claim default/data", "under another name").await;
    incident.recover("dead --disks-lost --new-volume free").await.exits(Done);
    assert_eq!(incident.get(VOLUMES, "free")["spec"]["claimRef"], json!({ "namespace": "default", "name": "data" }));
}

#[tokio::test(start_paused = true)]
async fn a_stateful_sets_new_claim_is_judged_by_its_template() {
    let incident = with_static_disks(&["data-cache-0"]);
    add_free_disk(&incident, "live", "free");
    incident.lose(Loss::NotReady);
    let template =
        json!({ "metadata": { "name": "data" }, "spec": { "resources": { "requests": { "storage": "1Ti" } } } });
    incident.server.put(STATEFUL_SETS, "cache", json!({ "spec": { "volumeClaimTemplates": [template] } }));
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn a_free_volume_counts_only_if_the_new_claim_can_get_it() {
    let host = "kubernetes.io/hostname";
    let by_host = json!({ "requiredDuringSchedulingIgnoredDuringExecution": [{ "topologyKey": host }] });
    let spread = |when| json!({ "topologySpreadConstraints": [{ "topologyKey": host, "whenUnsatisfiable": when }] });
    let cpu = |cores| json!({ "resources": { "requests": { "cpu": cores } } });
    let mut sidecar = cpu("1");
    sidecar["restartPolicy"] = json!("Always");
    let tainted = |effect| json!({ "taints": [{ "key": "reserved", "effect": effect }] });
    let sized = |size| json!({ "resources": { "requests": { "storage": size } } });
    for (resource, name, spec, exit) in [
        (CLAIMS, "data-0", sized("100Gi"), Done),
        (CLAIMS, "data-0", sized("1288490188800m"), Done),
        (CLAIMS, "data-0", sized("108G"), Failed),
        (CLAIMS, "data-0", json!({ "selector": { "matchLabels": { "disk": "fast" } } }), Failed),
        (VOLUMES, "free", json!({ "volumeMode": "Block" }), Failed),
        (CLAIMS, "data-0", json!({ "accessModes": ["ReadWriteOncePod"] }), Failed),
        (NODES, "live", tainted("PreferNoSchedule"), Done),
        (NODES, "live", tainted("NoSchedule"), Failed),
        (PODS, "reader", json!({ "nodeSelector": { "pool": "fast" } }), Failed),
        (PODS, "reader", json!({ "affinity": { "podAntiAffinity": by_host } }), Failed),
        (PODS, "reader", json!({ "affinity": { "podAffinity": by_host } }), Failed),
        (PODS, "reader", spread("ScheduleAnyway"), Done),
        (PODS, "reader", spread("DoNotSchedule"), Failed),
        (PODS, "reader", json!({ "containers": [{ "ports": [{ "hostPort": 80 }] }] }), Failed),
        (PODS, "reader", json!({ "containers": [cpu("1500m")], "initContainers": [cpu("1")] }), Done),
        (PODS, "reader", json!({ "containers": [cpu("1"), cpu("501m")] }), Failed),
        (PODS, "reader", json!({ "containers": [cpu("1")], "initContainers": [sidecar] }), Failed),
        (
            PODS,
            "reader",
            json!({ "containers": [{ "resources": { "requests": { "example.com/gpu": "1" } } }] }),
            Failed,
        ),
    ] {
        let incident = Incident::empty();
        let class = json!({ "spec": { "storageClassName": "disks" } });
        incident.add_disk("data-0", class.clone());
        incident.server.put(PODS, "reader", running(pod(None, "data-0"), "dead"));
        for disk in ["data-1", "free"] {
            incident.server.put(VOLUMES, disk, local_volume(&incident.get(NODES, "live"), disk));
        }
        for volume in ["dead-data-0", "data-1", "free"] {
            incident.patch(VOLUMES, volume, class.clone());
        }
        incident.server.put(CLAIMS, "data-1", claim(None));
        incident.patch(CLAIMS, "data-1", json!({ "spec": { "volumeName": "data-1" } }));
        let replica = json!({ "namespace": "default", "name": "data-1", "uid": incident.uid(CLAIMS, "data-1") });
        incident.patch(VOLUMES, "data-1", json!({ "spec": { "claimRef": replica } }));
        let mut neighbour = running(pod(None, ""), "live");
        neighbour["spec"] = json!({ "nodeName": "live", "containers": [cpu("2500m")] });
        incident.server.put(PODS, "neighbour", neighbour);
        incident.patch(resource, name, json!({ "spec": spec }));
        incident.lose(Loss::NotReady);
        if exit == Done {
            incident.recover("dead --disks-lost").await.exits(Done);
        } else {
            assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_pod_needs_all_of_its_new_disks_on_one_node() {
    let incident = with_a_pod_on(&["data", "log"]);
    incident.server.put(NODES, "other", node("other", "other", true));
    add_free_disk(&incident, "live", "first");
    add_free_disk(&incident, "other", "second");
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    add_free_disk(&incident, "other", "third");
    incident.recover("dead --disks-lost").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_pod_that_its_stateful_set_has_yet_to_make_gets_its_disks_on_one_untainted_node() {
    let incident = with_static_disks(&["data-cache-0", "log-cache-0"]);
    let templates = json!([{ "metadata": { "name": "data" } }, { "metadata": { "name": "log" } }]);
    incident.server.put(STATEFUL_SETS, "cache", json!({ "spec": { "volumeClaimTemplates": templates } }));
    incident.server.put(NODES, "other", node("other", "other", true));
    add_free_disk(&incident, "live", "first");
    add_free_disk(&incident, "other", "second");
    incident.lose(Loss::NotReady);
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    add_free_disk(&incident, "other", "third");
    incident.recover("dead --disks-lost --dry-run").await.exits(Done);
    incident.patch(NODES, "other", json!({ "spec": { "taints": [{ "key": "gpu", "effect": "NoSchedule" }] } }));
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
}

/// `dead` and the deleted Node `second` each have a claim on a disk at the same path.
fn with_two_dead_machines() -> Incident {
    let incident = with_static_disks(&["data"]);
    add_second_dead_node(&incident, "data");
    incident.patch(VOLUMES, "second-disk", json!({ "spec": { "storageClassName": "disks" } }));
    incident.lose(Loss::NotReady);
    incident
}

#[tokio::test(start_paused = true)]
async fn a_twin_of_two_disks_can_be_named_as_empty_only_if_both_are_said_to_be_lost() {
    let incident = with_two_dead_machines();
    incident.server.put(NODES, "spare", node("spare", "spare", true));
    date(&incident, NODES, "spare", 2999);
    add_free_disk(&incident, "spare", "data");
    assert_refused(&incident, "dead --disks-lost", "of this or another dead machine").await;
    assert_refused(&incident, "dead --disks-lost --claim default/data --new-volume data", NO_VACANCY).await;
    incident.recover("dead second --disks-lost --claim default/data --new-volume data").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn the_twin_of_a_moved_volume_is_no_disk_for_another_claim() {
    let incident = with_two_dead_machines();
    incident.boot_as("new");
    date(&incident, NODES, "new", 2999);
    incident.settle();
    incident.patch(VOLUMES, "new-data", json!({ "spec": { "storageClassName": "disks" } }));
    incident.recover("dead --moved-to new").await.exits(Done);
    incident.server.remove(NODES, "dead");
    incident.server.put(PODS, "reader", running(pod(None, "data"), "new"));
    assert_refused(&incident, "second --disks-lost --new-volume new-data", NO_VACANCY).await;
    add_free_disk(&incident, "live", "free");
    incident.recover("second --disks-lost").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_disk_with_two_volumes_is_not_given_out_twice() {
    let incident = with_static_disks(&["data"]);
    add_free_disk(&incident, "live", "free");
    let mut second = incident.get(VOLUMES, "free");
    second["spec"]["claimRef"] = json!({ "namespace": "nrt-gc.invalid", "name": "reserved" });
    incident.server.put(VOLUMES, "second", json!({ "spec": second["spec"] }));
    incident.lose(Loss::NotReady);
    assert_refused(&incident, "dead --disks-lost --new-volume second", NO_VACANCY).await;
    incident.recover("dead --disks-lost --new-volume free").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_node_that_has_joined_since_could_be_the_dead_machine_with_other_paths() {
    let incident = with_static_disks(&["data"]);
    incident.lose(Loss::Missing);
    incident.server.put(NODES, "new", node("new", "unknown", true));
    date(&incident, NODES, "new", 2999);
    add_free_disk(&incident, "new", "elsewhere");
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    incident.recover("dead --disks-lost --new-volume elsewhere").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_appeared_late_at_another_path_goes_to_a_claim_only_if_it_is_named() {
    let incident = with_a_pod_on(&["data"]);
    date(&incident, CLAIMS, "data", 2001);
    add_free_disk(&incident, "live", "next-slot");
    date(&incident, VOLUMES, "next-slot", 2030);
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
    incident.recover("dead --disks-lost --new-volume next-slot").await.exits(Done);
    assert_eq!(volume_of(&incident, "data"), "next-slot");
}
