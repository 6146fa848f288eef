//! Takes the inventory of a server.

use mcp_parity_model::mcp::METHOD_NOT_FOUND;
use mcp_parity_model::{Inventory, Json};
use mcp_parity_protocol::List;
use mcp_parity_runner::Connection;

/// The quickest of several says more of the server than of the machine's load.
const LATENCY_SAMPLES: usize = 3;

/// Reads all that the server lists, calling no tool, and ends the conversation.
/// Secrets are still in it.
pub(crate) async fn survey(connection: &Connection) -> Inventory {
    let greeting = connection.greeting();
    let transport = connection.client().transport();
    let mut inventory = Inventory::new(greeting.revision, transport, greeting.capabilities.clone());
    inventory.server_info.clone_from(&greeting.server_info);
    inventory.instructions.clone_from(&greeting.instructions);
    for &list in List::ALL {
        if connection.declares(list.capability()) {
            read(connection, list, &mut inventory).await;
        }
    }
    time(connection, &mut inventory).await;
    inventory.authorization = mcp_parity_validate::authorization(connection).await;
    connection.link().environment().mask(&mut inventory, None);
    connection.link().terminate().await;
    inventory
}

async fn read(connection: &Connection, list: List, inventory: &mut Inventory) {
    let listing = connection.list(list).await;
    let error = listing.last_page.exchange.error();
    let code = error.and_then(|error| error.get("code")?.as_i64());
    // A server may have resources and no templates, and say so in this way.
    let has_none = list == List::Templates && code == Some(METHOD_NOT_FOUND);
    if !listing.complete && !has_none {
        inventory.incomplete.push(list.method().to_owned());
    }
    match list {
        List::Tools => inventory.tools = listing.items,
        List::Prompts => inventory.prompts = listing.items,
        List::Resources => inventory.resources = listing.items,
        _ => inventory.resource_templates = listing.items,
    }
}

/// Asks for the first page of tools, as a host does when it connects.
async fn time(connection: &Connection, inventory: &mut Inventory) {
    let method = match connection.revision().is_stateless() {
        _ if connection.declares("tools") => "tools/list",
        true => "server/discover",
        false => "ping",
    };
    for _ in 0..LATENCY_SAMPLES {
        let answer = connection.send(&connection.new_request(method, None)).await;
        let Some(result) = answer.exchange.result() else {
            return;
        };
        let taken = answer.exchange.duration.as_micros() as f64 / 1000.0;
        inventory.latency = Some(inventory.latency.map_or(taken, |least| least.min(taken)));
        let first_page = result.get("tools").and_then(Json::as_array);
        let first_page = first_page.map(<[_]>::len);
        inventory.first_page = first_page.filter(|count| *count < inventory.tools.len());
    }
}
