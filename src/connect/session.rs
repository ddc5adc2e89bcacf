//! Holds a logged-in client, and replaces it when its credentials run out.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use jiff::Timestamp;
use kube::Client;
use tokio::{sync::Mutex, time::Instant};

use super::{
    client,
    flags::Flags,
    kubectl::Kubectl,
    login::{REREAD_FILES_AFTER, log_in, uses_exec, uses_files, uses_oidc},
    target::Target,
    url::redacted,
};

const DEFAULT_REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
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
    login: Login,
    /// This makes another client with the same credentials.
    connect: Box<dyn Fn() -> Result<Client> + Send>,
    expires: Option<Timestamp>,
    /// When and why a renewal last failed.
    failure: Option<(Instant, String)>,
}

impl Current {
    async fn log_in(target: &Target, patience: Duration) -> Result<Self> {
        let (config, expires) = log_in(target, patience).await?;
        Current::new(move || client::assemble(&config), expires)
    }

    fn new(connect: impl Fn() -> Result<Client> + Send + 'static, expires: Option<Timestamp>) -> Result<Self> {
        Ok(Current { login: Arc::new(connect()?), connect: Box::new(connect), expires, failure: None })
    }
}

/// A logged-in client. Its address tells whether a failure concerns the current login or an earlier one.
pub type Login = Arc<Client>;

impl Session {
    /// Logs in at once, so that a plugin's prompts come before any progress is drawn.
    pub async fn open(flags: &Flags) -> Result<Self> {
        let target = Target::choose(flags)?;
        let server = redacted(&target.url);
        log::debug!("connecting to {server}");
        Ok(Session {
            server,
            request_timeout: flags.request_timeout.filter(|limit| !limit.is_zero()).unwrap_or(DEFAULT_REQUEST_TIMEOUT),
            current: Mutex::new(Current::log_in(&target, LONGEST_FIRST_LOGIN).await?),
            target,
        })
    }

    #[cfg(test)]
    pub fn in_memory<Dialer>(dialer: Dialer) -> Self
    where
        Dialer: tower::Service<http::Uri, Response: super::pool::Stream, Future: Send, Error = tower::BoxError>
            + Clone
            + Send
            + Sync
            + 'static,
    {
        let connect = move || client::over(dialer.clone(), &kube::Config::new("http://in-memory".parse()?));
        Session {
            server: "https://in-memory".into(),
            request_timeout: DEFAULT_REQUEST_TIMEOUT,
            target: Target {
                context: None,
                namespace: None,
                kubectl: Kubectl::default(),
                url: Default::default(),
                proxy: None,
                kubeconfig: None,
                kuberc: None,
                cluster: Default::default(),
                user: Default::default(),
                user_name: String::new(),
            },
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

    pub fn namespace(&self) -> &str {
        self.target.namespace.as_deref().unwrap_or("default")
    }

    pub fn kubectl(&self) -> &Kubectl {
        &self.target.kubectl
    }

    /// Names the cluster for a person who is about to confirm a delete.
    pub fn describe(&self) -> String {
        match &self.target.context {
            Some(context) => format!("context \"{context}\" at {}", self.server),
            None => self.server.clone(),
        }
    }

    pub async fn login(&self) -> Result<Login> {
        let asked = Instant::now();
        let mut current = self.current.lock().await;
        // Requests that queued behind a renewal share its failure, or each would run the credential plugin in turn.
        if let Some((_, why)) = current.failure.as_ref().filter(|(when, _)| *when > asked) {
            bail!("{why}");
        }
        if current.expires.is_some_and(|expires| expires <= Timestamp::now()) {
            match Current::log_in(&self.target, self.request_timeout.min(LONGEST_RENEWAL)).await {
                Ok(renewed) => *current = renewed,
                Err(error) if uses_exec(&self.target.user) || uses_oidc(&self.target.user) => {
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
    pub async fn reject(&self, login: &Login) -> bool {
        let renewable = uses_exec(&self.target.user) || uses_files(&self.target.user);
        let mut current = self.current.lock().await;
        if renewable && Arc::ptr_eq(&current.login, login) {
            current.expires = Some(Timestamp::MIN);
        }
        renewable
    }

    /// Abandons the pooled connections and keeps the credentials.
    pub async fn reconnect(&self, login: &Login) {
        let mut current = self.current.lock().await;
        if Arc::ptr_eq(&current.login, login) {
            match (current.connect)() {
                Ok(client) => current.login = Arc::new(client),
                Err(error) => log::warn!("keeping the current connections: {error:#}"),
            }
        }
    }
}
