//! The kuberc is kubectl's file of preferences. Only its policy on credential plugins concerns this plugin.

use std::{ffi::OsStr, io, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::environment::{home, variable};
use crate::files;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preference {
    credential_plugin_policy: Option<String>,
    credential_plugin_allowlist: Option<Vec<Allowed>>,
}

#[derive(Deserialize)]
struct Allowed {
    command: Option<String>,
    /// kubectl 1.35 has this in place of `command`. Later ones take both, if they are equal.
    name: Option<String>,
}

impl Allowed {
    fn program(&self) -> Result<&str> {
        match [&self.command, &self.name].map(|field| field.as_deref().filter(|text| !text.is_empty())) {
            [Some(command), Some(name)] if command != name => {
                bail!("an entry of its allowlist has a name that differs from its command; remove the name")
            }
            [command, name] => command.or(name).context("an entry of its allowlist has no command; add one"),
        }
    }
}

/// Fails if the kuberc bans `program`. A kuberc that cannot be read may hold a ban, so that is an error too.
pub fn check_plugin(flag: Option<&OsStr>, program: &str) -> Result<()> {
    let is_off = variable("KUBERC").is_some_and(|path| path == "off")
        || variable("KUBECTL_KUBERC").is_some_and(|gate| gate.eq_ignore_ascii_case("false"));
    let named = flag
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
        .or(variable("KUBERC").filter(|_| !is_off).map(Into::into));
    let usual = home().filter(|_| !is_off).map(|home| home.join(".kube").join("kuberc"));
    let Some(path) = named.clone().or(usual) else { return Ok(()) };
    match files::text::read_settings(&path).and_then(|bytes| files::text::decode(&bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => Ok(()),
        text => text.map_err(Into::into).and_then(|text| judge(&text, program)),
    }
    .with_context(|| format!("not running the credential plugin {program}, because of the kuberc {}", path.display()))
}

fn judge(text: &str, program: &str) -> Result<()> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(text).ok().context("it is not valid YAML; correct it")?;
    // Every document counts, whatever its kind and version, because a slip in those must not lift a ban.
    for document in documents.iter().filter(|document| !document.is_null()) {
        apply(document, program)?;
    }
    Ok(())
}

fn apply(document: &Value, program: &str) -> Result<()> {
    let preference =
        Preference::deserialize(document).ok().context("its policy or its allowlist is malformed; correct it")?;

    match (preference.credential_plugin_policy.as_deref().unwrap_or_default(), preference.credential_plugin_allowlist) {
        ("" | "AllowAll", None) => Ok(()),
        ("DenyAll", _) => bail!("its credentialPluginPolicy is DenyAll; log in another way"),
        ("Allowlist", list) => {
            let allowed: Vec<&str> = list.iter().flatten().map(Allowed::program).collect::<Result<_>>()?;
            ensure!(
                allowed.iter().any(|allowed| *allowed == program || is_same_program(allowed, program)),
                "its credentialPluginAllowlist does not have that; add it, or log in another way"
            );
            Ok(())
        }
        _ => bail!("its credentialPluginPolicy must be AllowAll, DenyAll or, with an allowlist, Allowlist"),
    }
}

/// As in kubectl, both are looked up on the PATH, and links are not followed.
fn is_same_program(one: &str, other: &str) -> bool {
    which::which(one).is_ok_and(|one| which::which(other).is_ok_and(|other| one == other))
}
