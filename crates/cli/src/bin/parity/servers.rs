//! From the servers named on a command line to implementations.

use mcp_parity_spec::{Config, Implementation, Remote, Template, check_id, split_command};

use crate::args::RunArgs;
use crate::problem::Problem;

/// The servers that `named` and the words after `--` stand for. With neither, the config's.
pub(crate) fn resolve(
    config: &Config,
    named: &[String],
    run: &RunArgs,
) -> Result<Vec<Implementation>, Problem> {
    resolve_with(config, named, run, None)
}

/// As [`resolve`], with a `last` server that the flags apply to as well.
pub(crate) fn resolve_with(
    config: &Config,
    named: &[String],
    run: &RunArgs,
    last: Option<Implementation>,
) -> Result<Vec<Implementation>, Problem> {
    let count = named.len() + usize::from(!run.command.is_empty());
    let default_id = |index: usize| match count {
        1 => "server".to_owned(),
        _ => format!("server-{}", index + 1),
    };
    let servers = named
        .iter()
        .enumerate()
        .map(|(index, text)| server(config, text, &default_id(index)));
    let mut servers = servers.collect::<Result<Vec<_>, _>>()?;
    if !run.command.is_empty() {
        let words = run
            .command
            .iter()
            .map(|word| template(word, "--"))
            .collect::<Result<_, _>>()?;
        servers.push(launched_here(config, &default_id(named.len()), words)?);
    }
    if count == 0 {
        servers.extend(config.enabled().cloned());
    }
    if servers.is_empty() {
        let why = match &config.path {
            Some(path) => format!("{} enables no implementation", path.display()),
            None => "no parity.yaml was found from here upwards".to_owned(),
        };
        let help = "name a server, as in `parity validate 'node server.js'` or \
                    `parity test --server 'node server.js' spec.yaml`";
        return Err(Problem::usage(
            format!("there is no server to run: {why}"),
            help,
        ));
    }
    servers.extend(last);
    for (index, server) in servers.iter().enumerate() {
        if servers[..index]
            .iter()
            .any(|earlier| earlier.id == server.id)
        {
            let help = format!("give one another id, as in `other={}`", server.id);
            return Err(Problem::usage(
                format!("two servers have the id `{}`", server.id),
                help,
            ));
        }
    }
    for assignment in &run.env {
        let (name, value) = assignment
            .split_once('=')
            .filter(|(name, _)| !name.is_empty())
            .ok_or_else(|| {
                Problem::usage(
                    "a value of --env has no `NAME=` in front",
                    "write --env NAME=VALUE",
                )
            })?;
        let value = template(value, &format!("--env {name}"))?;
        servers
            .iter_mut()
            .for_each(|server| drop(server.env.insert(name.to_owned(), value.clone())));
    }
    let isolation = run.isolation.settings()?;
    for server in &mut servers {
        server.isolation.overlay(&isolation);
    }
    run.http.apply(&mut servers, count > 0)?;
    for server in &servers {
        mcp_parity_runner::check_address(server)
            .map_err(|problem| Problem::Usage(format!("{}: {problem}", server.id)))?;
    }
    Ok(servers)
}

pub(crate) fn configured<'a>(config: &'a Config, id: &str) -> Result<&'a Implementation, Problem> {
    let ids = || config.implementations.iter().map(|one| one.id.as_str());
    config
        .implementations
        .iter()
        .find(|one| one.id == id)
        .ok_or_else(|| match config.path {
            Some(_) => Problem::unknown("implementation", id, ids()),
            None => Problem::usage(
                format!(
                    "there is no implementation `{id}`: no parity.yaml was found from here upwards"
                ),
                format!("if it is a program, write `-- {id}` or `name={id}`"),
            ),
        })
}

/// One SERVER: an id, a URL or a command line, with or without `id=` in front.
pub(crate) fn server(
    config: &Config,
    text: &str,
    default_id: &str,
) -> Result<Implementation, Problem> {
    let is_command =
        |text: &str| text.contains(|c: char| c.is_whitespace() || std::path::is_separator(c));
    let (id, target) = match text.split_once('=') {
        Some((id, target)) if !is_command(id) => (Some(id), target),
        _ => (None, text),
    };
    if let Some(Err(reason)) = id.map(check_id) {
        return Err(Problem::usage(
            reason,
            "ids are lower case; to set a variable, use --env NAME=VALUE",
        ));
    }
    if target.starts_with("http://") || target.starts_with("https://") {
        let mut server = launched_here(config, id.unwrap_or(default_id), Vec::new())?;
        server.remote = Some(Remote::new(template(target, "the URL")?));
        return Ok(server);
    }
    match (configured(config, target), id) {
        (Ok(known), id) => {
            let mut known = known.clone();
            known.id = id.unwrap_or(target).to_owned();
            Ok(known)
        }
        (Err(unknown), None) if !is_command(target) => Err(unknown),
        (Err(_), id) => {
            let id = id.unwrap_or(default_id);
            let words = split_command(target)
                .map_err(|reason| Problem::Usage(format!("the command of `{id}`: {reason}")))?;
            launched_here(config, id, words)
        }
    }
}

fn launched_here(
    config: &Config,
    id: &str,
    command: Vec<Template>,
) -> Result<Implementation, Problem> {
    let mut implementation = Implementation::new(id, command);
    implementation.cwd = std::env::current_dir()?;
    implementation.isolation.clone_from(&config.isolation);
    Ok(implementation)
}

fn template(text: &str, place: &str) -> Result<Template, Problem> {
    mcp_parity_spec::server_template(text)
        .map_err(|error| Problem::Usage(format!("after {place}: {error}")))
}
