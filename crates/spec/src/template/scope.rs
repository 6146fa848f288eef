use std::sync::Arc;

use indexmap::IndexMap;
use mcp_parity_model::Json;

use super::{JsonTemplate, TemplateError, expression};

/// The variables that templates see. `env`, this process's environment, is always among them.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    variables: IndexMap<Arc<str>, Arc<Json>>,
}

impl Scope {
    /// The value is data: a `{{` in it is never rendered.
    pub fn set(&mut self, name: &str, value: Json) {
        self.variables.insert(name.into(), Arc::new(value));
    }

    /// Renders the templates in each value, once, and sets it. A value sees those before it.
    pub fn set_templated(
        &mut self,
        variables: &IndexMap<String, Json>,
    ) -> Result<(), TemplateError> {
        for (name, value) in variables {
            let value = JsonTemplate::parse(value)?.render(self)?;
            self.set(name, value);
        }
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Option<Arc<Json>> {
        let value = self.variables.get(name).cloned();
        value.or_else(|| (name == "env").then(|| Arc::new(environment())))
    }

    /// The value of an expression, as it reads inside a text.
    pub(crate) fn text_of(&self, expression: &str) -> Result<String, TemplateError> {
        Ok(match expression::evaluate(expression, self)? {
            Json::String(text) => text,
            other => other.to_string(),
        })
    }
}

fn environment() -> Json {
    Json::object(std::env::vars_os().filter_map(|(name, value)| {
        Some((name.into_string().ok()?, value.into_string().ok()?.into()))
    }))
}
