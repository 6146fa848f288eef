//! Which certificates are trusted: the system's, and those that the user names.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

const VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];
const WHERE_TO_NAME: &str = "--ca-cert or NODE_EXTRA_CA_CERTS";

type Certificates = Vec<CertificateDer<'static>>;

static FROM_FLAGS: Mutex<Certificates> = Mutex::new(Vec::new());

/// Trusts the certificates of a PEM file in every later request of this process.
pub fn trust_certificates(file: &Path) -> Result<(), String> {
    let certificates = read(file)?;
    let mut trusted = FROM_FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
    trusted.extend(certificates);
    Ok(())
}

fn read(file: &Path) -> Result<Certificates, String> {
    let name = file.display();
    let pem = std::fs::read(file).map_err(|cause| format!("cannot read {name}: {cause}"))?;
    // One odd certificate in a system's bundle must not cost the others.
    let is_usable = |one: &CertificateDer<'_>| RootCertStore::empty().add(one.clone()).is_ok();
    let all = CertificateDer::pem_slice_iter(&pem).flatten();
    let usable = Vec::from_iter(all.filter(is_usable));
    match usable.is_empty() {
        true => Err(format!("{name} holds no certificate in PEM form")),
        false => Ok(usable),
    }
}

/// Other programs share these variables, so a bad one is mentioned only once it may matter.
fn from_variables() -> impl Iterator<Item = Result<Certificates, String>> {
    VARIABLES.into_iter().filter_map(|name| {
        let file = PathBuf::from(std::env::var_os(name).filter(|file| !file.is_empty())?);
        Some(read(&file).map_err(|cause| format!("; {name} is ignored: {cause}")))
    })
}

fn ignored_variables() -> String {
    from_variables().filter_map(Result::err).collect()
}

pub(super) fn config(provider: Arc<CryptoProvider>) -> Result<ClientConfig, String> {
    let from_flags = FROM_FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
    let from_variables = from_variables().flatten().flatten();
    let named = from_flags.iter().cloned().chain(from_variables).collect();
    let verifier = TrustedCertificates::new(named, Arc::clone(&provider)).map_err(|cause| {
        format!(
            "no certificate is trusted ({cause}); install the system's `ca-certificates` package, \
             or name a PEM file in {WHERE_TO_NAME}{}",
            ignored_variables()
        )
    })?;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|cause| cause.to_string())?;
    let builder = builder.dangerous();
    let builder = builder.with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

/// Why a server's certificate was refused, and what the user can do.
pub(super) fn explain(refusal: &CertificateError) -> String {
    use CertificateError::*;
    let untrusted = |detail: &str| {
        format!(
            "its certificate is not trusted{detail}; name it, or its CA, in {WHERE_TO_NAME}{}",
            ignored_variables()
        )
    };
    match refusal {
        NotValidForName | NotValidForNameContext { .. } => {
            "its certificate is for another host; the URL's host must be in its subjectAltName"
                .to_owned()
        }
        Expired | ExpiredContext { .. } => "its certificate has expired; renew it".to_owned(),
        NotValidYet | NotValidYetContext { .. } => {
            "its certificate is not valid yet; check the clocks".to_owned()
        }
        Revoked => "its certificate is revoked".to_owned(),
        _ if lacks_only_an_issuer(refusal) => untrusted(""),
        _ => untrusted(&format!(": {refusal}")),
    }
}

/// `openssl req -x509` marks a self-signed certificate as a CA's, which webpki refuses for a server.
fn lacks_only_an_issuer(refusal: &CertificateError) -> bool {
    match refusal {
        CertificateError::Other(other) => {
            other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
        }
        _ => *refusal == CertificateError::UnknownIssuer,
    }
}

/// A named certificate is trusted as a CA, and also as a server's own, whoever signed it.
#[derive(Debug)]
struct TrustedCertificates {
    named: Certificates,
    system: rustls_platform_verifier::Verifier,
    provider: Arc<CryptoProvider>,
}

impl TrustedCertificates {
    fn new(named: Certificates, provider: Arc<CryptoProvider>) -> Result<Self, Error> {
        let system = rustls_platform_verifier::Verifier::new_with_extra_roots(
            named.clone(),
            Arc::clone(&provider),
        )?;
        Ok(Self {
            named,
            system,
            provider,
        })
    }
}

impl ServerCertVerifier for TrustedCertificates {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.named.iter().any(|named| named == certificate) {
            return (self.system).verify_server_cert(certificate, chain, host, ocsp, now);
        }
        let parsed = ParsedCertificate::try_from(certificate)?;
        let algorithms = self.provider.signature_verification_algorithms.all;
        let no_roots = RootCertStore::empty();
        // This checks the dates before it looks for an issuer. A test holds webpki to that order.
        match verify_server_cert_signed_by_trust_anchor(&parsed, &no_roots, &[], now, algorithms) {
            Err(Error::InvalidCertificate(refusal)) if lacks_only_an_issuer(&refusal) => {}
            checked => checked?,
        }
        verify_server_name(&parsed, host)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        (self.system).verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        (self.system).verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// From `openssl req -x509`, for `localhost`, and valid for 30 days from `ISSUED`.
    const SELF_SIGNED: &str = "\
-----BEGIN CERTIFICATE-----
MIIBUzCCAQWgAwIBAgIUK68AnuGYO2RdE7tjwp6HLSpVgGAwBQYDK2VwMBQxEjAQ
BgNVBAMMCWxvY2FsaG9zdDAeFw0yNjEyMjkxNTQyMDJaFw0yNzAxMjgxNTQyMDJa
MBQxEjAQBgNVBAMMCWxvY2FsaG9zdDAqMAUGAytlcAMhAKGiGDwGDtYwtMUA1I1v
F+hOdmfTI0PY0M13OF+59T1uo2kwZzAdBgNVHQ4EFgQUN8bFX3AdCQicxr7CUjfA
5+KdRZgwHwYDVR0jBBgwFoAUN8bFX3AdCQicxr7CUjfA5+KdRZgwDwYDVR0TAQH/
BAUwAwEB/zAUBgNVHREEDTALgglsb2NhbGhvc3QwBQYDK2VwA0EAHVVpXAgkAMtt
7yZdEzu/P8rK69pBTWT/1pylvAsaKS1umip+xk47+dig+4WBmGzmUSMajLl7fV/B
O/7WnlkBAQ==
-----END CERTIFICATE-----";
    const ISSUED: u64 = 1_798_558_922;
    const DAY: u64 = 24 * 60 * 60;

    #[test]
    fn a_named_certificate_must_still_fit_the_host_and_the_date() {
        let certificate = CertificateDer::from_pem_slice(SELF_SIGNED.as_bytes()).unwrap();
        let provider = crate::http::endpoint::crypto_provider();
        let trusted = TrustedCertificates::new(vec![certificate.clone()], provider).unwrap();
        let refusal = |host: &str, seconds| {
            let host = ServerName::try_from(host).unwrap();
            let now = UnixTime::since_unix_epoch(Duration::from_secs(seconds));
            match trusted.verify_server_cert(&certificate, &[], &host, &[], now) {
                Ok(_) => String::new(),
                Err(Error::InvalidCertificate(refusal)) => explain(&refusal),
                Err(other) => panic!("{other}"),
            }
        };
        assert_eq!(refusal("localhost", ISSUED + DAY), "");
        assert!(refusal("a.example", ISSUED + DAY).contains("for another host"));
        assert!(refusal("localhost", ISSUED - DAY).contains("not valid yet"));
        assert!(refusal("localhost", ISSUED + 31 * DAY).contains("has expired"));
    }
}
