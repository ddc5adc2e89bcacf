//! The series that `watch` exports, and the state behind its probes. No label holds an object's name.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use jiff::Timestamp;
use prometheus::{IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, Result, TextEncoder, core::Collector};

use crate::orphan::{Kind, Outcome, Scan, Status};

/// Every request has a deadline, so a loop that has been silent for this long is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);

pub struct Metrics {
    registry: Registry,
    deleted: IntCounterVec,
    delete_failures: IntCounterVec,
    api_errors: IntCounterVec,
    objects: IntGaugeVec,
    waiting: IntGauge,
    last_sweep: IntGauge,
    guard_held: IntGauge,
    ready: IntGauge,
    started: Instant,
    /// In seconds since `started`.
    last_beat: AtomicU64,
}

impl Metrics {
    pub fn new() -> Result<Arc<Self>> {
        let registry = Registry::new();
        let counters =
            |name: &str, help: &str, label: &str| add(&registry, IntCounterVec::new(Opts::new(name, help), &[label])?);
        let gauges =
            |name: &str, help: &str, labels: &[&str]| add(&registry, IntGaugeVec::new(Opts::new(name, help), labels)?);
        let gauge = |name: &str, help: &str| add(&registry, IntGauge::new(name, help)?);

        // The nfd_gc_ names are those that nfd-gc's dashboards use.
        let build = gauges("nfd_gc_build_info", "Always 1, with the collector's version.", &["version"])?;
        build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1);
        let metrics = Metrics {
            deleted: counters("nfd_gc_objects_deleted_total", "Objects that this process deleted.", "kind")?,
            delete_failures: counters("nfd_gc_object_delete_failures_total", "Deletes that failed.", "kind")?,
            api_errors: counters("nrt_gc_api_errors_total", "Operations on the API server that failed.", "operation")?,
            objects: gauges("nrt_gc_objects", "Objects without a Node at the last sweep.", &["kind", "status"])?,
            waiting: gauge("nrt_gc_waiting_nodes", "Missing nodes that wait for their grace, a Lease or a retry.")?,
            last_sweep: gauge("nrt_gc_last_successful_sweep_timestamp_seconds", "When a sweep last read every kind.")?,
            guard_held: gauge("nrt_gc_guard_held", "1 while a guard holds deletes back.")?,
            ready: gauge("nrt_gc_ready", "1 while in sync with the API server.")?,
            registry: registry.clone(),
            started: Instant::now(),
            last_beat: AtomicU64::new(0),
        };
        // A counter that starts at 0 lets `increase` see its first step.
        for operation in ["discover", "list", "get", "watch", "delete"] {
            metrics.api_errors.with_label_values(&[operation]);
        }
        Ok(Arc::new(metrics))
    }

    pub fn record(&self, kind: &Kind, outcome: &Outcome) {
        self.beat();
        match outcome {
            Outcome::Deleted => self.deleted.with_label_values(&[&kind.name]).inc(),
            Outcome::Failed { operation, .. } => {
                self.delete_failures.with_label_values(&[&kind.name]).inc();
                self.api_error(operation);
            }
            _ => {}
        }
    }

    pub fn set_objects(&self, kinds: &[Arc<Kind>], scan: &Scan) {
        self.objects.reset();
        for kind in kinds {
            self.deleted.with_label_values(&[&kind.name]);
            self.delete_failures.with_label_values(&[&kind.name]);
            for status in Status::ALL {
                let found = scan.findings().iter().filter(|found| found.object.kind == *kind && found.status == status);
                self.objects.with_label_values(&[&kind.name, status.name()]).add(found.count() as i64);
            }
        }
    }

    pub fn api_error(&self, operation: &str) {
        self.api_errors.with_label_values(&[operation]).inc();
    }

    pub fn sweep_succeeded(&self) {
        self.last_sweep.set(Timestamp::now().as_second());
    }

    pub fn set_waiting(&self, nodes: usize) {
        self.waiting.set(nodes as i64);
    }

    pub fn set_guard_held(&self, held: bool) {
        self.guard_held.set(held.into());
    }

    pub fn set_ready(&self, ready: bool) {
        self.ready.set(ready.into());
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

    pub(super) fn encode(&self) -> Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

fn add<C: Collector + Clone + 'static>(registry: &Registry, collector: C) -> Result<C> {
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
