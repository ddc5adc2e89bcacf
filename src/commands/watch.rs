//! `watch`: follows Node deletions, and collects what they leave.

use std::{io, time::Duration};

use anyhow::Result;
use tokio::time::Instant;

use super::exit::Exit;
use crate::{
    cli::Watch,
    cluster::{Cluster, Deletion, DryRun, Events},
    connect::{Flags, Session},
    metrics::{self, Metrics},
    orphan::Guards,
    output::Stream,
    stop::Stop,
    transport::{Patience, Transport},
    watch::{self, Job, Machine, Settings},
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
    let session = Session::open(flags).await?;
    let (dry_run, mode) = match (args.deleting.dry_run, args.deleting.yes) {
        (DryRun::None, true) => (DryRun::None, format!("deleting after a grace of {}s", args.grace.as_secs_f32())),
        (DryRun::None, false) => (DryRun::Client, "reporting only: nothing is deleted without --yes".into()),
        (dry_run, _) => (dry_run, "reporting only: this is a dry run".into()),
    };
    log::info!("Watching {}, {mode}", session.describe());

    let cluster = Cluster::new(Transport::new(session, Patience::FailFast), args.selection.objects.chunk_size);
    let scope = args.selection.scope(&[]);
    let settings = Settings {
        grace: args.grace,
        gc_interval: args.gc_interval,
        max_deletes: args.max_deletes,
        seed: fastrand::u64(..),
    };
    let machine = Machine::new(
        settings,
        Guards::new(&scope.rules, args.selection.overrides(args.deleting.allow_all)),
        Instant::now().into_std(),
    );
    let deletion = Deletion { dry_run, ..args.deleting.deletion() };
    let events = (args.deleting.events && dry_run == DryRun::None).then(|| Events::start(&cluster));
    let job = Job { cluster, scope: scope.into(), deletion, metrics, events };
    watch::run(machine, job, Stream::new(io::stdout(), args.output.layout())).await
}
