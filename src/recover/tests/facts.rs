//! What each fact does in the usual incident.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn powered_off_fences_and_leaves_the_claims() {
    let incident = Incident::usual(Loss::NotReady);
    let account = incident.recover("dead --powered-off").await.exits(Done);
    assert_eq!(account.steps(), ["Retain PersistentVolume/dead-bare-scratch Done", "Taint Node/dead Done"]);
    assert_eq!(said("These Pods go, and nothing makes them again: default/bare.").len(), 1);
    assert_eq!(said("These claims go with their Pods: default/bare-scratch.").len(), 1);
    assert_eq!(said("kubectl taint node dead node.kubernetes.io/out-of-service-").len(), 1);

    let incident = Incident::usual(Loss::Missing);
    let account = incident.recover("dead --powered-off").await.exits(Done);
    let deleted =
        ["Pod/bare", "Pod/db-0", "Pod/web", "VolumeAttachment/attached"].map(|it| format!("Delete {it} Done"));
    assert_eq!(account.steps()[1..], deleted);
    assert_eq!(incident.end_state().await["pods/db-0"], r#""Pending""#);
    incident.assert_disks_are_safe();
    assert_eq!(incident.get(PODS, "db-0")["spec"]["nodeName"], "dead");
}

#[tokio::test(start_paused = true)]
async fn moved_to_keeps_each_claim_and_its_data() {
    for loss in LOSSES {
        let incident = staged("--moved-to", loss);
        let uid = incident.uid(CLAIMS, "data-db-0");
        incident.recover("dead --moved-to new").await.exits(Done);
        let state = incident.end_state().await;
        assert_eq!([&state["pods/db-0"], &state["pods/web"]], [r#""new" "Running""#; 2]);
        assert_eq!(incident.uid(CLAIMS, "data-db-0"), uid);
        assert_eq!(incident.get(CLAIMS, "data-db-0")["metadata"]["annotations"][SELECTED_NODE], "new");
        let volume = incident.get(VOLUMES, "dead-data-db-0");
        // The machine's disks could have changed places, and nothing here has a time of creation.
        let annotations = json!({
            PROVISIONED_BY: "local-volume-provisioner-new",
            "nrt-gc/moved-from": "dead",
            "nrt-gc/unconfirmed-since": "1970-01-01T00:00:00Z",
        });
        assert_eq!(volume["metadata"]["annotations"], annotations);
        assert_eq!(volume["metadata"]["ownerReferences"], json!([]));
        assert_eq!(volume["spec"]["persistentVolumeReclaimPolicy"], "Retain");
        assert!(state.keys().all(|name| !name.contains("nrt-gc-")), "a stand-in is left: {state:#?}");
        incident.assert_disks_are_safe();
    }
}

#[tokio::test(start_paused = true)]
async fn disks_lost_starts_each_pod_afresh_and_deletes_no_volume() {
    for loss in LOSSES {
        let incident = Incident::usual(loss);
        let account = incident.recover("dead --disks-lost").await.exits(Done);
        let state = incident.end_state().await;
        assert_eq!([&state["pods/db-0"], &state["pods/web"]], [r#""live" "Running""#; 2], "{:#?}", account.steps());
        assert_eq!(state["persistentvolumeclaims/uploads"], r#""live-uploads" "Bound" {"app":"web"} {}"#);
        assert_eq!(Vec::from_iter(account.steps().iter().filter(|step| step.starts_with("Recreate"))).len(), 1);
        assert_eq!(incident.server.count("delete", VOLUMES), 0);
        for name in ["dead-data-db-0", "dead-uploads", "dead-bare-scratch", "dead-free"] {
            let volume = incident.get(VOLUMES, name);
            assert_eq!(volume["metadata"]["annotations"]["nrt-gc/given-up-with"], "dead");
            assert_eq!(volume["metadata"]["ownerReferences"], json!([]));
        }
        assert_eq!(said("NO REPLICA keeps its data in StatefulSet default/db.").len(), 1);
        incident.assert_disks_are_safe();
    }
}

#[tokio::test(start_paused = true)]
async fn every_volume_is_retained_before_anything_else_and_every_object_is_saved_as_it_was() {
    for (fact, loss) in FACTS.into_iter().flat_map(|fact| LOSSES.map(|loss| (fact, loss))) {
        let incident = staged(fact, loss);
        incident.recover(fact).await.exits(Done);
        let mut writes = incident.server.seen();
        writes.retain(|seen| ["patch", "delete"].contains(&seen.verb));
        let retains = |seen: &Seen| seen.body["spec"]["persistentVolumeReclaimPolicy"] == "Retain";
        assert!(retains(&writes[0]) && !writes.iter().skip_while(|seen| retains(seen)).any(retains), "{fact}");

        let saved = incident.saved();
        for name in writes.iter().filter_map(|seen| seen.name.as_deref()) {
            assert!(saved.iter().any(|object| name_of(object) == name), "{fact}: {name} is not saved");
        }
        let scratch = saved.iter().find(|object| name_of(object) == "dead-bare-scratch").unwrap();
        assert_eq!(scratch["spec"]["persistentVolumeReclaimPolicy"], "Delete");
    }
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_a_second_run_and_a_late_one_change_nothing() {
    for (fact, loss) in FACTS.into_iter().flat_map(|fact| LOSSES.map(|loss| (fact, loss))) {
        let incident = staged(fact, loss);
        let version = incident.server.store().version();
        let planned = incident.recover(&format!("{fact} --dry-run")).await.exits(Done).steps();
        assert_eq!(incident.writes(), 0);
        assert_eq!(incident.recover(&format!("{fact} --dry-run=server")).await.exits(Done).steps(), planned);
        assert!(incident.writes() > 0 && planned.iter().all(|step| step.ends_with("WouldDo")));
        assert_eq!((incident.server.store().version(), incident.saved().len()), (version, 0));

        incident.recover(fact).await.exits(Done);
        let writes = incident.writes();
        assert_eq!(incident.recover(fact).await.exits(Done).steps(), [""; 0], "{fact} at once");
        incident.end_state().await;
        assert_eq!(incident.recover(fact).await.exits(Done).steps(), [""; 0], "{fact} later");
        assert_eq!(incident.writes(), writes);

        let incident = staged(fact, loss);
        incident.boot_as("dead");
        assert_refused(&incident, fact, "The Node is Ready").await;
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_named_claim_is_given_up_and_a_mistyped_one_stops_the_run() {
    let incident = Incident::usual(Loss::NotReady);
    let mistyped = incident.recover("dead --disks-lost --claim default/uploads --claim default/data-db-1").await;
    assert!(mistyped.exit.is_none() && incident.writes() == 0 && said("has no claim data-db-1").len() == 1);

    let uid = incident.uid(CLAIMS, "data-db-0");
    incident.recover("dead --disks-lost --claim default/uploads").await.exits(Done);
    assert_eq!(incident.end_state().await["pods/web"], r#""live" "Running""#);
    assert_eq!(incident.uid(CLAIMS, "data-db-0"), uid);
    assert_eq!(incident.recover("dead --disks-lost --claim default/uploads").await.exits(Done).steps(), [""; 0]);
    incident.assert_disks_are_safe();
}
