//! Runs pieces of work side by side, so that none waits for another, a pipe or a terminal.

use std::{future::ready, panic::resume_unwind};

use futures::{
    Stream, StreamExt,
    channel::mpsc::{UnboundedSender, unbounded},
    future::join,
    stream,
};
use tokio_util::task::AbortOnDropHandle;

/// Spawns `work`, and streams what it sends. It never waits for the reader, and ends when the stream is dropped.
pub fn spawn_feeding<T, W, F>(work: W) -> impl Stream<Item = T> + Unpin + use<T, W, F>
where
    W: FnOnce(UnboundedSender<T>) -> F,
    F: Future<Output = ()> + Send + 'static,
{
    let (sender, receiver) = unbounded();
    let task = AbortOnDropHandle::new(tokio::spawn(work(sender)));
    // A task that panics must not look like one that has finished.
    let end = stream::once(task).filter_map(|ended| {
        ready(ended.err().and_then(|error| error.try_into_panic().ok()).map(|panic| resume_unwind(panic)))
    });
    receiver.chain(end)
}

/// Runs at most `at_once` of `futures` at a time, and returns their results in order. A slow one holds up no other.
pub async fn join_some<F: Future>(at_once: usize, futures: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut numbered = Vec::new();
    for (place, future) in futures.into_iter().enumerate() {
        numbered.push(join(ready(place), future));
    }
    let mut results: Vec<_> = stream::iter(numbered).buffer_unordered(at_once).collect().await;
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
