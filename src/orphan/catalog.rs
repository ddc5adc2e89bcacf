//! The built-in kinds, from `catalog.yaml`.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde::Deserialize;

use super::source::NodeSource;

/// The only namespace whose Leases belong to Nodes. Elsewhere they are leader-election locks.
pub const NODE_LEASE_NAMESPACE: &str = "kube-node-lease";

pub static CATALOG: LazyLock<Vec<Entry>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("catalog.yaml")).expect("every test reads the catalogue"));

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    /// The resource, as `PLURAL.GROUP`.
    pub resource: String,
    pub kind: String,
    pub node: NodeSource,
    /// Whether a name that is too long for the label is in the annotation of the same key.
    #[serde(default)]
    pub long_name_is_annotation: bool,
    pub policy: Policy,
    /// What a delete can cost, unless the policy is `collect`.
    #[serde(default)]
    pub risk: String,
    /// The plugin's own name for the kind, which help and completion use.
    alias: Option<String>,
    /// The other names that the kind's CRD gives it, and that kubectl therefore takes.
    #[serde(default)]
    short_names: Vec<String>,
    /// A well-known resource outside the catalogue that has the same short name.
    namesake: Option<String>,
    /// Whether `--kinds all` selects this kind. Scripts and roles rely on that set staying as it is.
    #[serde(default)]
    pub in_all: bool,
    pub only_namespace: Option<String>,
    /// Objects that pass this test are left out altogether.
    pub not_per_node: Option<Test>,
    /// How the kind's own project marks an object as not to be collected.
    pub protected: Option<Test>,
    /// For an object that stands for a volume's data on one node, where it has that volume's CSI handle.
    pub volume_handle: Option<Vec<String>>,
    /// The repository and file that the entry rests on, for the docs.
    upstream: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Policy {
    /// An agent normally writes the object again, so `--kinds` deletes it.
    Collect,
    /// A delete has lasting effects, so only a `--rule` deletes the object.
    Report,
    /// Objects that are in use look like orphans, so a guard holds even a `--rule`.
    Guarded,
}

/// A test of the string at one place in an object.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub at: Vec<String>,
    is: Condition,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Condition {
    Missing,
    /// The value is this text, in any letter case.
    EqualTo(String),
    OtherThan(String),
    OtherThanItsName,
    /// The value is a time in the future, or cannot be read as a time.
    StillToCome,
}

impl Test {
    pub fn passes(&self, value: Option<&str>, object_name: &str, now: Timestamp) -> bool {
        let value = value.filter(|value| !value.is_empty());
        match &self.is {
            Condition::Missing => value.is_none(),
            Condition::EqualTo(text) => value.is_some_and(|value| value.eq_ignore_ascii_case(text)),
            Condition::OtherThan(text) => value != Some(text),
            Condition::OtherThanItsName => value != Some(object_name),
            Condition::StillToCome => {
                value.is_some_and(|value| value.parse().ok().is_none_or(|time: Timestamp| time > now))
            }
        }
    }
}

impl Entry {
    pub fn of(resource: &str) -> Option<&'static Entry> {
        CATALOG.iter().find(|entry| entry.resource == resource)
    }

    /// Takes the short, singular, plural and group-qualified spellings, in any letter case.
    /// The error gives every resource that a shared name may mean.
    pub fn called(spelling: &str) -> Result<Option<&'static Entry>, Vec<&'static str>> {
        let spelling = spelling.to_ascii_lowercase();
        let found: Vec<&Entry> = CATALOG.iter().filter(|entry| entry.is_called(&spelling)).collect();
        let is_shared = |entry: &&&Entry| !spelling.contains('.') && !entry.short_names.contains(&spelling);
        let namesakes = found.iter().filter(is_shared).filter_map(|entry| entry.namesake.as_deref());
        let meanings: Vec<&str> = found.iter().map(|entry| &*entry.resource).chain(namesakes).collect();
        if meanings.len() > 1 { Err(meanings) } else { Ok(found.first().copied()) }
    }

    /// The shortest spelling that means only this kind.
    pub fn short_name(&self) -> String {
        let short = self.alias.clone().unwrap_or_else(|| self.kind.to_ascii_lowercase());
        if Entry::called(&short).is_ok() { short } else { self.resource.clone() }
    }

    pub fn plural_and_group(&self) -> (&str, &str) {
        self.resource.split_once('.').unwrap_or_default()
    }

    fn is_called(&self, spelling: &str) -> bool {
        let (plural, own_group) = self.plural_and_group();
        let (name, group) = spelling.split_once('.').unwrap_or((spelling, own_group));
        let is_singular = |name: &str| self.kind.eq_ignore_ascii_case(name) || self.alias.as_deref() == Some(name);
        let is_listed = name == plural || self.short_names.iter().any(|short| short == name);
        group == own_group && (is_listed || is_singular(name) || name.strip_suffix('s').is_some_and(is_singular))
    }
}
