use std::convert::Infallible;
use std::sync::Arc;

use mcp_parity_model::Json;

use super::{Scope, Template, TemplateError};

/// A JSON value whose strings and keys may be templates.
#[derive(Debug, Clone)]
pub struct JsonTemplate(TemplateShape);

#[derive(Debug, Clone)]
enum TemplateShape {
    Literal(Arc<Json>),
    Text(Template),
    Array(Arc<[JsonTemplate]>),
    Object(Arc<[(Template, JsonTemplate)]>),
}

impl JsonTemplate {
    /// A value that renders as it is, even if its strings hold `{{`.
    pub fn literal(value: Json) -> Self {
        Self(TemplateShape::Literal(Arc::new(value)))
    }

    /// Reads each string and key of `value` as a template.
    pub fn parse(value: &Json) -> Result<Self, TemplateError> {
        Self::read(value, &Template::parse)
    }

    /// Reads each string and key of `value` with [`Template::with_workspace`].
    pub fn with_workspace(value: &Json) -> Self {
        let Ok(template) =
            Self::read::<Infallible>(value, &|text| Ok(Template::with_workspace(text)));
        template
    }

    fn read<E>(value: &Json, text: &dyn Fn(&str) -> Result<Template, E>) -> Result<Self, E> {
        let inner = |value| Self::read(value, text);
        Ok(match value {
            Json::String(source) => Self::text(text(source)?),
            Json::Array(items) => Self::array(items.iter().map(inner).collect::<Result<_, _>>()?),
            Json::Object(members) => {
                let members = members.iter().map(|(k, v)| Ok((text(k)?, inner(v)?)));
                Self::object(members.collect::<Result<_, _>>()?)
            }
            other => Self::literal(other.clone()),
        })
    }

    pub(crate) fn text(template: Template) -> Self {
        Self(TemplateShape::Text(template))
    }

    pub(crate) fn array(items: Vec<Self>) -> Self {
        Self(TemplateShape::Array(items.into()))
    }

    pub(crate) fn object(members: Vec<(Template, Self)>) -> Self {
        Self(TemplateShape::Object(members.into()))
    }

    /// A string that is just `{{ x }}` becomes the value of `x`, whatever its type.
    pub fn render(&self, scope: &Scope) -> Result<Json, TemplateError> {
        match &self.0 {
            TemplateShape::Literal(value) => Ok(Json::clone(value)),
            TemplateShape::Text(template) => template.render_value(scope),
            TemplateShape::Array(items) => {
                let items = items.iter().map(|item| item.render(scope));
                items.collect::<Result<_, _>>().map(Json::Array)
            }
            TemplateShape::Object(members) => {
                let members = members.iter();
                let members = members.map(|(k, v)| Ok((k.render(scope)?, v.render(scope)?)));
                members.collect::<Result<_, _>>().map(Json::Object)
            }
        }
    }
}
