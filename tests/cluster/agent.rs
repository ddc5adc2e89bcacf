//! A DaemonSet that writes the NRT of each machine, as a topology updater does.

use crate::{
    machines::{images::BUSYBOX, timers},
    prelude::*,
};

/// It only ever creates, so an NRT that was deleted and written again has another uid.
const AGENT: &str = r#"
token=$(cat /var/run/secrets/kubernetes.io/serviceaccount/token)
until wget -O /dev/null --header "Authorization: Bearer $token" --header "Content-Type: application/json" \
    --post-data "$OBJECT" "https://$KUBERNETES_SERVICE_HOST$URL_PATH"; do sleep 5; done
exec sleep inf"#;

/// Returns once each Node has its NRT.
pub fn install(cluster: &Cluster) {
    let shell = cluster.shell();
    shell.kubectl("create serviceaccount agent").exits(0);
    shell.kubectl(&format!("create clusterrole agent --verb=create --resource={}", NRT.plural)).exits(0);
    shell.kubectl("create clusterrolebinding agent --clusterrole=agent --serviceaccount=default:agent").exits(0);

    let env = json!([
        { "name": "NODE", "valueFrom": { "fieldRef": { "fieldPath": "spec.nodeName" } } },
        { "name": "OBJECT", "value": NRT.object("$(NODE)").to_string() },
        { "name": "URL_PATH", "value": NRT.path(None) },
    ]);
    let pod = json!({
        "serviceAccountName": "agent",
        "terminationGracePeriodSeconds": timers::TERMINATION_SECONDS,
        "containers": [{ "name": "agent", "image": BUSYBOX, "command": ["sh", "-c", AGENT], "env": env }],
    });
    let labels = json!({ "app": "agent" });
    let spec = json!({
        "selector": { "matchLabels": labels },
        "template": { "metadata": { "labels": labels }, "spec": pod },
    });
    let daemon_set = resource("apps/v1", "DaemonSet", "daemonsets", Some("default"));
    cluster.create(&daemon_set, [daemon_set.holding("agent", "spec", spec)]);
    for node in cluster.names(&NODE) {
        cluster.until(&NRT, &node, "is written", |_| true);
    }
}
