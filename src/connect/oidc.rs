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
    refresh(target, patience).await?;
    let config = Kubeconfig::load(target.kubeconfig.as_deref())?;
    let user: AuthInfo = config.get(Section::User, &target.user_name)?.unwrap_or_default();
    unexpired_token(&user).context("kubectl has saved no valid oidc token; check the clock, or log in again")
}

fn unexpired_token(user: &AuthInfo) -> Option<IdToken> {
    let text = user.auth_provider.as_ref()?.config.get("id-token")?;
    let payload = BASE64_URL_SAFE_NO_PAD.decode(text.split('.').nth(1)?).ok()?;
    let claims: Claims = serde_json::from_slice(&payload).ok()?;
    let expires = Timestamp::from_second(claims.exp).unwrap_or(Timestamp::MAX);
    (expires > Timestamp::now()).then(|| IdToken { text: text.clone(), expires })
}

/// kubectl refreshes an expired token before any request.
async fn refresh(target: &Target, patience: Duration) -> Result<()> {
    // Several contexts can share one user, and so one refresh token.
    static REFRESHING: Mutex<()> = Mutex::const_new(());
    let _turn = REFRESHING.lock().await;
    let mut kubectl = Command::new("kubectl");
    kubectl.args(["get", "--raw=/version"]).args(target.kubectl.arguments());
    kubectl.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
    let status = timeout(patience, kubectl.status()).await;
    let status = status.context("kubectl did not refresh the oidc token in time; check that its issuer answers")?;
    let status = status.context("cannot run kubectl to refresh the oidc token; put it on the PATH")?;
    ensure!(status.success(), "kubectl could not refresh the oidc token; log in again");
    Ok(())
}
