//! A sweep reads the whole cluster, queues the missing nodes, and starts the Node watch afresh.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};

use super::{Collector, Known};
use crate::{
    cluster::{ApiError, NodeWatch, Sweep},
    commands::{require_rules_served, warn_of_unscoped_kinds},
    orphan::Doubt,
    output::{Row, progress},
};

const PROBE_INTERVAL: Duration = Duration::from_secs(10);

impl Collector<'_> {
    pub(super) async fn sweep(&mut self) -> Result<ControlFlow<()>> {
        // Its events would be older than the new Node list.
        self.nodes = None;
        (self.next_sweep, self.next_probe) = (None, None);
        let before = self.api.listed();
        let swept = progress::scanning(self.scanner.sweep(), || self.api.listed() - before).await;
        self.can_look = swept.is_ok();
        let sweep = match swept {
            Ok(sweep) => sweep,
            Err(error) => return self.trouble(vec![error]).map(ControlFlow::Continue),
        };
        self.announce(&sweep)?;

        let Sweep { scan, nodes, nodes_version, kinds, missing, errors } = sweep;
        let now = Instant::now();
        self.nodes = Some(NodeWatch::start(self.api.clone(), nodes_version));
        self.queue.relisted(nodes);
        for node in scan.findings().iter().filter_map(|finding| finding.object.node()) {
            self.queue.node_missing(node, now);
        }
        self.metrics.set_objects(&kinds, &scan);
        let names = self.queue.present().names().chain(scan.findings().iter().map(|finding| &*finding.object.name));
        self.out.reserve(&kinds, names.map(str::len).max().unwrap_or(0));
        self.next_sweep = (!self.args.gc_interval.is_zero()).then(|| now + self.args.gc_interval);
        self.next_probe = (!missing.is_empty()).then(|| now + PROBE_INTERVAL);
        self.known = Some(Known { kinds, missing, doubts: scan.doubts().to_vec() });
        if errors.is_empty() {
            self.health.swept();
        } else {
            self.trouble(errors)?;
        }

        // A look shows the others, but these have no node to be looked for by.
        let unattributed = scan.findings().iter().filter(|finding| finding.object.node().is_none());
        let rows: Vec<Row<'_>> = unattributed.map(|finding| Row { finding, outcome: None }).collect();
        self.out.print(&rows, self.api.now())
    }

    /// Says what differs from the last sweep. The first one also finds the typos that no retry would mend.
    fn announce(&self, sweep: &Sweep) -> Result<()> {
        if self.known.is_none() {
            require_rules_served(&sweep.missing)?;
            if let Some(error) = sweep.errors.iter().find(|error| error.is_bad_selector()) {
                bail!("{error}");
            }
            warn_of_unscoped_kinds(self.scope, sweep);
        }
        for rule in
            sweep.missing.iter().filter(|rule| self.known.as_ref().is_none_or(|known| !known.missing.contains(rule)))
        {
            log::info!("Skipping {rule}, which is not installed in this cluster, until it is");
        }
        sweep.scan.doubts().iter().for_each(|doubt| self.warn_of(doubt));
        Ok(())
    }

    pub(super) fn warn_of(&self, doubt: &Doubt) {
        if !self.args.deleting.allow_all {
            log::warn!("holding deletes: {doubt}; if it is right after all, pass --allow-all");
        }
    }

    /// Notices a CRD that is installed later, or that a restarting server had not listed yet.
    pub(super) async fn probe(&mut self) -> Result<()> {
        self.next_probe = Some(Instant::now() + PROBE_INTERVAL);
        let missing = self.known.as_ref().map_or(&[][..], |known| &known.missing);
        match self.api.discover(missing).await {
            Ok(found) if found.missing.len() == missing.len() => {}
            Ok(_) => self.sweep_by(Instant::now()),
            Err(error) => self.trouble(vec![error])?,
        }
        Ok(())
    }

    pub(super) fn trouble(&mut self, errors: Vec<ApiError>) -> Result<()> {
        let delay = self.health.failed(errors)?;
        self.sweep_by(Instant::now() + delay);
        Ok(())
    }

    pub(super) fn sweep_by(&mut self, time: Instant) {
        self.next_sweep = Some(self.next_sweep.map_or(time, |planned| planned.min(time)));
    }
}
