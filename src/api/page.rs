//! Decodes one page of a list, and reduces each item as it arrives.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use crate::transport::OVER_LIMIT;

pub const MOST_OBJECTS: usize = 1_000_000;
/// Why a list of Nodes is refused. An absence from any other list deletes nothing, so those may lack a version.
pub const NO_VERSION: &str = "it has no resourceVersion, so it is not the API server's own list";

pub struct Page<T> {
    pub metadata: ListMeta,
    pub items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListMeta {
    /// OpenShift's list of Projects has none.
    #[serde(default)]
    pub resource_version: String,
    #[serde(default, rename = "continue")]
    pub continue_token: String,
}

#[derive(Deserialize)]
struct Column {
    name: String,
}

/// Reads each item, or each row of a Table, as a `Wire`, and keeps what `Keep` makes of that.
pub struct PageOf<Wire, Keep>(Keep, PhantomData<fn(Wire)>);

impl<Wire, Keep> PageOf<Wire, Keep> {
    pub fn new(keep: Keep) -> Self {
        PageOf(keep, PhantomData)
    }
}

impl<'de, Wire: DeserializeOwned, T, Keep: Fn(Wire) -> T> DeserializeSeed<'de> for PageOf<Wire, Keep> {
    type Value = Page<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Page<T>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, Wire: DeserializeOwned, T, Keep: Fn(Wire) -> T> Visitor<'de> for PageOf<Wire, Keep> {
    type Value = Page<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Page<T>, A::Error> {
        let mut kind = String::new();
        let mut metadata = None;
        let mut columns = None::<Vec<Column>>;
        let mut items = Vec::new();
        while let Some(field) = fields.next_key::<String>()? {
            match field.as_str() {
                "kind" => kind = fields.next_value()?,
                "metadata" => metadata = fields.next_value()?,
                "columnDefinitions" => columns = fields.next_value()?,
                "items" | "rows" => items = fields.next_value_seed(Items(&self))?,
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        // All of this is required, so that a stray `{}` is no empty list.
        let starts_with_names = columns.iter().flatten().next().is_some_and(|column| column.name == "Name");
        let is_list = kind.ends_with("List") || (kind == "Table" && starts_with_names);
        let metadata = metadata.filter(|_| is_list).ok_or_else(|| Error::custom("no list"))?;
        Ok(Page { metadata, items })
    }
}

struct Items<'a, Wire, Keep>(&'a PageOf<Wire, Keep>);

impl<'de, Wire: DeserializeOwned, T, Keep: Fn(Wire) -> T> DeserializeSeed<'de> for Items<'_, Wire, Keep> {
    type Value = Vec<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<T>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, Wire: DeserializeOwned, T, Keep: Fn(Wire) -> T> Visitor<'de> for Items<'_, Wire, Keep> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("items")
    }

    /// An empty metadata list has `"items": null`.
    fn visit_unit<E>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let Items(PageOf(keep, _)) = self;
        let mut kept = Vec::new();
        while let Some(item) = items.next_element()? {
            if kept.len() == MOST_OBJECTS {
                return Err(Error::custom(format!("{OVER_LIMIT} {MOST_OBJECTS} objects")));
            }
            kept.push(keep(item));
        }
        Ok(kept)
    }
}
