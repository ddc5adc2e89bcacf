//! The manifests under deploy/, and running in a pod.

use std::{collections::BTreeSet, os::unix::fs::symlink};

use crate::{
    generated::catalogue,
    prelude::*,
    support::{
        control_plane::{ControlPlane, free_ports},
        probe::get,
        workloads::pod,
    },
};

/// An admin's shell, in a directory that has `deploy/`.
fn beside_deploy(cluster: &ControlPlane) -> Shell {
    let admin = cluster.shell();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy"), admin.path("deploy")).unwrap();
    admin
}

/// Returns the container's arguments, and a pod that has the workload's account.
fn apply(cluster: &ControlPlane, directory: &str, workload: &str, template: &str) -> (String, Shell) {
    let admin = beside_deploy(cluster);
    admin.kubectl(&format!("apply -k deploy/{directory} --warnings-as-errors")).exits(0);
    let workload = admin.kubectl(&format!("get -n nrt-gc {workload} -o json")).json();
    let spec = &workload.pointer(template).unwrap()["spec"];
    admin.kubectl("label namespace nrt-gc pod-security.kubernetes.io/enforce=restricted").exits(0);
    let pod = cluster.admit_pod("nrt-gc", spec);

    let account = spec["serviceAccountName"].as_str().unwrap();
    for forbidden in
        ["delete nodes", "list secrets -A", "delete leases -n kube-system", "delete leases -n kube-node-lease"]
    {
        assert_eq!(
            admin.kubectl(&format!("auth can-i {forbidden} --as system:serviceaccount:nrt-gc:{account}")).stdout,
            "no\n"
        );
    }
    let args: Vec<&str> = spec["containers"][0]["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    (args.join(" "), pod)
}

#[test]
fn the_deployment_collects_with_its_own_arguments_and_account() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b"]);
    cluster.create(&FEATURE, [feature("of-b", "b")]);
    let (args, pod) = apply(&cluster, "watch", "deployment/nrt-gc-watch", "/spec/template");
    // A repeated flag's last value wins, which keeps the port on loopback.
    let [port] = free_ports();
    let watch = pod.spawn(&format!("{args} --address=127.0.0.1 --port={port} --grace=0s -v=6"));
    watch.until_said("In sync");
    cluster.delete(&NODE, ["b"]);

    watch.until("b's objects go", || cluster.names(&NRT) == ["a"] && cluster.names(&FEATURE).is_empty());
    assert!(get(port, "/readyz").starts_with("HTTP/1.1 200"));
    assert!(!watch.stop().exits(0).stderr.contains("Forbidden"));
}

#[test]
fn the_cronjob_collects_with_its_own_arguments_and_account() {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let (args, pod) = apply(&cluster, "cronjob", "cronjob/nrt-gc-prune", "/spec/jobTemplate/spec/template");
    assert!(!pod.run(&format!("{args} -v=6")).exits(0).stderr.contains("Forbidden"));
    assert_eq!(cluster.names(&NRT), ["a"]);
}

#[test]
fn the_viewer_can_list_and_not_delete() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let admin = beside_deploy(&cluster);
    admin.kubectl("apply -k deploy/viewer").exits(0);
    admin.kubectl("create clusterrolebinding viewer --clusterrole nrt-gc-viewer --user viewer").exits(0);

    assert!(!admin.run("list-orphans --kinds all --exit-code --as viewer").exits(3).stderr.contains("Warning"));
    assert_eq!(admin.run("prune --yes --as viewer -o json").exits(1).each("result"), ["b=Failed"]);
}

#[test]
fn the_viewer_covers_the_catalogue_and_the_inspector_adds_just_what_inspect_reads() {
    let cluster = Cluster::with(&["a"], &["b"]).keep();
    let admin = beside_deploy(&cluster);
    admin.kubectl("apply -k deploy/viewer").exits(0);
    let may = |user: &str, what: &str| admin.kubectl(&format!("auth can-i {what} --as {user}")).stdout == "yes\n";
    admin.kubectl("create clusterrolebinding v --clusterrole nrt-gc-viewer --user viewer --user inspector").exits(0);
    eventually("the role is in force", || may("viewer", "list nodes"));
    let known = admin.run("list-orphans --kinds known --as viewer").exits(0);
    assert!(!known.stderr.contains("Warning") && !known.stderr.contains("Skipping"), "{}", known.stderr);

    let refused = admin.run("inspect --as viewer").exits(1).stderr;
    let needed = refused.lines().filter_map(|line| line.strip_prefix("error: cannot list ")?.split(['.', ':']).next());
    let role = admin.kubectl("get clusterrole nrt-gc-inspector -o json").exits(0).json();
    let granted = role["rules"].as_array().unwrap().iter().flat_map(|rule| rule["resources"].as_array().unwrap());
    let vendors = catalogue().into_iter().filter(|entry| entry["volumeHandle"].is_array());
    let vendors = Vec::from_iter(vendors.map(|entry| entry["resource"].as_str().unwrap().to_owned()));
    let for_details = ["events", "jobs", "replicasets", "resourceclaims", "statefulsets"];
    let read = needed.chain(for_details).chain(vendors.iter().filter_map(|resource| resource.split('.').next()));
    assert_eq!(BTreeSet::from_iter(read), granted.filter_map(Value::as_str).collect());

    admin.kubectl("create clusterrolebinding i --clusterrole nrt-gc-inspector --user inspector").exits(0);
    eventually("the role is in force", || may("inspector", "list pods -A"));
    admin.run("inspect b --as inspector").exits(0);
    assert!(["get", "list", "watch"].iter().all(|verb| !may("viewer", &format!("{verb} pods -A"))));
    for user in ["viewer", "inspector"] {
        assert!(["get", "list", "watch"].iter().all(|verb| !may(user, &format!("{verb} secrets -n default"))));
        for namespace in ["default", "kube-node-lease"] {
            let review = admin.kubectl(&format!("auth can-i --list --no-headers -n {namespace} --as {user}")).exits(0);
            // Every user may ask the server about itself, and read its index.
            let mut rules =
                review.stdout.lines().filter(|line| !line.starts_with("selfsubject") && !line.starts_with(' '));
            let only_reads =
                |line: &str| line.ends_with(if line.starts_with("nodes ") { "[get list]" } else { "[list]" });
            assert!(rules.clone().count() > 10 && rules.all(only_reads), "{}", review.stdout);
        }
    }
}

#[test]
fn an_overlay_harms_neither_its_namespace_nor_heartbeats() {
    let cluster = Cluster::with(&["a"], &["a", "beating"]).keep();
    cluster.create(&LEASE, [lease("beating", 0, 3600)]);
    let admin = beside_deploy(&cluster);
    admin.kubectl("create namespace agents").exits(0);
    admin.kubectl("create serviceaccount default -n agents").exits(0);
    let mut agent = pod("agent", &[]);
    agent["spec"]["volumes"] = json!([{ "name": "root", "hostPath": { "path": "/" } }]);

    for (base, account) in
        [("watch", "watch"), ("cronjob", "prune"), ("no-namespace/watch", "watch"), ("no-namespace/cronjob", "prune")]
    {
        admin.write("overlay/kustomization.yaml", format!("namespace: agents\nresources: [../deploy/{base}]"));
        admin.kubectl("apply -k overlay").exits(0);
        let user = format!("--as system:serviceaccount:agents:nrt-gc-{account}");
        eventually("the role is in force", || admin.run(&format!("list-orphans {user}")).code == Some(0));
        assert_eq!(admin.run(&format!("prune --yes -o json {user}")).exits(0).each("status"), ["beating=Heartbeating"]);
        cluster.call("POST", "/api/v1/namespaces/agents/pods?dryRun=All", &agent);
        let labels = &cluster.call("GET", "/api/v1/namespaces/agents", &Value::Null)["metadata"]["labels"];
        assert_eq!(*labels, json!({ "kubernetes.io/metadata.name": "agents" }));
        if base.starts_with("no-namespace") {
            admin.kubectl("delete -k overlay").exits(0);
        }
    }
    assert_eq!(cluster.call("GET", "/api/v1/namespaces/agents", &Value::Null)["status"]["phase"], "Active");
}

#[test]
fn uninstalling_one_leaves_the_namespace_and_the_other() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    let admin = beside_deploy(&cluster);
    admin.kubectl("apply -k deploy/watch").exits(0);
    admin.kubectl("apply -k deploy/cronjob").exits(0);
    admin.kubectl("delete -k deploy/no-namespace/watch").exits(0);
    let left = admin.kubectl("get -k deploy/watch --ignore-not-found -o name").exits(0);
    assert_eq!(left.stdout.trim(), "namespace/nrt-gc");
    admin.kubectl("delete -k deploy/no-namespace/cronjob").exits(0);
    assert_eq!(cluster.call("GET", "/api/v1/namespaces/nrt-gc", &Value::Null)["status"]["phase"], "Active");
}

#[test]
fn a_rotated_token_is_picked_up() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b"]);
    let proxy = Proxy::start(&cluster);
    let pod = Shell::in_pod(proxy.port, &cluster.authority, &cluster.token);
    let watch = pod.spawn("watch --yes --grace 0s");
    watch.until_said("In sync");

    pod.write("account/token", format!("{}\n", cluster.other_token));
    let old = format!("Bearer {}", cluster.token);
    proxy.script(
        move |seen| {
            if seen.headers["authorization"] == old { Action::status(401, "Unauthorized") } else { Action::Pass }
        },
    );
    cluster.delete(&NODE, ["b"]);
    watch.until("b goes", || cluster.names(&NRT) == ["a"]);
    assert!(!watch.stderr().contains("Warning"), "{}", watch.stderr());
}

#[test]
fn a_broken_kubeconfig_never_falls_back_to_the_pods_cluster() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    let mut pod = Shell::in_pod(proxy.port, &cluster.authority, &cluster.token);
    pod.write("broken", "clusters: [");
    pod.write("empty", "");
    for args in [
        "--kubeconfig typo",
        "--kubeconfig broken",
        "--kubeconfig empty",
        "--context typo",
        "--cluster typo",
        "--user typo",
    ] {
        pod.run(&format!("prune --yes {args}")).exits(1);
    }
    pod.set("KUBECONFIG", "typo");
    pod.run("prune --yes").exits(1).says("no kubeconfig found at typo");
    pod.set("KUBECONFIG", "");
    pod.write(".kube/config", "");
    pod.run("prune --yes").exits(1);
    assert!(proxy.seen().is_empty());
}
