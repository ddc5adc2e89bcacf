//! One machine, and what can happen to it.

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    images::{BUSYBOX, Images},
    timers, tools,
};
use crate::support::{
    assets,
    control_plane::ControlPlane,
    objects::{NODE, condition},
    pki::{Identity, Profile, SERVICE_ADDRESS},
    process::Process,
    shell::kubeconfig,
};

pub struct Machine<'a> {
    /// Its hostname, which its kubelet registers as the Node's name.
    pub name: String,
    number: u8,
    plane: &'a ControlPlane,
    /// This is `unshare`, whose one child is the machine's PID 1.
    power: Option<Process>,
    files: TempDir,
}

impl<'a> Machine<'a> {
    pub(super) fn new(plane: &'a ControlPlane, images: &Images, number: u8, name: &str) -> Self {
        let machine = Machine { name: name.into(), number, plane, power: None, files: TempDir::new().unwrap() };
        for directory in ["disk", "logs", "cni"] {
            fs::create_dir(machine.path(directory)).unwrap();
        }
        symlink(images.directory(), machine.path("images")).unwrap();
        machine.write("machine-id", format!("{:032x}\n", fastrand::u128(..)));
        machine.write("containerd.toml", machine.containerd_config());
        machine.write("cni/pods.conflist", machine.network_config().to_string());
        machine.write("kubelet.json", machine.kubelet_config().to_string());

        let link = machine.link();
        let address = machine.address();
        tools::run(&format!("ip netns add {link}"));
        tools::run(&format!("ip link add {link} master br0 type veth peer name eth0 netns {link}"));
        tools::run(&format!("ip -n {link} address add {address}/16 dev eth0"));
        tools::run(&format!("ip -n {link} link set lo up"));
        tools::run(&format!("ip -n {link} link set eth0 up"));
        tools::run(&format!("ip route add {} via {address}", machine.pod_subnet()));
        machine
    }

    /// Returns at once. [`Self::boot`] waits for the Node.
    pub fn power_on(&mut self) {
        assert!(self.power.is_none(), "{} is running", self.name);
        self.write("kubeconfig", self.kubeconfig().to_string());
        self.write("boot-id", format!("{:032x}", fastrand::u128(..)));
        self.connect_network();
        let mut path = assets::program("kubelet").parent().unwrap().as_os_str().to_owned();
        path.push(":");
        path.push(tools::path());
        let mut boot = tools::command("nsenter");
        boot.current_dir(&self.files).env("PATH", path).arg(format!("--net=/run/netns/{}", self.link()));
        self.power = Some(Process::spawn(boot.arg(tools::script("boot.sh")).arg(&self.name).arg(self.address())));
    }

    pub fn boot(&mut self) {
        self.power_on();
        self.until_ready();
    }

    /// It keeps its disk, its ids and its address.
    pub fn boot_as(&mut self, name: &str) {
        self.name = name.into();
        self.boot();
    }

    /// Waits until its Node is Ready, has no taint of Kubernetes' own, and tells of this boot.
    #[track_caller]
    pub fn until_ready(&self) {
        let boot_id = fs::read_to_string(self.path("boot-id")).unwrap();
        self.running().until(&format!("{} is Ready", self.name), || {
            let Some(node) = self.plane.find(&NODE, &self.name) else { return false };
            let mut taints = node["spec"]["taints"].as_array().into_iter().flatten();
            let is_tainted = taints.any(|taint| taint["key"] != "node.kubernetes.io/out-of-service");
            let is_of_this_boot = node["status"]["nodeInfo"]["bootID"] == boot_id;
            condition(&node, "Ready")["status"] == "True" && !is_tainted && is_of_this_boot
        });
    }

    /// The kernel kills the kubelet and every container along with PID 1.
    pub fn cut_power(&mut self) {
        // A killed process closes its connections, and a machine without power does not.
        self.cut_network();
        kill(self.init(), Signal::SIGKILL).unwrap();
        self.power.take().unwrap().finish();
    }

    pub fn cut_network(&self) {
        tools::run(&format!("ip link set {} down", self.link()));
    }

    pub fn connect_network(&self) {
        tools::run(&format!("ip link set {} up", self.link()));
    }

    pub fn wipe_disk(&self) {
        assert!(self.power.is_none(), "{} is running", self.name);
        fs::remove_dir_all(self.disk()).unwrap();
        fs::create_dir(self.disk()).unwrap();
    }

    pub fn restart_kubelet(&self) {
        Process::spawn(&mut self.shell("kill $(cat /run/kubelet.pid)")).finish().exits(0);
    }

    pub fn has_containers(&self) -> bool {
        !Process::spawn(&mut self.shell("ctr --namespace k8s.io tasks list --quiet"))
            .finish()
            .exits(0)
            .stdout
            .is_empty()
    }

    /// Runs `script` on the machine.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = tools::command("nsenter");
        command.args(["--all", "--target", &self.init().to_string(), "sh", "-c", script]);
        command
    }

    /// Where a test finds what the machine has under `/var/lib`, whether it runs or not.
    pub fn disk(&self) -> PathBuf {
        self.path("disk")
    }

    pub fn address(&self) -> String {
        format!("10.96.1.{}", self.number)
    }

    fn pod_subnet(&self) -> String {
        format!("10.88.{}.0/24", self.number)
    }

    /// The name of its network namespace, and of its port on the bridge.
    fn link(&self) -> String {
        format!("machine{}", self.number)
    }

    #[track_caller]
    fn running(&self) -> &Process {
        self.power.as_ref().expect("the machine is off")
    }

    fn init(&self) -> Pid {
        let id = self.running().id();
        let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
        Pid::from_raw(children.trim().parse().unwrap_or_else(|_| panic!("{}", self.running().stderr())))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    fn write(&self, name: &str, text: String) {
        fs::write(self.path(name), text).unwrap();
    }

    fn kubeconfig(&self) -> Value {
        let authority = &self.plane.authority;
        let login = Identity::new(&format!("system:node:{}", self.name), Profile::Kubelet, Some(authority));
        let mut config = kubeconfig(self.plane.port, authority, "");
        config["clusters"][0]["cluster"]["server"] = format!("https://{SERVICE_ADDRESS}").into();
        config["users"][0]["user"] = json!({
            "client-certificate-data": BASE64_STANDARD.encode(login.cert_pem()),
            "client-key-data": BASE64_STANDARD.encode(login.key_pem()),
        });
        config
    }

    fn kubelet_config(&self) -> Value {
        let mut config = json!({
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
            "authentication": { "anonymous": { "enabled": true }, "webhook": { "enabled": false } },
            "authorization": { "mode": "AlwaysAllow" },
            "allowedUnsafeSysctls": ["net.ipv6.bindv6only"],
            "protectKernelDefaults": true,
            "failCgroupV1": false,
            "failSwapOn": false,
            "makeIPTablesUtilChains": false,
            "resolvConf": "",
            "volumePluginDir": "/var/lib/flex",
            // The defaults of these two need CAP_SYS_RESOURCE, which root may lack in a container.
            "oomScoreAdj": 0,
            "maxOpenFiles": 0,
            // The host's memory and disk must not cost a machine its images or its Pods.
            "imageGCHighThresholdPercent": 100,
            "evictionHard": { "memory.available": "1Mi" },
        });
        config.as_object_mut().unwrap().append(timers::kubelet_settings().as_object_mut().unwrap());
        config
    }

    fn containerd_config(&self) -> String {
        let plugins = tools::program("ptp");
        format!(
            r#"version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{BUSYBOX}"
restrict_oom_score_adj = true
disable_apparmor = true
cni = {{ bin_dir = {:?}, conf_dir = {:?} }}
"#,
            plugins.parent().unwrap(),
            self.path("cni"),
        )
    }

    fn network_config(&self) -> Value {
        let addresses = json!({
            "type": "host-local",
            "dataDir": "/run/ipam",
            "subnet": self.pod_subnet(),
            "routes": [{ "dst": "10.0.0.0/8" }],
        });
        json!({ "cniVersion": "0.4.0", "name": "pods", "plugins": [{ "type": "ptp", "ipam": addresses }] })
    }
}
