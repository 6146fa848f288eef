//! mcp-jest's command line. Its flags may stand among the server's own, which clap cannot read.

use std::path::PathBuf;
use std::time::Duration;

use mcp_parity_spec::{Mistake, Mistakes};

use crate::suite::{JestTest, TestKind, transport_named};
use crate::{Depth, JestSuite, config};

/// The release of mcp-jest whose behaviour this follows.
pub const VERSION: &str = "1.2.1";

pub const HELP: &str = "\
Runs mcp-jest's command line, configs and snapshots

Usage: parity jest [test|discover|validate|watch] [OPTIONS] [COMMAND [ARG]...]

Server:
  -c, --config FILE            A JSON config with `server` and `tests`; `-` is stdin
  -s, --server PROGRAM         The server's program, in place of COMMAND
      --args A,B               Its arguments
      --transport NAME         stdio, sse or streamable-http [default: stdio]
      --url URL                For sse and streamable-http
      --timeout MS             How long the server may take to start [default: 30000]

Tests:
  -t, --tools A,B              Call these tools, with no arguments
  -r, --resources A,B          Read the first resource that each pattern matches
  -p, --prompts A,B            Get these prompts, with no arguments
  -f, --filter PATTERN         Run only the tests whose key matches
      --skip PATTERN           Leave out the tests whose key matches
  -u, --update-snapshots       Write missing and differing snapshots [env: UPDATE_SNAPSHOTS=true]
      --strict                 Fail what mcp-jest passes only by accident

Output:
      --reporter NAME          console, json or html [default: console]
      --report-output FILE     Where a json or html report goes
      --raw-results            Add each test's key and result to the json report
      --raw-secrets            Also add each result with its secrets, for a program to judge

Modes:
      --discover               Write a config from what the server lists
  -o, --discovery-output FILE  [default: mcp-jest.generated.json]
      --depth LEVEL            basic, standard or comprehensive [default: standard]
      --force                  Let discover replace a file
      --validate               Score the server on mcp-jest's checks
  -w, --watch                  Run again when a file changes

  -h, --help
  -v, --version

Examples:
  parity jest node server.js --tools search,email
  parity jest --config mcp-jest.json --reporter json
  parity jest discover npx -y my-server
";

/// The flags that take a value, each with its other spelling.
const VALUED: [(&str, &str); 15] = [
    ("--config", "-c"),
    ("--server", "-s"),
    ("--args", "--args"),
    ("--tools", "-t"),
    ("--resources", "-r"),
    ("--prompts", "-p"),
    ("--timeout", "--timeout"),
    ("--filter", "-f"),
    ("--skip", "--skip"),
    ("--transport", "--transport"),
    ("--url", "--url"),
    ("--reporter", "--reporter"),
    ("--report-output", "--report-output"),
    ("--discovery-output", "-o"),
    ("--depth", "--discovery-depth"),
];

/// What to do. Of several, the greatest is done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    #[default]
    Test,
    Watch,
    Validate,
    Discover,
    Version,
    Help,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reporter {
    #[default]
    Console,
    Json,
    Html,
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    pub mode: Mode,
    pub config: Option<PathBuf>,
    pub reporter: Reporter,
    pub report_output: Option<PathBuf>,
    pub discovery_output: Option<PathBuf>,
    pub depth: Depth,
    pub update_snapshots: bool,
    pub(crate) strict: bool,
    pub force: bool,
    pub(crate) raw_results: bool,
    pub(crate) raw_secrets: bool,
    /// Keep each result that has an `expect`, to be shown.
    pub debug: bool,
    /// The flags that describe a suite, with their values, in order.
    suite_flags: Vec<(&'static str, String)>,
    command: Vec<String>,
    /// The first flag that lacks its value.
    incomplete: Option<&'static str>,
    warnings: Vec<String>,
}

impl Options {
    /// Reads the words after the program's name. [`Options::suite`] tells what is wrong in them.
    pub fn parse(words: impl IntoIterator<Item = String>) -> Self {
        let mut options = Self::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let (name, attached) = match word.split_once('=') {
                Some((name, value)) if name.starts_with("--") => (name, Some(value.to_owned())),
                _ => (word.as_str(), None),
            };
            match VALUED.iter().find(|(a, b)| name == *a || name == *b) {
                Some((flag, _)) => match attached.or_else(|| words.next()) {
                    Some(value) => options.set(flag, value),
                    None => options.incomplete = Some(flag),
                },
                None => options.take(word),
            }
        }
        let names_server = options.config.is_some() || options.value("--url").is_some();
        if options.command.first().is_some_and(|word| word == "test")
            && (options.command.len() > 1 || names_server || options.value("--server").is_some())
        {
            options.command.remove(0);
        }
        options
    }

    fn take(&mut self, word: String) {
        let mut enter = |mode: Mode| self.mode = self.mode.max(mode);
        match word.as_str() {
            "-h" | "--help" => enter(Mode::Help),
            "-v" | "--version" => enter(Mode::Version),
            "discover" | "--discover" => enter(Mode::Discover),
            "validate" | "--validate" => enter(Mode::Validate),
            "watch" | "--watch" | "-w" => enter(Mode::Watch),
            "-u" | "--update-snapshots" => self.update_snapshots = true,
            "--strict" => self.strict = true,
            "--force" => self.force = true,
            "--raw-secrets" => self.raw_secrets = true,
            "--raw-results" => self.raw_results = true,
            // Suites have mcp-jest's flags after `--`, so it cannot end them.
            "--" | "--verbose" => {}
            _ if word.starts_with('-') && self.command.iter().all(|word| word == "test") => {
                let name = word.split('=').next().unwrap_or_default();
                self.warnings.push(format!("unknown flag `{name}`"));
            }
            _ => self.command.push(word),
        }
    }

    fn set(&mut self, flag: &'static str, value: String) {
        match (flag, value.as_str()) {
            ("--config", _) => self.config = Some(value.into()),
            ("--report-output", _) => self.report_output = Some(value.into()),
            ("--discovery-output", _) => self.discovery_output = Some(value.into()),
            ("--reporter", "console") => self.reporter = Reporter::Console,
            ("--reporter", "json") => self.reporter = Reporter::Json,
            ("--reporter", "html") => self.reporter = Reporter::Html,
            ("--depth", "basic") => self.depth = Depth::Basic,
            ("--depth", "standard") => self.depth = Depth::Standard,
            ("--depth", "comprehensive") => self.depth = Depth::Comprehensive,
            ("--reporter" | "--depth", _) => self
                .warnings
                .push(format!("unknown value `{value}` of {flag}")),
            _ => self.suite_flags.push((flag, value)),
        }
    }

    fn value(&self, flag: &str) -> Option<&str> {
        let given = self.suite_flags.iter().rfind(|(name, _)| *name == flag);
        Some(given?.1.as_str()).filter(|value| !value.is_empty())
    }

    fn list(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.value(flag).into_iter().flat_map(|all| all.split(','))
    }

    /// The server and tests of the config, or else of the flags.
    pub fn suite(&self) -> Result<JestSuite, Mistakes> {
        if let Some(flag) = self.incomplete {
            return Err(Mistake::new(format!("{flag} needs a value")).into());
        }
        let mut suite = match &self.config {
            Some(path) => self.beside_config(config::load(path)?),
            None => self.of_flags()?,
        };
        suite.warnings.extend(self.warnings.iter().cloned());
        match self.strict && !suite.warnings.is_empty() {
            true => Err(Mistakes(suite.warnings.iter().map(Mistake::new).collect())),
            false => Ok(suite),
        }
    }

    /// Whether `flag` counts although there is a config.
    fn overrides_config(&self, flag: &str) -> bool {
        match flag {
            "--timeout" => self.strict || self.mode >= Mode::Validate,
            "--filter" | "--skip" => self.strict,
            _ => false,
        }
    }

    fn beside_config(&self, mut suite: JestSuite) -> JestSuite {
        for (flag, _) in &self.suite_flags {
            let hint = match *flag {
                _ if self.overrides_config(flag) => continue,
                "--filter" | "--skip" | "--timeout" => "; --strict makes it count",
                _ => "",
            };
            let warning = format!("{flag} has no effect beside --config{hint}");
            suite.warnings.push(warning);
        }
        if !self.command.is_empty() {
            let warning = "a server's command has no effect beside --config";
            suite.warnings.push(warning.to_owned());
        }
        self.apply_limits(&mut suite, |flag| self.overrides_config(flag));
        suite
    }

    fn apply_limits(&self, suite: &mut JestSuite, counts: impl Fn(&str) -> bool) {
        let value = |flag| self.value(flag).filter(|_| counts(flag));
        suite.filter = value("--filter").map(str::to_owned).or(suite.filter.take());
        suite.skip = value("--skip").map(str::to_owned).or(suite.skip.take());
        let Some(text) = value("--timeout") else {
            return;
        };
        let digits = text.split(|c: char| !c.is_ascii_digit()).next();
        let milliseconds = digits.and_then(|digits| digits.parse().ok());
        suite.timeout = milliseconds.filter(|ms| *ms > 0).map(Duration::from_millis);
        if digits != Some(text) {
            suite.warnings.push(format!(
                "--timeout {text} is not a number of milliseconds, and is read as {:?}",
                suite.startup_timeout()
            ));
        }
    }

    fn of_flags(&self) -> Result<JestSuite, Mistake> {
        let mut suite = JestSuite::default();
        let server = &mut suite.server;
        server.transport = transport_named(self.value("--transport").unwrap_or("stdio"))?;
        server.url = self.value("--url").map(str::to_owned);
        let args = self.list("--args").map(str::to_owned);
        server.command = match (self.value("--server"), &self.command[..]) {
            (Some(program), ignored) => {
                if !ignored.is_empty() {
                    let warning = "beside --server, only --args gives the server arguments";
                    suite.warnings.push(warning.to_owned());
                }
                [program.to_owned()].into_iter().chain(args).collect()
            }
            (None, [program]) => [program.clone()].into_iter().chain(args).collect(),
            (None, command) => {
                if !command.is_empty() && self.value("--args").is_some() {
                    let warning = "--args has no effect beside a command with arguments";
                    suite.warnings.push(warning.to_owned());
                }
                command.to_vec()
            }
        };
        server.check()?;
        for kind in TestKind::ALL {
            for key in self.list(&format!("--{}", kind.plural())) {
                suite.tests.push(JestTest::new(kind, key));
            }
        }
        self.apply_limits(&mut suite, |_| true);
        Ok(suite)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Options {
        Options::parse(line.split(' ').map(str::to_owned))
    }

    #[test]
    fn the_server_keeps_its_flags_and_mcp_jest_takes_its_own() {
        for (line, command, keys) in [
            ("npx -y pkg -t a,b", "npx -y pkg", "a b"),
            (
                "-t a python -m x --port 1 -t b",
                "python -m x --port 1",
                "b",
            ),
            ("test node s.js --tools=a -p c", "node s.js", "a c"),
            ("node s.js -- --tools a", "node s.js", "a"),
            ("node --args s.js,-t -r x*", "node s.js -t", "x*"),
            ("node s.js --args lost", "node s.js", ""),
            ("-s node --args s.js ignored", "node s.js", ""),
        ] {
            let suite = parse(line).suite().unwrap();
            assert_eq!(suite.server.command.join(" "), command, "{line}");
            let found: Vec<_> = suite.tests.iter().map(|test| test.key.as_str()).collect();
            assert_eq!(found.join(" "), keys, "{line}");
        }
    }

    #[test]
    fn the_strongest_mode_wins_wherever_it_stands() {
        for (line, mode) in [
            ("node s.js watch", Mode::Watch),
            ("-w node validate", Mode::Validate),
            ("discover node --validate", Mode::Discover),
            ("--transport pigeon -v -h", Mode::Help),
            ("node -t watch", Mode::Test),
        ] {
            assert_eq!(parse(line).mode, mode, "{line}");
        }
    }

    #[test]
    fn what_is_ignored_is_told() {
        let suite = parse("--colour node s.js --timeout 5s --reporter tap --args a").suite();
        let told = suite.unwrap().warnings.join("\n");
        for phrase in ["`--colour`", "read as 5ms", "`tap`", "--args has no effect"] {
            assert!(told.contains(phrase), "{told}");
        }
        assert!(parse("--colour node --strict").suite().is_err());
    }
}
