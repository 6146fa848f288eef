//! Text with `{{ expressions }}` in it.
//!
//! Only the expressions go to minijinja. The text between them is copied, so line endings, `{%`
//! and `{#` mean nothing, and a value that has been put in is never read again.

pub(crate) mod expression;
mod json;
mod scope;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use mcp_parity_model::Json;

pub use json::JsonTemplate;
pub use scope::Scope;

/// What a template can name when a server starts.
pub(crate) const SERVER_NAMES: &[&str] = &[
    "workspace",
    "state",
    "port",
    "upstream",
    "implementation",
    "env",
];
/// What a template in a spec can always name.
pub(crate) const CASE_NAMES: &[&str] = &[
    "dir",
    "workspace",
    "state",
    "implementation",
    "env",
    "services",
];

/// Why a template cannot be parsed or rendered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TemplateError(String);

impl TemplateError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// A text that may hold `{{ expressions }}`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Template {
    source: Arc<str>,
    has_expressions: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum TemplatePart<'t> {
    Text(&'t str),
    Expression(&'t str),
}

impl Template {
    /// Text that renders as it is, even if it holds `{{`.
    pub fn literal(text: &str) -> Self {
        Self {
            source: text.into(),
            has_expressions: false,
        }
    }

    pub fn parse(source: &str) -> Result<Self, TemplateError> {
        Self::parse_with_names(source).map(|(template, _)| template)
    }

    /// Text in which `{{ workspace }}` is the only expression, whatever else it holds.
    pub fn with_workspace(text: &str) -> Self {
        const WORKSPACE: &str = "{{ workspace }}";
        if !text.contains(WORKSPACE) {
            return Self::literal(text);
        }
        let parts = text.split(WORKSPACE);
        let parts = Vec::from_iter(parts.map(|part| part.replace('{', "{{ '{' }}")));
        Self {
            source: parts.join(WORKSPACE).into(),
            has_expressions: true,
        }
    }

    /// The template, and the variables that it reads.
    pub(crate) fn parse_with_names(source: &str) -> Result<(Self, Vec<String>), TemplateError> {
        let mut template = Self::literal(source);
        let mut names = Vec::new();
        if source.contains("{{") {
            template.has_expressions = true;
            for part in split(source)? {
                if let TemplatePart::Expression(expression) = part {
                    names.extend(expression::names(expression)?);
                }
            }
        }
        Ok((template, names))
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The text, if it holds no expression.
    pub fn as_literal(&self) -> Option<&str> {
        (!self.has_expressions).then_some(&self.source)
    }

    /// A string is put in as it is, and any other value as JSON.
    pub fn render(&self, scope: &Scope) -> Result<String, TemplateError> {
        self.fill(|expression| scope.text_of(expression))
    }

    /// Renders JSON text: a string is escaped to stand between quotes, which the text supplies.
    pub fn render_json_text(&self, scope: &Scope) -> Result<String, TemplateError> {
        self.fill(|expression| {
            let value = expression::evaluate(expression, scope)?;
            let text = value.to_string();
            Ok(match value {
                Json::String(_) => text[1..text.len() - 1].to_owned(),
                _ => text,
            })
        })
    }

    /// A template that is one expression and nothing else keeps the type of its value.
    pub(crate) fn render_value(&self, scope: &Scope) -> Result<Json, TemplateError> {
        if let Some(text) = self.as_literal() {
            return Ok(text.into());
        }
        match self.parts()[..] {
            [TemplatePart::Expression(expression)] => expression::evaluate(expression, scope),
            _ => self.render(scope).map(Json::String),
        }
    }

    /// The text, with what `value_of` gives in place of each expression.
    pub(crate) fn fill(
        &self,
        value_of: impl Fn(&str) -> Result<String, TemplateError>,
    ) -> Result<String, TemplateError> {
        if let Some(text) = self.as_literal() {
            return Ok(text.to_owned());
        }
        let mut filled = String::new();
        for part in self.parts() {
            match part {
                TemplatePart::Text(text) => filled.push_str(text),
                TemplatePart::Expression(expression) => filled.push_str(&value_of(expression)?),
            }
        }
        Ok(filled)
    }

    /// Found again on each use: that is quick, and keeps a large suite small.
    pub(crate) fn parts(&self) -> Vec<TemplatePart<'_>> {
        let parts = self.has_expressions.then(|| split(&self.source).ok());
        parts
            .flatten()
            .unwrap_or_else(|| vec![TemplatePart::Text(&self.source)])
    }
}

fn split(mut source: &str) -> Result<Vec<TemplatePart<'_>>, TemplateError> {
    let mut parts = Vec::new();
    while let Some(mut start) = source.find("{{") {
        // Of `{{{`, the first brace is text, as in `${{{ name }}}` or a regex's `a{{{ n }}}`.
        while source[start + 2..].starts_with('{') {
            start += 1;
        }
        if start > 0 {
            parts.push(TemplatePart::Text(&source[..start]));
        }
        let inside = &source[start + 2..];
        let end = end_of_expression(inside)
            .ok_or_else(|| TemplateError::new("a `{{` is never closed by `}}`"))?;
        parts.push(TemplatePart::Expression(inside[..end].trim()));
        source = &inside[end + 2..];
    }
    if !source.is_empty() {
        parts.push(TemplatePart::Text(source));
    }
    Ok(parts)
}

/// The first `}}` that is outside the expression's own strings and maps.
fn end_of_expression(text: &str) -> Option<usize> {
    let (mut quote, mut depth) = (None, 0_usize);
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth > 0 => depth -= 1,
            (None, b'}') if text[offset..].starts_with("}}") => return Some(offset),
            _ => {}
        }
    }
    None
}
