//! runc runs the release's image as the chart's Pods, against a real control plane. Run it with `scripts/test-image`.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod support;

mod container;

use std::{fs, net::TcpStream, process::Command};

use container::{Image, run};
use nix::sched::{CloneFlags, unshare};
use serde_json::Value;
use support::{
    admin::Admin,
    assets,
    control_plane::ControlPlane,
    eventually,
    objects::{NODE, NRT},
    probe::get,
    process::Process,
};

const ACCOUNT: &str = "nrt-gc";

/// There is one test, because only the threads and processes that start after it has done so share its network.
#[test]
fn the_image_works_as_the_charts_pods() {
    let image = Image::build();
    enter_a_network_of_its_own();
    let cluster = ControlPlane::start();
    cluster.populate(&["a", "b", "c"], &["a", "b", "c"]);
    the_deployment_collects_and_stops(&image, &cluster);
    the_cronjob_collects(&image, &cluster);
}

fn enter_a_network_of_its_own() {
    // The control plane may have to be fetched first.
    assets::program("kube-apiserver");
    unshare(CloneFlags::CLONE_NEWNET).expect("this test needs to run as root");
    run(Command::new("ip").args(["link", "set", "lo", "up"]));
    // This is the default on Windows, and the probes must be answered over IPv4 all the same.
    let only_v6 = "/proc/sys/net/ipv6/bindv6only";
    if fs::exists(only_v6).unwrap() {
        fs::write(only_v6, "1").unwrap();
    }
}

/// Installs the chart, and returns the spec of its workload's Pod.
fn install(cluster: &ControlPlane, settings: &str, workload: &str, template: &str) -> Value {
    let (shell, chart) = (cluster.shell(), concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/chart"));
    let mut helm = shell.command(which::which("helm").expect("this test needs Helm on the PATH"));
    Process::spawn(helm.args(["upgrade", "--install", ACCOUNT, chart, "--set", settings])).finish().exits(0);
    let may_delete = format!("auth can-i delete {} --as system:serviceaccount:default:{ACCOUNT}", NRT.plural);
    eventually("the role is in force", || shell.kubectl(&may_delete).code == Some(0));
    shell.kubectl(&format!("get {workload} {ACCOUNT} -o json")).exits(0).json().pointer(template).unwrap()["spec"]
        .clone()
}

fn the_deployment_collects_and_stops(image: &Image, cluster: &ControlPlane) {
    let pod = install(cluster, "delete=true,extraArgs={--grace=0s}", "deployment", "/spec/template");
    let token = cluster.token_of("default", ACCOUNT);
    let container = image.start(&pod, cluster, &token);
    let (spec, watch) = (&pod["containers"][0], &container.process);
    let port = spec["ports"][0]["containerPort"].as_u64().unwrap() as u16;
    watch.until_said("Serving");
    TcpStream::connect(("127.0.0.1", port)).expect("the port is open on IPv4");
    for probe in ["readinessProbe", "livenessProbe"] {
        watch.until(probe, || get(port, spec[probe]["httpGet"]["path"].as_str().unwrap()).starts_with("HTTP/1.1 200"));
    }
    let status = container.read("status");
    for line in ["Uid:\t65532\t", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1"] {
        assert!(status.contains(line), "{line}\n{status}");
    }
    assert!(container.read("mounts").lines().any(|mount| mount.contains(" / ") && mount.contains(" ro,")));
    assert_eq!(container.memory_limit(), 128 << 20);

    cluster.delete(&NODE, ["b"]);
    watch.until("b goes", || cluster.names(&NRT) == ["a", "c"]);
    watch.until("b is counted", || get(port, "/metrics").contains(r#"deleted_total{kind="NodeResourceTopology"} 1"#));

    // A token dies with its account, so only the new one can work from here on.
    for verb in ["delete", "create"] {
        cluster.shell().kubectl(&format!("{verb} serviceaccount {ACCOUNT}")).exits(0);
    }
    container.replace_token(&cluster.token_of("default", ACCOUNT));
    let old = Admin::new(cluster.port, &cluster.authority, Some(&token));
    eventually("the old token is refused", || !old.answers(&NODE.path(None)));
    cluster.delete(&NODE, ["c"]);
    watch.until("c goes", || cluster.names(&NRT) == ["a"]);

    container.signal("TERM");
    container.finish().exits(0);
}

fn the_cronjob_collects(image: &Image, cluster: &ControlPlane) {
    cluster.add(&NRT, ["d"]);
    let pod = install(cluster, "delete=true,mode=cronjob", "cronjob", "/spec/jobTemplate/spec/template");
    image.start(&pod, cluster, &cluster.token_of("default", ACCOUNT)).finish().exits(0);
    assert_eq!(cluster.names(&NRT), ["a"]);
}
