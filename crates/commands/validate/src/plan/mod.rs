//! Which probes suit a server. Nothing here sends.

mod features;
mod messages;
mod stateless;
mod tools;

use mcp_parity_model::Json;
use mcp_parity_protocol::Request;
use mcp_parity_runner::Connection;
use serde_json::Value;

use crate::lists::Lists;
use crate::probe::{Probe, sentinel};

pub(crate) struct ProbePlan<'a> {
    connection: &'a Connection,
    lists: &'a Lists,
    /// The tools that parity may call.
    callable: &'a [Json],
}

impl<'a> ProbePlan<'a> {
    pub(crate) fn new(connection: &'a Connection, lists: &'a Lists, callable: &'a [Json]) -> Self {
        Self {
            connection,
            lists,
            callable,
        }
    }

    /// Well-formed requests, among them some for things that do not exist.
    pub(crate) fn valid(&self) -> Vec<Probe> {
        let groups = [
            self.unusual_messages(),
            self.unserved_methods(),
            self.logging(),
            self.made_up_cursors(),
            self.resources(),
            self.prompts(),
            self.completions(),
            self.tasks(),
            self.stateless_requests(),
            self.tool_calls(),
            self.cancellations(),
        ];
        groups.into_iter().flatten().collect()
    }

    /// What no client should send. It comes last, since a server may not get over it.
    pub(crate) fn invalid(&self) -> Vec<Probe> {
        let groups = [
            self.wrong_params(),
            self.wrong_meta(),
            self.malformed_messages(),
        ];
        groups.into_iter().flatten().collect()
    }

    fn request(&self, method: &str, params: Value) -> Request {
        self.connection.new_request(method, Some(params.into()))
    }

    fn plain(&self) -> Request {
        sentinel(self.connection)
    }

    fn declares(&self, capability: &str) -> bool {
        self.connection.declares(capability)
    }

    /// A member of a capability's settings.
    fn setting(&self, capability: &str, name: &str) -> Option<&Json> {
        let capabilities = &self.connection.greeting().capabilities;
        capabilities.get(capability)?.get(name)
    }

    fn is_stateless(&self) -> bool {
        self.connection.revision().is_stateless()
    }
}
