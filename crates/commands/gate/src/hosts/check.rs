//! The tests that the rules of `hosts.yaml` choose from.

use mcp_parity_model::{Access, Finding, Inventory, Json, Transport, excerpt, pointer};
use serde::Deserialize;

use super::schema_check::SchemaCheck;
use crate::breach::{BrokenRule, named_tools};

/// What the checks know of one server.
pub(crate) struct CheckedServer<'a> {
    /// It stands for the name that a user gives the server in a host.
    pub(crate) id: &'a str,
    pub(crate) inventory: &'a Inventory,
    /// Milliseconds for its quickest start.
    pub(crate) startup: Option<f64>,
    /// The protocol rules that it broke.
    pub(crate) findings: Vec<&'a Finding>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum HostCheck {
    Server(ServerCheck),
    Tool(ToolCheck),
    Schema(SchemaCheck),
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum ServerCheck {
    ToolCount { max: usize },
    LaterPage,
    TextBytes { max: usize },
    Transport { is: Transport },
    NoOauth,
    Startup { seconds: f64 },
    Broken { any: Vec<String> },
}

/// In a name, `extra` may stand beside letters and digits. If `first` is given, the name starts
/// with a letter or with one of these.
#[derive(Debug, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
pub(crate) enum ToolCheck {
    ToolName {
        extra: String,
        first: Option<String>,
    },
    ParameterName {
        extra: String,
        first: Option<String>,
        max: usize,
    },
    /// `with_server` is how much a host adds to the names of the server and the tool.
    NameLength {
        max: usize,
        with_server: Option<usize>,
    },
    DescriptionLength {
        max: usize,
    },
    EmptyDescription,
    NoReadOnlyHint,
    OutputDialect {
        name: String,
    },
    TrueOutputProperty,
}

impl HostCheck {
    pub(crate) fn breaches(&self, subject: &CheckedServer<'_>) -> Vec<BrokenRule> {
        let tools = named_tools(subject.inventory);
        match self {
            Self::Server(check) => check.breaches(subject),
            Self::Tool(check) => tools
                .flat_map(|(name, tool)| check.breaches(subject.id, name, tool))
                .collect(),
            Self::Schema(check) => tools
                .filter_map(|(name, tool)| Some(check.breaches(name, tool.get("inputSchema")?)))
                .flatten()
                .collect(),
        }
    }
}

impl ServerCheck {
    fn breaches(&self, subject: &CheckedServer<'_>) -> Vec<BrokenRule> {
        let inventory = subject.inventory;
        let (tools, login) = (inventory.tools.len(), &inventory.authorization);
        let found = match self {
            Self::ToolCount { max } => (tools > *max).then(|| format!("it has {tools} tools")),
            Self::LaterPage => {
                let later = inventory
                    .tools
                    .iter()
                    .skip(inventory.first_page.unwrap_or(tools));
                let names = later.filter_map(|tool| tool.str_at("name"));
                return names
                    .map(|name| BrokenRule::of_tool(name, "is on a later page"))
                    .collect();
            }
            Self::TextBytes { max } => return long_texts(inventory, *max),
            Self::Transport { is } => {
                (inventory.transport == *is).then(|| format!("it was reached over {is}"))
            }
            Self::NoOauth => {
                // Metadata that a challenge names may be on an origin that parity does not visit.
                let challenge = login.challenge.as_deref().unwrap_or_default();
                let has_oauth = login.resource_metadata.is_some()
                    || !login.issuer_metadata.is_empty()
                    || challenge.contains("resource_metadata");
                (login.access == Access::Protected && !has_oauth)
                    .then(|| "it is protected, and has no OAuth metadata".to_owned())
            }
            Self::Startup { seconds } => subject
                .startup
                .filter(|taken| inventory.transport == Transport::Stdio && *taken > seconds * 1e3)
                .map(|taken| format!("its quickest start took {:.1}s", taken / 1e3)),
            Self::Broken { any } => {
                let broken = subject.findings.iter().find(|one| any.contains(&one.rule));
                broken.map(|finding| format!("it breaks {}", finding.rule))
            }
        };
        found.map(BrokenRule::of_server).into_iter().collect()
    }
}

fn long_texts(inventory: &Inventory, max: usize) -> Vec<BrokenRule> {
    let excess = |text: &str| (text.len() > max).then(|| format!("{} bytes", text.len()));
    let instructions = inventory.instructions.as_deref().and_then(excess);
    let instructions =
        instructions.map(|size| BrokenRule::of_server(format!("its instructions have {size}")));
    let descriptions = named_tools(inventory).filter_map(|(name, tool)| {
        let size = excess(tool.str_at("description")?)?;
        Some(BrokenRule::of_tool(name, format!("has {size}")).at("/description"))
    });
    instructions.into_iter().chain(descriptions).collect()
}

impl ToolCheck {
    fn breaches(&self, server: &str, name: &str, tool: &Json) -> Vec<BrokenRule> {
        let at = |pointer: &str, what: String| BrokenRule::of_tool(name, what).at(pointer);
        let description = tool.str_at("description");
        let found = match self {
            Self::ToolName { extra, first } => respelled(name, extra, first.as_deref(), usize::MAX)
                .map(|better| {
                    at("/name", "is not a name that they take".to_owned())
                        .rewritten(format!("Rename the tool to `{}`.", excerpt(&better, 128)))
                }),
            Self::ParameterName { extra, first, max } => {
                let properties = tool
                    .get("inputSchema")
                    .and_then(|schema| schema.get("properties"));
                let keys = properties.and_then(Json::as_object).into_iter().flatten();
                let breaches = keys.filter_map(|(key, _)| {
                    let better = respelled(key, extra, first.as_deref(), *max)?;
                    let place = pointer(["inputSchema", "properties", key]);
                    let breach = at(&place, "is not a name that they take".to_owned());
                    Some(breach.rewritten(format!("Rename the parameter to `{better}`.")))
                });
                return breaches.collect();
            }
            Self::NameLength { max, with_server } => {
                let length = name.chars().count() + with_server.map_or(0, |n| n + server.len());
                let beside = with_server.map(|_| format!(" on a server named `{server}`"));
                let what = format!("comes to {length} characters{}", beside.unwrap_or_default());
                (length > *max).then(|| at("/name", what))
            }
            Self::DescriptionLength { max } => description
                .map(|text| text.chars().count())
                .filter(|length| length > max)
                .map(|length| at("/description", format!("has {length} characters"))),
            Self::EmptyDescription => {
                (description == Some("")).then(|| at("/description", "is empty".to_owned()))
            }
            Self::NoReadOnlyHint => {
                let hint = tool
                    .get("annotations")
                    .and_then(|all| all.get("readOnlyHint"));
                hint.is_none()
                    .then(|| at("/annotations/readOnlyHint", "is missing".to_owned()))
            }
            Self::OutputDialect { name: dialect } => tool
                .get("outputSchema")
                .and_then(|schema| schema.str_at("$schema"))
                .filter(|uri| uri.contains(dialect))
                .map(|_| at("/outputSchema/$schema", format!("declares {dialect}"))),
            Self::TrueOutputProperty => {
                let mut breaches = Vec::new();
                let schema = tool.get("outputSchema").unwrap_or(&Json::Null);
                mcp_parity_schema::visit(schema, &mut |path, schema| {
                    let is_property = ends_at_property(path);
                    if is_property && schema.as_bool() == Some(true) {
                        let place = format!("/outputSchema{}", pointer(path));
                        breaches.push(at(&place, "is `true`".to_owned()));
                    }
                });
                return breaches;
            }
        };
        found.into_iter().collect()
    }
}

/// A property may itself be called `properties`, so the keyword is known by its place in the run.
fn ends_at_property(path: &[String]) -> bool {
    let before = path.iter().rev().skip(1);
    before.take_while(|key| *key == "properties").count() % 2 == 1
}

/// The nearest name that a host takes, if it does not take this one.
fn respelled(name: &str, extra: &str, first: Option<&str>, max: usize) -> Option<String> {
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || extra.contains(*c);
    let characters = name
        .chars()
        .map(|c| Some(c).filter(is_allowed).unwrap_or('_'));
    let mut better = String::from_iter(characters);
    let may_start =
        |c: char| first.is_none_or(|first| c.is_ascii_alphabetic() || first.contains(c));
    if !better.starts_with(may_start) {
        better.insert_str(0, "x_");
    }
    better.truncate(max);
    (better != name).then_some(better)
}
