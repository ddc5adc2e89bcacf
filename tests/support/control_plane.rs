//! etcd and kube-apiserver on loopback.

use std::{fs, net::TcpListener, ops::Deref, path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    admin::Admin,
    assets, holds_in_time,
    objects::CUSTOM,
    pki::{Identity, Profile},
    process::Process,
    shell::{Shell, kubeconfig},
};

const AUDIT_POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, verbs: [list], resources: [{resources: [nodes]}]}]";

pub struct ControlPlane {
    admin: Admin,
    pub authority: Identity,
    pub serving: Identity,
    /// Both are cluster admins, for telling identities apart.
    pub token: String,
    pub other_token: String,
    pub port: u16,
    flags: Vec<String>,
    etcd_url: String,
    pub api_server: Option<Process>,
    etcd: Process,
    directory: PathBuf,
}

impl ControlPlane {
    pub fn start() -> Self {
        Self::start_with(None, Vec::new())
    }

    /// `flags` follow the API server's usual ones. Without a `port` it takes a free one.
    pub fn start_with(port: Option<u16>, flags: Vec<String>) -> Self {
        let temporary = TempDir::with_prefix("nrt-gc-").unwrap();
        let directory = temporary.path().to_owned();
        let authority = Identity::new("authority", Profile::Authority, None);
        let serving = Identity::new("kube-apiserver", Profile::Leaf, Some(&authority));
        let (token, other_token) = (secret(), secret());
        for (name, text) in [
            ("audit.yaml", AUDIT_POLICY.into()),
            ("ca.crt", authority.cert_pem()),
            ("serving.crt", serving.cert_pem()),
            ("serving.key", serving.key_pem()),
            ("tokens.csv", format!("{token},admin,1,system:masters\n{other_token},other,2,system:masters\n")),
        ] {
            fs::write(directory.join(name), text).unwrap();
        }

        let [free_port, etcd_port, peer_port] = free_ports();
        let port = port.unwrap_or(free_port);
        let (etcd_url, peer_url) = (format!("http://127.0.0.1:{etcd_port}"), format!("http://127.0.0.1:{peer_port}"));
        let etcd = Process::spawn_in(
            temporary,
            Command::new(assets::program("etcd")).env_clear().args([
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                &format!("--listen-client-urls={etcd_url}"),
                &format!("--advertise-client-urls={etcd_url}"),
                &format!("--listen-peer-urls={peer_url}"),
            ]),
        );

        let admin = Admin::new(port, &authority, Some(&token));
        let mut plane = ControlPlane {
            admin,
            authority,
            serving,
            token,
            other_token,
            port,
            flags,
            etcd_url,
            api_server: None,
            etcd,
            directory,
        };
        plane.start_api_server();
        plane.install(&CUSTOM);
        plane
    }

    pub fn start_api_server(&mut self) {
        let mut server = Process::spawn(
            Command::new(assets::program("kube-apiserver"))
                .env_clear()
                .current_dir(&self.directory)
                .args([
                    &format!("--etcd-servers={}", self.etcd_url),
                    &format!("--secure-port={}", self.port),
                    "--bind-address=127.0.0.1",
                    "--advertise-address=127.0.0.1",
                    "--endpoint-reconciler-type=none",
                    "--service-cluster-ip-range=10.0.0.0/24",
                    "--tls-cert-file=serving.crt",
                    "--tls-private-key-file=serving.key",
                    "--client-ca-file=ca.crt",
                    "--token-auth-file=tokens.csv",
                    "--authorization-mode=RBAC",
                    "--audit-policy-file=audit.yaml",
                    "--audit-log-path=audit.log",
                    "--service-account-issuer=https://127.0.0.1",
                    "--service-account-key-file=serving.key",
                    "--service-account-signing-key-file=serving.key",
                ])
                .args(&self.flags),
        );
        let ready = || {
            ["/readyz", "/api/v1/namespaces/kube-node-lease", "/api/v1/namespaces/default"]
                .iter()
                .all(|path| self.answers(path))
        };
        let started = holds_in_time(|| server.exited().is_some() || ready()) && server.exited().is_none();
        assert!(started, "kube-apiserver did not start:\n{}\n{}", self.etcd.stderr(), server.stderr());
        self.api_server = Some(server);
    }

    /// `None` where the control plane has no kube-controller-manager, as in an envtest archive.
    pub fn start_controllers(&self, names: &str) -> Option<Process> {
        self.start_component("kube-controller-manager", &[format!("--controllers={names}")])
    }

    /// `None` where the control plane has no kube-scheduler, as in an envtest archive.
    pub fn start_scheduler(&self) -> Option<Process> {
        self.start_component("kube-scheduler", &[])
    }

    pub fn start_component(&self, name: &str, args: &[String]) -> Option<Process> {
        let program = Some(assets::program(name)).filter(|program| program.is_file())?;
        fs::write(self.directory.join(name), kubeconfig(self.port, &self.authority, &self.token).to_string()).unwrap();
        let common = [&format!("--kubeconfig={name}"), "--leader-elect=false", "--secure-port=0"];
        Some(Process::spawn(Command::new(program).env_clear().current_dir(&self.directory).args(common).args(args)))
    }

    pub fn kill_api_server(&mut self) {
        self.api_server = None;
    }

    /// Who has listed all Nodes, in order. For someone impersonated, the uid and groups follow the name.
    pub fn node_listers(&self) -> Vec<String> {
        let log = fs::read_to_string(self.directory.join("audit.log")).unwrap_or_default();
        let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let identity = |event: Value| {
            let other = &event["impersonatedUser"];
            let mut words = vec![&other.as_object().map_or(&event["user"], |_| other)["username"], &other["uid"]];
            words.extend(
                other["groups"].as_array().into_iter().flatten().filter(|group| *group != "system:authenticated"),
            );
            words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        };
        let is_whole_list = |event: &Value| !event["requestURI"].to_string().contains("fieldSelector");
        events.filter(|event| event["responseStatus"]["code"] == 200 && is_whole_list(event)).map(identity).collect()
    }

    /// An admin's shell.
    pub fn shell(&self) -> Shell {
        self.shell_at(self.port, &self.token)
    }

    /// The surroundings of a Pod of this `spec`, with its account's token, once the server has admitted it.
    /// A namespace enforces its Pod Security profile only on Pods, and not on their templates.
    pub fn admit_pod(&self, namespace: &str, spec: &Value) -> Shell {
        let pod = json!({ "metadata": { "name": "p" }, "spec": spec });
        self.call("POST", &format!("/api/v1/namespaces/{namespace}/pods?dryRun=All"), &pod);
        let token = self.token_of(namespace, spec["serviceAccountName"].as_str().unwrap());
        Shell::in_pod(self.port, &self.authority, &token)
    }

    pub fn shell_at(&self, port: u16, token: &str) -> Shell {
        Shell::logged_in(port, &self.authority, token)
    }
}

impl Deref for ControlPlane {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.admin
    }
}

fn secret() -> String {
    let mut bytes = [0; 16];
    openssl::rand::rand_bytes(&mut bytes).unwrap();
    format!("secret{:x}", u128::from_ne_bytes(bytes))
}

/// From below the range of outgoing connections, which could take a port before its server binds it.
pub fn free_ports<const N: usize>() -> [u16; N] {
    let bind = || (0..100).find_map(|_| TcpListener::bind(("127.0.0.1", fastrand::u16(12_000..30_000))).ok()).unwrap();
    [(); N].map(|()| bind()).map(|listener| listener.local_addr().unwrap().port())
}
