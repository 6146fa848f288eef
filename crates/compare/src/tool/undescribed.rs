//! Parameters that some sides describe and others do not. An SDK drops all at once, so they are
//! counted and not listed.

use std::collections::BTreeMap;

use mcp_parity_model::{Difference, DifferenceKind, Json, counted};

use crate::partition::{SideValue, named, partition_by};
use crate::path::Path;
use crate::phrase::by_group;

const PATH: &str = "$.inputSchema..description";

/// How many descriptions each side lacks in one tool.
#[derive(Default)]
pub(crate) struct Undescribed(BTreeMap<usize, u64>);

impl Undescribed {
    /// Counts a difference in wording if it is one of these, and says whether it was.
    pub(crate) fn count(&mut self, path: &Path, groups: &[Vec<SideValue>]) -> bool {
        let cells = || groups.iter().flatten();
        let counts = matches!(path.keys()[..], ["inputSchema", _, .., "description"])
            && cells().any(|cell| cell.is_absent());
        for cell in cells().filter(|_| counts) {
            *self.0.entry(cell.side).or_default() += u64::from(cell.is_absent());
        }
        counts
    }

    /// Its values are the counts.
    pub(crate) fn difference(&self, tool: &str, ids: &[&str]) -> Option<Difference> {
        let sides: Vec<_> = self.0.keys().copied().collect();
        if sides.is_empty() {
            return None;
        }
        let mut difference = Difference::new(DifferenceKind::Wording, PATH);
        difference.tool_name = Some(tool.to_owned());
        difference.groups = named(partition_by(&sides, |side| self.0[side]), ids);
        for (side, count) in &self.0 {
            difference.values.insert(ids[*side].into(), (*count).into());
        }
        let counts = by_group(&difference, |n| n.map(Json::to_string).unwrap_or_default());
        difference.message = Some(format!("missing parameter descriptions: {counts}"));
        Some(difference)
    }
}

/// A sentence for each implementation that lacks descriptions in these differences of one round.
pub fn missing_descriptions(surface: &[Difference]) -> Vec<String> {
    let mut totals = BTreeMap::<&str, (usize, usize)>::new();
    let lacking = surface.iter().filter(|difference| difference.path == PATH);
    for (id, count) in lacking.flat_map(|difference| &difference.values) {
        if let Some(Ok(count @ 1..)) = count.as_i64().map(usize::try_from) {
            let (parameters, tools) = totals.entry(id).or_default();
            (*parameters, *tools) = (*parameters + count, *tools + 1);
        }
    }
    let sentences = totals.into_iter().map(|(id, (parameters, tools))| {
        let (parameters, tools) = (counted(parameters, "parameter"), counted(tools, "tool"));
        format!(
            "{id} has no description for {parameters} that another server describes, in {tools}."
        )
    });
    sentences.collect()
}
