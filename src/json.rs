//! Searches JSON text without building it in memory, which for many small maps takes a hundred times its size.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

/// One step on the way from the top of a document to a value.
pub enum Segment {
    Key(String),
    Index(usize),
}

impl Segment {
    pub fn key(&self) -> Option<&str> {
        if let Segment::Key(key) = self { Some(key) } else { None }
    }
}

/// Shows `visit` each string with its path, and returns whether none lay deeper than `deepest` or could not be read.
pub fn strings(json: &RawValue, deepest: usize, mut visit: impl FnMut(&[Segment], &str)) -> bool {
    keys_and_strings(json, deepest, |path, string| {
        if let Some(string) = string {
            visit(path, string);
        }
    })
}

/// Does the same as [`strings`], and also shows each key, as a path that ends with it and has no string.
pub fn keys_and_strings(json: &RawValue, deepest: usize, visit: impl FnMut(&[Segment], Option<&str>)) -> bool {
    let mut walk = Walk { path: Vec::new(), deepest, visit, is_whole: true };
    walk.deserialize(json).is_ok() && walk.is_whole
}

struct Walk<Visit> {
    path: Vec<Segment>,
    deepest: usize,
    visit: Visit,
    is_whole: bool,
}

impl<'de, Visit: FnMut(&[Segment], Option<&str>)> DeserializeSeed<'de> for &mut Walk<Visit> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.path.len() <= self.deepest {
            return deserializer.deserialize_any(self);
        }
        self.is_whole = false;
        deserializer.deserialize_ignored_any(IgnoredAny).map(drop)
    }
}

impl<'de, Visit: FnMut(&[Segment], Option<&str>)> Visitor<'de> for &mut Walk<Visit> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key()? {
            self.path.push(Segment::Key(key));
            (self.visit)(&self.path, None);
            fields.next_value_seed(&mut *self)?;
            self.path.pop();
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for index in 0.. {
            self.path.push(Segment::Index(index));
            let item = items.next_element_seed(&mut *self)?;
            self.path.pop();
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        (self.visit)(&self.path, Some(text));
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
