//! One tool's definition across the implementations.

mod describe;
mod undescribed;
mod view;

use std::collections::BTreeSet;
use std::rc::Rc;

use mcp_parity_model::{Difference, DifferenceKind, Json, Revision};
use serde_json::Value;

use crate::ledger::{Compared, DifferenceList};
use crate::partition::{SideValue, cells, partition, partition_by};
use crate::path::Path;
use crate::settings::{Acceptor, Comparer, Rules};
use crate::tree::{Builder, Inherited, Node, Role, Tone};
use crate::walk::walk;
pub(crate) use describe::{describe, drop_defaults};
pub(crate) use undescribed::Undescribed;
pub use undescribed::missing_descriptions;
pub use view::tool_view;
pub(crate) use view::{WRITING_HINTS, schema_view, view};

/// The key under which an SDK puts a return value that is not an object.
pub(crate) const SDK_WRAPPER_KEY: &str = "result";

/// One implementation's entry in `tools/list`.
#[derive(Debug, Clone, Copy)]
pub struct Listed<'a> {
    id: &'a str,
    pub(crate) definition: Option<&'a Json>,
    revision: Option<Revision>,
}

impl<'a> Listed<'a> {
    /// `definition` is `None` if it does not list the tool.
    pub fn new(id: &'a str, definition: Option<&'a Json>) -> Self {
        Self {
            id,
            definition,
            revision: None,
        }
    }

    /// Says which revision it ran under, and so which fields it could have sent.
    pub fn under(self, revision: Option<Revision>) -> Self {
        Self { revision, ..self }
    }
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SurfaceDiff {
    pub differences: Vec<Difference>,
    /// The positions, in the list given to [`Acceptor::new`], of the entries that were needed.
    pub used_accepts: BTreeSet<usize>,
}

/// Compares by meaning each implementation's entry in `tools/list`.
///
/// The entries' own names are not compared, since a port may rename a tool.
pub fn compare_tool(
    name: &str,
    lists: &[Listed<'_>],
    comparer: &Comparer,
    acceptor: &Acceptor,
) -> SurfaceDiff {
    let (ids, definitions): (Vec<_>, Vec<_>) = lists.iter().map(|l| (l.id, l.definition)).unzip();
    let rules = Rules {
        comparer: &comparer.for_definitions(),
        entries: acceptor.entries(None, &[name]),
        revisions: &lists.iter().map(|listed| listed.revision).collect(),
    };
    let mut ledger = DifferenceList::new(Compared::Tool(name, lists), &ids, &rules);
    let marks = rules.select(&Value::Null);
    if let Some(root) = Builder::new(&rules, None).enter(&Json::Null, &marks, &Rc::default()) {
        let root = root.toned(Tone::Schema);
        compare_presence(&mut ledger, &definitions, &root);
        compare_definitions(&mut ledger, &definitions, &root);
    }
    let findings = ledger.finish();
    SurfaceDiff {
        differences: findings.differences,
        used_accepts: findings.used_accepts,
    }
}

fn compare_presence(
    ledger: &mut DifferenceList,
    definitions: &[Option<&Json>],
    root: &Rc<Inherited>,
) {
    let (listed, not_listed) = (Json::from("listed"), Json::from("not listed"));
    let labels = definitions
        .iter()
        .map(|d| d.map_or(&not_listed, |_| &listed));
    let nodes: Vec<_> = labels.map(|l| Node::whole(l, root)).enumerate().collect();
    walk(ledger, &Path::Root, &cells(&nodes));
}

fn compare_definitions(
    ledger: &mut DifferenceList,
    definitions: &[Option<&Json>],
    root: &Rc<Inherited>,
) {
    let rules = ledger.rules;
    let views = definitions.iter().enumerate().filter_map(|(side, raw)| {
        let mut view = view((*raw)?, side, rules.revisions);
        if let Some(members) = view.as_object_mut() {
            members.shift_remove("name");
        }
        Some((side, view))
    });
    let views: Vec<_> = views.collect();
    let trees = views.iter().filter_map(|(side, view)| {
        let marks = rules.select(&rules.document(view)).inside();
        let tree = Builder::new(rules, None).node(view, Role::Tool, &marks, root)?;
        Some((*side, tree))
    });
    let trees: Vec<_> = trees.collect();
    walk(ledger, &Path::Root, &cells(&trees));
    for part in ["inputSchema", "outputSchema", "annotations", "execution"] {
        compare_spelling(ledger, part, &cells(&trees), definitions);
    }
}

/// Tells where sides that mean the same by a part wrote it differently.
fn compare_spelling(
    ledger: &mut DifferenceList,
    part: &str,
    tools: &[SideValue],
    written: &[Option<&Json>],
) {
    let parts = tools.iter().filter_map(|tool| {
        let node = tool.node.member(part)?;
        Some(SideValue { node, ..*tool })
    });
    for alike in partition_by(&parts.collect::<Vec<_>>(), |cell| cell.node.raw) {
        let spelling = |cell: &SideValue| match written[cell.side].and_then(|tool| tool.get(part)) {
            Some(raw) => (cell.side, Node::whole(raw, &cell.scope)),
            None => (cell.side, Node::absent(&cell.scope)),
        };
        let spellings: Vec<_> = alike.iter().map(spelling).collect();
        let groups = partition(&cells(&spellings), |a, b| a.raw.is_identical(b.raw));
        ledger.split_telling(DifferenceKind::Format, &Path::top(part), &groups, |_| {
            Some("the same meaning, spelled differently".to_owned())
        });
    }
}

/// A side that has no output schema, or only its SDK's wrapper, makes no claim to differ from.
pub(crate) fn compare_output_schemas(
    ledger: &mut DifferenceList,
    path: &Path,
    schemas: &[SideValue],
) {
    let is_authored = |cell: &SideValue| {
        let properties = cell.raw.get("properties").and_then(Json::as_object);
        !cell.is_absent() && !properties.is_some_and(|names| names.keys().eq([SDK_WRAPPER_KEY]))
    };
    let groups = partition(schemas, |a, b| {
        (is_authored(a) && is_authored(b)) || a.raw == b.raw
    });
    ledger.split_telling(DifferenceKind::Wrapper, path, &groups, |_| {
        Some("an output schema is absent, or only wraps `result`".to_owned())
    });
    let authored: Vec<_> = schemas.iter().copied().filter(is_authored).collect();
    walk(ledger, path, &authored);
}
