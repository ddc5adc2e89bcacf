//! The watches of the server in memory, which like the real ones are served from a cache that can lag.

use std::time::Duration;

use futures::{Stream, stream};
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{
    answers::{failure, shaped},
    request::Seen,
    store::Store,
};

/// kube-apiserver sends a bookmark this long before it ends a watch.
const BOOKMARK_BEFORE_END: Duration = Duration::from_secs(2);

struct Watch {
    store: watch::Receiver<Store>,
    seen: Seen,
    /// Everything up to this version has been told, or is no concern of this watch.
    told: usize,
    bookmark_at: Option<Instant>,
    ends: Instant,
}

/// Without `knows_progress` the cache knows only of writes to its own resource, as with etcd 3.4, and so it has nothing
/// to say in a bookmark.
pub fn events(store: watch::Receiver<Store>, seen: Seen, knows_progress: bool) -> impl Stream<Item = Value> {
    let ends = seen.at + Duration::from_secs(seen.number("timeoutSeconds").unwrap() as u64);
    let wants_bookmark = knows_progress && seen.query.contains_key("allowWatchBookmarks");
    let bookmark_at = ends.checked_sub(BOOKMARK_BEFORE_END).filter(|time| wants_bookmark && *time > seen.at);
    let watch = Watch { store, told: seen.number("resourceVersion").unwrap(), seen, bookmark_at, ends };
    stream::unfold(Some(watch), |watch| async {
        let mut watch = watch?;
        if watch.told < watch.store.borrow().compacted {
            return Some((
                json!({ "type": "ERROR", "object": failure(410, "Expired", "too old resource version").1 }),
                None,
            ));
        }
        Some((watch.next().await?, Some(watch)))
    })
}

impl Watch {
    async fn next(&mut self) -> Option<Value> {
        loop {
            if let Some(event) = self.next_in_cache() {
                return Some(event);
            }
            tokio::select! {
                biased;
                changed = self.store.changed() => changed.ok()?,
                () = sleep_until(self.bookmark_at.unwrap_or(self.ends)) => {
                    self.bookmark_at.take()?;
                    let metadata = json!({ "resourceVersion": self.told.to_string() });
                    return Some(json!({ "type": "BOOKMARK", "object": { "kind": "Node", "apiVersion": "v1", "metadata": metadata } }));
                }
            }
        }
    }

    fn next_in_cache(&mut self) -> Option<Value> {
        let store = self.store.borrow_and_update();
        while self.told < store.cache_stuck_at.unwrap_or(store.version()) {
            let write = &store.history[self.told];
            self.told += 1;
            let (sort, object) = match (&write.before, &write.after) {
                _ if write.key.0 != self.seen.resource || store.is_hidden(&write.key.0, &write.key.2) => continue,
                (None, Some(object)) => ("ADDED", object),
                (Some(_), Some(object)) => ("MODIFIED", object),
                (object, None) => ("DELETED", object.as_ref()?),
            };
            let mut object = shaped(object, &self.seen);
            object["metadata"]["resourceVersion"] = self.told.to_string().into();
            return Some(json!({ "type": sort, "object": object }));
        }
        None
    }
}
