use std::sync::Arc;

use mcp_parity_model::{Bound, Direction, Exchange, Frame, Json};

/// How a request ended, and what else was said meanwhile.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Completed {
    pub exchange: Arc<Exchange>,
    /// The request, the reply, and what passed between them but for other requests' traffic.
    pub wire: Vec<(Direction, Arc<Frame>)>,
    /// The limit that kept some of what passed between them out of `wire`.
    pub cut: Option<Bound>,
}

impl Completed {
    pub fn notifications(&self) -> impl Iterator<Item = &Json> {
        let received = self
            .wire
            .iter()
            .filter(|(direction, _)| *direction == Direction::Received);
        let messages = received.filter_map(|(_, frame)| frame.json.as_ref());
        messages.filter(|message| message.get("method").is_some() && message.get("id").is_none())
    }
}
