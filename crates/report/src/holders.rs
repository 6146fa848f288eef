//! Who has which value at the place of a difference.

use mcp_parity_model::{Difference, DifferenceKind, Json};

use crate::alike::group_by;

/// Implementations that are shown with one value.
pub(crate) struct Holders<'a> {
    pub(crate) ids: Vec<&'a str>,
    pub(crate) value: Option<&'a Json>,
    /// The value is the first one's, and the others' are only alike in the respect that differs.
    pub(crate) is_sample: bool,
}

/// One for each group. A group can be alike in one respect, such as a type, without being equal:
/// it is then split by value, unless its values are too large to set side by side.
pub(crate) fn holders(difference: &Difference) -> Vec<Holders<'_>> {
    let value = |id: &str| difference.values.get(id);
    let groups = difference.groups.iter().flat_map(|group| {
        let ids: Vec<_> = group.iter().map(String::as_str).collect();
        if ids.iter().all(|id| value(id).is_none_or(is_short)) {
            group_by(ids, |id| value(id).map(Json::to_string))
        } else {
            vec![ids]
        }
    });
    let holders = groups.filter_map(|ids| {
        let first = value(ids.first()?);
        Some(Holders {
            is_sample: ids.iter().any(|id| value(id) != first),
            value: first,
            ids,
        })
    });
    holders.collect()
}

fn is_short(value: &Json) -> bool {
    match value {
        Json::String(text) => text.len() <= 80,
        Json::Array(_) | Json::Object(_) => false,
        _ => true,
    }
}

/// What it means to have no value there. Only changed files are recorded, so a file with no value
/// may well exist.
pub(crate) fn absence(difference: &Difference) -> &'static str {
    let is_file = |value: &Json| value.as_object().is_some();
    if difference.kind == DifferenceKind::Files && difference.values.values().any(is_file) {
        "untouched"
    } else {
        "absent"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(a: Json, b: Json) -> Vec<(String, bool)> {
        let mut difference = Difference::new(DifferenceKind::Type, "$");
        difference.groups = vec![vec!["a".into(), "b".into()], vec!["c".into()]];
        let values = [("a", a), ("b", b), ("c", Json::Null)];
        difference.values = values.map(|(id, value)| (id.to_owned(), value)).into();
        let all = holders(&difference).into_iter();
        all.map(|of| (of.ids.concat(), of.is_sample)).collect()
    }

    #[test]
    fn no_one_is_shown_with_anothers_value_unannounced() {
        let expected =
            |all: &[(&str, bool)]| Vec::from_iter(all.iter().map(|&(a, b)| (a.to_owned(), b)));
        let list = |item: i64| Json::Array(vec![item.into()]);
        assert_eq!(
            shown(1.into(), 1.into()),
            expected(&[("ab", false), ("c", false)])
        );
        assert_eq!(
            shown(1.into(), 2.into()),
            expected(&[("a", false), ("b", false), ("c", false)])
        );
        assert_eq!(
            shown(list(1), list(2)),
            expected(&[("ab", true), ("c", false)])
        );
    }
}
