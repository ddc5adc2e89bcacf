//! Keeps a copy of the Nodes as they come and go, and proves on demand that the copy is current.
//!
//! A watch is served from the API server's cache, which can lag behind its storage, so a quiet watch proves nothing.
//! The proof is that the watch has passed the version that storage had reached when the question was put.
//!
//! Where no Node changes, only a *bookmark* moves the watch on: an event that says how far the cache has come. The
//! cache of an older server learns of no writes but those to Nodes, so it reports no such progress. There, a fresh
//! list that agrees with the copy is the proof.

use std::{collections::BTreeSet, convert::Infallible, future::pending, sync::Arc, time::Duration};

use tokio::{
    sync::{Notify, watch},
    time::sleep,
};

use super::{
    cluster::Cluster,
    node_storage::{are_as_they_were, current_version, parse_version},
    node_stream::{LONG_REQUEST, Message, SHORT_REQUEST, request},
    nodes::{list_nodes, nodes_in_doubt},
    shapes::Shape,
};
use crate::{
    clock::{Dated, Moment},
    orphan::{Node, Nodes},
    transport::ApiError,
};

/// A new request of the watch has this long to tell what a silent connection had missed, before a list is tried.
const REPLAY: Duration = Duration::from_secs(1);
/// A proof that takes longer than this is overdue.
const USUAL_PROOF: Duration = Duration::from_secs(6);

#[derive(Debug)]
pub enum NodeEvent {
    Opened,
    /// A Node has come, gone or changed its hostname.
    Changed {
        before: Option<Node>,
        after: Option<Node>,
    },
    /// A proof that the copy is current is overdue.
    Behind,
    /// Changes may be missed from here on, until the Nodes are listed again.
    Lost(ApiError),
}

pub struct NodeWatch {
    cluster: Arc<Cluster>,
    state: watch::Sender<Followed>,
    wants_bookmark: Notify,
    /// Receives each event before anybody can see its effect on the copy.
    report: Box<dyn Fn(NodeEvent) + Send + Sync>,
}

struct Followed {
    nodes: Dated<Arc<Nodes>>,
    /// The copy has every change up to this version. It is `None` while the watch is lost.
    version: Option<u64>,
    /// Whether a bookmark has ever moved the watch on. From then on, silence means that the cache lags.
    has_reported_progress: bool,
    /// The shape in which the last list got through.
    shape: Shape,
    /// While a list is under way, the Nodes whose changes that list may be too old to have.
    changed: Option<BTreeSet<Arc<str>>>,
}

impl NodeWatch {
    pub fn new(cluster: Arc<Cluster>, report: impl Fn(NodeEvent) + Send + Sync + 'static) -> Self {
        let nodes = Dated { value: Arc::default(), as_of: Moment::now() };
        let state =
            Followed { nodes, version: None, has_reported_progress: false, shape: Shape::Metadata, changed: None };
        NodeWatch { cluster, state: watch::Sender::new(state), wants_bookmark: Notify::new(), report: Box::new(report) }
    }

    /// Follows the Nodes from each list on. It needs a task of its own, since the server drops a slow reader.
    pub async fn run(&self) -> Infallible {
        let mut length = LONG_REQUEST;
        loop {
            let Some(version) = self.version_when(|version| version.is_some()).await else { continue };
            let shape = self.state.borrow().shape;
            length = tokio::select! {
                biased;
                _ = self.version_when(|version| version.is_none()) => LONG_REQUEST,
                () = self.wants_bookmark.notified() => SHORT_REQUEST,
                ended = request(&self.cluster, version, shape, length, |message| self.receive(message)) => {
                    ended.unwrap_or_else(|error| self.lose(error));
                    LONG_REQUEST
                }
            };
        }
    }

    /// Lists the Nodes, corrects the copy by them, and starts the watch if it is not running.
    pub async fn relist(&self) -> Result<Dated<Arc<Nodes>>, ApiError> {
        self.state.send_modify(|state| state.changed = Some(BTreeSet::new()));
        let listed = list_nodes(&self.cluster, Shape::Metadata).await?;
        let version = parse_version(&self.cluster, &listed.version)?;
        self.state.send_modify(|state| {
            let old = std::mem::replace(&mut state.nodes, listed.nodes.clone()).value;
            for name in state.changed.take().into_iter().flatten().filter(|_| state.version.is_some()) {
                Arc::make_mut(&mut state.nodes.value).set(&name, old.get(&name).cloned());
            }
            let new = &state.nodes.value;
            for name in old.names().chain(new.names().filter(|name| old.count() > 0 && !old.contains(name))) {
                self.report_change(old.get(name), new.get(name));
            }
            state.version = state.version.or(Some(version));
            state.shape = listed.shape;
        });
        Ok(listed.nodes)
    }

    /// The copy as it stands, dated by its last list, since nothing later is proven.
    pub fn last_seen(&self) -> Dated<Arc<Nodes>> {
        self.state.borrow().nodes.clone()
    }

    /// Waits until the copy is proven to miss no change that was made before this call.
    pub async fn current(&self) -> Result<Dated<Arc<Nodes>>, ApiError> {
        let as_of = Moment::now();
        let heard = self.state.borrow().version;
        let stored = current_version(&self.cluster).await?;
        if heard > Some(stored) {
            self.lose(nodes_in_doubt(&self.cluster, "their version has gone back, as after etcd is restored"));
        }
        tokio::select! {
            biased;
            _ = self.version_when(|version| version.is_none_or(|version| version >= stored)) => {}
            compared = self.compare_with_a_list() => compared?,
            never = self.ask_for_bookmarks() => match never {},
            never = self.report_when_overdue() => match never {},
        }
        if self.state.borrow().version.is_none() {
            return Err(nodes_in_doubt(&self.cluster, "the watch of them was lost"));
        }
        Ok(Dated { as_of, ..self.last_seen() })
    }

    /// Ends once a list agrees with the copy, or else loses the watch. On a server that reports progress it waits for
    /// ever.
    async fn compare_with_a_list(&self) -> Result<(), ApiError> {
        let mut outdated = None;
        for pause in [REPLAY, SHORT_REQUEST] {
            sleep(pause).await;
            self.wait_if_progress_is_reported().await;
            let version = self.state.borrow().version.unwrap_or_default();
            // The Node that the first list showed may have gone again, so a second list would hide the change.
            if outdated == Some(version) {
                break;
            }
            let count = self.state.borrow().nodes.value.count();
            let agrees = are_as_they_were(&self.cluster, version, count).await?;
            self.wait_if_progress_is_reported().await;
            if agrees {
                return Ok(());
            }
            outdated = Some(version);
        }
        self.lose(nodes_in_doubt(&self.cluster, "the watch of them has missed a change"));
        Ok(())
    }

    async fn wait_if_progress_is_reported(&self) {
        if self.state.borrow().has_reported_progress {
            pending().await
        }
    }

    /// The server sends a bookmark just before a request ends, so a short request brings one soon.
    async fn ask_for_bookmarks(&self) -> Infallible {
        let mut pause = SHORT_REQUEST;
        loop {
            self.wants_bookmark.notify_one();
            sleep(pause).await;
            pause = (pause * 2).min(LONG_REQUEST);
        }
    }

    async fn report_when_overdue(&self) -> Infallible {
        sleep(USUAL_PROOF).await;
        (self.report)(NodeEvent::Behind);
        pending().await
    }

    async fn version_when(&self, is_reached: impl Fn(Option<u64>) -> bool) -> Option<u64> {
        self.state.subscribe().wait_for(|state| is_reached(state.version)).await.ok()?.version
    }

    fn receive(&self, message: Message) {
        let (change, version) = match message {
            Message::Opened => return (self.report)(NodeEvent::Opened),
            Message::Written(node, version) => (Some((node.name.clone(), Some(node))), version),
            Message::Deleted(node, version) => (Some((node.name, None)), version),
            Message::Bookmark(version) => (None, version),
        };
        self.state.send_modify(|state| {
            if let Some((name, node)) = change {
                if let Some(changed) = &mut state.changed {
                    changed.insert(name.clone());
                }
                if self.report_change(state.nodes.value.get(&name), node.as_ref()) {
                    Arc::make_mut(&mut state.nodes.value).set(&name, node);
                }
            } else if state.version.is_some_and(|heard| version > heard) {
                state.has_reported_progress = true;
            }
            state.version = state.version.map(|heard| heard.max(version));
        });
    }

    /// Returns whether the two differ.
    fn report_change(&self, before: Option<&Node>, after: Option<&Node>) -> bool {
        if before != after {
            (self.report)(NodeEvent::Changed { before: before.cloned(), after: after.cloned() });
        }
        before != after
    }

    fn lose(&self, error: ApiError) {
        (self.report)(NodeEvent::Lost(error));
        self.state.send_modify(|state| (state.version, state.changed) = (None, None));
    }
}
