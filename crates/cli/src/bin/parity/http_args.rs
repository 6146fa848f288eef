//! The flags for servers that are reached by URL.

use clap::Args;
use mcp_parity_model::Transport;
use mcp_parity_secrets::is_secret_name;
use mcp_parity_spec::{Implementation, Template, check_id, server_template};
use url::Url;

use crate::oauth_args::OAuthArgs;
use crate::problem::Problem;

#[derive(Debug, Args)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct HttpArgs {
    /// Use only this transport: http or sse [default: detect it]
    #[arg(long, value_name = "NAME")]
    transport: Option<Transport>,
    /// Send this header; may be repeated. `id=` in front keeps it to one server
    #[arg(long, short = 'H', value_name = "'NAME: VALUE'")]
    header: Vec<String>,
    /// Send this variable's value as a bearer token; `id=` in front keeps it to one server
    #[arg(long, value_name = "VARIABLE")]
    bearer_token_env: Vec<String>,
    /// Send this variable's value as an API key; `id=` in front keeps it to one server
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Vec<String>,
    /// The header that carries the API key
    #[arg(long, value_name = "NAME", default_value = "X-API-Key")]
    api_key_header: String,
    #[command(flatten)]
    oauth: OAuthArgs,
}

impl HttpArgs {
    /// `named` tells whether the command line names the servers, and so says whom the flags are for.
    pub(crate) fn apply(&self, servers: &mut [Implementation], named: bool) -> Result<(), Problem> {
        for server in servers.iter_mut() {
            match (&mut server.remote, self.transport) {
                (Some(_), Some(Transport::Stdio)) => {
                    return Err(Problem::Usage(format!(
                        "--transport stdio: `{}` has a URL",
                        server.id
                    )));
                }
                (Some(remote), pinned) => remote.transport = pinned.or(remote.transport),
                _ => {}
            }
        }
        if self
            .transport
            .is_some_and(|pinned| pinned != Transport::Stdio)
        {
            recipients("--transport", None, servers, true)?;
        }
        for (flag, values) in self.flags() {
            for value in values {
                let (id, rest) = addressed(value);
                let (name, value) = self.header_for(flag, rest)?;
                let chosen = recipients(flag, id, servers, named)?;
                if flag != "--header" || is_secret_name(&name) {
                    keep_to_one_host(flag, &chosen)?;
                }
                for server in chosen {
                    if let Some(remote) = &mut server.remote {
                        remote.has_api_key |= flag == "--api-key-env";
                        let headers = &mut remote.headers;
                        headers.retain(|known, _| !known.eq_ignore_ascii_case(&name));
                        headers.insert(name.clone(), value.clone());
                    }
                }
            }
        }
        self.oauth.apply(servers, named)
    }

    fn flags(&self) -> [(&'static str, &[String]); 3] {
        [
            ("--header", &self.header),
            ("--bearer-token-env", &self.bearer_token_env),
            ("--api-key-env", &self.api_key_env),
        ]
    }

    /// No error quotes `text`: a user may have put the secret itself there.
    fn header_for(&self, flag: &str, text: &str) -> Result<(String, Template), Problem> {
        if flag == "--header" {
            let is_name =
                |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_graphic());
            let (name, value) = text
                .split_once(':')
                .filter(|(name, _)| is_name(name))
                .ok_or_else(|| {
                    Problem::usage(
                        "a value of --header has no `Name:` in front",
                        "write --header 'Name: value'",
                    )
                })?;
            let value = server_template(value.trim()).map_err(|_| {
                Problem::Usage(format!("the template in --header {name} cannot be read"))
            })?;
            return Ok((name.to_owned(), value));
        }
        let secret = std::env::var(text)
            .ok()
            .filter(|value| !value.trim().is_empty())
            .ok_or_else(|| {
                let looks_like_name = text
                    .bytes()
                    .all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_');
                let shown = if looks_like_name {
                    format!(" {text}")
                } else {
                    String::new()
                };
                Problem::usage(
                    format!("{flag}{shown}: that variable is not set, or is empty"),
                    "give the variable's name, not its value",
                )
            })?;
        Ok(match flag {
            "--bearer-token-env" => (
                "Authorization".to_owned(),
                Template::literal(&format!("Bearer {}", secret.trim())),
            ),
            _ => (self.api_key_header.clone(), Template::literal(&secret)),
        })
    }

    /// These flags again, for a command that runs the same servers. Header values are left out.
    pub(crate) fn rerun(&self) -> Vec<String> {
        let mut words = Vec::new();
        words.extend(
            self.transport
                .iter()
                .flat_map(|pinned| ["--transport".to_owned(), pinned.to_string()]),
        );
        for (flag, values) in self.flags() {
            for value in values {
                let shown = value
                    .split_once(':')
                    .map_or(value.clone(), |(name, _)| format!("{name}: [redacted]"));
                words.extend([flag.to_owned(), shown]);
            }
        }
        if !self.api_key_env.is_empty() {
            words.extend(["--api-key-header".to_owned(), self.api_key_header.clone()]);
        }
        words.extend(self.oauth.rerun());
        words
    }
}

/// Splits off an `id=` in front.
pub(crate) fn addressed(text: &str) -> (Option<&str>, &str) {
    match text.split_once('=') {
        Some((id, rest)) if check_id(id).is_ok() => (Some(id), rest),
        _ => (None, text),
    }
}

/// The servers that a flag is for. A credential never goes to a server that it was not given for.
pub(crate) fn recipients<'a>(
    flag: &str,
    id: Option<&str>,
    servers: &'a mut [Implementation],
    named: bool,
) -> Result<Vec<&'a mut Implementation>, Problem> {
    let remote = servers.iter_mut().filter(|server| server.remote.is_some());
    let chosen: Vec<_> = remote
        .filter(|server| id.is_none_or(|id| server.id == id))
        .collect();
    match (chosen.len(), id) {
        (0, Some(id)) => Err(Problem::Usage(format!(
            "{flag}: no server `{id}` with a URL is in this run"
        ))),
        (0, None) => Err(Problem::usage(
            format!("{flag} is for servers with a URL, and this run has none"),
            "give a stdio server its credentials with --env",
        )),
        (2.., None) if !named => Err(Problem::usage(
            format!("{flag} could be for any of several servers in the config"),
            format!(
                "name the one that it is for, as in `{flag} {}=…`",
                chosen[0].id
            ),
        )),
        _ => Ok(chosen),
    }
}

/// A credential is issued by one host, and another could use it there.
pub(crate) fn keep_to_one_host(flag: &str, chosen: &[&mut Implementation]) -> Result<(), Problem> {
    let host = |server: &Implementation| {
        let address = server.remote.as_ref()?.url.source();
        // A template in place of the port does not parse, and says nothing about the host.
        let url = Url::parse(address.split(":{{").next()?).ok();
        Some(
            url.and_then(|url| Some(url.host_str()?.to_owned()))
                .unwrap_or(address.to_owned()),
        )
    };
    match chosen.iter().find(|other| host(other) != host(chosen[0])) {
        Some(other) => Err(Problem::usage(
            format!(
                "{flag} would send one credential to `{}` and to `{}`, which is on another host",
                chosen[0].id, other.id
            ),
            format!(
                "give it for each server that may have it, as in `{flag} {}=…`",
                chosen[0].id
            ),
        )),
        None => Ok(()),
    }
}
