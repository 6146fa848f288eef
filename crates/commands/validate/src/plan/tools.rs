//! Calls of the tools that parity may call, and of one that does not exist.

use mcp_parity_model::Json;
use mcp_parity_protocol::Request;
use mcp_parity_schema::example_arguments;

use super::ProbePlan;
use crate::probe::Probe;

fn name(tool: &Json) -> &str {
    tool.str_at("name").unwrap_or_default()
}

fn schema(tool: &Json) -> &Json {
    tool.get("inputSchema").unwrap_or(&Json::Null)
}

impl ProbePlan<'_> {
    fn call(&self, name: &str, arguments: Json) -> Request {
        let params = Json::object([("name", name.into()), ("arguments", arguments)]);
        self.connection.new_request("tools/call", Some(params))
    }

    pub(super) fn tool_calls(&self) -> Vec<Probe> {
        if !self.declares("tools") {
            return Vec::new();
        }
        let none = || Json::Object(Default::default());
        let mut probes = vec![Probe::Lookup(self.call("parity-no-such-tool", none()))];
        probes.extend(self.callable.iter().map(|tool| {
            let mut request = self.call(name(tool), example_arguments(schema(tool)));
            request.wants_progress = true;
            request.log_level = self.declares("logging").then_some("debug");
            Probe::Work(request)
        }));
        let mut callable = self.callable.iter();
        let demanding = callable.find(|tool| !schema(tool).items_at("required").is_empty());
        probes.extend(demanding.map(|tool| Probe::Work(self.call(name(tool), none()))));
        probes.extend(self.in_another_case());
        probes
    }

    /// A server that ignores case must have no other tool to run under that name.
    fn in_another_case(&self) -> Option<Probe> {
        let listed = self.connection.listed_tools();
        let tool = self.callable.first()?;
        let shouted = name(tool).to_ascii_uppercase();
        let alike = listed
            .iter()
            .filter(|other| name(other).eq_ignore_ascii_case(&shouted));
        (shouted != name(tool) && alike.count() == 1)
            .then(|| Probe::Work(self.call(&shouted, example_arguments(schema(tool)))))
    }
}
