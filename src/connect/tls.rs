//! Which certificates to trust.

use std::{
    ffi::{c_char, c_int},
    fs,
    sync::Once,
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use kube::config::Cluster;
use openssl::x509::X509;
use openssl_sys::{X509_V_FLAG_PARTIAL_CHAIN, X509_VERIFY_PARAM, X509_VERIFY_PARAM_new, X509_VERIFY_PARAM_set_flags};

use crate::files;

/// The cluster's certificate authorities, or else the system's, as DER.
pub fn roots(cluster: &Cluster) -> Result<Vec<Vec<u8>>> {
    trust_intermediates_as_go_does();
    let pem = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => {
            let bytes = BASE64_STANDARD.decode(data).ok().context("certificate-authority-data is not valid base64")?;
            files::text::decode_lossy(&bytes)
        }
        (None, Some(file)) => files::text::decode_lossy(
            &fs::read(file).with_context(|| format!("cannot read the certificate authority {file}"))?,
        ),
        // A built-in OpenSSL does not know where this system keeps its roots.
        (None, None) => {
            let system = rustls_native_certs::load_native_certs();
            let level = if system.certs.is_empty() { log::Level::Warn } else { log::Level::Debug };
            system.errors.iter().for_each(|error| log::log!(level, "cannot read the system's authorities: {error}"));
            return Ok(system.certs.iter().map(|der| der.to_vec()).collect());
        }
    };
    // One by one, since Go passes over a malformed certificate in a bundle.
    let blocks = pem.split_inclusive("-----END CERTIFICATE-----");
    let roots: Vec<_> = blocks.filter_map(|block| X509::from_pem(block.as_bytes()).ok()?.to_der().ok()).collect();
    ensure!(!roots.is_empty(), "the certificate authority holds no PEM certificate; check the kubeconfig's cluster");
    Ok(roots)
}

/// Many clusters' CA is an intermediate of a company's root. Go ends a chain at any trusted
/// certificate, OpenSSL only at a self-signed one. `kube` has no option for that, so this sets
/// OpenSSL's default.
#[expect(unsafe_code, reason = "the openssl crate does not wrap the table of default parameters")]
fn trust_intermediates_as_go_does() {
    unsafe extern "C" {
        fn X509_VERIFY_PARAM_lookup(name: *const c_char) -> *const X509_VERIFY_PARAM;
        fn X509_VERIFY_PARAM_set1(to: *mut X509_VERIFY_PARAM, from: *const X509_VERIFY_PARAM) -> c_int;
        fn X509_VERIFY_PARAM_set1_name(param: *mut X509_VERIFY_PARAM, name: *const c_char) -> c_int;
        fn X509_VERIFY_PARAM_add0_table(param: *mut X509_VERIFY_PARAM) -> c_int;
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        openssl::init();
        let name = c"default".as_ptr();
        // SAFETY: `param` is checked for null and then owned by the table. This runs before the
        // first connection, so nothing reads the table meanwhile.
        unsafe {
            let param = X509_VERIFY_PARAM_new();
            if !param.is_null()
                && X509_VERIFY_PARAM_set1(param, X509_VERIFY_PARAM_lookup(name)) == 1
                && X509_VERIFY_PARAM_set1_name(param, name) == 1
            {
                X509_VERIFY_PARAM_set_flags(param, X509_V_FLAG_PARTIAL_CHAIN);
                X509_VERIFY_PARAM_add0_table(param);
            }
        }
    });
}
