//! The values of `--kinds`.

use std::ffi::OsStr;

use clap::{
    Arg, Command,
    builder::{PossibleValue, StringValueParser, TypedValueParser},
};

use crate::orphan::{CATALOG, Entry, Origin, Policy, Rule};

/// Takes every spelling of a kind, and offers the short ones for completion.
#[derive(Clone)]
pub struct KindsParser;

pub fn rules_for(text: &str) -> Result<Vec<Rule>, String> {
    let named = |entry: &'static Entry| Rule::built_in(entry, Origin::Named);
    match text.trim().to_ascii_lowercase().as_str() {
        "all" => Ok(CATALOG.iter().filter(|entry| entry.in_all).map(named).collect()),
        "known" => Ok(selectable().map(|entry| Rule::built_in(entry, Origin::Known)).collect()),
        name => match Entry::called(name) {
            Ok(Some(entry)) if entry.policy == Policy::Guarded => {
                Err(format!("{} cannot be selected: {}", entry.resource, entry.risk))
            }
            Ok(Some(entry)) => Ok(vec![named(entry)]),
            Ok(None) => Err("choose from nrt, nodefeature, lease, all, known, or a collect or report resource that \
                             `kubectl nrt-gc discover` shows; describe any other kind with --rule"
                .into()),
            Err(meanings) => {
                Err(format!("that can mean {}; name the per-node kind in full, with its group", meanings.join(" or ")))
            }
        },
    }
}

fn selectable() -> impl Iterator<Item = &'static Entry> {
    CATALOG.iter().filter(|entry| entry.policy != Policy::Guarded)
}

impl TypedValueParser for KindsParser {
    type Value = Vec<Rule>;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<Self::Value, clap::Error> {
        StringValueParser::new().try_map(|text| rules_for(&text)).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let names = ["all", "known"].map(String::from).into_iter().chain(selectable().map(Entry::short_name));
        Some(Box::new(names.map(PossibleValue::new)))
    }
}
