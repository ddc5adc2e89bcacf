//! Turns a target's user into plain credentials, and those into a configuration for `kube`.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderName, HeaderValue, header::USER_AGENT};
use jiff::{SignedDuration, Timestamp};
use kube::{Config, config::AuthInfo};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;

use super::{
    exec, kuberc, oidc,
    target::{Target, has_static_credentials},
    tls,
    url::redacted,
};
use crate::files;

pub const REREAD_FILES_AFTER: SignedDuration = SignedDuration::from_secs(60);
/// The server decodes the key of an extra attribute, which must fit in a header's name.
const ESCAPED_IN_KEY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Whether a credential plugin is to be run. As in kubectl, any other credential takes precedence.
pub fn uses_exec(user: &AuthInfo) -> bool {
    user.exec.is_some() && !has_static_credentials(user)
}

/// A token takes precedence over the auth-provider, which can only be `oidc`.
pub fn uses_oidc(user: &AuthInfo) -> bool {
    user.auth_provider.is_some() && user.token.is_none() && user.token_file.is_none()
}

pub fn uses_files(user: &AuthInfo) -> bool {
    user.token_file.is_some() || user.client_certificate.is_some()
}

/// Reads every file afresh, so rotated tokens, certificates and authorities are all picked up.
/// The second value is when to log in again.
pub async fn log_in(target: &Target, patience: Duration) -> Result<(Config, Option<Timestamp>)> {
    let Target { url, proxy, cluster, .. } = target;
    let mut config = Config::new(redacted(url).parse()?);
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    if url.scheme_str() == Some("https") && !config.accept_invalid_certs {
        config.root_cert = Some(tls::roots(cluster)?);
    }
    config.tls_server_name = cluster.tls_server_name.clone();
    config.disable_compression = cluster.disable_compression == Some(true);
    config.proxy_url = proxy.clone();
    config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("kubectl-nrt-gc/", env!("CARGO_PKG_VERSION")))));

    let expires;
    (config.auth_info, expires) = credentials(target, patience).await?;
    config.headers.extend(take_impersonation(&mut config.auth_info)?);
    Ok((config, expires))
}

/// Resolves token files and plugins here, so that `kube` only sees plain credentials.
async fn credentials(target: &Target, patience: Duration) -> Result<(AuthInfo, Option<Timestamp>)> {
    let mut user = target.user.clone();
    let mut expires = uses_files(&user).then(|| Timestamp::now() + REREAD_FILES_AFTER);

    if let Some(plugin) = user.exec.take().filter(|_| uses_exec(&target.user)) {
        kuberc::check_plugin(target.kuberc.as_deref(), plugin.command.as_deref().unwrap_or_default())?;
        let credential = exec::run(&plugin, &target.cluster, patience).await?;
        user.token = credential.token.map(Into::into);
        user.client_certificate_data = credential.client_certificate_data.map(|pem| BASE64_STANDARD.encode(pem));
        user.client_key_data = credential.client_key_data.map(|pem| BASE64_STANDARD.encode(pem).into());
        // A credential that is expired on arrival, by a wrong clock perhaps, is used until the server objects.
        expires = credential
            .expiration_timestamp
            .and_then(|time| time.parse().ok())
            .filter(|&expires| expires > Timestamp::now());
    }
    if uses_oidc(&target.user) {
        let token = oidc::id_token(target, patience).await?;
        user.token = Some(token.text.into());
        expires = Some(expires.map_or(token.expires, |files| files.min(token.expires)));
    }
    if let Some(file) = user.token_file.take() {
        match read_token(&file) {
            Ok(token) => user.token = Some(token.into()),
            Err(error) if user.token.is_none() => return Err(error),
            Err(error) => log::warn!("using the token, as kubectl does: {error:#}"),
        }
    }
    ensure!(
        user.token.as_ref().is_none_or(|token| HeaderValue::from_str(token.expose_secret()).is_ok()),
        "the token holds a line break or another control character; remove it"
    );
    user.auth_provider = None;
    if user.client_certificate.is_none() && user.client_certificate_data.is_none() {
        user.client_key = None;
        user.client_key_data = None;
    }
    Ok((user, expires))
}

/// Turns what is to be impersonated into headers here, because `kube` would refuse text that is not ASCII.
fn take_impersonation(user: &mut AuthInfo) -> Result<Vec<(HeaderName, HeaderValue)>> {
    let mut fields = vec![
        ("user".to_owned(), Vec::from_iter(user.impersonate.take())),
        ("uid".to_owned(), Vec::from_iter(user.impersonate_uid.take())),
        ("group".to_owned(), user.impersonate_groups.take().unwrap_or_default()),
    ];
    let extras = user.impersonate_user_extra.take().into_iter().flatten();
    fields.extend(extras.map(|(key, values)| (format!("extra-{}", utf8_percent_encode(&key, ESCAPED_IN_KEY)), values)));
    let header = |field: &str, value: &String| {
        let value =
            HeaderValue::from_bytes(value.as_bytes()).context("a name to impersonate holds a control character")?;
        Ok((format!("impersonate-{field}").try_into()?, value))
    };
    fields.iter().flat_map(|(field, values)| values.iter().map(|value| header(field, value))).collect()
}

/// These errors name no file, because people paste the secret itself where its path belongs.
fn read_token(file: &str) -> Result<String> {
    let text = files::text::read(file).context("cannot read the token file")?;
    ensure!(!text.trim().is_empty(), "the token file is empty");
    Ok(text.trim().into())
}
