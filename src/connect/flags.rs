//! kubectl's connection flags.

use std::{ffi::OsString, time::Duration};

use clap::{Args, ValueHint};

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
}

pub(super) fn given(flag: &Option<String>) -> Option<String> {
    flag.clone().filter(|value| !value.is_empty())
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE")
}
