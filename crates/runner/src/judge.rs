//! From observations and settings to verdicts, with no server.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use mcp_parity_compare::{
    Acceptor, Comparer, Listed, SettingsError, Side, added_member, added_to_list, compare_case,
    compare_tool,
};
use mcp_parity_model::{
    Accept, Addition, CaseResult, ChangeKind, CompareSettings, Comparison, Difference, Finding,
    ListedKind, Run, ServerRecord, Status, wildcard,
};

const MAX_ADDITIONS: usize = 200;

/// Compares results, and keeps track of the `accept` entries that it needed.
pub struct Judge {
    compare: CompareSettings,
    comparer: Arc<Comparer>,
    /// For the steps that add settings of their own, by those settings as JSON.
    narrower: HashMap<String, Arc<Comparer>>,
    /// The config's entries, then those of each spec.
    accept: Vec<Accept>,
    /// How many of them are the config's.
    configured: usize,
    for_cases: Acceptor,
    /// With every spec's entries, since a tool's definition belongs to no case.
    for_tools: Acceptor,
    for_specs: Vec<SpecEntries>,
    used: BTreeSet<usize>,
    /// The version that each server gives for itself, by its id.
    versions: HashMap<String, String>,
    /// What only the new version has, in all that has been compared.
    pub(crate) additions: Vec<Addition>,
}

/// The `accept` entries of one spec, which reach no other spec's cases.
struct SpecEntries {
    indices: Range<usize>,
    cases: HashSet<String>,
    /// The config's entries, then these.
    acceptor: Acceptor,
}

fn end(started: DateTime<Utc>, milliseconds: f64) -> DateTime<Utc> {
    started + TimeDelta::microseconds((milliseconds * 1000.0) as i64)
}

impl Judge {
    pub fn new(compare: &CompareSettings, accept: &[Accept]) -> Result<Self, SettingsError> {
        Ok(Self {
            compare: compare.clone(),
            comparer: Arc::new(Comparer::new(compare)?),
            narrower: HashMap::new(),
            accept: accept.to_vec(),
            configured: accept.len(),
            for_cases: Acceptor::new(accept)?,
            for_tools: Acceptor::new(accept)?,
            for_specs: Vec::new(),
            used: BTreeSet::new(),
            versions: HashMap::new(),
            additions: Vec::new(),
        })
    }

    pub(crate) fn note_version(&mut self, server: &ServerRecord) {
        let version = server
            .server_info
            .as_ref()
            .and_then(|info| info.str_at("version"));
        if let Some(version) =
            version.filter(|version| self.version_of(&server.id) != Some(version))
        {
            self.versions.insert(server.id.clone(), version.to_owned());
        }
    }

    pub(crate) fn version_of(&self, id: &str) -> Option<&str> {
        self.versions.get(id).map(String::as_str)
    }

    pub(crate) fn accept(&self) -> &[Accept] {
        &self.accept
    }

    /// Adds a spec's `own` entries, for the cases of these ids.
    pub(crate) fn add_accept<'a>(
        &mut self,
        cases: impl Iterator<Item = &'a String>,
        own: &[Accept],
    ) -> Result<(), SettingsError> {
        if !own.is_empty() {
            let all = [&*self.accept, own].concat();
            self.for_tools = Acceptor::new(&all)?;
            self.for_specs.push(SpecEntries {
                indices: self.accept.len()..all.len(),
                cases: cases.cloned().collect(),
                acceptor: Acceptor::new(&[&all[..self.configured], own].concat())?,
            });
            self.accept = all;
        }
        Ok(())
    }

    fn spec_entries(&self, case: &str) -> Option<&SpecEntries> {
        self.for_specs.iter().find(|own| own.cases.contains(case))
    }

    /// Whether the entry at this index is the config's, or that of the case's own spec.
    pub(crate) fn reaches(&self, index: usize, case: &str) -> bool {
        index < self.configured
            || self
                .spec_entries(case)
                .is_some_and(|own| own.indices.contains(&index))
    }

    /// Whether the entry at this index is a spec's, and not the config's.
    pub(crate) fn is_of_spec(&self, index: usize) -> bool {
        index >= self.configured
    }

    /// The indices of the entries that have excused something.
    pub(crate) fn used(&self) -> &BTreeSet<usize> {
        &self.used
    }

    pub(crate) fn note_used<'a>(&mut self, indices: impl Iterator<Item = &'a usize>) {
        self.used.extend(indices);
    }

    /// Fills in the verdict, groups and differences of `case`.
    ///
    /// Volatile values are found from the `repeats` of the results. Returns whether one more
    /// repeat on every side could still clear the case: true of any that diverges after one pass,
    /// and never after the fifth.
    ///
    /// Fails if the settings of a step do not compile, or spooled observations cannot be read.
    pub fn compare_case(
        &mut self,
        case: &mut Comparison,
        results: &[CaseResult],
    ) -> io::Result<bool> {
        let comparers = case
            .steps
            .iter()
            .map(|step| self.comparer_for(&step.compare));
        let comparers = comparers.collect::<io::Result<Vec<_>>>()?;
        let steps: Vec<_> = comparers.iter().map(Arc::as_ref).collect();
        let ran = results
            .iter()
            .filter(|result| result.status != Status::Skipped);
        let observed = ran.map(|result| {
            let repeats = result.repeats.iter().map(|pass| pass.observations.load());
            let repeats = repeats.collect::<io::Result<Vec<_>>>()?;
            Ok((result, result.observations.load()?, repeats))
        });
        let observed = observed.collect::<io::Result<Vec<_>>>()?;
        let sides = observed.iter().filter(|(_, seen, _)| !seen.is_empty()).map(
            |(result, seen, repeats)| {
                let ended = end(result.started, result.duration);
                let first = Side::new(&result.implementation, seen, result.started, ended)
                    .of_version(self.version_of(&result.implementation))
                    .since(Run::start_of(&result.run).unwrap_or(result.started));
                let repeats = result.repeats.iter().zip(repeats);
                repeats.fold(first.under(result.revision), |side, (pass, seen)| {
                    side.again(seen, pass.started, end(pass.started, pass.duration))
                })
            },
        );
        let sides: Vec<_> = sides.collect();
        let own = self.spec_entries(&case.case_id);
        let diff = compare_case(
            &case.case_id,
            &case.tool_name,
            &sides,
            &steps,
            own.map_or(&self.for_cases, |own| &own.acceptor),
        );
        let configured = self.configured;
        let skipped = own.map_or(0, |own| own.indices.start - configured);
        let in_all = |index| {
            if index < configured {
                index
            } else {
                index + skipped
            }
        };
        self.used.extend(diff.used_accepts.into_iter().map(in_all));
        (case.verdict, case.groups, case.differences) =
            (diff.verdict, diff.groups, diff.differences);
        case.suggested_compare = diff.suggested_compare;
        for difference in case
            .differences
            .iter()
            .filter(|one| one.change == Some(ChangeKind::Added))
        {
            let call = observed
                .first()
                .zip(difference.step)
                .and_then(|((_, seen, _), step)| seen.get(step));
            let tool = call.and_then(|call| call.tool()).unwrap_or(&case.tool_name);
            self.note_addition(added_member(difference, tool, call));
        }
        Ok(diff.wants_another_pass)
    }

    /// Compares the definitions of one tool, prompt or resource, under the settings that its spec adds.
    pub(crate) fn compare_listed(
        &mut self,
        about: ListedKind,
        name: &str,
        definitions: &[Listed<'_>],
        narrower: &CompareSettings,
    ) -> io::Result<Vec<Difference>> {
        let mut diff = compare_tool(
            name,
            definitions,
            &*self.comparer_for(narrower)?,
            &self.for_tools,
        );
        self.used.extend(diff.used_accepts);
        for difference in &mut diff.differences {
            difference.about = Some(about);
            let is_presence = difference.path == "$";
            for message in difference.message.iter_mut().filter(|_| is_presence) {
                *message = message.replacen("tool", about.noun(), 1);
            }
            if difference.change == Some(ChangeKind::Added) {
                self.note_addition(added_to_list(difference, about, name, definitions));
            }
        }
        Ok(diff.differences)
    }

    fn note_addition(&mut self, new: Addition) {
        let has_room = self.additions.len() < MAX_ADDITIONS;
        match self
            .additions
            .iter_mut()
            .find(|known| known.title == new.title)
        {
            Some(known) => {
                let tools = Vec::from_iter(
                    new.tools
                        .into_iter()
                        .filter(|tool| !known.tools.contains(tool)),
                );
                known.tools.extend(tools);
                known.example = known.example.take().or(new.example);
            }
            None => self.additions.extend(has_room.then_some(new)),
        }
    }

    /// Marks `finding` as accepted if an entry excuses it.
    pub fn excuse(&mut self, finding: &mut Finding) {
        for (index, entry) in self.accept.iter().enumerate() {
            let (names, case) = (&entry.implementations, finding.case_id.as_deref());
            let excuses = entry
                .rule
                .as_ref()
                .is_some_and(|rule| wildcard(rule, &finding.rule))
                && (names.is_empty() || names.contains(&finding.implementation))
                && entry.applies_under(finding.revision)
                && case.is_none_or(|case| self.reaches(index, case))
                && entry.covers(case, finding.tool_name.as_deref());
            if excuses {
                self.used.insert(index);
                finding.accepted.get_or_insert_with(|| entry.reason.clone());
            }
        }
    }

    fn comparer_for(&mut self, narrower: &CompareSettings) -> io::Result<Arc<Comparer>> {
        if narrower.is_empty() {
            return Ok(Arc::clone(&self.comparer));
        }
        let key = serde_json::to_string(narrower)?;
        if let Some(known) = self.narrower.get(&key) {
            return Ok(Arc::clone(known));
        }
        let comparer = Comparer::new(&self.compare.merged(narrower)).map_err(io::Error::other)?;
        Ok(Arc::clone(
            self.narrower.entry(key).or_insert(Arc::new(comparer)),
        ))
    }
}
