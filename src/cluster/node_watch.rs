//! Follows Nodes as they come and go.
//!
//! kube-runtime's watcher is not used: it spins on an empty reply, retries an expired version
//! for ever, and hides what vanished during a re-list. Here any trouble ends the watch, and the
//! caller sweeps.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt};
use http::StatusCode;
use http_body_util::BodyExt;
use kube::{client::Body, core::Status};
use serde::Deserialize;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
    task::AbortOnDropHandle,
};

use super::{
    api::Api,
    body::not_json,
    call::NODES,
    error::{ApiError, Cause},
};

/// The server is asked to end each request this soon, so that a silent connection stands out.
const LONGEST_REQUEST: Duration = Duration::from_secs(30);
const SHORTEST_REQUEST: Duration = Duration::from_secs(1);
const LATENESS_ALLOWED: Duration = Duration::from_secs(5);
const LONGEST_EVENT: usize = 16 << 20;

pub enum NodeEvent {
    Opened,
    Added(Box<str>),
    Deleted(Box<str>),
    /// The last event. Changes may be missed from here on.
    Lost(ApiError),
}

/// Reads on a task of its own, because the server drops a client that falls behind.
pub struct NodeWatch {
    pub events: mpsc::UnboundedReceiver<NodeEvent>,
    _task: AbortOnDropHandle<()>,
}

impl NodeWatch {
    pub fn start(api: Arc<Api>, version: String) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let task = tokio::spawn(async move {
            let mut follower = Follower { version, sender };
            let Err(error) = follower.follow(&api).await;
            follower.emit(NodeEvent::Lost(error));
        });
        NodeWatch { events, _task: AbortOnDropHandle::new(task) }
    }
}

struct Follower {
    version: String,
    sender: mpsc::UnboundedSender<NodeEvent>,
}

impl Follower {
    fn emit(&self, event: NodeEvent) {
        // The receiver only goes together with this task.
        let _ = self.sender.send(event);
    }

    async fn follow(&mut self, api: &Api) -> Result<Infallible, ApiError> {
        let timeout = api.session.request_timeout;
        let length = timeout.saturating_mul(2).clamp(2 * SHORTEST_REQUEST, LONGEST_REQUEST);
        loop {
            let call = &NODES
                .watch()
                .with("resourceVersion", Some(&self.version))
                .with("allowWatchBookmarks", Some(true))
                .with("timeoutSeconds", Some(length.as_secs()));
            let (attempt, body) = api
                .retrying(call, |attempt| async move {
                    let body = attempt.within(timeout, call, attempt.send(call)).await?;
                    Ok((attempt, body))
                })
                .await?;
            self.emit(NodeEvent::Opened);

            let (opened, version) = (Instant::now(), self.version.clone());
            attempt.within(length + timeout.min(LATENESS_ALLOWED), call, self.read(body)).await?;
            if opened.elapsed() < SHORTEST_REQUEST && self.version == version {
                return Err(api.error(call, Cause::BadReply("the watch closed at once, with no event".into())));
            }
            sleep_until(opened + SHORTEST_REQUEST).await;
        }
    }

    async fn read(&mut self, body: Body) -> Result<(), Cause> {
        let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
        let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_EVENT));
        while let Some(line) = lines.next().await {
            let node =
                match serde_json::from_str(&line.map_err(|error| Cause::disconnected(&error))?).map_err(not_json)? {
                    Event::Error(status) => {
                        let code = StatusCode::from_u16(status.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
                        return Err(Cause::Refused { code, status: Some(status), retry_after: None });
                    }
                    Event::Added(node) => {
                        self.emit(NodeEvent::Added(node.metadata.name.clone()));
                        node
                    }
                    Event::Deleted(node) => {
                        self.emit(NodeEvent::Deleted(node.metadata.name.clone()));
                        node
                    }
                    Event::Modified(node) | Event::Bookmark(node) => node,
                };
            self.version = node.metadata.resource_version;
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
enum Event {
    Added(Node),
    Modified(Node),
    Deleted(Node),
    Bookmark(Node),
    Error(Box<Status>),
}

#[derive(Deserialize)]
struct Node {
    metadata: NodeMetadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeMetadata {
    /// A bookmark has none.
    #[serde(default)]
    name: Box<str>,
    resource_version: String,
}
