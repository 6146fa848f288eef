//! Classes each split that the walk finds, applies `accept`, and keeps a bounded list.

use std::collections::BTreeSet;

use mcp_parity_model::{Accept, ChangeKind, CompareSettings, Difference, DifferenceKind, Json};

use crate::partition::{Rifts, SideValue, named, partition_by};
use crate::path::Path;
use crate::settings::{Excuse, Rules, pin};
use crate::tool::{self, Listed, Undescribed};
use crate::tree::{Node, Shape, Tone};
use crate::volatile::Changing;
use crate::walk::IdsSeen;

/// Members of a structured error that hold prose, even if it is one word.
const PROSE_KEYS: &str = "cause description detail details help hint message msg reason result \
    stack suggestion text title trace traceback";

/// Each has its own limit, so that no number of harmless differences hides one that fails.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DifferenceClass {
    Failing,
    Accepted,
    Cosmetic,
}

impl DifferenceClass {
    fn limit(self) -> usize {
        match self {
            Self::Failing => 200,
            Self::Accepted | Self::Cosmetic => 50,
        }
    }
}

#[derive(Default)]
struct DifferenceCount {
    listed: usize,
    /// The position of the last one listed.
    last: usize,
    overflowed: bool,
}

/// What is being compared.
#[derive(Clone, Copy)]
pub(crate) enum Compared<'a> {
    Step { case_id: &'a str, step: usize },
    Tool(&'a str, &'a [Listed<'a>]),
}

/// The differences in one step or one tool.
pub(crate) struct DifferenceList<'a> {
    pub(crate) rules: &'a Rules<'a>,
    pub(crate) ids: &'a [&'a str],
    pub(crate) ids_seen: IdsSeen,
    /// Set while comparing what may follow from a made-up reply. A difference is then only a note,
    /// unless some side has one of these values.
    pub(crate) doubt: Option<Vec<Json>>,
    subject: Compared<'a>,
    tallies: [DifferenceCount; 3],
    undescribed: Undescribed,
    findings: Findings,
}

pub(crate) struct Findings {
    pub(crate) differences: Vec<Difference>,
    pub(crate) used_accepts: BTreeSet<usize>,
    pub(crate) rifts: Rifts,
    /// What would leave out the values that only further passes show to be volatile.
    pub(crate) suggested: CompareSettings,
}

impl<'a> DifferenceList<'a> {
    pub(crate) fn new(subject: Compared<'a>, ids: &'a [&'a str], rules: &'a Rules<'a>) -> Self {
        Self {
            rules,
            ids,
            subject,
            ids_seen: IdsSeen::default(),
            doubt: None,
            tallies: Default::default(),
            undescribed: Undescribed::default(),
            findings: Findings {
                differences: Vec::new(),
                used_accepts: BTreeSet::new(),
                rifts: Rifts::new(ids.len()),
                suggested: CompareSettings::default(),
            },
        }
    }

    pub(crate) fn finish(mut self) -> Findings {
        for tally in self.tallies.iter().filter(|tally| tally.overflowed) {
            let message = &mut self.findings.differences[tally.last].message;
            let more = "more differences follow, which are not listed";
            *message = Some(match message.take() {
                Some(told) => format!("{told}; {more}"),
                None => more.to_owned(),
            });
        }
        if let Compared::Tool(name, _) = self.subject {
            let undescribed = self.undescribed.difference(name, self.ids);
            self.findings.differences.extend(undescribed);
        }
        self.findings
    }

    /// Whether nothing that could still be found among `cells` would change the outcome.
    pub(crate) fn has_enough_of(&self, cells: &[SideValue]) -> bool {
        let Findings {
            used_accepts,
            rifts,
            ..
        } = &self.findings;
        let apart =
            |a: &SideValue, b: &SideValue| a.side == b.side || rifts.separates(a.side, b.side);
        self.tallies[DifferenceClass::Failing as usize].overflowed
            && (self.rules.entries.iter()).all(|entry| used_accepts.contains(&entry.index))
            && cells.iter().all(|a| cells.iter().all(|b| apart(a, b)))
    }

    /// Whether a cosmetic difference among `cells` is still worth working out.
    pub(crate) fn wants_cosmetic_at(&self, cells: &[SideValue]) -> bool {
        !self.tallies[DifferenceClass::Cosmetic as usize].overflowed
            || cells.iter().any(|cell| cell.scope.exact)
    }

    /// Records a difference, if there is more than one group.
    pub(crate) fn split(&mut self, kind: DifferenceKind, path: &Path, groups: &[Vec<SideValue>]) {
        self.split_telling(kind, path, groups, |_| None);
    }

    pub(crate) fn split_telling(
        &mut self,
        kind: DifferenceKind,
        path: &Path,
        groups: &[Vec<SideValue>],
        message: impl FnOnce(&Difference) -> Option<String>,
    ) {
        self.split_adding(kind, path, groups, |found| found.message = message(found));
    }

    /// `add` fills in what is worked out only for a difference that is listed.
    pub(crate) fn split_adding(
        &mut self,
        kind: DifferenceKind,
        path: &Path,
        groups: &[Vec<SideValue>],
        add: impl FnOnce(&mut Difference),
    ) {
        if groups.len() < 2 {
            return;
        }
        let kind = classed(kind, path, groups);
        if matches!(
            (self.subject, kind),
            (Compared::Tool(..), DifferenceKind::Wording)
        ) && self.undescribed.count(path, groups)
        {
            return;
        }
        if kind == DifferenceKind::Volatile {
            self.suggest_settings(path, groups);
        }
        let is_spared = |spared: &Vec<Json>| {
            groups
                .iter()
                .flatten()
                .any(|cell| spared.contains(cell.raw))
        };
        let is_note =
            !kind.is_cosmetic() && self.doubt.as_ref().is_some_and(|spared| !is_spared(spared));
        let cosmetic = kind.is_cosmetic() || is_note || self.rules.comparer.allows(kind);
        let change = (!cosmetic)
            .then(|| self.change(kind, path, groups))
            .flatten();
        let cosmetic = cosmetic || change == Some(ChangeKind::Added);
        let ruling = (!cosmetic).then(|| self.rule_on(kind, groups));
        let standing = match &ruling {
            None => DifferenceClass::Cosmetic,
            Some(ruling) if ruling.unexcused.is_empty() => DifferenceClass::Accepted,
            Some(_) => DifferenceClass::Failing,
        };
        let parts_others = !cosmetic && self.findings.rifts.add(groups);
        let tally = &mut self.tallies[standing as usize];
        if tally.listed >= standing.limit() && !parts_others {
            tally.overflowed = true;
            return;
        }

        let mut difference = self.difference(kind, path, groups);
        if self.is_told(&difference) {
            return;
        }
        (difference.cosmetic, difference.change) = (cosmetic, change);
        if let Some(ruling) = ruling {
            difference.accepted = (standing == DifferenceClass::Accepted).then(|| ruling.reasons());
            difference.suggested_accept = self.suggest(&difference, &ruling);
        }
        if let Compared::Tool(_, lists) = self.subject {
            tool::drop_defaults(path, &mut difference, lists);
        }
        match kind {
            DifferenceKind::Schema => difference.message = Some(tool::describe(path, &difference)),
            _ => add(&mut difference),
        }
        if is_note {
            let told = difference.message.take().map(|told| format!(": {told}"));
            difference.message = Some(format!(
                "only a note, since the API's reply was made up{}",
                told.unwrap_or_default()
            ));
        }
        let tally = &mut self.tallies[standing as usize];
        tally.listed += 1;
        tally.last = self.findings.differences.len();
        self.findings.differences.push(difference);
    }

    /// None unless one of two sides is an earlier version of the other.
    fn change(
        &self,
        kind: DifferenceKind,
        path: &Path,
        groups: &[Vec<SideValue>],
    ) -> Option<ChangeKind> {
        let id = self.rules.comparer.old.as_deref()?;
        let mut cells = groups.iter().flatten();
        let old = cells.clone().find(|cell| self.ids[cell.side] == id)?;
        let new = cells.find(|cell| self.ids[cell.side] != id)?;
        Some(crate::change::kind_of(self.subject, kind, path, *old, *new))
    }

    fn suggest_settings(&mut self, path: &Path, groups: &[Vec<SideValue>]) {
        let cells = groups.iter().flatten().filter(|cell| {
            cell.scope.tone != Tone::Wording
                && (cell.scope.tone != Tone::Refusal || is_error_data(path, groups))
        });
        for changing in cells.filter_map(|cell| cell.node.changing.as_ref()) {
            match changing.is_whole {
                true => {
                    let (ignore, path) = (&mut self.findings.suggested.ignore, path.to_string());
                    if !ignore.contains(&path.replacen("$.structuredContent", "$.json", 1)) {
                        add_new(ignore, &path);
                    }
                }
                false => self.suggest_masks(changing),
            }
        }
    }

    pub(crate) fn suggest_masks(&mut self, changing: &Changing) {
        for mask in &changing.masks {
            add_new(&mut self.findings.suggested.mask, mask);
        }
    }

    fn difference(
        &self,
        kind: DifferenceKind,
        path: &Path,
        groups: &[Vec<SideValue>],
    ) -> Difference {
        let mut difference = Difference::new(kind, path.to_string());
        let value = |cell: &SideValue| Some((self.ids[cell.side].to_owned(), cell.to_json()?));
        difference.values = groups.iter().flatten().filter_map(value).collect();
        let sides = |group: &Vec<SideValue>| group.iter().map(|cell| cell.side).collect();
        difference.groups = named(groups.iter().map(sides).collect(), self.ids);
        match self.subject {
            Compared::Step { step, .. } => difference.step = Some(step),
            Compared::Tool(name, _) => difference.tool_name = Some(name.to_owned()),
        }
        difference
    }

    /// Whether it is in `structuredContent`, and the text has shown the very same.
    fn is_told(&self, new: &Difference) -> bool {
        let inside = new.path.strip_prefix("$.structuredContent");
        inside.is_some_and(|inside| {
            self.findings.differences.iter().any(|old| {
                old.path.strip_prefix("$.json") == Some(inside)
                    && (old.kind, &old.groups, &old.values) == (new.kind, &new.groups, &new.values)
            })
        })
    }

    /// Sets aside the servers that entries name, and sees who still differs from most of the rest.
    fn rule_on<'c>(
        &mut self,
        kind: DifferenceKind,
        groups: &[Vec<SideValue<'c>>],
    ) -> Ruling<'a, 'c> {
        let mut excuses = Excuse::find(self.rules, self.ids, kind, groups);
        let stays = |cell: &&SideValue| excuses.iter().all(|excuse| excuse.side != cell.side);
        let standing = |group: &&Vec<SideValue>| {
            let sides = group.iter().filter(stays).map(|cell| cell.side);
            (sides.clone().count(), std::cmp::Reverse(sides.min()))
        };
        let most = groups.iter().max_by_key(standing);
        let most = most.filter(|group| standing(group).0 > 0);
        let is_largest =
            |group: &&Vec<SideValue>| most.is_some_and(|m| standing(&m).0 == standing(group).0);
        let is_tied = groups.iter().filter(is_largest).count() > 1;
        let with_most = |side| most.is_some_and(|group| group.iter().any(|c| c.side == side));
        let majority = most.and_then(|group| group.iter().find(stays)).copied();
        let rest = groups.iter().flatten().filter(stays);
        let mut unexcused: Vec<_> = rest
            .clone()
            .filter(|c| !with_most(c.side))
            .copied()
            .collect();
        if !excuses.is_empty() && self.are_near(rest) {
            unexcused.clear();
        } else if !is_tied {
            excuses.retain(|excuse| !with_most(excuse.side));
        }
        let used = excuses.iter().map(|excuse| excuse.entry.index);
        self.findings.used_accepts.extend(used);
        Ruling {
            excuses,
            unexcused,
            majority,
        }
    }

    /// Numbers are grouped from the smallest, so with that one set aside two groups may be one.
    fn are_near<'c: 'r, 'r>(&self, rest: impl Iterator<Item = &'r SideValue<'c>> + Clone) -> bool {
        let Some(tolerance) = self.rules.comparer.tolerance else {
            return false;
        };
        let near = |a: &SideValue, b: &SideValue| {
            let numbers = a.number().zip(b.number()).filter(|_| !a.scope.exact);
            numbers.is_some_and(|(a, b)| a.is_within(b, tolerance))
        };
        rest.clone().all(|a| rest.clone().all(|b| near(a, b)))
    }

    /// Entries that hold only while both the odd servers and the others keep their values.
    fn suggest(&self, difference: &Difference, ruling: &Ruling) -> Vec<Accept> {
        let mut unexcused = ruling.unexcused.clone();
        unexcused.sort_by_key(|cell| cell.side);
        let entry = |alike: Vec<SideValue>| {
            let mut entry = Accept::default();
            match self.subject {
                Compared::Step { case_id, .. } => entry.case = Some(case_id.to_owned()),
                Compared::Tool(name, _) => entry.tool = Some(name.to_owned()),
            }
            entry.kind = Some(difference.kind);
            entry.path = Some(difference.path.clone());
            entry.value = Some(pin(&alike[0]));
            entry.others = ruling.majority.as_deref().map(pin);
            entry.implementations = alike.iter().map(|c| self.ids[c.side].to_owned()).collect();
            entry
        };
        let alike = partition_by(&unexcused, |cell| pin(cell));
        alike.into_iter().map(entry).collect()
    }
}

fn add_new(list: &mut Vec<String>, item: &String) {
    if list.len() < DifferenceClass::Failing.limit() && !list.contains(item) {
        list.push(item.clone());
    }
}

struct Ruling<'a, 'c> {
    /// Those that set aside a server which really differed.
    excuses: Vec<Excuse<'a>>,
    unexcused: Vec<SideValue<'c>>,
    /// One of the largest group of those that were not set aside.
    majority: Option<SideValue<'c>>,
}

impl Ruling<'_, '_> {
    fn reasons(&self) -> String {
        let mut reasons = Vec::new();
        for excuse in &self.excuses {
            let reason = excuse.entry.accept.reason.as_str();
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        reasons.join("; ")
    }
}

/// The kind that a difference has where it was found.
fn classed(found: DifferenceKind, path: &Path, groups: &[Vec<SideValue>]) -> DifferenceKind {
    let present = || groups.iter().flatten().filter(|cell| !cell.is_absent());
    let exact = present().any(|cell| cell.scope.exact);
    let all_in = |tone| present().all(|cell| cell.scope.tone == tone);
    let is_of_data = matches!(
        found,
        DifferenceKind::Value | DifferenceKind::Type | DifferenceKind::Missing
    );
    if (found.is_cosmetic() && !exact)
        || (is_of_data && all_in(Tone::Refusal) && is_error_data(path, groups))
    {
        found
    } else if (all_in(Tone::Wording) || all_in(Tone::Refusal)) && !exact {
        DifferenceKind::Wording
    } else if all_in(Tone::Files) {
        DifferenceKind::Files
    } else if all_in(Tone::Request) {
        DifferenceKind::Request
    } else if all_in(Tone::Schema) {
        DifferenceKind::Schema
    } else if found.is_cosmetic() {
        DifferenceKind::Value
    } else {
        found
    }
}

/// Whether the place is a member of a structured error that every side has, and is no prose.
fn is_error_data(path: &Path, groups: &[Vec<SideValue>]) -> bool {
    fn is_data(node: &Node) -> bool {
        match &node.shape {
            Shape::Absent => false,
            Shape::Text(text) => !text.text.contains(char::is_whitespace),
            // Lists of objects are each validator's own account of what is wrong.
            Shape::Array(items, _) => items
                .iter()
                .all(|item| item.members().is_empty() && is_data(item)),
            _ => true,
        }
    }
    let keys = path.keys();
    let inside = match keys.as_slice() {
        ["json" | "structuredContent", inside @ ..]
        | ["error", "data", inside @ ..]
        | ["content", "json", inside @ ..] => inside,
        _ => &[],
    };
    let is_prose = |key: &&str| {
        PROSE_KEYS
            .split(' ')
            .any(|one| key.eq_ignore_ascii_case(one))
    };
    inside.last().is_some_and(|key| !is_prose(key))
        && groups.iter().flatten().all(|cell| is_data(cell))
}
