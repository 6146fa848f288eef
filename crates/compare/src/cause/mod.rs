//! Groups a report's differences by cause.

mod accept;
mod signature;
mod title;

use std::collections::{BTreeSet, HashMap, HashSet};

use mcp_parity_model::{Cause, Difference, Harm, Json, ListedKind, Report, Verdict, counted};
use sha2::{Digest, Sha256};

use crate::phrase::{by_group, listed};
pub use accept::accept_causes;
use signature::group_values;
pub use signature::{Relation, Signature};

/// A cause's id, from what sets it apart.
pub fn fingerprint(key: &str) -> String {
    let hash = Sha256::digest(key);
    hash.iter()
        .take(4)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Gives each failing difference that has no cause yet its cause, and sorts them, worst first.
pub fn add_causes(report: &mut Report) {
    let known = HashSet::from_iter(report.causes.iter().map(|cause| cause.id.clone()));
    let mut found = Found::default();
    let of_cases = found.group_cases(report, &known);
    for ((case, index), id) in of_cases {
        report.comparisons[case].differences[index].cause = Some(id);
    }
    found.group_listings(&mut report.surface, &report.implementations);
    report.causes.extend(found.causes);
    report.causes.sort_by_key(|cause| cause.harm);
}

#[derive(Default)]
struct Found {
    causes: Vec<Cause>,
    /// The position of the cause that each key has joined.
    by_key: HashMap<String, usize>,
}

impl Found {
    /// The cause that has had the `key`, or else the `unit`, or else a new one.
    fn join(
        &mut self,
        key: String,
        unit: Option<String>,
        first: &Difference,
        tell: impl FnOnce() -> (String, Harm),
    ) -> &mut Cause {
        let by_unit = unit.as_ref().and_then(|unit| self.by_key.get(unit));
        let known = self.by_key.get(&key).or(by_unit).copied();
        let position = known.unwrap_or(self.causes.len());
        if known.is_none() {
            let (title, harm) = tell();
            self.causes
                .push(Cause::new(fingerprint(&key), title, harm, first));
            self.by_key.extend(unit.map(|unit| (unit, position)));
        }
        self.by_key.insert(key, position);
        &mut self.causes[position]
    }

    /// Differences are one cause if they are the same habit or the same change, or come in one step.
    fn group_cases(
        &mut self,
        report: &Report,
        known: &HashSet<String>,
    ) -> Vec<((usize, usize), String)> {
        let (mut ids, mut counted) = (Vec::new(), HashSet::new());
        let failing = report
            .cases()
            .enumerate()
            .filter(|(_, (case, _))| case.verdict.fails());
        for (position, (case, results)) in failing {
            let seen = Vec::from_iter(
                results
                    .iter()
                    .filter_map(|one| one.observations.load().ok()),
            );
            for (index, difference) in case.differences.iter().enumerate() {
                if !difference.fails()
                    || difference
                        .cause
                        .as_ref()
                        .is_some_and(|id| known.contains(id))
                {
                    continue;
                }
                let answers =
                    Vec::from_iter(seen.iter().filter_map(|side| side.get(difference.step?)));
                let tool = answers
                    .iter()
                    .find_map(|one| one.tool())
                    .unwrap_or(&case.tool_name);
                let signature = Signature::of(difference, &answers);
                let harm = signature.harm(answers.iter().copied());
                let is_unstable = case.verdict == Verdict::Unstable;
                let (key, unit) = match signature.relation.is_habit() && !is_unstable {
                    true => (format!("{signature:?}"), None),
                    false => (
                        same_change(difference),
                        Some(format!(
                            "{position} {:?} {:?}",
                            difference.step, difference.groups
                        )),
                    ),
                };
                let cause = self.join(key, unit, difference, || match is_unstable {
                    true => (
                        format!("The answers of `{tool}` change from one pass to the next"),
                        harm,
                    ),
                    false => (signature.title(tool, &report.implementations), harm),
                });
                cause.harm = cause.harm.min(harm);
                add_new(&mut cause.tools, tool);
                if counted.insert((cause.id.clone(), case.case_id.as_str(), None)) {
                    cause.cases.push(case.case_id.clone());
                }
                let call = Some((position, difference.step));
                cause.calls += usize::from(counted.insert((cause.id.clone(), "", call)));
                ids.push(((position, index), cause.id.clone()));
            }
        }
        ids
    }

    fn group_listings(&mut self, surface: &mut [Difference], order: &[String]) {
        let first = self.causes.len();
        for difference in surface.iter_mut().filter(|one| one.fails()) {
            let tool = difference.tool_name.clone().unwrap_or_default();
            let (key, unit, title) = listing(difference, &tool, order);
            let cause = self.join(key, unit, difference, || (title, Harm::Listing));
            add_new(&mut cause.tools, &tool);
            difference.cause = Some(cause.id.clone());
        }
        for cause in &mut self.causes[first..] {
            let subject = match cause.tools.as_slice() {
                [only] => format!("`{only}`"),
                tools
                    if tools
                        .iter()
                        .all(|name| ListedKind::of_title(name) == ListedKind::Tool) =>
                {
                    counted(tools.len(), "tool")
                }
                tools => counted(tools.len(), "item"),
            };
            cause.title = cause.title.replacen("{}", &subject, 1);
        }
    }
}

/// The key and unit of a difference between lists, and a title with `{}` for what is listed.
fn listing(
    difference: &Difference,
    tool: &str,
    order: &[String],
) -> (String, Option<String>, String) {
    let (path, groups) = (difference.path.as_str(), &difference.groups);
    let values = group_values(difference);
    let mut named = groups.clone();
    named.sort_by_key(|ids| order.iter().position(|id| ids.contains(id)));
    let names = named
        .iter()
        .map(|ids| listed(&Vec::from_iter(ids.iter().map(String::as_str))));
    let between = Vec::from_iter(names).join(" and ");
    let allows_null =
        |value: &Option<&Json>| value.is_some_and(|types| types.strings().contains(&"null"));
    if path == "$" {
        let told = by_group(difference, |value| {
            value.and_then(Json::as_str).unwrap_or("absent").to_owned()
        });
        (
            format!("{groups:?} {values:?}"),
            None,
            format!("Only some servers have {{}}: {told}"),
        )
    } else if path.starts_with("$._meta") {
        (
            format!("_meta {groups:?}"),
            None,
            format!("The `_meta` of {{}} differs between {between}"),
        )
    } else if path.starts_with("$.annotations") {
        (
            format!("annotations {groups:?}"),
            None,
            format!("The annotations of {{}} differ between {between}"),
        )
    } else if path.ends_with(".type")
        && values.iter().any(allows_null)
        && !values.iter().all(allows_null)
    {
        let word = |value: Option<&Json>| {
            if allows_null(&value) {
                "allowed"
            } else {
                "refused"
            }
            .to_owned()
        };
        let told = by_group(difference, word);
        (
            format!("null {told}"),
            None,
            format!("In the schemas of {{}}, null is {told}"),
        )
    } else {
        let title = match difference.about {
            Some(ListedKind::Capabilities) => format!("The capabilities differ between {between}"),
            _ => format!("The definition of {{}} differs between {between}"),
        };
        (
            same_change(difference),
            Some(format!("{tool} {groups:?}")),
            title,
        )
    }
}

/// Equal where the same groups differ at the same place, by the same values or the same lines.
fn same_change(difference: &Difference) -> String {
    let values = group_values(difference);
    let texts = values
        .iter()
        .map(|value| Some(BTreeSet::from_iter((*value)?.as_str()?.split('\n'))));
    let change = match texts.collect::<Option<Vec<_>>>() {
        Some(texts) if texts.iter().any(|lines| *lines != texts[0]) => {
            let changes = texts
                .windows(2)
                .map(|two| (&two[0] - &two[1], &two[1] - &two[0]));
            format!("{:?}", Vec::from_iter(changes))
        }
        _ => String::from_iter(
            values
                .iter()
                .map(|value| value.map_or("-".to_owned(), Json::to_string) + " "),
        ),
    };
    let Difference {
        kind,
        path,
        groups,
        message,
        ..
    } = difference;
    format!("{kind} {path} {groups:?} {change} {message:?}")
}

fn add_new(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}
