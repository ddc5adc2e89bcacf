//! The backup of `recover`, which grows when a run comes upon objects that were not there at its start.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Preconditions;

use super::{
    file::Backup,
    saved::{Fields, make_restorable},
};
use crate::{
    api::{AT_ONCE, Cluster, Collection, get_surely},
    files::typed,
};

pub struct Archive {
    /// A dry run has no file.
    path: Option<PathBuf>,
    uids: HashSet<Box<str>>,
}

/// Proof that an object is in the backup, and that the backup would survive a power cut.
pub struct SavedCopy(());

/// An object to save: where it is, its name and its uid.
pub type Original<'a> = (Collection<'a>, &'a str, &'a str);

impl Archive {
    pub fn new(path: Option<PathBuf>) -> Self {
        Archive { path, uids: HashSet::new() }
    }

    /// The file, once it has been written.
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| !self.uids.is_empty())
    }

    pub fn copy_of(&self, uid: &str) -> Option<SavedCopy> {
        (self.path.is_none() || self.uids.contains(uid)).then_some(SavedCopy(()))
    }

    /// Each object is saved once, as it is before the first write to it. One that has gone is passed over.
    pub async fn add(&mut self, cluster: &Cluster, mut originals: Vec<Original<'_>>) -> Result<()> {
        let mut seen = HashSet::new();
        originals.retain(|(.., uid)| self.copy_of(uid).is_none() && seen.insert(*uid));
        let Some(path) = self.path.as_deref().filter(|_| !originals.is_empty()) else { return Ok(()) };
        let saved = write(cluster, path, self.uids.len(), &originals).await;
        self.uids.extend(saved.with_context(|| format!("the backup {} cannot be written", path.display()))?);
        Ok(())
    }
}

/// `earlier` is how many objects the file has already.
async fn write(cluster: &Cluster, path: &Path, earlier: usize, originals: &[Original<'_>]) -> Result<Vec<Box<str>>> {
    let mut backup = if earlier == 0 { Backup::create(path)? } else { Backup::reopen(path, earlier)? };
    let mut saved = Vec::new();
    let read = async |(from, name, uid): &Original<'_>| {
        (Box::<str>::from(*uid), get_surely::<Fields>(cluster, *from, name).await)
    };
    let mut reads = stream::iter(originals.iter().map(read)).buffered(AT_ONCE);
    while let Some((uid, fields)) = reads.next().await {
        let Some(mut fields) = fields? else { continue };
        let identity: Preconditions = typed(fields.get("metadata").context("an object has no metadata")?.get())?;
        if identity.uid.as_deref() == Some(&uid) {
            make_restorable(&mut fields, false)?;
            ensure!(backup.add(&serde_json::to_string(&fields)?)?, "it is full; name fewer nodes at a time");
            saved.push(uid);
        }
    }
    if !saved.is_empty() {
        backup.finish()?;
    }
    Ok(saved)
}
