//! One server of a host's config. The hosts' keys do not clash, so one reader takes them all.

use mcp_parity_model::{Json, Transport};
use mcp_parity_spec::{Implementation, Remote, Template, parse_duration};

use super::variables::{Variables, env};
use crate::init::private::secret_variable;

/// Keys that change how a server runs and have no counterpart, with what to do instead.
const NOT_CARRIED: [(&str, &str); 7] = [
    ("envFile", "export its variables"),
    ("headersHelper", "it is never run; set `headers`"),
    ("oauth", "see `parity login --help`"),
    ("includeTools", "use --tools"),
    ("enabled_tools", "use --tools"),
    ("excludeTools", "use --skip-tools"),
    ("disabled_tools", "use --skip-tools"),
];

/// Tells a server from other settings, where no key says which is which.
pub(super) fn is_server(value: &Json) -> bool {
    let has_text = |key| value.str_at(key).is_some();
    has_text("command") || has_text("url") || !value.items_at("command").is_empty()
}

pub(super) fn read(
    id: &str,
    entry: &Json,
    variables: &mut Variables<'_>,
) -> Result<Implementation, String> {
    let mut server = Implementation::new(id, Vec::new());
    server.cwd = variables.workspace.to_owned();
    variables.cwd.clone_from(&server.cwd);
    let flag = |key| entry.get(key).and_then(Json::as_bool);
    server.enabled = flag("enabled") != Some(false) && flag("disabled") != Some(true);
    let url = ["httpUrl", "serverUrl", "url"]
        .into_iter()
        .find(|key| entry.get(key).is_some());
    match (entry.get("command"), url) {
        // Older versions of Zed nest `path`, `args` and `env` in `command`.
        (Some(nested), _) if let Some(program) = nested.get("path") => {
            launch(&mut server, program, nested, variables)?;
        }
        (Some(program), _) => launch(&mut server, program, entry, variables)?,
        (None, Some(key)) => server.remote = Some(remote(id, key, entry, variables)?),
        (None, None) => return Err("it has neither `command` nor `url`".to_owned()),
    }
    if let Some(seconds) = entry.get("startup_timeout_sec") {
        server.startup_timeout = Some(parse_duration(&format!("{seconds}s"))?);
    }
    for (key, advice) in NOT_CARRIED.iter().filter(|(key, _)| {
        entry
            .get(key)
            .is_some_and(|value| *value != Json::Bool(false))
    }) {
        variables.note(format!("`{key}` of {id} was not taken over: {advice}."));
    }
    Ok(server)
}

fn launch(
    server: &mut Implementation,
    program: &Json,
    entry: &Json,
    variables: &mut Variables<'_>,
) -> Result<(), String> {
    if entry
        .get("args")
        .is_some_and(|args| args.as_array().is_none() && !args.is_null())
    {
        return Err("`args` is not a list".to_owned());
    }
    if let Some(cwd) = entry.get("cwd") {
        let cwd = template("cwd", cwd, variables)?.render(&Default::default());
        let cwd = server
            .cwd
            .join(cwd.map_err(|error| format!("`cwd`: {error}"))?);
        server.cwd = cwd.components().collect();
        variables.cwd.clone_from(&server.cwd);
    }
    server.command = match program {
        // opencode lists the program and its arguments together.
        Json::Array(words) if !words.is_empty() => {
            let words = words
                .iter()
                .map(|word| template("command", word, variables));
            words.collect::<Result<_, _>>()?
        }
        _ => split_if_line(template("command", program, variables)?, entry)?,
    };
    for word in entry.items_at("args") {
        server.command.push(template("args", word, variables)?);
    }
    for (name, value) in members(entry, "env")?.chain(members(entry, "environment")?) {
        server
            .env
            .insert(name.clone(), template("env", value, variables)?);
    }
    Ok(())
}

/// Some hosts hand `command` to a shell, and people write whole lines in it.
fn split_if_line(program: Template, entry: &Json) -> Result<Vec<Template>, String> {
    let first_word = program.source().split_once(' ').map(|(first, _)| first);
    let is_line = entry.items_at("args").is_empty()
        && first_word.is_some_and(|first| !first.contains(['/', '\\']));
    match is_line {
        true => mcp_parity_spec::split_command(program.source())
            .map_err(|_| "`command` cannot be split into words".to_owned()),
        false => Ok(vec![program]),
    }
}

fn remote(
    id: &str,
    key: &str,
    entry: &Json,
    variables: &mut Variables<'_>,
) -> Result<Remote, String> {
    let url = template(key, entry.get(key).unwrap_or(&Json::Null), variables)?;
    if !["http://", "https://", "{{"]
        .iter()
        .any(|start| url.source().starts_with(start))
    {
        return Err(format!("`{key}` does not begin with http:// or https://"));
    }
    let mut remote = Remote::new(url);
    remote.transport = match entry.str_at("type") {
        Some("sse") => Some(Transport::Sse),
        Some("ws") => return Err("WebSocket is no transport of MCP".to_owned()),
        _ => None,
    };
    for key in ["headers", "http_headers"] {
        for (name, value) in members(entry, key)? {
            remote
                .headers
                .insert(name.clone(), template(key, value, variables)?);
        }
    }
    let named = members(entry, "env_http_headers")?;
    let named =
        named.filter_map(|(name, variable)| Some((name.as_str(), env(variable.as_str()?, None))));
    let token = entry.str_at("bearer_token_env_var");
    let bearer = token.map(|variable| ("Authorization", format!("Bearer {}", env(variable, None))));
    for (name, source) in named.chain(bearer) {
        remote
            .headers
            .insert(name.to_owned(), mcp_parity_spec::server_template(&source)?);
    }
    if let Some(auth) = entry.get("auth") {
        let client = auth
            .get("CLIENT_ID")
            .map(|client| template("auth", client, variables));
        let client = client
            .transpose()?
            .map(|client| client.render(&Default::default()));
        remote.oauth.client_id = client
            .transpose()
            .map_err(|error| format!("`auth`: {error}"))?;
        let scopes = auth.items_at("scopes").iter().filter_map(Json::as_str);
        remote.oauth.scopes = scopes.map(str::to_owned).collect();
        if auth.get("CLIENT_SECRET").is_some() {
            let variable = secret_variable(&format!("{id} client"));
            variables.note(format!(
                "Set {variable} to the client secret of {id}, and name its `oauth.issuer`."
            ));
            remote.oauth.client_secret_env = Some(variable);
        }
    }
    Ok(remote)
}

/// The members of the map at `key`, without those that are null: VS Code takes null as "unset".
fn members<'a>(
    entry: &'a Json,
    key: &str,
) -> Result<impl Iterator<Item = (&'a String, &'a Json)> + use<'a>, String> {
    let members = match entry.get(key) {
        None | Some(Json::Null) => None,
        Some(value) => Some(
            value
                .as_object()
                .ok_or_else(|| format!("`{key}` is not a map"))?,
        ),
    };
    Ok(members
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null()))
}

fn template(key: &str, value: &Json, variables: &mut Variables<'_>) -> Result<Template, String> {
    match value {
        Json::String(text) => variables.template(text),
        Json::Number(_) | Json::Bool(_) => Ok(Template::literal(&value.to_string())),
        _ => Err(format!(
            "`{key}` holds a value of type {}, where text belongs",
            value.type_name()
        )),
    }
}
