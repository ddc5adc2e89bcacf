//! Writes commands that reach the same cluster as the same user, whichever shell they are pasted into.

use std::{env, ffi::OsString, path::PathBuf};

use super::{
    flags::{Flags, given},
    url::{parse_url, redacted},
};
use crate::shell::quoted;

#[derive(Clone, Default)]
pub struct Kubectl {
    /// This sets `KUBECONFIG`, since no flag takes several files.
    before: String,
    after: String,
}

impl Kubectl {
    /// `files` are the kubeconfig's, unless it is the default file.
    pub(super) fn new(flags: &Flags, context: Option<String>, files: &[PathBuf]) -> Self {
        let mut kubectl = Kubectl::default();
        match files {
            [] => {}
            [file] => kubectl.add("kubeconfig", &file.to_string_lossy()),
            _ => {
                let list = env::join_paths(files).unwrap_or_default();
                kubectl.before = format!("KUBECONFIG={} ", quoted(&list.to_string_lossy()));
            }
        }
        let path = |path: &Option<OsString>| path.as_ref().map(|path| path.to_string_lossy().into_owned());
        let server = given(&flags.server).and_then(|server| parse_url(&server, "--server", &["https", "http"]).ok());
        for (name, value) in [
            ("context", &context),
            ("cluster", &flags.cluster),
            ("user", &flags.user),
            ("server", &server.as_ref().map(redacted)),
            ("as", &flags.as_user),
            ("as-uid", &flags.as_uid),
            ("kuberc", &path(&flags.kuberc)),
            ("certificate-authority", &flags.certificate_authority),
            ("client-certificate", &flags.client_certificate),
            ("client-key", &flags.client_key),
            ("tls-server-name", &flags.tls_server_name),
            ("request-timeout", &flags.request_timeout.map(|limit| format!("{}s", limit.as_secs_f64()))),
        ] {
            if let Some(value) = given(value) {
                kubectl.add(name, &value);
            }
        }
        for group in &flags.as_group {
            kubectl.add("as-group", group);
        }
        for (key, value) in &flags.as_user_extra {
            kubectl.add("as-user-extra", &format!("{key}={value}"));
        }
        if flags.insecure_skip_tls_verify {
            kubectl.after += " --insecure-skip-tls-verify";
        }
        if given(&flags.token).is_some() {
            kubectl.after += "  # add your --token";
        }
        kubectl
    }

    fn add(&mut self, flag: &str, value: &str) {
        self.after += &format!(" --{flag}={}", quoted(value));
    }

    /// `words` are quoted already. The command must end its line, since a comment may stand in for a token.
    pub fn command(&self, words: &str) -> String {
        format!("{}kubectl {words}{}", self.before, self.after)
    }
}
