//! Cuts the names of one column to a width, so that they can still be told apart.

use std::collections::{BTreeSet, HashMap};

use dialoguer::console::{measure_text_width, truncate_str};

/// Returns the short form of each name that is too long: the first of its possible cuts that no other name shares.
pub fn shorten<'a>(names: impl Iterator<Item = &'a str>, width: usize) -> HashMap<&'a str, String> {
    let long = BTreeSet::from_iter(names.filter(|name| measure_text_width(name) > width));
    let (mut short, longest) = (HashMap::new(), long.iter().map(|name| name.len()).max().unwrap_or_default());
    for way in 0..longest {
        let mut sharing: HashMap<String, Vec<&str>> = HashMap::new();
        long.iter().for_each(|name| sharing.entry(cut(name, width, way)).or_default().push(name));
        for (cut, names) in sharing.into_iter().filter(|(_, names)| names.len() == 1) {
            short.entry(names[0]).or_insert(cut);
        }
        if short.len() == long.len() {
            break;
        }
    }
    long.into_iter().map(|name| (name, short.remove(name).unwrap_or_else(|| cut(name, width, 0)))).collect()
}

/// The way 0 is the usual cut. The ways after it move the cut along the name, and then keep only a part of its middle.
fn cut(name: &str, width: usize, way: usize) -> String {
    let (letters, kept) = (Vec::from_iter(name.chars()), width.saturating_sub(1));
    let part = |from: usize, length: usize| String::from_iter(letters.iter().skip(from).take(length));
    let ends =
        |head: usize, tail: usize, end: usize| format!("{}…{}", part(0, head), part(end.saturating_sub(tail), tail));
    let cut = match (way, letters.iter().position(|letter| *letter == '.')) {
        // What tells one host from another comes before the first dot, so its domain is the first to go.
        (0, Some(dot)) if dot > kept && kept > 0 => ends((kept - 1) / 2, kept / 2, dot) + "…",
        (0, dot) => {
            let head = dot.unwrap_or_default().clamp(kept / 2, kept);
            ends(head, kept - head, letters.len())
        }
        _ if way <= width => ends(way - 1, width - way, letters.len()),
        _ => format!("…{}…", part(way - width, kept.saturating_sub(1))),
    };
    // Some letters take two columns.
    truncate_str(&cut, width, "…").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_distinct_wherever_they_differ() {
        let long = "a-long-part-that-every-name-shares";
        for pattern in ["ip-10-0-#.L", "gke-L-#", "L.#.L", "L-#.L", "#", "日本語日本語日本語-#"] {
            let names = Vec::from_iter((0..300).map(|n| pattern.replace('#', &n.to_string()).replace('L', long)));
            let short = shorten(names.iter().map(|name| &**name), 16);
            let shown = BTreeSet::from_iter(names.iter().map(|name| short.get(&**name).unwrap_or(name)));
            assert_eq!(shown.len(), names.len(), "{pattern}");
            assert!(shown.iter().all(|name| measure_text_width(name) <= 16), "{pattern}");
        }
    }

    #[test]
    fn a_name_alone_keeps_what_tells_its_host() {
        for (name, short) in [
            ("ip-10-0-123-45.eu-west-1.compute.internal", "ip-10-0-123-45…l"),
            ("gke-prod-default-pool-1a2b3c4d-x7k2", "gke-pro…c4d-x7k2"),
            ("gke-prod-default-pool-1a2b3c4d-x7k2.c.shop.internal", "gke-pro…4d-x7k2…"),
        ] {
            assert_eq!(shorten([name].into_iter(), 16)[name], short);
        }
    }
}
