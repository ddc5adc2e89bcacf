//! kubectl's connection flags.

use std::{ffi::OsString, time::Duration};

use clap::{Args, ValueHint};

use super::url::{parse_url, redacted};
use crate::shell::quoted;

/// As in kubectl, an empty value counts as unset. There is no `Debug`, because it would print the token.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Connection")]
pub struct Flags {
    /// The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kubeconfig: Option<OsString>,

    /// The kubeconfig context to use
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,

    /// The kubeconfig cluster to use
    #[arg(long, global = true, value_name = "NAME")]
    pub cluster: Option<String>,

    /// The kubeconfig user to use
    #[arg(long, global = true, value_name = "NAME")]
    pub user: Option<String>,

    /// The address of the API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub server: Option<String>,

    /// A bearer token for the API server
    #[arg(long, global = true, allow_hyphen_values = true)]
    pub token: Option<String>,

    /// A user or service account to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub as_user: Option<String>,

    /// A group to impersonate; repeatable
    #[arg(long, global = true, value_name = "GROUP")]
    pub as_group: Vec<String>,

    /// A UID to impersonate
    #[arg(long, global = true, value_name = "UID")]
    pub as_uid: Option<String>,

    /// An extra attribute of the user to impersonate; repeatable
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub as_user_extra: Vec<(String, String)>,

    /// kubectl's preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kuberc: Option<OsString>,

    /// The certificate authority that signed the server's certificate
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub certificate_authority: Option<String>,

    /// A client certificate for TLS
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub client_certificate: Option<String>,

    /// The key of the client certificate
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub client_key: Option<String>,

    /// Do not check the server's certificate, which makes the connection insecure
    #[arg(long, global = true)]
    pub insecure_skip_tls_verify: bool,

    /// The name to expect in the server's certificate
    #[arg(long, global = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,

    /// Do not ask the server to compress its replies
    #[arg(long, global = true)]
    pub disable_compression: bool,

    /// Taken so that kubectl's aliases work. Nothing is cached.
    #[arg(long, global = true, hide = true)]
    pub cache_dir: Option<OsString>,

    /// How long to wait for one request; a bare number is seconds, and 0 means the default of 20s
    #[arg(long, global = true, value_name = "DURATION", value_parser = crate::duration::parse_or_seconds)]
    pub request_timeout: Option<Duration>,
}

impl Flags {
    /// A flag that was given, and that would send every context to one server, or one credential to every server.
    pub fn for_one_cluster(&self) -> Option<&'static str> {
        let flags = [
            ("--context", &self.context),
            ("--cluster", &self.cluster),
            ("--server", &self.server),
            ("--user", &self.user),
            ("--token", &self.token),
            ("--client-certificate", &self.client_certificate),
        ];
        flags.into_iter().find_map(|(flag, value)| given(value).map(|_| flag))
    }

    /// The flags that make another command reach the same cluster as the same user, quoted for a shell. They must come
    /// last on its line, since a comment stands in for a token.
    pub fn for_pasting(&self) -> String {
        let path = |path: &Option<OsString>| path.as_ref().map(|path| path.to_string_lossy().into_owned());
        let without_secrets =
            |server: String| parse_url(&server, "--server", &["https", "http"]).map(|url| redacted(&url));
        let server = given(&self.server).and_then(|server| without_secrets(server).ok());
        let single = [
            ("kubeconfig", &path(&self.kubeconfig)),
            ("context", &self.context),
            ("cluster", &self.cluster),
            ("user", &self.user),
            ("server", &server),
            ("as", &self.as_user),
            ("as-uid", &self.as_uid),
            ("kuberc", &path(&self.kuberc)),
            ("certificate-authority", &self.certificate_authority),
            ("client-certificate", &self.client_certificate),
            ("client-key", &self.client_key),
            ("tls-server-name", &self.tls_server_name),
            ("request-timeout", &self.request_timeout.map(|limit| format!("{}s", limit.as_secs_f64()))),
        ];
        let flags = (single.into_iter().filter_map(|(name, value)| Some((name, given(value)?))))
            .chain(self.as_group.iter().map(|group| ("as-group", group.clone())))
            .chain(self.as_user_extra.iter().map(|(key, value)| ("as-user-extra", format!("{key}={value}"))));
        let insecure = self.insecure_skip_tls_verify.then(|| " --insecure-skip-tls-verify".into());
        let token = given(&self.token).map(|_| "  # add your --token".into());
        flags.map(|(name, value)| format!(" --{name}={}", quoted(&value))).chain(insecure).chain(token).collect()
    }
}

pub(super) fn given(flag: &Option<String>) -> Option<String> {
    flag.clone().filter(|value| !value.is_empty())
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE")
}
