//! Does what the machine asks, and tells it what happens. It runs on a task of its own, and never blocks.

use std::{future::ready, io::Write, sync::Arc};

use anyhow::{Result, bail};
use futures::{
    FutureExt, StreamExt,
    channel::{mpsc::UnboundedSender, oneshot},
    future::OptionFuture,
};
use tokio::{
    sync::mpsc,
    task::{JoinSet, coop::consume_budget},
    time::sleep_until,
};

use super::{
    machine::{Settings, StateMachine},
    printer::{Printout, print_all},
    protocol::{Input, Notice, Order},
};
use crate::{
    api::{Cluster, NodeWatch},
    clock,
    delete::{Deletion, Events, delete_all},
    metrics::Metrics,
    output::Stream,
    scan::{Scan, Scope, Watched, full_scan, recheck, rediscover},
    stop::Stop,
    task::spawn_feeding,
};

/// What `watch` works on, and with.
pub struct Setup {
    pub cluster: Arc<Cluster>,
    pub scope: Arc<Scope>,
    pub settings: Settings,
    pub deletion: Deletion,
    pub metrics: Arc<Metrics>,
    pub events: Option<Events>,
}

/// Runs until nobody reads the output any more.
pub async fn run(setup: Setup, out: Stream<impl Write>) -> Result<()> {
    let cluster = setup.cluster.clone();
    let metrics = setup.metrics.clone();
    let printouts = spawn_feeding(|printer| async move {
        let mut driver = Driver::new(setup, printer);
        loop {
            if let Err(error) = driver.step().await {
                return driver.print(Printout::Fatal(error));
            }
        }
    });
    print_all(printouts, out, &cluster, &metrics).await
}

struct Driver {
    machine: StateMachine,
    setup: Setup,
    node_watch: Arc<NodeWatch>,
    printer: UnboundedSender<Printout>,
    /// All inputs share one channel, so a change to a Node always arrives before any evidence that reflects it.
    inputs: (mpsc::UnboundedSender<Input>, mpsc::UnboundedReceiver<Input>),
    tasks: JoinSet<()>,
    batch: Stop,
    has_read_every_kind: bool,
}

impl Driver {
    fn new(setup: Setup, printer: UnboundedSender<Printout>) -> Self {
        let machine = StateMachine::new(setup.settings, clock::instant());
        let inputs = mpsc::unbounded_channel();
        let mut tasks = JoinSet::new();
        let sender = inputs.0.clone();
        let node_watch =
            Arc::new(NodeWatch::new(setup.cluster.clone(), move |event| drop(sender.send(Input::Node(event)))));
        let follower = node_watch.clone();
        tasks.spawn(async move { match follower.run().await {} });
        Driver {
            machine,
            setup,
            node_watch,
            printer,
            inputs,
            tasks,
            batch: Stop::default(),
            has_read_every_kind: false,
        }
    }

    async fn step(&mut self) -> Result<()> {
        // The endpoints and the connections share this thread, and a burst of inputs must not starve them.
        consume_budget().await;
        if let Ok(input) = self.inputs.1.try_recv() {
            return self.handle(input);
        }
        let cluster = self.setup.cluster.clone();
        let scope = self.setup.scope.clone();
        let nodes = self.node_watch.clone();
        match self.machine.poll(clock::instant()) {
            Order::FullScan { departed } => self.read(async move {
                Input::Scanned(full_scan(&cluster, &scope, Some(Watched { nodes: &nodes, departed: &departed })).await)
            }),
            Order::Recheck(asked) => {
                self.read(async move { Input::Rechecked(recheck(&cluster, &scope, &nodes, asked).await) })
            }
            Order::Rediscover(rules) => self.read(async move {
                let answers = rediscover(&cluster, &scope, &nodes, &rules).await;
                Input::Rediscovered(rules.into_iter().zip(answers).collect())
            }),
            Order::Delete(orphans) => {
                self.batch = Stop::default();
                let outcomes = delete_all(cluster, orphans, self.setup.deletion, None, self.batch.clone());
                let outcomes = outcomes.map(|(orphan, outcome)| Input::Deleted(orphan, outcome));
                self.feed(outcomes.chain(futures::stream::iter([Input::DeletesEnded])));
            }
            Order::StopDeletes => self.batch.request(),
            Order::Show(findings) => self.print(Printout::Kept(findings)),
            Order::End(endings) => {
                for (finding, end) in endings {
                    self.print(Printout::Done(finding, end));
                }
            }
            Order::Count(census) => self.setup.metrics.set_remaining(&census),
            Order::Tell(notice) => self.tell(notice),
            Order::Exit(error) => return Err(error.into()),
            Order::Sleep(until) => {
                self.publish();
                tokio::select! {
                    biased;
                    Some(input) = self.inputs.1.recv() => self.handle(input)?,
                    Some(ended) = self.tasks.join_next() => ended?,
                    Some(()) = OptionFuture::from(until.map(|until| sleep_until(until.into()))) => {}
                }
            }
        }
        Ok(())
    }

    /// Starts `reading` once the output so far is written, so that deletes do not go on with no record.
    fn read(&mut self, reading: impl Future<Output = Input> + Send + 'static) {
        let (receipt, written) = oneshot::channel();
        self.print(Printout::Receipt(receipt));
        self.feed(futures::stream::once(written.then(|_| reading)));
    }

    fn feed(&mut self, inputs: impl futures::Stream<Item = Input> + Send + 'static) {
        let sender = self.inputs.0.clone();
        // The receiver is only dropped together with the tasks.
        self.tasks.spawn(inputs.map(move |input| _ = sender.send(input)).for_each(ready));
    }

    /// Prints and counts what needs no decision, and passes the input on to the machine.
    fn handle(&mut self, input: Input) -> Result<()> {
        match &input {
            Input::Scanned(Ok(scan)) => self.scanned(scan)?,
            Input::Deleted(orphan, outcome) => {
                self.setup.metrics.record(&orphan.object().kind, outcome);
                for events in self.setup.events.iter() {
                    events.record(orphan.finding(), outcome);
                }
                self.print(Printout::Done(orphan.finding().clone(), outcome.clone()));
            }
            _ => {}
        }
        self.machine.handle(input, clock::instant());
        Ok(())
    }

    fn scanned(&mut self, Scan { evidence, failures, absent, .. }: &Scan) -> Result<()> {
        // No retry would mend a typo, so one ends `watch` unless it has read every kind before.
        if !self.has_read_every_kind {
            self.setup.scope.reject_typos(&[(self.setup.cluster.transport.session().kubectl(), absent)])?;
            self.setup.scope.warn_of_unscoped(&evidence.kinds);
            if let Some((_, error)) = failures.iter().find(|(_, error)| error.is_bad_selector()) {
                bail!("{error}");
            }
            self.has_read_every_kind = failures.is_empty();
        }
        self.setup.metrics.scanned(evidence, failures.is_empty());
        let object_names = evidence.findings().iter().map(|finding| finding.object().name.len());
        let longest_name = evidence.nodes().names().map(|name| name.len()).chain(object_names).max().unwrap_or(0);
        self.print(Printout::Shape { kinds: evidence.kinds.clone(), longest_name });
        Ok(())
    }

    fn tell(&self, notice: Notice) {
        // The probes are updated first, so that whoever reads the notice finds them in step with it.
        self.publish();
        match notice {
            Notice::InSync => log::info!("In sync with the server"),
            Notice::Behind => log::warn!(
                "waiting for the server's watch of Nodes, which has not shown that it is up to date; \
                 nothing is deleted until it has"
            ),
            Notice::NodeGone(node) => log::info!("Node {node} is gone"),
            Notice::NodeJoined(node) => log::info!("Node {node} has joined"),
            Notice::NodeBack(node) => log::info!("Node {node} is back, so its objects are kept"),
            Notice::NotInstalled(rule) => {
                log::info!("Skipping {rule}, which is not installed in this cluster; it is watched once it is")
            }
            Notice::Holding(guard) => {
                log::warn!("holding deletes: {guard}; to delete anyway, pass {}", guard.remedy())
            }
            Notice::OverLimit { most, wait } => log::warn!(
                "holding deletes: --max-deletes={most} allows no more within one hour; going on in {} minutes, \
                 or run prune if the Nodes are really gone",
                wait.as_secs().div_ceil(60)
            ),
            Notice::Retrying(error, delay) => {
                self.setup.metrics.api_error(&error.verb.to_string());
                log::warn!("{error} (retrying in {:.0}s)", delay.as_secs_f32());
            }
        }
    }

    fn publish(&self) {
        self.setup.metrics.set_state(self.machine.is_ready(), self.machine.is_held(), self.machine.waiting());
    }

    fn print(&self, printout: Printout) {
        // The printer is only dropped together with this task.
        let _ = self.printer.unbounded_send(printout);
    }
}
