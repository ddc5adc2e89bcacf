//! The series that `watch` exports, and the state behind its probes. No label holds an object's name.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use prometheus::{IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, Result, TextEncoder, core::Collector};
use strum::VariantNames;
use tokio::time::Instant;

use crate::{
    orphan::{Evidence, Kind, Outcome, Status},
    transport::Verb,
};

/// The printer wakes every few seconds, unless its output is blocked.
const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);

pub struct Metrics {
    registry: Registry,
    deleted: IntCounterVec,
    delete_failures: IntCounterVec,
    api_errors: IntCounterVec,
    /// The kinds that the last full scan read.
    kinds: Mutex<BTreeSet<String>>,
    at_last_scan: IntGaugeVec,
    remaining: IntGaugeVec,
    waiting: IntGauge,
    last_scan: IntGauge,
    guard_held: IntGauge,
    ready: IntGauge,
    started: Instant,
    /// When the printer last woke, in seconds since `started`.
    last_beat: AtomicU64,
}

impl Metrics {
    pub fn new() -> Result<Arc<Self>> {
        let registry = Registry::new();
        let counters =
            |name: &str, help: &str, label: &str| add(&registry, IntCounterVec::new(Opts::new(name, help), &[label])?);
        let gauges =
            |name: &str, help: &str, labels: &[&str]| add(&registry, IntGaugeVec::new(Opts::new(name, help), labels)?);
        let census = |name: &str, help: &str| gauges(name, help, &["kind", "status"]);
        let gauge = |name: &str, help: &str| add(&registry, IntGauge::new(name, help)?);

        // The nfd_gc_ names are those that nfd-gc's dashboards use.
        let build = gauges("nfd_gc_build_info", "Always 1, with the collector's version.", &["version"])?;
        build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1);
        let metrics = Metrics {
            deleted: counters("nfd_gc_objects_deleted_total", "Objects that this process deleted.", "kind")?,
            delete_failures: counters("nfd_gc_object_delete_failures_total", "Deletes that failed.", "kind")?,
            api_errors: counters("nrt_gc_api_errors_total", "Operations on the API server that failed.", "operation")?,
            at_last_scan: census("nrt_gc_objects", "Objects without a Node at the last full scan.")?,
            remaining: census("nrt_gc_objects_remaining", "Objects without a Node that are there now.")?,
            waiting: gauge("nrt_gc_waiting_nodes", "Missing nodes that wait for their grace, a Lease or a retry.")?,
            last_scan: gauge("nrt_gc_last_successful_sweep_timestamp_seconds", "When a scan last read every kind.")?,
            guard_held: gauge("nrt_gc_guard_held", "1 while a guard or --max-deletes holds deletes back.")?,
            ready: gauge("nrt_gc_ready", "1 while in sync with the API server.")?,
            kinds: Mutex::default(),
            registry: registry.clone(),
            started: Instant::now(),
            last_beat: AtomicU64::new(0),
        };
        // A counter that starts at 0 lets `increase` see its first step.
        for verb in [Verb::Discover, Verb::List, Verb::Get, Verb::Watch, Verb::Delete] {
            metrics.api_errors.with_label_values(&[verb.to_string()]);
        }
        Ok(Arc::new(metrics))
    }

    pub fn record(&self, kind: &Kind, outcome: &Outcome) {
        match outcome {
            Outcome::Deleted => self.deleted.with_label_values(&[&kind.name]).inc(),
            Outcome::Failed { operation, .. } => {
                self.delete_failures.with_label_values(&[&kind.name]).inc();
                self.api_error(operation);
            }
            _ => {}
        }
    }

    pub fn scanned(&self, evidence: &Evidence, read_every_kind: bool) {
        for kind in &evidence.kinds {
            self.deleted.with_label_values(&[&kind.name]);
            self.delete_failures.with_label_values(&[&kind.name]);
        }
        let kinds: BTreeSet<String> = evidence.kinds.iter().map(|kind| kind.name.clone()).collect();
        if std::mem::replace(&mut *self.kinds.lock(), kinds.clone()) != kinds {
            self.at_last_scan.reset();
            self.remaining.reset();
        }
        let mut found = Census::default();
        for finding in evidence.findings() {
            found.add(&finding.object().kind, finding.status(), 1);
        }
        found.publish(&self.at_last_scan, &kinds);
        if read_every_kind {
            self.last_scan.set(Timestamp::now().as_second());
        }
    }

    pub fn set_remaining(&self, objects: &Census) {
        objects.publish(&self.remaining, &self.kinds.lock());
    }

    pub fn api_error(&self, operation: &str) {
        self.api_errors.with_label_values(&[operation]).inc();
    }

    pub fn set_state(&self, ready: bool, held: bool, waiting: usize) {
        self.ready.set(ready.into());
        self.guard_held.set(held.into());
        self.waiting.set(waiting as i64);
    }

    pub fn beat(&self) {
        self.last_beat.store(self.started.elapsed().as_secs(), Relaxed);
    }

    pub(super) fn is_alive(&self) -> bool {
        self.started.elapsed() < Duration::from_secs(self.last_beat.load(Relaxed)) + STUCK_AFTER
    }

    pub(super) fn is_ready(&self) -> bool {
        self.ready.get() == 1
    }

    pub fn encode(&self) -> Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

/// How many objects there are of each kind and status.
#[derive(Clone, Default)]
pub struct Census(HashMap<(String, &'static str), i64>);

impl Census {
    pub fn add(&mut self, kind: &Kind, status: Status, change: i64) {
        *self.0.entry((kind.name.clone(), status.into())).or_default() += change;
    }

    /// Sets a gauge for each of `kinds` and each status, zeros included.
    fn publish(&self, gauges: &IntGaugeVec, kinds: &BTreeSet<String>) {
        for kind in kinds {
            for &status in Status::VARIANTS {
                let count = self.0.get(&(kind.clone(), status)).copied().unwrap_or(0);
                gauges.with_label_values(&[kind, status]).set(count);
            }
        }
    }
}

fn add<C: Collector + Clone + 'static>(registry: &Registry, collector: C) -> Result<C> {
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
