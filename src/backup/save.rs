//! Reads each orphan in full, and writes it to the backup.

use std::path::Path;

use anyhow::Result;
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Preconditions;
use serde_json::value::to_raw_value;

use super::{
    file::Backup,
    saved::{Fields, make_restorable, obstacle},
};
use crate::{
    api::{Cluster, Collection, get},
    orphan::{Object, Orphan, Outcome},
    output::progress,
    transport::Verb,
};

/// The API server refuses a longer request. This leaves room for the annotation that `restore --keep` adds.
const LONGEST_OBJECT: usize = (3 << 20) - 64;

/// The outcomes, by uid, of the objects that are not in the backup and so must not be deleted.
type Unsaved = Vec<(Box<str>, Outcome)>;

/// Finds the objects whose whole kind could not be restored. That takes no request, so a dry run shows them too.
pub fn unrestorable(orphans: &[Orphan]) -> Unsaved {
    let objects = orphans.iter().map(Orphan::object);
    objects.filter_map(|object| Some((object.uid.clone(), kept(Verb::Create, obstacle(&object.kind)?)))).collect()
}

pub async fn save(cluster: &Cluster, orphans: &[Orphan], path: &Path, at_once: usize) -> Result<Unsaved> {
    let mut backup = Backup::create(path)?;
    let mut unsaved = Vec::new();
    let bar = progress::bar("Backing up", orphans.len());
    let reads = orphans.iter().map(Orphan::object).map(async |object| (object, read(cluster, object).await));
    let mut reads = stream::iter(reads).buffered(at_once);
    while let Some((object, read)) = reads.next().await {
        let outcome = match read {
            Ok(json) => (!backup.add(&json)?)
                .then(|| kept(Verb::Create, "the backup is full; run prune again with a new --backup file")),
            Err(outcome) => Some(outcome),
        };
        if let Some(outcome) = outcome {
            unsaved.push((object.uid.clone(), outcome));
        }
        bar.inc(1);
    }
    backup.finish()?;
    Ok(unsaved)
}

async fn read(cluster: &Cluster, object: &Object) -> Result<String, Outcome> {
    let fields = get(cluster, Collection::holding(object), &object.name).await;
    let fields = fields.map_err(|error| kept(error.verb, error))?.ok_or(Outcome::AlreadyGone)?;
    if !is_as_scanned(&fields, object) {
        return Err(Outcome::Changed);
    }
    line(fields, object).map_err(|error| kept(Verb::Create, format!("{error:#}")))
}

fn line(mut fields: Fields, object: &Object) -> Result<String> {
    // The items of a list can come without an apiVersion and a kind.
    fields.insert("apiVersion".into(), to_raw_value(&object.kind.api_version())?);
    fields.insert("kind".into(), to_raw_value(&object.kind.name)?);
    make_restorable(&mut fields, false)?;
    let json = serde_json::to_string(&fields)?;
    anyhow::ensure!(json.len() <= LONGEST_OBJECT, "it is longer than the 3 MiB that the API server takes");
    Ok(json)
}

fn kept(operation: Verb, why: impl std::fmt::Display) -> Outcome {
    let cause = format!("Kept, because --backup could not bring it back: {why}");
    Outcome::not_sent(operation, cause)
}

fn is_as_scanned(fields: &Fields, object: &Object) -> bool {
    let identity = fields.get("metadata").and_then(|raw| serde_json::from_str::<Preconditions>(raw.get()).ok());
    identity.is_some_and(|now| {
        now.uid.as_deref() == Some(&object.uid) && now.resource_version.as_deref() == Some(&object.resource_version)
    })
}
