//! A look reads the objects of the nodes that are due, shows them, and deletes those whose grace is over.

use std::{
    collections::{HashMap, HashSet},
    iter,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::{StreamExt, stream};

use super::Collector;
use crate::{
    orphan::{Due, Next, Orphan, Outcome, Scan},
    output::Row,
};

/// A look at one node earns no rest. When nodes go faster than they are looked at, the rests
/// and the batches grow together, and a few lists replace many lookups.
const REST_PER_EXTRA_NODE: Duration = Duration::from_millis(50);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// A long or failing batch makes way for events and sweeps this often.
const LONGEST_BATCH: Duration = Duration::from_secs(5);
/// Caps the wait on a Lease that is dated far ahead.
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(3600);

/// What is left to do for each node. One that is not in here is settled.
type Plans<'a> = HashMap<&'a str, Next>;

impl Collector<'_> {
    pub(super) async fn look(&mut self) -> Result<ControlFlow<()>> {
        let due = self.queue.due(Instant::now());
        let Some(known) = &self.known else { return Ok(ControlFlow::Continue(())) };
        let nodes = due.iter().map(|due| due.node.to_string()).collect();
        let (scan, errors) = match self.scanner.look(nodes, &known.kinds, self.queue.present(), &known.doubts).await {
            Ok(looked) => looked,
            // The nodes stay due until a sweep gets through.
            Err(error) => {
                self.can_look = false;
                return self.trouble(vec![error]).map(ControlFlow::Continue);
            }
        };

        let mut plans = self.heartbeat_plans(&scan);
        let flow = self.settle(&due, &scan, &mut plans).await?;

        let now = Instant::now();
        for due in &due {
            let planned = plans.get(&*due.node).copied().unwrap_or(Next::Nothing);
            self.queue.looked(due, if errors.is_empty() { planned } else { retry() }, now);
        }
        let extra_nodes = u32::try_from(due.len().saturating_sub(1)).unwrap_or(u32::MAX);
        self.rest_until = now + REST_PER_EXTRA_NODE.saturating_mul(extra_nodes).min(LONGEST_REST);
        if !errors.is_empty() {
            self.trouble(errors)?;
        }
        Ok(flow)
    }

    fn heartbeat_plans<'a>(&self, scan: &'a Scan) -> Plans<'a> {
        let (now, clock) = (Instant::now(), self.api.now());
        let beating = scan.findings().iter().filter_map(|finding| Some((finding.object.node()?, finding.heartbeat?)));
        beating
            .map(|(node, heartbeat)| {
                let left = Duration::try_from(heartbeat.expires.duration_since(clock)).unwrap_or_default();
                (node, Next::LookAt(now + left.min(LONGEST_HEARTBEAT) + Duration::from_secs(1)))
            })
            .collect()
    }

    async fn settle<'a>(&mut self, due: &[Due], scan: &'a Scan, plans: &mut Plans<'a>) -> Result<ControlFlow<()>> {
        let place: HashMap<&str, usize> =
            due.iter().filter(|due| due.grace_over).map(|due| &*due.node).zip(0..).collect();
        let mut orphans: Vec<Orphan<'a>> =
            scan.orphans(self.args.deleting.allow_all).filter(|orphan| place.contains_key(orphan.node())).collect();
        orphans.sort_by_key(|orphan| place.get(orphan.node()));

        // Those about to go get their row with the result.
        let going: HashSet<&str> = orphans.iter().map(|orphan| &*orphan.object().uid).collect();
        let staying = scan.findings().iter().filter(|finding| !going.contains(&*finding.object.uid));
        let news: Vec<Row<'_>> = staying
            .filter(|finding| self.queue.is_news(finding))
            .map(|finding| Row { finding, outcome: None })
            .collect();
        if self.out.print(&news, self.api.now())?.is_break() {
            return Ok(ControlFlow::Break(()));
        }

        let (api, dry_run, shutdown) = (self.api, self.dry_run, self.shutdown);
        let (started, mut by_node) = (Instant::now(), orphans.chunk_by(|one, other| one.node() == other.node()));
        let in_time = iter::from_fn(|| if started.elapsed() < LONGEST_BATCH { by_node.next() } else { None });
        let mut deletes = stream::iter(in_time.flatten())
            .map(|&orphan| async move { (orphan, api.delete(orphan, dry_run, shutdown).await) })
            .buffer_unordered(self.args.deleting.concurrency);
        while let Some((orphan, Some(outcome))) = deletes.next().await {
            self.metrics.record(&orphan.object().kind, &outcome);
            if matches!(outcome, Outcome::Changed | Outcome::Failed { .. }) {
                plans.insert(orphan.node(), retry());
            }
            if self.out.print(&[Row { finding: orphan.finding(), outcome: Some(&outcome) }], api.now())?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        drop(deletes);
        plans.extend(by_node.flatten().map(|orphan| (orphan.node(), Next::Everything)));
        Ok(ControlFlow::Continue(()))
    }
}

fn retry() -> Next {
    Next::Retry { jitter: fastrand::f64() }
}
