//! `prune`: shows the orphans, asks once, deletes them, and gives an account of each.

mod plan;
mod prune_set;

use std::{io, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use futures::StreamExt;

use self::{plan::Plan, prune_set::PruneSet};
use super::{advice, exit::Exit, setup::connect, summary};
use crate::{
    api::{AT_ONCE, Cluster},
    backup,
    cli::Prune,
    connect::Flags,
    delete::{self, DryRun, Events},
    orphan::{Outcome, Status},
    output::{Format, Report, Row, count, progress, prompt},
    scan::{Scan, Scope, full_scan},
    shell::quoted,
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
        backup::file::check(path).with_context(|| backup_failed(path))?;
    }
    // The account is worth waiting for, however slowly it is read.
    let stop = Stop::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let Some(cluster) = stop.cancels(connect(flags, args.selection.objects.chunk_size)).await.transpose()? else {
        return Ok(interrupted_early());
    };
    run_on(&cluster, args, plan.as_ref(), &stop, &mut io::stdout()).await
}

pub async fn run_on(
    cluster: &Arc<Cluster>,
    args: &Prune,
    plan: Option<&Plan>,
    stop: &Stop,
    stdout: &mut impl io::Write,
) -> Result<Exit> {
    let scope = Arc::new(scope(args, plan));
    let scanning = progress::scanning(full_scan(cluster, &scope, None), || cluster.listed());
    let Some(scan) = stop.cancels(scanning).await.transpose()?.map(Arc::new) else { return Ok(interrupted_early()) };
    scope.reject_typos(&[(cluster.transport.session().kubectl(), &scan.absent)])?;
    summary::explain(&scan);
    let set = match plan {
        Some(plan) => stop.cancels(PruneSet::planned(&scan, plan)).await,
        None => Some(PruneSet::whole(&scan)),
    };
    let Some(mut set) = set else { return Ok(interrupted_early()) };

    let events = (args.deleting.events && args.deleting.dry_run == DryRun::None).then(|| Events::start(cluster));
    let settled_before = set.outcomes.len();
    let ending = prune(args, &scan, &mut set, events.as_ref(), stop).await;

    let account = report(args, &scan, &set, true);
    let layout = args.output.layout();
    let lists_names = layout.format == Format::Name && args.deleting.dry_run != DryRun::None && ending.is_ok();
    if lists_names && !args.selection.objects.names_namespaces() {
        summary::require_cluster_scoped(&account.rows)?;
    }
    // Where the prompt's table is all there is to say, it is not printed again.
    let shown = must_ask(args)
        && set.outcomes.len() == settled_before
        && matches!(ending, Ok(RunEnd::Declined | RunEnd::Interrupted));
    let printed = if shown && layout.is_table() { Ok(()) } else { account.print(layout, stdout) };
    advice::note_default_kind(&scope);
    if !must_ask(args) {
        advice::note_unknown_kinds(account.rows.iter().map(|row| &row.object.kind.rule));
    }
    advice::note_reviews(&scan, &account.rows);
    let tally = plan
        .map_or_else(|| summary::tally(&scan), |plan| format!("The plan has {}", count(plan.items.len(), "object")));
    log::info!("{}", last_line(args, &tally, &account, ending.as_ref().ok()));
    if let Some(events) = events {
        stop.until_overdue(events.finish()).await;
    }
    printed?;

    Ok(match ending? {
        RunEnd::Interrupted => Exit::Interrupted,
        RunEnd::Finished if not_attempted(&account) > 0 => Exit::Failed,
        _ if !scan.failures.is_empty() || set.outcomes.values().any(Outcome::is_failure) => Exit::Failed,
        _ => Exit::Done,
    })
}

fn interrupted_early() -> Exit {
    log::info!("Interrupted during the scan; nothing was deleted");
    Exit::Interrupted
}

fn scope(args: &Prune, plan: Option<&Plan>) -> Scope {
    let scope = args.selection.scope(&args.nodes, args.deleting.allow_all);
    match plan {
        Some(plan) => Scope {
            rules: plan.rules(),
            namespace: plan.only_namespace(),
            is_default: false,
            is_planned: true,
            ..scope
        },
        None => scope,
    }
}

#[derive(PartialEq, Eq)]
enum RunEnd {
    Finished,
    Declined,
    Interrupted,
}

/// An error means that nothing was deleted.
async fn prune(
    args: &Prune,
    scan: &Arc<Scan>,
    set: &mut PruneSet<'_>,
    events: Option<&Events>,
    stop: &Stop,
) -> Result<RunEnd> {
    if args.backup.is_some() {
        set.spare(backup::unrestorable(&set.orphans));
    }
    check_guards(args, scan, set)?;
    if set.orphans.is_empty() {
        return Ok(RunEnd::Finished);
    }
    let cluster = &scan.cluster;
    let deletion = args.deleting.deletion();
    if must_ask(args) {
        let preview = report(args, scan, set, !set.outcomes.is_empty());
        let target = cluster.transport.session().describe();
        let unknown = advice::unknown_kinds(set.orphans.iter().map(|orphan| &orphan.object().kind.rule));
        match prompt::confirm(&preview, args.output.layout(), &set.orphans, unknown, &target, stop).await {
            Ok(true) => {}
            Ok(false) => return Ok(RunEnd::Declined),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(RunEnd::Interrupted),
            Err(error) => return Err(error).context("cannot read the answer; pass --yes to delete without a prompt"),
        }
        // A prompt can stay open for hours, and nobody expects a Node that joined before the answer to be missed.
        let Some(renewed) = stop.cancels(delete::renew(scan, &set.orphans)).await else {
            return Ok(RunEnd::Interrupted);
        };
        let renewed = renewed.context("nothing was deleted")?;
        for (old, renewed) in std::mem::take(&mut set.orphans).into_iter().zip(renewed) {
            match renewed {
                Ok(orphan) => set.orphans.push(orphan),
                Err(outcome) => _ = set.outcomes.insert(old.object().uid.clone(), outcome),
            }
        }
    }
    match &args.backup {
        Some(path) if deletion.dry_run != DryRun::None => log::info!("A dry run does not write {}", path.display()),
        Some(path) => {
            let saving = backup::save(cluster, &set.orphans, path, deletion.concurrency.unwrap_or(AT_ONCE));
            let Some(unsaved) = stop.cancels(saving).await else { return Ok(RunEnd::Interrupted) };
            set.spare(unsaved.with_context(|| backup_failed(path))?);
            let saved = count(set.orphans.len(), "object");
            let file = path.to_string_lossy();
            let undo =
                cluster.transport.session().kubectl().command(&format!("nrt-gc restore {} --keep", quoted(&file)));
            log::info!("Saved {saved}; to undo: {undo}");
        }
        None => {}
    }

    let bar = progress::bar(if deletion.dry_run == DryRun::None { "Deleting" } else { "Checking" }, set.orphans.len());
    let orphans = std::mem::take(&mut set.orphans);
    let mut deletes = delete::delete_all(cluster.clone(), orphans, deletion, Some(scan.clone()), stop.clone());
    while let Some((orphan, outcome)) = deletes.next().await {
        events.inspect(|events| events.record(orphan.finding(), &outcome));
        set.outcomes.insert(orphan.object().uid.clone(), outcome);
        bar.inc(1);
    }
    Ok(if stop.is_requested() { RunEnd::Interrupted } else { RunEnd::Finished })
}

fn must_ask(args: &Prune) -> bool {
    !args.deleting.yes && args.deleting.dry_run == DryRun::None
}

fn check_guards(args: &Prune, scan: &Scan, set: &PruneSet<'_>) -> Result<()> {
    let holding = scan.guards().holding();
    if let Some((guard, others)) = holding.split_first().filter(|_| !scan.evidence.findings().is_empty()) {
        for guard in others.iter() {
            log::warn!("{guard}");
        }
        bail!("refusing to delete: {guard}; to delete anyway, pass {}", guard.remedy());
    }
    for guard in scan.guards().tripped().iter() {
        log::warn!("{guard}");
    }
    if let Some(most) = args.max_deletes.filter(|&most| set.orphans.len() > most) {
        let found = count(set.orphans.len(), "object");
        bail!("refusing to delete {found}, which is more than --max-deletes={most}; raise it, or narrow the selection");
    }
    Ok(())
}

fn backup_failed(path: &Path) -> String {
    format!("nothing was deleted, because the backup {} cannot be written", path.display())
}

fn report<'a>(args: &Prune, scan: &Scan, set: &'a PruneSet<'_>, with_results: bool) -> Report<'a> {
    let rows = set.rows.iter().map(|&row| Row { outcome: set.outcomes.get(&row.object.uid), ..row });
    Report { pruned: with_results, ..summary::report(scan, rows.collect()) }.sorted_by(args.sort_by)
}

fn not_attempted(account: &Report<'_>) -> usize {
    account.rows.iter().filter(|row| row.outcome.is_none() && row.status == Status::Orphaned).count()
}

fn last_line(args: &Prune, tally: &str, account: &Report<'_>, ending: Option<&RunEnd>) -> String {
    let kept = account.rows.iter().filter(|row| row.outcome.is_none() && row.status != Status::Orphaned).count();
    let counts = account.results().into_iter().chain([("not attempted", not_attempted(account)), ("kept", kept)]);
    let counts: Vec<String> =
        counts.filter(|(_, number)| *number > 0).map(|(what, number)| format!("{number} {what}")).collect();
    let dry = if args.deleting.dry_run == DryRun::None { "" } else { " (dry run)" };
    match ending {
        Some(RunEnd::Declined) => "Declined; nothing was deleted".into(),
        Some(RunEnd::Interrupted) => format!("Interrupted. {tally}: {}{dry}", counts.join(", ")),
        _ if counts.is_empty() => tally.into(),
        _ => format!("{tally}: {}{dry}", counts.join(", ")),
    }
}
