//! `parity jest`, and the whole of a binary that is named `mcp-jest`.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcp_parity_jest::{Discovery, JestSuite, Mode, Options, Reporter, Results};
use mcp_parity_model::{Event, Exit, ExitReason, Level, Report, RunKind};
use mcp_parity_report::{Format, inert, printable};
use mcp_parity_runner::{Session, check_address, shown_target};

use crate::execution::{in_session, print};
use crate::output::check_unread;
use crate::problem::Problem;
use crate::watch::{Places, watch};

/// The arguments for mcp-jest's command line, if that is what was asked for. They never reach
/// clap, which would take `--config`, `-v` and `--` for its own.
pub(crate) fn arguments() -> Option<Vec<OsString>> {
    let mut words = std::env::args_os();
    let program = PathBuf::from(words.next()?);
    (program.file_stem()? == "mcp-jest" || words.next()? == "jest").then(|| words.collect())
}

/// As mcp-jest does, it exits with 1 whatever went wrong.
pub(crate) fn run(arguments: &[OsString]) -> Exit {
    dispatch(arguments).unwrap_or_else(|problem| {
        let _ = writeln!(anstream::stderr(), "{}", inert(&problem.to_string()));
        Exit::Failure
    })
}

fn dispatch(arguments: &[OsString]) -> Result<Exit, Problem> {
    let words = arguments.iter().map(|word| word.clone().into_string());
    let words = words.collect::<Result<Vec<_>, _>>();
    let words = words.map_err(|word| Problem::Usage(format!("{word:?} is not UTF-8")))?;
    let mut options = Options::parse(words);
    let variable = |name| std::env::var(name).unwrap_or_default();
    options.update_snapshots |= variable("UPDATE_SNAPSHOTS") == "true";
    options.debug = !variable("MCP_JEST_DEBUG").is_empty();
    let (own, followed) = (env!("CARGO_PKG_VERSION"), mcp_parity_jest::VERSION);
    match options.mode {
        Mode::Help => print(|out| out.write_all(mcp_parity_jest::HELP.as_bytes()))?,
        Mode::Version => print(|out| writeln!(out, "mcp-jest v{followed} (parity {own})"))?,
        Mode::Test => return Ok(test(&options)?.exit_code),
        Mode::Watch if options.config.as_deref() == Some(Path::new("-")) => {
            return Err(Problem::usage(
                "stdin cannot be watched",
                "give --config a file",
            ));
        }
        Mode::Watch => return watch(|| places(&options), || test(&options)),
        Mode::Validate => return validate(&options),
        Mode::Discover => return discover(&options),
    }
    Ok(Exit::Success)
}

fn warn(text: &str) {
    let _ = writeln!(anstream::stderr(), "warning: {}", inert(&printable(text)));
}

fn suite(options: &Options) -> Result<JestSuite, Problem> {
    let suite = options.suite()?;
    check_address(&suite.implementation()).map_err(Problem::Usage)?;
    suite.warnings.iter().for_each(|warning| warn(warning));
    Ok(suite)
}

/// The outcome is absent if the work was interrupted.
fn on_server<T>(
    suite: &JestSuite,
    work: impl AsyncFnOnce(&mut Session) -> Option<T>,
) -> Result<(Option<T>, Report), Problem> {
    let listener = Arc::new(|_: Event<'_>| {});
    let (servers, mut outcome) = (vec![suite.implementation()], None);
    let report = in_session(
        RunKind::Jest,
        servers,
        suite.settings(),
        listener,
        async |session| {
            outcome = work(session).await;
        },
    )?;
    Ok((outcome, report))
}

fn test(options: &Options) -> Result<Report, Problem> {
    let suite = suite(options)?;
    if let (Reporter::Json, Some(path)) = (options.reporter, &options.report_output) {
        check_report_output(path)?;
    }
    let target = shown_target(&suite.implementation());
    let banner =
        |out: &mut dyn Write| writeln!(out, "🚀 Testing MCP server: {}\n", printable(&target));
    match (options.reporter, &options.report_output) {
        (Reporter::Json, None) => drop(banner(&mut anstream::stderr())),
        _ => print(banner)?,
    }
    let (results, mut report) = on_server(&suite, async |session| {
        Some(mcp_parity_jest::test(session, &suite, options).await)
    })?;
    let Some(mut results) = results else {
        return Ok(report);
    };
    if report.exit_code != Exit::Interrupted {
        // As in mcp-jest, only its own tests can fail the run.
        report.set_exit_reasons((results.failed > 0).then_some(ExitReason::FailedCase));
    }
    for finding in report
        .findings
        .iter()
        .filter(|found| found.level == Level::Error)
    {
        let (rule, message) = (&finding.rule, &finding.message);
        results
            .warnings
            .push(format!("the server breaks the rule {rule}: {message}"));
    }
    for line in &results.debug {
        let _ = writeln!(anstream::stderr(), "[DEBUG] {}", inert(&printable(line)));
    }
    results.warnings.iter().for_each(|warning| warn(warning));
    tell(options, &results, &report)?;
    Ok(report)
}

/// A pipe or a device, such as `/dev/stdout`, has nothing to lose.
fn check_report_output(path: &Path) -> Result<(), Problem> {
    let is_free = |text: Vec<u8>| text.is_empty() || Results::is_in(&text);
    match path.is_file() && !fs::read(path).is_ok_and(is_free) {
        true => Err(in_the_way(path)),
        false => Ok(()),
    }
}

fn in_the_way(path: &Path) -> Problem {
    Problem::usage(
        format!("{} exists, and is not a report", path.display()),
        "move it, or name another file with --report-output",
    )
}

fn tell(options: &Options, results: &Results, report: &Report) -> Result<(), Problem> {
    let json = || results.to_json();
    let (label, path) = match (options.reporter, &options.report_output) {
        (Reporter::Console, _) => return Ok(print(|out| write!(out, "{results}"))?),
        (Reporter::Json, None) => return Ok(print(|out| writeln!(out, "{}", json()?))?),
        (Reporter::Json, Some(path)) => {
            write_file(path, json()?.as_bytes())?;
            ("JSON report written to", path.clone())
        }
        (Reporter::Html, path) => {
            let path = path.as_deref().unwrap_or(Path::new("mcp-jest-report.html"));
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(
                report.runs[0]
                    .started
                    .format("-%Y-%m-%dT%H-%M-%S.")
                    .to_string(),
            );
            name.push(path.extension().unwrap_or("html".as_ref()));
            let (path, mut page) = (path.with_file_name(name), Vec::new());
            if Format::Html.is_foreign(&path) {
                return Err(in_the_way(&path));
            }
            mcp_parity_report::write_html(report, &mut page)?;
            write_file(&path, &page)?;
            ("HTML report generated", path)
        }
    };
    Ok(print(|out| {
        writeln!(out, "📊 {label}: {}", path.display())
    })?)
}

/// Not atomic, since mcp-jest also writes to pipes and through links.
fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, bytes))
        .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", path.display())))
}

fn places(options: &Options) -> Places {
    let mut places = Places::default();
    options
        .config
        .iter()
        .for_each(|path| places.add_input(path));
    options
        .report_output
        .iter()
        .for_each(|path| places.add_output(path));
    if let Ok(suite) = options.suite() {
        places.add_server(&suite.implementation());
    }
    places
}

fn validate(options: &Options) -> Result<Exit, Problem> {
    let (compliance, _) = on_server(&suite(options)?, mcp_parity_jest::validate)?;
    let Some(compliance) = compliance else {
        return Ok(Exit::Interrupted);
    };
    print(|out| write!(out, "{compliance}"))?;
    Ok(if compliance.is_compliant() {
        Exit::Success
    } else {
        Exit::Failure
    })
}

fn discover(options: &Options) -> Result<Exit, Problem> {
    let suite = suite(options)?;
    let path = options.discovery_output.as_deref();
    let path = path.unwrap_or(Path::new("mcp-jest.generated.json"));
    check_unread(path, options.config.as_slice(), "name another file with -o")?;
    let (found, _) = on_server(&suite, async |session| {
        mcp_parity_jest::discover(session, &suite, options.depth).await
    })?;
    let Some(found) = found else {
        return Ok(Exit::Interrupted);
    };
    let printable_lines = |why: String| why.lines().map(printable).collect::<Vec<_>>().join("\n");
    let found = found.map_err(printable_lines).map_err(Problem::Usage)?;
    let is_module = path
        .extension()
        .is_some_and(|end| end == "js" || end == "ts");
    let text = match is_module {
        true => format!("export default {:#};\n", found.config),
        false => format!("{:#}\n", found.config),
    };
    if !options.force && path.is_file() && fs::read(path)? != text.as_bytes() {
        let message = format!("{} exists, and differs", path.display());
        return Err(Problem::usage(
            message,
            "name another file with -o, or add --force",
        ));
    }
    write_file(path, text.as_bytes())?;
    print(|out| write_discovery(out, &found, path))?;
    Ok(Exit::Success)
}

fn write_discovery(out: &mut dyn Write, found: &Discovery, path: &Path) -> io::Result<()> {
    writeln!(out, "✅ Discovery complete!")?;
    for (label, count) in [
        ("Tools", found.tools),
        ("Resources", found.resources),
        ("Prompts", found.prompts),
        ("Generated Tests", found.tests),
    ] {
        writeln!(out, "   {label}: {count}")?;
    }
    writeln!(
        out,
        "\n📝 Test configuration written to: {}",
        path.display()
    )?;
    if found.unmarked.is_empty() {
        return Ok(());
    }
    let tools = found.unmarked.join(", ");
    let advice = "Read it before you run it: it calls tools that may change something";
    writeln!(out, "{advice}: {}", printable(&tools))
}
