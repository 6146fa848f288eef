//! What a server lists, each item in the form of a tool's definition, so that one comparison serves
//! tools, prompts, resources and templates.

use indexmap::IndexMap;
use mcp_parity_model::mcp::METHOD_NOT_FOUND;
use mcp_parity_model::{Json, ListedKind, Object, excerpt};
use mcp_parity_protocol::{List, Listing};

use crate::{Connection, Server};

/// The items of one list, by their names or addresses.
pub type Listings = IndexMap<String, Json>;

pub fn kind_of(list: List) -> ListedKind {
    match list {
        List::Resources => ListedKind::Resource,
        List::Templates => ListedKind::Template,
        List::Prompts => ListedKind::Prompt,
        _ => ListedKind::Tool,
    }
}

/// What the report and `accept` entries call an item.
pub fn title_of(list: List, key: &str) -> String {
    match list {
        List::Tools => key.to_owned(),
        other => format!("{} {}", kind_of(other).noun(), excerpt(key, 200)),
    }
}

impl Connection {
    pub async fn listings(&self, list: List) -> Listings {
        let mut items = match list {
            List::Tools => self.tools().to_vec(),
            _ if self.declares(list.capability()) => self.list(list).await.items,
            _ => Vec::new(),
        };
        self.link().environment().mask(&mut items, None);
        let mut listings = Listings::new();
        for item in items {
            if let Some(key) = item.str_at(list.key()).map(str::to_owned) {
                listings.entry(key).or_insert_with(|| as_tool(list, item));
            }
        }
        listings
    }
}

impl Server {
    /// The port's own names for tools that `rename` lists under the specs' names too.
    pub fn aliases(&self) -> Vec<String> {
        let renames = &self.implementation().rename;
        let names = renames.values().filter_map(|rename| rename.tool.clone());
        names.filter(|name| !renames.contains_key(name)).collect()
    }

    /// Adds all but the tools to its latest record, if there is any server to compare them with.
    pub(crate) async fn record_lists(&self, connection: &Connection) {
        let settings = &self.context.settings;
        if settings.compared.len() < 2 && !settings.configured.iter().any(|id| id != self.id()) {
            return;
        }
        let mut listed = Object::new();
        for &list in List::ALL.iter().filter(|list| **list != List::Tools) {
            let items = connection.listings(list).await.into_iter();
            listed.extend(items.map(|(key, item)| (title_of(list, &key), item)));
        }
        if let Some(record) = self.log().records.last_mut() {
            record.aliases = self.aliases();
            record.listed = Some(Json::Object(listed));
        }
    }
}

/// A server that lacks the method has told all that it has.
pub(crate) fn is_cut_short(listing: &Listing) -> bool {
    let error = listing.last_page.exchange.error();
    let code = error.and_then(|error| error.get("code")?.as_i64());
    !(listing.complete || (listing.items.is_empty() && code == Some(METHOD_NOT_FOUND)))
}

fn as_tool(list: List, item: Json) -> Json {
    let mut members = match item {
        Json::Object(members) if list != List::Tools => members,
        tool => return tool,
    };
    if list == List::Prompts {
        let arguments = members.shift_remove("arguments").unwrap_or_default();
        let arguments = arguments.as_array().unwrap_or_default().iter();
        let arguments = arguments.filter_map(|argument| {
            let required = argument.get("required") == Some(&Json::Bool(true));
            Some((
                argument.str_at("name")?,
                required,
                argument.str_at("description"),
            ))
        });
        members.insert("inputSchema".to_owned(), text_arguments(arguments));
        return Json::Object(members);
    }
    // Under these keys a tool has something else.
    for (key, own) in [
        ("name", "resourceName"),
        ("annotations", "resourceAnnotations"),
    ] {
        let value = members
            .shift_remove(key)
            .filter(|value| *value != Json::Object(Object::new()));
        members.extend(value.map(|value| (own.to_owned(), value)));
    }
    members
        .entry("mimeType".to_owned())
        .or_insert_with(|| "text/plain".into());
    Json::Object(members)
}

/// The schema of arguments that are all text, from each name, need and description.
pub fn text_arguments<'a>(
    arguments: impl Iterator<Item = (&'a str, bool, Option<&'a str>)>,
) -> Json {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (name, is_required, description) in arguments {
        let description = description.map(|text| ("description", text.into()));
        let keywords = [("type", "string".into())].into_iter().chain(description);
        properties.insert(name.to_owned(), Json::object(keywords));
        required.extend(is_required.then(|| name.into()));
    }
    Json::object([
        ("type", "object".into()),
        ("properties", Json::Object(properties)),
        ("required", Json::Array(required)),
    ])
}
