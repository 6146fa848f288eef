//! The keys for isolation, at the top of a config or in an implementation.

use super::Reader;
use super::fields::Fields;
use crate::{IsolationSettings, parse_host};

impl Reader<'_> {
    pub(super) fn isolation(&mut self, fields: &Fields) -> IsolationSettings {
        IsolationSettings {
            home: self.optional(fields, "home", |reader, node| {
                let name = reader.word(node)?;
                reader.accept_or_report(node, name.parse())
            }),
            seal: self.optional(fields, "seal", Self::flag),
            writable: self.list(fields, "writable", Self::path),
            allow_hosts: self.list(fields, "allowHosts", |reader, node| {
                let text = reader.word(node)?;
                reader.accept_or_report(node, parse_host(&text))
            }),
        }
    }
}
