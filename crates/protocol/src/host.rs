use std::sync::Arc;

use mcp_parity_model::{Direction, Json};

use crate::Reply;
use crate::inbox::{Inbox, InboxState};
use crate::request::message;

/// Beyond these, the profile answers.
const MAX_OPEN_QUESTIONS: usize = 256;

/// What stands behind a client: it hears notifications as they come, and answers a server's
/// questions in its own time. The client is locked during each call, so neither may block or
/// call the client; the future that `answer` returns may do both.
pub trait ServerRequestHandler: Send + Sync {
    fn notified(&self, notification: &Json);

    /// The result for a question, or else a JSON-RPC error. `None` leaves it to the profile.
    ///
    /// A question has a `method` and perhaps `params`, whether it came as a request or inside
    /// a result.
    fn answer(&self, question: &Json) -> Option<Reply<'static, Result<Json, Json>>>;
}

impl Inbox {
    /// Answers a server's request: at once from the profile, or when the host has.
    pub(crate) fn answer(self: &Arc<Self>, state: &mut InboxState, question: &Json) {
        let id = question.get("id").cloned();
        let host = state
            .host()
            .filter(|_| state.open_questions < MAX_OPEN_QUESTIONS);
        let Some(answer) = host.and_then(|host| host.answer(question)) else {
            return state.reply(id, self.profile.answer(question));
        };
        state.open_questions += 1;
        let inbox = Arc::downgrade(self);
        tokio::spawn(async move {
            let outcome = answer.await;
            if let Some(inbox) = inbox.upgrade() {
                let mut state = inbox.state();
                state.open_questions -= 1;
                state.reply(id, outcome);
            }
        });
    }
}

impl InboxState {
    pub(crate) fn host(&self) -> Option<Arc<dyn ServerRequestHandler>> {
        self.host.as_ref()?.upgrade()
    }

    fn reply(&mut self, id: Option<Json>, outcome: Result<Json, Json>) {
        let outcome = match outcome {
            Ok(result) => ("result", Some(result)),
            Err(error) => ("error", Some(error)),
        };
        let reply = Arc::new(message([("id", id), outcome]));
        self.overhear(Direction::Sent, &reply);
        self.send(reply);
    }
}

/// The result that accepts an elicitation. A field of the form that `content` leaves out gets
/// the default of the server's schema.
pub fn accept_elicitation(question: &Json, content: Option<Json>) -> Json {
    let schema = question
        .get("params")
        .and_then(|params| params.get("requestedSchema"));
    let mut content = content.or_else(|| schema.map(|_| Json::Object(Default::default())));
    let fields = schema.and_then(|schema| schema.get("properties")?.as_object());
    if let (Some(Json::Object(content)), Some(fields)) = (&mut content, fields) {
        for (name, field) in fields {
            if let Some(default) = field.get("default").filter(|default| !default.is_null()) {
                content.entry(name.clone()).or_insert(default.clone());
            }
        }
    }
    let content = content.map(|content| ("content", content));
    Json::object([("action", "accept".into())].into_iter().chain(content))
}
