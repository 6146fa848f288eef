//! Makes a config from what a server lists. It calls nothing.

use mcp_parity_model::{Json, Object, Transport};
use mcp_parity_runner::{Permission, Session};
use mcp_parity_schema::example_arguments;

use crate::JestSuite;
use crate::catalog::ServerLists;
use crate::driver::Driver;
use crate::javascript::number;
use crate::suite::{JestServer, TestKind};

/// A greater `maxLength` gets no test.
const MAX_FILLER: i64 = 65_536;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Basic,
    /// Adds values at the edge of what a schema allows.
    #[default]
    Standard,
    /// Adds values that it forbids.
    Comprehensive,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Discovery {
    pub config: Json,
    pub tools: usize,
    pub resources: usize,
    pub prompts: usize,
    pub tests: usize,
    /// The tools that its tests call, and that are not marked as harmless.
    pub unmarked: Vec<String>,
}

/// `None` after an interrupt.
pub async fn discover(
    session: &mut Session,
    suite: &JestSuite,
    depth: Depth,
) -> Option<Result<Discovery, String>> {
    let script = async |driver: &mut Driver| {
        let server = match driver.server() {
            Ok(server) => server,
            Err(why) => return Some(Err(format!("Failed to connect to server: {why}"))),
        };
        Some(match ServerLists::fetch(driver, &server).await? {
            Ok(catalog) => Ok(discovery(suite, &catalog, depth)),
            Err(why) => {
                let told = driver.settle("capability", "Capability Discovery", Err(why));
                let why = told.await?.error.unwrap_or_default();
                Err(format!("Failed to get capabilities: {why}"))
            }
        })
    };
    Driver::drive(session, script).await
}

fn discovery(suite: &JestSuite, catalog: &ServerLists, depth: Depth) -> Discovery {
    let named = |kind| catalog.names(kind).into_iter().zip(catalog.items(kind));
    let tools = named(TestKind::Tool).flat_map(|(name, tool)| {
        tool_tests(name, tool.get("inputSchema").unwrap_or(&Json::Null), depth)
    });
    let exists = || Json::object([("expect", "exists".into())]);
    let groups = [
        Json::object(tools),
        Json::object(named(TestKind::Resource).map(|(uri, _)| (uri, exists()))),
        Json::object(named(TestKind::Prompt).map(|(name, prompt)| (name, prompt_test(prompt)))),
    ];
    let count = groups
        .iter()
        .filter_map(Json::as_object)
        .map(Object::len)
        .sum();
    let timeout = ("timeout", suite.startup_timeout().as_millis().into());
    let tests = TestKind::ALL.map(TestKind::plural).into_iter().zip(groups);
    let tests = Json::object(tests.chain([timeout]));
    let unmarked = named(TestKind::Tool)
        .filter(|(name, tool)| Permission::default().check(name, [*tool]).is_err());
    Discovery {
        config: Json::object([("server", server(&suite.server)), ("tests", tests)]),
        tools: catalog.items(TestKind::Tool).len(),
        resources: catalog.items(TestKind::Resource).len(),
        prompts: catalog.items(TestKind::Prompt).len(),
        tests: count,
        unmarked: unmarked.map(|(name, _)| name.to_owned()).collect(),
    }
}

fn server(server: &JestServer) -> Json {
    if let Some((url, transport)) = server.remote() {
        let transport = match transport {
            Transport::Sse => "sse",
            _ => "streamable-http",
        };
        return Json::object([("transport", transport.into()), ("url", url.into())]);
    }
    let mut words = server.command.iter().map(|word| Json::from(word.as_str()));
    let env = server
        .env
        .iter()
        .map(|(name, value)| (name, value.as_str().into()));
    let env = (!server.env.is_empty()).then(|| ("env", Json::object(env)));
    let members = [
        ("command", words.next().unwrap_or_default()),
        ("args", Json::Array(words.collect())),
    ];
    Json::object(members.into_iter().chain(env))
}

fn tool_tests(tool: &str, schema: &Json, depth: Depth) -> Vec<(String, Json)> {
    let base = example_arguments(schema);
    let expect = ("expect", "content && content.length > 0".into());
    let mut tests = vec![(
        tool.to_owned(),
        Json::object([("args", base.clone()), expect]),
    )];
    let mut vary = |needed: Depth, label: &str, name: &str, value: Option<Json>| {
        if depth < needed {
            return;
        }
        let mut args = base.as_object().cloned().unwrap_or_default();
        match value {
            Some(value) => args.insert(name.to_owned(), value),
            None => args.shift_remove(name),
        };
        let wanted = match needed {
            Depth::Comprehensive => ("shouldThrow", true.into()),
            _ => ("expect", "exists".into()),
        };
        let test = Json::object([("args", Json::Object(args)), wanted]);
        tests.push((format!("{tool}:{label}-{name}"), test));
    };
    let required = schema.items_at("required");
    let properties = schema.get("properties").and_then(Json::as_object);
    let typed = properties.into_iter().flatten();
    let typed: Vec<_> = typed
        .map(|(name, property)| (name.as_str(), property.str_at("type"), property))
        .collect();
    let bound = |property: &Json, key| Some(property.get(key)?.as_number()?.as_f64());
    for &(name, kind, property) in &typed {
        match kind {
            Some("string") => {
                if !required.contains(&name.into()) {
                    vary(Depth::Standard, "empty", name, Some("".into()));
                }
                let length = property.get("maxLength").and_then(Json::as_i64);
                if let Some(length @ 0..=MAX_FILLER) = length {
                    let filler = "x".repeat(length as usize);
                    vary(Depth::Standard, "maxlen", name, Some(filler.into()));
                }
            }
            Some("number" | "integer") => {
                for (label, key) in [("min", "minimum"), ("max", "maximum")] {
                    if let Some(edge) = bound(property, key) {
                        vary(Depth::Standard, label, name, Some(number(edge)));
                    }
                }
            }
            _ => {}
        }
    }
    for name in required.iter().filter_map(Json::as_str) {
        vary(Depth::Comprehensive, "missing", name, None);
    }
    for &(name, kind, property) in &typed {
        if matches!(kind, Some("number" | "integer")) {
            let text = Some("not-a-number".into());
            vary(Depth::Comprehensive, "invalid-type", name, text);
        }
        if let (Some("number"), Some(most)) = (kind, bound(property, "maximum")) {
            let beyond = Some(number(most + 1000.0));
            vary(Depth::Comprehensive, "exceed-max", name, beyond);
        }
    }
    tests
}

fn prompt_test(prompt: &Json) -> Json {
    let arguments = prompt.items_at("arguments").iter();
    let required = arguments.filter(|argument| argument.get("required") == Some(&true.into()));
    let args = required.filter_map(|argument| Some((argument.str_at("name")?, "example".into())));
    let expect = "messages && messages.length > 0";
    Json::object([("args", Json::object(args)), ("expect", expect.into())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_depth_adds_its_tests() {
        let schema = r#"{"type":"object","required":["n"],"properties":{
            "n":{"type":"number","minimum":1,"maximum":5},"s":{"type":"string","maxLength":2},
            "huge":{"type":"string","maxLength":4000000000}}}"#;
        let tests = |depth| tool_tests("t", &Json::parse(schema).unwrap(), depth);
        assert_eq!(
            [Depth::Basic, Depth::Standard].map(|depth| tests(depth).len()),
            [1, 6]
        );
        let all = tests(Depth::Comprehensive);
        let keys: Vec<_> = all.iter().map(|(key, _)| key.as_str()).collect();
        assert_eq!(
            keys.join(" "),
            "t t:min-n t:max-n t:empty-s t:maxlen-s t:empty-huge t:missing-n t:invalid-type-n t:exceed-max-n"
        );
        assert_eq!(
            all[2].1.to_string(),
            r#"{"args":{"n":5},"expect":"exists"}"#
        );
        assert_eq!(
            all[8].1.to_string(),
            r#"{"args":{"n":1005},"shouldThrow":true}"#
        );
    }
}
