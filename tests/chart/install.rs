//! A release on a real control plane. No kubelet runs there, so the test runs the binary as the Pod would.

use serde_json::{Value, json};

use crate::{
    helm, list, pod_template, strings,
    support::{
        control_plane::{ControlPlane, free_ports},
        eventually,
        objects::*,
        probe::get,
        process::Process,
        shell::Shell,
    },
};

const ACCOUNT: &str = "system:serviceaccount:nrt-gc:nrt-gc";
const KEPT: [&str; 2] = ["a", "b"];

struct Release {
    cluster: ControlPlane,
    admin: Shell,
}

impl Release {
    /// The Node `a` exists, and `b` has left an object of each kind.
    fn prepare() -> Self {
        let cluster = ControlPlane::start();
        cluster.populate(&["a"], &KEPT);
        cluster.add(&CSI_NODE, KEPT);
        cluster.create(&LEASE, KEPT.map(|node| lease(node, 600, 40)));
        cluster.create(&ATTACHMENT, KEPT.map(|node| attachment(node, node)));
        cluster.create(&WIDGET, KEPT.map(|node| WIDGET.holding(node, "spec.host", node)));
        let labels = json!({ "pod-security.kubernetes.io/enforce": "restricted" });
        cluster.call("POST", "/api/v1/namespaces", &json!({ "metadata": { "name": "nrt-gc", "labels": labels } }));
        Release { admin: cluster.shell(), cluster }
    }

    /// Returns once the roles say that the account may or may not do `what`.
    fn upgrade(&self, settings: &str, what: &str, allowed: bool) {
        helm(&self.admin, &format!("upgrade --install nrt-gc CHART --reset-values {settings}")).exits(0);
        eventually("the roles are in force", || {
            self.may("list leases -n kube-node-lease") && self.may(what) == allowed
        });
        for never in ["delete nodes", "update nodes", "list secrets -A", "delete pods -A", "list leases -n kube-system"]
        {
            assert!(!self.may(never), "{never}");
        }
    }

    fn may(&self, what: &str) -> bool {
        let answer = self.admin.kubectl(&format!("auth can-i {what} --as {ACCOUNT}"));
        assert!(["yes\n", "no\n"].contains(&&*answer.stdout), "{}", answer.stderr);
        answer.stdout == "yes\n"
    }

    fn installed(&self) -> Value {
        let kinds = "deploy,cronjob,sa,cm,clusterrole,clusterrolebinding,role,rolebinding,podmonitor,prometheusrule";
        self.admin.kubectl(&format!("get {kinds} -A -l app.kubernetes.io/name=nrt-gc -o json")).exits(0).json()["items"]
            .take()
    }

    /// Starts the one workload's container, with `more` after its own arguments.
    fn start(&self, more: &str) -> (Shell, Process) {
        let mut workloads = self.admin.kubectl("get deploy,cronjob -n nrt-gc -o json").json();
        assert_eq!(list(&workloads["items"]).len(), 1);
        let spec = &pod_template(&mut workloads["items"][0])["spec"];
        let shell = self.cluster.admit_pod("nrt-gc", spec);
        let args = strings(&spec["containers"][0]["args"]);
        let process = Process::spawn(shell.plugin("").args(args).args(more.split_whitespace()).arg("-v=6"));
        (shell, process)
    }

    /// Runs the Deployment's container until it is ready and `is_done`.
    fn watch(&self, is_done: impl Fn(&Process) -> bool) {
        // A repeated flag's last value wins, which keeps the port on loopback.
        let [port] = free_ports();
        let (_pod, watch) = self.start(&format!("--address=127.0.0.1 --port={port}"));
        watch.until_said("In sync");
        watch.until("it is ready and done", || get(port, "/readyz").starts_with("HTTP/1.1 200") && is_done(&watch));
        assert_permitted(&watch.stop().exits(0).stderr);
    }

    fn prune(&self) -> String {
        let (_pod, prune) = self.start("");
        let output = prune.finish().exits(0);
        assert_permitted(&output.stderr);
        output.stdout
    }

    fn has_collected(&self, resources: &[Resource]) -> bool {
        resources.iter().all(|resource| self.cluster.names(resource) == ["a"])
    }
}

#[track_caller]
fn assert_permitted(log: &str) {
    assert!(!log.contains("Forbidden") && !log.contains("Warning"), "{log}");
}

#[test]
fn watch_is_installed_upgraded_and_uninstalled() {
    let release = Release::prepare();
    let cluster = &release.cluster;
    let operator = |kind, plural| resource("monitoring.coreos.com/v1", kind, plural, Some("nrt-gc"));
    cluster.install(&[operator("PodMonitor", "podmonitors"), operator("PrometheusRule", "prometheusrules")]);

    release.upgrade("", "watch nodes", true);
    for namespace in ["default", "kube-node-lease", "nrt-gc"] {
        let review = release.admin.kubectl(&format!("auth can-i --list -n {namespace} --as {ACCOUNT}")).exits(0).stdout;
        assert!(review.contains(NRT.plural) && !review.contains("delete"), "{review}");
    }
    release.upgrade("--set extraArgs={--grace=0s}", "watch nodes", true);
    release.watch(|watch| watch.stdout().contains("WouldDelete"));
    assert_eq!(cluster.names(&NRT), KEPT);

    let collecting = "--set delete=true,kinds={known},extraArgs={--grace=0s}";
    release.upgrade(collecting, "delete csinodes", true);
    release.watch(|_| release.has_collected(&[NRT, CSI_NODE, LEASE]));
    assert!(!release.may("delete volumeattachments") && !release.may("create events"));
    assert_eq!([cluster.names(&ATTACHMENT), cluster.names(&WIDGET)], [KEPT; 2]);

    let everything = "--set rules={widgets.example.com=field:spec.host},events=true,maxDeletes=10 \
                      --set podMonitor.enabled=true,prometheusRule.enabled=true,dashboard.enabled=true";
    release.upgrade(&format!("{collecting} {everything}"), "delete widgets", true);
    release.watch(|_| {
        release.has_collected(&[WIDGET]) && cluster.items(&EVENT).iter().any(|event| event["reason"] == "OrphanDeleted")
    });

    assert_eq!(list(&release.installed()).len(), 9);
    helm(&release.admin, "uninstall nrt-gc").exits(0);
    assert_eq!(release.installed(), json!([]));
}

#[test]
fn a_cronjob_takes_the_place_of_watch_and_collects_once_allowed() {
    let release = Release::prepare();
    let cluster = &release.cluster;
    release.upgrade("", "watch nodes", true);
    release.upgrade("--set mode=cronjob", "watch nodes", false);
    assert!(release.prune().contains("WouldDelete"));
    assert_eq!(cluster.names(&NRT), KEPT);

    let settings =
        "--set mode=cronjob,delete=true,events=true,kinds={known},rules={widgets.example.com=field:spec.host}";
    release.upgrade(settings, "delete widgets", true);
    assert!(release.prune().contains("NeedsReview"));
    assert!(release.has_collected(&[NRT, CSI_NODE, LEASE, WIDGET]));
    assert_eq!(cluster.names(&ATTACHMENT), KEPT);
    assert_eq!(cluster.items(&EVENT).iter().filter(|event| event["reason"] == "OrphanDeleted").count(), 3);
}

#[test]
fn a_release_of_an_earlier_chart_is_upgraded() {
    assert_is_upgraded(include_bytes!("../fixtures/chart-ef23131.tgz"));
    assert_is_upgraded(include_bytes!("../fixtures/chart-8ff2f59.tgz"));
}

fn assert_is_upgraded(chart: &[u8]) {
    let release = Release::prepare();
    release.admin.write("earlier.tgz", chart);
    helm(&release.admin, "install nrt-gc earlier.tgz --set delete=true,extraArgs={--grace=0s}").exits(0);
    // The first of these renders the chart without the defaults of its newer values.
    for (flag, team) in [("--reuse-values", "a"), ("--reset-then-reuse-values", "b")] {
        helm(&release.admin, &format!("upgrade nrt-gc CHART {flag} --set commonLabels.team={team}")).exits(0);
        let labelled =
            format!("get deploy,sa,clusterrole,clusterrolebinding,role,rolebinding -A -l team={team} -o name");
        assert_eq!(release.admin.kubectl(&labelled).exits(0).stdout.lines().count(), 6);
    }
    release.watch(|_| release.has_collected(&[NRT]));
}
