//! Compares the names of nodes. One machine goes by several: with and without a DNS suffix, and in any letter case.

use std::net::Ipv4Addr;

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
