//! The `--backup` file: a JSON `v1` `List`, one object a line, which `restore` and `kubectl create -f` read.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use tempfile::NamedTempFile;

use super::saved::Saved;
use crate::files::{Document, MOST_ITEMS};

const MOST_MIB: u64 = 1024;
/// The API server takes no request of more than 3 MiB, but JSON that a tool has indented can be far longer.
const MOST_MIB_AN_OBJECT: usize = 16;
const REMEDY: &str = "a backup is what `kubectl nrt-gc prune --backup` writes";
const START: &str = r#"{"apiVersion":"v1","kind":"List","items":["#;
const END: &str = "\n]}\n";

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
    objects: usize,
    bytes: usize,
    /// Whether it takes the place of a file that this run has written.
    is_reopened: bool,
}

impl<'a> Backup<'a> {
    pub fn create(path: &'a Path) -> io::Result<Self> {
        Backup::starting_with(path, START.as_bytes(), 0)
    }

    /// Goes on with a backup of so many `objects`. The file stays as it is until the longer one is whole.
    pub fn reopen(path: &'a Path, objects: usize) -> io::Result<Self> {
        let earlier = File::open(path)?;
        let length = earlier.metadata()?.len().saturating_sub(END.len() as u64);
        Backup::starting_with(path, earlier.take(length), objects)
    }

    fn starting_with(path: &'a Path, mut start: impl Read, objects: usize) -> io::Result<Self> {
        let file = tempfile::Builder::new().prefix(".nrt-gc-").suffix(".partial").tempfile_in(directory(path))?;
        let mut file = BufWriter::new(file);
        let bytes = io::copy(&mut start, &mut file)? as usize + END.len();
        Ok(Backup { path, file, objects, bytes, is_reopened: objects > 0 })
    }

    /// Adds nothing, and returns `false`, if `restore` would then refuse the file for its size.
    pub fn add(&mut self, object: &str) -> io::Result<bool> {
        let line = [if self.objects == 0 { "\n" } else { ",\n" }, object].concat();
        let fits = self.objects < MOST_ITEMS && (self.bytes + line.len()) as u64 <= MOST_MIB << 20;
        if fits {
            self.file.write_all(line.as_bytes())?;
            self.objects += 1;
            self.bytes += line.len();
        }
        Ok(fits)
    }

    /// Returns once the file, and its name, would survive a power cut.
    pub fn finish(mut self) -> io::Result<()> {
        self.file.write_all(END.as_bytes())?;
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        if self.is_reopened {
            file.persist(self.path)?
        } else {
            file.persist_noclobber(self.path)?
        };
        if cfg!(unix) {
            File::open(directory(self.path))?.sync_all()?;
        }
        Ok(())
    }
}

pub fn read(path: &Path) -> Result<Document> {
    Document::read(path, MOST_MIB)
}

/// Returns every object of a backup, or an error if any is not one that `prune` could have saved.
pub fn objects(document: &Document) -> Result<Vec<Saved<'_>>> {
    #[derive(Deserialize)]
    struct List<'a> {
        kind: String,
        #[serde(borrow)]
        items: Vec<&'a RawValue>,
    }

    let List { kind, items } = document.to().map_err(|error| anyhow!("{error}; {REMEDY}"))?;
    ensure!(kind == "List", "its kind is not List; {REMEDY}");
    ensure!(
        !document.ends_mid_line,
        "its last line is unfinished, so it may be cut short; if it is whole, end it with a line break"
    );
    items.into_iter().enumerate().map(|(place, item)| saved(item).with_context(|| format!("items[{place}]"))).collect()
}

fn saved(item: &RawValue) -> Result<Saved<'_>> {
    ensure!(item.get().len() <= MOST_MIB_AN_OBJECT << 20, "it exceeds the limit of {MOST_MIB_AN_OBJECT} MiB; {REMEDY}");
    let saved = Saved::new(item).map_err(|error| anyhow!("{error}; {REMEDY}"))?;
    ensure!(
        !["Node", "Pod", "PersistentVolume", "PersistentVolumeClaim"].contains(&&*saved.head.kind)
            || !saved.group().is_empty(),
        "prune could not have deleted this {}; to undo recover, follow \"The way back\" in docs/recover.md",
        saved.head.kind
    );
    ensure!(
        saved.could_have_been_deleted(),
        "prune could not have deleted this {}; if you trust the file, use kubectl create -f",
        saved.head.kind
    );
    Ok(saved)
}
