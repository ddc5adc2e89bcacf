//! What the user asks about, and which node a name means.

use std::collections::{BTreeMap, BTreeSet};

use super::{links::Groups, model::Model};
use crate::names::short_name;

const MOST_SUGGESTIONS: usize = 5;
const MOST_TYPOS: usize = 2;

#[derive(Clone, Default)]
pub struct Question {
    /// The overview is of every node in trouble, and reads less of each.
    pub is_overview: bool,
    /// `recover` needs every Pod, from one consistent list, and nothing that only explains.
    pub is_for_recovery: bool,
    /// Nodes as the user has spelled them. A hostname or a short name will do.
    pub nodes: Vec<String>,
    pub objects: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub kind: TargetKind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum TargetKind {
    Pod,
    PersistentVolumeClaim,
}

#[derive(Debug, PartialEq)]
pub enum Lookup<'a> {
    One(&'a str),
    Several(Vec<&'a str>),
    Unknown,
}

/// Every node that is known, whether or not it has a Node.
pub struct Directory<'a> {
    /// Each has its hostname, if that is known.
    pub nodes: BTreeMap<&'a str, Option<&'a str>>,
    pub absent: BTreeSet<&'a str>,
    by_short_name: Groups<String, &'a str>,
}

impl<'a> Directory<'a> {
    pub fn new(model: &Model<'a>) -> Self {
        let mut nodes = model.absent_nodes();
        let absent = nodes.keys().copied().collect();
        nodes.extend(model.nodes.all.iter().map(|node| (node.name(), node.hostname())));
        let mut by_short_name = Groups::default();
        for (&name, &hostname) in &nodes {
            for short in BTreeSet::from_iter([name].into_iter().chain(hostname).map(short_name)) {
                by_short_name.add(short, name);
            }
        }
        Directory { nodes, absent, by_short_name }
    }

    pub fn look_up(&self, typed: &str) -> Lookup<'a> {
        if let Some((name, _)) = self.nodes.get_key_value(typed) {
            return Lookup::One(name);
        }
        let short = short_name(typed);
        let fits = |name: &&'a str| {
            let mut aliases = [*name].into_iter().chain(self.nodes[name]);
            // A missing node may be known only by the hostname in a volume's selector.
            let is_its_hostname = self.absent.contains(name) && *name == short;
            is_its_hostname
                || typed.eq_ignore_ascii_case(&short)
                || aliases.any(|alias| alias.eq_ignore_ascii_case(typed))
        };
        let fitting = Vec::from_iter(self.by_short_name.get(short.clone()).iter().copied().filter(fits));
        match fitting[..] {
            [] => Lookup::Unknown,
            [name] => Lookup::One(name),
            _ => Lookup::Several(fitting),
        }
    }

    /// The nodes that `question` names. A name that fits none is taken as it is, since a Pod may be bound to it.
    pub fn meant_by(&self, question: &'a Question) -> BTreeSet<&'a str> {
        let meant = |typed: &'a String| match self.look_up(typed) {
            Lookup::One(name) => Some(name),
            Lookup::Unknown => Some(typed.as_str()),
            Lookup::Several(_) => None,
        };
        question.nodes.iter().filter_map(meant).collect()
    }

    /// The nodes that `typed` may be a mistake for.
    pub fn suggestions(&self, typed: &str) -> Vec<&'a str> {
        let short = short_name(typed);
        let mut near = Vec::new();
        for &name in self.nodes.keys().filter(|name| **name != typed) {
            let typos = strsim::damerau_levenshtein(&short_name(name), &short);
            if typos <= MOST_TYPOS || name.contains(typed) {
                near.push((typos, !self.absent.contains(name), name));
            }
        }
        near.sort_unstable();
        near.into_iter().take(MOST_SUGGESTIONS).map(|(.., name)| name).collect()
    }
}
