//! `recover`: shows what it would do about dead machines, asks once, does it, and gives an account of each step.

mod ledger;
mod row;
mod summary;
mod words;

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};

use self::ledger::Ledger;
use super::{
    exit::Exit,
    setup::{connect, coverage},
};
use crate::{
    api::Cluster,
    backup::{self, Archive},
    cli::Recover,
    connect::Flags,
    delete::DryRun,
    diagnosis::recovery::{Approval, Plan, Request, plan},
    output::{Screen, progress, prompt},
    recover::{Round, Writer, missing_rights, read_evidence},
    snapshot::Reading,
    stop::Stop,
};

/// How long the writes in flight get after Ctrl-C. A volume that has just been deleted is made again in this time.
const DRAIN: Duration = Duration::from_secs(10);
/// A run ends once this many plans in a row have got no step further.
const MOST_FRUITLESS_ROUNDS: usize = 3;

pub async fn run(args: &Recover, flags: &Flags) -> Result<Exit> {
    if args.must_ask() && !prompt::is_possible() {
        log::error!("there is no terminal to ask on; pass --yes to go ahead, or --dry-run to see the steps");
        return Ok(Exit::Usage);
    }
    let stop = Stop::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let Some(cluster) = stop.cancels(connect(flags, None)).await.transpose()? else { return Ok(interrupted_early()) };
    run_on(&cluster, args, &stop, &mut io::stdout()).await
}

pub async fn run_on(cluster: &Arc<Cluster>, args: &Recover, stop: &Stop, stdout: &mut impl io::Write) -> Result<Exit> {
    let request = args.request();
    let mut run = Run {
        cluster,
        args,
        request: &request,
        stop,
        ledger: Ledger::new(args.dry_run),
        archive: Archive::new((args.dry_run == DryRun::None).then(|| backup_path(cluster, args))),
    };
    let Some(reading) = run.read().await? else { return Ok(interrupted_early()) };
    let examined = reading.examined();
    let is_complete = reading.snapshot.unread.is_empty();
    summary::note_unread(&reading);

    let first = plan(&reading.snapshot, &request, None);
    summary::check_names(&first)?;
    if first.jobs.is_empty() && first.held.is_empty() {
        summary::note_earlier_move(&first, &request.fact, cluster.transport.session().kubectl());
        summary::check_idle_move(&first, &request.fact)?;
    }
    run.ledger.open(&first, reading.snapshot.now);
    let approval = Approval::of(&first);
    let mut ended = Ok(());
    if !first.jobs.is_empty() {
        match stop.cancels(run.prepare(&first, &reading)).await {
            Some(Ok(true)) => {}
            Some(Ok(false)) if !stop.is_requested() => return run.declined(examined, is_complete, stdout),
            Some(Err(error)) if !is_interruption(&error) => return Err(error.context("nothing was changed")),
            _ => return Ok(interrupted_early()),
        }
        drop(first);
        // A prompt can stay open for hours.
        let reading = (!args.must_ask()).then_some(reading);
        ended = run.carry_out(reading, approval).await;
    }

    let printed = run.ledger.print(coverage(cluster, examined, is_complete), args.output.layout(), stdout);
    summary::sum_up(&run.ledger, request.is_a_move(), run.archive.file(), cluster.transport.session().kubectl());
    ended.and(printed)?;
    Ok(if stop.is_requested() { Exit::Interrupted } else { Exit::after_listing(run.ledger.is_finished(), false) })
}

struct Run<'a> {
    cluster: &'a Arc<Cluster>,
    args: &'a Recover,
    request: &'a Request,
    stop: &'a Stop,
    ledger: Ledger,
    archive: Archive,
}

impl Run<'_> {
    /// Returns `None` if it was interrupted.
    async fn read(&self) -> Result<Option<Reading>> {
        let listed = self.cluster.listed();
        let reading = read_evidence(self.cluster, &self.request.question);
        self.stop.cancels(progress::scanning(reading, || self.cluster.listed() - listed)).await.transpose()
    }

    /// Makes sure that the plan can be carried out, and returns whether the user wants that.
    async fn prepare(&self, plan: &Plan<'_>, reading: &Reading) -> Result<bool> {
        if let Some(path) = &self.args.backup {
            backup::file::check(path).with_context(|| format!("the backup {} cannot be written", path.display()))?;
        }
        let missing = missing_rights(self.cluster, &plan.jobs).await?.join(", ");
        if !missing.is_empty() && self.args.dry_run == DryRun::Client {
            log::warn!("a real run needs rights that you lack: {missing}");
        } else if !missing.is_empty() {
            bail!("you lack these rights: {missing}; use a login that has them");
        }

        let mut cautions = words::cautions(plan, self.request, reading.snapshot.now);
        if !self.args.must_ask() {
            for caution in cautions {
                log::info!("{caution}");
            }
            return Ok(true);
        }
        cautions.push(format!("This is {}.", self.cluster.transport.session().describe()));
        let layout = self.args.output.layout();
        let table = self.ledger.preview(layout, Screen::stderr(layout));
        let answer = prompt::ask(&table, &cautions, words::question(plan, &self.request.fact), self.stop).await;
        answer.context("cannot read the answer; pass --yes to go ahead without a prompt")
    }

    fn declined(&self, examined: usize, is_complete: bool, stdout: &mut impl io::Write) -> Result<Exit> {
        let layout = self.args.output.layout();
        if !layout.is_table() {
            self.ledger.print(coverage(self.cluster, examined, is_complete), layout, stdout)?;
        }
        log::info!("Declined; nothing was changed");
        Ok(Exit::Done)
    }

    /// Plans again, from a new snapshot, for as long as that gets further.
    async fn carry_out(&mut self, mut reading: Option<Reading>, mut approval: Approval) -> Result<()> {
        self.ledger.show_progress();
        let mut fruitless = 0;
        while !approval.is_empty() && fruitless < MOST_FRUITLESS_ROUNDS && !self.stop.is_requested() {
            if reading.is_none() {
                reading = self.read().await?;
            }
            let Some(reading) = reading.take() else { break };
            let plan = plan(&reading.snapshot, self.request, Some(&approval));
            self.ledger.revise(&plan, &approval, reading.snapshot.now);
            let done_before = self.ledger.done();

            let dry_run = self.args.dry_run;
            let writer = Writer { cluster: self.cluster, dry_run, stop: self.stop, evidence: reading.nodes_as_of };
            let round = Round::new(writer, &self.ledger, &plan.jobs).carry_out(&mut self.archive);
            let Some(again) = self.stop.until_overdue(round).await else { break };
            approval.narrow_to(&again?);
            fruitless = if self.ledger.done() > done_before { 0 } else { fruitless + 1 };
        }
        Ok(())
    }
}

fn backup_path(cluster: &Cluster, args: &Recover) -> PathBuf {
    let time = cluster.transport.now().strftime("%Y%m%d-%H%M%S");
    args.backup.clone().unwrap_or_else(|| format!("nrt-gc-recover-{time}-{:04x}.json", fastrand::u16(..)).into())
}

fn is_interruption(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::Interrupted)
}

fn interrupted_early() -> Exit {
    log::info!("Interrupted; nothing was changed");
    Exit::Interrupted
}
