//! The one path by which an object is deleted: ask for its Node, then delete on condition that it is unchanged.

use std::{
    future::pending,
    pin::pin,
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    time::{Duration, SystemTime},
};

use http::StatusCode;
use kube::api::{DeleteParams, Preconditions};
use serde::{Deserialize, de::IgnoredAny};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    collection::{Collection, NODES},
    handle::Cluster,
    list::get_once,
    shapes::Shape,
};
use crate::{
    connect::Gate,
    orphan::{Orphan, Outcome},
    stop::Stop,
    transport::{ApiError, Attempt, Call, Cause, Verb},
};

/// How old a Node's absence may be when the DELETE is sent. An older one is asked for again: the process may have
/// been suspended, or a connection slow to open, while the Node came back. It grows for a server that is just slow.
const FRESH_FOR: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(10)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DryRun {
    Client,
    Server,
    None,
}

pub struct Delete<'a> {
    cluster: &'a Cluster,
    orphan: &'a Orphan,
    dry_run: DryRun,
    stop: &'a Stop,
    call: Call,
    has_begun: AtomicBool,
    /// How many DELETEs were sent that may have taken effect unseen.
    unanswered: AtomicU32,
}

pub struct Ending {
    pub outcome: Outcome,
    /// Whether it failed through the server's fault.
    pub strained: bool,
}

impl<'a> Delete<'a> {
    pub fn new(cluster: &'a Cluster, orphan: &'a Orphan, dry_run: DryRun, stop: &'a Stop) -> Self {
        let object = orphan.object();
        let (uid, resource_version) = (Some(object.uid.to_string()), Some(object.resource_version.to_string()));
        // No propagation policy, since one would make the server strip the finalizers of the others.
        let params = DeleteParams {
            dry_run: dry_run != DryRun::None,
            preconditions: Some(Preconditions { uid, resource_version }),
            ..DeleteParams::default()
        };
        let call = Collection::holding(object).delete(&object.name, &params);
        Delete { cluster, orphan, dry_run, stop, call, has_begun: false.into(), unanswered: 0.into() }
    }

    /// `None` when it was stopped, or `closed` before its turn came, and the object was certainly left alone.
    pub async fn run(&self, closed: &CancellationToken) -> Option<Ending> {
        // A retry starts again with the Node, which may have come back while the DELETE was throttled.
        let mut work = pin!(self.cluster.transport.retrying(&self.call, |attempt| self.attempt(attempt)));
        let turned_back = async {
            closed.cancelled().await;
            if self.has_begun.load(Relaxed) {
                pending().await
            }
        };
        let mut result = tokio::select! {
            biased;
            () = self.stop.requested() => None,
            () = turned_back => None,
            result = &mut work => Some(result),
        };
        if result.is_none() && self.unanswered.load(Relaxed) > 0 {
            result = self.stop.until_overdue(work).await;
        }

        let strained = matches!(&result, Some(Err(error)) if error.is_strain());
        let may_have_happened = self.unanswered.load(Relaxed) > 0;
        let failed = |verb: Verb, cause: String| Outcome::Failed { operation: verb.name(), cause, may_have_happened };
        let unsure = |verb: Verb, why: &str| {
            failed(verb, format!("{why}; a DELETE got no clear answer, so check whether the object still exists"))
        };
        let outcome = match (result.and_then(Result::transpose), may_have_happened) {
            (None, false) => return None,
            (None, true) => unsure(Verb::Delete, "interrupted"),
            (Some(Ok(Outcome::NodeReturned)), true) => unsure(Verb::Delete, "its Node exists again"),
            (Some(Ok(Outcome::Changed)), true) => unsure(Verb::Delete, "it has changed"),
            (Some(Ok(outcome)), _) => outcome,
            (Some(Err(error)), true) => unsure(error.verb, &error.to_string()),
            (Some(Err(error)), false) => failed(error.verb, error.to_string()),
        };
        Some(Ending { outcome, strained })
    }

    /// `None` when it was stopped.
    async fn attempt(&self, attempt: Attempt<'_>) -> Result<Option<Outcome>, ApiError> {
        self.has_begun.store(true, Relaxed);
        for allowance in FRESH_FOR {
            // By both clocks: the monotonic one stops while a laptop sleeps, and the other can be set back.
            let asked = (Instant::now(), SystemTime::now());
            let is_fresh = move || asked.0.elapsed() < allowance && asked.1.elapsed().is_ok_and(|age| age < allowance);
            if self.node_exists(&attempt).await? {
                return Ok(Some(Outcome::NodeReturned));
            }
            if self.dry_run == DryRun::Client {
                return Ok(Some(Outcome::WouldDelete));
            }
            let stop = self.stop.clone();
            let outcome = self.send_if(&attempt, Gate::new(move || is_fresh() && !stop.is_requested())).await?;
            if outcome.is_some() || self.stop.is_requested() {
                return Ok(outcome);
            }
        }
        let why = "the server's answers come too late to act on; try again when it is less busy";
        Err(attempt.error(&NODES.get(self.orphan.node(), Shape::Metadata), Cause::InDoubt(why.into())))
    }

    /// A Node that owns the object counts too.
    async fn node_exists(&self, attempt: &Attempt<'_>) -> Result<bool, ApiError> {
        let node = self.orphan.node();
        let mut names: Vec<&str> = self.orphan.object().owner_nodes().filter(|owner| *owner != node).collect();
        names.push(node);
        for name in names {
            if get_once::<IgnoredAny>(self.cluster, attempt, NODES, name, Shape::Metadata).await?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn send_if(&self, attempt: &Attempt<'_>, gate: Gate) -> Result<Option<Outcome>, ApiError> {
        let for_real = u32::from(self.dry_run == DryRun::None);
        self.unanswered.fetch_add(for_real, Relaxed);
        let reply = attempt.fetch_if::<Reply>(&self.call, gate).await;
        if reply.as_ref().err().is_none_or(ApiError::was_turned_away) {
            self.unanswered.fetch_sub(for_real, Relaxed);
        }
        Ok(Some(match reply {
            Ok(None) => return Ok(None),
            Ok(Some(_)) if self.dry_run != DryRun::None => Outcome::WouldDelete,
            Ok(Some(reply)) if reply.metadata.finalizers.is_empty() => Outcome::Deleted,
            Ok(Some(reply)) => Outcome::Finalizing { finalizers: reply.metadata.finalizers.join(", ") },
            Err(error) if error.is_absence_of(&self.orphan.object().name) => Outcome::AlreadyGone,
            Err(error) if error.is_servers(StatusCode::CONFLICT) => Outcome::Changed,
            Err(error) => return Err(error),
        }))
    }
}

/// A Status, or the object if it is still there or its API returns what it removed.
#[derive(Deserialize)]
struct Reply {
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(default)]
    metadata: Remains,
}

#[derive(Default, Deserialize)]
struct Remains {
    #[serde(default)]
    finalizers: Vec<String>,
}
