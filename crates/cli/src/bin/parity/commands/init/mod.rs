mod editor;
mod explore;
mod written;

use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_model::{Exit, RunKind, ServerStatus};
use mcp_parity_scaffold::init::{ConfigDraft, HostFile, Private, file_names};
use mcp_parity_spec::{Config, load_specs};

use crate::args::{GlobalArgs, RunArgs};
use crate::execution::Execution;
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;
use explore::Explorer;
use written::WrittenFiles;

const CONFIG: &str = "parity.yaml";
const EXAMPLES: &str = "\
Examples:
  parity init 'npx -y @modelcontextprotocol/server-everything'
  parity init 'old=node old.js' 'new=./server {{ workspace }}'
  parity init --from .vscode/mcp.json notes
  parity init --from mcp-jest.json
  parity init      # with a parity.yaml: add specs for the tools that have none";

#[derive(Debug, Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("output_dir", |unused| unused.hide(true)),
    mut_arg("timeout", |arg| arg.help("For each call, and the config's `timeout` [default: 8s]")),
    mut_arg("strict", |arg| arg.help("Convert an mcp-jest suite as `jest --strict` judges it")),
)]
pub(crate) struct InitArgs {
    /// A URL or a command line, with `id=` in front to name it; with --from, a name in that file
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// Take the servers from a host's config, or convert an mcp-jest.json
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    from: Option<PathBuf>,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &InitArgs) -> Result<Exit, Problem> {
    let mut written = WrittenFiles::default();
    let has_servers = !(args.servers.is_empty() && args.run.command.is_empty());
    if !has_servers && args.from.is_none() {
        extend(global, args, &mut written)?;
        return written.tell(global.json);
    }
    if global.config.is_some() {
        let help = "it writes parity.yaml in the current folder";
        return Err(Problem::usage(
            "`parity init` with a server takes no --config",
            help,
        ));
    }
    let mut configs = [
        CONFIG,
        "parity.yml",
        "configs/parity.yaml",
        "configs/parity.yml",
    ]
    .into_iter();
    if let Some(existing) = configs.find(|name| Path::new(name).symlink_metadata().is_ok()) {
        let help =
            "add the server to it, then run `parity init` alone for the specs that are missing";
        return Err(Problem::usage(
            format!("{existing} is already here, and stays as it is"),
            help,
        ));
    }
    let here = std::env::current_dir()?;
    let mut config = Config::default();
    let mut named = &args.servers[..];
    if let Some(path) = &args.from {
        let in_file = |cause| Problem::Usage(format!("{}: {cause}", path.display()));
        let file = HostFile::read(path).map_err(in_file)?;
        if file.is_mcp_jest() {
            convert(path, &here, args, &mut written)?;
            return written.tell(global.json);
        }
        let found = file.servers(&here, named).map_err(in_file)?;
        (config.implementations, written.notes, named) = (found.servers, found.notes, &[]);
        config.path = Some(path.clone());
    }
    let mut servers = Execution::new(RunKind::Init, global, &args.run, &config, named)?.servers;
    let explorer = Explorer::new(global, &args.run, &config, named, args.tools.permission());
    servers.extend(
        config
            .implementations
            .iter()
            .filter(|one| !one.enabled)
            .cloned(),
    );
    let mut draft = ConfigDraft::new(&servers, &here);
    (draft.has_specs, draft.timeout) = (true, args.run.timeout);

    let records = explorer.meet(&draft.withheld)?;
    let absent = records
        .iter()
        .filter(|record| record.status != ServerStatus::Ready);
    for record in absent {
        draft.disable(&record.id);
        written.notes.push(explore::absence(record));
        written.exit = written.exit.max(explore::exit_for(record));
    }
    let is_any_ready = records
        .iter()
        .any(|record| record.status == ServerStatus::Ready);
    match (written.exit, &args.from) {
        (Exit::Success, _) => {}
        (_, Some(_)) if is_any_ready => {
            written.exit = Exit::Success;
            written
                .notes
                .push("A server that did not start has `enabled: false`.".to_owned());
        }
        _ => return written.tell(global.json),
    }
    let given = servers.iter().flat_map(|server| server.env.values());
    let given = given.map(|value| value.source().to_owned());
    let private = Private::new(given.chain(draft.withheld.iter().map(|one| one.value.clone())));
    let starters = explorer.starters(&records, &private, &[])?;
    draft.has_specs = !starters.is_empty();
    written.config(&draft)?;
    for (name, starter) in file_names(&starters).iter().zip(&starters) {
        written.spec(&Path::new("specs").join(name), starter)?;
    }
    if starters.is_empty() {
        written
            .notes
            .push("There are no tools to write specs for; try `parity validate`.".to_owned());
    }
    written.tell(global.json)
}

/// Adds a spec for each tool of the config's servers that has none.
fn extend(global: &GlobalArgs, args: &InitArgs, written: &mut WrittenFiles) -> Result<(), Problem> {
    let mut config = global.load_config()?;
    // The trial calls have no category, so such a server would skip them.
    for server in &mut config.implementations {
        if server.expected_categories.take().is_some() && written.notes.is_empty() {
            let note = "Give each new spec a `category`, or `expectedCategories` will skip it.";
            written.notes.push(note.to_owned());
        }
    }
    if config.path.is_none() {
        let help = "name one, as in `parity init 'node server.js'`, or a host's config with --from";
        return Err(Problem::usage(
            "there is no server to write specs for",
            help,
        ));
    }
    written.config_path = config.path.clone().unwrap_or_default();
    let mut folders = config.specs.iter();
    let Some(folder) = folders.find(|path| path.is_dir() || path.extension().is_none()) else {
        return Err(Problem::usage(
            "the config names no folder of specs",
            "add `specs: [specs]`",
        ));
    };
    let has_entries = |path: &&PathBuf| {
        path.is_file() || path.read_dir().is_ok_and(|mut all| all.next().is_some())
    };
    let specs = load_specs(
        &Vec::from_iter(config.specs.iter().filter(has_entries).cloned()),
        None,
    )?;
    let covered: Vec<_> = specs.into_iter().map(|spec| spec.tool).collect();
    let explorer = Explorer::new(global, &args.run, &config, &[], args.tools.permission());
    let records = explorer.meet(&[])?;
    for record in records
        .iter()
        .filter(|record| record.status != ServerStatus::Ready)
    {
        written.notes.push(explore::absence(record));
        written.exit = written.exit.max(explore::exit_for(record));
    }
    if written.exit != Exit::Success {
        return Ok(());
    }
    let given = config
        .implementations
        .iter()
        .flat_map(|server| server.env.values());
    let private = Private::new(given.map(|value| value.source().to_owned()));
    let starters = explorer.starters(&records, &private, &covered)?;
    if starters.is_empty() {
        written
            .notes
            .push("Every tool has a spec already.".to_owned());
    }
    let mut named = file_names(&starters).into_iter().zip(&starters);
    named.try_for_each(|(name, starter)| written.spec(&folder.join(name), starter))
}

/// An mcp-jest suite has its cases already, so no server is started.
fn convert(
    path: &Path,
    here: &Path,
    args: &InitArgs,
    written: &mut WrittenFiles,
) -> Result<(), Problem> {
    if !args.servers.is_empty() {
        return Err(Problem::usage(
            "an mcp-jest config has one server",
            "name no SERVER",
        ));
    }
    let conversion = mcp_parity_jest::convert(path, here, args.run.strict)?;
    let mut paths = conversion.files.iter().map(|(path, _)| path);
    if let Some(existing) = paths.find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} is already here, and stays as it is", existing.display());
        return Err(Problem::usage(message, "move it away"));
    }
    written
        .notes
        .extend(conversion.notes.iter().map(|note| format!("{note}.")));
    for (path, text) in &conversion.files {
        if path != Path::new(CONFIG) {
            written.file(path, text, None)?;
            continue;
        }
        // Written anew from what it means, so that its secrets are withheld like any others.
        let scratch = tempfile::tempdir()?;
        std::fs::write(scratch.path().join(CONFIG), text)?;
        let config = Config::load(&scratch.path().join(CONFIG))?;
        let mut draft = ConfigDraft::new(&config.implementations, scratch.path());
        (draft.has_specs, draft.timeout) = (!config.specs.is_empty(), config.timeout);
        written.config(&draft)?;
    }
    Ok(())
}
