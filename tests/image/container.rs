//! Builds the image with buildah, and does a kubelet's part in starting it.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use openssl::x509::X509;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    control_plane::ControlPlane,
    process::{Output, Process},
};

const ACCOUNT_FILES: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

#[track_caller]
pub fn run(command: &mut Command) -> String {
    let path = std::env::var_os("PATH").unwrap();
    Process::spawn(command.env_clear().env("PATH", path)).finish().exits(0).stdout.trim().into()
}

pub struct Image {
    root: PathBuf,
    /// The entry point, the user and the environment.
    config: Value,
    _storage: TempDir,
}

impl Image {
    pub fn build() -> Self {
        let storage = TempDir::with_prefix("nrt-gc-").unwrap();
        let buildah = |args: &str| {
            let mut buildah = Command::new("buildah");
            buildah.current_dir(env!("CARGO_MANIFEST_DIR")).arg("--storage-driver=vfs");
            buildah.arg("--root").arg(storage.path().join("root")).arg("--runroot").arg(storage.path().join("run"));
            run(buildah.args(args.split(' ')))
        };
        buildah("build --pull-never --isolation=chroot --file=deploy/release.Dockerfile --tag=nrt-gc dist");
        let inspected: Value = serde_json::from_str(&buildah("inspect --type=image nrt-gc")).unwrap();
        let root = PathBuf::from(buildah(&format!("mount {}", buildah("from --pull-never nrt-gc"))));

        let headers = run(Command::new("readelf")
            .args(["--program-headers", "--dynamic"])
            .arg(root.join("usr/bin/kubectl-nrt-gc")));
        assert!(!headers.contains("INTERP") && !headers.contains("NEEDED"), "the binary is not static:\n{headers}");
        let roots = fs::read(root.join("etc/ssl/certs/ca-certificates.crt")).unwrap();
        assert!(X509::stack_from_pem(&roots).unwrap().len() > 50);
        assert_eq!(fs::read_to_string(root.join("LICENSE")).unwrap(), include_str!("../../LICENSE"));
        Image { root, config: inspected["OCIv1"]["config"].clone(), _storage: storage }
    }

    pub fn start(&self, pod: &Value, cluster: &ControlPlane, token: &str) -> Container {
        let bundle = TempDir::with_prefix("nrt-gc-").unwrap();
        let account = bundle.path().join("account");
        fs::create_dir(&account).unwrap();
        fs::set_permissions(&account, fs::Permissions::from_mode(0o755)).unwrap();
        write_for_all(&account.join("ca.crt"), &cluster.authority.cert_pem());
        write_for_all(&account.join("token"), token);
        fs::write(bundle.path().join("config.json"), self.runtime_spec(pod, cluster.port, &account).to_string())
            .unwrap();

        let id = format!("nrt-gc-test-{}", fastrand::u64(..));
        let process = Process::spawn(runc(&bundle).env_clear().args(["run", &id]));
        Container { process, state: State { id, bundle } }
    }

    /// It names no network namespace, so the container shares the test's.
    fn runtime_spec(&self, pod: &Value, port: u16, account: &Path) -> Value {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let (container, security) = (&pod["containers"][0], &pod["containers"][0]["securityContext"]);
        let (uid, gid) = self.config["User"].as_str().unwrap().split_once(':').unwrap();
        let [uid, gid]: [u32; 2] = [uid, gid].map(|id| id.parse().unwrap());
        assert!(
            pod["securityContext"] == json!({ "runAsNonRoot": true, "seccompProfile": { "type": "RuntimeDefault" } })
                && uid != 0
        );
        assert_eq!(security["capabilities"], json!({ "drop": ["ALL"] }));
        let mebibytes: u64 =
            container["resources"]["limits"]["memory"].as_str().unwrap().trim_end_matches("Mi").parse().unwrap();
        let service =
            vec![json!("KUBERNETES_SERVICE_HOST=127.0.0.1"), json!(format!("KUBERNETES_SERVICE_PORT={port}"))];
        json!({
            "ociVersion": "1.0.2",
            "root": { "path": self.root, "readonly": security["readOnlyRootFilesystem"] },
            "process": {
                "args": ([list(&self.config["Entrypoint"]), list(&container["args"])].concat()),
                "env": ([list(&self.config["Env"]), service].concat()),
                "cwd": "/",
                "user": { "uid": uid, "gid": gid },
                "capabilities": { "bounding": [] },
                "noNewPrivileges": security["allowPrivilegeEscalation"] == false,
            },
            "mounts": [
                { "destination": "/proc", "type": "proc", "source": "proc" },
                { "destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["mode=755"] },
                { "destination": ACCOUNT_FILES, "type": "bind", "source": account, "options": ["bind", "ro"] },
            ],
            "linux": {
                "namespaces": (["pid", "ipc", "uts", "mount"].map(|kind| json!({ "type": kind }))),
                "resources": { "memory": { "limit": mebibytes << 20 } },
            },
        })
    }
}

pub struct Container {
    /// This is runc, which passes the container's output and exit code on.
    pub process: Process,
    state: State,
}

/// Removes the container when it is dropped, even after a failure.
struct State {
    id: String,
    bundle: TempDir,
}

impl Container {
    pub fn replace_token(&self, token: &str) {
        let [new, file] = ["account/new", "account/token"].map(|name| self.state.bundle.path().join(name));
        write_for_all(&new, token);
        fs::rename(new, file).unwrap();
    }

    /// Reads a file of the container's process in `/proc`.
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.ask(&["state"])["pid"])).unwrap()
    }

    pub fn memory_limit(&self) -> u64 {
        self.ask(&["events", "--stats"])["data"]["memory"]["usage"]["limit"].as_u64().unwrap()
    }

    pub fn signal(&self, name: &str) {
        run(runc(&self.state.bundle).args(["kill", &self.state.id, name]));
    }

    #[track_caller]
    pub fn finish(self) -> Output {
        self.process.finish()
    }

    fn ask(&self, args: &[&str]) -> Value {
        serde_json::from_str(&run(runc(&self.state.bundle).args(args).arg(&self.state.id))).unwrap()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let _ = runc(&self.bundle).args(["delete", "--force", &self.id]).output();
    }
}

fn runc(bundle: &TempDir) -> Command {
    let mut runc = Command::new(which::which("runc").expect("this test needs runc on the PATH"));
    runc.current_dir(bundle).arg("--root").arg(bundle.path().join("state"));
    runc
}

fn write_for_all(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap();
}
