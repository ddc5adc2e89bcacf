//! Has the API server prove that an orphan's Node does not exist.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use http::StatusCode;
use serde::de::IgnoredAny;

use crate::{
    api::{NODES, list_by_name},
    clock::Moment,
    orphan::Orphan,
    transport::{ApiError, Attempt, Cause},
};

/// Proof that no Node had any of the names that an orphan gives. Only [`NodeCheck::run`] can make one.
pub struct Absence<'a> {
    orphan: &'a Orphan,
    as_of: Moment,
}

impl Absence<'_> {
    pub fn orphan(&self) -> &Orphan {
        self.orphan
    }

    /// When the first name was asked about.
    pub fn as_of(&self) -> Moment {
        self.as_of
    }
}

pub enum Answer<'a> {
    Absent(Absence<'a>),
    /// The Node of this name exists.
    Present(&'a str),
}

#[derive(Default)]
pub struct NodeCheck {
    /// Whether the user has been shown to be able to list Nodes but not to get them, as under nfd-gc's role.
    can_only_list: AtomicBool,
}

impl NodeCheck {
    pub async fn run<'a>(&self, attempt: &Attempt<'_>, orphan: &'a Orphan) -> Result<Answer<'a>, ApiError> {
        let as_of = Moment::now();
        for name in BTreeSet::from_iter(orphan.object().node_names()) {
            if self.exists(attempt, name, orphan.visible_node()).await? {
                return Ok(Answer::Present(name));
            }
        }
        Ok(Answer::Absent(Absence { orphan, as_of }))
    }

    /// A gateway that hides a Node refuses a GET of it, and leaves it out of lists. So a list by name is proof only
    /// where a GET of a visible Node is refused too.
    async fn exists(&self, attempt: &Attempt<'_>, name: &str, visible: Option<&str>) -> Result<bool, ApiError> {
        if !self.can_only_list.load(Relaxed) {
            if let Some(exists) = get(attempt, name).await? {
                return Ok(exists);
            }
            let doubt = |why: String| {
                let why = format!(
                    "{name} is forbidden and {why}, so that Node may be hidden from you and the object is kept"
                );
                Err(attempt
                    .error(&NODES.get(name), Cause::InDoubt(format!("{why}; use a login that can get every Node"))))
            };
            let Some(visible) = visible else { return doubt("no Node is visible".into()) };
            if get(attempt, visible).await?.is_some() {
                return doubt(format!("{visible} is not"));
            }
            self.can_only_list.store(true, Relaxed);
        }
        Ok(list_by_name::<IgnoredAny>(attempt, NODES, name).await?.is_some())
    }
}

/// Returns whether the Node exists, or `None` if it is forbidden to ask.
async fn get(attempt: &Attempt<'_>, name: &str) -> Result<Option<bool>, ApiError> {
    match attempt.fetch::<IgnoredAny>(&NODES.get(name)).await {
        Ok(_) => Ok(Some(true)),
        Err(error) if error.is_absence_of(name) => Ok(Some(false)),
        Err(error) if error.is(StatusCode::FORBIDDEN) => Ok(None),
        Err(error) => Err(error),
    }
}
