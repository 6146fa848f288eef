//! How a step ended, and why.

use std::rc::Rc;

use mcp_parity_model::{DifferenceKind, Json, Observation, Outcome};

use super::meaning::Meaning;
use super::{AnswerTree, result};
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, cells, partition_by, partition_strictly};
use crate::path::Path;
use crate::phrase::quote;
use crate::settings::{Marks, Rules};
use crate::tree::{Inherited, Node, Role, Tone};
use crate::walk::walk;

const ERROR: Path = Path::top("error");

pub(super) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    let endings = partition_by(answers, |answer| {
        let outcome = answer.observation.outcome;
        (!outcome.is_refusal()).then_some(outcome)
    });
    let label = |answer: &AnswerTree| Some((Some(label(answer.observation)), root.clone()));
    split(
        ledger,
        DifferenceKind::Outcome,
        &Path::Root,
        &endings,
        label,
    );
    for answers in endings.iter().filter(|group| group.len() > 1) {
        let outcome = answers[0].observation.outcome;
        if outcome == Outcome::Success {
            result::compare(ledger, answers, root);
        } else if outcome.is_refusal() {
            let channels = partition_by(answers, |answer| answer.observation.outcome);
            split(
                ledger,
                DifferenceKind::Channel,
                &Path::Root,
                &channels,
                label,
            );
            compare_refusals(ledger, answers, root);
        }
    }
}

fn label(observation: &Observation) -> Json {
    let code = code(observation).filter(|_| observation.outcome == Outcome::RpcError);
    match code.and_then(Json::as_i64) {
        Some(code) => format!("{} {code}", observation.outcome).into(),
        None => observation.outcome.to_string().into(),
    }
}

fn code(observation: &Observation) -> Option<&Json> {
    observation.error.as_ref()?.get("code")
}

/// A refusal, with its cause and the marks on its `$.error`.
struct ClassifiedError<'a> {
    answer: AnswerTree<'a>,
    /// The name that `compare.errors` gives it, which goes before its meaning.
    named: Option<String>,
    meaning: Meaning,
    cause: Json,
    marks: Marks,
}

impl<'a> ClassifiedError<'a> {
    fn new(answer: AnswerTree<'a>, rules: &Rules) -> Self {
        let text = answer.observation.error_text().unwrap_or_default();
        let named = rules.comparer.cause(&text).map(str::to_owned);
        let meaning = Meaning::of(answer.observation);
        let cause = Json::from(named.as_deref().unwrap_or(meaning.name()));
        let error = answer.observation.error.as_ref().and_then(Json::as_object);
        let mut error = error.cloned().unwrap_or_default();
        error.insert("cause".to_owned(), cause.clone());
        error.entry("code".to_owned()).or_default();
        let marks = rules.select_as("error", &mut rules.document(&Json::Object(error)));
        Self {
            answer,
            named,
            meaning,
            cause,
            marks,
        }
    }

    fn part(&self, key: &str) -> Option<&Json> {
        match key {
            "cause" => Some(&self.cause),
            _ => code(self.answer.observation),
        }
    }

    /// None if that part of the error is ignored.
    fn scope_of(&self, key: &str, rules: &Rules, root: &Rc<Inherited>) -> Option<Rc<Inherited>> {
        let builder = self.answer.builder(rules);
        let error = self.answer.observation.error.as_ref();
        let error = builder.enter(error.unwrap_or(&Json::Null), &self.marks, root)?;
        builder.enter(&Json::Null, self.marks.key(key), &error)
    }
}

fn compare_refusals(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    let rules = ledger.rules;
    let refusals: Vec<_> = answers
        .iter()
        .map(|a| ClassifiedError::new(*a, rules))
        .collect();
    let all: Vec<_> = refusals.iter().collect();
    let (rpc_errors, tool_errors): (Vec<_>, Vec<_>) = refusals
        .iter()
        .partition(|refusal| refusal.answer.observation.outcome == Outcome::RpcError);

    let mut tell = |kind, key: &str, groups: &[Vec<&ClassifiedError>]| {
        split(ledger, kind, &ERROR.key(key), groups, |refusal| {
            let scope = refusal.scope_of(key, rules, root)?;
            Some((refusal.part(key).cloned(), scope))
        });
    };
    let codes = partition_by(&rpc_errors, |refusal| code(refusal.answer.observation));
    tell(DifferenceKind::Channel, "code", &codes);
    let causes = partition_strictly(&all, |a, b| {
        a.named == b.named && (a.named.is_some() || a.meaning.agrees_with(&b.meaning))
    });
    tell(DifferenceKind::Outcome, "cause", &causes);
    for alike in causes.iter().filter(|alike| alike[0].named.is_none()) {
        let near = partition_strictly(alike, |a, b| !a.meaning.is_near(&b.meaning));
        tell(DifferenceKind::Wording, "cause", &near);
    }

    let tool_errors: Vec<_> = tool_errors.iter().map(|refusal| refusal.answer).collect();
    result::compare(ledger, &tool_errors, &root.toned(Tone::Refusal));
    let errors = rpc_errors
        .iter()
        .filter_map(|ClassifiedError { answer, marks, .. }| {
            let error = answer.observation.error.as_ref()?;
            let mut builder = answer.builder(rules);
            let others = answer.other_passes().filter_map(|pass| pass.error.as_ref());
            answer.teach(&mut builder, error, others);
            let node = builder.node(error, Role::Error, marks, root)?;
            Some((answer.side, node))
        });
    walk(ledger, &ERROR, &cells(&errors.collect::<Vec<_>>()));
}

impl<'a> AsRef<AnswerTree<'a>> for AnswerTree<'a> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<'a> AsRef<AnswerTree<'a>> for ClassifiedError<'a> {
    fn as_ref(&self) -> &AnswerTree<'a> {
        &self.answer
    }
}

/// Records a split with what each server said. `show` gives a side's value and its scope, or
/// none where the place is ignored.
fn split<'a, T: AsRef<AnswerTree<'a>>>(
    ledger: &mut DifferenceList,
    kind: DifferenceKind,
    path: &Path,
    groups: &[Vec<T>],
    show: impl Fn(&T) -> Option<(Option<Json>, Rc<Inherited>)>,
) {
    let shown: Vec<_> = (groups.iter().enumerate())
        .flat_map(|(group, members)| members.iter().map(move |member| (group, member)))
        .filter_map(|(group, member)| Some((group, *member.as_ref(), show(member)?)))
        .collect();
    let nodes: Vec<_> = (shown.iter())
        .map(|(_, _, (value, scope))| match value {
            Some(value) => Node::whole(value, scope),
            None => Node::absent(scope),
        })
        .collect();
    let mut groups = vec![Vec::new(); groups.len()];
    for ((group, answer, _), node) in shown.iter().zip(&nodes) {
        let side = answer.side;
        groups[*group].push(SideValue { side, node });
    }
    groups.retain(|group| !group.is_empty());

    let ids = ledger.ids;
    ledger.split_telling(kind, path, &groups, |_| {
        let mut said: Vec<_> = (shown.iter())
            .filter_map(|(_, answer, _)| {
                let observation = answer.observation;
                let text = observation.error_text().or(observation.detail.clone())?;
                Some(format!("{}: {}", ids[answer.side], quote(&text)))
            })
            .collect();
        said.sort();
        (!said.is_empty()).then(|| said.join("; "))
    });
}
