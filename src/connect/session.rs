//! Holds a logged-in client, and replaces it when its credentials run out.

use std::{net::Ipv6Addr, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderName, HeaderValue, header::USER_AGENT};
use jiff::{SignedDuration, Timestamp};
use kube::{
    Client, Config,
    config::{AuthInfo, KubeconfigError, LoadDataError},
};
use secrecy::ExposeSecret;
use tokio::{sync::Mutex, time::Instant};

use super::{
    exec,
    flags::Flags,
    target::{Target, has_static_credentials},
    tls,
    url::redacted,
};
use crate::files;

const DEFAULT_REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const REREAD_FILES_AFTER: SignedDuration = SignedDuration::from_secs(60);
/// The first login may go through a browser.
const LONGEST_FIRST_LOGIN: Duration = Duration::from_secs(300);
const LONGEST_RENEWAL: Duration = Duration::from_secs(30);

pub struct Session {
    /// The server's URL, safe to print.
    pub server: String,
    pub request_timeout: Duration,
    target: Target,
    current: Mutex<Current>,
}

struct Current {
    login: Arc<Login>,
    /// Makes another with the same credentials.
    connect: Box<dyn Fn() -> Result<Client> + Send>,
    expires: Option<Timestamp>,
    /// When and why a renewal last failed.
    failure: Option<(Instant, String)>,
}

impl Current {
    fn new(connect: impl Fn() -> Result<Client> + Send + 'static, expires: Option<Timestamp>) -> Result<Self> {
        Ok(Current {
            login: Arc::new(Login { client: connect()? }),
            connect: Box::new(connect),
            expires,
            failure: None,
        })
    }
}

/// Its identity tells whether a failure concerns the current login or an earlier one.
pub struct Login {
    pub client: Client,
}

impl Session {
    /// Logs in at once, so that a plugin's prompts come before any progress is drawn.
    pub async fn open(flags: &Flags) -> Result<Self> {
        let target = Target::choose(flags)?;
        let server = redacted(&target.url);
        log::debug!("connecting to {server}");
        Ok(Session {
            server,
            request_timeout: flags.request_timeout.filter(|limit| !limit.is_zero()).unwrap_or(DEFAULT_REQUEST_TIMEOUT),
            current: Mutex::new(log_in(&target, LONGEST_FIRST_LOGIN).await?),
            target,
        })
    }

    #[cfg(test)]
    pub fn in_memory(connect: impl Fn() -> Result<Client> + Send + 'static) -> Self {
        let (url, cluster, user) = Default::default();
        Session {
            server: "https://in-memory".into(),
            request_timeout: DEFAULT_REQUEST_TIMEOUT,
            target: Target { context: None, url, proxy: None, cluster, user },
            current: Mutex::new(Current::new(connect, None).unwrap()),
        }
    }

    /// Names what a request has to get through, for when it fails.
    pub fn route(&self) -> String {
        match &self.target.proxy {
            Some(proxy) => format!("{} through the proxy {}", self.server, redacted(proxy)),
            None => self.server.clone(),
        }
    }

    pub fn context(&self) -> Option<&str> {
        self.target.context.as_deref()
    }

    /// Names the cluster for a person who is about to confirm a delete.
    pub fn describe(&self) -> String {
        match &self.target.context {
            Some(context) => format!("context \"{context}\" at {}", self.server),
            None => self.server.clone(),
        }
    }

    pub async fn login(&self) -> Result<Arc<Login>> {
        let asked = Instant::now();
        let mut current = self.current.lock().await;
        // Those that queued behind a renewal share its failure, or each would run the plugin in turn.
        if let Some((_, why)) = current.failure.as_ref().filter(|(when, _)| *when > asked) {
            bail!("{why}");
        }
        if current.expires.is_some_and(|expires| expires <= Timestamp::now()) {
            match log_in(&self.target, self.request_timeout.min(LONGEST_RENEWAL)).await {
                Ok(renewed) => *current = renewed,
                Err(error) if uses_exec(&self.target.user) => {
                    current.failure = Some((Instant::now(), format!("{error:#}")));
                    return Err(error);
                }
                // Some set-ups remove the files once they have been read.
                Err(error) => {
                    log::warn!("keeping the current credentials: {error:#}");
                    current.expires = Some(Timestamp::now() + REREAD_FILES_AFTER);
                }
            }
        }
        Ok(current.login.clone())
    }

    /// Reports a 401. Returns whether the next [`login`](Self::login) may bring other credentials.
    pub async fn reject(&self, login: &Arc<Login>) -> bool {
        let renewable = uses_exec(&self.target.user) || uses_files(&self.target.user);
        let mut current = self.current.lock().await;
        if renewable && Arc::ptr_eq(&current.login, login) {
            current.expires = Some(Timestamp::MIN);
        }
        renewable
    }

    /// Abandons the pooled connections and keeps the credentials.
    pub async fn reconnect(&self, login: &Arc<Login>) {
        let mut current = self.current.lock().await;
        if Arc::ptr_eq(&current.login, login) {
            match (current.connect)() {
                Ok(client) => current.login = Arc::new(Login { client }),
                Err(error) => log::warn!("keeping the current connections: {error:#}"),
            }
        }
    }
}

/// As in kubectl, any other credential takes precedence.
fn uses_exec(user: &AuthInfo) -> bool {
    user.exec.is_some() && !has_static_credentials(user)
}

fn uses_files(user: &AuthInfo) -> bool {
    user.token_file.is_some() || user.client_certificate.is_some()
}

/// Reads every file afresh, so rotated tokens, certificates and authorities are all picked up.
async fn log_in(target: &Target, patience: Duration) -> Result<Current> {
    let Target { url, proxy, cluster, .. } = target;
    let mut config = Config::new(redacted(url).parse()?);
    // The crate would retry a DELETE for minutes, with no new look at the Node.
    config.default_retry = false;
    config.connect_timeout = None;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    if url.scheme_str() == Some("https") && !config.accept_invalid_certs {
        config.root_cert = Some(tls::roots(cluster)?);
    }
    // The crate would hand OpenSSL an IPv6 address with its brackets.
    let ipv6 = url.host().and_then(|host| host.trim_matches(['[', ']']).parse::<Ipv6Addr>().ok());
    config.tls_server_name = cluster.tls_server_name.clone().or(ipv6.map(|ip| ip.to_canonical().to_string()));
    config.disable_compression = cluster.disable_compression == Some(true);
    config.proxy_url = proxy.clone();
    config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("kubectl-nrt-gc/", env!("CARGO_PKG_VERSION")))));

    let expires;
    (config.auth_info, expires) = credentials(target, patience).await?;
    config.headers.extend(take_impersonation(&mut config.auth_info)?);
    Current::new(move || connect(config.clone()), expires)
}

/// Resolves token files and plugins here, so that the crate only sees plain credentials.
async fn credentials(target: &Target, patience: Duration) -> Result<(AuthInfo, Option<Timestamp>)> {
    let mut user = target.user.clone();
    let mut expires = uses_files(&user).then(|| Timestamp::now() + REREAD_FILES_AFTER);

    if let Some(plugin) = user.exec.take().filter(|_| uses_exec(&target.user)) {
        let credential = exec::run(&plugin, &target.cluster, patience).await?;
        user.token = credential.token.map(Into::into);
        user.client_certificate_data = credential.client_certificate_data.map(|pem| BASE64_STANDARD.encode(pem));
        user.client_key_data = credential.client_key_data.map(|pem| BASE64_STANDARD.encode(pem).into());
        // One that is expired on arrival, by a wrong clock perhaps, is used until the server objects.
        expires = credential
            .expiration_timestamp
            .and_then(|time| time.parse().ok())
            .filter(|&expires| expires > Timestamp::now());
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
    if user.token.is_some() {
        user.auth_provider = None;
    }
    if user.client_certificate.is_none() && user.client_certificate_data.is_none() {
        (user.client_key, user.client_key_data) = (None, None);
    }
    Ok((user, expires))
}

/// The crate would refuse a name that is not ASCII.
fn take_impersonation(user: &mut AuthInfo) -> Result<Vec<(HeaderName, HeaderValue)>> {
    let name = user.impersonate.take().map(|name| ("impersonate-user", name));
    let groups = user.impersonate_groups.take().into_iter().flatten().map(|group| ("impersonate-group", group));
    let header = |(key, value): (&'static str, String)| {
        let value =
            HeaderValue::from_bytes(value.as_bytes()).context("a name to impersonate holds a control character")?;
        Ok((HeaderName::from_static(key), value))
    };
    name.into_iter().chain(groups).map(header).collect()
}

/// Errors here and below name no file: people paste the secret itself where its path belongs.
fn read_token(file: &str) -> Result<String> {
    let text = files::text::read(file).context("cannot read the token file")?;
    ensure!(!text.trim().is_empty(), "the token file is empty");
    Ok(text.trim().into())
}

fn connect(config: Config) -> Result<Client> {
    Client::try_from(config).map_err(|error| match error {
        kube::Error::OpensslTls(_) => {
            anyhow!("the client certificate and key are not a matching, unencrypted PEM pair of adequate strength")
        }
        kube::Error::InferKubeconfig(KubeconfigError::LoadClientKey(why)) => match why {
            LoadDataError::ReadFile(error, _) => anyhow!("cannot read the client key's file: {error}"),
            _ => anyhow!("the client key is missing or is not valid base64"),
        },
        error => anyhow!("cannot use the kubeconfig's user: {error}"),
    })
}
