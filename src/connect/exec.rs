//! Runs a credential plugin, such as those of EKS, GKE and kubelogin.
//!
//! Its stdout, arguments and environment can hold credentials, so no error shows them.

use std::{
    io::{self, IsTerminal},
    pin::pin,
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use kube::config::{Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;
use tokio::{process::Command, sync::Mutex, time::timeout};

const V1: &str = "client.authentication.k8s.io/v1";
const V1_BETA: &str = "client.authentication.k8s.io/v1beta1";
const QUIET_FOR: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    api_version: String,
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub token: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<String>,
    /// This stays text, because the year 9999 is a common "never" that a `Timestamp` cannot hold.
    pub expiration_timestamp: Option<String>,
}

/// A plugin that cannot be waiting for a person at the terminal is ended after `patience`.
pub async fn run(exec: &ExecConfig, cluster: &Cluster, patience: Duration) -> Result<Credential> {
    let program = exec.command.as_deref().context("the kubeconfig's exec section names no command")?;
    let version = exec.api_version.as_deref().filter(|version| [V1, V1_BETA].contains(version));
    let version = version.with_context(|| format!("the exec apiVersion of {program} must be {V1} or {V1_BETA}"))?;
    let interactive = match (&exec.interactive_mode, io::stdin().is_terminal()) {
        (None, _) if version == V1 => bail!("the exec section of {program} must set interactiveMode"),
        (Some(ExecInteractiveMode::Always), false) => {
            bail!("the credential plugin {program} needs a terminal on stdin")
        }
        (Some(ExecInteractiveMode::Never), _) => false,
        (_, terminal) => terminal,
    };
    let mut info = json!({ "apiVersion": version, "kind": "ExecCredential", "spec": { "interactive": interactive } });
    if exec.provide_cluster_info {
        info["spec"]["cluster"] = json!(ExecAuthCluster::try_from(cluster)?);
        if cluster.disable_compression == Some(true) {
            info["spec"]["cluster"]["disable-compression"] = true.into();
        }
    }

    // Go looks on our PATH and not on one that `env` sets, and on Windows it uses PATHEXT to find `gcloud.cmd`.
    let path = which::which(program).map_err(|_| {
        let hint = exec.install_hint.as_deref().unwrap_or("install it, or correct the kubeconfig");
        anyhow!(
            "cannot find the credential plugin {program}; {}",
            hint.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    })?;
    // Two plugins that ask for a password at once would share one keyboard.
    static TERMINAL: Mutex<()> = Mutex::const_new(());
    let _turn =
        if exec.interactive_mode == Some(ExecInteractiveMode::Never) { None } else { Some(TERMINAL.lock().await) };
    let variables = exec.env.iter().flatten();
    let child = Command::new(path)
        .args(exec.args.iter().flatten())
        .envs(variables.filter_map(|pair| Some((pair.get("name")?, pair.get("value").map_or("", String::as_str)))))
        .env("KUBERNETES_EXEC_INFO", info.to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        // Plugins print prompts and login URLs on stderr, in every mode.
        .stderr(Stdio::inherit())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot run the credential plugin {program}"))?;
    let mut running = pin!(timeout(if interactive { Duration::MAX } else { patience }, child.wait_with_output()));
    let output = match timeout(QUIET_FOR, &mut running).await {
        Ok(output) => output,
        Err(_) => {
            log::info!("Waiting for the credential plugin {program}");
            running.await
        }
    };
    let output = output.map_err(|_| {
        anyhow!(
            "the credential plugin {program} did not finish in {}s; run it by hand to see why",
            patience.as_secs_f32()
        )
    })??;
    ensure!(output.status.success(), "the credential plugin {program} failed ({}); log in again", output.status);

    let reply: Option<Reply> = serde_saphyr::from_slice(&output.stdout).ok();
    let reply = reply.filter(|reply| reply.api_version == version);
    let mut credential =
        reply.with_context(|| format!("the credential plugin {program} printed no {version} ExecCredential"))?.status;
    for field in [&mut credential.token, &mut credential.client_certificate_data, &mut credential.client_key_data] {
        field.take_if(|text| text.is_empty());
    }
    ensure!(
        credential.token.is_some() || credential.client_certificate_data.is_some(),
        "the credential plugin {program} returned neither a token nor a certificate"
    );
    Ok(credential)
}
