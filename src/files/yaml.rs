//! Turns YAML into JSON text as kubectl does, at any depth and in a bounded amount of memory.
//!
//! kubectl reads YAML 1.1 by go-yaml's rules, and leaves a string unquoted wherever those would not take it for
//! something else. A reader with other rules would change values, such as the string `123e4567`.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::value::RawValue;
use serde_saphyr::granit_parser::{self, Event, Parser, ScalarStyle, Tag};

/// Go's JSON reader, and so the API server, goes no deeper than this.
const DEEPEST: usize = 10_000;
const MOST_KEYS: usize = 100_000;
const MOST_ANCHORS: usize = 100_000;
/// Aliases may make the JSON this many bytes longer than twice the YAML.
const EXPANSION: usize = 32 << 20;

/// A sequence or mapping that has not ended yet, with the JSON of what it holds so far.
enum Open {
    Sequence(String),
    Mapping { fields: BTreeMap<String, Field>, key: Option<String> },
}

struct Field {
    json: String,
    /// A field that came from the merge key `<<` may be given again.
    is_merged: bool,
}

#[derive(Default)]
struct Converter {
    /// Each with its anchor, which is 0 for none.
    open: Vec<(Open, usize)>,
    anchors: HashMap<usize, String>,
    bytes_left: usize,
    documents: Vec<String>,
}

pub fn to_json(text: &str) -> Result<String> {
    // YAML 1.1 takes these for line breaks and the parser does not, so it would add the next line's indent to a value.
    ensure!(
        !text.contains(['\u{85}', '\u{2028}', '\u{2029}']),
        "it has a Unicode line separator, which YAML readers disagree on; use JSON instead"
    );
    let options =
        granit_parser::options! { block_nesting_limit: DEEPEST, flow_nesting_limit: DEEPEST, emit_comments: false };
    let mut converter = Converter { bytes_left: 2 * text.len() + EXPANSION, ..Converter::default() };
    for event in Parser::new_from_str_with_options(text, options) {
        let (at, why) = match event {
            Ok((event, span)) => match converter.take(event) {
                Ok(()) => continue,
                Err(why) => (span.start, why),
            },
            Err(error) => (*error.marker(), anyhow!(error.info())),
        };
        bail!("it is neither JSON nor one YAML document: {why} (line {}, column {})", at.line(), at.col() + 1);
    }
    Ok(converter.documents.pop().unwrap_or("null".into()))
}

impl Converter {
    fn take(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::SequenceStart(_, anchor, _) => self.open.push((Open::Sequence("[".into()), anchor)),
            Event::MappingStart(_, anchor, _) => {
                self.open.push((Open::Mapping { fields: BTreeMap::new(), key: None }, anchor))
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (open, anchor) = self.open.pop().context("nothing is open")?;
                self.spend(2)?;
                self.add(open.close(), anchor)?;
            }
            Event::Scalar(text, style, anchor, tag) => {
                let json = scalar(&text, style, tag.as_deref())?;
                self.spend(json.len())?;
                self.add(json, anchor)?;
            }
            Event::Alias(anchor) => {
                let json = self.anchors.get(&anchor).context("an alias stands inside its own anchor")?.clone();
                self.spend(json.len())?;
                self.add(json, 0)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let left = self.bytes_left.checked_sub(bytes + ",".len());
        self.bytes_left = left.context("as JSON it would exceed the limit of twice its size and 32 MiB")?;
        Ok(())
    }

    /// Adds a finished value to whatever holds it.
    fn add(&mut self, json: String, anchor: usize) -> Result<()> {
        if anchor != 0 {
            self.spend(json.len())?;
            ensure!(self.anchors.len() < MOST_ANCHORS, "it exceeds the limit of {MOST_ANCHORS} anchors");
            self.anchors.insert(anchor, json.clone());
        }
        match self.open.last_mut() {
            // A trailing `---` starts an empty document, which kubectl passes over too.
            None if json == "null" => {}
            None if self.documents.is_empty() => self.documents.push(json),
            None => bail!("a second document ends here; put the items of all into one"),
            Some((Open::Sequence(items), _)) => items.extend([if items.len() > 1 { "," } else { "" }, &json]),
            Some((Open::Mapping { fields, key }, _)) => match key.take() {
                Some(key) => insert(fields, key, json)?,
                None if json.starts_with(['{', '[']) => bail!("a key is a list or a map"),
                None => *key = Some(if json.starts_with('"') { json } else { format!("\"{json}\"") }),
            },
        }
        Ok(())
    }
}

impl Open {
    fn close(self) -> String {
        match self {
            Self::Sequence(items) => items + "]",
            Self::Mapping { fields, .. } => {
                let parts = fields.iter().flat_map(|(key, field)| [",", key, ":", &field.json]).skip(1);
                ["{"].into_iter().chain(parts).chain(["}"]).collect::<Vec<_>>().concat()
            }
        }
    }
}

/// `key` is JSON too. The key `<<` merges the map or maps that it holds, of which the first one wins.
fn insert(fields: &mut BTreeMap<String, Field>, key: String, json: String) -> Result<()> {
    type Map<'a> = BTreeMap<String, &'a RawValue>;
    let maps =
        || serde_json::from_str(&json).map(|map: Map<'_>| vec![map]).or_else(|_| serde_json::from_str(&json)).ok();
    if let Some(maps) = (key == r#""<<""#).then(maps).flatten() {
        for (key, value) in maps.into_iter().rev().flatten() {
            fields.insert(serde_json::to_string(&key)?, Field { json: value.get().into(), is_merged: true });
        }
    } else {
        let earlier = fields.insert(key, Field { json, is_merged: false });
        ensure!(earlier.is_none_or(|earlier| earlier.is_merged), "a key is given twice");
    }
    ensure!(fields.len() <= MOST_KEYS, "a map exceeds the limit of {MOST_KEYS} keys");
    Ok(())
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<String> {
    let is_string = match tag.map(Tag::core_suffix) {
        None => style != ScalarStyle::Plain,
        Some(Some("int" | "float" | "bool" | "null")) => false,
        Some(Some("str")) => true,
        Some(_) => bail!("a value has a tag that JSON has no type for"),
    };
    Ok(match text {
        // In quotes this is no merge key, so it gets another spelling of the same JSON string.
        "<<" if is_string => r#""<\u003c""#.into(),
        _ if is_string => serde_json::to_string(text)?,
        "" | "~" | "null" | "Null" | "NULL" => "null".into(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => "true".into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => "false".into(),
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
            || matches!(text, ".nan" | ".NaN" | ".NAN") =>
        {
            bail!("a number is infinite or NaN")
        }
        _ => number(text).map_or_else(|| serde_json::to_string(text), Ok)?,
    })
}

/// As in go-yaml, what does not fit an integer is tried as a float, and what does not fit that either is a string.
fn number(text: &str) -> Option<String> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let plain = if text.starts_with('.') { text.into() } else { text.replace('_', "").to_ascii_lowercase() };
    let unsigned = plain.strip_prefix(['+', '-']).unwrap_or(&plain);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(i128::from);
    let integer = size.map(|size| if plain.starts_with('-') { -size } else { size }).filter(|n| *n >= i64::MIN.into());
    let float = || serde_json::Number::from_f64(plain.parse().ok()?).map(|float| float.to_string());
    integer.map(|integer| integer.to_string()).or_else(float)
}

#[test]
fn what_only_resembles_a_merge_key_or_an_infinity_stays_text() {
    let json: serde_json::Value = serde_json::from_str(&to_json("\"<<\": {a: 1}\nb: +-.inf\n").unwrap()).unwrap();
    assert_eq!(json, serde_json::json!({ "<<": { "a": 1 }, "b": "+-.inf" }));
}
