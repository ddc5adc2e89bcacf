//! The built-in kinds.

use super::source::NodeSource;

/// The only namespace whose Leases belong to Nodes. Elsewhere they are leader-election locks.
pub const NODE_LEASE_NAMESPACE: &str = "kube-node-lease";

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// The short name, then the singular, which is also the Kind in lower case.
    pub names: [&'static str; 2],
    pub(super) plural: &'static str,
    pub(super) group: &'static str,
    node_label: Option<&'static str>,
    pub(super) only_namespace: Option<&'static str>,
}

/// The first entry is the default kind.
pub const CATALOG: &[Entry] = &[
    Entry {
        names: ["nrt", "noderesourcetopology"],
        plural: "noderesourcetopologies",
        group: "topology.node.k8s.io",
        node_label: None,
        only_namespace: None,
    },
    Entry {
        names: ["nodefeature", "nodefeature"],
        plural: "nodefeatures",
        group: "nfd.k8s-sigs.io",
        node_label: Some("nfd.node.kubernetes.io/node-name"),
        only_namespace: None,
    },
    Entry {
        names: ["lease", "lease"],
        plural: "leases",
        group: "coordination.k8s.io",
        node_label: None,
        only_namespace: Some(NODE_LEASE_NAMESPACE),
    },
];

impl Entry {
    /// Takes the short, singular, plural and group-qualified spellings, in any letter case.
    pub fn is_called(&self, spelling: &str) -> bool {
        let spelling = spelling.to_ascii_lowercase();
        let name = spelling.strip_suffix(&format!(".{}", self.group)).unwrap_or(&spelling);
        let singular = name.strip_suffix('s').unwrap_or(name);
        name == self.plural || self.names.contains(&singular)
    }

    pub(super) fn source(&self) -> NodeSource {
        self.node_label.map_or(NodeSource::Name, |key| NodeSource::Label(key.into()))
    }
}
