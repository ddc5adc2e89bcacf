//! Finds nodes' names anywhere in an object. It yields where a name is, and never the text around it.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::{AhoCorasick, BuildError};
use serde_json::value::RawValue;

use super::objects::Reference;
use crate::{
    json::{Segment, keys_and_strings},
    orphan::is_made_of,
};

/// serde_json gives up at 128 levels.
const DEEPEST: usize = 100;
const MOST_PATHS: usize = 5;
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// An object that names a node.
pub struct Mention {
    pub node: Box<str>,
    pub object: Reference,
    pub places: Places,
}

#[derive(Default)]
pub struct Places {
    /// The first few.
    pub paths: Vec<String>,
    pub count: usize,
}

/// The search for some nodes. It takes one pass over a text, however many they are.
pub struct Search {
    automaton: AhoCorasick,
    patterns: Vec<Pattern>,
}

struct Pattern {
    text: String,
    node: Box<str>,
    /// A name that is not wanted is looked for only because a wanted one is a part of it.
    is_wanted: bool,
}

impl Search {
    /// Each node comes with its hostname, and with whether it is wanted.
    pub fn new<'a>(nodes: impl Iterator<Item = (&'a str, Option<&'a str>, bool)>) -> Result<Self, BuildError> {
        let mut patterns = Vec::new();
        for (node, hostname, is_wanted) in nodes {
            for text in [node].into_iter().chain(hostname.filter(|hostname| !hostname.eq_ignore_ascii_case(node))) {
                patterns.push(Pattern { text: text.to_ascii_lowercase(), node: node.into(), is_wanted });
            }
        }
        let of_wanted = automaton(patterns.iter().filter(|pattern| pattern.is_wanted))?;
        patterns.retain(|pattern| of_wanted.is_match(&pattern.text));
        Ok(Search { automaton: automaton(patterns.iter())?, patterns })
    }

    /// Returns the places of each node in `object`, and whether all of it could be searched.
    pub fn places(&self, object: &RawValue) -> (BTreeMap<&str, Places>, bool) {
        let mut found = BTreeMap::<&str, Places>::new();
        let is_whole = keys_and_strings(object, DEEPEST, |path, string| {
            // This only repeats the keys of the rest.
            if path.get(1).and_then(Segment::key) == Some("managedFields") {
                return;
            }
            let text = string.or_else(|| path.last()?.key()).unwrap_or_default();
            for pattern in self.wanted_in(text) {
                let places = found.entry(&pattern.node).or_default();
                let path = self.spell(path);
                if places.paths.last() != Some(&path) {
                    places.count += 1;
                    if places.paths.len() < MOST_PATHS {
                        places.paths.push(path);
                    }
                }
            }
        });
        for places in found.values_mut() {
            // kubectl's copy of the object comes early, but says the least.
            places.paths.sort_by_key(|path| path.contains(LAST_APPLIED));
        }
        (found, is_whole)
    }

    /// Each name that stands in `text` with no letter or digit on either side.
    fn all_in(&self, text: &str) -> Vec<(Range<usize>, &Pattern)> {
        let mut found = Vec::new();
        for hit in self.automaton.find_overlapping_iter(text) {
            let is_delimited = !text[..hit.start()].ends_with(char::is_alphanumeric)
                && !text[hit.end()..].starts_with(char::is_alphanumeric);
            if is_delimited {
                found.push((hit.range(), &self.patterns[hit.pattern()]));
            }
        }
        found
    }

    /// One pattern for each wanted node in `text`. The longer name of another node is no mention.
    fn wanted_in(&self, text: &str) -> Vec<&Pattern> {
        let mut found = self.all_in(text);
        found.sort_by_key(|(place, _)| (place.start, usize::MAX - place.end));
        let mut wanted = Vec::new();
        let mut widest = 0..0;
        for (place, pattern) in found {
            if place.end > widest.end {
                widest = place.clone();
            }
            if place == widest && pattern.is_wanted {
                wanted.push(pattern);
            }
        }
        wanted.sort_by_key(|pattern| &pattern.node);
        wanted.dedup_by_key(|pattern| &pattern.node);
        wanted
    }

    /// A key that has other text around a name is shown as `*NAME*`.
    fn spell(&self, path: &[Segment]) -> String {
        let step = |step: &Segment| match step {
            Segment::Index(index) => format!("[{index}]"),
            Segment::Key(key) => match self.all_in(key).into_iter().max_by_key(|(place, _)| place.len()) {
                Some((place, pattern)) if place.len() < key.len() => format!("[*{}*]", pattern.text),
                _ if is_made_of(key, "-_") => format!(".{key}"),
                _ => format!("[\"{key}\"]"),
            },
        };
        String::from_iter(path.iter().map(step)).trim_start_matches('.').into()
    }
}

fn automaton<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> Result<AhoCorasick, BuildError> {
    AhoCorasick::builder().ascii_case_insensitive(true).build(patterns.map(|pattern| &pattern.text))
}
