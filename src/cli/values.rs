//! Parsers of values whose errors name the way that works.

use std::ffi::OsStr;

use clap::{
    Arg, Command, ValueEnum,
    builder::{EnumValueParser, PossibleValue, PossibleValuesParser, TypedValueParser},
    error::ErrorKind,
};
use strum::VariantNames;

use crate::{diagnosis::TargetKind, orphan::Status, output::Format};

/// Refuses an empty value, because a filter that is left empty by mistake would select everything.
pub fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it cannot be empty; is a shell variable unset?") } else { Ok(text.into()) }
}

/// Takes a node's name, or `node/NAME`, as `kubectl get nodes -o name` prints it.
pub fn node_name(text: &str) -> Result<String, &'static str> {
    match text.strip_prefix("node/").or(text.strip_prefix("nodes/")).unwrap_or(text) {
        name if name.contains('/') => {
            Err("give the name of a node, and not of another object. list-orphans and prune \
                                           take kinds with --kinds, and prune -f takes the objects of a report")
        }
        name => not_blank(name),
    }
}

/// The tables show a volume as `pv/NAME`.
pub fn volume_name(text: &str) -> Result<String, &'static str> {
    not_blank(text.strip_prefix("pv/").or(text.strip_prefix("persistentvolume/")).unwrap_or(text))
}

pub fn claim_name(text: &str) -> Result<(String, String), &'static str> {
    match Vec::from_iter(text.split('/'))[..] {
        [namespace, name] => Ok((not_blank(namespace)?, not_blank(name)?)),
        _ => Err("give the claim's namespace and name, such as kafka/data-kafka-6"),
    }
}

/// What `inspect` can be asked about.
#[derive(Clone, PartialEq, Eq)]
pub enum Topic {
    Node(String),
    Object(TargetKind, String),
}

pub fn subject(text: &str) -> Result<Topic, &'static str> {
    let Some((kind, name)) = text.split_once('/') else { return not_blank(text).map(Topic::Node) };
    if name.contains('/') {
        return Err("write pod/NAME or pvc/NAME, and give the namespace with -n");
    }
    let name = not_blank(name)?;
    match &*kind.to_ascii_lowercase() {
        "node" | "nodes" | "no" => Ok(Topic::Node(name)),
        "pod" | "pods" | "po" => Ok(Topic::Object(TargetKind::Pod, name)),
        "pvc" | "persistentvolumeclaim" | "persistentvolumeclaims" => {
            Ok(Topic::Object(TargetKind::PersistentVolumeClaim, name))
        }
        _ => Err("give the name of a node, or pod/NAME or pvc/NAME with -n for its namespace"),
    }
}

pub fn concurrency(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|number| (1..=256).contains(number)).ok_or("give a number from 1 to 256")
}

pub fn status() -> impl TypedValueParser<Value = Status> {
    let spelled = |text: String| Status::VARIANTS.iter().find(|status| status.eq_ignore_ascii_case(&text));
    PossibleValuesParser::new(Status::VARIANTS).try_map(move |text| spelled(text).unwrap_or(&"").parse::<Status>())
}

#[derive(Clone)]
pub struct FormatParser {
    offers_names: bool,
}

impl FormatParser {
    pub fn all() -> Self {
        FormatParser { offers_names: true }
    }

    /// It still takes `-o name`, so that the command can say why it has none.
    pub fn without_names() -> Self {
        FormatParser { offers_names: false }
    }
}

impl TypedValueParser for FormatParser {
    type Value = Format;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<Format, clap::Error> {
        let is_template = |name: &&str| value.to_string_lossy().starts_with(name);
        match ["jsonpath", "custom-columns", "go-template", "template"].into_iter().find(is_template) {
            Some(name) => {
                let why = format!(
                    "-o {name} is not supported; pick fields from -o json, such as with: jq -r '.items[].name'"
                );
                Err(command.clone().error(ErrorKind::InvalidValue, why))
            }
            None => EnumValueParser::new().parse_ref(command, arg, value),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let offered = Format::value_variants().iter().filter(|format| self.offers_names || **format != Format::Name);
        Some(Box::new(offered.filter_map(ValueEnum::to_possible_value)))
    }
}
