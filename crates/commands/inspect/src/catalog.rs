//! What the servers list, as one list that tells who has each item.

use indexmap::IndexMap;
use mcp_parity_compare::Listed;
use mcp_parity_model::{Comparison, Json, ListedKind, excerpt};
use mcp_parity_protocol::{List, UriTemplate};
use mcp_parity_report::case_view;
use mcp_parity_schema::{SchemaValidator, reference_targets};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::app::App;
use crate::http::ApiError;
use crate::seat::OpenServer;

/// Enough of a description to search in.
const SUMMARY_CHARS: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ItemKind {
    Tool,
    Resource,
    Template,
    Prompt,
}

impl ItemKind {
    const ALL: [Self; 4] = [Self::Tool, Self::Resource, Self::Template, Self::Prompt];

    fn list(self) -> List {
        match self {
            Self::Tool => List::Tools,
            Self::Resource => List::Resources,
            Self::Template => List::Templates,
            Self::Prompt => List::Prompts,
        }
    }

    pub(crate) fn definition(self, seat: &OpenServer, name: &str) -> Option<Json> {
        let (list, key) = (self.list(), self.list().key());
        let items = seat.list(list);
        let mut named = items.iter().filter(|item| item.str_at(key) == Some(name));
        named.next().cloned()
    }
}

#[derive(Serialize)]
pub(crate) struct Item {
    kind: ItemKind,
    name: String,
    summary: String,
    servers: Vec<String>,
}

pub(crate) fn items(app: &App) -> Vec<Item> {
    let mut all = Vec::new();
    for kind in ItemKind::ALL {
        let (list, key) = (kind.list(), kind.list().key());
        let mut items = IndexMap::<String, Item>::new();
        for seat in app.seats() {
            for definition in seat.list(list).iter() {
                let Some(name) = definition.str_at(key) else {
                    continue;
                };
                let item = items.entry(name.to_owned()).or_insert_with(|| {
                    let words = ["description", "title"].map(|key| definition.str_at(key));
                    let summary = words.into_iter().flatten().next().unwrap_or_default();
                    Item {
                        kind,
                        name: app.redacted(name.to_owned()),
                        summary: excerpt(&app.redacted(summary.to_owned()), SUMMARY_CHARS),
                        servers: Vec::new(),
                    }
                });
                if item.servers.last().is_none_or(|last| last != seat.id()) {
                    item.servers.push(seat.id().to_owned());
                }
            }
        }
        all.extend(items.into_values());
    }
    all
}

pub(crate) fn reload(app: &App) {
    for seat in app.seats() {
        seat.attendant.lists_changed.notify_one();
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Named {
    kind: ItemKind,
    name: String,
}

#[derive(Serialize)]
pub(crate) struct Definitions {
    /// By server.
    definitions: Json,
    /// A case that holds only the differences between a tool's definitions.
    comparison: Value,
    /// What each `$ref` in the input schemas stands for. An earlier server's meaning wins.
    targets: Json,
    template: Option<TemplateFields>,
}

#[derive(Serialize)]
struct TemplateFields {
    variables: Vec<String>,
    /// With no variable set.
    uri: String,
}

pub(crate) fn item(app: &App, Named { kind, name }: Named) -> Result<Definitions, ApiError> {
    let seats = app.seats();
    let found = seats
        .iter()
        .filter_map(|seat| Some((seat, kind.definition(seat, &name)?)));
    let found = Vec::from_iter(found);
    let mut case = Comparison::new("", "", "");
    if kind == ItemKind::Tool {
        let listed = found.iter().map(|(seat, definition)| {
            let revision = seat.ready().ok().map(|open| open.revision());
            Listed::new(seat.id(), Some(definition)).under(revision)
        });
        if let Some((seat, _)) = found.first() {
            case.differences =
                seat.session
                    .compare_listed(ListedKind::Tool, &name, &Vec::from_iter(listed))?;
        }
    }
    let definitions = found.into_iter().map(|(seat, found)| (seat.id(), found));
    let definitions = app.redacted(Json::object(definitions));
    let all = definitions
        .as_object()
        .into_iter()
        .flat_map(|all| all.values().rev());
    let targets = all
        .filter_map(|definition| definition.get("inputSchema"))
        .flat_map(reference_targets);
    let template = UriTemplate::parse(&name)
        .ok()
        .filter(|_| kind == ItemKind::Template);
    Ok(Definitions {
        targets: Json::Object(targets.collect()),
        template: template.map(|template| TemplateFields {
            variables: template
                .variables()
                .into_iter()
                .map(str::to_owned)
                .collect(),
            uri: template.expand(&Json::Null),
        }),
        definitions,
        comparison: case_view(&app.redacted(case), &[])?,
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArgumentsCheck {
    schema: Json,
    text: String,
}

/// What the protocol's rules would hold against these arguments.
pub(crate) fn check(ArgumentsCheck { schema, text }: ArgumentsCheck) -> Option<String> {
    match Json::parse(&text) {
        Ok(arguments) => SchemaValidator::compile(&schema)?.objection(&arguments),
        Err(cause) => Some(format!("not JSON: {cause}")),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FilledTemplate {
    template: String,
    values: Json,
}

pub(crate) fn uri(FilledTemplate { template, values }: FilledTemplate) -> Result<String, ApiError> {
    Ok(UriTemplate::parse(&template)?.expand(&values))
}
