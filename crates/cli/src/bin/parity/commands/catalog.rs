use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use mcp_parity_model::{Event, Exit, Report, RunKind};
use mcp_parity_report::{Detail, Progress, table};
use mcp_parity_runner::Settings;
use mcp_parity_spec::{Catalog, Config, Implementation, parse_base_url, parse_duration};
use mcp_parity_validate::catalog::{Grade, ListedServer, Site, index_of, obstacle_in};
use mcp_parity_validate::{Options, validate};

use crate::args::{GlobalArgs, is_switched_on};
use crate::execution::{in_session, print};
use crate::output::check_unread;
use crate::problem::Problem;

/// Where `python3 -m http.server` shows a folder.
const PREVIEW_URL: &str = "http://localhost:8000/";

const EXAMPLES: &str = "\
Examples:
  parity catalog catalog.yaml --output-dir site
  parity catalog catalog.yaml --base-url https://example.com/mcp/ --exit-zero";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CatalogArgs {
    /// The list of servers
    #[arg(value_name = "FILE", default_value = "catalog.yaml")]
    catalog: PathBuf,
    /// Write the site here
    #[arg(long, value_name = "DIR", default_value = "site")]
    output_dir: PathBuf,
    /// Where the site will be published [default: the catalog's `baseUrl`]
    #[arg(long, value_name = "URL", value_parser = parse_base_url)]
    base_url: Option<String>,
    /// For each request [default: the catalog's `timeout`, or 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Exit 0 if the site is written, whatever it says of the servers
    #[arg(long)]
    exit_zero: bool,
    /// Write into a folder that holds other files
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &GlobalArgs, args: &CatalogArgs) -> Result<Exit, Problem> {
    let catalog = Catalog::load(&args.catalog)?;
    let folder = args.output_dir.as_path();
    check_unread(
        &index_of(folder),
        &[&args.catalog],
        "choose another --output-dir",
    )?;
    if let Some(obstacle) = obstacle_in(folder, &catalog)?.filter(|_| !args.force) {
        let message = format!("{} holds {obstacle}", folder.display());
        return Err(Problem::usage(
            message,
            "choose another --output-dir, or add --force",
        ));
    }
    let mut settings = Settings::new(&Config::load_with(None, &global.limit)?);
    settings.timeout = args.timeout.or(catalog.timeout).unwrap_or(settings.timeout);
    settings.require_all = is_switched_on("CI");
    let base_url = args.base_url.as_deref().or(catalog.base_url.as_deref());
    let mut site = Site::new(&catalog, base_url.unwrap_or(PREVIEW_URL));
    for listing in &catalog.servers {
        let report = validation(&listing.implementation, settings.clone())?;
        if report.exit_code == Exit::Interrupted {
            let _ = writeln!(anstream::stderr(), "Interrupted: the site is as it was.");
            return Ok(Exit::Interrupted);
        }
        site.add(listing, report);
    }
    site.save(folder)?;
    print(|out| match global.json {
        true => site.write_json(out),
        false => tell(&site.servers, folder, out),
    })?;
    if base_url.is_none() {
        let _ = writeln!(
            anstream::stderr(),
            "note: the sitemap and the badges link to {PREVIEW_URL}; set `baseUrl` to publish them"
        );
    }
    let checked = site
        .servers
        .iter()
        .filter(|one| one.standing != Grade::Unchecked);
    let worst = checked.map(|one| one.report.exit_code).max();
    Ok(match args.exit_zero {
        true => Exit::Success,
        false => worst.unwrap_or(Exit::Usage),
    })
}

/// Each has a session of its own, so that none has a say in another's result.
fn validation(server: &Implementation, settings: Settings) -> Result<Report, Problem> {
    let progress = Arc::new(Progress::new(Detail::default()));
    let shown = Arc::clone(&progress);
    let listener = Arc::new(move |event: Event<'_>| shown.on_event(event));
    let work = async |session: &mut _| validate(session, Options::default()).await;
    let report = in_session(
        RunKind::Validate,
        vec![server.clone()],
        settings,
        listener,
        work,
    );
    progress.finish();
    report
}

fn tell(servers: &[ListedServer], folder: &Path, out: &mut dyn Write) -> io::Result<()> {
    let rows = servers.iter().map(|server| {
        vec![
            server.id.clone(),
            server.standing.words().to_owned(),
            server.errors.to_string(),
            server.warnings.to_string(),
            server.reason.clone().unwrap_or_default(),
        ]
    });
    let header = ["server", "result", "errors", "warnings", ""];
    writeln!(out, "\n{}", table(&header, &Vec::from_iter(rows)))?;
    writeln!(out, "Site {}", folder.join("index.html").display())
}
