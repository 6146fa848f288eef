//! What to tell a user whom a server does not let in.

use mcp_parity_model::OAuthSettings;
use url::Url;

/// What a run does about a server, besides OAuth.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Circumstances {
    /// The names of the headers with which the user gives credentials.
    pub credential_headers: Vec<String>,
    /// The server runs only while parity does.
    pub launched: bool,
}

impl Circumstances {
    /// Whether the user's own header takes the place of a token.
    pub(crate) fn has_own_token(&self) -> bool {
        let mut names = self.credential_headers.iter();
        names.any(|name| name.eq_ignore_ascii_case("authorization"))
    }

    pub(crate) fn refused_headers(&self) -> String {
        let names = self.credential_headers.join("` and `");
        format!("it refused the credentials in the header `{names}`")
    }

    /// For a server to which no token was sent.
    pub(crate) fn first_login(&self, url: &Url, settings: &OAuthSettings) -> String {
        let what = match &self.credential_headers[..] {
            [] => "it wants a token, which --bearer-token-env or --api-key-env gives".to_owned(),
            _ => self.refused_headers(),
        };
        self.log_in(&format!("{what}. If it takes OAuth, log in"), url, settings)
    }

    /// The command has the last line to itself, so that it can be shown unwrapped.
    pub(crate) fn log_in(&self, lead: &str, url: &Url, settings: &OAuthSettings) -> String {
        let mut words = ["parity", "login", url.as_str()].map(String::from).to_vec();
        words.extend(settings.flags());
        let when = match self.launched {
            true => ", while you run the server yourself on a fixed port",
            false => "",
        };
        format!("{lead}{when}:\n{}", shell_words::join(words))
    }
}
