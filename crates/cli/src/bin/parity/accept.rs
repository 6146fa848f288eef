//! Checks the rule ids in `accept`, which the loader does not know.

use mcp_parity_model::{Accept, GapKind, nearest, wildcard};
use mcp_parity_spec::{Mistake, Mistakes};

pub(crate) fn check_rules<'a>(
    entries: impl IntoIterator<Item = &'a Accept>,
) -> Result<(), Mistakes> {
    let ids = || {
        mcp_parity_rules::all()
            .map(|rule| rule.id)
            .chain(mcp_parity_gate::rule_ids())
            .chain(GapKind::RULES.map(|(_, id)| id))
    };
    let mistakes = entries.into_iter().filter_map(|entry| {
        let pattern = entry.rule.as_deref()?;
        if ids().any(|id| wildcard(pattern, id)) {
            return None;
        }
        let help = match nearest(pattern, ids()) {
            Some(id) => format!("did you mean `{id}`?"),
            None => "use an id from a finding or from docs/rules.md; `*` is any text".to_owned(),
        };
        let mistake = Mistake::new(format!("there is no rule `{pattern}`"));
        Some(mistake.at(entry.position.as_ref()).with_help(help))
    });
    match Vec::from_iter(mistakes) {
        none if none.is_empty() => Ok(()),
        mistakes => Err(Mistakes(mistakes)),
    }
}
