//! Fills in the URI template (RFC 6570) of a resource.

use iri_string::spec::UriSpec;
use iri_string::template::UriTemplateString;
use iri_string::template::simple_context::SimpleContext;
use mcp_parity_model::Json;
use percent_encoding::{AsciiSet, utf8_percent_encode};

/// A template can repeat a value, so its length bounds the size of the URI.
const MAX_BYTES: usize = 2_000;
/// Servers put spaces and other scripts in a template's path. In a URI they are percent-encoded.
const ESCAPED: &AsciiSet = &AsciiSet::EMPTY.add(b' ');
/// Each server's own folder replaces this when a request is sent, so expansion has to keep it.
const WORKSPACE: &str = "{{ workspace }}";
const ENCODED_WORKSPACE: &str = "%7B%7B%20workspace%20%7D%7D";

#[derive(Debug, Clone)]
pub struct UriTemplate(UriTemplateString);

impl UriTemplate {
    /// The error says why the template cannot be filled in.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("it is longer than {MAX_BYTES} bytes"));
        }
        let text = text.replace(WORKSPACE, ENCODED_WORKSPACE);
        UriTemplateString::try_from(utf8_percent_encode(&text, ESCAPED).to_string())
            .map(Self)
            .map_err(|_| "it is not a URI template by RFC 6570".to_owned())
    }

    /// Each name once, in the order of the template.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self.0.variables().map(|name| name.as_str()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether leaving the variable out also removes its separator, as in `{?q}` or `{/page}`.
    /// Leaving out `{id}` only leaves a hole.
    pub fn is_optional(&self, variable: &str) -> bool {
        self.expand(&Json::object([(variable, "".into())])) != self.expand(&Json::Null)
    }

    /// A variable that has no text in the object `values` is undefined.
    pub fn expand(&self, values: &Json) -> String {
        let mut context = SimpleContext::new();
        for name in self.variables() {
            if let Some(value) = values.str_at(name) {
                context.insert(name, value);
            }
        }
        // Only a list or a map as a value can make this fail.
        let uri = self
            .0
            .expand::<UriSpec, _>(&context)
            .map(|uri| uri.to_string());
        uri.unwrap_or_default()
            .replace(ENCODED_WORKSPACE, WORKSPACE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_is_filled_in() {
        let values = serde_json::json!({"a": "x/é", "b": "", "dir": "{{ workspace }}/f"}).into();
        for (template, uri) in [
            ("s:{a}", "s:x%2F%C3%A9"),
            ("s:{+a}{#a}", "s:x/%C3%A9#x/%C3%A9"),
            ("s:{/a*,unset}{.a:1}", "s:/x%2F%C3%A9.x"),
            ("s:{;b}{?unset,a:1}{&b}", "s:;b?a=x&b="),
            ("s:{a:1,a:2}", "s:x,x%2F"),
            ("s:my größe\u{fffd}/{b}", "s:my%20gr%C3%B6%C3%9Fe%EF%BF%BD/"),
            ("file://{+dir}", "file://{{ workspace }}/f"),
            ("file://{{ workspace }}/{a:1}", "file://{{ workspace }}/x"),
        ] {
            assert_eq!(UriTemplate::parse(template).unwrap().expand(&values), uri);
        }
    }

    #[test]
    fn a_variable_with_its_own_separator_is_optional() {
        let template = UriTemplate::parse("s:{id}/{+path}{/page}{?q,id2}{&q}").unwrap();
        let variables = template.variables();
        assert_eq!(variables, ["id", "path", "page", "q", "id2"]);
        let optional = variables.iter().map(|name| template.is_optional(name));
        assert_eq!(Vec::from_iter(optional), [false, false, true, true, true]);
    }

    #[test]
    fn a_broken_or_huge_template_is_refused() {
        for text in [
            "s:{a",
            "s:{}",
            "s:{a-b}",
            "s:{a:b}",
            "s:%",
            "s:%aé",
            &"{a}".repeat(MAX_BYTES),
        ] {
            assert!(UriTemplate::parse(text).is_err(), "{text}");
        }
    }
}
