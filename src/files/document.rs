//! Reads one JSON or YAML document, whole or not at all.
//!
//! No error here quotes the file, which may be one with secrets that was named by mistake.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::text;

pub struct Document {
    json: String,
    /// Unlike JSON, YAML that is cut short can still be valid, so its reader must look for other signs.
    pub is_yaml: bool,
    /// Whether the document is YAML whose last line is unfinished, and is part of something nested.
    pub ends_mid_line: bool,
}

impl Document {
    /// Reads the file at `path`, or stdin if that is `-`.
    pub fn read(path: &Path, most_mib: u64) -> Result<Self> {
        let (most, mut bytes) = (most_mib << 20, Vec::new());
        let (input, length): (Box<dyn Read>, u64) = match path.to_str() {
            Some("-") => (Box::new(io::stdin()), 0),
            _ => (Box::new(File::open(path)?), path.metadata()?.len()),
        };
        let is_within = length <= most && input.take(most + 1).read_to_end(&mut bytes)? as u64 <= most;
        ensure!(is_within, "it exceeds the limit of {most_mib} MiB; split its items over several files");
        Self::parse(text::decode(&bytes)?)
    }

    fn parse(text: String) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "it is empty; did the command that should have written it fail?");
        let Err(not_json) = serde_json::from_str::<IgnoredAny>(&text) else {
            return Ok(Document { json: text, is_yaml: false, ends_mid_line: false });
        };
        let options = serde_saphyr::options! {
            strict_booleans: true,
            // The limit on the file's size stands in for the parser's own limits.
            budget: serde_saphyr::budget! { max_events: usize::MAX, max_nodes: usize::MAX, max_total_scalar_bytes: 2 * text.len() },
        };
        let (line, column) = (not_json.line(), not_json.column());
        match serde_saphyr::from_str_with_options::<Value>(&text, options) {
            _ if not_json.is_eof() => bail!("it is cut short at line {line}; write or copy it again"),
            Ok(value) => {
                let ends_mid_line = text.rsplit('\n').next().is_some_and(|last| last.starts_with([' ', '-']));
                Ok(Document { json: value.to_string(), is_yaml: true, ends_mid_line })
            }
            Err(_) if text.trim_start().starts_with('{') => {
                bail!("it is not one JSON document (line {line}, column {column})")
            }
            Err(error) => {
                let place = error.location().map(|at| format!(" (line {}, column {})", at.line(), at.column()));
                bail!("it is neither JSON nor one YAML document{}", place.unwrap_or_default())
            }
        }
    }

    pub fn to<T: DeserializeOwned>(&self) -> Result<T> {
        typed(&self.json)
    }
}

pub fn typed<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let place = Some(error.path().to_string()).filter(|path| path != ".").unwrap_or("it".into());
        match error.inner().to_string().strip_prefix("missing field `").and_then(|rest| rest.split('`').next()) {
            Some(field) => anyhow!("{place} has no \"{field}\""),
            None => anyhow!("{place} has the wrong type"),
        }
    })
}
