//! Reads mcp-jest's JSON config.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use mcp_parity_files::{decode_text, read_text};
use mcp_parity_model::{Json, nearest};
use mcp_parity_spec::{Mistake, Mistakes, parse_jsonc};

use crate::javascript::{as_parsed, is_truthy};
use crate::snapshot::SnapshotRequest;
use crate::suite::{JestServer, JestSuite, JestTest, TestKind, transport_named};

/// The path `-` stands for stdin.
pub(crate) fn load(path: &Path) -> Result<JestSuite, Mistakes> {
    let (name, text) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        let read = std::io::stdin().read_to_end(&mut bytes);
        let text = read.and_then(|_| decode_text(&bytes).map(String::from));
        ("stdin".to_owned(), text)
    } else {
        (path.display().to_string(), read_text(path))
    };
    let text = text.map_err(|cause| Mistake::new(format!("cannot read {name}: {cause}")))?;
    read(&name, &text)
}

fn read(file: &str, text: &str) -> Result<JestSuite, Mistakes> {
    let root = &as_parsed(&parse_jsonc(file, text)?);
    let mut reader = JestConfigReader {
        file,
        mistakes: Vec::new(),
        warnings: Vec::new(),
    };
    let root = ConfigValue {
        path: String::new(),
        value: root,
    };
    let mut suite = JestSuite::default();
    reader.members(&root, &["server", "tests"]);
    suite.server = reader.server(&root.at("server"));
    let tests = root.at("tests");
    let known = [
        "tools",
        "resources",
        "prompts",
        "timeout",
        "filter",
        "skip",
        "maxRetries",
    ];
    reader.members(&tests, &known);
    for kind in TestKind::ALL {
        let found = reader.tests(kind, &tests.at(kind.plural()));
        suite.tests.extend(found);
    }
    suite.timeout = reader.duration(&tests.at("timeout"));
    suite.filter = reader.option(&tests.at("filter"));
    suite.skip = reader.option(&tests.at("skip"));
    if !reader.mistakes.is_empty() {
        return Err(Mistakes(reader.mistakes));
    }
    suite.warnings = reader.warnings;
    Ok(suite)
}

/// A value and its place. What is absent is null.
struct ConfigValue<'a> {
    path: String,
    value: &'a Json,
}

impl<'a> ConfigValue<'a> {
    fn at(&self, key: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self {
            path: format!("{}{dot}{key}", self.path),
            value: self.value.get(key).unwrap_or(&Json::Null),
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        let members = self.value.as_object().into_iter();
        members.flat_map(|members| members.keys())
    }
}

struct JestConfigReader<'a> {
    file: &'a str,
    mistakes: Vec<Mistake>,
    warnings: Vec<String>,
}

impl JestConfigReader<'_> {
    fn report(&mut self, mut mistake: Mistake) {
        mistake.message = format!("{}: {}", self.file, mistake.message);
        self.mistakes.push(mistake);
    }

    fn wrong<T: Default>(&mut self, node: &ConfigValue<'_>, wanted: &str) -> T {
        let place = match node.path.as_str() {
            "" => "the config".to_owned(),
            path => format!("`{path}`"),
        };
        let found = node.value.type_name();
        let message = format!("{place} must be {wanted}, but is of type {found}");
        self.report(Mistake::new(message));
        T::default()
    }

    fn members(&mut self, node: &ConfigValue<'_>, known: &[&str]) {
        if !matches!(node.value, Json::Object(_) | Json::Null) {
            return self.wrong(node, "an object");
        }
        let is_remark = |key: &str| key.starts_with(['$', '_', '/', '#']) || key == "description";
        for key in node.keys() {
            if known.contains(&key.as_str()) || is_remark(key) {
                continue;
            }
            let hint = nearest(key.trim(), known.iter().copied());
            let hint = hint.map_or(String::new(), |name| format!("; did you mean `{name}`?"));
            let (file, path) = (self.file, node.at(key).path);
            self.warnings
                .push(format!("{file}: `{path}` has no effect{hint}"));
        }
    }

    /// Node.js makes text of a number or a boolean where it needs text.
    fn text(&mut self, node: &ConfigValue<'_>) -> String {
        match node.value {
            Json::String(text) => text.clone(),
            Json::Number(_) | Json::Bool(_) => node.value.to_string(),
            _ => self.wrong(node, "a string"),
        }
    }

    fn option(&mut self, node: &ConfigValue<'_>) -> Option<String> {
        match node.value {
            value if !is_truthy(value) => None,
            Json::String(text) => Some(text.clone()),
            _ => self.wrong(node, "a string"),
        }
    }

    fn texts(&mut self, node: &ConfigValue<'_>) -> Vec<String> {
        match node.value {
            Json::Null => Vec::new(),
            Json::Array(items) => {
                let text = |(index, value)| {
                    let path = format!("{}[{index}]", node.path);
                    self.text(&ConfigValue { path, value })
                };
                items.iter().enumerate().map(text).collect()
            }
            _ => self.wrong(node, "an array of strings"),
        }
    }

    fn duration(&mut self, node: &ConfigValue<'_>) -> Option<Duration> {
        let milliseconds = match node.value {
            value if !is_truthy(value) => return None,
            Json::Number(number) => Some(number.as_f64()),
            value => value.as_str().and_then(|text| text.trim().parse().ok()),
        };
        // No timer in Node.js runs longer.
        let seconds = milliseconds.map(|ms: f64| ms.clamp(-1.0, f64::from(i32::MAX)) / 1000.0);
        let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        duration.or_else(|| self.wrong(node, "a positive number of milliseconds"))
    }

    fn server(&mut self, node: &ConfigValue<'_>) -> JestServer {
        let before = self.mistakes.len();
        self.members(node, &["command", "args", "env", "transport", "url"]);
        let mut server = JestServer::default();
        let command = self.option(&node.at("command"));
        server.command.push(command.unwrap_or_default());
        server.command.extend(self.texts(&node.at("args")));
        let env = node.at("env");
        if !matches!(env.value, Json::Object(_) | Json::Null) {
            self.wrong::<()>(&env, "an object");
        }
        for name in env.keys().filter(|name| !env.at(name).value.is_null()) {
            server.env.push((name.clone(), self.text(&env.at(name))));
        }
        server.url = self.option(&node.at("url"));
        let transport = self.option(&node.at("transport"));
        match transport_named(transport.as_deref().unwrap_or("stdio")) {
            Ok(transport) => server.transport = transport,
            Err(mistake) => self.report(mistake),
        }
        if let (Err(mistake), true) = (server.check(), self.mistakes.len() == before) {
            self.report(mistake);
        }
        server
    }

    fn tests(&mut self, kind: TestKind, node: &ConfigValue<'_>) -> Vec<JestTest> {
        match node.value {
            value if !is_truthy(value) => Vec::new(),
            Json::Array(_) => {
                let keys = self.texts(node);
                keys.iter().map(|key| JestTest::new(kind, key)).collect()
            }
            Json::Object(_) => {
                let keys = node.keys();
                keys.map(|key| self.test(kind, key, &node.at(key)))
                    .collect()
            }
            _ => self.wrong(node, "an array of names or an object"),
        }
    }

    fn test(&mut self, kind: TestKind, key: &str, node: &ConfigValue<'_>) -> JestTest {
        let mut test = JestTest::new(kind, key);
        if node.value == &Json::Bool(true) {
            return test;
        }
        let known: &[&str] = match kind {
            TestKind::Tool => &["args", "expect", "snapshot", "shouldThrow"],
            TestKind::Resource if node.at("shouldExist").value == &Json::Bool(true) => {
                &["expect", "snapshot", "shouldExist"]
            }
            TestKind::Resource => &["expect", "snapshot"],
            TestKind::Prompt => &["args", "expect", "snapshot"],
        };
        self.members(node, known);
        // Arguments of the wrong type may be the point of the test.
        if is_truthy(node.at("args").value) {
            test.args = node.at("args").value.clone();
        }
        test.expect = self.option(&node.at("expect"));
        test.should_throw = kind == TestKind::Tool && self.switch(&node.at("shouldThrow"));
        test.snapshot = self.snapshot(&node.at("snapshot"));
        test
    }

    fn switch(&mut self, node: &ConfigValue<'_>) -> bool {
        if matches!(node.value, Json::String(text) if !text.is_empty() && text != "true") {
            let (file, path) = (self.file, &node.path);
            let warning = format!("{file}: `{path}` is a string, and so counts as true");
            self.warnings.push(warning);
        }
        is_truthy(node.value)
    }

    fn snapshot(&mut self, node: &ConfigValue<'_>) -> Option<SnapshotRequest> {
        let mut wanted = SnapshotRequest::default();
        match node.value {
            value if !is_truthy(value) => return None,
            Json::Bool(_) | Json::Number(_) => {}
            Json::String(name) => wanted.name = Some(name.clone()),
            _ => {
                self.members(node, &["name", "properties", "exclude"]);
                wanted.name = self.option(&node.at("name"));
                wanted.properties = self.texts(&node.at("properties"));
                wanted.exclude = self.texts(&node.at("exclude"));
            }
        }
        Some(wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suite(text: &str) -> Result<JestSuite, String> {
        read("c.json", text).map_err(|mistakes| mistakes.to_string())
    }

    #[test]
    fn a_config_reads_as_node_would_read_it() {
        let suite = suite(
            "// ours\n{\"server\": {\"command\": \"s\", /* a port */ \"args\": [80,], \"env\": {\"A\": true}},\r\n
              \"tests\": {\"timeout\": \"1500\", \"prompts\": [\"p\"], \"filter\": \"\",
                \"tools\": {\"b\": {\"args\": {\"n\": 1.0}, \"expects\": \"x\"}, \"10\": {}, \"2\": {}}}}",
        )
        .unwrap();
        assert_eq!(suite.server.command, ["s", "80"]);
        assert_eq!(suite.server.env, [("A".to_owned(), "true".to_owned())]);
        assert_eq!(suite.timeout, Some(Duration::from_millis(1500)));
        assert_eq!(suite.filter, None);
        let keys: Vec<_> = suite.tests.iter().map(|test| &test.key).collect();
        assert_eq!(keys, ["2", "10", "b", "p"]);
        assert_eq!(suite.tests[2].args.to_string(), r#"{"n":1}"#);
        let warning = "c.json: `tests.tools.b.expects` has no effect; did you mean `expect`?";
        assert_eq!(suite.warnings, [warning]);
    }

    #[test]
    fn a_mistake_names_its_place() {
        for (text, told) in [
            ("{\n \"server\": {},\n 'tests': {}}", "c.json:3:2"),
            ("{", "c.json is not JSON"),
            ("[]", "the config must be an object"),
            ("{}", "no server command"),
            (
                r#"{"server":{"url":"http://127.0.0.1"}}"#,
                "needs a transport",
            ),
            (r#"{"server":{"transport":"sse"}}"#, "needs a URL"),
            (
                r#"{"server":{"args":"a b"}}"#,
                "`server.args` must be an array",
            ),
            (r#"{"tests":{"timeout":"5s"}}"#, "`tests.timeout` must be"),
            (r#"{"tests":{"timeout":-1}}"#, "`tests.timeout` must be"),
            (
                r#"{"tests":{"tools":[{}]}}"#,
                "`tests.tools[0]` must be a string",
            ),
            (
                r#"{"tests":{"tools":{"a":{"expect":{}}}}}"#,
                "`tests.tools.a.expect`",
            ),
        ] {
            let error = suite(text).unwrap_err();
            assert!(error.contains(told), "{error}");
        }
    }
}
