//! The per-node kinds, and how an object of each names its Node.

use std::{fmt, str::FromStr};

/// The only namespace whose Leases belong to Nodes. Elsewhere they are leader-election locks.
pub const NODE_LEASE_NAMESPACE: &str = "kube-node-lease";

pub struct BuiltIn {
    /// The short name, then the singular, which is also the Kind in lower case.
    pub names: [&'static str; 2],
    plural: &'static str,
    group: &'static str,
    node_label: Option<&'static str>,
    only_namespace: Option<&'static str>,
}

/// The first entry is the default kind.
pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        names: ["nrt", "noderesourcetopology"],
        plural: "noderesourcetopologies",
        group: "topology.node.k8s.io",
        node_label: None,
        only_namespace: None,
    },
    BuiltIn {
        names: ["nodefeature", "nodefeature"],
        plural: "nodefeatures",
        group: "nfd.k8s-sigs.io",
        node_label: Some("nfd.node.kubernetes.io/node-name"),
        only_namespace: None,
    },
    BuiltIn {
        names: ["lease", "lease"],
        plural: "leases",
        group: "coordination.k8s.io",
        node_label: None,
        only_namespace: Some(NODE_LEASE_NAMESPACE),
    },
];

impl BuiltIn {
    /// Takes the short, singular, plural and group-qualified spellings, in any letter case.
    pub fn is_called(&self, spelling: &str) -> bool {
        let spelling = spelling.to_ascii_lowercase();
        let name = spelling.strip_suffix(&format!(".{}", self.group)).unwrap_or(&spelling);
        let singular = name.strip_suffix('s').unwrap_or(name);
        name == self.plural || self.names.contains(&singular)
    }

    pub fn rule(&self) -> Rule {
        Rule {
            plural: self.plural.into(),
            group: self.group.into(),
            node_key: self.node_label.map_or(NodeKey::Name, |key| NodeKey::Label(key.into())),
            only_namespace: self.only_namespace,
            built_in: true,
        }
    }
}

/// Where an object holds the name of its Node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeKey {
    Name,
    Label(String),
}

/// A resource whose objects each belong to one Node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub plural: String,
    pub group: String,
    pub node_key: NodeKey,
    pub only_namespace: Option<&'static str>,
    pub built_in: bool,
}

impl Rule {
    /// Whether it reads a built-in kind's node from the wrong place.
    pub fn contradicts_built_in(&self) -> bool {
        BUILT_IN.iter().map(BuiltIn::rule).any(|known| known.same_resource(self) && known.node_key != self.node_key)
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
        let made_of = |text: &str, marks: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };

        let (resource, key) = text.split_once('=').ok_or(FORM)?;
        let node_key = match key.strip_prefix("label:") {
            Some(label) if made_of(label, "-_./") => NodeKey::Label(label.into()),
            None if key == "name" => NodeKey::Name,
            _ => return Err(FORM),
        };
        let resource = resource.to_ascii_lowercase();
        if !resource.split('.').all(|part| made_of(part, "-")) {
            return Err(FORM);
        }
        let (plural, group) = resource.split_once('.').filter(|(_, group)| group.contains('.')).ok_or(
            "the group must contain a dot, which keeps Pods and workloads out of reach; \
             `kubectl api-resources -o name` lists the full names",
        )?;

        // Spelling a built-in kind as a rule must not lift its confinement.
        let built_in = BUILT_IN.iter().find(|kind| kind.plural == plural && kind.group == group);
        Ok(Rule {
            plural: plural.into(),
            group: group.into(),
            node_key,
            only_namespace: built_in.and_then(|kind| kind.only_namespace),
            built_in: false,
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
}

impl Kind {
    pub fn api_version(&self) -> String {
        format!("{}/{}", self.rule.group, self.version)
    }
}
