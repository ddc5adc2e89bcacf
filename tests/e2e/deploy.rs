//! The manifests under deploy/, and running in a pod.

use std::os::unix::fs::symlink;

use crate::{
    prelude::*,
    support::{
        control_plane::{ControlPlane, free_ports},
        probe::get,
    },
};

/// Returns the container's arguments, and a pod that has the workload's account.
fn apply(cluster: &ControlPlane, directory: &str, workload: &str, template: &str) -> (String, Shell) {
    let admin = cluster.shell();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy"), admin.path("deploy")).unwrap();
    admin.kubectl(&format!("apply -k deploy/{directory} --warnings-as-errors")).exits(0);
    let workload = admin.kubectl(&format!("get -n nrt-gc {workload} -o json")).json();
    let spec = &workload.pointer(template).unwrap()["spec"];
    let pod = cluster.admit_pod("nrt-gc", spec);

    let account = spec["serviceAccountName"].as_str().unwrap();
    for forbidden in
        ["delete nodes", "list secrets -A", "list leases -n kube-system", "delete leases -n kube-node-lease"]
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
    let admin = cluster.shell();
    Process::spawn(admin.command("kubectl").args([
        "apply",
        "-k",
        concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/viewer"),
    ]))
    .finish()
    .exits(0);
    admin.kubectl("create clusterrolebinding viewer --clusterrole nrt-gc-viewer --user viewer").exits(0);
    admin.kubectl("create rolebinding viewer -n kube-node-lease --role nrt-gc-viewer --user viewer").exits(0);

    assert!(!admin.run("list-orphans --kinds all --exit-code --as viewer").exits(3).stderr.contains("Warning"));
    assert_eq!(admin.run("prune --yes --as viewer -o json").exits(1).each("result"), ["b=Failed"]);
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
