//! Why an object without a Node may or may not be deleted.

use jiff::Timestamp;

use super::{Heartbeat, Heartbeats, NodeKey, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Orphaned,
    Heartbeating,
    Protected,
    Terminating,
    Unattributed,
}

impl Status {
    pub const ALL: [Status; 5] =
        [Self::Orphaned, Self::Heartbeating, Self::Protected, Self::Terminating, Self::Unattributed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Orphaned => "Orphaned",
            Self::Heartbeating => "Heartbeating",
            Self::Protected => "Protected",
            Self::Terminating => "Terminating",
            Self::Unattributed => "Unattributed",
        }
    }
}

/// An object that no Node accounts for.
#[derive(Debug)]
pub struct Finding {
    pub object: Object,
    pub status: Status,
    pub reason: String,
    /// Set when the status is `Heartbeating`.
    pub heartbeat: Option<Heartbeat>,
}

impl Finding {
    pub(super) fn judge(object: Object, heartbeats: &Heartbeats, now: Timestamp) -> Self {
        let heartbeat = object.node().and_then(|node| heartbeats.get(node)).copied();
        let (status, reason) = if object.terminating {
            (Status::Terminating, terminating_reason(&object))
        } else if let Some(keep) = object.keep.as_deref().filter(|keep| *keep != "false") {
            // Whoever wrote "True" or "yes" meant to keep it too.
            (Status::Protected, format!("Kept by the annotation nrt-gc/keep={keep}"))
        } else if let (None, NodeKey::Label(key)) = (object.node(), &object.kind.rule.node_key) {
            (Status::Unattributed, format!("The label {key} is missing or empty, so its Node is unknown"))
        } else if let Some(Heartbeat { renewed, .. }) = heartbeat {
            let ago = now.duration_since(renewed).as_secs().max(0);
            let reason = format!(
                "Node not found, but its Lease was renewed {ago}s ago: \
                 a kubelet still runs and registers again when restarted"
            );
            (Status::Heartbeating, reason)
        } else {
            (Status::Orphaned, "Node not found".into())
        };
        let heartbeat = heartbeat.filter(|_| status == Status::Heartbeating);
        Finding { object, status, reason, heartbeat }
    }
}

fn terminating_reason(object: &Object) -> String {
    if object.finalizers.is_empty() {
        "Already being deleted".into()
    } else {
        format!("Already being deleted; waits on finalizers: {}", object.finalizers.join(", "))
    }
}
