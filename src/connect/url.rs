//! URLs that may hold a password.

use anyhow::{Result, bail};
use http::Uri;

/// Errors never quote `text`, which may hold a password.
pub fn parse_url(text: &str, what: &str, schemes: &[&str]) -> Result<Uri> {
    // Go takes a bare @ in a password. The `http` crate would end the password there.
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
pub fn redacted(url: &Uri) -> String {
    let authority = url.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
    format!("{}://{authority}{}", url.scheme_str().unwrap_or_default(), url.path().trim_end_matches('/'))
}
