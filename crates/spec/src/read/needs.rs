//! `needs`.

use mcp_parity_model::{Revision, Transport};

use super::Reader;
use crate::Needs;
use crate::mistake::suggest;
use crate::schema;
use crate::yaml::YamlNode;

const CAPABILITIES: &[&str] = &[
    "tools",
    "tools.listChanged",
    "prompts",
    "prompts.listChanged",
    "resources",
    "resources.listChanged",
    "resources.subscribe",
    "logging",
    "completions",
    "tasks",
];
/// Below these, any name may follow.
const OPEN_CAPABILITIES: &[&str] = &["tasks.", "extensions.", "experimental."];

impl Reader<'_> {
    /// A case's needs, together with its spec's.
    pub(super) fn needs(&mut self, node: &YamlNode, outer: &Needs) -> Option<Needs> {
        let fields = self.fields(node, "`needs`", &schema::NEEDS)?;
        let mut needs = outer.clone();
        let since = self.optional(&fields, "since", Self::needed_revision);
        needs.since = needs.since.max(since);
        let until = self.optional(&fields, "until", Self::needed_revision);
        needs.until = needs.until.into_iter().chain(until).min();
        let transports = self.optional(&fields, "transports", |reader, node| {
            reader.each_of(node, Self::needed_transport)
        });
        if let Some(mut transports) = transports {
            transports.retain(|own| {
                outer
                    .transports
                    .as_ref()
                    .is_none_or(|all| all.contains(own))
            });
            needs.transports = Some(transports);
        }
        let capabilities = self.list(&fields, "capabilities", Self::capability);
        needs.capabilities.extend(capabilities);

        let help = "the spec's and the case's `needs` both apply";
        if needs.since.zip(needs.until).is_some_and(|(a, b)| a > b) {
            return self.fail(node, "no revision is left to run this", help);
        }
        if needs.transports.as_ref().is_some_and(Vec::is_empty) {
            return self.fail(node, "no transport is left to run this", help);
        }
        Some(needs)
    }

    fn needed_revision(&mut self, node: &YamlNode) -> Option<Revision> {
        let names: Vec<_> = Revision::ALL.iter().map(|known| known.as_str()).collect();
        self.choice(node, "revision", &names)?.parse().ok()
    }

    fn needed_transport(&mut self, node: &YamlNode) -> Option<Transport> {
        let name = self.choice(node, "transport", schema::TRANSPORTS)?;
        name.parse().ok()
    }

    fn capability(&mut self, node: &YamlNode) -> Option<String> {
        let path = self.setting(node, Self::word)?;
        let is_open = OPEN_CAPABILITIES.iter().any(|open| path.starts_with(open));
        if is_open || CAPABILITIES.contains(&&*path) {
            return Some(path);
        }
        let message = format!("unknown capability `{path}`");
        self.fail(node, message, suggest(&path, CAPABILITIES))
    }
}
