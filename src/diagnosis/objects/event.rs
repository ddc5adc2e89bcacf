//! An Event about a node, or from its kubelet.

use jiff::Timestamp;
use serde::Deserialize;

use super::metadata::Time;

#[derive(Deserialize)]
#[serde(from = "WireEvent")]
pub struct Event {
    pub reason: Box<str>,
    pub message: Box<str>,
    /// When it last happened.
    pub time: Option<Timestamp>,
    /// The node whose kubelet wrote it.
    pub host: Box<str>,
    pub subject_name: Box<str>,
    pub subject_uid: Box<str>,
}

impl Event {
    /// The volume that a `FailedMount` is about. A kubelet gives the PersistentVolume's name, if there is one.
    pub fn volume(&self) -> Option<&str> {
        self.message.split_once("for volume \"")?.1.split('"').next()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireEvent {
    reason: Box<str>,
    message: Box<str>,
    last_timestamp: Option<Time>,
    event_time: Option<Time>,
    source: Source,
    involved_object: Subject,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    host: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    name: Box<str>,
    uid: Box<str>,
}

impl From<WireEvent> for Event {
    fn from(event: WireEvent) -> Self {
        Event {
            reason: event.reason,
            message: event.message,
            time: event.last_timestamp.or(event.event_time).map(|time| time.0),
            host: event.source.host,
            subject_name: event.involved_object.name,
            subject_uid: event.involved_object.uid,
        }
    }
}
