//! JSON Schema. This is the only module that knows `jsonschema`.

use std::sync::Arc;

use jsonschema::Validator;
use mcp_parity_model::{Json, excerpt};

#[derive(Debug, Clone)]
pub(crate) struct ExpectedSchema(Arc<(Json, Validator)>);

impl ExpectedSchema {
    /// A `$ref` to a URL or a file is an error: nothing is fetched.
    pub(crate) fn new(source: Json) -> Result<Self, String> {
        let validator = jsonschema::options()
            .offline()
            .should_validate_formats(true)
            .build(&source.to_value())
            .map_err(|error| format!("bad JSON Schema: {}", excerpt(&error.to_string(), 200)))?;
        Ok(Self(Arc::new((source, validator))))
    }

    pub(crate) fn source(&self) -> &Json {
        &self.0.0
    }

    /// The first way in which `value` breaks the schema.
    pub(super) fn violation(&self, value: &Json) -> Option<String> {
        let value = value.to_value();
        let error = self.0.1.validate(&value).err()?;
        let problem = match error.instance_path().as_str() {
            "" => error.masked().to_string(),
            place => format!("at {place}, {}", error.masked()),
        };
        Some(excerpt(&problem, 200))
    }
}
