//! Turns a kubeconfig and flags into a `kube` client that goes where kubectl would, as the same user.
//!
//! The crate's own loader is not used: it falls back to in-cluster credentials on any error, and
//! reads many valid kubeconfigs differently.

mod exec;
mod flags;
mod kubeconfig;
mod proxy;
mod session;
mod target;
mod tls;

pub use flags::Flags;
pub use kubeconfig::{Kubeconfig, Section};
pub use session::{Login, Session};

use anyhow::{Result, bail};
use http::Uri;

/// An environment variable, where empty means unset.
fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Errors never quote `text`, which may hold a password.
fn parse_url(text: &str, what: &str, schemes: &[&str]) -> Result<Uri> {
    // Go takes a bare @ in a password. The crate would end the password there.
    let text = text.replacen('@', "%40", text.matches('@').count().saturating_sub(1));
    match text.parse::<Uri>() {
        // An @ further on means that a slash in a password has been taken for the end of the host.
        Ok(url)
            if !url.path().contains('@')
                && url.scheme_str().is_some_and(|scheme| schemes.contains(&scheme))
                && url.host() != Some("") =>
        {
            Ok(url)
        }
        _ => {
            bail!("{what} is not a valid URL; write it as SCHEME://HOST:PORT, where SCHEME is {}", schemes.join(" or "))
        }
    }
}

/// The URL without its user, password and query.
fn redacted(url: &Uri) -> String {
    let authority = url.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
    format!("{}://{authority}{}", url.scheme_str().unwrap_or_default(), url.path().trim_end_matches('/'))
}
