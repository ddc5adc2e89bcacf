//! One request of the Node watch.
//!
//! kube-runtime's watcher is not used: it spins on an empty reply, retries an expired version for ever, and hides
//! what vanished during a re-list. Here any trouble that may hide a change is an error.

use std::{io, time::Duration};

use futures::{StreamExt, TryStreamExt};
use http::StatusCode;
use http_body_util::BodyExt;
use kube::{
    api::{WatchEvent, WatchParams},
    client::Body,
};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::{
    codec::{FramedRead, LinesCodec, LinesCodecError},
    io::StreamReader,
};

use super::{cluster::Cluster, collection::NODES, nodes::WireNode, shapes::Shape};
use crate::{
    orphan::Node,
    transport::{ApiError, Cause, OVER_LIMIT, not_json},
};

/// The server sends a bookmark about 2 s before it ends a request, and none in a shorter request than this.
pub const SHORT_REQUEST: Duration = Duration::from_secs(3);
/// The server is asked to end each request this soon, so that a silent connection stands out.
pub const LONG_REQUEST: Duration = Duration::from_secs(30);
const LATENESS_ALLOWED: Duration = Duration::from_secs(5);
pub const LONGEST_SILENCE: Duration = LONG_REQUEST.saturating_add(LATENESS_ALLOWED);
/// A long `Retry-After` or a login can keep a request from being sent. It may wait this long beyond its timeout.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const LEAST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_EVENT: usize = 16 << 20;

pub enum Message {
    Opened,
    Written(Node, u64),
    Deleted(Node, u64),
    /// No Node has changed up to this version.
    Bookmark(u64),
}

/// Passes on every change after `version`, until the server ends the request after `length`.
pub async fn request(
    cluster: &Cluster,
    version: u64,
    shape: Shape,
    length: Duration,
    receive: impl Fn(Message),
) -> Result<(), ApiError> {
    let transport = &cluster.transport;
    let patience = cluster.transport.session().request_timeout;
    let length = length.min(patience.saturating_mul(2)).max(SHORT_REQUEST);
    let params = WatchParams::default().timeout(length.as_secs() as u32);
    let call_in = |shape| NODES.watch(&params, &version.to_string(), shape);
    let open = |shape| async move {
        let call = &call_in(shape);
        transport
            .retrying(call, |attempt| async move { Ok((Instant::now(), attempt.open(call).await?, attempt)) })
            .await
    };
    let call = &call_in(shape);
    let (sent, body, attempt) = timeout(patience.saturating_add(LONGEST_WAIT), shape.or_plainer(open, |_| false))
        .await
        .map_err(|_| transport.error(call, Cause::InDoubt("it was paused for too long to be resumed".into())))??;
    receive(Message::Opened);

    match attempt.within(length + patience.min(LATENESS_ALLOWED), call, read(body, receive)).await {
        // Some gateways cut every long request. The next one replays whatever this one missed.
        Err(error) if matches!(error.cause, Cause::Disconnected(_)) && sent.elapsed() >= LEAST_INTERVAL => {
            log::debug!("{error} (resuming)");
        }
        Err(error) => return Err(error),
        Ok(0) if sent.elapsed() < LEAST_INTERVAL / 2 => {
            return Err(attempt.error(call, Cause::BadReply("the watch closed at once, with no event".into())));
        }
        Ok(_) => sleep_until(sent + LEAST_INTERVAL).await,
    }
    Ok(())
}

/// Returns how many messages there were.
async fn read(body: Body, receive: impl Fn(Message)) -> Result<usize, Cause> {
    let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_EVENT));
    let mut messages = 0;
    while let Some(line) = lines.next().await {
        let line = line.map_err(|error| match error {
            LinesCodecError::Io(error) => Cause::disconnected(&error),
            LinesCodecError::MaxLineLengthExceeded => Cause::BadReply(format!("{OVER_LIMIT} 16 MiB for an event")),
        })?;
        let message = match serde_json::from_str::<WatchEvent<WireNode>>(&line).map_err(not_json)? {
            WatchEvent::Added(node) | WatchEvent::Modified(node) => {
                node.version().map(|version| Message::Written(node.into(), version))
            }
            WatchEvent::Deleted(node) => node.version().map(|version| Message::Deleted(node.into(), version)),
            WatchEvent::Bookmark(bookmark) => bookmark.metadata.resource_version.parse().ok().map(Message::Bookmark),
            WatchEvent::Error(status) => {
                let code = StatusCode::from_u16(status.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
                return Err(Cause::Refused { code, status: Some(status), retry_after: None });
            }
        };
        receive(message.ok_or(Cause::BadReply("an event has no resourceVersion to go on from".into()))?);
        messages += 1;
    }
    Ok(messages)
}
