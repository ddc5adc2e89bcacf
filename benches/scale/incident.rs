//! `inspect` and `recover` on a large cluster that has lost some nodes.

use serde_json::{Value, json};

use crate::{
    one_shot::{measure, take_turns},
    scene::{Scene, names},
    support::{
        objects::{Resource, numbered, resource},
        shell::Shell,
        workloads::{CLAIM, HOSTNAME, POD, VOLUME, bound, local_volume, on_node, pod, where_label},
    },
};

const DEAD_NODES: usize = 50;
const PODS: usize = 50_000;
const VOLUMES: usize = 10_000;
const CONFIG_MAP: Resource = resource("v1", "ConfigMap", "configmaps", Some("default"));
const INSPECT: &str = "kubectl-nrt-gc inspect --no-headers";
const KUBECTL: &str = "kubectl get -A -o json > /dev/null \
    nodes,pods,pv,pvc,csistoragecapacities,volumeattachments,csinodes,leases,noderesourcetopologies,nodefeatures";

pub fn inspect() {
    let scene = Scene::with_orphans(5_000, DEAD_NODES, true);
    let (cluster, shell) = (&scene.cluster, scene.shell_at(scene.cluster.port));
    let (live, claims) = (names("live", scene.nodes), numbered("data", VOLUMES));
    // The first volumes are each on a dead node, and so is one running Pod for each of those.
    let node_of = |place: usize| scene.orphans.get(place).unwrap_or(&live[place % live.len()]);
    let pair =
        |(place, claim): (usize, &String)| bound(local_volume(claim, where_label(HOSTNAME, &[node_of(place)])), claim);
    let (volumes, bound_claims): (Vec<Value>, Vec<Value>) = claims.iter().enumerate().map(pair).unzip();
    cluster.allow_pods();
    cluster.create(&VOLUME, volumes);
    cluster.create(&CLAIM, bound_claims);
    cluster.create(&POD, claims[..DEAD_NODES].iter().map(|claim| pod(&format!("waits-for-{claim}"), &[claim])));
    everywhere(&scene, &shell, "before the running Pods");

    let running = |place: usize| {
        let claim = claims.get(place).filter(|_| place >= DEAD_NODES).map(String::as_str);
        on_node(pod(&format!("app-{place}"), claim.as_slice()), node_of(place))
    };
    cluster.create_running((0..PODS - DEAD_NODES).map(running));
    shell.kubectl("api-resources").exits(0);
    take_turns(&[("kubectl-nrt-gc inspect", INSPECT), ("kubectl get -o json", KUBECTL)], 3, "", |(_, script)| {
        let (stdout, took, kib) = measure(&shell, script);
        let counts = Vec::from_iter(stdout.lines().map(|row| Vec::from_iter(row.split_whitespace().skip(1)).join(" ")));
        assert!(script == KUBECTL || counts == ["Missing 1 3 0 0 1"; DEAD_NODES], "{stdout}");
        (took, kib)
    });
    let naming = |nodes: &[String]| format!("kubectl-nrt-gc inspect {}", nodes.join(" "));
    let scripts = [naming(&scene.orphans[..1]), naming(&live[..1]), naming(&live[..500])];
    let contenders = [("a dead node", &*scripts[0]), ("1 live Node", &scripts[1]), ("500 live Nodes", &scripts[2])];
    take_turns(&contenders, 3, ", named", |(_, script)| {
        let (page, took, kib) = measure(&shell, script);
        assert!(page.contains("needs claim"), "{page}");
        (took, kib)
    });
    let of_node = format!("kubectl get --raw '/api/v1/pods?fieldSelector=spec.nodeName={}", scene.orphans[0]);
    let (consistent, cached) = (format!("{of_node}'"), format!("{of_node}&resourceVersion=0'"));
    take_turns(&[("consistent", &consistent), ("cached", &cached)], 3, " list of one node's Pods", |(_, script)| {
        let (_, took, kib) = measure(&shell, script);
        (took, kib)
    });
    everywhere(&scene, &shell, "with them");

    let large = |name: &String| CONFIG_MAP.holding(name, "data", json!({ "text": "lorem ipsum ".repeat(20_000) }));
    cluster.create(&CONFIG_MAP, numbered("large", 1_000).iter().map(large));
    everywhere(&scene, &shell, "with 1,000 ConfigMaps of 240 kB too");
    recover(&scene, &shell, &claims[..DEAD_NODES]);
}

fn recover(scene: &Scene, shell: &Shell, claims: &[String]) {
    // No controller is there to remove this finalizer.
    for claim in claims {
        scene.cluster.patch(&CLAIM, claim, json!({ "metadata": { "finalizers": null } }));
    }
    let script = format!("kubectl-nrt-gc recover {} --disks-lost --yes", scene.orphans.join(" "));
    let (account, took, kib) = measure(shell, &script);
    assert_eq!(account.matches(" Recreate ").count(), DEAD_NODES, "{account}");
    println!(
        "recover --disks-lost, {DEAD_NODES} nodes: {:.1} s, peak {:.1} MiB",
        took.as_secs_f64(),
        kib as f64 / 1024.0
    );
}

fn everywhere(scene: &Scene, shell: &Shell, condition: &str) {
    let (page, took, kib) = measure(shell, &format!("kubectl-nrt-gc inspect {} --everywhere", scene.orphans[0]));
    assert!(page.contains("Blocked"), "{page}");
    println!("inspect --everywhere, {condition}: {:.1} s, peak {:.1} MiB", took.as_secs_f64(), kib as f64 / 1024.0);
}
