//! `watch`: follows Node deletions, and collects what they leave.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;

use super::{advice, exit::Exit};
use crate::{
    api::Cluster,
    cli::Watch,
    connect::{Flags, Session},
    delete::{Deletion, DryRun, Events},
    metrics::{self, Metrics},
    output::Stream,
    stop::Stop,
    transport::{Patience, Transport},
    watch::{self, Settings, Setup},
};

pub async fn run(args: &Watch, flags: &Flags) -> Result<Exit> {
    // A delete is one request, so there is nothing half done to wait for.
    let stop = Stop::on_signal(Duration::ZERO, Duration::from_millis(300), Exit::Done as u8)?;
    stop.cancels(start(args, flags)).await.transpose()?;
    Ok(Exit::Done)
}

async fn start(args: &Watch, flags: &Flags) -> Result<()> {
    let metrics = Metrics::new()?;
    if let Some(endpoint) = args.endpoint() {
        metrics::serve(endpoint, metrics.clone()).await?;
    }
    run_on(Session::open(flags).await?, args, metrics, io::stdout()).await
}

pub async fn run_on(session: Session, args: &Watch, metrics: Arc<Metrics>, stdout: impl Write) -> Result<()> {
    let (dry_run, mode) = match (args.deleting.dry_run, args.deleting.yes) {
        (DryRun::None, true) => (DryRun::None, format!("deleting after a grace of {}s", args.grace.as_secs_f32())),
        (DryRun::None, false) => (DryRun::Client, "reporting only: nothing is deleted without --yes".into()),
        (dry_run, _) => (dry_run, "reporting only: this is a dry run".into()),
    };
    log::info!("Watching {}, {mode}", session.describe());

    let cluster = Cluster::new(Transport::new(session, Patience::FailFast), args.selection.objects.chunk_size);
    let scope = Arc::new(args.selection.scope(&[], args.deleting.allow_all));
    advice::note_default_kind(&scope);
    advice::note_unknown_kinds(scope.rules.iter());
    let Watch { grace, gc_interval, max_deletes, .. } = *args;
    let settings = Settings { grace, gc_interval, max_deletes, seed: fastrand::u64(..) };
    let deletion = Deletion { dry_run, ..args.deleting.deletion() };
    let events = (args.deleting.events && dry_run == DryRun::None).then(|| Events::start(&cluster));
    watch::run(Setup { cluster, scope, settings, deletion, metrics, events }, Stream::new(stdout, args.output.layout()))
        .await
}
