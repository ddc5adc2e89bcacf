//! A workload that appends numbered lines to its volume, so that a test can judge by the data.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::PathBuf};

use serde_json::{Value, json};

use super::{Cluster, Machine, images::BUSYBOX, timers};
use crate::support::{
    eventually,
    objects::{Resource, resource},
    workloads::{HOSTNAME, POD, STATEFUL_SET, VOLUME, claim, local_volume, where_label},
};

const CLASS: Resource = resource("storage.k8s.io/v1", "StorageClass", "storageclasses", None);

/// A writer goes on from the last number that it finds. Every machine has the one kernel, and so the same uptime.
const WRITER: &str = r#"
writer=$(cat /proc/sys/kernel/random/uuid)
number=$(tail -n 1 /data/journal | cut -d ' ' -f 1)
while true; do
    number=$((number + 1))
    read -r uptime _ </proc/uptime
    echo "$number $writer $uptime" >>/data/journal
    sleep 0.2
done"#;

/// A StatefulSet of one replica, with a storage class of its own.
pub struct Journal<'a> {
    cluster: &'a Cluster,
    name: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub number: usize,
    /// This is new for each start of the container.
    pub writer: String,
    pub uptime: f64,
}

impl<'a> Journal<'a> {
    /// Returns once it writes to a local volume on `machine`.
    pub fn start(cluster: &'a Cluster, name: &'static str, machine: &Machine) -> Self {
        let journal = Journal { cluster, name };
        let mut class = CLASS.holding(name, "provisioner", "kubernetes.io/no-provisioner");
        class["volumeBindingMode"] = "WaitForFirstConsumer".into();
        cluster.create(&CLASS, [class]);
        journal.add_volume(machine);
        cluster.create(&STATEFUL_SET, [journal.stateful_set()]);
        journal.until_running_on(machine);
        journal
    }

    /// Also leaves a free volume on `spare`. That is older than the claim, and so cannot be a twin of its disk.
    pub fn start_with_spare(cluster: &'a Cluster, name: &'static str, machine: &Machine, spare: &Machine) -> Self {
        let volume = format!("{name}-on-{}", spare.name);
        let reserve_for = |claim: Value| cluster.patch(&VOLUME, &volume, json!({ "spec": { "claimRef": claim } }));
        Journal { cluster, name }.add_volume(spare);
        reserve_for(json!({ "namespace": "default", "name": "nobody" }));
        let journal = Journal::start(cluster, name, machine);
        reserve_for(Value::Null);
        journal
    }

    /// Returns once it runs, with an `emptyDir` in place of a claim.
    pub fn start_without_volume(cluster: &'a Cluster, name: &'static str) -> Self {
        let journal = Journal { cluster, name };
        let mut set = journal.stateful_set();
        set["spec"]["volumeClaimTemplates"] = Value::Null;
        set["spec"]["template"]["spec"]["volumes"] = json!([{ "name": "data", "emptyDir": {} }]);
        cluster.create(&STATEFUL_SET, [set]);
        cluster.until(&POD, &journal.pod(), "runs", |pod| pod["status"]["phase"] == "Running");
        journal
    }

    /// Makes an empty directory on `machine`, and a volume of it that this workload can claim.
    pub fn add_volume(&self, machine: &Machine) {
        fs::create_dir_all(self.directory(machine)).unwrap();
        let name = format!("{}-on-{}", self.name, machine.name);
        let mut volume = local_volume(&name, where_label(HOSTNAME, &[&machine.name]));
        volume["spec"]["local"]["path"] = format!("/var/lib/disks/{}", self.name).into();
        volume["spec"]["persistentVolumeReclaimPolicy"] = "Delete".into();
        volume["spec"]["storageClassName"] = self.name.into();
        self.cluster.create(&VOLUME, [volume]);
    }

    pub fn pod(&self) -> String {
        format!("{}-0", self.name)
    }

    pub fn claim(&self) -> String {
        format!("data-{}", self.pod())
    }

    #[track_caller]
    pub fn until_running_on(&self, machine: &Machine) {
        self.until_placed_on(machine);
        self.until_written_on(machine);
    }

    #[track_caller]
    pub fn until_placed_on(&self, machine: &Machine) {
        self.cluster.until(&POD, &self.pod(), "runs", |pod| {
            let is_there = pod["spec"]["nodeName"] == machine.name && pod["metadata"]["deletionTimestamp"].is_null();
            is_there && pod["status"]["phase"] == "Running"
        });
    }

    /// Waits for more lines than there are now.
    #[track_caller]
    pub fn until_written_on(&self, machine: &Machine) {
        let before = self.lines(machine).len();
        eventually("more lines are written", || self.lines(machine).len() > before + 1);
    }

    pub fn lines(&self, machine: &Machine) -> Vec<Line> {
        let text = match fs::read_to_string(self.directory(machine).join("journal")) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.unwrap(),
        };
        let mut lines = Vec::new();
        for line in text.lines() {
            let [number, writer, uptime] = Vec::from_iter(line.split(' '))[..] else { panic!("a torn line: {line}") };
            lines.push(Line {
                number: number.parse().unwrap(),
                writer: writer.into(),
                uptime: uptime.parse().unwrap(),
            });
        }
        lines
    }

    /// Whether `machine` still has all of `earlier`, and each writer went on from the last line of the one before.
    pub fn is_whole(&self, machine: &Machine, earlier: &[Line]) -> bool {
        let lines = self.lines(machine);
        lines.starts_with(earlier) && lines.iter().zip(1..).all(|(line, number)| line.number == number)
    }

    /// Whether two writers ever ran at once, on one of `machines` or on two.
    pub fn had_two_writers(&self, machines: &[&Machine]) -> bool {
        let mut spans = BTreeMap::new();
        for line in machines.iter().flat_map(|machine| self.lines(machine)) {
            spans.entry(line.writer).or_insert(line.uptime..line.uptime).end = line.uptime;
        }
        let mut spans = Vec::from_iter(spans.into_values());
        spans.sort_by(|one, other| one.start.total_cmp(&other.start));
        spans.windows(2).any(|pair| pair[1].start < pair[0].end)
    }

    fn directory(&self, machine: &Machine) -> PathBuf {
        machine.disk().join("disks").join(self.name)
    }

    fn stateful_set(&self) -> Value {
        let labels = json!({ "app": self.name });
        let container = json!({
            "name": "writer",
            "image": BUSYBOX,
            "command": ["sh", "-c", WRITER],
            "volumeMounts": [{ "name": "data", "mountPath": "/data" }],
        });
        let pod = json!({ "containers": [container], "terminationGracePeriodSeconds": timers::TERMINATION_SECONDS });
        let mut claim = claim("data");
        claim["spec"]["storageClassName"] = self.name.into();
        let spec = json!({
            "selector": { "matchLabels": labels },
            "template": { "metadata": { "labels": labels }, "spec": pod },
            "volumeClaimTemplates": [claim],
        });
        STATEFUL_SET.holding(self.name, "spec", spec)
    }
}
