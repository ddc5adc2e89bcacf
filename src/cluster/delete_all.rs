//! Deletes many orphans at once, on a task that no reader of the results can hold up.

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, channel::mpsc::UnboundedSender, stream::FuturesUnordered};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{
    delete::{Delete, DryRun},
    handle::Cluster,
    tuning::Window,
};
use crate::{
    orphan::{Orphan, Outcome},
    stop::Stop,
    task::spawn_feeding,
};

/// A kind is given up on once this many deletes in a row, for this long, have failed through the server's fault.
const FAILURES_TOLERATED: usize = 3;
const FAILING_TOLERATED: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Deletion {
    pub dry_run: DryRun,
    /// `None` to adapt it to the round trip.
    pub concurrency: Option<usize>,
    /// No delete starts later than this. Without it, only a failing server ends the batch early.
    pub start_within: Option<Duration>,
}

/// An orphan that gets no outcome was left alone. Dropping the stream abandons the deletes.
pub fn delete_all(
    cluster: Arc<Cluster>,
    orphans: Vec<Orphan>,
    how: Deletion,
    stop: Stop,
) -> impl Stream<Item = (Orphan, Outcome)> + Unpin + use<> {
    spawn_feeding(move |results| async move {
        let closed = CancellationToken::new();
        let mut work = pin!(run(&cluster, orphans, how, &stop, &closed, results));
        tokio::select! {
            () = &mut work => return,
            () = sleep(how.start_within.unwrap_or(Duration::MAX)) => closed.cancel(),
        }
        work.await;
    })
}

async fn run(
    cluster: &Cluster,
    orphans: Vec<Orphan>,
    how: Deletion,
    stop: &Stop,
    closed: &CancellationToken,
    results: UnboundedSender<(Orphan, Outcome)>,
) {
    let resource = |orphan: &Orphan| orphan.object().kind.rule.to_string();
    let by_kind: HashMap<String, CancellationToken> =
        orphans.iter().map(|orphan| (resource(orphan), closed.child_token())).collect();
    let delete = |orphan: Orphan| {
        let closed = by_kind.get(&resource(&orphan)).unwrap_or(closed);
        async move {
            let started = Instant::now();
            let ending = Delete::new(cluster, &orphan, how.dry_run, stop).run(closed).await?;
            Some((orphan, ending, closed, started.elapsed()))
        }
    };

    let mut streaks: HashMap<String, Streak> = HashMap::new();
    let (mut waiting, mut under_way, mut window) =
        (orphans.into_iter().map(delete), FuturesUnordered::new(), Window::new(how.concurrency));
    loop {
        under_way.extend(waiting.by_ref().take(window.size.saturating_sub(under_way.len())));
        let Some(done) = under_way.next().await else { return };
        let Some((orphan, ending, kind_closed, took)) = done else { continue };
        window.note(took, cluster.transport.distance());
        let is_hopeless = streaks.entry(resource(&orphan)).or_default().record(ending.strained);
        // Each of the rest would take as long to fail.
        if ending.strained && how.start_within.is_none() && !kind_closed.is_cancelled() {
            if cluster.transport.seems_down() {
                log::error!("the server no longer answers, so no more deletes are started; try again when it does");
                closed.cancel();
            } else if is_hopeless {
                log::error!("deletes of {} keep failing, so no more are started; try again later", resource(&orphan));
                kind_closed.cancel();
            }
        }
        // The receiver only goes together with this task.
        let _ = results.unbounded_send((orphan, ending.outcome));
    }
}

/// When each of the latest deletes failed, since one last did not.
#[derive(Default)]
struct Streak(Vec<Instant>);

impl Streak {
    /// Returns whether it is time to give up.
    fn record(&mut self, failed: bool) -> bool {
        if failed {
            self.0.push(Instant::now())
        } else {
            self.0.clear()
        }
        self.0.len() >= FAILURES_TOLERATED && self.0.first().is_some_and(|first| first.elapsed() >= FAILING_TOLERATED)
    }
}
