//! What the host must have.

use std::{env, ffi::OsString, fs, path::PathBuf, process::Command};

use anyhow::{Result, bail, ensure};
use nix::unistd::geteuid;

use crate::support::{assets, process::Process};

/// Each program, with the Debian package that has it.
const PROGRAMS: [(&str, &str); 13] = [
    ("buildah", "buildah"),
    ("busybox", "busybox-static"),
    ("containerd", "containerd"),
    ("containerd-shim-runc-v2", "containerd"),
    ("ctr", "containerd"),
    ("flock", "util-linux"),
    ("helm", "Helm"),
    ("ip", "iproute2"),
    ("nsenter", "util-linux"),
    ("ptp", "containernetworking-plugins"),
    ("runc", "runc"),
    ("setpriv", "util-linux"),
    ("unshare", "util-linux"),
];

pub fn check_host() -> Result<()> {
    ensure!(geteuid().is_root(), "the cluster tests make namespaces and cgroups; run them as root");
    ensure!(
        fs::exists("/sys/fs/cgroup/pids/tasks")?,
        "the cluster tests support only cgroup v1, which this host does not have; run them on one that does"
    );
    for (program, package) in PROGRAMS {
        if which::which_in(program, Some(path()), "/").is_err() {
            bail!("the cluster tests need {program} on the PATH; install {package}");
        }
    }
    for program in ["kubelet", "kube-controller-manager", "kube-scheduler"] {
        ensure!(
            assets::program(program).is_file(),
            "the cluster tests need {program} beside kube-apiserver; install micromamba, which fetches it"
        );
    }
    Ok(())
}

/// The caller's PATH, and then the usual places of network plugins.
pub fn path() -> OsString {
    let mut path = env::var_os("PATH").unwrap_or_default();
    path.push(":/usr/lib/cni:/opt/cni/bin");
    path
}

pub fn program(name: &str) -> PathBuf {
    which::which_in(name, Some(path()), "/").unwrap()
}

pub fn script(name: &str) -> String {
    format!("{}/tests/support/machines/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A command with a cleared environment.
pub fn command(name: &str) -> Command {
    let mut command = Command::new(program(name));
    command.env_clear().env("PATH", path()).env("TMPDIR", env::temp_dir());
    command
}

/// Runs `line`, which is split at spaces, and returns its output.
#[track_caller]
pub fn run(line: &str) -> String {
    let (name, args) = line.split_once(' ').unwrap();
    Process::spawn(command(name).args(args.split(' '))).finish().exits(0).stdout
}
