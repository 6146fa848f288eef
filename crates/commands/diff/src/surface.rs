//! Compares what the servers offer: capabilities, tools, resources, templates and prompts.

use std::collections::BTreeMap;

use mcp_parity_compare::Listed;
use mcp_parity_model::{Json, ListedKind, Object, Revision};
use mcp_parity_protocol::List;
use mcp_parity_runner::{Connection, ServerSet, Session, kind_of, title_of};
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

    /// A tool that takes no arguments, on the same servers.
    pub(crate) fn renamed(&self, key: &str) -> Self {
        let blank = |(id, _): &(String, Json)| (id.clone(), Json::Object(Object::new()));
        Self {
            definitions: self.definitions.iter().map(blank).collect(),
            ..Self::new(List::Tools, key.to_owned(), &[])
        }
    }

    /// As the report and `accept` entries have it.
    pub(crate) fn title(&self) -> String {
        title_of(self.list, &self.key)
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
        offers.extend(listed(list, &servers).await);
    }
    leave_out_unexpected(session, specs, &mut offers);
    offers.retain(|offer| {
        // A port's own name for a renamed tool is no further tool, unless another server has it too.
        let is_alias = |(id, _): &(String, Json)| {
            let mut servers = session.servers().iter();
            servers.any(|server| server.id() == id && server.aliases().contains(&offer.key))
        };
        offer.asked_of.len() > 1 && !offer.definitions.iter().all(is_alias)
    });

    let declared = |(id, open): &(&str, &Connection)| ((*id).to_owned(), capabilities(open));
    let declared = Offer {
        definitions: servers.iter().map(declared).collect(),
        ..Offer::new(List::Tools, "server capabilities".to_owned(), &servers)
    };
    let mut all = Vec::new();
    let listed = offers.iter().map(|offer| (kind_of(offer.list), offer));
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
        match session.compare_listed(about, &title, &lists) {
            Ok(differences) => all.extend(differences.into_iter().map(|mut difference| {
                difference.revision = revision;
                difference
            })),
            Err(cause) => session.check_nothing(format!("{title} could not be compared: {cause}")),
        }
    }
    session.add_surface(all);
    Some(Surface { revision, offers })
}

/// In the order in which the servers list them.
async fn listed(list: List, servers: &[(&str, &Connection)]) -> Vec<Offer> {
    let (mut offers, mut positions) = (Vec::<Offer>::new(), BTreeMap::new());
    for (id, connection) in servers {
        for (key, definition) in connection.listings(list).await {
            let position = *positions.entry(key.clone()).or_insert(offers.len());
            if position == offers.len() {
                offers.push(Offer::new(list, key, servers));
            }
            offers[position]
                .definitions
                .push(((*id).to_owned(), definition));
        }
    }
    offers
}

/// Each capability and each of its flags, as true or absent, and how its lists are paged.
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
    // Many hosts read only the first page of a list.
    for (list, size) in connection.page_sizes() {
        flat.insert(format!("{} page size", list.method()), (size as i64).into());
    }
    Json::Object(flat)
}
