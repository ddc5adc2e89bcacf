//! Cuts the names of one column to a width, so that they can still be told apart.

use std::collections::{BTreeSet, HashMap};

use dialoguer::console::truncate_str;

/// Returns the short form of each of the `long` names: the first of its possible cuts that no other shares.
pub fn shorten(long: &BTreeSet<String>, width: usize) -> HashMap<&str, String> {
    let mut short = HashMap::new();
    let mut choices = Vec::from_iter(long.iter().map(|name| (&**name, cuts(name, width))));
    while short.len() < long.len() {
        let mut sharing: HashMap<String, Vec<&str>> = HashMap::new();
        for (name, cuts) in &mut choices {
            if let Some(cut) = cuts.next() {
                sharing.entry(cut).or_default().push(name);
            }
        }
        if sharing.is_empty() {
            break;
        }
        for (cut, names) in sharing.into_iter().filter(|(_, names)| names.len() == 1) {
            short.entry(names[0]).or_insert(cut);
        }
    }
    for name in long {
        short.entry(name).or_insert_with(|| cuts(name, width).next().unwrap_or_default());
    }
    short
}

/// The ways to cut `name`, the most telling first.
fn cuts(name: &str, width: usize) -> impl Iterator<Item = String> {
    let length = name.chars().count();
    let kept = width.saturating_sub(1);
    let part = move |from: usize, count: usize| String::from_iter(name.chars().skip(from).take(count));
    let ends = move |head: usize, tail: usize, end: usize| {
        format!("{}…{}", part(0, head), part(end.saturating_sub(tail), tail))
    };
    // What tells one host from another comes before the first dot, so its domain is the first to go.
    let keeping_the_host = (0..kept.min(4)).map(move |tail| match name.chars().position(|letter| letter == '.') {
        Some(dot) if dot > kept - tail => {
            let room = kept - tail - 1;
            format!("{}…{}", ends(room / 2, room.div_ceil(2), dot), part(length.saturating_sub(tail), tail))
        }
        dot => {
            let head = dot.unwrap_or_default().max(kept / 2);
            ends(head, kept - head, length)
        }
    });
    let keeping_both_ends = (0..=kept).rev().map(move |head| ends(head, kept - head, length));
    let keeping_the_middle = (1..length).map(move |from| format!("…{}…", part(from, kept.saturating_sub(1))));
    // Some letters take two columns.
    keeping_the_host
        .chain(keeping_both_ends)
        .chain(keeping_the_middle)
        .map(move |cut| truncate_str(&cut, width, "…").into())
}

#[cfg(test)]
mod tests {
    use dialoguer::console::measure_text_width;

    use super::*;

    #[test]
    fn names_stay_distinct_wherever_they_differ() {
        let long = "a-long-part-that-every-name-shares";
        for pattern in ["ip-10-0-#.L", "gke-L-#", "L.#.L", "L-#.L", "日本語日本語日本語-#"] {
            let names = BTreeSet::from_iter((0..300).map(|n| pattern.replace('#', &n.to_string()).replace('L', long)));
            let shown = BTreeSet::from_iter(shorten(&names, 16).into_values());
            assert_eq!(shown.len(), names.len(), "{pattern}");
            assert!(shown.iter().all(|name| measure_text_width(name) <= 16), "{pattern}");
        }
    }

    #[test]
    fn two_objects_of_one_host_both_keep_its_name() {
        let names =
            BTreeSet::from(["ip-10-0-123-145.ec2.internal", "ip-10-0-123-145.ec2.internal.bond0"].map(String::from));
        assert!(shorten(&names, 16).values().all(|short| short.contains("123-145")));
    }

    #[test]
    fn a_name_alone_keeps_what_tells_its_host() {
        for (name, short) in [
            ("ip-10-0-123-45.eu-west-1.compute.internal", "ip-10-0-123-45…l"),
            ("gke-prod-default-pool-1a2b3c4d-x7k2", "gke-pro…c4d-x7k2"),
            ("gke-prod-default-pool-1a2b3c4d-x7k2.c.shop.internal", "gke-pro…4d-x7k2…"),
        ] {
            assert_eq!(shorten(&[name.into()].into(), 16)[name], short);
        }
    }
}
