//! HTTP+SSE: one GET stream brings all that the server says, and names where to post.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Ending, HttpRefusal, ProcessEnd, StreamEvent, excerpt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::Url;

use super::fetch::{Fetched, message_of};
use super::{Http, Tampering};
use crate::inbox::Outgoing;

/// A stream that is silent for this long is a Streamable HTTP server's.
const FIRST_EVENT: Duration = Duration::from_secs(3);
/// The next message waits this long at most for a receipt, which may come only with the reply.
const RECEIPT: Duration = Duration::from_millis(200);
const MAX_IN_FLIGHT: usize = 256;

pub(super) async fn carry(http: &Arc<Http>, mut outgoing: mpsc::Receiver<Outgoing>) {
    let (mut stream, address, early) = match http.open_stream().await {
        Ok(opened) => opened,
        Err(ending) => {
            while let Some(item) = outgoing.recv().await {
                item.request
                    .iter()
                    .for_each(|(serial, _)| http.inbox.state().give_up(*serial, ending.clone()));
            }
            return;
        }
    };
    let reading = async {
        let mut events = early;
        loop {
            events
                .iter()
                .filter_map(message_of)
                .for_each(|frame| http.inbox.received(Arc::clone(frame), None));
            events = stream.next_events().await;
            if events.is_empty() {
                break;
            }
        }
        http.unanswered(&stream);
        let end = match http.lost("closed its event stream".to_owned()).await {
            Ending::Closed(end) => end,
            _ => ProcessEnd::default(),
        };
        http.inbox.closed(end);
    };
    let posting = async {
        let mut tasks = JoinSet::new();
        while let Some(item) = outgoing.recv().await {
            if tasks.len() >= MAX_IN_FLIGHT {
                tasks.join_next().await;
            }
            tasks.spawn(Arc::clone(http).post_to(address.clone(), item));
            let _ = timeout(RECEIPT, async {
                while tasks.join_next().await.is_some() {}
            })
            .await;
        }
    };
    tokio::select! {
        () = reading => {}
        () = posting => {}
    }
    http.record(stream.exchange);
}

impl Http {
    /// The stream, the address to post to, and the events that came with it.
    async fn open_stream(&self) -> Result<(Fetched, Url, Vec<StreamEvent>), Ending> {
        let accept = vec![("accept".to_owned(), "text/event-stream".to_owned())];
        let mut fetched = match self
            .fetch(
                "GET",
                &self.endpoint.url,
                None,
                accept,
                &Tampering::default(),
            )
            .await
        {
            Ok(fetched) => fetched,
            Err(what) => return Err(self.lost(what).await),
        };
        let ending = if fetched.exchange.is_success() && fetched.exchange.is_event_stream() {
            let mut events = Vec::new();
            let first_data = async {
                while !events
                    .iter()
                    .any(|event: &StreamEvent| event.data.is_some())
                {
                    events = fetched.next_events().await;
                    if events.is_empty() {
                        break;
                    }
                }
            };
            let _ = timeout(FIRST_EVENT, first_data).await;
            match self.address_in(&events) {
                Ok(address) => return Ok((fetched, address, events)),
                Err(problem) => Ending::Refused(HttpRefusal::new(fetched.exchange.status, problem)),
            }
        } else {
            let _ = timeout(FIRST_EVENT, fetched.read_body()).await;
            self.unanswered(&fetched)
        };
        self.record(fetched.exchange);
        Err(ending)
    }

    fn address_in(&self, events: &[StreamEvent]) -> Result<Url, String> {
        let named = events
            .iter()
            .find(|event| event.name.as_deref() == Some("endpoint"));
        let data = named
            .and_then(|event| event.data.as_ref())
            .ok_or("a stream with no `endpoint` event")?;
        let text = String::from_utf8_lossy(&data.bytes);
        let address = self.endpoint.url.join(text.trim()).ok();
        // Credentials stay with the origin that they were given for.
        let own = address.filter(|address| address.origin() == self.endpoint.url.origin());
        own.ok_or_else(|| {
            format!(
                "the endpoint {}, which is not on its own origin",
                excerpt(&text, 200)
            )
        })
    }

    async fn post_to(self: Arc<Self>, address: Url, item: Outgoing) {
        let Outgoing {
            frame,
            request,
            tampering,
        } = item;
        let headers = vec![("content-type".to_owned(), "application/json".to_owned())];
        let serial = request.map(|(serial, _)| serial);
        let ending = match self
            .fetch("POST", &address, Some(&frame), headers, &tampering)
            .await
        {
            Ok(mut fetched) => {
                let _ = timeout(RECEIPT, fetched.read_body()).await;
                let refused = serial.filter(|_| !fetched.exchange.is_success());
                let ending = refused.map(|serial| self.deliver_body(serial, &fetched));
                self.record(fetched.exchange);
                ending
            }
            Err(what) => Some(self.lost(what).await),
        };
        if let (Some(serial), Some(ending)) = (serial, ending) {
            self.inbox.state().give_up(serial, ending);
        }
    }
}
