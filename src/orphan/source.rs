//! Where an object holds the name of its Node.

use std::{fmt, str::FromStr};

use serde::Deserialize;

const LONGEST_NODE_NAME: usize = 253;
const LONGEST_LABEL_VALUE: usize = 63;

/// Code always matches this without a wildcard, so that a new source cannot be taken for an old one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum NodeSource {
    Name,
    Label(String),
    /// A dotted path, such as `spec.nodeName`.
    Field(String),
}

impl NodeSource {
    /// The keys that lead from the top of an object to this place.
    pub fn path(&self) -> Vec<&str> {
        match self {
            Self::Name => vec!["metadata", "name"],
            Self::Label(key) => vec!["metadata", "labels", key],
            Self::Field(path) => path.split('.').collect(),
        }
    }

    /// Whether `text`, found in this place, can be meant as a node's name. A field may hold anything, such as a URL.
    pub fn admits(&self, text: &str) -> bool {
        match self {
            Self::Name | Self::Label(_) => !text.is_empty(),
            Self::Field(_) => could_name_a_node(text),
        }
    }

    /// Says why an object with nothing usable in this place names no Node.
    pub(super) fn describe_gap(&self) -> String {
        match self {
            Self::Name => "Its name is empty".into(),
            Self::Label(key) => format!("The label {key} is missing or empty"),
            Self::Field(path) => format!("The field {path} is missing, or holds something other than a name"),
        }
    }
}

impl FromStr for NodeSource {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            None if text == "name" => Ok(Self::Name),
            Some(("label", key)) if is_made_of(key, "-_./") => Ok(Self::Label(key.into())),
            Some(("field", path)) if path.split('.').all(is_field_name) => Ok(Self::Field(path.into())),
            Some(("field", _)) => Err("write the path as names joined by dots, such as field:spec.nodeName, \
                                       with no leading dot, braces or list indexes"),
            _ => Err("after the = write name, label:KEY or field:PATH, such as ciliumnodes.cilium.io=name"),
        }
    }
}

impl TryFrom<String> for NodeSource {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for NodeSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => write!(f, "name"),
            Self::Label(key) => write!(f, "label:{key}"),
            Self::Field(path) => write!(f, "field:{path}"),
        }
    }
}

pub(super) fn is_field_name(text: &str) -> bool {
    is_made_of(text, "-_")
}

/// Whether `text` has only letters, digits and `marks`, and is not empty.
pub fn is_made_of(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

pub fn could_name_a_node(text: &str) -> bool {
    let is_label = |label: &str| is_made_of(label, "-_") && label.trim_matches(['-', '_']) == label;
    text.split('.').all(is_label) && text.len() <= LONGEST_NODE_NAME
}

/// Whether a label can have `text` as its value. The empty value is left out.
pub fn is_label_value(text: &str) -> bool {
    text.len() <= LONGEST_LABEL_VALUE && is_made_of(text, "-_.") && text.trim_matches(['-', '_', '.']) == text
}
