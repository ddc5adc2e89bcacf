//! Compares the names of nodes. One machine goes by several: with and without a DNS suffix, and in any letter case.

use std::{collections::BTreeSet, net::Ipv4Addr, sync::Arc};

/// Whether one name is the other, or is the other with a DNS suffix.
pub fn are_similar(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let (start, suffix) = long.as_bytes().split_at(short.len());
    start.eq_ignore_ascii_case(short.as_bytes()) && suffix.first().is_none_or(|&next| next == b'.')
}

/// The name in lower case and without any DNS suffix. The dots of an IPv4 address begin no suffix.
///
/// This is looser than [`are_similar`], since `a.east` and `a.west` have the same short name. It suits the search for
/// signs that a machine is alive, where a false match only keeps something.
pub fn short_name(name: &str) -> String {
    let first_labels = |count: usize| name.match_indices('.').nth(count - 1).map_or(name, |(dot, _)| &name[..dot]);
    let is_address = first_labels(4).parse::<Ipv4Addr>().is_ok();
    first_labels(if is_address { 4 } else { 1 }).to_ascii_lowercase()
}

/// Values that are filed under names, and found by any name that [is similar](are_similar).
#[derive(Clone, Debug, Default)]
pub struct NameIndex(BTreeSet<(Arc<str>, Arc<str>)>);

impl<'a> FromIterator<(&'a Arc<str>, &'a Arc<str>)> for NameIndex {
    fn from_iter<I: IntoIterator<Item = (&'a Arc<str>, &'a Arc<str>)>>(pairs: I) -> Self {
        NameIndex(pairs.into_iter().map(|(name, value)| (in_lower_case(name), value.clone())).collect())
    }
}

impl NameIndex {
    pub fn insert(&mut self, name: &Arc<str>, value: &Arc<str>) {
        self.0.insert((in_lower_case(name), value.clone()));
    }

    pub fn remove(&mut self, name: &Arc<str>, value: &Arc<str>) {
        self.0.remove(&(in_lower_case(name), value.clone()));
    }

    /// A value comes once for each similar name that it is filed under.
    pub fn similar_to(&self, name: &str) -> Vec<&Arc<str>> {
        let name = name.to_ascii_lowercase();
        let mut values = Vec::new();
        for end in name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]) {
            let same_or_shorter = &name[..end];
            values.extend(self.between(same_or_shorter, &format!("{same_or_shorter}\0")));
        }
        // In ASCII the slash follows the dot, so these are the names with a longer suffix.
        values.extend(self.between(&format!("{name}."), &format!("{name}/")));
        values
    }

    fn between<'a>(&'a self, first: &str, past: &str) -> impl Iterator<Item = &'a Arc<str>> + use<'a> {
        let range = (Arc::from(first), Arc::default())..(Arc::from(past), Arc::default());
        self.0.range(range).map(|(_, value)| value)
    }
}

/// Nearly every name is in lower case already, and is then shared and not copied.
fn in_lower_case(name: &Arc<str>) -> Arc<str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.clone() }
}
