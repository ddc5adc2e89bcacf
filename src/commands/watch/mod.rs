//! `watch`: sweeps at the start, follows Node deletions, and sweeps again now and then.
//!
//! One loop does one thing at a time. Whatever goes wrong, the remedy is the same: back off, then sweep.

mod health;
mod look;
mod sweep;

use std::{
    future::pending,
    net::SocketAddr,
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use tokio::time::sleep_until;

use self::health::Health;
use super::Exit;
use crate::{
    cli::Watch,
    cluster::{Api, DryRun, NodeEvent, NodeWatch, Patience, Scanner, Scope},
    connect::{Flags, Session},
    metrics::{self, Metrics},
    orphan::{Doubt, GraceQueue, Kind, Nodes, Rule},
    output::Stream,
    shutdown::Shutdown,
};

/// The loop wakes at least this often, to show `/healthz` that it is alive.
const PULSE: Duration = Duration::from_secs(10);

pub async fn run(args: &Watch, flags: &Flags) -> Result<Exit> {
    // A delete is one request, so there is nothing half done to wait for.
    let shutdown = Shutdown::on_signal(Duration::ZERO, Duration::from_millis(300), Exit::Done as u8)?;
    shutdown.cancels(start(args, flags, &shutdown)).await.transpose()?;
    Ok(Exit::Done)
}

async fn start(args: &Watch, flags: &Flags, shutdown: &Shutdown) -> Result<()> {
    let metrics = Metrics::new()?;
    if let Some(port) = args.port {
        metrics::serve(SocketAddr::new(args.address, port), metrics.clone()).await?;
    }
    let api = Api::new(Session::open(flags).await?, args.selection.chunk_size, Patience::FailFast);

    let (dry_run, mode) = match (args.deleting.dry_run, args.deleting.yes) {
        (DryRun::None, true) => (DryRun::None, format!("deleting after a grace of {}s", args.grace.as_secs_f32())),
        (DryRun::None, false) => (DryRun::Client, "reporting only: nothing is deleted without --yes".into()),
        (dry_run, _) => (dry_run, "reporting only: this is a dry run".into()),
    };
    log::info!("Watching {}, {mode}", api.session.describe());

    let scope = args.selection.scope(&[]);
    let now = Instant::now();
    let mut collector = Collector {
        args,
        dry_run,
        scope: &scope,
        scanner: Scanner::new(&api, &scope),
        api: &api,
        shutdown,
        out: Stream::new(args.selection.layout()),
        health: Health::new(metrics.clone()),
        metrics,
        queue: GraceQueue::new(args.grace, Nodes::from_complete_list([])),
        known: None,
        can_look: false,
        nodes: None,
        next_sweep: Some(now),
        next_probe: None,
        rest_until: now,
    };
    while collector.step().await?.is_continue() {}
    Ok(())
}

struct Collector<'a> {
    args: &'a Watch,
    dry_run: DryRun,
    scope: &'a Scope,
    api: &'a Arc<Api>,
    scanner: Scanner<'a>,
    shutdown: &'a Shutdown,
    out: Stream,
    metrics: Arc<Metrics>,
    health: Health,

    queue: GraceQueue,
    known: Option<Known>,
    /// False until a sweep succeeds, and again after one fails.
    can_look: bool,
    nodes: Option<NodeWatch>,

    next_sweep: Option<Instant>,
    /// When to ask again for the kinds that are not installed.
    next_probe: Option<Instant>,
    /// No look before this, so that a burst of deletions is handled in a few batches.
    rest_until: Instant,
}

/// What the last successful sweep found out.
struct Known {
    kinds: Vec<Arc<Kind>>,
    missing: Vec<Rule>,
    doubts: Vec<Doubt>,
}

impl Collector<'_> {
    /// Breaks when stdout is closed.
    async fn step(&mut self) -> Result<ControlFlow<()>> {
        while let Some(event) = self.nodes.as_mut().and_then(|nodes| nodes.events.try_recv().ok()) {
            self.on_event(event)?;
        }
        self.metrics.beat();
        self.metrics.set_waiting(self.queue.waiting());
        let doubted =
            self.queue.present().count() == 0 || self.known.as_ref().is_some_and(|known| !known.doubts.is_empty());
        self.metrics.set_guard_held(self.can_look && doubted && !self.args.deleting.allow_all);

        let next_look = self.queue.next_look().filter(|_| self.can_look).map(|time| time.max(self.rest_until));
        let now = Instant::now();
        // Whichever has waited longest goes first, so that neither can starve the other.
        let tasks = [(self.next_sweep, Task::Sweep), (next_look, Task::Look), (self.next_probe, Task::Probe)];
        let (time, task) =
            tasks.into_iter().filter_map(|(time, task)| Some((time?, task))).fold((now + PULSE, Task::Pulse), Ord::min);

        match task {
            Task::Sweep if time <= now => self.sweep().await,
            Task::Look if time <= now => self.look().await,
            Task::Probe if time <= now => self.probe().await.map(ControlFlow::Continue),
            _ => self.wait(time).await.map(ControlFlow::Continue),
        }
    }

    async fn wait(&mut self, until: Instant) -> Result<()> {
        let event = async {
            match &mut self.nodes {
                Some(nodes) => nodes.events.recv().await,
                None => pending().await,
            }
        };
        tokio::select! {
            Some(event) = event => self.on_event(event),
            () = sleep_until(until.into()) => Ok(()),
        }
    }

    fn on_event(&mut self, event: NodeEvent) -> Result<()> {
        match event {
            NodeEvent::Opened => self.health.watch_opened(),
            NodeEvent::Added(node) => {
                // What the guard held while there was no Node is judged again.
                if self.queue.present().count() == 0 {
                    self.sweep_by(Instant::now());
                }
                if self.queue.node_arrived(&node) {
                    log::info!("Node {node} is back, so its objects are kept");
                }
            }
            NodeEvent::Deleted(node) => {
                self.queue.node_missing(&node, Instant::now());
                if self.queue.present().count() == 0 {
                    self.warn_of(&Doubt::NoNodes);
                }
            }
            NodeEvent::Lost(error) => {
                self.nodes = None;
                self.trouble(vec![error])?;
            }
        }
        Ok(())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Sweep,
    Look,
    Probe,
    Pulse,
}
