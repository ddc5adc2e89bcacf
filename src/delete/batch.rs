//! Deletes many orphans at once, on a task that no reader of the results can hold up.

use std::{collections::VecDeque, sync::Arc};

use futures::{Stream, StreamExt, channel::mpsc::UnboundedSender, stream::FuturesUnordered};
use tokio::time::Instant;

use super::{
    one::{Delete, DryRun, Ending, Shared},
    renewal::renew,
    window::Window,
};
use crate::{
    api::Cluster,
    orphan::{Orphan, Outcome},
    scan::Scan,
    stop::Stop,
    task::spawn_feeding,
};

/// The batch is given up on once its evidence has expired this often in a row with no delete coming to an end.
const EXPIRIES_TOLERATED: usize = 3;
const TOO_SLOW: &str = "the server is too slow to act on its answers";

#[derive(Clone, Copy)]
pub struct Deletion {
    pub dry_run: DryRun,
    /// The most deletes in flight, or `None` for as many as the server keeps up with.
    pub concurrency: Option<usize>,
}

/// Deletes `orphans`. When their evidence expires, it is renewed from `scan`, or without one the batch ends.
///
/// An orphan that gets no outcome was left alone. Dropping the stream abandons the deletes.
pub fn delete_all(
    cluster: Arc<Cluster>,
    orphans: Vec<Orphan>,
    how: Deletion,
    scan: Option<Arc<Scan>>,
    stop: Stop,
) -> impl Stream<Item = (Orphan, Outcome)> + Unpin + use<> {
    spawn_feeding(move |results| async move {
        let shared = &Shared { cluster: &cluster, dry_run: how.dry_run, stop: &stop, is_repeated: scan.is_none() };
        let mut batch = Batch { shared, window: Window::new(how.concurrency), results };
        let waiting = orphans.into_iter().map(Delete::new).collect();
        let left = match scan {
            Some(scan) => batch.try_until_done(waiting, &scan).await,
            None => batch.try_once(waiting).await,
        };
        for delete in left {
            batch.report(Ending::Abandoned, delete);
        }
    })
}

struct Batch<'a> {
    shared: &'a Shared<'a>,
    window: Window,
    results: UnboundedSender<(Orphan, Outcome)>,
}

impl Batch<'_> {
    /// Returns the deletes whose evidence has expired, which the caller has to judge again.
    async fn try_once(&mut self, waiting: VecDeque<Delete>) -> Vec<Delete> {
        let count = waiting.len();
        let stale = self.try_each(waiting).await;
        if count > 0 && stale.len() == count {
            log::warn!("{TOO_SLOW}, so nothing was deleted (trying again)");
        }
        stale
    }

    /// Returns the deletes that were given up on.
    async fn try_until_done(&mut self, mut waiting: VecDeque<Delete>, scan: &Scan) -> Vec<Delete> {
        let mut expiries = 0;
        loop {
            let count = waiting.len();
            let stale = self.try_each(waiting).await;
            expiries = if stale.len() < count { 0 } else { expiries + 1 };
            if stale.is_empty() {
                return stale;
            } else if expiries >= EXPIRIES_TOLERATED {
                log::error!("{TOO_SLOW}, so no more deletes are started; try again later");
                return stale;
            }
            let orphans: Vec<Orphan> = stale.iter().map(|delete| delete.orphan.clone()).collect();
            let renewal = self.shared.stop.cancels(renew(scan, &orphans)).await.transpose();
            let Ok(Some(renewed)) = renewal.inspect_err(|error| log::error!("no more deletes are started: {error}"))
            else {
                return stale;
            };
            waiting = VecDeque::new();
            for (delete, renewed) in stale.into_iter().zip(renewed) {
                match renewed {
                    Ok(orphan) => waiting.push_back(delete.renewed(orphan)),
                    Err(outcome) => self.report(Ending::Done(outcome), delete),
                }
            }
        }
    }

    /// Returns the deletes whose evidence has expired.
    async fn try_each(&mut self, mut waiting: VecDeque<Delete>) -> Vec<Delete> {
        let shared = self.shared;
        let mut under_way = FuturesUnordered::new();
        let mut stale = Vec::new();
        loop {
            while under_way.len() < self.window.size
                && let Some(mut delete) = waiting.pop_front()
            {
                under_way.push(async move { (Instant::now(), delete.run(shared).await, delete) });
            }
            match under_way.next().await {
                None => return stale,
                Some((_, Ending::Stale, delete)) => stale.push(delete),
                Some((_, Ending::Slow, delete)) => {
                    self.window.answered_too_slowly();
                    waiting.push_front(delete);
                }
                Some((_, Ending::HeldBack, delete)) => {
                    self.window.held_back(under_way.len());
                    waiting.push_front(delete);
                }
                Some((started, ending, delete)) => {
                    if matches!(ending, Ending::Done(_)) {
                        self.window.finished(started.elapsed());
                    }
                    self.report(ending, delete);
                }
            }
        }
    }

    fn report(&self, ending: Ending, delete: Delete) {
        if let Some(outcome) = delete.outcome(ending) {
            // The receiver is only dropped together with this task.
            let _ = self.results.unbounded_send((delete.orphan, outcome));
        }
    }
}
