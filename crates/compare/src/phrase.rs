//! Pieces of the sentences that tell a difference.

use mcp_parity_model::{Difference, Json};

use crate::partition::partition_by;

const LONGEST_QUOTE: usize = 240;

/// "required in go, optional elsewhere", from what `phrase` says of each group's value.
pub(crate) fn by_group(
    difference: &Difference,
    phrase: impl Fn(Option<&Json>) -> String,
) -> String {
    let said = |group: &[&str]| phrase(difference.values.get(group[0]));
    let with_ids = |group: &Vec<&str>| format!("{} in {}", said(group), listed(group));
    // The members of a group are alike in one respect, and may still have different values.
    let groups = difference.groups.iter().flat_map(|group| {
        let ids: Vec<_> = group.iter().map(String::as_str).collect();
        partition_by(&ids, |id| said(&[id]))
    });
    let parts: Vec<_> = match Vec::from_iter(groups).as_slice() {
        [most, rest @ ..] if rest.iter().all(|group| group.len() < most.len()) => {
            let elsewhere = format!("{} elsewhere", said(most));
            rest.iter().map(with_ids).chain([elsewhere]).collect()
        }
        groups => groups.iter().map(with_ids).collect(),
    };
    let has_commas = parts.iter().any(|part| part.contains(", so "));
    parts.join(if has_commas { "; " } else { ", " })
}

pub(crate) fn listed(ids: &[&str]) -> String {
    match ids {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => ids.concat(),
    }
}

/// The start of a long text. It ends between words, since half a secret could not be recognised
/// and removed later.
pub(crate) fn quote(text: &str) -> String {
    let Some((limit, _)) = text.char_indices().nth(LONGEST_QUOTE) else {
        return text.to_owned();
    };
    let end = text[..limit].rfind([' ', '"']).unwrap_or(0);
    format!("{}…", &text[..end])
}
