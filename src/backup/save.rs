//! Reads each orphan in full, and writes it to the backup.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Preconditions;
use serde_json::value::RawValue;

use super::file::Backup;
use crate::{
    api::{Cluster, Collection, get},
    orphan::{Object, Orphan, Outcome},
    output::progress,
};

type Fields = BTreeMap<String, Box<RawValue>>;

/// Returns, by uid, the outcomes of the objects that cannot be saved as they were scanned and so must not be deleted.
pub async fn save(
    cluster: &Cluster,
    orphans: &[Orphan],
    path: &Path,
    at_once: usize,
) -> Result<Vec<(Box<str>, Outcome)>> {
    let (mut backup, mut unsaved) = (Backup::create(path)?, Vec::new());
    let bar = progress::bar("Backing up", orphans.len());
    let mut reads = stream::iter(orphans.iter().map(Orphan::object))
        .map(|object| async move { (object, get::<Fields>(cluster, Collection::holding(object), &object.name).await) })
        .buffered(at_once);
    while let Some((object, fields)) = reads.next().await {
        match fields? {
            Some(fields) if is_as_scanned(&fields, object) => backup.add(&object.kind, fields)?,
            Some(_) => unsaved.push((object.uid.clone(), Outcome::Changed)),
            None => unsaved.push((object.uid.clone(), Outcome::AlreadyGone)),
        }
        bar.inc(1);
    }
    backup.finish()?;
    Ok(unsaved)
}

fn is_as_scanned(fields: &Fields, object: &Object) -> bool {
    let identity = fields.get("metadata").and_then(|raw| serde_json::from_str::<Preconditions>(raw.get()).ok());
    identity.is_some_and(|now| {
        now.uid.as_deref() == Some(&object.uid) && now.resource_version.as_deref() == Some(&object.resource_version)
    })
}
