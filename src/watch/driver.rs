//! Does what the machine asks, and tells it what happens. It runs on a task of its own, and never blocks.

use std::{io::Write, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use futures::{
    FutureExt, StreamExt,
    channel::{mpsc::UnboundedSender, oneshot},
    future::OptionFuture,
    stream::{self, BoxStream, SelectAll},
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use super::{
    machine::Machine,
    printer::{Printout, print_all},
    protocol::{Action, Input, Notice},
};
use crate::{
    cluster::{self, Cluster, Deletion, Events, Hostnames, Scope, Sweep},
    metrics::Metrics,
    output::Stream,
    stop::Stop,
    task::spawn_feeding,
};

/// A long or failing batch of deletes makes way for other nodes this often.
const LONGEST_BATCH: Duration = Duration::from_secs(5);

/// What `watch` works on, and with.
pub struct Job {
    pub cluster: Arc<Cluster>,
    pub scope: Arc<Scope>,
    pub deletion: Deletion,
    pub metrics: Arc<Metrics>,
    pub events: Option<Events>,
}

/// Ends when nobody reads the output any more.
pub async fn run(machine: Machine, job: Job, out: Stream<impl Write>) -> Result<()> {
    let (cluster, metrics) = (job.cluster.clone(), job.metrics.clone());
    let printouts = spawn_feeding(|printer| async move {
        let (inputs, catch_up, batch, has_read_every_kind) = Default::default();
        let mut driver = Driver { machine, job, printer, inputs, catch_up, batch, has_read_every_kind };
        loop {
            if let Err(error) = driver.step().await {
                return driver.print(Printout::Fatal(error));
            }
        }
    });
    print_all(printouts, out, &cluster, &metrics).await
}

struct Driver {
    machine: Machine,
    job: Job,
    printer: UnboundedSender<Printout>,
    inputs: SelectAll<BoxStream<'static, Input>>,
    catch_up: Arc<Notify>,
    batch: Stop,
    has_read_every_kind: bool,
}

impl Driver {
    async fn step(&mut self) -> Result<()> {
        if let Some(input) = self.inputs.next().now_or_never().flatten() {
            return self.handle(input);
        }
        let (cluster, scope) = (self.job.cluster.clone(), self.job.scope.clone());
        match self.machine.poll(Instant::now().into_std()) {
            Action::Sweep => {
                self.read(async move { Input::Swept(cluster::sweep(&cluster, &scope, Hostnames::All).await) })
            }
            Action::Recheck(asked) => {
                self.read(async move { Input::Rechecked(cluster::recheck(&cluster, &scope, asked).await) })
            }
            Action::Rediscover(rules) => self.read(async move {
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
                let how = Deletion { start_within: Some(LONGEST_BATCH), ..self.job.deletion };
                let outcomes = cluster::delete_all(cluster, orphans, how, self.batch.clone());
                let outcomes = outcomes.map(|(orphan, outcome)| Input::Deleted(orphan, outcome));
                self.inputs.push(outcomes.chain(stream::iter([Input::DeletesEnded])).boxed());
            }
            Action::StopDeletes => self.batch.request(),
            Action::Show(findings) => self.print(Printout::Kept(findings)),
            Action::Count(census) => self.job.metrics.set_remaining(&census),
            Action::Tell(notice) => self.tell(notice),
            Action::Exit(error) => return Err(error.into()),
            Action::Sleep(until) => {
                self.publish();
                tokio::select! {
                    Some(input) = self.inputs.next() => self.handle(input)?,
                    Some(()) = OptionFuture::from(until.map(|until| sleep_until(until.into()))) => {}
                    else => bail!("watch has nothing left to wait for; this is a bug"),
                }
            }
        }
        Ok(())
    }

    /// It waits until the output so far is written, so that deletes do not go on with no record.
    fn read(&mut self, reading: impl Future<Output = Input> + Send + 'static) {
        let (receipt, written) = oneshot::channel();
        self.print(Printout::Receipt(receipt));
        let reading = written.then(|_| reading);
        self.inputs
            .push(spawn_feeding(|results| reading.map(move |input| drop(results.unbounded_send(input)))).boxed());
    }

    /// First prints and counts what needs no decision.
    fn handle(&mut self, input: Input) -> Result<()> {
        match &input {
            Input::Swept(Ok(sweep)) => self.swept(sweep)?,
            Input::Deleted(orphan, outcome) => {
                self.job.metrics.record(&orphan.object().kind, outcome);
                self.job.events.iter().for_each(|events| events.record(orphan.finding(), outcome));
                self.print(Printout::Done(orphan.finding().clone(), outcome.clone()));
            }
            _ => {}
        }
        self.machine.handle(input, Instant::now().into_std());
        Ok(())
    }

    fn swept(&mut self, sweep: &Sweep) -> Result<()> {
        let (scan, failures) = (&sweep.reading.scan, &sweep.reading.failures);
        // Until then it looks for the typos that no retry would mend.
        if !self.has_read_every_kind {
            self.job.scope.check(scan.kinds(), &sweep.absent)?;
            if let Some((_, error)) = failures.iter().find(|(_, error)| error.is_bad_selector()) {
                bail!("{error}");
            }
            self.has_read_every_kind = failures.is_empty();
        }
        self.job.metrics.swept(scan, failures.is_empty());
        let names = sweep.nodes.names().chain(scan.findings().iter().map(|finding| &*finding.object.name));
        self.print(Printout::Shape {
            kinds: scan.kinds().cloned().collect(),
            longest_name: names.map(str::len).max().unwrap_or(0),
        });
        Ok(())
    }

    fn tell(&self, notice: Notice) {
        // Whoever reads the notice finds the probes in step with it.
        self.publish();
        match notice {
            Notice::InSync => log::info!("In sync with the server"),
            Notice::NodeBack(node) => log::info!("Node {node} is back, so its objects are kept"),
            Notice::NotInstalled(rule) => {
                log::info!("Skipping {rule}, which is not installed in this cluster, until it is")
            }
            Notice::Holding(guard) => {
                log::warn!("holding deletes: {guard}; if it is right after all, pass {}", guard.remedy())
            }
            Notice::OverLimit { most, wait } => log::warn!(
                "holding deletes: --max-deletes={most} allows no more within one hour; going on in {} minutes, \
                 or run prune if the Nodes are really gone",
                wait.as_secs().div_ceil(60)
            ),
            Notice::Retrying(error, delay) => {
                self.job.metrics.api_error(error.verb.name());
                log::warn!("{error} (retrying in {:.0}s)", delay.as_secs_f32());
            }
        }
    }

    fn publish(&self) {
        self.job.metrics.set_state(self.machine.is_ready(), self.machine.is_held(), self.machine.waiting());
    }

    fn print(&self, printout: Printout) {
        // The printer only goes together with this task.
        let _ = self.printer.unbounded_send(printout);
    }
}
