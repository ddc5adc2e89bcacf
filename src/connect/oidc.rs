//! Gets the id token of the legacy `oidc` auth-provider.
//!
//! Some issuers accept a refresh token only once, so whoever spends it must save the next one. kubectl does that, under
//! its lock on the kubeconfig, so refreshing is left to it.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use kube::config::AuthInfo;
use serde::Deserialize;
use tokio::{process::Command, sync::Mutex, time::timeout};

use super::{
    kubeconfig::{Kubeconfig, Section},
    target::Target,
};

pub struct IdToken {
    pub text: String,
    pub expires: Timestamp,
}

#[derive(Deserialize)]
struct Claims {
    exp: i64,
}

pub async fn id_token(target: &Target, patience: Duration) -> Result<IdToken> {
    if let Some(token) = unexpired_token(&target.user) {
        return Ok(token);
    }
    let complaint = refresh(target, patience).await?;
    let config = Kubeconfig::load(target.kubeconfig.as_deref())?;
    let user: AuthInfo = config.get(Section::User, &target.user_name)?.unwrap_or_default();
    // The file may have been replaced by another cluster's, whose token this server must not see.
    ensure!(
        ["idp-issuer-url", "client-id"].iter().all(|key| setting(&user, key) == setting(&target.user, key)),
        "the kubeconfig's user now has another oidc issuer or client; run the command again"
    );
    unexpired_token(&user).with_context(|| {
        format!("kubectl saved no valid oidc token ({complaint}); log in again, with a kubeconfig that it can write")
    })
}

fn setting<'a>(user: &'a AuthInfo, key: &str) -> Option<&'a String> {
    user.auth_provider.as_ref()?.config.get(key)
}

fn unexpired_token(user: &AuthInfo) -> Option<IdToken> {
    let text = setting(user, "id-token")?;
    let payload = BASE64_URL_SAFE_NO_PAD.decode(text.split('.').nth(1)?).ok()?;
    let claims: Claims = serde_json::from_slice(&payload).ok()?;
    let expires = Timestamp::from_second(claims.exp).unwrap_or(Timestamp::MAX);
    (expires > Timestamp::now()).then(|| IdToken { text: text.clone(), expires })
}

/// Returns kubectl's error. It refreshes an expired token before it connects, so it is given a port that cannot exist,
/// and the result depends on no server.
async fn refresh(target: &Target, patience: Duration) -> Result<String> {
    // Several contexts can share one user, and so one refresh token.
    static REFRESHING: Mutex<()> = Mutex::const_new(());
    let _turn = REFRESHING.lock().await;
    let mut kubectl = Command::new("kubectl");
    kubectl.args(["get", "--raw=/version", "--server=https://127.0.0.1:0", "--user", &target.user_name]);
    if let Some(context) = &target.context {
        kubectl.arg("--context").arg(context);
    }
    if let Some(file) = &target.kubeconfig {
        kubectl.arg("--kubeconfig").arg(file);
    }
    // A default that the user has set for `get` could clash with `--raw`.
    kubectl.env("KUBERC", "off").stdin(Stdio::null()).kill_on_drop(true);
    let output = timeout(patience, kubectl.output()).await;
    let output = output.context("kubectl did not refresh the oidc token in time; check that its issuer answers")?;
    let output = output.context("cannot run kubectl to refresh the oidc token; put it on the PATH")?;
    Ok(Vec::from_iter(String::from_utf8_lossy(&output.stderr).split_whitespace()).join(" "))
}
