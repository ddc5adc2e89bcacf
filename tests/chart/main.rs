//! Real Helm renders and installs `deploy/chart`. Run it with `scripts/test-chart`.

#![cfg(unix)]

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod support;

mod install;
mod render;

use serde_json::Value;
use support::{
    process::{Output, Process},
    shell::Shell,
};

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy");

/// `args` are split at spaces.
fn helm(shell: &Shell, args: &str) -> Output {
    let mut helm = shell.command(which::which("helm").expect("these tests need Helm on the PATH"));
    let args = args.split_whitespace().map(|arg| if arg == "CHART" { format!("{DEPLOY}/chart") } else { arg.into() });
    Process::spawn(helm.args(args).arg("--namespace=nrt-gc")).finish()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().map(|text| text.as_str().unwrap()).collect()
}

/// Of a Deployment or a CronJob.
fn pod_template(workload: &mut Value) -> &mut Value {
    let path = if workload["kind"] == "CronJob" { "/spec/jobTemplate/spec/template" } else { "/spec/template" };
    workload.pointer_mut(path).unwrap()
}
