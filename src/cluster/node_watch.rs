//! Follows Nodes as they come and go.
//!
//! kube-runtime's watcher is not used: it spins on an empty reply, retries an expired version
//! for ever, and hides what vanished during a re-list. Here any trouble that may hide a change
//! ends the watch, and the caller sweeps.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use futures::{FutureExt, Stream, StreamExt, TryStreamExt, channel::mpsc::UnboundedSender};
use http::StatusCode;
use http_body_util::BodyExt;
use kube::{
    api::{WatchEvent, WatchParams},
    client::Body,
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};
use tokio_util::{
    codec::{FramedRead, LinesCodec, LinesCodecError},
    io::StreamReader,
};

use super::{collection::NODES, handle::Cluster, nodes::WireNode, shapes::Shape};
use crate::{
    orphan::Node,
    task::spawn_feeding,
    transport::{ApiError, Cause, OVER_LIMIT, not_json},
};

/// The shortest request that the server can be asked for.
pub const CATCH_UP: Duration = Duration::from_secs(1);
/// The server is asked to end each request this soon, so that a silent connection stands out.
const LONGEST_REQUEST: Duration = Duration::from_secs(30);
const LATENESS_ALLOWED: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(15);
pub const LONGEST_SILENCE: Duration = LONGEST_REQUEST.saturating_add(LATENESS_ALLOWED);
const LONGEST_EVENT: usize = 16 << 20;

#[derive(Clone, Debug)]
pub enum NodeEvent {
    Opened,
    Added(Node),
    Modified(Node),
    Deleted(Node),
    /// Every change up to this time has been told.
    CaughtUp(std::time::Instant),
    /// The last event. Changes may be missed from here on.
    Lost(ApiError),
}

/// Reads on a task of its own, because the server drops a client that falls behind.
///
/// A quiet connection looks just like a dead one. So on `catch_up` it makes a short request, which replays whatever
/// was missed, and reports [`NodeEvent::CaughtUp`] once the server has ended that.
pub fn watch_nodes(
    cluster: Arc<Cluster>,
    version: String,
    catch_up: Arc<Notify>,
) -> impl Stream<Item = NodeEvent> + Unpin {
    spawn_feeding(move |events| async move {
        let mut follower = Follower { version, events };
        let Err(error) = follower.follow(&cluster, &catch_up).await;
        follower.emit(NodeEvent::Lost(error));
    })
}

struct Follower {
    version: String,
    events: UnboundedSender<NodeEvent>,
}

impl Follower {
    fn emit(&self, event: NodeEvent) {
        // The receiver only goes together with this task.
        let _ = self.events.unbounded_send(event);
    }

    async fn follow(&mut self, cluster: &Cluster, catch_up: &Notify) -> Result<Infallible, ApiError> {
        let timeout = cluster.transport.session().request_timeout;
        let mut catching_up = false;
        loop {
            catching_up = catching_up || catch_up.notified().now_or_never().is_some();
            let length =
                if catching_up { CATCH_UP } else { timeout.saturating_mul(2).clamp(2 * CATCH_UP, LONGEST_REQUEST) };
            let params = WatchParams::default().timeout(length.as_secs() as u32);
            let (version, call) = (self.version.clone(), &NODES.watch(&params, &self.version, Shape::Metadata));
            let open = |shape: Shape| {
                let call = NODES.watch(&params, &version, shape);
                async move {
                    let call = &call;
                    cluster
                        .transport
                        .retrying(
                            call,
                            |attempt| async move { Ok((Instant::now(), attempt.open(call).await?, attempt)) },
                        )
                        .await
                }
            };
            let opening = cluster.shapes.read(NODES.to_string(), Shape::Metadata, open, |_| false);
            // A long Retry-After or a login can keep it from being sent at all.
            let not_sent =
                || cluster.transport.error(call, Cause::InDoubt("it has had to wait too long to go on".into()));
            let (sent, body, attempt) =
                tokio::time::timeout(timeout.saturating_add(LONGEST_WAIT), opening).await.map_err(|_| not_sent())??;
            self.emit(NodeEvent::Opened);

            tokio::select! {
                read = attempt.within(length + timeout.min(LATENESS_ALLOWED), call, self.read(body)) => match read {
                    // Some gateways cut every long request. The next one replays whatever this one missed.
                    Err(error) if matches!(error.cause, Cause::Disconnected(_)) && sent.elapsed() >= CATCH_UP => {
                        log::debug!("{error} (resuming)");
                        continue;
                    }
                    read => read?,
                },
                () = catch_up.notified(), if !catching_up => {
                    catching_up = true;
                    continue;
                }
            }
            if sent.elapsed() < CATCH_UP / 2 {
                if self.version == version {
                    return Err(attempt.error(call, Cause::BadReply("the watch closed at once, with no event".into())));
                }
                sleep_until(sent + CATCH_UP).await;
            } else if std::mem::take(&mut catching_up) {
                self.emit(NodeEvent::CaughtUp(Instant::now().min(sent + length).into_std()));
            }
        }
    }

    async fn read(&mut self, body: Body) -> Result<(), Cause> {
        let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
        let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_EVENT));
        while let Some(line) = lines.next().await {
            let line = line.map_err(|error| match error {
                LinesCodecError::Io(error) => Cause::disconnected(&error),
                LinesCodecError::MaxLineLengthExceeded => Cause::BadReply(format!("{OVER_LIMIT} 16 MiB for an event")),
            })?;
            let (event, node): (fn(Node) -> NodeEvent, WireNode) =
                match serde_json::from_str(&line).map_err(not_json)? {
                    WatchEvent::Added(node) => (NodeEvent::Added, node),
                    WatchEvent::Modified(node) => (NodeEvent::Modified, node),
                    WatchEvent::Deleted(node) => (NodeEvent::Deleted, node),
                    WatchEvent::Bookmark(bookmark) => {
                        self.version = bookmark.metadata.resource_version;
                        continue;
                    }
                    WatchEvent::Error(status) => {
                        let code = StatusCode::from_u16(status.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
                        return Err(Cause::Refused { code, status: Some(status), retry_after: None });
                    }
                };
            if node.metadata.resource_version.is_empty() {
                return Err(Cause::BadReply("an event has no resourceVersion to go on from".into()));
            }
            self.version.clone_from(&node.metadata.resource_version);
            self.emit(event(node.into()));
        }
        Ok(())
    }
}
