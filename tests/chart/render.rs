//! What `helm template` gives, with no cluster.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::{
    DEPLOY, helm, list, pod_template, strings,
    support::{
        process::{Output, Process},
        shell::Shell,
    },
};

struct Manifests(Vec<Value>);

impl Manifests {
    fn parse(output: Output) -> Self {
        Manifests(serde_saphyr::from_multiple(&output.exits(0).stdout).unwrap())
    }

    fn of_chart(values: Value) -> Self {
        Self::parse(template(&values))
    }

    fn one(&self, kinds: &[&str]) -> Value {
        let found: Vec<_> = self.0.iter().filter(|object| kinds.iter().any(|kind| object["kind"] == *kind)).collect();
        assert_eq!(found.len(), 1, "{kinds:?}");
        found[0].clone()
    }

    fn workload(&self) -> Value {
        self.one(&["Deployment", "CronJob"])
    }

    fn args(&self) -> Value {
        pod_template(&mut self.workload())["spec"]["containers"][0]["args"].take()
    }

    /// Each as `VERB PLURAL.GROUP`, and `in NAMESPACE` from a Role.
    fn grants(&self) -> BTreeSet<String> {
        let mut grants = BTreeSet::new();
        for role in [self.one(&["ClusterRole"]), self.one(&["Role"])] {
            let place = role["metadata"]["namespace"].as_str().map(|name| format!(" in {name}")).unwrap_or_default();
            for rule in list(&role["rules"]) {
                let resource = [strings(&rule["resources"]).concat(), strings(&rule["apiGroups"]).concat()].join(".");
                grants.extend(strings(&rule["verbs"]).iter().map(|verb| format!("{verb} {resource}{place}")));
            }
        }
        grants
    }

    fn deletable(&self) -> BTreeSet<String> {
        self.grants().iter().filter_map(|grant| Some(grant.strip_prefix("delete ")?.replace(LEASES_ONLY, ""))).collect()
    }
}

const LEASES_ONLY: &str = " in kube-node-lease";

fn template(values: &Value) -> Output {
    let shell = Shell::bare();
    shell.write("values.json", values.to_string());
    helm(&shell, "template nrt-gc CHART --values values.json")
}

#[test]
fn helm_lint_is_clean() {
    let monitored = "podMonitor.enabled=true,prometheusRule.enabled=true,dashboard.enabled=true";
    for settings in ["mode=watch", "mode=cronjob,delete=true,kinds={known}", monitored] {
        helm(&Shell::bare(), &format!("lint --strict CHART --set {settings}")).exits(0);
    }
}

#[test]
fn the_chart_and_kustomize_agree() {
    // Names and labels are each tool's own, and kustomize leaves the pull policy to the same default.
    let comparable = |mut workload: Value| {
        let template = pod_template(&mut workload);
        template["metadata"].take();
        template["spec"]["serviceAccountName"].take();
        template["spec"]["containers"][0]["imagePullPolicy"].take();
        workload["spec"]["selector"].take();
        workload["spec"].take()
    };
    for mode in ["watch", "cronjob"] {
        let chart = Manifests::of_chart(json!({ "mode": mode, "delete": true }));
        let (shell, directory) = (Shell::bare(), format!("{DEPLOY}/{mode}"));
        let kustomize =
            Manifests::parse(Process::spawn(shell.command("kubectl").args(["kustomize", &directory])).finish());
        // Only kustomize has overlays, which move a Role to their own namespace.
        let mut grants = chart.grants();
        grants.insert("list leases.coordination.k8s.io".into());
        assert_eq!(grants, kustomize.grants(), "{mode}");
        assert_eq!(comparable(chart.workload()), comparable(kustomize.workload()), "{mode}");
    }
}

#[test]
fn the_versions_are_the_programs() {
    let chart: Value = serde_saphyr::from_str(include_str!("../../deploy/chart/Chart.yaml")).unwrap();
    assert_eq!([&chart["version"], &chart["appVersion"]], [env!("CARGO_PKG_VERSION"); 2]);
}

#[test]
fn delete_is_granted_on_what_is_collected_or_has_a_rule() {
    let catalogue: Vec<Value> = serde_saphyr::from_str(include_str!("../../src/orphan/catalog.yaml")).unwrap();
    let collected = catalogue.iter().filter(|entry| entry["policy"] == "collect");
    let mut expected: BTreeSet<String> = collected.map(|entry| entry["resource"].as_str().unwrap().into()).collect();
    assert_eq!(Manifests::of_chart(json!({ "delete": true, "kinds": ["known"] })).deletable(), expected);

    let mut values = json!({
        "kinds": ["known", "VolumeAttachment", "ciliumnode"],
        "rules": ["CiliumNodes.cilium.io=name", "widgets.example.com=field:spec.host"],
        "events": true,
    });
    let is_read = |grant: &String| ["get ", "list ", "watch "].iter().any(|verb| grant.starts_with(verb));
    assert!(Manifests::of_chart(values.clone()).grants().iter().all(is_read));
    values["delete"] = true.into();
    expected.extend(["ciliumnodes.cilium.io", "widgets.example.com"].map(String::from));
    assert_eq!(Manifests::of_chart(values).deletable(), expected);

    let leases =
        Manifests::of_chart(json!({ "delete": true, "kinds": [], "rules": ["leases.coordination.k8s.io=name"] }));
    assert!(leases.grants().iter().all(|grant| grant.ends_with(" nodes.") || grant.ends_with(LEASES_ONLY)));
    assert_eq!(leases.deletable().len(), 1);
}

#[test]
fn the_plugin_takes_every_kind_that_the_chart_does() {
    let kinds: Map<String, Value> =
        serde_saphyr::from_str(include_str!("../../deploy/chart/files/kinds.yaml")).unwrap();
    let selectable = kinds.values().filter(|kind| kind["policy"] != "guarded");
    let spellings: BTreeSet<&str> = selectable.flat_map(|kind| strings(&kind["selectedBy"])).collect();
    let (shell, args) = (Shell::bare(), Manifests::of_chart(json!({ "mode": "cronjob", "kinds": spellings })).args());
    Process::spawn(shell.plugin("").args(strings(&args))).finish().exits(1).says("kubeconfig");
}

#[test]
fn a_bad_value_fails_with_its_name_and_the_cause() {
    for (values, message) in [
        (json!({ "delete": "false" }), "boolean"),
        (json!({ "delet": true }), "not allowed"),
        (json!({ "mode": "daemon" }), "cronjob"),
        (json!({ "maxDeletes": "ten" }), "integer"),
        (json!({ "maxDeletes": -1 }), "0"),
        (json!({ "extraArgs": "--grace=1m" }), "array"),
        (json!({ "kinds": "nrt" }), "array"),
        (json!({ "kinds": ["nrts!"] }), "is not a built-in kind"),
        (json!({ "kinds": ["nodes"] }), "can mean several"),
        (json!({ "kinds": ["nodeclaim"] }), "a delete terminates it"),
        (json!({ "kinds": [] }), "both empty"),
        (json!({ "rules": ["nodes=name"] }), "is not a rule"),
        (json!({ "rules": ["nodes..=name"] }), "is not a rule"),
        (json!({ "rules": ["*.example.com=name"] }), "is not a rule"),
        (json!({ "rules": ["widgets.example.com=name\n"] }), "is not a rule"),
        (json!({ "rules": ["NodeClaims.karpenter.sh=name"] }), "a delete terminates it"),
        (json!({ "rules": ["nodefeatures.nfd.k8s-sigs.io=name"] }), "selected twice"),
        (json!({ "rules": ["clusterroles.rbac.authorization.k8s.io=name"] }), "grants rights"),
        (json!({ "rules": ["clusterrolebindings.authorization.openshift.io=name"] }), "grants rights"),
        (json!({ "rules": ["projects.project.openshift.io=name"] }), "grants rights"),
        (json!({ "extraArgs": ["--kinds", "csinode"] }), "Use the values"),
        (json!({ "extraArgs": ["--address=127.0.0.1"] }), "leave the port"),
        (json!({ "extraArgs": ["-port=9090"] }), "leave the port"),
        (json!({ "extraArgs": ["--backup=/tmp/b.json"], "mode": "cronjob" }), "needs a file"),
        (json!({ "extraArgs": ["--backup", "b.json"], "mode": "cronjob" }), "needs a file"),
        (json!({ "extraArgs": ["-fplan.json"], "mode": "cronjob" }), "needs a file"),
        (json!({ "extraEnv": { "HTTPS_PROXY": "x" } }), "array"),
        (json!({ "extraEnv": [{ "name": "DISABLE_HTTP2", "value": 1 }] }), "string"),
        (json!({ "extraEnv": [{ "name": "A", "vaule": "1" }] }), "not allowed"),
        (json!({ "commonLabels": { "tier": 1 } }), "string"),
        (json!({ "image": { "repository": "registry.invalid/nrt-gc:0.1.0" } }), "without a tag"),
        (json!({ "image": { "tag": "sha256:abcd" } }), "TAG@sha256"),
        (json!({ "enabled": false }), "true"),
        (json!({ "dashboard": { "enabled": true }, "mode": "cronjob" }), "needs mode=watch"),
    ] {
        template(&values).exits(1).says(values.as_object().unwrap().keys().next().unwrap()).says(message);
    }
}

#[test]
fn names_are_valid_under_a_long_release_name_and_an_image_can_be_pinned() {
    let (start, tag) = ("a".repeat(50), format!("1@sha256:{}", "0".repeat(64)));
    let settings = format!("mode=cronjob,enabled=true,image.repository=registry.invalid:5000/nrt-gc,image.tag={tag}");
    let mut job =
        Manifests::parse(helm(&Shell::bare(), &format!("template {start}--b CHART --set {settings}"))).workload();
    assert_eq!(job["metadata"]["name"], start);
    assert_eq!(pod_template(&mut job)["spec"]["containers"][0]["image"], format!("registry.invalid:5000/nrt-gc:{tag}"));
}

#[test]
fn each_value_stays_one_argument() {
    let odd = ["--selector=a in (b, c)", "say \"it's\" \\", "one\n- two\n---\n", "{{ .Release.Name }}", "<é>: #"];
    for limit in [0, 20_000_000] {
        let args = Manifests::of_chart(json!({ "mode": "cronjob", "maxDeletes": limit, "extraArgs": odd })).args();
        let own = ["prune", "--dry-run", "--kinds=nrt,nodefeature", &format!("--max-deletes={limit}")];
        assert_eq!(strings(&args), [&own[..], &odd].concat());
    }
}

#[test]
fn monitoring_holds_the_files_and_selects_the_pod() {
    let on = json!({ "enabled": true, "labels": { "release": "prometheus" } });
    let labels = json!({ "app.kubernetes.io/name": "other", "team": "a" });
    let chart =
        Manifests::of_chart(json!({ "podMonitor": on, "prometheusRule": on, "dashboard": on, "podLabels": labels }));

    let alerts: Value = serde_saphyr::from_str(include_str!("../../deploy/chart/files/alerts.yaml")).unwrap();
    assert_eq!(chart.one(&["PrometheusRule"])["spec"], alerts);
    let dashboard = chart.one(&["ConfigMap"]);
    assert_eq!(dashboard["data"]["nrt-gc.json"], include_str!("../../deploy/chart/files/dashboard.json"));
    assert_eq!(dashboard["metadata"]["labels"]["grafana_dashboard"], "1");

    let (monitor, pod) = (chart.one(&["PodMonitor"]), pod_template(&mut chart.workload()).take());
    let mut selected = monitor["spec"]["selector"]["matchLabels"].clone();
    selected["team"] = "a".into();
    assert_eq!(selected, pod["metadata"]["labels"]);
    assert_eq!(monitor["spec"]["podMetricsEndpoints"][0]["port"], pod["spec"]["containers"][0]["ports"][0]["name"]);
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
}

#[test]
fn labels_variables_and_the_hosts_network_reach_the_pod() {
    let env =
        json!([{ "name": "A", "value": "1" }, { "name": "B", "valueFrom": { "fieldRef": { "fieldPath": "x" } } }]);
    let labels = json!({ "team": "a", "app.kubernetes.io/name": "other" });
    for mode in ["watch", "cronjob"] {
        let on = json!({ "enabled": mode == "watch" });
        let values =
            json!({ "mode": mode, "commonLabels": labels, "extraEnv": env, "hostNetwork": true, "podMonitor": on });
        let chart = Manifests::of_chart(values);
        let pod = pod_template(&mut chart.workload()).take();
        for object in chart.0.iter().chain([&pod]) {
            assert_eq!(object["metadata"]["labels"]["team"], "a");
            assert_eq!(object["metadata"]["labels"]["app.kubernetes.io/name"], "nrt-gc");
            assert_eq!(object["spec"]["selector"]["matchLabels"]["team"], Value::Null);
        }
        assert_eq!([&pod["spec"]["containers"][0]["env"], &pod["spec"]["hostNetwork"]], [&env, &json!(true)]);
        let tolerated = Vec::from_iter(pod["spec"]["tolerations"].as_array().unwrap().iter().map(|one| &one["key"]));
        assert_eq!(tolerated, ["node.kubernetes.io/not-ready", "node.kubernetes.io/network-unavailable"]);
    }
}
