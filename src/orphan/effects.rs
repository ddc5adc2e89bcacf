//! What other projects' finalizers and leftovers do to a node, from `effects.yaml`.

use std::sync::LazyLock;

use serde::Deserialize;

pub static EFFECTS: LazyLock<Effects> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("effects.yaml")).expect("the tests of inspect read it"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Effects {
    node_finalizers: Vec<NodeFinalizer>,
    leftovers: Vec<Leftover>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NodeFinalizer {
    names: Vec<String>,
    pub effect: String,
    /// Whether it takes a control-plane Node out of etcd, which Kubernetes itself does not.
    #[serde(default)]
    removes_etcd_member: bool,
}

/// An object that is named for a node and an ending, and that is no kind of the catalogue.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Leftover {
    resource: String,
    endings: Vec<String>,
    effect: String,
}

impl Effects {
    pub fn of_finalizer(&self, name: &str) -> Option<&NodeFinalizer> {
        self.node_finalizers.iter().find(|finalizer| finalizer.names.iter().any(|own| own == name))
    }

    pub fn removes_etcd_member(&self, finalizer: &str) -> bool {
        self.of_finalizer(finalizer).is_some_and(|known| known.removes_etcd_member)
    }

    pub fn of_leftover(&self, resource: &str, name: &str) -> Option<&str> {
        let fits = |leftover: &&Leftover| leftover.endings.iter().any(|ending| name.ends_with(ending));
        let mut leftovers = self.leftovers.iter().filter(|leftover| leftover.resource == resource);
        leftovers.find(fits).map(|leftover| &*leftover.effect)
    }
}
