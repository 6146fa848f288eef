use std::collections::BTreeSet;

use mcp_parity_model::wildcard;
use mcp_parity_spec::{Case, Spec};

use crate::Share;

/// Which cases to run. A case must pass every filter; an empty one passes all.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    pub categories: Vec<String>,
    pub tools: Vec<String>,
    /// Whole case ids.
    pub cases: Vec<String>,
    /// Parts of a case id, in any letter case; `*` stands for any text.
    pub filter: Vec<String>,
    pub skip: Vec<String>,
    pub quick: bool,
    pub share: Option<Share>,
}

impl Selection {
    pub fn selects(&self, spec: &Spec, case: &Case) -> bool {
        self.share.as_ref().is_none_or(|share| share.holds(spec)) && self.passes_filters(spec, case)
    }

    /// The categories of the specs in which it selects a case.
    pub fn categories_in(&self, specs: &[Spec]) -> BTreeSet<String> {
        let is_selected = |spec: &&Spec| spec.cases.iter().any(|case| self.selects(spec, case));
        let selected = specs.iter().filter(is_selected);
        selected.map(|spec| spec.category.clone()).collect()
    }

    /// Whether some shard runs the case.
    pub(crate) fn passes_filters(&self, spec: &Spec, case: &Case) -> bool {
        let allows = |names: &[String], name: &String| names.is_empty() || names.contains(name);
        let found = |part: &String| {
            wildcard(
                &format!("*{}*", part.to_lowercase()),
                &case.id.to_lowercase(),
            )
        };
        allows(&self.categories, &spec.category)
            && allows(&self.tools, &spec.tool)
            && allows(&self.cases, &case.id)
            && (self.filter.is_empty() || self.filter.iter().any(found))
            && !self.skip.iter().any(found)
            && (case.quick || !self.quick)
    }
}
