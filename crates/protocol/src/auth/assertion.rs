//! Signed client assertions: `private_key_jwt` (RFC 7523).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use crate::auth::{Error, Result, now, random_text};

const LIFETIME_SECONDS: u64 = 300;

pub(crate) enum Key {
    Es256(EcdsaKeyPair),
    Rs256(RsaKeyPair),
}

impl Key {
    pub(crate) fn read(pem: &str) -> Result<Self> {
        let key = match PrivateKeyDer::from_pem_slice(pem.as_bytes()) {
            Ok(PrivateKeyDer::Pkcs8(der)) => {
                let der = der.secret_pkcs8_der();
                let curve = &signature::ECDSA_P256_SHA256_FIXED_SIGNING;
                EcdsaKeyPair::from_pkcs8(curve, der, &SystemRandom::new())
                    .map(Self::Es256)
                    .or_else(|_| RsaKeyPair::from_pkcs8(der).map(Self::Rs256))
                    .ok()
            }
            _ => None,
        };
        key.ok_or_else(|| {
            Error::Settings(
                "the OAuth private key is not a P-256 or RSA key that begins with `BEGIN PRIVATE \
                 KEY`; `openssl pkey` converts other forms"
                    .to_owned(),
            )
        })
    }

    /// A JWT in which `client_id` proves itself to `issuer`, and to no other.
    pub(crate) fn assertion(&self, client_id: &str, issuer: &str) -> Result<String> {
        let algorithm = match self {
            Self::Es256(_) => "ES256",
            Self::Rs256(_) => "RS256",
        };
        let header = json!({ "alg": algorithm, "typ": "JWT" });
        let claims = json!({
            "iss": client_id,
            "sub": client_id,
            "aud": issuer,
            "jti": random_text()?,
            "iat": now(),
            "exp": now() + LIFETIME_SECONDS,
        });
        let parts = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string()));
        let (message, random) = (parts.join("."), SystemRandom::new());
        let signed = match self {
            Self::Es256(key) => {
                let signed = key.sign(&random, message.as_bytes());
                signed.map(|signed| signed.as_ref().to_vec())
            }
            Self::Rs256(key) => {
                let mut signed = vec![0; key.public().modulus_len()];
                let padding = &signature::RSA_PKCS1_SHA256;
                let done = key.sign(padding, &random, message.as_bytes(), &mut signed);
                done.map(|()| signed)
            }
        };
        let signed =
            signed.map_err(|_| Error::Settings("the OAuth private key cannot sign".to_owned()))?;
        Ok(format!("{message}.{}", URL_SAFE_NO_PAD.encode(signed)))
    }
}
