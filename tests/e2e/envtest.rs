//! The way that machines without conda get a control plane.

use std::{fs, process::Command};

use crate::{prelude::*, support::assets};

#[test]
fn the_newest_final_envtest_archive_is_unpacked_only_with_the_right_checksum() {
    let shell = Shell::bare();
    for program in ["etcd", "kube-apiserver", "kubectl"] {
        shell.write(&format!("controller-tools/envtest/{program}"), program);
    }
    Process::spawn(Command::new("tar").args(["-czf", "a.tgz", "controller-tools"]).current_dir(shell.path("")))
        .finish()
        .exits(0);
    let digest =
        openssl::sha::sha512(&fs::read(shell.path("a.tgz")).unwrap()).map(|byte| format!("{byte:02x}")).concat();

    let url = |name| format!("file://{}", shell.path(name).display());
    let fetch = |hash: &str| {
        let archives = json!({ format!("envtest-v1.34.10-{}.tar.gz", assets::platform()): { "hash": hash, "selfLink": url("a.tgz") } });
        let releases = json!({ "v1.34.9": {}, "v1.34.10": archives, "v1.34.11-alpha.3": {}, "v1.35.0": {} });
        shell.write("index.yaml", json!({ "releases": releases }).to_string());
        assets::from_envtest(&url("index.yaml"), "1.34", &shell.path("out"))
    };
    assert!(fetch("0f").unwrap_err().to_string().contains("checksum"));
    assert!(!shell.path("out").exists());
    fetch(&digest).unwrap();
    assert_eq!(shell.read("out/etcd"), "etcd");
}
