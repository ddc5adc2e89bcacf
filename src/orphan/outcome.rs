//! What became of an orphan that was to be deleted.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Deleted,
    WouldDelete,
    AlreadyGone,
    Finalizing { finalizers: String },
    NodeReturned,
    Changed,
    Failed { operation: &'static str, cause: String, may_have_happened: bool },
}

impl Outcome {
    pub const NAMES: [&str; 7] =
        ["Deleted", "WouldDelete", "AlreadyGone", "Finalizing", "NodeReturned", "Changed", "Failed"];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Deleted => "Deleted",
            Self::WouldDelete => "WouldDelete",
            Self::AlreadyGone => "AlreadyGone",
            Self::Finalizing { .. } => "Finalizing",
            Self::NodeReturned => "NodeReturned",
            Self::Changed => "Changed",
            Self::Failed { .. } => "Failed",
        }
    }

    /// `None` where the reason for which it was an orphan says it all.
    pub fn reason(&self) -> Option<String> {
        Some(match self {
            Self::Deleted | Self::WouldDelete => return None,
            Self::AlreadyGone => "It was gone by the time of the delete".into(),
            Self::Finalizing { finalizers } => format!("Marked for deletion; waits on finalizers: {finalizers}"),
            Self::NodeReturned => "Kept: its Node exists again, under this or a similar name".into(),
            Self::Changed => "Left alone: it has changed, or been created again".into(),
            Self::Failed { cause, .. } => cause.clone(),
        })
    }

    /// Whether it counts against a limit on deletes.
    pub fn is_or_may_be_a_delete(&self) -> bool {
        matches!(
            self,
            Self::Deleted | Self::WouldDelete | Self::Finalizing { .. } | Self::Failed { may_have_happened: true, .. }
        )
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }
}
