//! Reads one object again: in full for the backup, or just its uid.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Preconditions;
use serde_json::value::RawValue;

use super::{collection::Collection, handle::Cluster, list::get, shapes::Shape, wire::Item};
use crate::{
    orphan::{Object, Outcome},
    transport::ApiError,
};

pub enum Snapshot {
    /// Its top-level fields, unparsed.
    AsScanned(BTreeMap<String, Box<RawValue>>),
    /// It is gone or has changed, and is not to be deleted.
    Overtaken(Outcome),
}

pub async fn snapshot(cluster: &Cluster, object: &Object) -> Result<Snapshot, ApiError> {
    let fields: Option<BTreeMap<String, Box<RawValue>>> =
        get(cluster, Collection::holding(object), &object.name, Shape::Whole).await?;
    let Some(fields) = fields else { return Ok(Snapshot::Overtaken(Outcome::AlreadyGone)) };
    let identity = fields.get("metadata").and_then(|raw| serde_json::from_str::<Preconditions>(raw.get()).ok());
    let same = identity.is_some_and(|now| {
        now.uid.as_deref() == Some(&object.uid) && now.resource_version.as_deref() == Some(&object.resource_version)
    });
    Ok(if same { Snapshot::AsScanned(fields) } else { Snapshot::Overtaken(Outcome::Changed) })
}

/// That of whatever has the object's name now.
pub async fn current_uid(cluster: &Cluster, object: &Object) -> Result<Option<Box<str>>, ApiError> {
    let item: Option<Item> = get(cluster, Collection::holding(object), &object.name, Shape::Metadata).await?;
    Ok(item.map(|item| item.into_object(&object.kind).uid))
}
