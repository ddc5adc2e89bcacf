//! Real krew installs what `scripts/package` built. Run it with `scripts/test-krew`.

#![cfg(unix)]

#[expect(dead_code, reason = "the other tests use the rest")]
mod support;

use std::{env, fs, path::Path};

use support::{assets, control_plane::ControlPlane, objects::NRT, process::Process};

#[test]
fn krew_installs_a_plugin_that_prunes_and_completes() {
    let cluster = ControlPlane::start();
    cluster.populate(&["a"], &["a", "b"]);
    let mut shell = cluster.shell();
    for name in ["kubectl-nrt-gc", "kubectl-nrt_gc", "kubectl_complete-nrt_gc"] {
        fs::remove_file(shell.path("bin").join(name)).unwrap();
    }
    shell.set("PATH", env::join_paths([shell.path("bin"), shell.path("krew/bin")]).unwrap());
    shell.set("KREW_ROOT", shell.path("krew"));
    shell.set("KREW_NO_UPGRADE_CHECK", "1");

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let archive = format!("dist/kubectl-nrt-gc_{}.tar.gz", assets::platform().replace('-', "_"));
    let mut krew = shell.command(root.join("target/tools/krew"));
    krew.current_dir(root).args(["install", "--manifest=dist/nrt-gc.yaml", "--archive", &archive]);
    let installed = Process::spawn(&mut krew).finish().exits(0);

    shell.kubectl("nrt-gc prune --yes").exits(0);
    assert_eq!(cluster.names(&NRT), ["a"]);
    let store = shell.path(concat!("krew/store/nrt-gc/v", env!("CARGO_PKG_VERSION")));
    assert!(store.join("LICENSE").exists() && store.join("completions/_kubectl-nrt-gc").exists());

    let caveat = installed.stderr.lines().find_map(|line| line.split_once("ln -s ")).unwrap().1;
    Process::spawn(shell.command("/bin/sh").args(["-c", &format!("/bin/ln -s {caveat}")])).finish().exits(0);
    assert!(shell.kubectl("__complete nrt-gc pr").stdout.starts_with("prune\t"));
}
