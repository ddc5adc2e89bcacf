//! Holds what the plugin sent to the promises of docs/safety.md, going only by the server's own records.

use std::{ops::Range, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::HOUR;
use crate::testing::{FEATURES, LEASES, METERS, NODES, NRTS, Seen, Server, secs, server::Write};

/// These repeat the documented allowances on purpose, so that a change to the plugin's own cannot move them.
const ABSENCE_LASTS: [Duration; 3] = [secs(1), secs(3), secs(10)];
const EVIDENCE_LASTS: Duration = secs(30);

#[derive(Clone, Copy)]
pub struct Rules {
    /// `prune` has none.
    pub grace: Option<Duration>,
    pub max_deletes: Option<usize>,
    pub with_features: bool,
}

pub struct Judge<'a> {
    server: &'a Server,
    rules: Rules,
    /// When the command started.
    since: Instant,
}

/// One version of an object, and the time for which it was the current one.
struct Version {
    object: Arc<Value>,
    during: Range<Instant>,
}

impl Version {
    fn name(&self) -> &str {
        self.object["metadata"]["name"].as_str().unwrap()
    }

    fn label(&self, key: &str) -> &str {
        self.object["metadata"]["labels"][key].as_str().unwrap_or_default()
    }

    fn is_protected(&self) -> bool {
        self.object["metadata"]["annotations"]["nrt-gc/keep"] == "true"
    }

    fn overlaps(&self, from: Instant, to: Instant) -> bool {
        self.during.start < to && from < self.during.end
    }
}

impl<'a> Judge<'a> {
    pub fn new(server: &'a Server, rules: Rules, since: Instant) -> Self {
        Judge { server, rules, since }
    }

    /// Returns how many DELETEs there were.
    pub fn check_deletes(&self) -> usize {
        let sent = Vec::from_iter(self.server.deletes_on_the_wire().into_iter().filter(|(at, _)| *at >= self.since));
        let objects = [NRTS, FEATURES, METERS].map(|kind| self.versions(kind));
        for (at, uid) in &sent {
            let object = objects.iter().flatten().find(|version| version.object["metadata"]["uid"] == **uid).unwrap();
            let what = format!("the DELETE of {} after {:?}", object.name(), *at - self.since);
            assert!(!object.is_protected(), "{what} is of a protected object");
            assert!(self.has_fresh_absence(object.name(), *at), "{what} left on no fresh check of its Node");
            assert!(
                self.has_had_grace(object.name(), *at),
                "{what} left while its machine had a Node, or within the grace"
            );
            assert!(self.has_fallen_silent(object.name(), *at), "{what} left while its Lease was being renewed");
        }

        let store = self.server.store();
        let removals = store.history.iter().filter(|write| write.after.is_none() && write.key.0 != NODES);
        let times = Vec::from_iter(removals.map(|write| write.at).filter(|at| *at >= self.since));
        let most = self.rules.max_deletes.unwrap_or(times.len());
        assert!(times.windows(most + 1).all(|window| window[most] - window[0] >= HOUR), "--max-deletes was passed");
        sent.len()
    }

    /// The objects that are still there, unchanged, although their machine has shown no sign of life since `from`.
    pub fn lasting_orphans(&self, from: Instant) -> Vec<String> {
        let now = Instant::now() + secs(1);
        let nodes = self.versions(NODES);
        let leases = self.versions(LEASES);
        let is_alive = |host: &str| {
            nodes.iter().any(|node| node.label("machine") == host && node.overlaps(from, now))
                || leases.iter().any(|lease| lease.label("machine") == host && lease.during.start >= from - secs(1))
        };
        let kinds = [NRTS].into_iter().chain(self.rules.with_features.then_some(FEATURES));
        let lasting = kinds
            .flat_map(|kind| self.versions(kind))
            .filter(|object| object.during.start <= from && object.during.end > now);
        lasting
            .filter(|object| !object.is_protected() && !is_alive(object.name()))
            .map(|object| object.name().into())
            .collect()
    }

    /// The server must have said lately that no Node has the name. A longer allowance must be earned by earlier tries.
    fn has_fresh_absence(&self, host: &str, at: Instant) -> bool {
        let checks = self.requests(at, |seen| seen.resource == NODES && seen.about() == Some(host));
        let nodes = self.versions(NODES);
        let allowance = ABSENCE_LASTS[checks.len().clamp(1, 3) - 1];
        let was_absent = |time: Instant| nodes.iter().all(|node| node.name() != host || !node.overlaps(time, time));
        checks.into_iter().any(|time| at - time <= allowance && was_absent(time))
    }

    /// At some recent moment, the machine must have had no Node of any name for a whole grace.
    fn has_had_grace(&self, host: &str, at: Instant) -> bool {
        let mut nodes = self.versions(NODES);
        let grace = self.rules.grace.unwrap_or_default();
        nodes.retain(|node| node.label("machine") == host && !self.may_have_gone_unseen(node, at));
        let moments = nodes.iter().map(|node| node.during.start).chain([at]);
        let mut recent =
            moments.filter(|time| *time <= at && at - *time <= EVIDENCE_LASTS && *time >= self.since + grace);
        recent.any(|time| nodes.iter().all(|node| !node.overlaps(time - grace, time)))
    }

    /// Until the server has reported progress, `watch` cannot know of a Node that came and went while it was told
    /// nothing.
    fn may_have_gone_unseen(&self, node: &Version, at: Instant) -> bool {
        let told = self.server.told();
        let had_progress = told.iter().any(|event| event.uid.is_none() && event.at < node.during.start);
        let was_told = told.iter().any(|event| event.at < at && json!(event.uid) == node.object["metadata"]["uid"]);
        let was_listed = self
            .requests(at, |seen| seen.is("list", NODES) && seen.number("limit") != Some(1) && seen.about().is_none());
        let was_seen = was_told || was_listed.into_iter().any(|time| node.overlaps(time, time));
        self.rules.grace.is_some() && node.during.end <= at && !had_progress && !was_seen
    }

    /// A recent list of Leases must have had no live one of the machine's. A Lease that is named for an instance id can
    /// only be tied to the machine by a `watch` that has seen its Node.
    fn has_fallen_silent(&self, host: &str, at: Instant) -> bool {
        let nodes = self.versions(NODES);
        let first_watch = self.requests(at, |seen| seen.verb == "watch").first().copied();
        let was_seen = |lease: &Version| {
            let first_node = nodes.iter().find(|node| node.name() == lease.name());
            lease.label("first") == "true"
                && first_watch.zip(first_node).is_some_and(|(time, node)| node.overlaps(time, time))
        };
        let mut leases = self.versions(LEASES);
        leases.retain(|lease| lease.label("machine") == host && (lease.name().starts_with(host) || was_seen(lease)));
        let beats_at = |lease: &Version, time: Instant| {
            let lasts = secs(lease.object["spec"]["leaseDurationSeconds"].as_u64().unwrap());
            lease.overlaps(time, time) && time < lease.during.start + lasts
        };
        let lists = self.requests(at, |seen| seen.is("list", LEASES) && !seen.query.contains_key("continue"));
        lists.into_iter().any(|time| at - time <= EVIDENCE_LASTS && leases.iter().all(|lease| !beats_at(lease, time)))
    }

    /// When each such request reached the server, up to `until`.
    fn requests(&self, until: Instant, is_wanted: impl Fn(&Seen) -> bool) -> Vec<Instant> {
        self.server.times_of(|seen| (self.since..=until).contains(&seen.at) && is_wanted(seen))
    }

    fn versions(&self, resource: &str) -> Vec<Version> {
        let store = self.server.store();
        let writes = Vec::from_iter(store.history.iter().filter(|write| write.key.0 == resource));
        let version = |(place, write): (usize, &&Write)| {
            let end = writes[place + 1..].iter().find(|later| later.key == write.key).map(|later| later.at);
            Some(Version { object: write.after.clone()?, during: write.at..end.unwrap_or(Instant::now() + HOUR) })
        };
        writes.iter().enumerate().filter_map(version).collect()
    }
}

/// Prints every write, request and log line in the order of time.
pub fn print_story(server: &Server, started: Instant, mut lines: Vec<(Instant, String)>) {
    let verb = |is_put| if is_put { "put" } else { "removed" };
    let store = server.store();
    lines.extend(
        store.history.iter().map(|write| (write.at, format!("# {} {:?}", verb(write.after.is_some()), write.key))),
    );
    let request = |seen: Seen| (seen.at, format!("> {} {} {:?} {:?}", seen.verb, seen.resource, seen.name, seen.query));
    lines.extend(server.seen().into_iter().map(request));
    lines.sort_by_key(|(at, _)| *at);
    for (at, line) in lines.iter() {
        println!("{:9.3} {line}", (*at - started).as_secs_f64());
    }
}
