//! Every timer that is shorter here than in a real cluster. The usual value follows each.
//!
//! One long wait remains, since it has no setting: a deleted Node's Pods go after 40 to 60 s.

use serde_json::{Value, json};

/// How long a silent kubelet's Node stays Ready (50 s). A busy machine misses a shorter one.
const NODE_GRACE_SECONDS: u32 = 12;
/// How long a Pod stays on a Node that is not Ready (300 s).
const TOLERATION_SECONDS: u32 = 5;
/// How long a Pod has to stop (30 s).
pub const TERMINATION_SECONDS: u32 = 2;
/// How long `watch` waits for a Node to return (30 s). A machine must be able to boot in this time.
pub const WATCH_GRACE: &str = "--grace=20s";

pub fn api_server_flags() -> Vec<String> {
    vec![
        format!("--default-unreachable-toleration-seconds={TOLERATION_SECONDS}"),
        format!("--default-not-ready-toleration-seconds={TOLERATION_SECONDS}"),
    ]
}

pub fn controller_flags() -> Vec<String> {
    vec![
        format!("--node-monitor-grace-period={NODE_GRACE_SECONDS}s"),
        // How often Nodes are checked (5 s).
        "--node-monitor-period=1s".into(),
        // How many Nodes are tainted in a second (0.1).
        "--node-eviction-rate=10".into(),
    ]
}

pub fn kubelet_settings() -> Value {
    json!({
        // A kubelet renews its Lease four times in this (40 s).
        "nodeLeaseDurationSeconds": NODE_GRACE_SECONDS - 2,
        // How often it checks its own status (10 s).
        "nodeStatusUpdateFrequency": "2s",
        // How often it reports a status that has not changed. This is the usual value, which the line above would
        // reset.
        "nodeStatusReportFrequency": "5m",
    })
}
