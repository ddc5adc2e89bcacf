//! Work that goes on while the command's own thread waits for a pipe or a terminal.

use std::panic::resume_unwind;

use futures::{
    Stream, StreamExt,
    channel::mpsc::{UnboundedSender, unbounded},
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
        std::future::ready(ended.err().and_then(|error| error.try_into_panic().ok()).map(|panic| resume_unwind(panic)))
    });
    receiver.chain(end)
}
