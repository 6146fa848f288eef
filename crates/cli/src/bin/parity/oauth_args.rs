//! The flags that stand for the config's `oauth` block.

use clap::Args;
use mcp_parity_model::OAuthSettings;
use mcp_parity_spec::Implementation;

use crate::http_args::{addressed, keep_to_one_host, recipients};
use crate::problem::Problem;

#[derive(Debug, Args)]
#[command(next_help_heading = "OAuth (`id=` in front of a value keeps it to one server)")]
pub(crate) struct OAuthArgs {
    /// client_credentials needs no login [default: authorization_code]
    #[arg(long, value_name = "GRANT")]
    oauth_grant: Vec<String>,
    /// A client that the authorization server knows [default: register one]
    #[arg(long, value_name = "ID")]
    oauth_client_id: Vec<String>,
    /// The variable that holds the client's secret
    #[arg(long, value_name = "VARIABLE")]
    oauth_client_secret_env: Vec<String>,
    /// The variable that holds the client's private key, in PEM
    #[arg(long, value_name = "VARIABLE")]
    oauth_private_key_env: Vec<String>,
    /// A client ID metadata document that you host
    #[arg(long, value_name = "URL")]
    oauth_client_metadata_url: Vec<String>,
    /// Deal with this authorization server alone
    #[arg(long, value_name = "URL")]
    oauth_issuer: Vec<String>,
    /// Where the browser returns [default: http://127.0.0.1:<a free port>/callback]
    #[arg(long, value_name = "URL")]
    oauth_redirect_uri: Vec<String>,
    /// The scopes to ask for [default: those that the server names]
    #[arg(long, value_name = "'A B'")]
    oauth_scopes: Vec<String>,
}

impl OAuthArgs {
    /// Each value with its config key and its flag.
    fn given(&self) -> impl Iterator<Item = (&'static str, &'static str, &String)> {
        let values = [
            &self.oauth_grant,
            &self.oauth_client_id,
            &self.oauth_client_secret_env,
            &self.oauth_private_key_env,
            &self.oauth_client_metadata_url,
            &self.oauth_issuer,
            &self.oauth_redirect_uri,
            &self.oauth_scopes,
        ];
        let pairs = OAuthSettings::KEYS.into_iter().zip(values);
        pairs.flat_map(|((key, flag), values)| values.iter().map(move |value| (key, flag, value)))
    }

    /// `named` tells whether the command line names the servers.
    pub(crate) fn apply(&self, servers: &mut [Implementation], named: bool) -> Result<(), Problem> {
        for (key, flag, text) in self.given() {
            // A client id in Base64 may end in `=`.
            let (id, value) = match addressed(text) {
                (_, rest) if rest.trim_matches('=').is_empty() => (None, &**text),
                split => split,
            };
            let chosen = recipients(flag, id, servers, named)?;
            if flag.ends_with("-env") {
                keep_to_one_host(flag, &chosen)?;
            }
            for remote in chosen
                .into_iter()
                .filter_map(|server| server.remote.as_mut())
            {
                let set = remote.oauth.set(key, value);
                set.map_err(|reason| Problem::Usage(format!("{flag}: {reason}")))?;
            }
        }
        Ok(())
    }

    pub(crate) fn rerun(&self) -> impl Iterator<Item = String> {
        self.given()
            .flat_map(|(_, flag, value)| [flag.to_owned(), value.clone()])
    }
}
