//! Times, lists and names, as they read on the page of one node.

use std::fmt::Display;

use jiff::{Timestamp, tz::TimeZone};

use crate::{
    diagnosis::{Operator, Requirement},
    duration::age,
};

const MOST_LISTED: usize = 3;

pub struct Wording<'a> {
    /// The node that the page is about.
    pub node: &'a str,
    pub now: Timestamp,
}

impl Wording<'_> {
    /// A time in UTC, with its date unless that is today's, and how far off it is.
    pub(super) fn moment(&self, time: Timestamp) -> String {
        let date = |time: Timestamp| time.to_zoned(TimeZone::UTC).date();
        let clock = time.strftime(if date(time) == date(self.now) { "%H:%M" } else { "%Y-%m-%d %H:%M" });
        // The server's clock is known only to the second, and a little late.
        if time.duration_since(self.now).as_secs() > 2 {
            format!("{clock} (in {})", age(self.now, time))
        } else {
            format!("{clock} ({} ago)", age(time, self.now))
        }
    }

    pub(super) fn nodes(&self, nodes: &[&str]) -> String {
        if nodes == [self.node] { "this node".into() } else { some_of(nodes) }
    }
}

/// The first few of `all`, and how many more there are.
pub fn some_of(all: &[impl Display]) -> String {
    let first = Vec::from_iter(all.iter().take(MOST_LISTED).map(ToString::to_string)).join(", ");
    if all.len() > MOST_LISTED { format!("{first} and {} more", all.len() - MOST_LISTED) } else { first }
}

pub(super) fn labels(requirements: &[&Requirement]) -> String {
    let label = |Requirement { key, operator, values }: &Requirement| match (operator, &**values) {
        (Operator::In, [value]) => format!("{key}={value}"),
        (Operator::Exists, _) => key.to_string(),
        (Operator::DoesNotExist, _) => format!("!{key}"),
        _ => format!("{key} {operator} ({})", some_of(values)),
    };
    some_of(&Vec::from_iter(requirements.iter().copied().map(label)))
}
