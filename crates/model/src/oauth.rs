//! What a user says about a server's OAuth, in the config or with flags.

/// How a token is obtained.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grant {
    /// A person logs in with a browser.
    #[default]
    AuthorizationCode,
    /// The client's own credentials are enough.
    ClientCredentials,
}

/// It holds no secret, only the names of variables that do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OAuthSettings {
    pub grant: Grant,
    pub client_id: Option<String>,
    pub client_secret_env: Option<String>,
    /// The variable holds a key in PEM.
    pub private_key_env: Option<String>,
    pub client_metadata_url: Option<String>,
    /// The only authorization server to deal with.
    pub issuer: Option<String>,
    pub redirect_uri: Option<String>,
    /// In place of those that the server suggests.
    pub scopes: Vec<String>,
}

impl OAuthSettings {
    /// Each key of the config, and its flag.
    pub const KEYS: [(&str, &str); 8] = [
        ("grant", "--oauth-grant"),
        ("clientId", "--oauth-client-id"),
        ("clientSecretEnv", "--oauth-client-secret-env"),
        ("privateKeyEnv", "--oauth-private-key-env"),
        ("clientMetadataUrl", "--oauth-client-metadata-url"),
        ("issuer", "--oauth-issuer"),
        ("redirectUri", "--oauth-redirect-uri"),
        ("scopes", "--oauth-scopes"),
    ];

    /// No error quotes `value`: a user may have put a secret there.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let text = Some(value.to_owned());
        match (key, value) {
            (_, "") => return Err("the value is empty".to_owned()),
            ("grant", "authorization_code") => self.grant = Grant::AuthorizationCode,
            ("grant", "client_credentials") => self.grant = Grant::ClientCredentials,
            ("grant", _) => {
                return Err("the grant is `authorization_code` or `client_credentials`".to_owned());
            }
            ("clientSecretEnv" | "privateKeyEnv", _) if !value.chars().all(is_name) => {
                return Err("give the name of a variable, not its value".to_owned());
            }
            ("clientId", _) => self.client_id = text,
            ("clientSecretEnv", _) => self.client_secret_env = text,
            ("privateKeyEnv", _) => self.private_key_env = text,
            ("clientMetadataUrl", _) => self.client_metadata_url = text,
            ("issuer", _) => self.issuer = text,
            ("redirectUri", _) => self.redirect_uri = text,
            ("scopes", _) => self.scopes = value.split_whitespace().map(String::from).collect(),
            _ => return Err(format!("there is no OAuth setting `{key}`")),
        }
        Ok(())
    }

    /// The flags that give these settings.
    pub fn flags(&self) -> Vec<String> {
        let values = [
            (self.grant == Grant::ClientCredentials).then(|| "client_credentials".to_owned()),
            self.client_id.clone(),
            self.client_secret_env.clone(),
            self.private_key_env.clone(),
            self.client_metadata_url.clone(),
            self.issuer.clone(),
            self.redirect_uri.clone(),
            (!self.scopes.is_empty()).then(|| self.scopes.join(" ")),
        ];
        let pairs = Self::KEYS.into_iter().zip(values);
        pairs
            .filter_map(|((_, flag), value)| Some([flag.to_owned(), value?]))
            .flatten()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_comes_back_as_its_own_flag() {
        for (key, flag) in OAuthSettings::KEYS {
            let mut settings = OAuthSettings::default();
            settings.set(key, "client_credentials").unwrap();
            assert_eq!(settings.flags(), [flag, "client_credentials"]);
        }
    }
}
