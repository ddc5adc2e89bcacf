//! A new claim that has to wait would take whichever disk is published next.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn no_new_claim_is_left_waiting_for_the_disks_of_a_machine_that_returns() {
    let incident = Incident::empty();
    let class = json!({ "spec": { "storageClassName": "disks" } });
    for name in ["one", "two"] {
        incident.add_disk(name, class.clone());
        incident.patch(VOLUMES, &format!("dead-{name}"), class.clone());
    }
    incident.lose(Loss::Missing);
    let refusal = "No free volume of the class disks";
    assert_refused(&incident, "dead --disks-lost", refusal).await;

    incident.server.put(VOLUMES, "live-free", local_volume(&incident.get(NODES, "live"), "free"));
    incident.patch(VOLUMES, "live-free", class);
    let steps = incident.recover("dead --disks-lost").await.exits(Failed).steps();
    assert_eq!(steps.iter().filter(|step| step.starts_with("Recreate")).count(), 1, "{steps:?}");
    assert_refused(&incident, "dead --disks-lost", refusal).await;
    incident.recover("dead --disks-lost --claim default/two").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_free_volume_counts_only_if_the_new_claim_can_get_it() {
    let apart = json!({ "podAntiAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": [{}] } });
    let tainted = |effect| json!({ "taints": [{ "key": "reserved", "effect": effect }] });
    let sized = |size| json!({ "resources": { "requests": { "storage": size } } });
    for (resource, name, spec, exit) in [
        (CLAIMS, "data-0", sized("100Gi"), Done),
        (CLAIMS, "data-0", sized("1288490188800m"), Done),
        (CLAIMS, "data-0", sized("108G"), Failed),
        (NODES, "live", tainted("PreferNoSchedule"), Done),
        (NODES, "live", tainted("NoSchedule"), Failed),
        (PODS, "reader", json!({ "nodeSelector": { "pool": "fast" } }), Failed),
        (PODS, "reader", json!({ "affinity": apart }), Failed),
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
        incident.server.put(CLAIMS, "data-1", claim(Some("data-1")));
        let replica = json!({ "namespace": "default", "name": "data-1", "uid": incident.uid(CLAIMS, "data-1") });
        incident.patch(VOLUMES, "data-1", json!({ "spec": { "claimRef": replica } }));
        incident.patch(resource, name, json!({ "spec": spec }));
        incident.lose(Loss::NotReady);
        if exit == Done {
            incident.recover("dead --disks-lost").await.exits(Done);
        } else {
            assert_refused(&incident, "dead --disks-lost", "No free volume of the class disks").await;
        }
    }
}
