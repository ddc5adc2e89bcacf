//! Asks the API server for an orphan's Node, and turns only a sure "no" into proof that it does not exist.

use std::collections::BTreeSet;

use futures::future::try_join_all;

use crate::{
    api::{Cluster, NodeLookup, look_up_node},
    clock::Moment,
    orphan::Orphan,
    transport::{ApiError, Attempt},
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

pub enum NodeCheck<'a> {
    Absent(Absence<'a>),
    /// The Node of this name exists.
    Present(&'a str),
}

pub async fn check_nodes<'a>(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    orphan: &'a Orphan,
) -> Result<NodeCheck<'a>, ApiError> {
    let asked = Moment::now();
    let names = BTreeSet::from_iter(orphan.object().node_names());
    let ask = |name| async move { Ok((name, look_up_node(cluster, attempt, name, orphan.visible_node()).await?)) };
    let answers: Vec<(&str, NodeLookup)> = try_join_all(names.into_iter().map(ask)).await?;
    if let Some((name, _)) = answers.iter().find(|(_, lookup)| lookup.exists) {
        return Ok(NodeCheck::Present(name));
    }
    let answered = answers.iter().map(|(_, lookup)| lookup.answered).min().unwrap_or(asked);
    Ok(NodeCheck::Absent(Absence { orphan, asked, answered }))
}
