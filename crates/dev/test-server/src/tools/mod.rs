//! Lists the tools, and takes a call to the right one.

mod answers;
mod client;
mod files;
mod system;
mod table;

use serde_json::{Map, Value, json};

use crate::fault::Fault;
use crate::options::Options;
use crate::rpc::{
    Answer, Outlet, Refusal, Request, WITH_BATCHES, WITH_STRUCTURED_CONTENT, WITH_TASKS,
};
use crate::session::Session;
use table::{Param, SCENARIO_TOOLS, TOOLS, Tool};

/// A call whose arguments have been checked, under the names of the table.
struct Call<'a> {
    session: &'a Session<'a>,
    request: &'a Request<'a>,
    outlet: &'a dyn Outlet,
    arguments: Value,
}

impl Call<'_> {
    fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }

    fn count(&self, name: &str) -> u64 {
        self.arguments[name].as_u64().unwrap_or_default()
    }
}

fn success(text: impl ToString) -> Answer {
    Ok(json!({ "content": [{ "type": "text", "text": text.to_string() }] }))
}

fn failure(text: impl ToString) -> Answer {
    Ok(json!({ "content": [{ "type": "text", "text": text.to_string() }], "isError": true }))
}

fn outcome(result: std::io::Result<impl ToString>) -> Answer {
    result.map_or_else(failure, success)
}

pub(crate) fn definitions(options: &Options, revision: &str) -> Vec<Value> {
    let mut definitions: Vec<_> = offered(options)
        .map(|tool| define(tool, options, revision))
        .collect();
    if options.has(Fault::DuplicateTool) {
        definitions.extend(definitions.first().cloned());
    }
    definitions
}

pub(crate) fn call(session: &Session, request: &Request, outlet: &dyn Outlet) -> Answer {
    let options = session.options;
    let name = request.text("name")?;
    let found = offered(options).find(|tool| spelling(&options.rename_tool, tool.name) == name);
    let Some(mut tool) = found else {
        if options.has(Fault::UnknownToolSucceeds) {
            return success(format!("Unknown tool: {name}"));
        }
        return Err(Refusal::invalid_params(format!("Unknown tool: {name}")));
    };
    let mut given = &request.params["arguments"];
    if !(given.is_object() || given.is_null()) {
        return Err(Refusal::invalid_params("`arguments` must be an object"));
    }
    let variant = options.variant.as_ref();
    if let Some(variant) = variant.and_then(|name| given["variants"].get(name)) {
        let other = TOOLS.iter().find(|other| variant["tool"] == other.name);
        (tool, given) = (other.unwrap_or(tool), variant);
    }
    match checked(tool, given, options) {
        Ok(arguments) => (tool.run)(&Call {
            session,
            request,
            outlet,
            arguments,
        }),
        Err(problem) => failure(problem),
    }
}

fn offered(options: &Options) -> impl Iterator<Item = &'static Tool> {
    let lacks = |tool: &Tool| options.without.iter().any(|name| name == tool.name);
    let more = SCENARIO_TOOLS.iter().filter(|_| options.scenarios);
    TOOLS.iter().chain(more).filter(move |tool| !lacks(tool))
}

fn spelling<'a>(renames: &'a [(String, String)], name: &'a str) -> &'a str {
    let found = renames.iter().find(|(old, _)| old == name);
    found.map_or(name, |(_, new)| new)
}

fn is_required(param: &Param, options: &Options) -> bool {
    param.required || options.require.iter().any(|name| name == param.name)
}

fn checked(tool: &Tool, given: &Value, options: &Options) -> Result<Value, String> {
    let mut arguments = Map::new();
    for param in tool.params {
        let name = spelling(&options.rename_arg, param.name);
        match given.get(name) {
            Some(value) if param.admits(value) => {
                arguments.insert(param.name.to_owned(), value.clone());
            }
            Some(_) => return Err(format!("`{name}` must be of type {}", param.kind)),
            None if is_required(param, options) => return Err(format!("`{name}` is required")),
            None => {}
        }
    }
    Ok(arguments.into())
}

fn define(tool: &Tool, options: &Options, revision: &str) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for param in tool.params.iter().chain([&table::VARIANTS]) {
        let name = spelling(&options.rename_arg, param.name);
        let mut schema = json!({ "type": param.kind });
        if options.has(Fault::BadSchema) && (tool.name, param.name) == ("echo", "text") {
            schema["type"] = json!("strnig");
        }
        if !options.has(Fault::NoDescriptions) {
            schema["description"] = param.description.into();
        }
        if options.http.mirror.as_deref() == Some(name) {
            schema["x-mcp-header"] = json!("Arg");
        }
        properties.insert(name.to_owned(), schema);
        required.extend(is_required(param, options).then_some(name));
    }
    let mut definition = json!({
        "name": spelling(&options.rename_tool, tool.name),
        "description": tool.description,
        "inputSchema": { "type": "object", "properties": properties, "required": required },
    });
    if revision >= WITH_BATCHES {
        definition["annotations"] =
            json!({ "readOnlyHint": tool.read_only, "openWorldHint": false });
    }
    if options.scenarios && revision == WITH_TASKS {
        definition["execution"] = json!({ "taskSupport": "optional" });
    }
    if revision >= WITH_STRUCTURED_CONTENT && tool.name == "add" {
        definition["outputSchema"] = json!({
            "type": "object",
            "properties": { "sum": { "type": "number" } },
            "required": ["sum"],
        });
    }
    if let Some(schema) = options.echo_schema.as_ref().filter(|_| tool.name == "echo") {
        definition["inputSchema"] = schema.clone();
        definition["outputSchema"] = schema.clone();
    }
    definition
}
