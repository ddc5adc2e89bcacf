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

/// Proof that no Node had any of the names that an orphan gives. Only [`NodeCheck::run`] can make one.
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

pub struct NodeCheck<'c>(pub &'c Cluster);

impl NodeCheck<'_> {
    pub async fn run<'a>(&self, attempt: &Attempt<'_>, orphan: &'a Orphan) -> Result<Answer<'a>, ApiError> {
        let (asked, names) = (Moment::now(), BTreeSet::from_iter(orphan.object().node_names()));
        let ask = |name| async move {
            self.exists(attempt, name, orphan.visible_node()).await.map(|exists| (name, exists, Moment::now()))
        };
        let answers = try_join_all(names.into_iter().map(ask)).await?;
        if let Some((name, ..)) = answers.iter().find(|(_, exists, _)| *exists) {
            return Ok(Answer::Present(name));
        }
        let answered = answers.iter().map(|(.., answered)| *answered).min().unwrap_or(asked);
        Ok(Answer::Absent(Absence { orphan, asked, answered }))
    }

    /// A gateway that hides a Node refuses a GET of it, and leaves it out of lists. So a list by name is proof only for
    /// a role such as nfd-gc's, which can get no Node at all. A refusal can be stray, so each proof needs two.
    async fn exists(&self, attempt: &Attempt<'_>, name: &str, visible: Option<&str>) -> Result<bool, ApiError> {
        if let Ok(exists) = self.get(attempt, name).await? {
            return Ok(exists);
        }
        let doubt = |why: &str| {
            let why =
                format!("{name} is forbidden and {why}, so that Node may be hidden from you and the object is kept");
            attempt.error(&NODES.get(name), Cause::InDoubt(format!("{why}; use a login that can get every Node")))
        };
        let visible = visible.ok_or_else(|| doubt("no Node is visible"))?;
        let probe = async || match self.get(attempt, visible).await? {
            Err(refusal) if !refusal.is_servers(StatusCode::FORBIDDEN) => Err(refusal),
            _ if self.0.can_get_nodes.load(Relaxed) => Err(doubt("other Nodes are not")),
            _ => Ok(()),
        };
        probe().await?;
        let is_listed = list_by_name::<IgnoredAny>(attempt, NODES, name).await?.is_some();
        probe().await.map(|()| is_listed)
    }

    /// Returns whether the Node exists, or the refusal if it is forbidden to ask.
    async fn get(&self, attempt: &Attempt<'_>, name: &str) -> Result<Result<bool, ApiError>, ApiError> {
        let exists = match attempt.fetch::<IgnoredAny>(&NODES.get(name)).await {
            Ok(_) => true,
            Err(error) if error.is_absence_of(name) => false,
            Err(error) if error.is(StatusCode::FORBIDDEN) => return Ok(Err(error)),
            Err(error) => return Err(error),
        };
        self.0.can_get_nodes.store(true, Relaxed);
        Ok(Ok(exists))
    }
}
