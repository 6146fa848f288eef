//! Who parity is to an authorization server, and how it proves that.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_parity_secrets::Secrets;
use reqwest::Method;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::{Url, form_urlencoded};

use crate::auth::assertion::Key;
use crate::auth::discovery::Issuer;
use crate::auth::web::{self, WebReply};
use crate::auth::{Error, Options, Result, tame};

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// The fields of a form that an error must not repeat.
const SECRET_FIELDS: [&str; 5] = [
    "client_assertion",
    "code",
    "code_verifier",
    "refresh_token",
    "token",
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Proof {
    None,
    ClientSecretBasic,
    ClientSecretPost,
    PrivateKeyJwt,
}

/// A client of one issuer.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Client {
    pub(crate) issuer: String,
    pub(crate) id: String,
    pub(crate) secret: Option<String>,
    proof: Proof,
    #[serde(skip)]
    key: Option<Arc<Key>>,
}

impl Client {
    fn new(issuer: &Issuer, id: &str, secret: Option<&str>) -> Self {
        let takes = |method: &str| issuer.auth_methods.iter().any(|known| known == method);
        let proof = match secret {
            None => Proof::None,
            Some(_) if takes("client_secret_basic") => Proof::ClientSecretBasic,
            Some(_) if takes("client_secret_post") => Proof::ClientSecretPost,
            Some(_) if takes("none") => Proof::None,
            Some(_) => Proof::ClientSecretBasic,
        };
        Self {
            issuer: issuer.name.clone(),
            id: id.to_owned(),
            secret: secret.map(String::from),
            proof,
            key: None,
        }
    }

    /// The client that the user names, if this issuer can know it.
    pub(crate) fn given(issuer: &Issuer, options: &Options) -> Option<Self> {
        let document = options.settings.client_metadata_url.as_ref();
        let document = document.filter(|_| issuer.takes_metadata_documents);
        let id = options.settings.client_id.as_ref().or(document)?;
        let mut client = Self::new(issuer, id, options.secret.as_deref());
        if options.key.is_some() {
            (client.proof, client.key) = (Proof::PrivateKeyJwt, options.key.clone());
        }
        Some(client)
    }

    /// Dynamic registration (RFC 7591).
    pub(crate) async fn register(
        issuer: &Issuer,
        redirect_uri: &str,
        scopes: &[String],
    ) -> Result<Self> {
        let failed = |what: &str| {
            Error::Refused(format!(
                "{} {what}. Name a client that it knows with --oauth-client-id; or, if the server \
                 takes no OAuth, give each run --bearer-token-env or --api-key-env",
                tame(&issuer.name)
            ))
        };
        let endpoint = issuer.registration_endpoint.as_ref();
        let endpoint = endpoint.ok_or_else(|| failed("does not let clients register"))?;
        let method = ["none", "client_secret_post", "client_secret_basic"]
            .into_iter()
            .find(|method| issuer.auth_methods.iter().any(|known| known == method));
        let mut metadata = json!({
            "client_name": "parity",
            "application_type": "native",
            "redirect_uris": [redirect_uri],
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": method.unwrap_or("none"),
        });
        // An issuer may grant a client only the scopes that it registered.
        if !scopes.is_empty() {
            metadata["scope"] = scopes.join(" ").into();
        }
        let request = web::request(Method::POST, endpoint)?
            .header(CONTENT_TYPE, "application/json")
            .body(metadata.to_string());
        let answer = web::send(request, endpoint).await?;
        let Some(id) = answer.text("client_id").filter(|_| answer.is_success()) else {
            let complaint = answer.complaint(&Secrets::default());
            return Err(failed(&format!("did not register parity ({complaint})")));
        };
        let mut client = Self::new(issuer, id, answer.text("client_secret"));
        let granted = Proof::deserialize(&answer.json["token_endpoint_auth_method"]);
        client.proof = granted.unwrap_or(client.proof);
        Ok(client)
    }

    /// Takes the secret or key of `options`, if they are for this client.
    pub(crate) fn update(&mut self, options: &Options) {
        if options.settings.client_id.as_ref() == Some(&self.id) {
            self.secret = options.secret.clone().or(self.secret.take());
            self.key.clone_from(&options.key);
        }
    }

    /// Posts a form as this client. `what` completes "the issuer refused …".
    pub(crate) async fn post(
        &self,
        url: &Url,
        what: &str,
        fields: &[(&str, &str)],
    ) -> Result<WebReply> {
        let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect();
        let secret = self.secret.as_deref().unwrap_or_default();
        let pair: [String; 2] = [encode(&self.id), encode(secret)];
        let basic = STANDARD.encode(pair.join(":"));
        let mut request = web::request(Method::POST, url)?;
        let mut fields = fields.to_vec();
        let assertion;
        match self.proof {
            Proof::None => fields.push(("client_id", &self.id)),
            Proof::ClientSecretBasic => {
                request = request.header(AUTHORIZATION, format!("Basic {basic}"));
                // RFC 6749 lets it stand in the form too, and the Python SDK 1.x looks only there.
                fields.push(("client_id", &self.id));
            }
            Proof::ClientSecretPost => {
                fields.extend([("client_id", &*self.id), ("client_secret", secret)]);
            }
            Proof::PrivateKeyJwt => {
                let key = self.key.as_ref().ok_or_else(|| {
                    let missing = "this login needs --oauth-client-id and --oauth-private-key-env";
                    Error::Settings(missing.to_owned())
                })?;
                assertion = key.assertion(&self.id, &self.issuer)?;
                fields.extend([
                    ("client_id", &*self.id),
                    ("client_assertion_type", ASSERTION_TYPE),
                    ("client_assertion", &assertion),
                ]);
            }
        }
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&fields)
            .finish();
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let answer = web::send(request.body(form), url).await?;
        if answer.is_success() && answer.text("error").is_none() {
            return Ok(answer);
        }
        fields.retain(|(name, _)| SECRET_FIELDS.contains(name));
        let secrets = Secrets::default();
        let others = [("client_secret", secret), ("client_secret", &basic)];
        for (name, value) in fields.into_iter().chain(others) {
            secrets.add(name, value);
        }
        let (issuer, complaint) = (tame(&self.issuer), answer.complaint(&secrets));
        let message = format!("{issuer} refused {what} ({complaint})");
        Err(match answer.status {
            429 | 500.. => Error::Unreachable(message),
            _ => Error::Refused(message),
        })
    }
}
