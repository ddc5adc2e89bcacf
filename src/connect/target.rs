//! Chooses the cluster and the user: a context's, or the pod's own, with the flags laid over them.

use std::{collections::HashMap, ffi::OsString, net::Ipv6Addr, path::PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use http::Uri;
use kube::config::{AuthInfo, Cluster};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    environment::variable,
    flags::{Flags, given},
    kubeconfig::{Kubeconfig, Section},
    kubectl::Kubectl,
    proxy,
    url::parse_url,
};

const SERVICE_ACCOUNT_DIR: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub struct Target {
    pub context: Option<String>,
    /// The context's namespace, in which kubectl looks for an object unless it is told another.
    pub namespace: Option<String>,
    pub kubectl: Kubectl,
    pub url: Uri,
    pub proxy: Option<Uri>,
    /// The value of `--kubeconfig`.
    pub kubeconfig: Option<OsString>,
    pub kuberc: Option<OsString>,
    pub cluster: Cluster,
    pub user: AuthInfo,
    /// The name of the user's entry in the kubeconfig.
    pub user_name: String,
}

#[derive(Default, Deserialize)]
struct Context {
    cluster: Option<String>,
    user: Option<String>,
    namespace: Option<String>,
}

impl Target {
    pub fn choose(flags: &Flags) -> Result<Self> {
        let config = Kubeconfig::load(flags.kubeconfig.as_deref())?;
        let context_name = given(&flags.context).or(config.current_context.clone());
        let context: Context = named(&config, Section::Context, context_name.as_deref())?;

        // A context may dangle where flags supply what is missing. A name given as a flag may not.
        let mut cluster: Cluster = match (given(&flags.cluster), &context.cluster) {
            (None, Some(name)) if given(&flags.server).is_some() => {
                config.get(Section::Cluster, name)?.unwrap_or_default()
            }
            (flag, name) => named(&config, Section::Cluster, flag.as_deref().or(name.as_deref()))?,
        };
        let mut user: AuthInfo = match (given(&flags.user), &context.user) {
            (None, Some(name)) => config.get(Section::User, name)?.unwrap_or_default(),
            (flag, _) => named(&config, Section::User, flag.as_deref())?,
        };
        // A kubeconfig that was named or found rules the pod's own cluster out, or a typo would prune that cluster.
        if !config.exists
            && given(&flags.server).is_none()
            && let Some(pod) = in_cluster()
        {
            (cluster, user) = pod;
            user.token_file.take_if(|_| given(&flags.token).is_some());
        }
        override_cluster(&mut cluster, flags);
        override_user(&mut user, flags);

        let server = cluster.server.as_deref().with_context(|| no_server(&config, context_name.as_deref()))?;
        let url = parse_url(server, "the server's address", &["https", "http"])?;
        validate(&cluster, &user)?;
        if url.scheme_str() == Some("http") {
            user = without_credentials(user);
        } else if !has_credentials(&user) && given(&flags.user).is_none() {
            named::<AuthInfo>(&config, Section::User, context.user.as_deref())?;
        }
        override_from_url(&mut user, &url);
        let proxy = proxy::choose(&url, cluster.proxy_url.as_deref(), variable)?;
        let kubectl = Kubectl::new(flags, context_name.clone(), &config.files_to_name());
        let namespace = given(&context.namespace);
        Ok(Target {
            context: context_name,
            namespace,
            kubectl,
            url,
            proxy,
            kubeconfig: flags.kubeconfig.clone(),
            kuberc: flags.kuberc.clone(),
            cluster,
            user,
            user_name: given(&flags.user).or(context.user).unwrap_or_default(),
        })
    }
}

fn named<T: DeserializeOwned + Default>(config: &Kubeconfig, section: Section, name: Option<&str>) -> Result<T> {
    // To kubectl, no name is the empty name, which an entry can have.
    let Some(name) = name else { return Ok(config.get(section, "")?.unwrap_or_default()) };
    config.get(section, name)?.with_context(|| {
        format!("the kubeconfig has no {section} \"{name}\"; `kubectl config get-{section}s` lists those it has")
    })
}

fn no_server(config: &Kubeconfig, context: Option<&str>) -> String {
    let searched: Vec<_> = config.searched.iter().map(|path| path.to_string_lossy()).collect();
    match context {
        Some(name) => format!("the context \"{name}\" leads to no server; set one on its cluster, or pass --server"),
        None if config.searched.iter().any(|path| path.exists()) => {
            format!("the kubeconfig {} sets no current-context; pass --context", searched.join(", "))
        }
        None if searched.is_empty() => "no kubeconfig found; set KUBECONFIG or pass --kubeconfig".into(),
        None => format!("no kubeconfig found at {}; set KUBECONFIG or pass --kubeconfig", searched.join(", ")),
    }
}

fn in_cluster() -> Option<(Cluster, AuthInfo)> {
    let host = variable("KUBERNETES_SERVICE_HOST")?;
    let port = variable("KUBERNETES_SERVICE_PORT")?;
    let host = if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]") } else { host };
    let directory = PathBuf::from(variable("NRT_GC_SERVICE_ACCOUNT_DIR").as_deref().unwrap_or(SERVICE_ACCOUNT_DIR));
    let file = |name: &str| Some(directory.join(name).to_string_lossy().into_owned());
    Some((
        Cluster {
            server: Some(format!("https://{host}:{port}")),
            certificate_authority: file("ca.crt"),
            ..Cluster::default()
        },
        AuthInfo { token_file: file("token"), ..AuthInfo::default() },
    ))
}

fn override_cluster(cluster: &mut Cluster, flags: &Flags) {
    if given(&flags.server).is_some() || given(&flags.tls_server_name).is_some() {
        cluster.tls_server_name = given(&flags.tls_server_name);
    }
    cluster.server = given(&flags.server).or(cluster.server.take());
    if flags.disable_compression {
        cluster.disable_compression = Some(true);
    }
    // Either flag replaces all that the file says about trust.
    if flags.insecure_skip_tls_verify || given(&flags.certificate_authority).is_some() {
        cluster.insecure_skip_tls_verify = Some(flags.insecure_skip_tls_verify);
        cluster.certificate_authority = given(&flags.certificate_authority);
        cluster.certificate_authority_data = None;
    }
}

fn override_user(user: &mut AuthInfo, flags: &Flags) {
    if let Some(token) = given(&flags.token) {
        user.token = Some(token.into());
    }
    if let Some(file) = given(&flags.client_certificate) {
        user.client_certificate = Some(file);
        user.client_certificate_data = None;
    }
    if let Some(file) = given(&flags.client_key) {
        user.client_key = Some(file);
        user.client_key_data = None;
    }
    user.impersonate = given(&flags.as_user).or(user.impersonate.take());
    user.impersonate_uid = given(&flags.as_uid).or(user.impersonate_uid.take());
    if !flags.as_group.is_empty() {
        user.impersonate_groups = Some(flags.as_group.clone());
    }
    let mut extra: HashMap<String, Vec<String>> = HashMap::new();
    for (key, value) in flags.as_user_extra.iter().cloned() {
        extra.entry(key).or_default().push(value);
    }
    if !extra.is_empty() {
        user.impersonate_user_extra.get_or_insert_default().extend(extra);
    }
}

/// Go sends a URL's user and password in place of any token.
fn override_from_url(user: &mut AuthInfo, url: &Uri) {
    let Some((login, _)) = url.authority().and_then(|authority| authority.as_str().rsplit_once('@')) else { return };
    let (name, password) = login.split_once(':').unwrap_or((login, ""));
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    user.username = Some(decode(name));
    user.password = Some(decode(password).into());
    user.token = None;
    user.token_file = None;
}

fn validate(cluster: &Cluster, user: &AuthInfo) -> Result<()> {
    let has_ca = cluster.certificate_authority.is_some() || cluster.certificate_authority_data.is_some();
    let exclusive = [
        ("insecure-skip-tls-verify", cluster.insecure_skip_tls_verify == Some(true), "a certificate authority", has_ca),
        (
            "certificate-authority",
            cluster.certificate_authority.is_some(),
            "its -data form",
            cluster.certificate_authority_data.is_some(),
        ),
        (
            "client-certificate",
            user.client_certificate.is_some(),
            "its -data form",
            user.client_certificate_data.is_some(),
        ),
        ("client-key", user.client_key.is_some(), "its -data form", user.client_key_data.is_some()),
        ("a token", user.token.is_some(), "a username or password", user.username.is_some() || user.password.is_some()),
        ("exec", user.exec.is_some(), "auth-provider", user.auth_provider.is_some()),
    ];
    if let Some((one, _, other, _)) = exclusive.iter().find(|(_, has_one, _, has_other)| *has_one && *has_other) {
        bail!("both {one} and {other} are set; remove one from the kubeconfig or the flags");
    }
    let qualifies = user.impersonate_uid.is_some()
        || user.impersonate_user_extra.iter().flatten().next().is_some()
        || user.impersonate_groups.iter().flatten().next().is_some();
    ensure!(
        user.impersonate.is_some() || !qualifies,
        "impersonating a group, a UID or an extra needs a user too; pass --as"
    );
    if let Some(provider) = user.auth_provider.as_ref().filter(|provider| provider.name != "oidc") {
        bail!("kubectl has dropped the auth-provider \"{}\"; use your cloud's exec plugin", provider.name);
    }
    Ok(())
}

pub fn has_static_credentials(user: &AuthInfo) -> bool {
    [&user.token_file, &user.username, &user.client_certificate, &user.client_certificate_data]
        .iter()
        .any(|field| field.is_some())
        || user.token.is_some()
}

fn has_credentials(user: &AuthInfo) -> bool {
    has_static_credentials(user) || user.exec.is_some() || user.auth_provider.is_some()
}

/// kubectl sends no credentials in the clear, which is also what makes `kubectl proxy` work.
fn without_credentials(user: AuthInfo) -> AuthInfo {
    let AuthInfo { impersonate, impersonate_uid, impersonate_groups, impersonate_user_extra, .. } = user;
    AuthInfo { impersonate, impersonate_uid, impersonate_groups, impersonate_user_extra, ..AuthInfo::default() }
}
