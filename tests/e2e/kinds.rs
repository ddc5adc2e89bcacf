//! NodeFeatures and Leases, and several kinds at once.

use crate::prelude::*;

#[test]
fn a_node_feature_goes_by_its_label_and_not_by_its_name_or_owner() {
    let cluster = Cluster::with(&["a"], &[]);
    let mut live = feature("of-a", "a");
    live["metadata"]["ownerReferences"] = json!([{ "apiVersion": "v1", "kind": "Pod", "name": "dead", "uid": "1" }]);
    cluster.create(&FEATURE, [live, feature("a", "gone"), feature("empty", ""), FEATURE.object("unlabelled")]);
    let shell = cluster.shell();

    assert!(shell.run("list-orphans --kinds NodeFeatures").stdout.starts_with("KIND          NAMESPACE   NAME"));
    assert_eq!(shell.run("list-orphans --kinds nodefeature -n kube-system").stdout, "");
    let output = shell.run("prune --yes --kinds nodefeature -n kube-system -A -o json").exits(0);
    assert_eq!(output.each("status"), ["a=Orphaned", "empty=Unattributed", "unlabelled=Unattributed"]);
    assert_eq!(cluster.names(&FEATURE), ["empty", "of-a", "unlabelled"]);
}

#[test]
fn only_leases_in_kube_node_lease_are_collected() {
    let cluster = Cluster::with(&["a"], &[]);
    let mut elsewhere = lease("b", 600, 40);
    elsewhere["metadata"]["namespace"] = "kube-system".into();
    cluster.create(&LEASE, [elsewhere, lease("a", 600, 40)]);
    let shell = cluster.shell();

    for args in ["--kinds lease", "--kinds Leases -A", "--rule leases.coordination.k8s.io=name"] {
        cluster.create(&LEASE, [lease("b", 600, 40)]);
        assert_eq!(shell.run(&format!("prune --yes {args} -n kube-system --all-namespaces=false")).exits(0).stdout, "");
        assert_eq!(shell.run(&format!("prune --yes {args} -o json")).exits(0).each("namespace"), ["b=kube-node-lease"]);
    }
    shell.kubectl("delete lease b -n kube-system").exits(0);
}

#[test]
fn a_kind_that_fails_is_left_out_and_the_others_go_on() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &FEATURE, ALWAYS, || Action::status(500, "broken"));
    proxy.shell.run("list-orphans --kinds all --exit-code").exits(1);
    let output = proxy.shell.run("prune --yes --kinds all -o json").exits(1).says("cannot list nodefeatures");
    assert_eq!(
        (output.each("result"), &output.json()["summary"]["complete"]),
        (vec!["b=Deleted".into()], &json!(false))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_depend_on_the_size_of_objects() {
    let cluster = Cluster::with(&["a"], &[]);
    let proxy = Proxy::start(&cluster);
    let peak_kib = || {
        let watch = proxy.shell.spawn("watch --kinds nodefeature --request-timeout 5m");
        watch.until_said("In sync");
        watch.memory_kib("VmHWM")
    };
    let empty = peak_kib();

    // In the metadata too, as `kubectl apply` leaves it: 13 MB there, and 26 MB in all.
    let bulk = "x".repeat(130_000);
    cluster.create(
        &FEATURE,
        numbered("large", 100).iter().map(|name| {
            let mut object = feature(name, "a");
            (object["spec"], object["metadata"]["annotations"]) =
                (json!({ "bulk": bulk }), json!({ "last-applied": bulk }));
            object
        }),
    );
    for action in [Action::Pass, Action::PassAsPlainJson] {
        proxy.script(move |_| action.clone());
        let peak = peak_kib();
        assert!(peak < empty + 8 * 1024, "{empty} KiB became {peak} KiB");
    }
}
