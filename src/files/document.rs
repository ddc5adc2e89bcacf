//! Reads a JSON or YAML document that has a list of items, whole or not at all.
//!
//! No error here quotes the file, which may be one with secrets that was named by mistake.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::{text, yaml};

pub const MOST_ITEMS: usize = 1_000_000;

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
        let most = most_mib << 20;
        let too_long = format!("it exceeds the limit of {most_mib} MiB; split its items over several files");
        let mut bytes = Vec::new();
        if path == "-" {
            io::stdin().take(most + 1).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= most, too_long);
            file.take(most + 1).read_to_end(&mut bytes)?;
        }
        ensure!(bytes.len() as u64 <= most, too_long);
        let text = text::decode(&bytes)?;
        drop(bytes);
        Self::parse(text)
    }

    pub fn parse(text: String) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "it is empty; did the command that should have written it fail?");
        let document = match serde_json::from_str::<IgnoredAny>(&text) {
            Ok(_) => Document { json: text, is_yaml: false, ends_mid_line: false },
            Err(error) if error.is_eof() => bail!("it is cut short at line {}; write or copy it again", error.line()),
            Err(not_json) => {
                let json = yaml::to_json(&text).map_err(|not_yaml| {
                    if text.trim_start().starts_with('{') {
                        anyhow!("it is not one JSON document: {not_json}")
                    } else {
                        not_yaml
                    }
                })?;
                let ends_mid_line = text.rsplit('\n').next().is_some_and(|last| last.starts_with([' ', '-']));
                Document { json, is_yaml: true, ends_mid_line }
            }
        };

        #[derive(Deserialize)]
        struct Counted {
            items: Vec<IgnoredAny>,
        }
        // A document that has no list of items is refused by its reader, which can say what was expected.
        let items = document.to().map_or(0, |Counted { items }| items.len());
        ensure!(items <= MOST_ITEMS, "it exceeds the limit of {MOST_ITEMS} items; split them over several files");
        Ok(document)
    }

    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        typed(&self.json)
    }
}

pub fn typed<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let place = Some(error.path().to_string()).filter(|path| path != ".").unwrap_or("it".into());
        match error.inner().to_string().strip_prefix("missing field `").and_then(|rest| rest.split('`').next()) {
            Some(field) => anyhow!("{place} has no \"{field}\""),
            None => anyhow!("{place} has the wrong type"),
        }
    })
}
