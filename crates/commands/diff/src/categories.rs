//! The tools that a server's `expectedCategories` do not ask of it.

use mcp_parity_model::{excerpt, first_few};
use mcp_parity_protocol::List;
use mcp_parity_runner::Session;
use mcp_parity_spec::Spec;

use crate::surface::Offer;

const MAX_NAMED: usize = 20;

/// Takes each server out of the tools whose specs `parity test` would all skip on it.
/// A tool with no spec has no category, and is asked of every server.
pub(crate) fn leave_out_unexpected(session: &mut Session, specs: &[Spec], offers: &mut [Offer]) {
    for server in session.servers().to_vec() {
        let (id, Some(expected)) = (server.id(), &server.implementation().expected_categories)
        else {
            continue;
        };
        let mut left_out = Vec::new();
        for tool in offers.iter_mut().filter(|offer| offer.list == List::Tools) {
            let own = || specs.iter().filter(|spec| spec.tool == tool.key);
            let is_expected =
                own().next().is_none() || own().any(|spec| expected.contains(&spec.category));
            if !is_expected && tool.asked_of.iter().any(|other| other == id) {
                tool.asked_of.retain(|other| other != id);
                let own = tool.definitions.extract_if(.., |(owner, _)| owner == id);
                tool.set_aside.extend(own.map(|(_, definition)| definition));
                left_out.push(excerpt(&tool.key, 128));
            }
        }
        if !left_out.is_empty() {
            let tools = first_few(left_out, MAX_NAMED);
            session.notify(format!(
                "Not compared on {id}, as outside its `expectedCategories`: {tools}."
            ));
        }
    }
}
