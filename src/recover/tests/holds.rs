//! What holds a claim or a node back, before the run and during it.

use super::prelude::*;

const NAMED: &str = "dead --disks-lost --claim default/data-db-0";

/// Runs `change` once, as the first such request arrives.
fn before(incident: &Incident, verb: &'static str, resource: &'static str, change: impl Fn(&Server) + Send + 'static) {
    let server = incident.server.clone();
    let mut change = Some(change);
    incident.server.script(move |seen| {
        if let Some(change) = change.take_if(|_| seen.is(verb, resource)) {
            change(&server);
        }
        Fault::None
    });
}

#[tokio::test(start_paused = true)]
async fn use_holds_a_claim_back_whatever_the_user_says() {
    let incident = one_disk(Loss::Missing);
    incident.server.put(PODS, "reader", running(pod(None, "data-db-0"), "live"));
    assert_refused(&incident, NAMED, "is in use by Pod default/reader").await;
    assert_refused(&incident, "dead --moved-to live --claim default/data-db-0", "is in use").await;

    let incident = one_disk(Loss::Missing);
    incident.server.put(ATTACHMENTS, "elsewhere", attachment("dead-data-db-0", "live"));
    assert_refused(&incident, NAMED, "is attached to the Ready Node live").await;

    let incident = one_disk(Loss::Missing);
    incident.server.put(NODES, "cut-off", node("cut-off", "other", false));
    incident.server.put(PODS, "reader", running(pod(None, "data-db-0"), "cut-off"));
    assert_refused(&incident, NAMED, "has the claim on cut-off").await;

    for fact in ["dead --powered-off", "dead --moved-to live", NAMED] {
        let incident = one_disk(Loss::NotReady);
        incident.server.renew("dead", 3600);
        assert_refused(&incident, fact, "still renews the Lease").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_hint_holds_a_claim_back_unless_it_is_named() {
    let incident = one_disk(Loss::NotReady);
    incident.server.put(NODES, "dead.lab", node("dead.lab", "other", true));
    assert_refused(&incident, "dead --disks-lost", "similar name, so the data may be alive").await;
    incident.recover(NAMED).await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn each_source_that_cannot_be_read_holds_a_claim_back() {
    for resource in [PODS, VOLUMES, CLAIMS, ATTACHMENTS, LEASES, EVENTS, "statefulsets.apps"] {
        let incident = one_disk(Loss::NotReady);
        incident.server.on("list", resource, Fault::Status(403));
        assert_refused(&incident, NAMED, "could not all be read").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_node_that_a_gateway_hides_is_not_taken_for_gone() {
    for (fact, code) in FACTS.into_iter().flat_map(|fact| [403, 404].map(|code| (fact, code))) {
        let incident = staged(fact, Loss::Missing);
        let hides = move |seen: &Seen| seen.is("get", NODES) && seen.about() == Some("dead");
        incident.server.script(move |seen| if hides(seen) { Fault::Status(code) } else { Fault::None });
        assert_refused(&incident, fact, "has not said that the Node dead is gone").await;

        incident.server.on("get", NODES, Fault::Status(code));
        assert!(incident.recover(fact).await.exit != Some(Done));
        assert_eq!(incident.writes(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn the_annotation_keep_holds_back_whatever_would_touch_its_object() {
    let kept = [(NODES, "dead"), (PODS, "db-0"), (CLAIMS, "data-db-0"), (VOLUMES, "dead-data-db-0")];
    for ((resource, name), fact) in kept.into_iter().flat_map(|kept| [(kept, NAMED), (kept, "dead --moved-to live")]) {
        let incident = one_disk(Loss::NotReady);
        incident.patch(resource, name, json!({ "metadata": { "annotations": { "nrt-gc/keep": "yes" } } }));
        assert_refused(&incident, fact, "has the annotation nrt-gc/keep").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_is_not_on_the_named_nodes_alone_is_never_given_up() {
    let incident = one_disk(Loss::NotReady);
    incident.patch(NODES, "dead", json!({ "metadata": { "labels": { "topology.kubernetes.io/zone": "a" } } }));
    let confine = |to| incident.patch(VOLUMES, "dead-data-db-0", json!({ "spec": { "nodeAffinity": to } }));
    for selector in [
        affinity("topology.kubernetes.io/zone", &["a"]),
        affinity(HOSTNAME, &["dead", "live"]),
        affinity(HOSTNAME, &["dead", "gone"]),
    ] {
        confine(selector);
        assert_refused(&incident, NAMED, "not tied to the named nodes alone").await;
    }
    let account = incident.recover("dead gone --disks-lost").await.exits(Done);
    assert!(account.steps().contains(&"Delete PersistentVolumeClaim/data-db-0 Done".into()));

    let incident = one_disk(Loss::NotReady);
    incident.patch(
        VOLUMES,
        "dead-data-db-0",
        json!({ "spec": { "local": null, "nfs": { "server": "a", "path": "/" } } }),
    );
    assert_refused(&incident, "dead --disks-lost", "not on a node's own disk").await;
}

#[tokio::test(start_paused = true)]
async fn a_node_that_returns_during_the_run_stops_it() {
    for loss in LOSSES {
        let incident = one_disk(loss);
        let uid = incident.uid(CLAIMS, "data-db-0");
        before(&incident, "patch", VOLUMES, |server| server.put(NODES, "dead", node("dead", "dead", true)));
        incident.recover("dead --disks-lost").await.holds_back("The Node dead has changed");
        assert_eq!(incident.writes(), 1);
        assert_eq!(incident.uid(CLAIMS, "data-db-0"), uid);
    }
}

#[tokio::test(start_paused = true)]
async fn a_policy_that_is_set_back_holds_the_claim_back() {
    let incident = one_disk(Loss::Missing);
    let revert = json!({ "spec": { "persistentVolumeReclaimPolicy": "Delete" } });
    before(&incident, "delete", PODS, move |server| patch_on(server, VOLUMES, "dead-data-db-0", &revert));
    incident.recover("dead --disks-lost").await.holds_back("back from Retain");
    assert_eq!(incident.server.count("delete", CLAIMS), 0);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_free_volume_that_is_claimed_during_the_run_is_left_to_its_claim() {
    let incident = Incident::usual(Loss::NotReady);
    let own = json!({ "namespace": "default", "name": "late", "uid": "late" });
    let taken = json!({ "spec": { "claimRef": own } });
    before(&incident, "patch", VOLUMES, move |server| patch_on(server, VOLUMES, "dead-free", &taken));
    incident.recover("dead --disks-lost").await.exits(Done);
    assert_eq!(incident.get(VOLUMES, "dead-free")["spec"]["claimRef"], own);
}

#[tokio::test(start_paused = true)]
async fn a_memo_that_cannot_be_read_is_not_taken_for_none() {
    let incident = one_disk(Loss::NotReady);
    incident.patch(VOLUMES, "dead-data-db-0", json!({ "metadata": { "annotations": { "nrt-gc/unfinished": "{" } } }));
    assert_refused(&incident, NAMED, "cannot be read").await;
}

#[tokio::test(start_paused = true)]
async fn a_node_that_is_hidden_during_the_run_is_reported_as_an_error() {
    let incident = one_disk(Loss::NotReady);
    let mut has_written = false;
    incident.server.script(move |seen| {
        has_written |= seen.is("patch", VOLUMES);
        if has_written && seen.is("get", NODES) { Fault::Status(404) } else { Fault::None }
    });
    let account = incident.recover("dead --disks-lost").await.exits(Failed);
    let rows = json!(account.items).to_string();
    assert!(rows.contains("404") && !rows.contains("It keeps changing"), "{rows}");
}
