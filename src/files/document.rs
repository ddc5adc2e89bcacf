//! Reads a JSON or YAML document that has a list of items, whole or not at all.
//!
//! No error here quotes the file, which may be one with secrets that was named by mistake.

use std::{
    fs::File,
    hint::black_box,
    io::{self, Read},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::{text, yaml};

pub const MOST_ITEMS: usize = 1_000_000;
/// These bound the memory that working on a file takes, beyond the file itself.
const COPIES_OF_TEXT: usize = 2;
const COPIES_OF_YAML: usize = 6;
const BYTES_AN_ITEM: usize = 4 << 10;
const BYTES_FOR_THE_REST: usize = 64 << 20;
const NOT_ALLOWED: &str = "than this process may have; raise its limit, or split the file";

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
        let too_long = format!("it exceeds the limit of {most_mib} MiB; split its items over several files");
        let (input, length): (Box<dyn Read>, u64) = match path.to_str() {
            Some("-") => (Box::new(io::stdin()), 0),
            _ => (Box::new(File::open(path)?), path.metadata()?.len()),
        };
        ensure!(length <= most, too_long);
        require_memory((1 + COPIES_OF_TEXT) * length as usize)?;
        bytes.reserve_exact(length as usize);
        match input.take(most + 1).read_to_end(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => bail!("it needs more memory {NOT_ALLOWED}"),
            read => ensure!(read? as u64 <= most, too_long),
        }
        bytes.shrink_to_fit();
        require_memory(COPIES_OF_TEXT * bytes.len())?;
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
                require_memory(COPIES_OF_YAML * text.len() + 3 * yaml::EXPANSION)?;
                let json = yaml::to_json(&text).map_err(|not_yaml| match text.trim_start().starts_with('{') {
                    true => anyhow!("it is not one JSON document: {not_json}"),
                    false => not_yaml,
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
        require_memory(COPIES_OF_TEXT * document.json.len() + items * BYTES_AN_ITEM)?;
        Ok(document)
    }

    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        typed(&self.json)
    }
}

/// Rust aborts when memory runs out, so this finds out beforehand whether `bytes` more can be had.
fn require_memory(bytes: usize) -> Result<()> {
    let needed = bytes + BYTES_FOR_THE_REST;
    let reserved = black_box(&mut Vec::<u8>::new()).try_reserve_exact(needed);
    reserved.map_err(|_| anyhow!("it needs {} MiB more memory {NOT_ALLOWED}", needed >> 20))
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
