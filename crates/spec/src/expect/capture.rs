use mcp_parity_model::{Failure, Json, Observation, Position};

use super::select::Queryable;

/// A value to take from an answer, for the templates of later steps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Capture {
    pub name: String,
    /// A JSONPath that selects one value.
    pub(crate) path: String,
    pub(crate) position: Option<Position>,
}

impl Capture {
    pub fn extract(&self, observation: &Observation) -> Result<Json, Box<Failure>> {
        let Self { name, path, .. } = self;
        let document = Queryable::of(observation);
        let cause = match document.select(path).as_deref() {
            Ok([(_, value)]) => return Ok(Json::clone(value)),
            Ok([]) => format!("{path} selects nothing"),
            Ok(many) => format!("{path} selects {} values, not one", many.len()),
            Err(cause) => cause.clone(),
        };
        let mut failure = Failure::new("capture", format!("cannot capture `{name}`: {cause}"));
        failure.path = Some(path.clone());
        Err(Box::new(failure.at(self.position.as_ref())))
    }
}
