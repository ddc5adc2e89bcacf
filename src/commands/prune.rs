//! `prune`: shows the orphans, asks once, deletes them, and gives an account of each.

use std::{collections::HashMap, io, path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};

use super::{exit::Exit, survey::Survey};
use crate::{
    backup::{self, Backup},
    cli::Prune,
    cluster::{self, Cluster, DryRun, Hostnames, Snapshot},
    connect::Flags,
    orphan::{Orphan, Outcome, Status},
    output::{Report, count, progress, prompt},
    stop::Stop,
};

/// How long deletes in flight may take to answer after Ctrl-C.
const DRAIN: Duration = Duration::from_secs(3);

/// By uid.
type Outcomes = HashMap<Box<str>, Outcome>;

pub async fn run(args: &Prune, flags: &Flags) -> Result<Exit> {
    if must_ask(args) && !prompt::is_possible() {
        log::error!("there is no terminal to ask on; pass --yes to delete, or --dry-run to see what would go");
        return Ok(Exit::Usage);
    }
    if let Some(path) = &args.backup {
        backup::check(path).with_context(|| backup_failed(path))?;
    }
    // The account is worth waiting for, however slowly it is read.
    let stop = Stop::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let (scope, overrides) = (args.selection.scope(&args.nodes), args.selection.overrides(args.deleting.allow_all));
    let Some(survey) = stop.cancels(Survey::take(flags, args.selection.objects.chunk_size, &scope, overrides)).await
    else {
        log::info!("Interrupted during the scan; nothing was deleted");
        return Ok(Exit::Interrupted);
    };
    let survey = survey?;

    let mut outcomes = Outcomes::new();
    let ending = prune(args, &survey, &stop, &mut outcomes).await;

    let account = Report { pruned: true, ..survey.report(|finding| outcomes.get(&finding.object.uid)) };
    let layout = args.output.layout();
    // Where the prompt's table is all there is to say, it is not printed again.
    let shown = must_ask(args) && outcomes.is_empty() && matches!(ending, Ok(Ending::Declined | Ending::Interrupted));
    let printed = if shown && layout.is_table() { Ok(()) } else { account.print(layout) };
    survey.note_reviews();
    log::info!("{}", summary(args, &survey, &account, ending.as_ref().ok()));
    printed?;

    Ok(match ending? {
        Ending::Interrupted => Exit::Interrupted,
        _ if !survey.is_complete() || outcomes.values().any(Outcome::is_failure) => Exit::Failed,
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
async fn prune(args: &Prune, survey: &Survey, stop: &Stop, outcomes: &mut Outcomes) -> Result<Ending> {
    let mut orphans = past_the_guards(args, survey)?;
    if orphans.is_empty() {
        return Ok(Ending::Finished);
    }
    let (cluster, deletion) = (&survey.cluster, args.deleting.deletion());
    if must_ask(args) {
        let target = cluster.transport.session().describe();
        match prompt::confirm(&survey.report(|_| None), args.output.layout(), &orphans, &target) {
            Ok(true) => {}
            Ok(false) => return Ok(Ending::Declined),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(Ending::Interrupted),
            Err(error) => return Err(error).context("cannot read the answer; pass --yes to delete without a prompt"),
        }
        let Some(spared) = stop.cancels(spare_newly_claimed(survey, &orphans)).await else {
            return Ok(Ending::Interrupted);
        };
        outcomes.extend(spared.context("nothing was deleted")?);
        orphans.retain(|orphan| !outcomes.contains_key(&orphan.object().uid));
    }
    match &args.backup {
        Some(path) if deletion.dry_run != DryRun::None => log::info!("A dry run does not write {}", path.display()),
        Some(path) => {
            let saving = back_up(cluster, &orphans, path, deletion.concurrency);
            let Some(overtaken) = stop.cancels(saving).await else { return Ok(Ending::Interrupted) };
            outcomes.extend(overtaken.with_context(|| backup_failed(path))?);
            orphans.retain(|orphan| !outcomes.contains_key(&orphan.object().uid));
            log::info!("Saved {}; to restore: kubectl create -f {}", count(orphans.len(), "object"), path.display());
        }
        None => {}
    }

    let bar = progress::bar(if deletion.dry_run == DryRun::None { "Deleting" } else { "Checking" }, orphans.len());
    let mut deletes = cluster::delete_all(cluster.clone(), orphans, deletion, stop.clone());
    while let Some((orphan, outcome)) = deletes.next().await {
        outcomes.insert(orphan.object().uid.clone(), outcome);
        bar.inc(1);
    }
    Ok(if stop.is_requested() { Ending::Interrupted } else { Ending::Finished })
}

fn must_ask(args: &Prune) -> bool {
    !args.deleting.yes && args.deleting.dry_run == DryRun::None
}

fn past_the_guards(args: &Prune, survey: &Survey) -> Result<Vec<Orphan>> {
    if let Some(guard) = survey.guards.holding().first().filter(|_| !survey.scan().findings().is_empty()) {
        bail!("refusing to delete: {guard}; if it is right after all, pass {}", guard.remedy());
    }
    survey.guards.tripped().iter().for_each(|guard| log::warn!("{guard}"));
    let orphans = survey.orphans();
    if let Some(most) = args.max_deletes.filter(|&most| orphans.len() > most) {
        let found = count(orphans.len(), "object");
        bail!("refusing to delete {found}, which is more than --max-deletes={most}; raise it, or narrow the selection");
    }
    Ok(orphans)
}

/// A prompt can stay open for hours. The check before each delete finds a Node that has joined
/// meanwhile under the object's name, but not one that has joined under a similar name.
async fn spare_newly_claimed(survey: &Survey, orphans: &[Orphan]) -> Result<Outcomes> {
    let (nodes, _) = cluster::list_nodes(&survey.cluster, Hostnames::All).await?;
    let is_claimed =
        |orphan: &&Orphan| nodes.lookalikes(orphan.node()).iter().any(|node| !survey.sweep.nodes.contains(node));
    Ok(orphans.iter().filter(is_claimed).map(|orphan| (orphan.object().uid.clone(), Outcome::NodeReturned)).collect())
}

/// Returns the outcomes of the objects that cannot be saved as they were scanned, and are not to be deleted.
async fn back_up(cluster: &Cluster, orphans: &[Orphan], path: &Path, concurrency: usize) -> Result<Outcomes> {
    let (mut backup, mut overtaken) = (Backup::create(path)?, Outcomes::new());
    let bar = progress::bar("Backing up", orphans.len());
    let mut snapshots = stream::iter(orphans.iter().map(Orphan::object))
        .map(|object| async move { (object, cluster::snapshot(cluster, object).await) })
        .buffered(concurrency);
    while let Some((object, snapshot)) = snapshots.next().await {
        match snapshot? {
            Snapshot::AsScanned(fields) => backup.add(&object.kind, fields)?,
            Snapshot::Overtaken(outcome) => _ = overtaken.insert(object.uid.clone(), outcome),
        }
        bar.inc(1);
    }
    backup.finish()?;
    Ok(overtaken)
}

fn backup_failed(path: &Path) -> String {
    format!("nothing was deleted, because the backup {} cannot be written", path.display())
}

fn summary(args: &Prune, survey: &Survey, account: &Report<'_>, ending: Option<&Ending>) -> String {
    let results = account.results();
    let orphaned = survey.scan().count(Status::Orphaned);
    let untried = orphaned - results.iter().map(|(_, number)| number).sum::<usize>();
    let kept = survey.scan().findings().len() - orphaned;

    let counts = results.into_iter().chain([("not attempted", untried), ("kept", kept)]);
    let counts: Vec<String> =
        counts.filter(|(_, number)| *number > 0).map(|(what, number)| format!("{number} {what}")).collect();
    let dry = if args.deleting.dry_run == DryRun::None { "" } else { " (dry run)" };
    match ending {
        Some(Ending::Declined) => "Declined; nothing was deleted".into(),
        Some(Ending::Interrupted) => format!("Interrupted. {}: {}{dry}", survey.tally(), counts.join(", ")),
        _ if counts.is_empty() => survey.tally(),
        _ => format!("{}: {}{dry}", survey.tally(), counts.join(", ")),
    }
}
