//! Finds, reads and merges kubeconfig files by kubectl's rules.
//!
//! No error here quotes a file's contents: any line may hold a credential.

use std::{
    collections::{BTreeMap, HashSet},
    env,
    ffi::OsStr,
    io,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::DuplicateKeyPolicy;
use strum::{Display, EnumIter, IntoEnumIterator};

use super::environment::home;
use crate::files;

/// A section's name is the key of an entry's body, and also the name of the flag that selects an entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Context,
    Cluster,
    User,
}

/// The merged files. Entries stay untyped until they are used, so that a broken entry which is never used does no harm.
#[derive(Default)]
pub struct Kubeconfig {
    /// Whether any file was named or found.
    pub exists: bool,
    pub searched: Vec<PathBuf>,
    pub current_context: Option<String>,
    entries: BTreeMap<(Section, String), (PathBuf, Value)>,
}

impl Kubeconfig {
    pub fn load(flag: Option<&OsStr>) -> Result<Self> {
        let flag = flag.filter(|path| !path.is_empty());
        let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let searched: Vec<PathBuf> = match (flag, &listed) {
            (Some(path), _) => vec![path.into()],
            (None, Some(list)) => env::split_paths(list).filter(|path| !path.as_os_str().is_empty()).collect(),
            (None, None) => default_file().into_iter().collect(),
        };

        let mut config = Kubeconfig { exists: flag.is_some() || listed.is_some(), ..Self::default() };
        for path in &searched {
            match files::text::read_settings(path).and_then(|bytes| files::text::decode(&bytes)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && flag.is_none() => continue,
                read => read.map_err(Into::into).and_then(|text| config.merge(path, &text)),
            }
            .with_context(|| format!("cannot load the kubeconfig {}", path.display()))?;
            config.exists = true;
        }
        Ok(Kubeconfig { searched, ..config })
    }

    /// The files that another command must be told of, as absolute paths. The default file needs no telling.
    pub fn files_to_name(&self) -> Vec<PathBuf> {
        let existing = self.searched.iter().filter(|path| path.exists());
        let files = Vec::from_iter(existing.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone())));
        if files == Vec::from_iter(default_file()) { Vec::new() } else { files }
    }

    pub fn names(&self, section: Section) -> impl Iterator<Item = &str> {
        self.entries.keys().filter(move |(of, name)| *of == section && !name.is_empty()).map(|(_, name)| name.as_str())
    }

    pub fn get<T: DeserializeOwned>(&self, section: Section, name: &str) -> Result<Option<T>> {
        let Some((path, body)) = self.entries.get(&(section, name.into())) else { return Ok(None) };
        serde_path_to_error::deserialize(body).map(Some).map_err(|error| {
            let field = error.path();
            let path = path.display();
            anyhow!("the {section} \"{name}\" in {path} has an invalid \"{field}\"; correct its type or value")
        })
    }

    /// Adds the entries of one file. The first file to set a thing wins.
    fn merge(&mut self, path: &Path, text: &str) -> Result<()> {
        let mut file = parse(text)?;
        for (field, expected) in [("kind", "Config"), ("apiVersion", "v1")] {
            ensure!(file.get(field).is_none_or(|value| value == expected), "its {field} must be {expected}");
        }
        if let Some(name) = file.get("current-context") {
            let name = name.as_str().context("current-context must be a string; put it in quotes")?;
            self.current_context.get_or_insert(name.into());
        }
        for section in Section::iter() {
            let key = section.to_string();
            let mut names = HashSet::new();
            let entries = match file.remove(&format!("{key}s")) {
                None => continue,
                Some(Value::Array(entries)) => entries,
                Some(_) => bail!("{key}s must be a list"),
            };
            for mut entry in entries {
                let name = match entry.get("name") {
                    None => String::new(),
                    Some(Value::String(name)) => name.clone(),
                    Some(_) => bail!("the name of a {key} must be a string; put it in quotes"),
                };
                ensure!(names.insert(name.clone()), "it has two {key}s named \"{name}\"; remove or rename one");
                let mut body = entry.get_mut(&key).map_or_else(|| Map::new().into(), Value::take);
                resolve(&mut body, path.parent().unwrap_or(path));
                self.entries.entry((section, name)).or_insert((path.into(), body));
            }
        }
        Ok(())
    }
}

fn default_file() -> Option<PathBuf> {
    Some(home()?.join(".kube").join("config"))
}

fn parse(text: &str) -> Result<Map<String, Value>> {
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
    // kubectl reads only the first document.
    let first: Option<Result<Value, _>> = serde_saphyr::read_with_options(&mut text.as_bytes(), options).next();
    let first = first.transpose().map_err(|error| {
        let place = error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
        anyhow!("invalid YAML{}; check the indentation and quoting there", place.unwrap_or_default())
    })?;
    let mut file = first.unwrap_or_default();
    drop_unset(&mut file);
    match file {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        _ => bail!("it is no kubeconfig: expected the keys clusters, contexts and users"),
    }
}

/// Go cannot tell an empty or null field from a missing one.
fn drop_unset(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null() && value != "");
            for (_, value) in fields.iter_mut().filter(|(key, _)| *key != "extension") {
                drop_unset(value);
            }
        }
        Value::Array(items) => {
            for item in items {
                drop_unset(item);
            }
        }
        _ => {}
    }
}

/// Makes paths relative to the file's directory, joins wrapped base64, and drops empty extensions.
fn resolve(body: &mut Value, directory: &Path) {
    if let Some(Value::Array(extensions)) = body.get_mut("extensions") {
        extensions.retain(|named| named.get("name").is_some() && named.get("extension").is_some());
    }
    let mut edit = |pointer: &str, change: &dyn Fn(&str) -> String| {
        if let Some(Value::String(text)) = body.pointer_mut(pointer) {
            *text = change(text);
        }
    };
    let beside = |file: &str| directory.join(file).to_string_lossy().into_owned();
    for field in ["/certificate-authority", "/client-certificate", "/client-key"] {
        edit(field, &beside);
        edit(&format!("{field}-data"), &|data| data.replace(['\r', '\n'], ""));
    }
    edit("/tokenFile", &beside);
    edit("/exec/command", &|command| {
        if command.contains(path::is_separator) { beside(command) } else { command.into() }
    });
}
