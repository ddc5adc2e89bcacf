//! Throwaway certificates.

use openssl::{
    asn1::Asn1Time,
    bn::BigNum,
    ec::{EcGroup, EcKey},
    hash::MessageDigest,
    nid::Nid,
    pkey::{PKey, Private},
    x509::{
        X509, X509Name,
        extension::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName},
    },
};

/// A name in the server's certificate that only the tests' own proxy can resolve.
pub const SERVER_NAME: &str = "api.nrt-gc.test";

/// The address of the `kubernetes` Service in a cluster of machines, which is in the server's certificate too.
pub const SERVICE_ADDRESS: &str = "10.96.0.1";

#[derive(Clone)]
pub struct Identity {
    pub cert: X509,
    pub key: PKey<Private>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Authority,
    Leaf,
    /// It logs in as a node, and not as an admin.
    Kubelet,
    /// As `openssl x509 -req` used to sign them.
    Version1,
    P521,
    Expired,
    /// With only this extended key usage, in OpenSSL's words.
    For(&'static str),
    /// Its key usage has neither signing nor encipherment.
    OddKeyUsage,
    /// It has no alternative names.
    CommonNameOnly,
    AuthorityFor(&'static str),
}

impl Identity {
    /// Self-signed without an `issuer`. Every one can serve loopback, and logs in as an admin called `name`.
    pub fn new(name: &str, profile: Profile, issuer: Option<&Identity>) -> Self {
        Self::build(name, profile, issuer).unwrap()
    }

    fn build(name: &str, profile: Profile, issuer: Option<&Identity>) -> anyhow::Result<Self> {
        let curve = if profile == Profile::P521 { Nid::SECP521R1 } else { Nid::X9_62_PRIME256V1 };
        let key = PKey::from_ec_key(EcKey::generate(&*EcGroup::from_curve_name(curve)?)?)?;
        let mut subject = X509Name::builder()?;
        subject
            .append_entry_by_text("O", if profile == Profile::Kubelet { "system:nodes" } else { "system:masters" })?;
        subject.append_entry_by_text("CN", name)?;
        let subject = subject.build();

        let mut cert = X509::builder()?;
        cert.set_serial_number(&*BigNum::from_u32(fastrand::u32(1..))?.to_asn1_integer()?)?;
        cert.set_subject_name(&subject)?;
        cert.set_issuer_name(issuer.map_or(&subject, |issuer| issuer.cert.subject_name()))?;
        cert.set_pubkey(&key)?;
        cert.set_not_before(&*Asn1Time::from_unix(0)?)?;
        cert.set_not_after(&*if profile == Profile::Expired {
            Asn1Time::from_unix(1)
        } else {
            Asn1Time::days_from_now(7)
        }?)?;
        cert.set_version(if profile == Profile::Version1 { 0 } else { 2 })?;
        if !matches!(profile, Profile::Version1 | Profile::CommonNameOnly) {
            let names = SubjectAlternativeName::new()
                .ip("127.0.0.1")
                .ip(SERVICE_ADDRESS)
                .dns(SERVER_NAME)
                .build(&cert.x509v3_context(None, None))?;
            cert.append_extension(names)?;
        }
        if let Profile::For(usage) | Profile::AuthorityFor(usage) = profile {
            cert.append_extension(ExtendedKeyUsage::new().other(usage).build()?)?;
        }
        if profile == Profile::OddKeyUsage {
            cert.append_extension(KeyUsage::new().non_repudiation().build()?)?;
        }
        if matches!(profile, Profile::Authority | Profile::AuthorityFor(_)) {
            cert.append_extension(BasicConstraints::new().critical().ca().build()?)?;
        }
        cert.sign(issuer.map_or(&key, |issuer| &issuer.key), MessageDigest::sha256())?;
        Ok(Identity { cert: cert.build(), key })
    }

    pub fn cert_pem(&self) -> String {
        String::from_utf8(self.cert.to_pem().unwrap()).unwrap()
    }

    pub fn key_pem(&self) -> String {
        String::from_utf8(self.key.ec_key().unwrap().private_key_to_pem().unwrap()).unwrap()
    }
}
