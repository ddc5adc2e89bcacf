//! `prune`: shows the orphans, asks once, deletes them, and gives an account of each.

use std::{io, path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};

use super::{
    agenda::{Agenda, Outcomes},
    exit::Exit,
    setup::connect,
    survey::Survey,
};
use crate::{
    cli::Prune,
    cluster::{self, Cluster, DryRun, Events, Hostnames, Scope, Snapshot},
    connect::Flags,
    files::{
        backup::{self, Backup},
        plan::Plan,
    },
    orphan::{Orphan, Outcome, Status},
    output::{Report, count, progress, prompt},
    stop::Stop,
};

/// How long deletes in flight may take to answer after Ctrl-C.
const DRAIN: Duration = Duration::from_secs(3);

pub async fn run(args: &Prune, flags: &Flags) -> Result<Exit> {
    if must_ask(args) && !prompt::is_possible() {
        log::error!("there is no terminal to ask on; pass --yes to delete, or --dry-run to see what would go");
        return Ok(Exit::Usage);
    }
    let read_plan = |path: &Path| {
        Plan::read(path)
            .with_context(|| format!("nothing was deleted, because the plan {} cannot be used", path.display()))
    };
    let plan = args.filename.first().map(|path| read_plan(path)).transpose()?;
    if let Some(path) = &args.backup {
        backup::check(path).with_context(|| backup_failed(path))?;
    }
    // The account is worth waiting for, however slowly it is read.
    let stop = Stop::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let Some((survey, mut agenda)) = stop.cancels(scan(args, flags, plan.as_ref())).await.transpose()? else {
        log::info!("Interrupted during the scan; nothing was deleted");
        return Ok(Exit::Interrupted);
    };

    let events =
        (args.deleting.events && args.deleting.dry_run == DryRun::None).then(|| Events::start(&survey.cluster));
    let settled_before = agenda.outcomes.len();
    let ending = prune(args, flags, &survey, &mut agenda, events.as_ref(), &stop).await;

    let (account, layout) = (report(args, &survey, &agenda, true), args.output.layout());
    // Where the prompt's table is all there is to say, it is not printed again.
    let shown = must_ask(args)
        && agenda.outcomes.len() == settled_before
        && matches!(ending, Ok(Ending::Declined | Ending::Interrupted));
    let printed = if shown && layout.is_table() { Ok(()) } else { account.print(layout) };
    survey.note_reviews();
    let tally =
        plan.map_or_else(|| survey.tally(), |plan| format!("The plan has {}", count(plan.items.len(), "object")));
    log::info!("{}", summary(args, &tally, &account, ending.as_ref().ok()));
    if let Some(events) = events {
        stop.until_overdue(events.finish()).await;
    }
    printed?;

    Ok(match ending? {
        Ending::Interrupted => Exit::Interrupted,
        _ if !survey.is_complete() || agenda.outcomes.values().any(Outcome::is_failure) => Exit::Failed,
        _ => Exit::Done,
    })
}

async fn scan(args: &Prune, flags: &Flags, plan: Option<&Plan>) -> Result<(Survey, Agenda)> {
    let scope = args.selection.scope(&args.nodes);
    let scope = match plan {
        Some(plan) => Scope { rules: plan.rules(), namespace: plan.only_namespace(), is_planned: true, ..scope },
        None => scope,
    };
    let cluster = connect(flags, args.selection.objects.chunk_size).await?;
    let taking = Survey::take(cluster.clone(), &scope, args.selection.overrides(args.deleting.allow_all));
    let survey = progress::scanning(taking, || cluster.listed()).await?;
    let agenda = match plan {
        Some(plan) => Agenda::planned(&survey, plan).await,
        None => Agenda::whole(&survey),
    };
    Ok((survey, agenda))
}

#[derive(PartialEq, Eq)]
enum Ending {
    Finished,
    Declined,
    Interrupted,
}

/// An error means that nothing was deleted.
async fn prune(
    args: &Prune,
    flags: &Flags,
    survey: &Survey,
    agenda: &mut Agenda,
    events: Option<&Events>,
    stop: &Stop,
) -> Result<Ending> {
    check_guards(args, survey, agenda)?;
    if agenda.orphans.is_empty() {
        return Ok(Ending::Finished);
    }
    let (cluster, deletion) = (&survey.cluster, args.deleting.deletion());
    if must_ask(args) {
        let (preview, target) =
            (report(args, survey, agenda, !agenda.outcomes.is_empty()), cluster.transport.session().describe());
        match prompt::confirm(&preview, args.output.layout(), &agenda.orphans, &target) {
            Ok(true) => {}
            Ok(false) => return Ok(Ending::Declined),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(Ending::Interrupted),
            Err(error) => return Err(error).context("cannot read the answer; pass --yes to delete without a prompt"),
        }
        let Some(spared) = stop.cancels(spare_newly_claimed(survey, &agenda.orphans)).await else {
            return Ok(Ending::Interrupted);
        };
        agenda.settle(spared.context("nothing was deleted")?);
    }
    match &args.backup {
        Some(path) if deletion.dry_run != DryRun::None => log::info!("A dry run does not write {}", path.display()),
        Some(path) => {
            let saving = back_up(cluster, &agenda.orphans, path, deletion.concurrency.unwrap_or(cluster.at_once()));
            let Some(overtaken) = stop.cancels(saving).await else { return Ok(Ending::Interrupted) };
            agenda.settle(overtaken.with_context(|| backup_failed(path))?);
            let (file, target) = (path.to_string_lossy(), flags.for_pasting().unwrap_or_default());
            let file = shlex::try_quote(&file).unwrap_or(file.clone());
            log::info!(
                "Saved {}; to undo: kubectl nrt-gc restore {file} --keep{target}",
                count(agenda.orphans.len(), "object")
            );
        }
        None => {}
    }

    let bar =
        progress::bar(if deletion.dry_run == DryRun::None { "Deleting" } else { "Checking" }, agenda.orphans.len());
    let mut deletes = cluster::delete_all(cluster.clone(), std::mem::take(&mut agenda.orphans), deletion, stop.clone());
    while let Some((orphan, outcome)) = deletes.next().await {
        events.inspect(|events| events.record(orphan.finding(), &outcome));
        agenda.outcomes.insert(orphan.object().uid.clone(), outcome);
        bar.inc(1);
    }
    Ok(if stop.is_requested() { Ending::Interrupted } else { Ending::Finished })
}

fn must_ask(args: &Prune) -> bool {
    !args.deleting.yes && args.deleting.dry_run == DryRun::None
}

fn check_guards(args: &Prune, survey: &Survey, agenda: &Agenda) -> Result<()> {
    let holding = survey.guards.holding();
    if let Some((guard, others)) = holding.split_first().filter(|_| !survey.scan().findings().is_empty()) {
        others.iter().for_each(|guard| log::warn!("{guard}"));
        bail!("refusing to delete: {guard}; if it is right after all, pass {}", guard.remedy());
    }
    survey.guards.tripped().iter().for_each(|guard| log::warn!("{guard}"));
    if let Some(most) = args.max_deletes.filter(|&most| agenda.orphans.len() > most) {
        let found = count(agenda.orphans.len(), "object");
        bail!("refusing to delete {found}, which is more than --max-deletes={most}; raise it, or narrow the selection");
    }
    Ok(())
}

/// A prompt can stay open for hours. The check before each delete finds a Node that has joined
/// meanwhile under the object's name, but not one that has joined under a similar name.
async fn spare_newly_claimed(survey: &Survey, orphans: &[Orphan]) -> Result<Outcomes> {
    let (nodes, _) = cluster::list_nodes(&survey.cluster, Hostnames::All).await?;
    let is_claimed = |orphan: &&Orphan| {
        let mut claimants = orphan.object().node_names().flat_map(|name| nodes.lookalikes(name));
        claimants.any(|node| !survey.sweep.nodes.contains(node))
    };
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

fn report<'a>(args: &Prune, survey: &Survey, agenda: &'a Agenda, with_results: bool) -> Report<'a> {
    let report = survey.report(&agenda.rows, |finding| agenda.outcomes.get(&finding.object.uid));
    Report { pruned: with_results, ..report }.sorted_by(args.sort_by)
}

fn summary(args: &Prune, tally: &str, account: &Report<'_>, ending: Option<&Ending>) -> String {
    let without_result = || account.rows.iter().filter(|row| row.outcome.is_none());
    let untried = without_result().filter(|row| row.finding.status == Status::Orphaned).count();
    let counts =
        account.results().into_iter().chain([("not attempted", untried), ("kept", without_result().count() - untried)]);
    let counts: Vec<String> =
        counts.filter(|(_, number)| *number > 0).map(|(what, number)| format!("{number} {what}")).collect();
    let dry = if args.deleting.dry_run == DryRun::None { "" } else { " (dry run)" };
    match ending {
        Some(Ending::Declined) => "Declined; nothing was deleted".into(),
        Some(Ending::Interrupted) => format!("Interrupted. {tally}: {}{dry}", counts.join(", ")),
        _ if counts.is_empty() => tally.into(),
        _ => format!("{tally}: {}{dry}", counts.join(", ")),
    }
}
