//! Where an object holds the name of its Node.

/// Always matched in full, so that a new source cannot be taken for an old one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeSource {
    Name,
    Label(String),
}

impl NodeSource {
    pub(super) fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix("label:") {
            Some(key) => is_made_of(key, "-_./").then(|| Self::Label(key.into())),
            None => (text == "name").then_some(Self::Name),
        }
    }

    /// Why an object names no Node.
    pub(super) fn describe_gap(&self) -> String {
        match self {
            Self::Name => "Its name is empty".into(),
            Self::Label(key) => format!("The label {key} is missing or empty"),
        }
    }
}

pub(super) fn is_made_of(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}
