//! The `--backup` file: a JSON `v1` `List`, one object a line, which `restore` and `kubectl create -f` read.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{
    Map, Value,
    value::{RawValue, to_raw_value},
};
use tempfile::NamedTempFile;

use super::saved::Saved;
use crate::{
    files::{Document, typed},
    orphan::Kind,
};

const MOST_MIB: u64 = 1024;
const REMEDY: &str = "a backup is what `kubectl nrt-gc prune --backup` writes";

const SET_BY_SERVER: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];

/// Finds the usual mistakes before the scan and the prompt, and in a dry run.
pub fn check(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => bail!("it already exists and is never overwritten; choose another name"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    ensure!(directory(path).is_dir(), "its directory does not exist; create that, or choose another path");
    Ok(())
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A backup that is being written. It gets its name only once it is whole, so `kill -9` cannot leave half of one.
pub struct Backup<'a> {
    path: &'a Path,
    file: BufWriter<NamedTempFile>,
    separator: &'static str,
}

impl<'a> Backup<'a> {
    pub fn create(path: &'a Path) -> io::Result<Self> {
        let file = tempfile::Builder::new().prefix(".nrt-gc-").suffix(".partial").tempfile_in(directory(path))?;
        let mut backup = Backup { path, file: BufWriter::new(file), separator: "\n" };
        backup.file.write_all(br#"{"apiVersion":"v1","kind":"List","items":["#)?;
        Ok(backup)
    }

    pub fn add(&mut self, kind: &Kind, mut fields: BTreeMap<String, Box<RawValue>>) -> io::Result<()> {
        // The items of a list can come without an apiVersion and a kind.
        fields.insert("apiVersion".into(), to_raw_value(&kind.api_version())?);
        fields.insert("kind".into(), to_raw_value(&kind.name)?);
        make_restorable(&mut fields)?;
        self.file.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.file, &fields)?)
    }

    /// Returns once the file, and its name, would survive a power cut.
    pub fn finish(mut self) -> io::Result<()> {
        self.file.write_all(b"\n]}\n")?;
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist_noclobber(self.path)?;
        if cfg!(unix) {
            File::open(directory(self.path))?.sync_all()?;
        }
        Ok(())
    }
}

/// Returns every object of a backup, or an error if any is not one that `prune` could have saved.
pub fn read(path: &Path) -> Result<Vec<Saved>> {
    #[derive(Deserialize)]
    struct List {
        kind: String,
        items: Vec<Box<RawValue>>,
    }

    let document = Document::read(path, MOST_MIB)?;
    let List { kind, items } = document.to().map_err(|error| anyhow!("{error}; {REMEDY}"))?;
    ensure!(kind == "List", "its kind is not List; {REMEDY}");
    ensure!(
        !document.ends_mid_line,
        "its last line is unfinished, so it may be cut short; if it is whole, end it with a line break"
    );
    items.iter().enumerate().map(|(place, item)| saved(item).with_context(|| format!("items[{place}]"))).collect()
}

fn saved(item: &RawValue) -> Result<Saved> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Head {
        api_version: String,
        kind: String,
        metadata: Place,
    }
    #[derive(Deserialize)]
    struct Place {
        name: String,
        namespace: Option<String>,
    }

    let Head { api_version, kind, metadata: Place { name, namespace } } =
        typed(item.get()).map_err(|error| anyhow!("{error}; {REMEDY}"))?;
    let mut fields: BTreeMap<String, Box<RawValue>> = typed(item.get())?;
    make_restorable(&mut fields)?;
    let saved = Saved { api_version, kind, namespace, name, json: to_raw_value(&fields)? };
    ensure!(
        saved.could_have_been_deleted(),
        "prune could not have deleted this {}; if you trust the file, use kubectl create -f",
        saved.kind
    );
    Ok(saved)
}

fn make_restorable(fields: &mut BTreeMap<String, Box<RawValue>>) -> serde_json::Result<()> {
    if let Some(raw) = fields.get_mut("metadata") {
        *raw = to_raw_value(&restorable(serde_json::from_str(raw.get())?))?;
    }
    Ok(())
}

fn restorable(mut metadata: Map<String, Value>) -> Map<String, Value> {
    metadata.retain(|field, _| !SET_BY_SERVER.contains(&field.as_str()));
    // Kubernetes would collect an object that a dead Node owns within seconds of its restore.
    if let Some(Value::Array(owners)) = metadata.get_mut("ownerReferences") {
        owners.retain(|owner| owner["kind"] != "Node" || owner["apiVersion"] != "v1");
        if owners.is_empty() {
            metadata.remove("ownerReferences");
        }
    }
    metadata
}
