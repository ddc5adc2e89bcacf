//! Runs the subcommands through kubectl against a throwaway control plane. Start it with `scripts/demo`.

#[path = "../tests/support/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support;

use std::{env, process::ExitCode};

use serde_json::json;
use support::{
    RUNTIME,
    control_plane::ControlPlane,
    objects::{ATTACHMENT, CSI_NODE, FEATURE, LEASE, NRT, WIDGET, attachment, feature, lease},
    process::{Output, Process},
    shell::Shell,
    terminal::Terminal,
    workloads::{machine, not_ready},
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
    let (live, dead) = (["worker-1", "worker-2", "worker-3"], "worker-7");
    cluster.create_nodes(live.map(machine));
    cluster.create_nodes([not_ready(dead, 9)]);
    cluster.add(&NRT, live);
    cluster.add(&NRT, [dead]);
    cluster.add(&CSI_NODE, live.iter().chain([&dead]));
    cluster.create(&ATTACHMENT, [attachment("csi-4b1", "worker-1"), attachment("csi-9f3", dead)]);
    cluster.create(
        &WIDGET,
        ["worker-1", "worker-2", dead].map(|node| WIDGET.holding(&format!("on-{node}"), "spec.host", node)),
    );

    cluster.allow_pods();
    cluster.create_stateful_set("kafka", &["worker-1", "worker-2", dead].map(Into::into));
    cluster.evict("kafka-2");

    println!("\n# A machine has died, and taken its disk with it");
    show(&shell, "get pods");
    show(&shell, "nrt-gc inspect");
    show(&shell, "nrt-gc inspect worker-7");
    answer_yes(&shell, "recover worker-7 --disks-lost", "taint node");
    show(&shell, "get persistentvolumes");

    println!("\n# Its Node is deleted, and leaves orphans");
    show(&shell, "delete node worker-7");
    show(&shell, "nrt-gc discover");
    answer_yes(&shell, "prune --kinds known --backup orphans.json", " kept");

    println!("\n$ kubectl nrt-gc watch --yes --grace=2s    # and meanwhile: kubectl delete node worker-3");
    let watch = Process::spawn(shell.command("kubectl").args(["nrt-gc", "watch", "--yes", "--grace=2s"]));
    watch.until_said("In sync");
    shell.kubectl("delete node worker-3").exits(0);
    watch.until_said("Deleted");
    let Output { stdout, stderr, .. } = watch.stop().exits(0);
    print!("{stderr}{stdout}");
    show(&shell, "get noderesourcetopologies");

    if keep {
        shell.kubectl("nrt-gc restore orphans.json").exits(0);
        cluster.create(&NRT, [NRT.with("lab-rig", json!({ "annotations": { "nrt-gc/keep": "true" } }))]);
        cluster.create(&FEATURE, ["worker-1", "worker-7"].map(|node| feature(node, node)));
        cluster.create(&LEASE, [lease("worker-7", 7200, 40), lease("worker-8", 0, 3600)]);
        cluster.create_nodes([not_ready("worker-5", 9)]);
        cluster.create_stateful_set("db", &["worker-1", "worker-5"].map(Into::into));
        let (config, bin) = (shell.path("kubeconfig"), shell.path("bin"));
        println!("\n# The cluster has orphans and a dead machine again. In another terminal:\n");
        println!("export KUBECONFIG='{}' PATH='{}':\"$PATH\"", config.display(), bin.display());
        println!("kubectl nrt-gc inspect\n\n# Ctrl-C here removes it.");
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

fn answer_yes(shell: &Shell, args: &str, last_words: &str) {
    println!("\n$ kubectl nrt-gc {args}");
    let mut terminal = Terminal::run(shell, args);
    terminal.answer("y\r");
    let screen = terminal.shows(last_words);
    terminal.process.finish().exits(0);
    // What a line holds after it was last cleared is what a terminal would show.
    for line in screen.lines() {
        println!("{}", dialoguer::console::strip_ansi_codes(line.rsplit("\x1b[2K").next().unwrap_or(line)).trim_end());
    }
}
