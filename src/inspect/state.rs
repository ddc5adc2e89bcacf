//! What state a node is in, and why.

use jiff::{SignedDuration, Timestamp};

use super::{
    facts::{LiveNode, Reference},
    item::describe_deletion,
};
use crate::{duration::age, orphan::Object};

/// A Node that has been not ready for less than this may only be restarting.
const NOT_READY_AFTER: SignedDuration = SignedDuration::from_mins(10);

/// The worse state sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum State {
    Missing,
    Terminating,
    NotReady,
    /// The Node is younger than one of its objects, which an earlier machine of the same name may have left.
    Rebuilt,
    Ready,
}

/// Returns the worst state that fits, and a reason that covers them all. `reported` are its objects of `report` kinds.
pub(super) fn of_live(node: &LiveNode, reported: &[&Object], now: Timestamp) -> (State, String) {
    let terminating = node.deleted.map(|since| (State::Terminating, describe_deletion(since, &node.finalizers, now)));
    let not_ready = node.not_ready_since.map(|since| {
        let time = age(since, now);
        match now.duration_since(since) > NOT_READY_AFTER {
            true => (State::NotReady, format!("has not been ready for {time}")),
            false => (State::Ready, format!("has been down for only {time}, and counts as NotReady after 10m")),
        }
    });
    let older = reported.iter().filter(|object| predates(object, node));
    let older = Vec::from_iter(older.map(|object| Reference::from(*object).to_string()));
    let rebuilt = (!older.is_empty()).then(|| (State::Rebuilt, format!("is younger than {}", older.join(", "))));

    let (states, phrases): (Vec<_>, Vec<_>) = [terminating, not_ready, rebuilt].into_iter().flatten().unzip();
    match states.into_iter().min() {
        Some(state) => (state, format!("the Node {}", phrases.join("; it "))),
        None => (State::Ready, "the Node exists, and shows no sign of trouble".into()),
    }
}

pub(super) fn predates(object: &Object, node: &LiveNode) -> bool {
    object.created.zip(node.created).is_some_and(|(object, node)| object < node)
}
