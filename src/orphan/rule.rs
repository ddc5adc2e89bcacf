//! A per-node resource, as the user selects it and as a cluster serves it.

use std::{fmt, str::FromStr};

use super::{
    catalog::{Entry, Policy},
    source::{NodeSource, is_made_of},
};

/// A resource whose objects each belong to one Node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub plural: String,
    pub group: String,
    pub source: NodeSource,
    pub origin: Origin,
    /// The catalogue's entry. A `--rule` has it too, so that a rule on a built-in kind keeps its exceptions.
    pub entry: Option<&'static Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The rule comes from `--kinds known`, so its kind is probably not installed.
    Known,
    /// The user named a kind of the catalogue.
    Named,
    /// The user wrote it as a `--rule`, so it may be wrong.
    Explicit,
}

impl Rule {
    pub fn built_in(entry: &'static Entry, origin: Origin) -> Self {
        let (plural, group) = entry.plural_and_group();
        Rule { plural: plural.into(), group: group.into(), source: entry.node.clone(), origin, entry: Some(entry) }
    }

    pub fn is_explicit(&self) -> bool {
        self.origin == Origin::Explicit
    }

    /// The rule as `--rule` takes it.
    pub fn spelling(&self) -> String {
        format!("{self}={}", self.source)
    }

    pub fn only_namespace(&self) -> Option<&'static str> {
        self.entry?.only_namespace.as_deref()
    }

    /// The place that the catalogue reads the node from, if this rule reads another.
    pub fn overruled_source(&self) -> Option<&'static NodeSource> {
        Some(&self.entry?.node).filter(|known| **known != self.source)
    }

    /// What a delete can cost, if the catalogue gives its kind this policy.
    pub fn risk(&self, policy: Policy) -> Option<&'static str> {
        self.entry.filter(|entry| entry.policy == policy).map(|entry| &*entry.risk)
    }

    /// Whether the catalogue knows the kind, and does not warn against every rule on it. No other delete is advised.
    pub fn is_vouched_for(&self) -> bool {
        self.entry.is_some_and(|entry| entry.policy != Policy::Guarded)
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
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH, \
                            such as ciliumnodes.cilium.io=name";
        let (resource, source) = text.split_once('=').ok_or(FORM)?;
        let source = source.parse()?;
        let resource = resource.to_ascii_lowercase();
        if !resource.split('.').all(|part| is_made_of(part, "-")) {
            return Err(FORM.into());
        }
        let (plural, group) = resource.split_once('.').ok_or_else(|| match Entry::called(&resource) {
            Ok(Some(entry)) => format!("give the resource's full name, which is {}", entry.resource),
            _ => "give the resource's full name, as `kubectl api-resources -o name` lists it; it must contain a dot"
                .into(),
        })?;
        if !group.contains('.') {
            return Err("the group must contain a dot, which keeps Pods and workloads out of reach".into());
        }
        if group == "project.openshift.io" {
            return Err("a Project is a Namespace under another name, and a delete removes all that is in it".into());
        }
        Ok(Rule {
            plural: plural.into(),
            group: group.into(),
            source,
            origin: Origin::Explicit,
            entry: Entry::of(&resource),
        })
    }
}

/// A rule's resource as one cluster serves it.
#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    pub rule: Rule,
    pub name: String,
    pub version: String,
    pub namespaced: bool,
    pub can_be_created: bool,
}

impl Kind {
    pub fn label(&self) -> String {
        kind_label(&self.name, &self.rule.group)
    }

    /// Whether a Node's object under its own name shows that one under a similar name is left from a rename.
    ///
    /// That holds where a Node can have only one object, and where the catalogue knows that the place has the Node's
    /// name. Otherwise a live Node may have some objects under each of its names.
    pub fn shows_renames(&self) -> bool {
        let has_one_for_each_node = self.rule.source == NodeSource::Name && !self.namespaced;
        self.rule.overruled_source().is_none() && (has_one_for_each_node || self.rule.is_vouched_for())
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.rule.group, self.version)
    }
}

/// The name of a kind for people to read. Other API groups have kinds called Node, which must not pass for the Node.
pub fn kind_label(kind: &str, group: &str) -> String {
    if kind == "Node" && !group.is_empty() { format!("{kind}.{group}") } else { kind.into() }
}
