//! Why a step was not taken.

use crate::{diagnosis::objects::Reference, transport::ApiError};

pub enum Setback {
    /// The evidence has expired.
    Stale,
    /// The object is no longer as it was judged.
    Changed,
    /// It has been deleted, and still waits on these finalizers.
    Finalizing(Box<[Box<str>]>),
    /// The volume has been made again. The rest needs a new snapshot, which shows any twin that was published
    /// meanwhile.
    AwaitsSnapshot,
    /// The Node of this name has come, gone or changed its readiness.
    NodeChanged(Box<str>),
    /// It has got the annotation `nrt-gc/keep`.
    Kept,
    /// Something has set the volume of this name back from `Retain`.
    PolicyReverted(Box<str>),
    /// This Pod was deleted and is still there, so it would hold the claim.
    PodStays(Box<Reference>),
    /// Another volume has taken the name of the one that is being moved.
    NameTaken,
    Failed(Box<ApiError>),
    Stopped,
}

impl Setback {
    /// Whether a new plan may get further.
    pub fn is_passing(&self) -> bool {
        matches!(self, Setback::Stale | Setback::Changed | Setback::Finalizing(_) | Setback::AwaitsSnapshot)
    }
}

impl From<ApiError> for Setback {
    fn from(error: ApiError) -> Self {
        Setback::Failed(Box::new(error))
    }
}
