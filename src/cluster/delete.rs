//! The one path by which anything is deleted.

use std::{
    cell::Cell,
    collections::BTreeMap,
    future::pending,
    pin::pin,
    time::{Duration, SystemTime},
};

use http::StatusCode;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{json, value::RawValue};

use super::{
    api::{Api, Attempt},
    call::{Call, Collection, NODES, Shape},
    error::{ApiError, Cause},
};
use crate::{
    orphan::{Object, Orphan, Outcome},
    shutdown::Shutdown,
};

const FRESH_FOR: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(10)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DryRun {
    Client,
    Server,
    None,
}

/// An orphan in full, as the server has it now.
pub enum Snapshot {
    /// Its top-level fields, unparsed.
    AsScanned(BTreeMap<String, Box<RawValue>>),
    /// It is gone or has changed, and is not to be deleted.
    Overtaken(Outcome),
}

impl Api {
    /// `None` when `shutdown` came first and the object was certainly left alone.
    pub async fn delete(&self, orphan: Orphan<'_>, dry_run: DryRun, shutdown: &Shutdown) -> Option<Outcome> {
        let call = &delete_call(orphan.object(), dry_run);
        // How many DELETEs were sent that may have taken effect unseen.
        let unanswered = &Cell::new(0_u32);

        // A retry starts again here: the Node may have come back while the DELETE was throttled.
        let mut work = pin!(self.retrying(call, |attempt| async move {
            if node_exists_now(&attempt, orphan.node()).await? {
                return Ok(Outcome::NodeReturned);
            }
            if dry_run == DryRun::Client {
                return Ok(Outcome::WouldDelete);
            }
            if shutdown.is_requested() {
                return pending().await;
            }
            unanswered.update(|count| count + u32::from(dry_run == DryRun::None));
            let result = send(&attempt, call, orphan.object(), dry_run).await;
            if result.as_ref().err().is_none_or(was_turned_away) {
                unanswered.update(|count| count.saturating_sub(1));
            }
            result
        }));

        let result = tokio::select! {
            biased;
            () = shutdown.requested() => None,
            result = &mut work => Some(result),
        };
        let result = match result {
            None if unanswered.get() > 0 => tokio::select! {
                () = shutdown.overdue() => None,
                result = work => Some(result),
            },
            result => result,
        };

        let unsure = |operation: &'static str, why: &str| Outcome::Failed {
            operation,
            cause: format!("{why}; a DELETE got no clear answer, so check whether the object still exists"),
        };
        match (result, unanswered.get() > 0) {
            (None, false) => None,
            (None, true) => Some(unsure("delete", "interrupted")),
            (Some(Ok(Outcome::NodeReturned)), true) => Some(unsure("delete", "its Node exists again")),
            (Some(Ok(Outcome::Changed)), true) => Some(unsure("delete", "it has changed")),
            (Some(Ok(outcome)), _) => Some(outcome),
            (Some(Err(error)), true) => Some(unsure(error.verb, &error.to_string())),
            (Some(Err(error)), false) => Some(Outcome::Failed { operation: error.verb, cause: error.to_string() }),
        }
    }

    pub async fn snapshot(&self, orphan: Orphan<'_>) -> Result<Snapshot, ApiError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity<'a> {
            uid: &'a str,
            resource_version: &'a str,
        }

        let object = orphan.object();
        let fields: Option<BTreeMap<String, Box<RawValue>>> =
            self.named(Collection::holding(object), &object.name, Shape::Whole).await?;
        let Some(fields) = fields else { return Ok(Snapshot::Overtaken(Outcome::AlreadyGone)) };
        let identity = fields.get("metadata").and_then(|raw| serde_json::from_str::<Identity<'_>>(raw.get()).ok());
        let same =
            identity.is_some_and(|now| *now.uid == *object.uid && *now.resource_version == *object.resource_version);
        Ok(if same { Snapshot::AsScanned(fields) } else { Snapshot::Overtaken(Outcome::Changed) })
    }
}

/// An absence that took long to reach us is asked for again. The process may have been suspended,
/// or blocked on a full pipe, while the Node came back. The allowance grows for a server that is just slow.
async fn node_exists_now(attempt: &Attempt<'_>, node: &str) -> Result<bool, ApiError> {
    for allowance in FRESH_FOR {
        // The wall clock, because the monotonic one stops while a laptop sleeps.
        let asked = SystemTime::now();
        if attempt.named::<IgnoredAny>(NODES, node, Shape::Metadata).await?.is_some() {
            return Ok(true);
        }
        if asked.elapsed().is_ok_and(|age| age < allowance) {
            return Ok(false);
        }
    }
    let too_old = Cause::BadReply("its answers come too late to act on; try again when it is less busy".into());
    Err(attempt.api.error(&NODES.get(node, Shape::Metadata), too_old))
}

/// Sets no propagation policy, since one would make the server strip the finalizers of the others.
fn delete_call(object: &Object, dry_run: DryRun) -> Call {
    let mut options = json!({
        "apiVersion": "v1",
        "kind": "DeleteOptions",
        "preconditions": {
            "uid": object.uid,
            "resourceVersion": object.resource_version,
        },
    });
    // In the body: when there is one, the server ignores `?dryRun=All` and deletes.
    if dry_run != DryRun::None {
        options["dryRun"] = json!(["All"]);
    }
    Collection::holding(object).delete(&object.name, options.to_string().into_bytes())
}

async fn send(attempt: &Attempt<'_>, call: &Call, object: &Object, dry_run: DryRun) -> Result<Outcome, ApiError> {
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

    match attempt.fetch::<Reply>(call).await {
        Ok(_) if dry_run != DryRun::None => Ok(Outcome::WouldDelete),
        Ok(reply) if reply.metadata.finalizers.is_empty() => Ok(Outcome::Deleted),
        Ok(reply) => Ok(Outcome::Finalizing { finalizers: reply.metadata.finalizers.join(", ") }),
        Err(error) if error.is_absence_of(Collection::holding(object), &object.name) => Ok(Outcome::AlreadyGone),
        Err(error) if error.is(StatusCode::CONFLICT) => Ok(Outcome::Changed),
        Err(error) => Err(error),
    }
}

/// After any other error the delete may still have happened.
fn was_turned_away(error: &ApiError) -> bool {
    error.code().is_some_and(|code| code.is_client_error()) || matches!(error.cause, Cause::Login(_))
}
