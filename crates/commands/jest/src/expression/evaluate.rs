//! Evaluates a parsed expression on a result, or on a number of resources.

use std::borrow::Cow;
use std::cell::Cell;

use mcp_parity_model::{Json, Observation, Outcome, excerpt};

use super::{AccessStep, Expression, Method};
use crate::javascript::{JsValue, Operator, is_truthy, member, to_text};

/// One pays for a node of the tree, or for 64 bytes of text.
const FUEL: usize = 2_000_000;

/// Names that are `undefined` where a result lacks them. Any other is a mistake there, so that
/// `!eror` cannot pass.
pub(crate) const RESULT_MEMBERS: [&str; 7] = [
    "content",
    "structuredContent",
    "isError",
    "contents",
    "messages",
    "description",
    "_meta",
];

pub(super) fn holds(expression: &Expression, subject: &Json) -> Result<bool, String> {
    let scope = Bindings {
        subject,
        parameters: Vec::new(),
        fuel: &Cell::new(FUEL),
    };
    scope.holds(expression)
}

#[derive(Clone)]
struct Bindings<'a> {
    subject: &'a Json,
    parameters: Vec<(&'a str, &'a Json)>,
    fuel: &'a Cell<usize>,
}

impl<'a> Bindings<'a> {
    fn spend(&self, amount: usize) -> Result<(), String> {
        let left = self.fuel.get().checked_sub(amount);
        self.fuel.set(left.ok_or("it is too much work")?);
        Ok(())
    }

    fn holds(&self, expression: &'a Expression) -> Result<bool, String> {
        Ok(self.value(expression)?.as_deref().is_some_and(is_truthy))
    }

    fn value(&self, expression: &'a Expression) -> Result<JsValue<'a>, String> {
        self.spend(1)?;
        let verdict = match expression {
            Expression::Literal(value) => return Ok(value.as_ref().map(Cow::Borrowed)),
            Expression::Path(name, segments) => return self.path(name, segments),
            Expression::All(parts) => return self.first_that_is(false, parts),
            Expression::Any(parts) => return self.first_that_is(true, parts),
            Expression::Contains(part) => {
                let mut observation = Observation::new("", Outcome::Success);
                observation.result = Some(self.subject.clone());
                observation.text().is_some_and(|text| text.contains(part))
            }
            Expression::IsArray(inner) => {
                matches!(self.value(inner)?.as_deref(), Some(Json::Array(_)))
            }
            Expression::Not(inner) => !self.holds(inner)?,
            Expression::Compare(left, operator, right) => {
                // These two are there to be held against what is absent.
                let allows_any_type =
                    matches!(**right, Expression::Literal(None | Some(Json::Null)));
                let is_flag = matches!(&**left, Expression::Path(name, rest) if name == "isError" || rest.last() == Some(&AccessStep::Member("isError".to_owned())));
                let left = self.value(left)?;
                let right = match &**right {
                    // mcp-jest needs no quotes around a word.
                    Expression::Path(word, rest) if rest.is_empty() && self.name(word).is_err() => {
                        Some(Cow::Owned(word.as_str().into()))
                    }
                    right => self.value(right)?,
                };
                let types = [&left, &right]
                    .map(|side| side.as_deref().map_or("undefined", Json::type_name));
                let is_absent =
                    left.is_none() && (is_flag || matches!(operator, Operator::Equal { .. }));
                match types[0] == types[1] || allows_any_type || is_absent {
                    true => operator.holds(left.as_deref(), right.as_deref()),
                    false => return Err(format!("it compares {} with {}", types[0], types[1])),
                }
            }
        };
        Ok(Some(Cow::Owned(verdict.into())))
    }

    /// Or else the last.
    fn first_that_is(&self, wanted: bool, parts: &'a [Expression]) -> Result<JsValue<'a>, String> {
        let mut value = None;
        for part in parts {
            value = self.value(part)?;
            if value.as_deref().is_some_and(is_truthy) == wanted {
                break;
            }
        }
        Ok(value)
    }

    fn name(&self, name: &str) -> Result<JsValue<'a>, String> {
        let parameter = self.parameters.iter().rfind(|(known, _)| *known == name);
        let found = parameter
            .map(|(_, value)| *value)
            .or(self.subject.get(name));
        match (found, name, self.subject) {
            (Some(value), ..) => Ok(Some(Cow::Borrowed(value))),
            (_, "count", Json::Number(_)) | (_, "result", Json::Object(_)) => {
                Ok(Some(Cow::Borrowed(self.subject)))
            }
            (_, _, Json::Object(_)) if RESULT_MEMBERS.contains(&name) => Ok(None),
            _ => Err(format!("the result has no `{}`", excerpt(name, 40))),
        }
    }

    fn path(&self, name: &str, segments: &'a [AccessStep]) -> Result<JsValue<'a>, String> {
        let mut value = self.name(name)?;
        for segment in segments {
            let text = value.as_deref().and_then(Json::as_str);
            self.spend(1 + text.map_or(0, str::len) / 64)?;
            value = match segment {
                AccessStep::Member(key) => member(value, key),
                AccessStep::Call(method) => Some(Cow::Owned(self.call(value.as_deref(), method)?)),
            };
        }
        Ok(value)
    }

    fn call(&self, receiver: Option<&Json>, method: &'a Method) -> Result<Json, String> {
        let text = |argument| match self.value(argument)?.as_deref() {
            None => Ok::<_, String>("undefined".to_owned()),
            Some(Json::Null) => Ok("null".to_owned()),
            Some(value) => Ok(to_text(value)),
        };
        Ok(match (receiver, method) {
            (Some(Json::String(whole)), Method::Includes(part)) => {
                whole.contains(&text(part)?).into()
            }
            (Some(Json::String(whole)), Method::StartsWith(part)) => {
                whole.starts_with(&text(part)?).into()
            }
            (Some(Json::String(whole)), Method::EndsWith(part)) => {
                whole.ends_with(&text(part)?).into()
            }
            (Some(Json::String(whole)), Method::Lower) => whole.to_lowercase().into(),
            (Some(Json::String(whole)), Method::Upper) => whole.to_uppercase().into(),
            (Some(Json::String(whole)), Method::Trim) => whole.trim().into(),
            (Some(Json::Array(items)), Method::Includes(item)) => {
                self.spend(items.len())?;
                let item = self.value(item)?;
                item.is_some_and(|item| items.contains(&item)).into()
            }
            (Some(Json::Array(items)), Method::Every(name, body)) => {
                (!self.has_item_that_is(false, items, name, body)?).into()
            }
            (Some(Json::Array(items)), Method::Some(name, body)) => {
                self.has_item_that_is(true, items, name, body)?.into()
            }
            _ => {
                let found = receiver.map_or("undefined", Json::type_name);
                return Err(format!(
                    "its method cannot be called on a value of type {found}"
                ));
            }
        })
    }

    fn has_item_that_is(
        &self,
        wanted: bool,
        items: &[Json],
        name: &str,
        body: &Expression,
    ) -> Result<bool, String> {
        for item in items {
            let mut inner: Bindings<'_> = self.clone();
            inner.parameters.push((name, item));
            if inner.holds(body)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
