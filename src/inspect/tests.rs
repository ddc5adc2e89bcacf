//! Which selectors strand a volume or block a Pod, and when the data is in doubt. The scheduler itself checks the
//! matching, in the end-to-end tests.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use super::{
    facts::{Attachment, HOSTNAME},
    *,
};

fn parsed<Object: DeserializeOwned + Into<T>, T>(name: &str, mut object: Value) -> T {
    (object["metadata"]["name"], object["metadata"]["namespace"]) = (name.into(), "ns".into());
    from_value::<Object>(object).unwrap().into()
}

fn term(key: &str, values: &[&str]) -> Value {
    json!({ "matchExpressions": [{ "key": key, "operator": "In", "values": values }] })
}

/// Two Nodes, a dead one that an attachment names, and a claim with a local volume of these terms.
fn cluster(terms: &[Value]) -> Facts {
    let node = |name: &str| {
        let own =
            [(HOSTNAME, &name[..1]), ("own.example.com/id", name), ("pool.example.com/node", "cpu"), ("leader", "a")];
        LiveNode {
            name: name.into(),
            labels: own.map(|(key, value)| (key.into(), value.into())).into(),
            ..LiveNode::default()
        }
    };
    let spec = json!({
        "local": { "path": "/d" },
        "claimRef": { "namespace": "ns", "name": "claim" },
        "nodeAffinity": { "required": { "nodeSelectorTerms": terms } },
    });
    Facts {
        nodes: vec![node("a.lab"), node("b.lab")],
        volumes: vec![parsed::<PersistentVolume, _>("volume", json!({ "spec": spec }))],
        claims: vec![parsed::<PersistentVolumeClaim, _>("claim", json!({ "spec": { "volumeName": "volume" } }))],
        attachments: vec![Attachment { name: "other".into(), node: "dead.lab".into(), volume: None }],
        leases_were_read: true,
        uses: Uses::All,
        ..Facts::default()
    }
}

fn nodes_of(facts: &Facts, kind: &str) -> Vec<String> {
    let has_one = |node: &Diagnosis| node.items.iter().any(|item| item.object.kind == kind);
    diagnose(facts).into_values().filter(has_one).map(|node| node.node).collect()
}

fn advises_a_delete(facts: &Facts) -> bool {
    let mut remedies = diagnose(facts).into_values().flat_map(|node| node.items).flat_map(|item| item.remedies);
    remedies.any(|remedy| {
        matches!(remedy, Remedy::DeleteClaims { .. } | Remedy::RemoveFinalizers { .. } | Remedy::DeleteVolume { .. })
    })
}

#[test]
fn only_a_key_that_names_nodes_strands_a_volume() {
    let by_field = json!({ "matchFields": [{ "key": "metadata.name", "operator": "In", "values": ["dead.lab"] }] });
    for (term, expected) in [
        (term(HOSTNAME, &["dead"]), &["dead.lab"][..]),
        (term(HOSTNAME, &["unheard-of"]), &["unheard-of"]),
        (term(HOSTNAME, &["dead", "a"]), &[]),
        (term("own.example.com/id", &["gone"]), &["gone"]),
        (term("topology.topolvm.io/node", &["dead"]), &["dead.lab"]),
        (term("openebs.io/nodeid", &["8f3a"]), &[]),
        (term("node-role.kubernetes.io/node", &["yes"]), &[]),
        (term("storage.example.com/node", &["true"]), &[]),
        (term("topology.topolvm.io/node", &["a"]), &[]),
        (term("example.com/machine", &["dead.lab"]), &["dead.lab"]),
        (term("example.com/disk", &["ssd"]), &[]),
        (term("pool.example.com/node", &["gpu"]), &[]),
        (term("leader", &["gone"]), &[]),
        (term("topology.kubernetes.io/zone", &["dead.lab"]), &[]),
        (by_field, &[]),
    ] {
        let facts = cluster(std::slice::from_ref(&term));
        assert_eq!(nodes_of(&facts, "PersistentVolume"), expected, "{term}");
        assert_eq!(nodes_of(&facts, "PersistentVolumeClaim"), expected, "{term}");
        assert_eq!(advises_a_delete(&facts), !expected.is_empty(), "{term}");
    }
}

#[test]
fn data_that_may_be_elsewhere_is_never_given_up() {
    let changes: [fn(&mut Facts); 10] = [
        |facts| facts.uses = Uses::Unread,
        |facts| *facts = cluster(&[term("topology.topolvm.io/node", &["unconfirmed"])]),
        |facts| *facts = Facts { uses: Uses::ButRunningPods, ..cluster(&[term(HOSTNAME, &["unconfirmed"])]) },
        |facts| {
            let spec = json!({ "nodeName": "a.lab", "volumes": [{ "name": "v", "persistentVolumeClaim": { "claimName": "claim" } }] });
            facts.pods.push(parsed::<Pod, _>("pod", json!({ "spec": spec, "status": { "phase": "Running" } })));
        },
        |facts| {
            facts.volumes[0].data = Data::Elsewhere;
            (facts.claims[0].object.deleted, facts.claims[0].object.finalizers) = (Some(facts.now), vec!["a/b".into()]);
        },
        |facts| facts.volumes[0].data = Data::Elsewhere,
        |facts| facts.claims[0].selected_node = Some("a.lab".into()),
        |facts| {
            facts.attachments.push(Attachment { name: "x".into(), node: "b.lab".into(), volume: Some("volume".into()) })
        },
        |facts| *facts = cluster(&[term(HOSTNAME, &["dead", "gone"])]),
        |facts| *facts = cluster(&[term(HOSTNAME, &["dead"]), term("example.com/disk", &["ssd"])]),
    ];
    for (place, change) in changes.iter().enumerate() {
        let mut facts = cluster(&[term(HOSTNAME, &["dead"])]);
        change(&mut facts);
        assert!(!nodes_of(&facts, "PersistentVolumeClaim").is_empty(), "{place}");
        assert!(!advises_a_delete(&facts), "{place}");
    }
}

#[test]
fn a_claim_is_stranded_only_by_its_own_volume() {
    let changes: [fn(&mut Facts); 2] = [
        |facts| facts.volumes[0].claim = Some(("elsewhere".into(), "claim".into())),
        |facts| {
            (facts.claims[0].volume, facts.claims[0].selected_node) = (Some("moved".into()), Some("dead.lab".into()))
        },
    ];
    for change in changes {
        let mut facts = cluster(&[term(HOSTNAME, &["dead"])]);
        change(&mut facts);
        assert_eq!(nodes_of(&facts, "PersistentVolumeClaim"), [""; 0]);
    }
}

#[test]
fn a_pod_is_blocked_only_by_what_keeps_it_from_starting() {
    let uses = json!([{ "name": "v", "persistentVolumeClaim": { "claimName": "claim" } }]);
    for (pod, is_blocked) in [
        (json!({ "spec": { "volumes": uses } }), true),
        (json!({ "spec": { "volumes": uses }, "metadata": { "deletionTimestamp": "2026-01-01T00:00:00Z" } }), false),
        (json!({ "spec": { "volumes": uses, "schedulingGates": [{ "name": "quota" }] } }), false),
        (json!({ "spec": { "volumes": [{ "name": "scratch", "ephemeral": {} }] } }), true),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "dead" } } }), true),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "dead" }, "nodeName": "a.lab" } }), false),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "a", "example.com/disk": "ssd" } } }), false),
        (json!({ "spec": { "nodeSelector": { "example.com/node": "gpu" } } }), false),
    ] {
        let mut facts = cluster(&[term(HOSTNAME, &["dead"])]);
        let waiting = json!({ "metadata": { "annotations": { SELECTED_NODE: "dead.lab" } } });
        facts.claims.push(parsed::<PersistentVolumeClaim, _>("pod-scratch", waiting));
        facts.pods.push(parsed::<Pod, _>("pod", pod.clone()));
        assert_eq!(nodes_of(&facts, "Pod"), Vec::from_iter(is_blocked.then_some("dead.lab")), "{pod}");
    }
}
