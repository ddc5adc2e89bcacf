//! A user's surroundings: a cleared environment, a home of its own, and kubectl and the plugin on its PATH.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    assets,
    pki::Identity,
    process::{Output, Process},
};

pub struct Shell {
    home: TempDir,
    pub variables: BTreeMap<&'static str, OsString>,
}

/// Tests and examples both run from a directory below that of the binaries.
pub fn built(name: &str) -> PathBuf {
    if let Some(directory) = env::var_os("NRT_GC_BINARIES") {
        return Path::new(&directory).join(name);
    }
    let beside = || env::current_exe().unwrap().ancestors().nth(2).unwrap().join("kubectl-nrt-gc");
    option_env!("CARGO_BIN_EXE_kubectl-nrt-gc").map_or_else(beside, PathBuf::from).with_file_name(name)
}

pub fn kubeconfig(port: u16, authority: &Identity, token: &str) -> Value {
    let cluster = json!({
        "server": format!("https://127.0.0.1:{port}"),
        "certificate-authority-data": BASE64_STANDARD.encode(authority.cert_pem()),
    });
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "throwaway",
        "contexts": [{ "name": "throwaway", "context": { "cluster": "loopback", "user": "me" } }],
        "clusters": [{ "name": "loopback", "cluster": cluster }],
        "users": [{ "name": "me", "user": { "token": token } }],
    })
}

impl Shell {
    /// With no kubeconfig.
    pub fn bare() -> Self {
        let home = TempDir::with_prefix("nrt-gc-").unwrap();
        let bin = home.path().join("bin");
        fs::create_dir(&bin).unwrap();
        symlink(assets::program("kubectl"), bin.join("kubectl")).unwrap();
        for name in ["kubectl-nrt-gc", "kubectl-nrt_gc", "kubectl_complete-nrt_gc"] {
            symlink(built(name), bin.join(name)).unwrap();
        }
        let variables = [
            ("HOME", home.path().into()),
            ("PATH", bin.into()),
            ("TERM", "xterm".into()),
            // In place of kubectl's default of localhost:8080: an address that cannot be parsed.
            ("KUBERNETES_MASTER", "no server".into()),
        ];
        Shell { variables: variables.into(), home }
    }

    pub fn logged_in(port: u16, authority: &Identity, token: &str) -> Self {
        let mut shell = Shell::bare();
        let file = shell.write("kubeconfig", kubeconfig(port, authority, token).to_string());
        shell.set("KUBECONFIG", file);
        shell
    }

    /// What a container sees, with files and an address of the test's own.
    pub fn in_pod(port: u16, authority: &Identity, token: &str) -> Self {
        let mut shell = Shell::bare();
        shell.write("account/ca.crt", authority.cert_pem());
        shell.write("account/token", token);
        shell.set("NRT_GC_SERVICE_ACCOUNT_DIR", shell.path("account"));
        shell.set("KUBERNETES_SERVICE_HOST", "127.0.0.1");
        shell.set("KUBERNETES_SERVICE_PORT", port.to_string());
        shell
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.insert(name, value.into());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn write_script(&self, name: &str, body: &str) {
        let path = self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.variables).current_dir(&self.home);
        command
    }

    /// `args` are split at spaces.
    pub fn plugin(&self, args: &str) -> Command {
        let mut command = self.command("kubectl-nrt-gc");
        command.args(args.split_whitespace());
        command
    }

    pub fn spawn(&self, args: &str) -> Process {
        Process::spawn(&mut self.plugin(args))
    }

    #[track_caller]
    pub fn run(&self, args: &str) -> Output {
        self.spawn(args).finish()
    }

    #[track_caller]
    pub fn kubectl(&self, args: &str) -> Output {
        Process::spawn(self.command("kubectl").args(args.split_whitespace())).finish()
    }
}

/// The first shell block after `heading` in the runbook.
pub fn from_runbook(heading: &str) -> &'static str {
    let section = include_str!("../../docs/recover.md").split_once(heading).unwrap().1;
    section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0
}
