//! The run's certificate authority. Its key never leaves memory.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{Datelike, TimeDelta, Utc};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, date_time_ymd,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;

use crate::locked;

const MAX_KEPT: usize = 256;

pub(crate) struct Authority {
    issuer: Issuer<'static, KeyPair>,
    pub(crate) pem: String,
    by_host: Mutex<HashMap<String, Arc<ServerConfig>>>,
}

impl Authority {
    pub(crate) fn new() -> Result<Self, rcgen::Error> {
        let (mut params, key) = (
            params("parity, for one run", Vec::new())?,
            KeyPair::generate()?,
        );
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Ok(Self {
            pem: pem(params.self_signed(&key)?.der()),
            issuer: Issuer::new(params, key),
            by_host: Mutex::default(),
        })
    }

    /// For a TLS server that calls itself `host`.
    pub(crate) fn config(
        &self,
        host: &str,
    ) -> Result<Arc<ServerConfig>, Box<dyn Error + Send + Sync>> {
        let mut by_host = locked(&self.by_host);
        if let Some(known) = by_host.get(host) {
            return Ok(Arc::clone(known));
        }
        let (mut params, key) = (
            params("parity's stand-in", vec![host.to_owned()])?,
            KeyPair::generate()?,
        );
        // Python 3.13 refuses a certificate without these.
        params.use_authority_key_identifier_extension = true;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let chain = vec![params.signed_by(&key, &self.issuer)?.der().clone()];
        let mut config =
            ServerConfig::builder_with_provider(mcp_parity_protocol::crypto_provider())
                .with_safe_default_protocol_versions()?
                .with_no_client_auth()
                .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        if by_host.len() == MAX_KEPT {
            by_host.clear();
        }
        Ok(Arc::clone(
            by_host.entry(host.to_owned()).or_insert(Arc::new(config)),
        ))
    }
}

fn params(name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let day = |from_now| {
        let date = Utc::now() + TimeDelta::days(from_now);
        date_time_ymd(date.year(), date.month() as u8, date.day() as u8)
    };
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    (params.not_before, params.not_after) = (day(-1), day(30));
    Ok(params)
}

pub(crate) fn pem(certificate: &[u8]) -> String {
    let lines = String::from_iter(
        certificate
            .chunks(48)
            .map(|line| BASE64_STANDARD.encode(line) + "\n"),
    );
    format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
}
