//! Finds a node's name anywhere in an object. It yields where the name is, and never the text around it.

use std::ops::Range;

use jiff::Timestamp;
use serde_json::value::RawValue;

use super::{
    diagnosis::{Diagnoses, Diagnosis},
    facts::Reference,
    item::{Item, Status},
};
use crate::{
    json::{Step, keys_and_strings},
    orphan::is_made_of,
};

/// serde_json gives up at 128 levels.
const DEEPEST: usize = 100;
const MOST_PATHS: usize = 5;
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The search for the mentions of some nodes.
pub struct Search(Vec<Subject>);

struct Subject {
    node: String,
    /// Its name and its hostname, in lower case.
    names: Vec<String>,
    /// The names of other nodes that contain one of those.
    longer: Vec<String>,
}

/// The places in one object that name one node.
pub struct Mention {
    pub node: String,
    paths: Vec<String>,
    count: usize,
}

impl Search {
    pub fn new<'a>(wanted: impl Iterator<Item = &'a Diagnosis>, all: &Diagnoses) -> Self {
        let names_of = |node: &Diagnosis| {
            Vec::from_iter([&node.node].into_iter().chain(&node.hostname).map(|name| name.to_ascii_lowercase()))
        };
        let subject = |node: &Diagnosis| {
            let names = names_of(node);
            let others = all.values().filter(|other| other.node != node.node).flat_map(names_of);
            let longer =
                others.filter(|other| names.iter().any(|name| other != name && other.contains(name))).collect();
            Subject { node: node.node.clone(), names, longer }
        };
        Search(wanted.map(subject).collect())
    }

    /// Returns the mentions in `object`, and whether all of it could be searched.
    pub fn mentions(&self, object: &RawValue) -> (Vec<Mention>, bool) {
        let mut found = Vec::from_iter(self.0.iter().map(|_| (Vec::new(), 0)));
        let is_whole = keys_and_strings(object, DEEPEST, |path, string| {
            // This only repeats the keys of the rest.
            if path.get(1).and_then(Step::key) == Some("managedFields") {
                return;
            }
            let text = string.or_else(|| path.last()?.key()).unwrap_or_default().to_ascii_lowercase();
            for (_, (paths, count)) in self.0.iter().zip(&mut found).filter(|(subject, _)| subject.is_in(&text)) {
                let path = self.spell(path);
                *count += usize::from(paths.last() != Some(&path));
                paths.extend((paths.len() < MOST_PATHS && paths.last() != Some(&path)).then_some(path));
            }
        });
        let found = self.0.iter().zip(found).filter(|(_, (_, count))| *count > 0);
        (
            found.map(|(subject, (paths, count))| Mention { node: subject.node.clone(), paths, count }).collect(),
            is_whole,
        )
    }

    /// A key that has other text around a name is shown as `*NAME*`.
    fn spell(&self, path: &[Step]) -> String {
        let step = |step: &Step| match step {
            Step::Index(index) => format!("[{index}]"),
            Step::Key(key) => {
                let lower = key.to_ascii_lowercase();
                let names = self.0.iter().flat_map(|subject| &subject.names);
                match names.filter(|name| places(&lower, name).next().is_some()).max_by_key(|name| name.len()) {
                    Some(name) if *name != lower => format!("[*{name}*]"),
                    _ if is_made_of(key, "-_") => format!(".{key}"),
                    _ => format!("[\"{key}\"]"),
                }
            }
        };
        String::from_iter(path.iter().map(step)).trim_start_matches('.').into()
    }
}

impl Subject {
    fn is_in(&self, text: &str) -> bool {
        self.names.iter().flat_map(|name| places(text, name)).any(|place| {
            let mut others = self.longer.iter().flat_map(|longer| places(text, longer));
            !others.any(|other| other.start <= place.start && place.end <= other.end)
        })
    }
}

/// Where `name` stands in `text` with no letter or digit on either side.
fn places<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_delimited = |place: &Range<usize>| {
        !text[..place.start].ends_with(char::is_alphanumeric) && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(name).map(|(start, name)| start..start + name.len()).filter(is_delimited)
}

impl Mention {
    pub fn into_item(mut self, object: Reference, now: Timestamp) -> Item {
        // kubectl's copy of the object comes early, but says the least.
        self.paths.sort_by_key(|path| path.contains(LAST_APPLIED));
        let more = Some(self.count - self.paths.len()).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
        let phrase = format!("names it at {}{}", self.paths.join(", "), more.unwrap_or_default());
        let item = Item::new(object, Status::Mention, vec![phrase], Vec::new()).with_deletion(now);
        // A mention does not show that the node is what its finalizers wait for.
        Item { path: self.paths.into_iter().next(), remedies: Vec::new(), ..item }
    }
}
