use mcp_parity_model::{Json, Observation, Outcome};
use serde_json::Value;

/// What came of one request. A part that it lacks is empty text or `null`.
#[derive(Debug, Clone)]
pub struct Answer {
    observation: Observation,
    text: String,
}

impl Answer {
    pub(crate) fn new(observation: Observation) -> Self {
        let text = observation.text().unwrap_or_default();
        Self { observation, text }
    }

    /// Whether it is a result, an error of either kind, or no usable reply.
    pub fn outcome(&self) -> Outcome {
        self.observation.outcome
    }

    /// The text blocks of a tool result, a resource or a prompt, joined by newlines.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text parsed as JSON, or else `structuredContent`.
    pub fn json(&self) -> Value {
        value(self.observation.json().as_ref())
    }

    /// The reply's `result`.
    pub fn result(&self) -> Value {
        value(self.observation.result.as_ref())
    }

    /// The reply's JSON-RPC `error`.
    pub fn error(&self) -> Value {
        value(self.observation.error.as_ref())
    }

    /// The notifications that came before the reply, as whole messages.
    pub fn notifications(&self) -> Vec<Value> {
        let notifications = self.observation.notifications.iter();
        notifications.map(Json::to_value).collect()
    }
}

fn value(json: Option<&Json>) -> Value {
    json.map_or(Value::Null, Json::to_value)
}
