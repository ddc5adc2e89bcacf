//! Asks the API server for an orphan's Node, and turns only a sure "no" into proof that it does not exist.

use std::{collections::BTreeSet, sync::atomic::Ordering::Relaxed};

use futures::future::try_join_all;
use http::StatusCode;
use serde::de::IgnoredAny;

use crate::{
    api::{Cluster, NODES, list_by_name},
    clock::Moment,
    orphan::Orphan,
    transport::{ApiError, Attempt, Cause},
};

/// Proof that no Node had any of the names that an orphan gives. Only [`check_nodes`] can make one.
pub struct Absence<'a> {
    orphan: &'a Orphan,
    asked: Moment,
    answered: Moment,
}

impl Absence<'_> {
    pub fn orphan(&self) -> &Orphan {
        self.orphan
    }

    /// When the questions were put. The server may have looked at any time since.
    pub fn asked(&self) -> Moment {
        self.asked
    }

    /// When the first answer was read.
    pub fn answered(&self) -> Moment {
        self.answered
    }
}

pub enum Answer<'a> {
    Absent(Absence<'a>),
    /// The Node of this name exists.
    Present(&'a str),
}

pub async fn check_nodes<'a>(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    orphan: &'a Orphan,
) -> Result<Answer<'a>, ApiError> {
    let (asked, names) = (Moment::now(), BTreeSet::from_iter(orphan.object().node_names()));
    let ask = |name| async move { Ok((name, look_up(cluster, attempt, name, orphan.visible_node()).await?)) };
    let answers: Vec<(&str, Lookup)> = try_join_all(names.into_iter().map(ask)).await?;
    if let Some((name, _)) = answers.iter().find(|(_, lookup)| lookup.exists) {
        return Ok(Answer::Present(name));
    }
    let answered = answers.iter().map(|(_, lookup)| lookup.answered).min().unwrap_or(asked);
    Ok(Answer::Absent(Absence { orphan, asked, answered }))
}

/// Whether one Node exists, and when that answer was read.
struct Lookup {
    exists: bool,
    answered: Moment,
}

/// A gateway that hides a Node refuses a GET of it, and leaves it out of lists. So a list by name is proof only for
/// a role such as nfd-gc's, which can get no Node at all. A refusal can be stray, so each proof needs two.
async fn look_up(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    name: &str,
    visible: Option<&str>,
) -> Result<Lookup, ApiError> {
    if let Reply::Exists(exists) = get(cluster, attempt, name).await? {
        return Ok(Lookup { exists, answered: Moment::now() });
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
    probe().await.map(|()| Lookup { exists, answered })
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
