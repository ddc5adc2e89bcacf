//! Asks the API server whether one Node exists, and takes only a sure "no" for an answer.

use std::sync::atomic::Ordering::Relaxed;

use http::StatusCode;
use serde::de::IgnoredAny;

use super::{cluster::Cluster, collection::NODES, get::list_by_name};
use crate::{
    clock::Moment,
    transport::{ApiError, Attempt, Cause},
};

/// Whether one Node exists, and when that answer was read.
pub struct NodeLookup {
    pub exists: bool,
    pub answered: Moment,
}

/// A gateway that hides a Node refuses a GET of it, and leaves it out of lists. So a list by name is proof only for
/// a role such as nfd-gc's, which can get no Node at all. A refusal can be stray, so each proof needs two.
///
/// `visible` is a Node that the user can see.
pub async fn look_up_node(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    name: &str,
    visible: Option<&str>,
) -> Result<NodeLookup, ApiError> {
    if let Reply::Exists(exists) = get(cluster, attempt, name).await? {
        return Ok(NodeLookup { exists, answered: Moment::now() });
    }
    let doubt = |why: &str| {
        let why = format!("{name} is forbidden and {why}, so that Node may be hidden from you and the object is kept");
        attempt.error(&NODES.get(name), Cause::InDoubt(format!("{why}; use a login that can get every Node")))
    };
    let visible = visible.ok_or_else(|| doubt("no Node is visible"))?;
    let probe = async || match get(cluster, attempt, visible).await? {
        Reply::Forbidden(refusal) if !refusal.is_servers(StatusCode::FORBIDDEN) => Err(refusal),
        _ if cluster.can_get_nodes.load(Relaxed) => Err(doubt("other Nodes are not")),
        _ => Ok(()),
    };
    probe().await?;
    let exists = list_by_name::<IgnoredAny>(attempt, NODES, name).await?.is_some();
    let answered = Moment::now();
    probe().await.map(|()| NodeLookup { exists, answered })
}

enum Reply {
    Exists(bool),
    Forbidden(ApiError),
}

async fn get(cluster: &Cluster, attempt: &Attempt<'_>, name: &str) -> Result<Reply, ApiError> {
    let exists = match attempt.fetch::<IgnoredAny>(&NODES.get(name)).await {
        Ok(_) => true,
        Err(error) if error.is_absence_of(name) => false,
        Err(error) if error.is(StatusCode::FORBIDDEN) => return Ok(Reply::Forbidden(error)),
        Err(error) => return Err(error),
    };
    cluster.can_get_nodes.store(true, Relaxed);
    Ok(Reply::Exists(exists))
}
