//! A per-node resource, as the user selects it and as a cluster serves it.

use std::{fmt, str::FromStr};

use super::{
    catalog::{CATALOG, Entry},
    source::{NodeSource, is_made_of},
};

/// A resource whose objects each belong to one Node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub plural: String,
    pub group: String,
    pub source: NodeSource,
    /// Whether it comes from `--rule`, and so may be wrong.
    pub explicit: bool,
    /// Set under `--rule` too: spelling a built-in kind as a rule must not lift its confinement.
    pub(super) entry: Option<&'static Entry>,
}

impl Rule {
    pub fn built_in(entry: &'static Entry) -> Self {
        let (plural, group) = (entry.plural.into(), entry.group.into());
        Rule { plural, group, source: entry.source(), explicit: false, entry: Some(entry) }
    }

    pub fn only_namespace(&self) -> Option<&'static str> {
        self.entry?.only_namespace
    }

    pub fn same_resource(&self, other: &Rule) -> bool {
        self.plural == other.plural && self.group == other.group
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.plural, self.group)
    }
}

impl FromStr for Rule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write PLURAL.GROUP=name or PLURAL.GROUP=label:KEY, such as ciliumnodes.cilium.io=name";
        let (resource, source) = text.split_once('=').ok_or(FORM)?;
        let source = NodeSource::parse(source).ok_or(FORM)?;
        let resource = resource.to_ascii_lowercase();
        if !resource.split('.').all(|part| is_made_of(part, "-")) {
            return Err(FORM);
        }
        let (plural, group) = resource.split_once('.').filter(|(_, group)| group.contains('.')).ok_or(
            "the group must contain a dot, which keeps Pods and workloads out of reach; \
             `kubectl api-resources -o name` lists the full names",
        )?;
        let entry = CATALOG.iter().find(|entry| entry.plural == plural && entry.group == group);
        Ok(Rule { plural: plural.into(), group: group.into(), source, explicit: true, entry })
    }
}

/// A rule's resource as one cluster serves it.
#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    pub rule: Rule,
    pub name: String,
    pub version: String,
    pub namespaced: bool,
}

impl Kind {
    pub fn api_version(&self) -> String {
        format!("{}/{}", self.rule.group, self.version)
    }
}
