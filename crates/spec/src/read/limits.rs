//! The `limits` of a config.

use mcp_parity_model::{Limit, Limits};

use super::Reader;
use crate::limits::parse_bound;
use crate::schema;
use crate::yaml::YamlNode;

impl Reader<'_> {
    pub(super) fn limits(&mut self, node: &YamlNode) -> Option<Limits> {
        let fields = self.fields(node, "`limits`", &schema::LIMITS)?;
        let mut limits = Limits::DEFAULT;
        for limit in Limit::ALL {
            let bound = self.optional(&fields, limit.name(), |reader, node| {
                reader.setting(node, |reader, node| {
                    let text = reader.text(node)?;
                    reader.accept_or_report(node, parse_bound(*limit, text))
                })
            });
            bound.into_iter().for_each(|bound| limits.set(bound));
        }
        Some(limits)
    }
}
