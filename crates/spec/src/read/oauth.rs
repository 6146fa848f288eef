//! The `oauth` block of an implementation.

use super::Reader;
use crate::schema;
use crate::yaml::YamlNode;
use mcp_parity_model::OAuthSettings;

impl Reader<'_> {
    pub(super) fn oauth(&mut self, node: &YamlNode) -> Option<OAuthSettings> {
        let fields = self.fields(node, "`oauth`", &schema::OAUTH)?;
        let mut settings = OAuthSettings::default();
        for &key in schema::OAUTH.iter() {
            self.optional(&fields, key, |reader, node| {
                let value = match key {
                    "scopes" => reader.each_of(node, Self::word)?.join(" "),
                    _ => reader.word(node)?,
                };
                if value.contains("{{") {
                    let help = "write the value, or give it with a flag";
                    return reader.fail(node, "`oauth` takes no templates", help);
                }
                reader.accept_or_report(node, settings.set(key, &value))
            });
        }
        Some(settings)
    }
}
