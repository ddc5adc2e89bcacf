//! A run leaves the host as it found it, however it ends.

use std::{collections::BTreeSet, env, fs, process::Command};

use nix::{
    sys::signal::{Signal, kill, killpg},
    unistd::Pid,
};

use crate::{machines::sandbox, prelude::*, support::holds_in_time};

/// The kernel changes the two settings that are left out by itself.
const DESCRIBE_HOST: &str = "
    readlink /proc/[0-9]*/ns/*
    cat /proc/self/mountinfo
    find /sys/fs/cgroup -type d
    ls -A /sys/class/net /dev/shm
    find /proc/sys -type f -perm -0600 ! -name ns_last_pid ! -name perf_event_max_sample_rate -exec grep -H '' {} +";

/// The host's namespaces, mounts, cgroups, links and kernel settings, one to a line.
fn host() -> BTreeSet<String> {
    let output = Command::new("sh").args(["-c", DESCRIBE_HOST]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect()
}

/// Starts the test below in another process, and returns once that has a container.
fn start_a_run() -> Process {
    let test = "host::a_machine_has_no_route_out_and_cannot_change_the_host";
    let before = host();
    // A shell has its background jobs ignore Ctrl-C, and their children inherit that.
    let mut command = Command::new("env");
    command.arg("--default-signal=INT").arg(env::current_exe().unwrap()).args(["--exact", test]);
    let run = Process::spawn(&mut command);
    run.until("a Pod starts", || host().difference(&before).any(|line| line.contains("/kubepods/besteffort/pod")));
    run
}

#[track_caller]
fn assert_host_returns_to(before: &BTreeSet<String>) {
    let is_same = holds_in_time(|| host() == *before);
    assert!(is_same, "{:#?}", Vec::from_iter(host().symmetric_difference(before)));
}

fn children(parent: u32) -> Vec<Pid> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{parent}/task")).unwrap() {
        let ids = fs::read_to_string(thread.unwrap().path().join("children")).unwrap();
        children.extend(ids.split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap())));
    }
    children
}

#[test]
fn a_machine_has_no_route_out_and_cannot_change_the_host() {
    Cluster::run(|cluster| {
        let [machine] = cluster.boot(["alone"]);
        Journal::start(cluster, "db", &machine);
        let succeeds = |script: &str| Process::spawn(&mut machine.shell(script)).finish().code == Some(0);
        assert!(succeeds("ip route get 10.96.0.1"));
        assert!(!succeeds("ip route get 192.0.2.1"));
        assert!(succeeds("test -w /var/lib"));
        for path in ["/usr", "/proc/sys/vm/swappiness", "/sys/kernel/mm"] {
            assert!(succeeds(&format!("test -e {path} -a ! -w {path}")), "{path}");
        }
    });
}

#[test]
fn nothing_is_left_after_a_pass_after_ctrl_c_or_by_the_run_that_follows_kill_9() {
    sandbox::require_host();
    let _alone = sandbox::HOST.write();
    // An earlier run that was killed may have left cgroups, which any sandbox removes.
    sandbox::command().arg("true").status().unwrap();
    let before = host();
    for sort in ["net:[", " / / ", "/sys/fs/cgroup/pids", "/proc/sys/kernel/panic:"] {
        assert!(before.iter().any(|line| line.contains(sort)), "{sort}");
    }

    let interrupted = start_a_run();
    killpg(Pid::from_raw(interrupted.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(interrupted.finish().code, None);
    assert_host_returns_to(&before);

    let killed = start_a_run();
    for script in children(killed.id()) {
        kill(script, Signal::SIGKILL).unwrap();
    }
    killed.finish().exits(101);
    eventually("only cgroups are left", || host().difference(&before).all(|line| line.starts_with("/sys/fs/cgroup/")));
    assert_ne!(host(), before);

    start_a_run().finish().exits(0);
    assert_host_returns_to(&before);
}
