//! Compares what the servers offer: capabilities, tools, resources, templates and prompts.
//!
//! Everything is put in the form of a tool's definition, so that one comparison serves all.

use std::collections::{BTreeMap, HashSet};

use mcp_parity_compare::Listed;
use mcp_parity_model::mcp::METHOD_NOT_FOUND;
use mcp_parity_model::{Json, ListedKind, Object, Revision, excerpt};
use mcp_parity_protocol::{List, Listing};
use mcp_parity_runner::{Connection, ServerSet, Session};
use mcp_parity_spec::Spec;

use crate::categories::leave_out_unexpected;

/// What the servers list.
pub(crate) struct Surface {
    /// Absent if they share none.
    pub(crate) revision: Option<Revision>,
    pub(crate) offers: Vec<Offer>,
}

/// A tool, resource, template or prompt.
pub(crate) struct Offer {
    pub(crate) list: List,
    /// Its name or address.
    pub(crate) key: String,
    /// The servers that ought to list it.
    pub(crate) asked_of: Vec<String>,
    /// By the id of each of those that does.
    pub(crate) definitions: Vec<(String, Json)>,
    /// Those of the other servers, which still have a say in whether it may be called.
    pub(crate) set_aside: Vec<Json>,
}

impl Offer {
    fn new(list: List, key: String, servers: &[(&str, &Connection)]) -> Self {
        Self {
            list,
            key,
            asked_of: servers.iter().map(|(id, _)| (*id).to_owned()).collect(),
            definitions: Vec::new(),
            set_aside: Vec::new(),
        }
    }

    /// As the report and `accept` entries have it.
    pub(crate) fn title(&self) -> String {
        match self.list {
            List::Tools => self.key.clone(),
            other => format!("{} {}", kind(other).noun(), excerpt(&self.key, 200)),
        }
    }
}

fn kind(list: List) -> ListedKind {
    match list {
        List::Resources => ListedKind::Resource,
        List::Templates => ListedKind::Template,
        List::Prompts => ListedKind::Prompt,
        _ => ListedKind::Tool,
    }
}

/// Adds the differences to the report. None if a server was lost.
pub(crate) async fn compare(
    session: &mut Session,
    running: &ServerSet,
    specs: &[Spec],
) -> Option<Surface> {
    let mut connections = Vec::new();
    for server in &running.0 {
        connections.push(server.connection().await.ok()?);
    }
    let ids = running.0.iter().map(|one| one.server().id());
    let servers: Vec<(&str, &Connection)> =
        ids.zip(connections.iter().map(AsRef::as_ref)).collect();
    let revision = running.revision();
    let mut offers = Vec::new();
    for &list in List::ALL {
        offers.extend(listed(session, list, &servers).await);
    }
    leave_out_unexpected(session, specs, &mut offers);
    offers.retain(|offer| offer.asked_of.len() > 1 && !offer.definitions.is_empty());

    let declared = |(id, open): &(&str, &Connection)| ((*id).to_owned(), capabilities(open));
    let declared = Offer {
        definitions: servers.iter().map(declared).collect(),
        ..Offer::new(List::Tools, "server capabilities".to_owned(), &servers)
    };
    let mut all = Vec::new();
    let listed = offers.iter().map(|offer| (kind(offer.list), offer));
    for (about, offer) in [(ListedKind::Capabilities, &declared)]
        .into_iter()
        .chain(listed)
    {
        let title = offer.title();
        let asked = servers
            .iter()
            .filter(|(id, _)| offer.asked_of.iter().any(|one| one == id));
        let lists = asked.map(|(id, open)| {
            let own = offer.definitions.iter().find(|(owner, _)| owner == id);
            Listed::new(id, own.map(|(_, definition)| definition)).under(Some(open.revision()))
        });
        let lists: Vec<_> = lists.collect();
        match session.compare_listed(&title, &lists) {
            Ok(differences) => all.extend(differences.into_iter().map(|mut difference| {
                let is_presence = difference.path == "$";
                for message in difference.message.iter_mut().filter(|_| is_presence) {
                    *message = message.replacen("tool", about.noun(), 1);
                }
                difference.revision = revision;
                difference.about = Some(about);
                difference
            })),
            Err(cause) => session.check_nothing(format!("{title} could not be compared: {cause}")),
        }
    }
    session.add_surface(all);
    Some(Surface { revision, offers })
}

/// In the order in which the servers list them.
async fn listed(session: &mut Session, list: List, servers: &[(&str, &Connection)]) -> Vec<Offer> {
    let (mut offers, mut positions) = (Vec::<Offer>::new(), BTreeMap::new());
    let mut cut_short = Vec::new();
    for (id, connection) in servers {
        let mut items = match list {
            List::Tools => connection.tools().to_vec(),
            _ if connection.declares(list.capability()) => {
                let listing = connection.list(list).await;
                cut_short.extend(is_cut_short(&listing).then_some(*id));
                listing.items
            }
            _ => Vec::new(),
        };
        connection.link().environment().mask(&mut items, None);
        let mut seen = HashSet::new();
        for item in items {
            let key = item.str_at(list.key());
            let Some(key) = key
                .map(str::to_owned)
                .filter(|key| seen.insert(key.clone()))
            else {
                continue;
            };
            let position = *positions.entry(key.clone()).or_insert(offers.len());
            if position == offers.len() {
                offers.push(Offer::new(list, key, servers));
            }
            offers[position]
                .definitions
                .push(((*id).to_owned(), as_tool(list, item)));
        }
    }
    let (method, ids) = (list.method(), cut_short.join(", "));
    let notice = format!("`{method}` could not be read to its end on {ids}.");
    match cut_short.len() {
        0 => {}
        // No other server lists what the rest holds, so no difference would show it.
        count if count == servers.len() => session.check_nothing(notice),
        _ => session.notify(notice),
    }
    offers
}

/// A server that lacks the method has told all that it has.
fn is_cut_short(listing: &Listing) -> bool {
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
pub(crate) fn text_arguments<'a>(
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

/// Each capability and each of its flags, as true or absent. A flag that is false is absent.
fn capabilities(connection: &Connection) -> Json {
    let mut flat = Object::new();
    let declared = connection.greeting().capabilities.as_object();
    for (name, capability) in declared.into_iter().flatten() {
        let Some(parts) = capability.as_object() else {
            continue;
        };
        // These two only hold others.
        if !["experimental", "extensions"].contains(&name.as_str()) {
            flat.insert(name.clone(), true.into());
        }
        let set = parts
            .iter()
            .filter(|(_, value)| !matches!(value, Json::Null | Json::Bool(false)));
        flat.extend(set.map(|(part, _)| (format!("{name}.{part}"), true.into())));
    }
    Json::Object(flat)
}
