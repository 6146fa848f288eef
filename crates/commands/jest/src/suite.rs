//! A server and its tests, from a config or from flags.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use mcp_parity_model::{Json, Object, Revision, Transport};
use mcp_parity_runner::Settings;
use mcp_parity_spec::{Config, Implementation, Mistake, Remote, Template};
use regex::{Regex, RegexBuilder};

use crate::snapshot::SnapshotRequest;

const STARTUP_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// All that mcp-jest's SDK lets a server see of the environment.
const INHERITED: &[&str] = match cfg!(windows) {
    false => &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"],
    true => &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PROCESSOR_ARCHITECTURE",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ],
};

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct JestSuite {
    /// What was given and has no effect.
    pub warnings: Vec<String>,
    pub(crate) server: JestServer,
    /// Tools, then resources, then prompts.
    pub(crate) tests: Vec<JestTest>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) filter: Option<String>,
    pub(crate) skip: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct JestServer {
    pub(crate) command: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    /// Absent for stdio.
    pub(crate) transport: Option<Transport>,
    pub(crate) url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TestKind {
    Tool,
    Resource,
    Prompt,
}

#[derive(Debug, Clone)]
pub(crate) struct JestTest {
    pub(crate) kind: TestKind,
    pub(crate) key: String,
    pub(crate) args: Json,
    pub(crate) expect: Option<String>,
    pub(crate) snapshot: Option<SnapshotRequest>,
    pub(crate) should_throw: bool,
}

impl JestSuite {
    /// The server, as the runner starts or reaches it.
    pub fn implementation(&self) -> Implementation {
        let mut implementation = Implementation::new("server", Vec::new());
        implementation.startup_timeout = Some(self.startup_timeout());
        if let Some((url, transport)) = self.server.remote() {
            let mut remote = Remote::new(Template::literal(url));
            remote.transport = Some(transport);
            implementation.remote = Some(remote);
            return implementation;
        }
        let words = self.server.command.iter();
        implementation.command = words.map(|word| Template::literal(word)).collect();
        implementation.inherit_env = false;
        let inherited = INHERITED.iter();
        let inherited =
            inherited.filter_map(|name| Some(((*name).to_owned(), std::env::var(name).ok()?)));
        for (name, value) in inherited.chain(self.server.env.iter().cloned()) {
            implementation.env.insert(name, Template::literal(&value));
        }
        implementation
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::new(&Config::default());
        settings.timeout = REQUEST_TIMEOUT;
        // Results of the stateless revision have members that no old snapshot has.
        settings.newest = Revision::NEWEST_WITH_HANDSHAKE;
        settings
    }

    pub(crate) fn startup_timeout(&self) -> Duration {
        self.timeout.unwrap_or(STARTUP_TIMEOUT)
    }

    /// A name that an array repeats is looked for twice, and used once.
    pub(crate) fn distinct_tests(&self) -> impl Iterator<Item = &JestTest> {
        let mut seen = HashSet::new();
        let tests = self.tests.iter();
        tests.filter(move |test| seen.insert((test.kind.word(), &test.key)))
    }

    pub(crate) fn selects(&self, test: &JestTest) -> bool {
        let matches = |pattern: &String| {
            test.key.to_lowercase().contains(&pattern.to_lowercase())
                || pattern.contains('*')
                    && RegexBuilder::new(&wildcards_as_regex(pattern))
                        .case_insensitive(true)
                        .build()
                        .is_ok_and(|regex| regex.is_match(&test.key))
        };
        self.filter.as_ref().is_none_or(matches) && !self.skip.as_ref().is_some_and(matches)
    }

    /// mcp-jest keeps snapshots under the current folder, wherever the config is.
    pub(crate) fn snapshot_folder() -> PathBuf {
        PathBuf::from("__snapshots__")
    }
}

impl JestServer {
    pub(crate) fn remote(&self) -> Option<(&str, Transport)> {
        self.url.as_deref().zip(self.transport)
    }

    pub(crate) fn check(&self) -> Result<(), Mistake> {
        let has_command = self.command.first().is_some_and(|word| !word.is_empty());
        let (message, help) = match (self.transport, &self.url) {
            (Some(_), None) => ("this transport needs a URL", "give --url, or `server.url`"),
            (None, Some(_)) if !has_command => (
                "a URL needs a transport",
                "set --transport, or `server.transport`, to streamable-http or sse",
            ),
            (None, None) if !has_command => (
                "there is no server command",
                "name one, as in `node server.js`, or give a --config with `server.command`",
            ),
            _ => return Ok(()),
        };
        Err(Mistake::new(message).with_help(help))
    }
}

pub(crate) fn transport_named(name: &str) -> Result<Option<Transport>, Mistake> {
    match name {
        "stdio" => Ok(None),
        "sse" => Ok(Some(Transport::Sse)),
        "streamable-http" => Ok(Some(Transport::Http)),
        _ => Err(Mistake::new(format!("unknown transport `{name}`"))
            .with_help("use stdio, sse or streamable-http")),
    }
}

impl TestKind {
    pub(crate) const ALL: [Self; 3] = [Self::Tool, Self::Resource, Self::Prompt];

    pub(crate) fn word(self) -> &'static str {
        ["tool", "resource", "prompt"][self as usize]
    }

    pub(crate) fn title(self) -> &'static str {
        ["Tool", "Resource", "Prompt"][self as usize]
    }

    pub(crate) fn plural(self) -> &'static str {
        ["tools", "resources", "prompts"][self as usize]
    }

    /// The member that names an item of its list.
    pub(crate) fn identifier(self) -> &'static str {
        ["name", "uri", "name"][self as usize]
    }
}

impl JestTest {
    pub(crate) fn new(kind: TestKind, key: &str) -> Self {
        Self {
            kind,
            key: key.to_owned(),
            args: Json::Object(Object::new()),
            expect: None,
            snapshot: None,
            should_throw: false,
        }
    }

    /// The key without a tool's label.
    pub(crate) fn subject(&self) -> &str {
        match self.kind {
            TestKind::Tool => self.key.split(':').next().unwrap_or_default(),
            _ => &self.key,
        }
    }

    /// Those of the `listed` names that its key stands for.
    pub(crate) fn matches<'a>(&self, listed: &[&'a str]) -> Vec<&'a str> {
        let those = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            listed.iter().copied().filter(|name| fits(name)).collect()
        };
        let regex = match self.kind {
            TestKind::Resource => Regex::new(&format!("^{}$", wildcards_as_regex(&self.key))).ok(),
            _ => None,
        };
        let found = match regex {
            Some(regex) => those(&|uri| regex.is_match(uri)),
            None => those(&|name| name == self.subject()),
        };
        if !found.is_empty() {
            return found;
        }
        // The name itself may hold a colon, or a character that means something in a regex.
        let labelled = |name: &str| {
            let label = self.key.strip_prefix(name);
            self.kind == TestKind::Tool && label.is_some_and(|label| label.starts_with(':'))
        };
        let mut found = those(&|name| name == self.key || labelled(name));
        found.sort_by_key(|name| std::cmp::Reverse(name.len()));
        found
    }
}

/// Other characters keep the meaning that they have in a regex.
fn wildcards_as_regex(pattern: &str) -> String {
    pattern.replace('*', ".*").replace('?', ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stands_for_listed_names() {
        let listed = ["a", "ns:b", "x://1.md", "x://2.md", "x://c++ (1)"];
        for (kind, key, found) in [
            (TestKind::Tool, "a:label", "a"),
            (TestKind::Tool, "ns:b:label", "ns:b"),
            (TestKind::Prompt, "a:label", ""),
            (TestKind::Resource, "x://?.md", "x://1.md x://2.md"),
            (TestKind::Resource, "x://[2-9]*", "x://2.md"),
            (TestKind::Resource, "X://*", ""),
            (TestKind::Resource, "x://1", ""),
            (TestKind::Resource, "x://c++ (1)", "x://c++ (1)"),
        ] {
            let matches = JestTest::new(kind, key).matches(&listed);
            assert_eq!(matches.join(" "), found, "{key}");
        }
    }

    #[test]
    fn skip_wins_over_filter_in_any_letter_case() {
        let suite = JestSuite {
            filter: Some("G?T*a".to_owned()),
            skip: Some("Beta".to_owned()),
            ..JestSuite::default()
        };
        let selects = |key| suite.selects(&JestTest::new(TestKind::Tool, key));
        assert_eq!(
            ["forget-a", "get-beta", "put"].map(selects),
            [true, false, false]
        );
    }
}
