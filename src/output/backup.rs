//! The `--backup` file: a JSON `v1` `List`, one object a line, which `kubectl create -f` restores.

use std::{
    collections::BTreeMap,
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Write},
    path::Path,
};

use anyhow::{Result, ensure};
use serde_json::{
    Map, Value,
    value::{RawValue, to_raw_value},
};

use crate::orphan::Kind;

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
    ensure!(path.symlink_metadata().is_err(), "it already exists and is never overwritten; choose another name");
    ensure!(directory(path).is_dir(), "its directory does not exist; create that, or choose another path");
    Ok(())
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Removed when dropped unfinished, so that a part is never taken for the whole.
pub struct Backup<'a> {
    path: &'a Path,
    file: BufWriter<File>,
    separator: &'static str,
    finished: bool,
}

impl<'a> Backup<'a> {
    pub fn create(path: &'a Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut backup = Backup { path, file: BufWriter::new(options.open(path)?), separator: "\n", finished: false };
        backup.file.write_all(br#"{"apiVersion":"v1","kind":"List","items":["#)?;
        Ok(backup)
    }

    pub fn add(&mut self, kind: &Kind, mut fields: BTreeMap<String, Box<RawValue>>) -> io::Result<()> {
        // The items of a list can come without these two.
        fields.insert("apiVersion".into(), to_raw_value(&kind.api_version())?);
        fields.insert("kind".into(), to_raw_value(&kind.name)?);
        if let Some(raw) = fields.get_mut("metadata") {
            *raw = to_raw_value(&restorable(serde_json::from_str(raw.get())?))?;
        }
        self.file.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.file, &fields)?)
    }

    /// Returns once the file, and its name, would survive a power cut.
    pub fn finish(mut self) -> io::Result<()> {
        self.file.write_all(b"\n]}\n")?;
        self.file.flush()?;
        self.file.get_ref().sync_all()?;
        #[cfg(unix)]
        File::open(directory(self.path))?.sync_all()?;
        self.finished = true;
        Ok(())
    }
}

impl Drop for Backup<'_> {
    fn drop(&mut self) {
        if !self.finished {
            // The error that led here is the one worth reporting.
            let _ = fs::remove_file(self.path);
        }
    }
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
