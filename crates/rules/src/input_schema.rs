use mcp_parity_model::Json;

use crate::json_schema::{Fit, Schema};

/// A tool's `inputSchema`, which takes and refuses just what the rules would have it.
pub struct InputSchema(Schema);

impl InputSchema {
    /// `None` if it is invalid, refers to something outside itself, or is too costly to run.
    pub fn compile(schema: &Json) -> Option<Self> {
        Schema::compile(schema).map(Self)
    }

    /// Where and how the arguments first fail to fit, as in "at /a: …".
    pub fn objection(&self, arguments: &Json) -> Option<String> {
        match self.0.fit(arguments)? {
            Fit::Fits => None,
            Fit::Breaks(how) | Fit::HasExtras(how) => Some(how),
            Fit::Unexplained => Some("at the top: the value does not fit".to_owned()),
        }
    }

    /// False if it cannot be decided within the limits.
    pub fn refuses(&self, arguments: &Json) -> bool {
        !matches!(self.0.fit(arguments), None | Some(Fit::Fits))
    }
}
