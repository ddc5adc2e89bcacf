//! What became of an orphan that was to be deleted.

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
pub enum Outcome {
    Deleted,
    WouldDelete,
    AlreadyGone,
    Finalizing {
        finalizers: String,
    },
    /// A Node, or a heartbeat, that could be the object's has appeared since the scan.
    NodeReturned {
        sign: String,
    },
    Changed,
    Failed {
        operation: String,
        cause: String,
        may_have_happened: bool,
        lacks_permission: bool,
    },
}

impl Outcome {
    pub fn node_returned(node: &str) -> Self {
        Self::NodeReturned { sign: format!("the Node {node} exists now") }
    }

    /// A failure that came before any delete was sent.
    pub fn not_sent(operation: impl ToString, cause: String) -> Self {
        Self::Failed { operation: operation.to_string(), cause, may_have_happened: false, lacks_permission: false }
    }

    /// Explains the outcome, unless the reason for which the object was an orphan already does.
    pub fn reason(&self) -> Option<String> {
        Some(match self {
            Self::Deleted | Self::WouldDelete => return None,
            Self::AlreadyGone => "It is gone, or no longer belongs to this node".into(),
            Self::Finalizing { finalizers } => format!("Marked for deletion; waits on finalizers: {finalizers}"),
            Self::NodeReturned { sign } => format!("Kept: {sign}"),
            Self::Changed => "Left alone: it has changed, or been created again".into(),
            Self::Failed { cause, .. } => cause.clone(),
        })
    }

    /// Whether this outcome counts against a limit on deletes.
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
