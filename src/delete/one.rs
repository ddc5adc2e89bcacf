//! Deletes one object: asks for its Node, and then deletes on condition that the object is unchanged.

use std::{
    pin::pin,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use http::StatusCode;
use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    absence::{Absence, NodeCheck, check_nodes},
    freshness::{EVIDENCE_LASTS, Freshness, QUESTION_LASTS},
};
use crate::{
    api::{Cluster, Collection, Exactly},
    orphan::{Orphan, Outcome},
    stop::Stop,
    transport::{ApiError, Attempt, Call, Cause, Verb},
};

const TIMEOUTS_TOLERATED: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DryRun {
    Client,
    Server,
    None,
}

/// What the deletes of one batch share.
pub struct Shared<'a> {
    pub cluster: &'a Cluster,
    pub dry_run: DryRun,
    pub stop: &'a Stop,
    /// Whether what fails is tried again in a later batch. A single batch can hurry through refusals.
    pub is_repeated: bool,
}

pub struct Delete {
    pub orphan: Orphan,
    /// How many tries got their answer and still came too late.
    late: usize,
    timeouts: usize,
    /// How many DELETEs were sent that may have taken effect unseen.
    unanswered: AtomicU32,
    last_error: Mutex<Option<Box<ApiError>>>,
}

pub enum Ending {
    Done(Outcome),
    /// The server was too slow to answer. It is worth another try.
    Slow,
    /// The DELETE could not leave soon enough after its answer. It is worth another try with fewer in flight.
    HeldBack,
    /// The evidence has expired.
    Stale,
    /// It has failed, or was told to stop.
    Abandoned,
}

impl Delete {
    pub fn new(orphan: Orphan) -> Self {
        Delete { orphan, late: 0, timeouts: 0, unanswered: 0.into(), last_error: Mutex::default() }
    }

    pub fn renewed(self, orphan: Orphan) -> Self {
        Delete { orphan, ..self }
    }

    pub async fn run(&mut self, shared: &Shared<'_>) -> Ending {
        if self.is_stale() {
            return Ending::Stale;
        }
        let error = match self.retrying(shared).await {
            Some(Ok(outcome)) => return Ending::Done(outcome),
            Some(Err(error)) => error,
            None => {
                // What was still being retried has not failed, and counts as not attempted.
                self.last_error.get_mut().take_if(|error| error.was_turned_away());
                return Ending::Abandoned;
            }
        };
        let has_tries_left = self.late + 1 < QUESTION_LASTS.len();
        let is_patient = shared.cluster.transport.is_patient();
        match error.cause {
            Cause::HeldBack | Cause::TooLate if shared.stop.is_requested() => Ending::Abandoned,
            Cause::HeldBack | Cause::TooLate if self.is_stale() => Ending::Stale,
            Cause::HeldBack => {
                self.late += usize::from(has_tries_left);
                Ending::HeldBack
            }
            Cause::TooLate if has_tries_left => {
                self.late += 1;
                Ending::Slow
            }
            Cause::TimedOut(_) if self.timeouts < TIMEOUTS_TOLERATED && is_patient => {
                self.timeouts += 1;
                Ending::Slow
            }
            Cause::GivenUp => Ending::Abandoned,
            _ => {
                if shared.is_repeated {
                    shared.cluster.transport.slow_down(&self.purpose());
                }
                *self.last_error.get_mut() = Some(error.into());
                Ending::Abandoned
            }
        }
    }

    /// What to report after the last `ending`, or `None` if nothing failed and the object was certainly left alone.
    pub fn outcome(&self, ending: Ending) -> Option<Outcome> {
        let may_have_happened = self.unanswered.load(Relaxed) > 0;
        let last_error = self.last_error.lock().take();
        let stops_all =
            |error: &ApiError| error.is_lack_of_permission() || matches!(error.cause, Cause::NodesRefused(_));
        let lacks_permission = last_error.as_deref().is_some_and(stops_all);
        let (verb, cause) = match (ending, last_error) {
            (Ending::Done(Outcome::NodeReturned { sign }), _) if may_have_happened => (Verb::Delete, sign),
            (Ending::Done(Outcome::Changed), _) if may_have_happened => (Verb::Delete, "it has changed".into()),
            (Ending::Done(outcome), _) => return Some(outcome),
            (_, Some(error)) => (error.verb, error.to_string()),
            (_, None) if may_have_happened => (Verb::Delete, "interrupted".into()),
            (_, None) => return None,
        };
        let doubt = "; a DELETE got no clear answer, so check whether the object still exists";
        let cause = if may_have_happened { cause + doubt } else { cause };
        Some(Outcome::Failed { operation: verb.to_string(), cause, may_have_happened, lacks_permission })
    }

    fn purpose(&self) -> Call {
        Call::purpose(Verb::Delete, Collection::holding(self.orphan.object()).to_string())
    }

    fn is_stale(&self) -> bool {
        !self.orphan.as_of().is_within(EVIDENCE_LASTS)
    }

    /// Returns `None` if it was stopped.
    async fn retrying(&self, shared: &Shared<'_>) -> Option<Result<Outcome, ApiError>> {
        let call = &self.purpose();
        let mut work = pin!(shared.cluster.transport.retrying(call, |attempt| async move {
            let outcome = match check_nodes(shared.cluster, &attempt, &self.orphan).await {
                Ok(NodeCheck::Present(node)) => Ok(Outcome::node_returned(node)),
                Ok(NodeCheck::Absent(_)) if shared.dry_run == DryRun::Client => Ok(Outcome::WouldDelete),
                Ok(NodeCheck::Absent(absence)) => self.send(shared, &attempt, absence).await,
                Err(error) => Err(error),
            };
            if let Some(error) = outcome.as_ref().err().filter(|error| error.is_strain()) {
                *self.last_error.lock() = Some(error.clone().into());
            }
            outcome
        }));
        match shared.stop.cancels(&mut work).await {
            // A DELETE that has left is waited for, so that the account of it is true.
            None if self.unanswered.load(Relaxed) > 0 => shared.stop.until_overdue(work).await,
            result => result,
        }
    }

    async fn send(
        &self,
        shared: &Shared<'_>,
        attempt: &Attempt<'_>,
        absence: Absence<'_>,
    ) -> Result<Outcome, ApiError> {
        let object = absence.orphan().object();
        let call = delete_call(&absence, shared.dry_run);
        let freshness = Freshness {
            evidence: absence.orphan().as_of(),
            asked: absence.asked(),
            answered: absence.answered(),
            late: self.late,
        };
        let gated = freshness.gate(call.clone(), shared.stop).map_err(|cause| attempt.error(&call, cause))?;

        let for_real = u32::from(shared.dry_run == DryRun::None);
        self.unanswered.fetch_add(for_real, Relaxed);
        let reply = gated.send::<Reply>(attempt).await;
        let never_left = gated.close();
        let is_answered = reply.as_ref().err().is_none_or(ApiError::was_turned_away);
        if never_left || is_answered {
            self.unanswered.fetch_sub(for_real, Relaxed);
        }
        match reply {
            Ok(_) if shared.dry_run != DryRun::None => Ok(Outcome::WouldDelete),
            Ok(reply) if reply.metadata.finalizers.is_empty() => Ok(Outcome::Deleted),
            Ok(reply) => Ok(Outcome::Finalizing { finalizers: reply.metadata.finalizers.join(", ") }),
            Err(error) if error.is_absence_of(&object.name) => Ok(Outcome::AlreadyGone),
            Err(error) if error.is_servers(StatusCode::CONFLICT) => Ok(Outcome::Changed),
            Err(error) => Err(error),
        }
    }
}

fn delete_call(absence: &Absence<'_>, dry_run: DryRun) -> Call {
    let object = absence.orphan().object();
    let exactly = Exactly { name: &object.name, uid: &object.uid, version: &object.resource_version };
    Collection::holding(object).delete(exactly, None, dry_run != DryRun::None)
}

/// The server answers with a Status, or with the object if that is still there or its API returns what it removed.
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
