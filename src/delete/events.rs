//! Records a Kubernetes Event for each delete. It has a queue and a transport of its own, so it can delay none.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use http::StatusCode;
use k8s_openapi::{
    api::core::v1::{Event, EventSource, ObjectReference},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time},
};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    api::{Cluster, Collection},
    orphan::{Finding, Outcome},
    transport::{ApiError, Patience, Transport},
};

const REPORTER: &str = "kubectl-nrt-gc";
const AT_ONCE: usize = 8;
const MOST_QUEUED: usize = 100_000;
/// Past this many Events, the earlier ones are forgotten, and a repeat of one is counted from 1 again.
const MOST_REMEMBERED: usize = 10_000;
const WARN_EVERY: Duration = Duration::from_secs(3600);
/// At the end, the Events that are left are given up on when none has been recorded for this long.
const PATIENCE_AT_END: Duration = Duration::from_secs(3);

pub struct Events {
    queue: mpsc::Sender<(Arc<Finding>, Outcome)>,
    recorded: watch::Receiver<()>,
    warner: Arc<Warner>,
    _task: AbortOnDropHandle<()>,
}

impl Events {
    pub fn start(cluster: &Arc<Cluster>) -> Self {
        let (queue, mut queued) = mpsc::channel(MOST_QUEUED);
        let (progress, recorded) = watch::channel(());
        let cluster = cluster.clone();
        let warner = Arc::<Warner>::default();
        let complaints = warner.clone();
        let task = tokio::spawn(async move {
            let transport = &cluster.beside(Patience::BestEffort).transport;
            let mut folder = Folder::default();
            let events = stream::poll_fn(|context| queued.poll_recv(context)).map(
                |(finding, outcome): (Arc<Finding>, Outcome)| {
                    folder.event(&finding, &outcome, Time(cluster.transport.now()))
                },
            );
            let mut sent = events.map(|event| send(transport, event)).buffer_unordered(AT_ONCE);
            while let Some(result) = sent.next().await {
                result.map_or_else(|error| complaints.warn(&error.to_string()), |()| progress.send_replace(()));
            }
        });
        Events { queue, recorded, warner, _task: AbortOnDropHandle::new(task) }
    }

    pub fn record(&self, finding: &Arc<Finding>, outcome: &Outcome) {
        let is_news = matches!(outcome, Outcome::Deleted | Outcome::Finalizing { .. } | Outcome::Failed { .. });
        if is_news && self.queue.try_send((finding.clone(), outcome.clone())).is_err() {
            self.warner.warn("too many are waiting");
        }
    }

    /// Waits for the queue to empty, for as long as it moves.
    pub async fn finish(self) {
        let Events { queue, mut recorded, warner, _task } = self;
        drop(queue);
        loop {
            match timeout(PATIENCE_AT_END, recorded.changed()).await {
                Ok(Ok(())) => {}
                Ok(Err(_ended)) => return,
                Err(_) => return warner.warn("the server is slow to take them"),
            }
        }
    }
}

#[derive(Default)]
struct Warner(Mutex<Option<Instant>>);

impl Warner {
    fn warn(&self, why: &str) {
        let mut last = self.0.lock();
        if last.is_none_or(|last| last.elapsed() >= WARN_EVERY) {
            *last = Some(Instant::now());
            log::warn!("Events are being lost, and deletes go on without them: {why}");
        }
    }
}

/// Gives the repeats of an Event one name, and counts them.
#[derive(Default)]
struct Folder {
    names: RandomState,
    counts: HashMap<u64, i32>,
}

impl Folder {
    fn event(&mut self, finding: &Finding, outcome: &Outcome, now: Time) -> Event {
        let object = finding.object();
        let node = finding.object().node().unwrap_or_default();
        let (sort, reason, message) = match outcome {
            Outcome::Failed { cause, .. } => {
                ("Warning", "OrphanDeleteFailed", format!("Its Node {node} does not exist, but: {cause}"))
            }
            Outcome::Finalizing { finalizers } => (
                "Normal",
                "OrphanFinalizing",
                format!(
                    "Marked for deletion because its Node {node} does not exist; waits on finalizers: {finalizers}"
                ),
            ),
            _ => ("Normal", "OrphanDeleted", format!("Deleted because its Node {node} does not exist")),
        };
        // kubectl shows an Event's object without its group.
        let label = object.kind.label();
        let message = if label == object.kind.name { message } else { format!("{label} {}: {message}", object.name) };
        if self.counts.len() >= MOST_REMEMBERED {
            *self = Folder::default();
        }
        let key = self.names.hash_one((&object.uid, reason));
        Event {
            metadata: ObjectMeta {
                name: Some(format!("nrt-gc.{key:016x}")),
                // Kubernetes keeps the Events of a cluster-scoped object in `default`.
                namespace: Some(object.namespace.as_deref().unwrap_or("default").into()),
                ..ObjectMeta::default()
            },
            involved_object: ObjectReference {
                api_version: Some(object.kind.api_version()),
                kind: Some(object.kind.name.clone()),
                namespace: object.namespace.as_deref().map(Into::into),
                name: Some(object.name.to_string()),
                uid: Some(object.uid.to_string()),
                ..ObjectReference::default()
            },
            type_: Some(sort.into()),
            reason: Some(reason.into()),
            message: Some(message),
            count: Some(*self.counts.entry(key).and_modify(|count| *count += 1).or_insert(1)),
            first_timestamp: Some(now.clone()),
            last_timestamp: Some(now),
            source: Some(EventSource { component: Some(REPORTER.into()), host: None }),
            reporting_component: Some(REPORTER.into()),
            ..Event::default()
        }
    }
}

async fn send(transport: &Transport, event: Event) -> Result<(), ApiError> {
    let events = Collection::new("v1", "events", event.metadata.namespace.as_deref());
    if event.count > Some(1) {
        let patch = json!({ "count": event.count, "lastTimestamp": event.last_timestamp, "message": event.message });
        match transport
            .fetch::<IgnoredAny>(&events.merge(event.metadata.name.as_deref().unwrap_or_default(), &patch, false))
            .await
        {
            // The first Event has expired or was lost, so a new one is made.
            Err(error) if error.is(StatusCode::NOT_FOUND) => {}
            result => return result.map(drop),
        }
    }
    match transport.fetch::<IgnoredAny>(&events.create(json!(event).to_string().into(), false)).await {
        // A try whose answer was lost has recorded it.
        Err(error) if error.is_servers(StatusCode::CONFLICT) => Ok(()),
        result => result.map(drop),
    }
}
