//! Asks the API server whether a Node exists, and takes only a sure "no" for an answer.
//!
//! A gateway that hides a Node leaves it out of lists, and refuses a GET of it in the very words of RBAC. A role such
//! as nfd-gc's, which may list Nodes but get none, meets the same refusal. Only for such a role is a list enough.

use std::sync::atomic::Ordering::Relaxed;

use http::StatusCode;
use serde::de::IgnoredAny;

use super::{cluster::Cluster, collection::NODES, get::list_by_name, rights::AccessReview};
use crate::{
    clock::Moment,
    task::join_some,
    transport::{ApiError, Attempt, Cause, Verb},
};

/// kube-apiserver allows this many requests at once on a connection, and a "not found" costs it little.
const GETS_AT_ONCE: usize = 100;

/// Whether one Node exists, and when that answer was read.
pub struct NodeLookup {
    pub exists: bool,
    pub answered: Moment,
}

/// `visible` is a Node that the user can see.
pub async fn look_up_node(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    name: &str,
    visible: Option<&str>,
) -> Result<NodeLookup, ApiError> {
    let reply = get(cluster, attempt, name).await?;
    if let Reply::Exists(exists) = reply {
        return Ok(NodeLookup { exists, answered: Moment::now() });
    }
    // A server that has just restarted refuses everything for a moment, so one sign comes before the list and one
    // after.
    require_refusal_of_visible(cluster, attempt, name, visible).await?;
    if reply == Reply::RefusedOtherwise {
        return Err(doubt(Cause::InDoubt, attempt, name, "not in the API server's words"));
    }
    let exists = list_by_name::<IgnoredAny>(attempt, NODES, name).await?.is_some();
    let answered = Moment::now();
    require_role_without_get(cluster, attempt, name).await?;
    Ok(NodeLookup { exists, answered })
}

/// Those of `names`, which a list of the Nodes has left out, of which the API server does not say "not found".
///
/// A refusal that the role meets for every Node shows nothing, and does not count.
pub async fn withheld_among<'a>(
    cluster: &Cluster,
    names: &[&'a str],
    visible: Option<&str>,
) -> Result<Vec<&'a str>, ApiError> {
    let mut gets = Vec::new();
    for &name in names {
        let ask = move |attempt| async move { get(cluster, &attempt, name).await };
        gets.push(async move { cluster.transport.retrying(&NODES.get(name), ask).await });
    }
    let mut withheld = Vec::new();
    let mut forbidden = Vec::new();
    for (&name, reply) in names.iter().zip(join_some(GETS_AT_ONCE, gets).await) {
        match reply {
            Ok(Reply::Exists(false)) => {}
            Ok(Reply::Exists(true) | Reply::RefusedOtherwise) => withheld.push(name),
            Ok(Reply::Forbidden) => forbidden.push(name),
            Err(error) if is_withheld(&error) => withheld.push(name),
            Err(error) => return Err(error),
        }
    }
    if let Some(&name) = forbidden.last() {
        let ask = |attempt| async move { look_up_node(cluster, &attempt, name, visible).await };
        match cluster.transport.retrying(&NODES.get(name), ask).await {
            Ok(_) if !cluster.can_get_nodes.load(Relaxed) => {}
            Err(error) if !is_withheld(&error) => return Err(error),
            _ => withheld.extend(forbidden),
        }
    }
    Ok(withheld)
}

/// Gateways refuse a Node that they hide, or say "not found" in words of their own.
pub fn is_withheld(error: &ApiError) -> bool {
    matches!(error.cause, Cause::InDoubt(_) | Cause::NodesRefused(_))
        || error.is(StatusCode::FORBIDDEN)
        || error.is(StatusCode::NOT_FOUND)
}

async fn require_refusal_of_visible(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    name: &str,
    visible: Option<&str>,
) -> Result<(), ApiError> {
    let Some(visible) = visible else { return Err(doubt(Cause::InDoubt, attempt, name, "no Node is visible")) };
    match get(cluster, attempt, visible).await? {
        Reply::Exists(_) => Err(doubt(Cause::InDoubt, attempt, name, "other Nodes are not")),
        Reply::RefusedOtherwise => Err(doubt(Cause::NodesRefused, attempt, name, "not in the API server's words")),
        Reply::Forbidden => require_no_answered_get(cluster, attempt, name),
    }
}

async fn require_role_without_get(cluster: &Cluster, attempt: &Attempt<'_>, name: &str) -> Result<(), ApiError> {
    if AccessReview::new(Verb::Get, NODES).is_allowed(attempt).await? {
        return Err(doubt(Cause::NodesRefused, attempt, name, "your role allows it"));
    }
    require_no_answered_get(cluster, attempt, name)
}

fn require_no_answered_get(cluster: &Cluster, attempt: &Attempt<'_>, name: &str) -> Result<(), ApiError> {
    if cluster.can_get_nodes.load(Relaxed) {
        let why = "Nodes could be got earlier (start again if the role has changed)";
        return Err(doubt(Cause::NodesRefused, attempt, name, why));
    }
    Ok(())
}

fn doubt(cause: fn(String) -> Cause, attempt: &Attempt<'_>, name: &str, why: &str) -> ApiError {
    let doubt = format!(
        "{name} is forbidden and {why}, so that Node may be hidden from you and the object is kept; \
         use a login that can get every Node"
    );
    attempt.error(&NODES.get(name), cause(doubt))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reply {
    Exists(bool),
    /// The refusal has the words in which the API server says that a role lacks a permission.
    Forbidden,
    RefusedOtherwise,
}

async fn get(cluster: &Cluster, attempt: &Attempt<'_>, name: &str) -> Result<Reply, ApiError> {
    let exists = match attempt.fetch_if_there::<IgnoredAny>(&NODES.get(name), name).await {
        Ok(node) => node.is_some(),
        Err(error) if error.is_lack_of_permission() => return Ok(Reply::Forbidden),
        Err(error) if error.is(StatusCode::FORBIDDEN) => return Ok(Reply::RefusedOtherwise),
        Err(error) => return Err(error),
    };
    cluster.can_get_nodes.store(true, Relaxed);
    Ok(Reply::Exists(exists))
}
