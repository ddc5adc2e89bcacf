//! The whole of `watch`, against a server in memory and in virtual time.

mod grace;
mod heartbeats;
mod limit;
mod proof;
mod rows;
mod trouble;

use std::{io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    task::{JoinHandle, spawn_local},
    time::sleep,
};

use crate::{
    delete::{Deletion, DryRun},
    metrics::Metrics,
    output::{Format, Layout, Stream},
    scan::Scope,
    testing::{FEATURES, Fault, LEASES, NODES, NRTS, Network, Seen, Server, said, samples::rule, secs},
    transport::Patience,
    watch::{Settings, Setup, run},
};

#[derive(Clone, Default)]
struct Stdout(Arc<Mutex<Vec<u8>>>);

impl io::Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Watch {
    stdout: Stdout,
    metrics: Arc<Metrics>,
    task: JoinHandle<anyhow::Result<()>>,
}

fn grace(seconds: u64) -> Settings {
    Settings { grace: secs(seconds), gc_interval: Duration::ZERO, max_deletes: None, seed: 1 }
}

impl Watch {
    /// Returns a second later.
    async fn start(server: &Server, settings: Settings) -> Self {
        Self::start_as(server, settings, DryRun::None).await
    }

    async fn start_as(server: &Server, settings: Settings, dry_run: DryRun) -> Self {
        let stdout = Stdout::default();
        let metrics = Metrics::new().unwrap();
        let scope = Scope { rules: vec![rule("nrt"), rule("nodefeature")], ..Scope::default() };
        let out = Stream::new(stdout.clone(), Layout { format: Format::Json, headers: true });
        let deletion = Deletion { dry_run, concurrency: None };
        let setup = Setup {
            cluster: server.cluster(Patience::FailFast),
            scope: scope.into(),
            settings,
            deletion,
            metrics: metrics.clone(),
            events: None,
        };
        let task = spawn_local(run(setup, out));
        pass(1).await;
        Watch { stdout, metrics, task }
    }

    /// `name status result` for each.
    fn rows(&self) -> Vec<String> {
        let row =
            |item: Value| ["name", "status", "result"].map(|field| item[field].as_str().unwrap_or("-").to_owned());
        serde_json::Deserializer::from_slice(&self.stdout.0.lock())
            .into_iter()
            .map(|item| row(item.unwrap()).join(" "))
            .collect()
    }

    fn metric(&self, series: &str) -> usize {
        self.metrics.encode().unwrap().lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).unwrap()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn pass(seconds: u64) {
    sleep(secs(seconds)).await;
}

/// The requests of the next `seconds`.
async fn requests_in(server: &Server, seconds: u64) -> Vec<Seen> {
    let before = server.seen().len();
    pass(seconds).await;
    server.seen().split_off(before)
}

fn full_scans(server: &Server) -> usize {
    server.times_of(|seen| seen.is("list", NODES) && seen.number("limit") != Some(1)).len()
}

fn numbered(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|i| format!("gone-{i:03}"))
}

fn with_hostname(name: &str) -> Value {
    json!({ "metadata": { "labels": { "kubernetes.io/hostname": name } } })
}
