//! TLS that accepts and refuses the certificates that kubectl does.

use std::net::IpAddr;

use anyhow::{Context, Result, anyhow, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use hyper_openssl::client::legacy::HttpsConnector;
use kube::{
    Config,
    client::ConfigExt,
    config::{Cluster, KubeconfigError, LoadDataError},
};
use openssl::{
    ssl::SslVerifyMode,
    x509::{
        X509, X509ExtendedKeyUsage, X509PurposeId, X509StoreContextRef, X509VerifyResult,
        verify::{X509CheckFlags, X509VerifyFlags},
    },
};

use crate::files;

/// These are protocol lists for ALPN, in which each name follows its length.
pub const HTTP_2_OR_1: &[u8] = b"\x02h2\x08http/1.1";
pub const HTTP_1: &[u8] = b"\x08http/1.1";

/// Adds TLS to what `below` dials, for `https://` addresses.
pub fn over<S>(below: S, config: &Config, protocols: &[u8]) -> Result<HttpsConnector<S>> {
    let mut tls = config.openssl_ssl_connector_builder().map_err(explain)?;
    tls.set_alpn_protos(protocols)?;
    // Many clusters' CA is an intermediate of a company's root. Go ends a chain at any trusted certificate.
    tls.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
    tls.verify_param_mut().set_purpose(X509PurposeId::ANY)?;
    if config.accept_invalid_certs {
        tls.set_verify(SslVerifyMode::NONE);
    } else {
        tls.set_verify_callback(SslVerifyMode::PEER, may_serve);
    }

    let mut connector = HttpsConnector::with_connector(below, tls)?;
    let server_name = config.tls_server_name.clone();
    connector.set_callback(move |tls, url| {
        // hyper-openssl would always check the URL's host, and would leave the brackets on an IPv6 address.
        tls.set_use_server_name_indication(false);
        tls.set_verify_hostname(false);
        let name = server_name.as_deref().or(url.host()).unwrap_or_default().trim_matches(['[', ']']);
        if let Ok(address) = name.parse::<IpAddr>() {
            return tls.param_mut().set_ip(address.to_canonical());
        }
        let name = name.trim_end_matches('.');
        tls.set_hostname(name)?;
        tls.param_mut().set_hostflags(X509CheckFlags::NO_PARTIAL_WILDCARDS | X509CheckFlags::NEVER_CHECK_SUBJECT);
        tls.param_mut().set_host(name)
    });
    Ok(connector)
}

/// Tests a certificate's purpose as Go does. OpenSSL's own test also refuses "any", and heeds the key usage.
fn may_serve(is_sound_otherwise: bool, chain: &mut X509StoreContextRef) -> bool {
    let serving = X509ExtendedKeyUsage::SSL_SERVER | X509ExtendedKeyUsage::ANYEKU;
    let fits =
        chain.current_cert().is_some_and(|cert| cert.extended_key_usage().is_none_or(|uses| uses.intersects(serving)));
    if is_sound_otherwise && !fits {
        chain.set_error(X509VerifyResult::APPLICATION_VERIFICATION);
    }
    is_sound_otherwise && fits
}

/// These errors name no file, because people paste the secret itself where its path belongs.
fn explain(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::OpensslTls(_) => {
            anyhow!("the client certificate and key are not a matching, unencrypted PEM pair of adequate strength")
        }
        kube::Error::InferKubeconfig(KubeconfigError::LoadClientKey(why)) => match why {
            LoadDataError::ReadFile(error, _) => anyhow!("cannot read the client key's file: {error}"),
            _ => anyhow!("the client key is missing or is not valid base64"),
        },
        error => anyhow!("cannot use the kubeconfig's user: {error}"),
    }
}

/// The cluster's certificate authorities, or else the system's, as DER.
pub fn roots(cluster: &Cluster) -> Result<Vec<Vec<u8>>> {
    let pem = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => {
            let bytes = BASE64_STANDARD.decode(data).ok().context("certificate-authority-data is not valid base64")?;
            files::text::decode_lossy(&bytes)
        }
        (None, Some(file)) => files::text::decode_lossy(
            &files::text::read_settings(file)
                .with_context(|| format!("cannot read the certificate authority {file}"))?,
        ),
        // A built-in OpenSSL does not know where this system keeps its roots.
        (None, None) => {
            let system = rustls_native_certs::load_native_certs();
            let level = if system.certs.is_empty() { log::Level::Warn } else { log::Level::Debug };
            for error in system.errors.iter() {
                log::log!(level, "cannot read the system's authorities: {error}");
            }
            return Ok(system.certs.iter().map(|der| der.to_vec()).collect());
        }
    };
    // They are parsed one by one, since Go passes over a malformed certificate in a bundle.
    let blocks = pem.split_inclusive("-----END CERTIFICATE-----");
    let roots: Vec<_> = blocks.filter_map(|block| X509::from_pem(block.as_bytes()).ok()?.to_der().ok()).collect();
    ensure!(!roots.is_empty(), "the certificate authority holds no PEM certificate; check the kubeconfig's cluster");
    Ok(roots)
}
