//! `expect.snapshot`, and snapshot files.

use std::path::Path;

use super::Reader;
use crate::yaml::{self, Source, YamlNode};
use crate::{Mistakes, Snapshot, SnapshotFile, schema};
use mcp_parity_model::Limits;

pub(crate) fn snapshot_file(source: &Source, path: &Path) -> Result<SnapshotFile, Mistakes> {
    let (documents, mistakes) = yaml::parse(source, &Limits::DEFAULT);
    let mut reader = Reader::new(source, path, mistakes);
    if let Some(second) = documents.get(1) {
        reader.report(
            second,
            "a snapshot file is one document",
            "remove the `---`",
        );
    }
    let file = documents
        .first()
        .and_then(|node| reader.snapshot_file(node));
    Mistakes(reader.mistakes).or(file.unwrap_or_default())
}

impl Reader<'_> {
    fn snapshot_file(&mut self, node: &YamlNode) -> Option<SnapshotFile> {
        let fields = self.top_fields(node, "a snapshot file", &["version", "snapshots"])?;
        let snapshots = self.required(&fields, "snapshots", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                Some((entry.key.to_string(), reader.json(&entry.node)?))
            })
        })?;
        Some(SnapshotFile { snapshots })
    }

    pub(super) fn snapshot(&mut self, node: &YamlNode) -> Option<Snapshot> {
        let mut snapshot = Snapshot {
            position: Some(self.position(node)),
            ..Snapshot::default()
        };
        if !node.is_map() {
            return self.flag(node)?.then_some(snapshot);
        }
        let fields = self.fields(node, "`snapshot`", &schema::SNAPSHOT)?;
        if let Some(properties) = fields.get("properties") {
            self.not_empty(properties)?;
        }
        snapshot.exclude = self.list(&fields, "exclude", Self::json_path);
        snapshot.properties = self.list(&fields, "properties", Self::json_path);
        snapshot.requests = self.optional(&fields, "requests", Self::flag) == Some(true);
        Some(snapshot)
    }
}
