//! How much of which clusters a listing covers: the part of `summary` that every listing has.

use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Coverage {
    pub examined: usize,
    /// Whether everything could be read.
    pub complete: bool,
    /// When the listing was made, by the server's clock.
    #[serde(serialize_with = "whole_seconds")]
    pub time: Timestamp,
    pub context: Option<String>,
    pub server: Option<String>,
    /// Why the cluster could not be read at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The coverage of each context, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contexts: Vec<Coverage>,
}

impl Coverage {
    pub fn of_several(contexts: Vec<Coverage>) -> Self {
        let examined = contexts.iter().map(|one| one.examined).sum();
        let complete = contexts.iter().all(|one| one.complete);
        Coverage { examined, complete, time: Timestamp::now(), context: None, server: None, error: None, contexts }
    }

    pub fn of_failure(context: String, error: String) -> Self {
        Coverage { complete: false, context: Some(context), error: Some(error), ..Self::of_several(Vec::new()) }
    }

    pub(super) fn has_several(&self) -> bool {
        !self.contexts.is_empty()
    }
}

fn whole_seconds<S: serde::Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.0}"))
}
