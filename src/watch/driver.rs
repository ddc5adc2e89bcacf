//! Does what the machine asks, and tells it what happens.
//!
//! Whatever talks to the server is spawned. Only this loop prints, so only it can be held up by a pipe.

use std::{io::Write, ops::ControlFlow, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use futures::{
    FutureExt, StreamExt,
    stream::{self, LocalBoxStream, SelectAll},
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use super::{
    machine::Machine,
    protocol::{Action, Input, Notice},
};
use crate::{
    cluster::{self, Cluster, Deletion, Hostnames, Scope, Sweep},
    metrics::Metrics,
    orphan::{Orphan, Outcome},
    output::{Row, Stream, progress},
    stop::Stop,
    task::spawn_feeding,
};

/// The loop wakes at least this often, to show `/healthz` that it is alive.
const PULSE: Duration = Duration::from_secs(10);
/// A long or failing batch of deletes makes way for other nodes this often.
const LONGEST_BATCH: Duration = Duration::from_secs(5);

pub struct Driver<W> {
    cluster: Arc<Cluster>,
    scope: Arc<Scope>,
    deletion: Deletion,
    metrics: Arc<Metrics>,
    out: Stream<W>,
    inputs: SelectAll<LocalBoxStream<'static, Input>>,
    catch_up: Arc<Notify>,
    batch: Stop,
    has_swept: bool,
}

impl<W: Write> Driver<W> {
    pub fn new(cluster: Arc<Cluster>, scope: Scope, deletion: Deletion, metrics: Arc<Metrics>, out: Stream<W>) -> Self {
        let deletion = Deletion { start_within: Some(LONGEST_BATCH), ..deletion };
        let (inputs, catch_up, batch, has_swept) = Default::default();
        Driver { cluster, scope: Arc::new(scope), deletion, metrics, out, inputs, catch_up, batch, has_swept }
    }

    /// Ends when nobody reads the output any more.
    pub async fn run(mut self, mut machine: Machine) -> Result<()> {
        loop {
            let input = match self.inputs.next().now_or_never().flatten() {
                Some(input) => input,
                None => match machine.poll(Instant::now().into_std()) {
                    Action::Sleep(until) => match self.wait(&machine, until.map(Instant::from_std)).await {
                        Some(input) => input,
                        None => continue,
                    },
                    action => match self.perform(action, &machine)? {
                        ControlFlow::Continue(()) => continue,
                        ControlFlow::Break(()) => return Ok(()),
                    },
                },
            };
            if self.observe(&input)?.is_break() {
                return Ok(());
            }
            machine.handle(input, Instant::now().into_std());
        }
    }

    async fn wait(&mut self, machine: &Machine, until: Option<Instant>) -> Option<Input> {
        self.publish(machine);
        let pulse = Instant::now() + PULSE;
        let is_first_sweep = !self.has_swept && !self.inputs.is_empty();
        let waiting = async {
            tokio::select! {
                Some(input) = self.inputs.next() => Some(input),
                () = sleep_until(until.map_or(pulse, |until| until.min(pulse))) => None,
            }
        };
        if is_first_sweep { progress::scanning(waiting, || self.cluster.listed()).await } else { waiting.await }
    }

    fn publish(&self, machine: &Machine) {
        self.metrics.set_state(machine.is_ready(), machine.is_held(), machine.waiting());
    }

    fn perform(&mut self, action: Action, machine: &Machine) -> Result<ControlFlow<()>> {
        let (cluster, scope) = (self.cluster.clone(), self.scope.clone());
        match action {
            Action::Sweep => {
                self.spawn(async move { Input::Swept(cluster::sweep(&cluster, &scope, Hostnames::All).await) });
            }
            Action::Recheck(asked) => {
                self.spawn(async move { Input::Rechecked(cluster::recheck(&cluster, &scope, asked).await) });
            }
            Action::Rediscover(rules) => self.spawn(async move {
                let answers = cluster::rediscover(&cluster, &scope, &rules).await;
                Input::Rediscovered(rules.into_iter().zip(answers).collect())
            }),
            Action::Follow(version) => {
                self.catch_up = Arc::default();
                self.inputs
                    .push(cluster::watch_nodes(cluster, version, self.catch_up.clone()).map(Input::Node).boxed());
            }
            Action::CatchUp => self.catch_up.notify_one(),
            Action::Delete(orphans) => {
                self.batch = Stop::default();
                let outcomes = cluster::delete_all(cluster, orphans, self.deletion, self.batch.clone());
                let outcomes = outcomes.map(|(orphan, outcome)| Input::Deleted(orphan, outcome));
                self.inputs.push(outcomes.chain(stream::iter([Input::DeletesEnded])).boxed());
            }
            Action::StopDeletes => self.batch.request(),
            Action::Show(findings) => {
                let rows: Vec<Row<'_>> = findings.iter().map(|finding| Row { finding, outcome: None }).collect();
                return self.out.print(&rows, cluster.transport.now());
            }
            Action::Count(census) => self.metrics.set_remaining(&census),
            Action::Tell(notice) => {
                // Whoever reads the notice finds the probes in step with it.
                self.publish(machine);
                self.tell(notice);
            }
            Action::Exit(error) => return Err(error.into()),
            Action::Sleep(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn spawn(&mut self, job: impl Future<Output = Input> + Send + 'static) {
        self.inputs.push(spawn_feeding(|results| job.map(move |input| drop(results.unbounded_send(input)))).boxed());
    }

    fn tell(&self, notice: Notice) {
        match notice {
            Notice::InSync => log::info!("In sync with the server"),
            Notice::NodeBack(node) => log::info!("Node {node} is back, so its objects are kept"),
            Notice::NotInstalled(rule) => {
                log::info!("Skipping {rule}, which is not installed in this cluster, until it is")
            }
            Notice::Holding(guard) => {
                log::warn!("holding deletes: {guard}; if it is right after all, pass {}", guard.remedy())
            }
            Notice::Retrying(error, delay) => {
                self.metrics.api_error(error.verb.name());
                log::warn!("{error} (retrying in {:.0}s)", delay.as_secs_f32());
            }
        }
    }

    /// Prints and counts what needs no decision.
    fn observe(&mut self, input: &Input) -> Result<ControlFlow<()>> {
        match input {
            Input::Swept(Ok(sweep)) => self.swept(sweep).map(ControlFlow::Continue),
            Input::Deleted(orphan, outcome) => self.deleted(orphan, outcome),
            _ => Ok(ControlFlow::Continue(())),
        }
    }

    fn swept(&mut self, sweep: &Sweep) -> Result<()> {
        let scan = &sweep.reading.scan;
        // The first one finds the typos that no retry would mend.
        if !std::mem::replace(&mut self.has_swept, true) {
            self.scope.check(scan.kinds(), &sweep.absent)?;
            if let Some((_, error)) = sweep.reading.failures.iter().find(|(_, error)| error.is_bad_selector()) {
                bail!("{error}");
            }
        }
        self.metrics.swept(scan, sweep.reading.failures.is_empty());
        let names = sweep.nodes.names().chain(scan.findings().iter().map(|finding| &*finding.object.name));
        self.out.reserve(scan, names.map(str::len).max().unwrap_or(0));
        Ok(())
    }

    fn deleted(&mut self, orphan: &Orphan, outcome: &Outcome) -> Result<ControlFlow<()>> {
        self.metrics.record(&orphan.object().kind, outcome);
        self.out.print(&[Row { finding: orphan.finding(), outcome: Some(outcome) }], self.cluster.transport.now())
    }
}
