//! `parity login` and `parity logout`.

use std::io::Write;
use std::time::Duration;

use clap::Args;
use mcp_parity_model::Exit;
use mcp_parity_protocol::auth::{Error, Login, PendingLogin, Revocation, Store};
use mcp_parity_report::printable;
use mcp_parity_spec::{Implementation, parse_duration};
use serde_json::{Value, json};

use crate::args::GlobalArgs;
use crate::execution::{block_on, print};
use crate::oauth_args::OAuthArgs;
use crate::problem::Problem;

const LOGIN_EXAMPLES: &str = "\
Examples:
  parity login https://mcp.example.com/mcp
  parity login staging --no-open";

#[derive(Debug, Args)]
#[command(after_help = LOGIN_EXAMPLES)]
pub(crate) struct LoginArgs {
    /// A URL, or an id from the config
    server: String,
    /// Only print the address at which to log in
    #[arg(long)]
    no_open: bool,
    /// How long to wait for the login
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "5m")]
    timeout: Duration,
    #[command(flatten)]
    oauth: OAuthArgs,
}

const LOGOUT_EXAMPLES: &str = "\
Examples:
  parity logout staging
  parity logout --all";

#[derive(Debug, Args)]
#[command(after_help = LOGOUT_EXAMPLES)]
pub(crate) struct LogoutArgs {
    /// A URL, or an id from the config
    #[arg(required_unless_present = "all")]
    server: Option<String>,
    /// Log out of every server
    #[arg(long, conflicts_with = "server")]
    all: bool,
}

pub(crate) fn login(global: &GlobalArgs, args: &LoginArgs) -> Result<Exit, Problem> {
    let mut servers = [named(global, &args.server)?];
    args.oauth.apply(&mut servers, true)?;
    let store = Store::of_user()?;
    let login = block_on(async {
        let pending = mcp_parity_runner::begin_login(&servers[0], store.clone()).await?;
        invite(pending.url().as_str(), args.no_open);
        let finished = tokio::time::timeout(args.timeout, finish(&pending, args.no_open)).await;
        let late = |_| Error::Refused(format!("nobody logged in within {:?}", args.timeout));
        Ok(finished.map_err(late)??)
    })?;
    print(|out| {
        if global.json {
            return writeln!(out, "{}", as_json(&login));
        }
        writeln!(out, "Logged in to {}", printable(login.resource()))?;
        writeln!(out, "  issuer  {}", printable(login.issuer()))?;
        if !login.scopes().is_empty() {
            writeln!(out, "  scopes  {}", login.scopes().join(" "))?;
        }
        writeln!(out, "  stored  {}", store.path().display())?;
        if !login.is_renewable() {
            let note = "The issuer gave no refresh token, so the login ends with this token.";
            writeln!(out, "{note}")?;
        }
        Ok(())
    })?;
    Ok(Exit::Success)
}

fn invite(address: &str, no_open: bool) {
    let lead = match (!no_open).then(|| crate::browser::open(address)) {
        Some(Ok(())) => "Log in with your browser. If it does not open, go to:".to_owned(),
        Some(Err(error)) => format!("No browser could be opened ({error}). Log in at:"),
        None => "Log in at this address. From another machine, the browser ends on a page that \
                 does not load;\npaste that page's address here."
            .to_owned(),
    };
    let _ = writeln!(anstream::stderr(), "{lead}\n\n  {address}\n");
}

async fn finish(pending: &PendingLogin, may_paste: bool) -> Result<Login, Error> {
    let (sender, pasted) = tokio::sync::oneshot::channel();
    if may_paste {
        // Not one of the runtime's threads, for which the exit would wait.
        std::thread::spawn(move || {
            let mut lines = std::io::stdin().lines().map_while(Result::ok);
            let address = lines.find_map(|line| line.trim().parse().ok());
            address.map(|address| sender.send(address));
        });
    }
    tokio::select! {
        login = pending.finish() => login,
        Ok(address) = pasted => pending.finish_at(&address).await,
    }
}

pub(crate) fn logout(global: &GlobalArgs, args: &LogoutArgs) -> Result<Exit, Problem> {
    let endpoints = match &args.server {
        Some(text) => mcp_parity_runner::endpoints(&named(global, text)?)?,
        None => Vec::new(),
    };
    let chosen = |login: &Login| args.all || endpoints.iter().any(|url| login.covers(url));
    let ended = block_on(async {
        Ok(mcp_parity_protocol::auth::logout(&Store::of_user()?, chosen).await?)
    })?;
    print(|out| {
        if global.json {
            let ended = ended.iter().map(|(login, revocation)| {
                let mut json = as_json(login);
                json["revoked"] = matches!(revocation, Revocation::Done).into();
                json
            });
            return writeln!(out, "{}", ended.collect::<Value>());
        }
        if ended.is_empty() {
            writeln!(out, "There was no such login.")?;
        }
        ended.iter().try_for_each(|(login, revocation)| {
            let fate = match revocation {
                Revocation::Done => "its tokens are revoked".to_owned(),
                Revocation::Failed(error) => format!("its tokens were not revoked: {error}"),
                _ => "its issuer cannot revoke tokens, so they last until they expire".to_owned(),
            };
            writeln!(out, "Logged out of {}; {fate}", printable(login.resource()))
        })
    })?;
    Ok(Exit::Success)
}

fn named(global: &GlobalArgs, text: &str) -> Result<Implementation, Problem> {
    let server = crate::servers::server(&global.load_config()?, text, "server")?;
    match server.remote {
        Some(_) => Ok(server),
        None => Err(Problem::usage(
            "only a server with a URL has a login",
            "give a stdio server its credentials with `env` or --env",
        )),
    }
}

fn as_json(login: &Login) -> Value {
    json!({ "resource": login.resource(), "issuer": login.issuer(), "scopes": login.scopes() })
}
