//! Runs the three subcommands through kubectl against a throwaway control plane. Start it with `scripts/demo`.

#[path = "../tests/support/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support;

use std::{env, process::ExitCode};

use serde_json::json;
use support::{
    RUNTIME,
    control_plane::ControlPlane,
    objects::{FEATURE, LEASE, NRT, feature, lease},
    process::{Output, Process},
    shell::Shell,
};
use tokio::signal::unix::{SignalKind, signal};

fn main() -> ExitCode {
    let keep = match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [flag] if flag == "--keep" => true,
        _ => {
            eprintln!("Usage: scripts/demo [--keep]\n\n  --keep  Leave the cluster running, to try things by hand");
            return ExitCode::from(2);
        }
    };
    let _inside = RUNTIME.enter();
    // Catching these from the start lets the clean-up run.
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt()).unwrap(), signal(SignalKind::terminate()).unwrap());

    println!("# Starting etcd and kube-apiserver on loopback");
    let cluster = ControlPlane::start();
    let shell = cluster.shell();
    cluster
        .populate(&["worker-1", "worker-2", "worker-3"], &["worker-1", "worker-2", "worker-3", "worker-7", "worker-8"]);
    cluster.create(&NRT, [NRT.with("lab-rig", json!({ "annotations": { "nrt-gc/keep": "true" } }))]);

    show(&shell, "get nodes");
    show(&shell, "nrt-gc list-orphans");
    show(&shell, "nrt-gc prune --yes --backup orphans.json");

    println!("\n$ kubectl nrt-gc watch --yes --grace=2s    # and meanwhile: kubectl delete node worker-3");
    let watch = Process::spawn(shell.command("kubectl").args(["nrt-gc", "watch", "--yes", "--grace=2s"]));
    watch.until_said("In sync");
    shell.kubectl("delete node worker-3").exits(0);
    watch.until_said("Deleted");
    let Output { stdout, stderr, .. } = watch.stop().exits(0);
    print!("{stderr}{stdout}");
    show(&shell, "get noderesourcetopologies");

    if keep {
        shell.kubectl("create -f orphans.json").exits(0);
        cluster.create(&FEATURE, ["worker-1", "worker-7"].map(|node| feature(node, node)));
        cluster.create(&LEASE, [lease("worker-7", 7200, 40), lease("worker-8", 0, 3600)]);
        let (config, bin) = (shell.path("kubeconfig"), shell.path("bin"));
        println!("\n# The cluster has orphans again. In another terminal:\n");
        println!("export KUBECONFIG='{}' PATH='{}':\"$PATH\"", config.display(), bin.display());
        println!("kubectl nrt-gc list-orphans --kinds all\n\n# Ctrl-C here removes it.");
        RUNTIME.block_on(async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        });
    }
    ExitCode::SUCCESS
}

fn show(shell: &Shell, args: &str) {
    println!("\n$ kubectl {args}");
    let Output { stdout, stderr, .. } = shell.kubectl(args).exits(0);
    print!("{stdout}{stderr}");
}
