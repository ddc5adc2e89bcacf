//! `prune`: shows the orphans, asks once, deletes them, and gives an account of each.

use std::{cell::Cell, collections::HashMap, io, path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};

use super::{Exit, report, scan_once, tally};
use crate::{
    backup::{self, Backup},
    cli::Prune,
    cluster::{Api, DryRun, Snapshot, Sweep},
    connect::Flags,
    orphan::{Orphan, Outcome, Status},
    output::{Report, count, progress, prompt},
    shutdown::Shutdown,
};

/// How long deletes in flight may take to answer after Ctrl-C.
const DRAIN: Duration = Duration::from_secs(3);

/// By uid.
type Outcomes<'a> = HashMap<&'a str, Outcome>;

pub async fn run(args: &Prune, flags: &Flags) -> Result<Exit> {
    if must_ask(args) && !prompt::is_possible() {
        log::error!("there is no terminal to ask on; pass --yes to delete, or --dry-run to see what would go");
        return Ok(Exit::Usage);
    }
    if let Some(path) = &args.backup {
        backup::check(path).with_context(|| backup_failed(path))?;
    }
    // The account is worth waiting for, however slowly it is read.
    let shutdown = Shutdown::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let Some(scanned) = shutdown.cancels(scan_once(flags, &args.selection, &args.nodes)).await else {
        log::info!("Interrupted during the scan; nothing was deleted");
        return Ok(Exit::Interrupted);
    };
    let (api, sweep) = scanned?;

    let mut outcomes = Outcomes::new();
    let ending = prune(args, &api, &sweep, &shutdown, &mut outcomes).await;

    let account = Report { pruned: true, ..report(&api, &sweep, |finding| outcomes.get(&*finding.object.uid)) };
    let layout = args.selection.layout();
    // Where the prompt's table is all there is to say, it is not printed again.
    let shown = must_ask(args) && outcomes.is_empty() && matches!(ending, Ok(Ending::Declined | Ending::Interrupted));
    let printed = if shown && layout.is_table() { Ok(()) } else { account.print(layout) };
    log::info!("{}", summary(args, &sweep, &account, ending.as_ref().ok()));
    printed?;

    Ok(match ending? {
        Ending::Interrupted => Exit::Interrupted,
        _ if !sweep.errors.is_empty() || outcomes.values().any(Outcome::is_failure) => Exit::Failed,
        _ => Exit::Done,
    })
}

#[derive(PartialEq, Eq)]
enum Ending {
    Finished,
    Declined,
    Interrupted,
}

/// An error means that nothing was deleted.
async fn prune<'a>(
    args: &Prune,
    api: &Api,
    sweep: &'a Sweep,
    shutdown: &Shutdown,
    outcomes: &mut Outcomes<'a>,
) -> Result<Ending> {
    let mut orphans = past_the_guards(args, sweep)?;
    if orphans.is_empty() {
        return Ok(Ending::Finished);
    }
    if must_ask(args) {
        match prompt::confirm(
            &report(api, sweep, |_| None),
            args.selection.layout(),
            orphans.len(),
            &api.session.describe(),
        ) {
            Ok(true) => {}
            Ok(false) => return Ok(Ending::Declined),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(Ending::Interrupted),
            Err(error) => return Err(error).context("cannot read the answer; pass --yes to delete without a prompt"),
        }
    }
    match &args.backup {
        Some(path) if args.deleting.dry_run != DryRun::None => {
            log::info!("A dry run does not write {}", path.display())
        }
        Some(path) => {
            let saving = back_up(api, &orphans, path, args.deleting.concurrency, outcomes);
            let Some(saved) = shutdown.cancels(saving).await else { return Ok(Ending::Interrupted) };
            saved.with_context(|| backup_failed(path))?;
            orphans.retain(|orphan| !outcomes.contains_key(&*orphan.object().uid));
            log::info!("Saved {}; to restore: kubectl create -f {}", count(orphans.len(), "object"), path.display());
        }
        None => {}
    }

    let dry_run = args.deleting.dry_run;
    let bar = progress::bar(if dry_run == DryRun::None { "Deleting" } else { "Checking" }, orphans.len());
    let gave_up = Cell::new(false);
    let mut deletes = stream::iter(orphans.into_iter().take_while(|_| !gave_up.get()))
        .map(|orphan| async move { (orphan, api.delete(orphan, dry_run, shutdown).await) })
        .buffer_unordered(args.deleting.concurrency);
    while let Some((orphan, outcome)) = deletes.next().await {
        if let Some(outcome) = outcome {
            // Each of the rest would take as long to fail.
            if outcome.is_failure() && api.seems_down() && !gave_up.replace(true) {
                log::error!(
                    "the server no longer answers, so no more deletes are started; run prune again when it does"
                );
            }
            outcomes.insert(&orphan.object().uid, outcome);
            bar.inc(1);
        }
    }
    Ok(if shutdown.is_requested() { Ending::Interrupted } else { Ending::Finished })
}

fn must_ask(args: &Prune) -> bool {
    !args.deleting.yes && args.deleting.dry_run == DryRun::None
}

fn past_the_guards<'a>(args: &Prune, sweep: &'a Sweep) -> Result<Vec<Orphan<'a>>> {
    for doubt in sweep.scan.doubts() {
        if !args.deleting.allow_all && !sweep.scan.findings().is_empty() {
            bail!("refusing to delete: {doubt}; if it is right after all, pass --allow-all");
        }
        log::warn!("{doubt}");
    }
    let orphans: Vec<Orphan<'a>> = sweep.scan.orphans(args.deleting.allow_all).collect();
    if let Some(most) = args.max_deletes.filter(|&most| orphans.len() > most) {
        let found = count(orphans.len(), "object");
        bail!("refusing to delete {found}, which is more than --max-deletes={most}; raise it, or narrow the selection");
    }
    Ok(orphans)
}

/// An object that cannot be saved as it was scanned gets its outcome here, and is not deleted.
async fn back_up<'a>(
    api: &Api,
    orphans: &[Orphan<'a>],
    path: &Path,
    concurrency: usize,
    outcomes: &mut Outcomes<'a>,
) -> Result<()> {
    let mut backup = Backup::create(path)?;
    let bar = progress::bar("Backing up", orphans.len());
    let mut snapshots = stream::iter(orphans)
        .map(|&orphan| async move { (orphan.object(), api.snapshot(orphan).await) })
        .buffered(concurrency);
    while let Some((object, snapshot)) = snapshots.next().await {
        match snapshot? {
            Snapshot::AsScanned(fields) => backup.add(&object.kind, fields)?,
            Snapshot::Overtaken(outcome) => drop(outcomes.insert(&object.uid, outcome)),
        }
        bar.inc(1);
    }
    Ok(backup.finish()?)
}

fn backup_failed(path: &Path) -> String {
    format!("nothing was deleted, because the backup {} cannot be written", path.display())
}

fn summary(args: &Prune, sweep: &Sweep, account: &Report<'_>, ending: Option<&Ending>) -> String {
    let results = account.results();
    let orphaned = sweep.scan.count(Status::Orphaned);
    let untried = orphaned - results.iter().map(|(_, number)| number).sum::<usize>();
    let kept = sweep.scan.findings().len() - orphaned;

    let counts = results.into_iter().chain([("not attempted", untried), ("kept", kept)]);
    let counts: Vec<String> =
        counts.filter(|(_, number)| *number > 0).map(|(what, number)| format!("{number} {what}")).collect();
    let dry = if args.deleting.dry_run == DryRun::None { "" } else { " (dry run)" };
    match ending {
        Some(Ending::Declined) => "Declined; nothing was deleted".into(),
        Some(Ending::Interrupted) => format!("Interrupted. {}: {}{dry}", tally(sweep), counts.join(", ")),
        _ if counts.is_empty() => tally(sweep),
        _ => format!("{}: {}{dry}", tally(sweep), counts.join(", ")),
    }
}
