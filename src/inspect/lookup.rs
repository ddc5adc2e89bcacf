//! Finds the node that the user means by a name.

use super::{
    diagnosis::{Diagnoses, Diagnosis},
    state::State,
};

const MOST_SUGGESTIONS: usize = 5;
const MOST_TYPOS: usize = 2;

#[derive(Debug, PartialEq)]
pub enum Lookup {
    One(String),
    Several(Vec<String>),
    /// No node fits, and these have similar names.
    Unknown(Vec<String>),
}

pub fn look_up(nodes: &Diagnoses, name: &str) -> Lookup {
    if nodes.contains_key(name) {
        return Lookup::One(name.into());
    }
    let name = name.to_ascii_lowercase();
    let before_dot = |name: &str| name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let fits = |node: &&Diagnosis| {
        let mut aliases = [&node.node].into_iter().chain(&node.hostname);
        // A missing node may be known only by the hostname in a volume's selector.
        let is_hostname_of_it = node.state == State::Missing && node.node == before_dot(&name);
        is_hostname_of_it || aliases.any(|alias| alias.eq_ignore_ascii_case(&name) || before_dot(alias) == name)
    };
    let mut fitting = Vec::from_iter(nodes.values().filter(fits).map(|node| node.node.clone()));
    match fitting.len() {
        0 => {}
        1 => return Lookup::One(fitting.remove(0)),
        _ => return Lookup::Several(fitting),
    }

    let near = nodes.values().filter_map(|node| {
        let typos = strsim::damerau_levenshtein(&before_dot(&node.node), &before_dot(&name));
        (typos <= MOST_TYPOS || node.node.contains(&name)).then_some((typos, node.state, &node.node))
    });
    let mut near = Vec::from_iter(near);
    near.sort_unstable();
    Lookup::Unknown(near.into_iter().take(MOST_SUGGESTIONS).map(|(_, _, node)| node.clone()).collect())
}
