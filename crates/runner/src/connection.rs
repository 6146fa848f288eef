use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mcp_parity_model::{Ending, Gap, GapKind, Json, Revision, ServerStatus, Transport};
use mcp_parity_protocol::{
    Client, Completed, Greeting, List, Listing, Request, has_valid_header_annotations,
};

use crate::lists::is_cut_short;
use crate::{StartError, WatchedClient, rename};

/// An open conversation with one process of a server.
pub struct Connection {
    link: WatchedClient,
    greeting: Greeting,
    pub(crate) startup: Duration,
    tools: Mutex<Tools>,
    page_sizes: Mutex<Vec<(List, usize)>>,
}

#[derive(Default, Clone)]
struct Tools {
    /// As the server lists them.
    listed: Arc<[Json]>,
    /// Under the specs' names.
    renamed: Arc<[Json]>,
    /// The last listing broke off, so another is no use.
    broken: bool,
}

impl Connection {
    pub(crate) fn new(link: WatchedClient, greeting: Greeting, startup: Duration) -> Self {
        Self {
            link,
            greeting,
            startup,
            tools: Mutex::default(),
            page_sizes: Mutex::default(),
        }
    }

    pub fn link(&self) -> &WatchedClient {
        &self.link
    }

    pub(crate) fn link_mut(&mut self) -> &mut WatchedClient {
        &mut self.link
    }

    pub fn client(&self) -> &Client {
        self.link.client()
    }

    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    pub fn revision(&self) -> Revision {
        self.greeting.revision
    }

    pub fn declares(&self, capability: &str) -> bool {
        self.greeting
            .capabilities
            .get(capability)
            .is_some_and(|declared| !declared.is_null())
    }

    /// A request with the run's timeout.
    pub fn new_request(&self, method: &str, params: Option<Json>) -> Request {
        Request::new(method, params, self.link.server.context.settings.timeout)
    }

    /// Sends a request in the specs' names, and waits for its end.
    pub async fn send(&self, request: &Request) -> Completed {
        self.send_until(request, std::future::pending()).await
    }

    /// Like [`send`](Self::send), but cancels the request once `stop` is ready.
    pub(crate) async fn send_until(
        &self,
        request: &Request,
        stop: impl Future<Output = ()>,
    ) -> Completed {
        let renames = &self.link.server.implementation().rename;
        let tool = request
            .params
            .as_ref()
            .and_then(|params| params.str_at("name"));
        let Some(rename) = tool
            .filter(|_| request.method == "tools/call")
            .and_then(|tool| renames.get(tool))
        else {
            return self.client().request_until(request, stop).await;
        };
        let mut request = request.clone();
        request
            .params
            .iter_mut()
            .for_each(|params| rename::to_port(renames, params));
        request.exact_arguments = request
            .exact_arguments
            .map(|text| rename::exact_to_port(rename, &text));
        self.client().request_until(&request, stop).await
    }

    pub async fn list(&self, list: List) -> Listing {
        let timeout = self.link.server.context.settings.timeout;
        let listing = self.client().list(list, timeout).await;
        if let Ok(mut sizes) = self.page_sizes.lock() {
            sizes.retain(|(other, _)| *other != list);
            sizes.extend(listing.page_size.map(|size| (list, size)));
        }
        if is_cut_short(&listing) {
            let (server, method) = (&self.link.server, list.method());
            let reason = format!("Its `{method}` could not be read to its end.");
            server
                .log()
                .add_gap(Gap::new(GapKind::ListCutShort, server.id(), reason));
        }
        if list == List::Tools {
            let renames = &self.link.server.implementation().rename;
            let mut renamed = rename::from_port(renames, &listing.items);
            if self.revision().is_stateless() && self.client().transport() == Transport::Http {
                renamed.retain(has_valid_header_annotations);
            }
            *self.tools.lock().unwrap_or_else(PoisonError::into_inner) = Tools {
                listed: listing.items.as_slice().into(),
                renamed: renamed.into(),
                broken: !listing.complete,
            };
        }
        listing
    }

    /// How many items the first page had, for each list that was read and had more pages.
    pub fn page_sizes(&self) -> Vec<(List, usize)> {
        self.page_sizes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Lists the tools, and tells why the conversation cannot go on if it cannot.
    pub(crate) async fn load_tools(&self) -> Result<(), StartError> {
        if !self.declares(List::Tools.capability()) {
            return Ok(());
        }
        let reason = match &self.list(List::Tools).await.last_page.exchange.ending {
            Ending::Reply(_) => return Ok(()),
            Ending::Refused(refusal) if refusal.wants_authorization() => {
                return Err(StartError::new(ServerStatus::Unauthorized, refusal));
            }
            Ending::Refused(refusal) => format!("at `tools/list`, {refusal}"),
            Ending::Closed(end) => format!("{end} at `tools/list`"),
            _ => "the server gave no usable reply to `tools/list`".to_owned(),
        };
        Err(StartError::new(ServerStatus::Broken, reason))
    }

    fn known_tools(&self) -> Tools {
        self.tools
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// The tool definitions as the server lists them.
    pub fn listed_tools(&self) -> Arc<[Json]> {
        self.known_tools().listed
    }

    /// The tool definitions under the specs' names.
    pub fn tools(&self) -> Arc<[Json]> {
        self.known_tools().renamed
    }

    /// Whether the server lists `tool`. Before saying no, it asks again: lists can change.
    pub(crate) async fn has_tool(&self, tool: &str) -> bool {
        let has = |tools: &[Json]| tools.iter().any(|known| known.str_at("name") == Some(tool));
        let known = self.known_tools();
        if has(&known.renamed) || known.broken {
            return has(&known.renamed);
        }
        Box::pin(self.list(List::Tools)).await;
        has(&self.tools())
    }
}
