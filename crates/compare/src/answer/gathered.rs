//! What steps gathered besides their replies: progress, logs, a server's questions and the like.

use std::borrow::Cow;
use std::rc::Rc;

use mcp_parity_model::{Gathered, Json, Observation};

use super::AnswerTree;
use crate::ledger::DifferenceList;
use crate::partition::cells;
use crate::path::Path;
use crate::tool::schema_view;
use crate::tree::{Inherited, Node, Role};
use crate::walk::walk;

pub(super) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    let rules = ledger.rules;
    for part in Gathered::ALL
        .iter()
        .filter(|part| **part != Gathered::Requests)
    {
        let values: Vec<_> = answers
            .iter()
            .map(|a| comparable(a.observation, *part))
            .collect();
        if values.iter().all(Option::is_none) {
            continue;
        }
        let role = match part {
            Gathered::Asked => Role::Asked,
            _ => Role::Data,
        };
        let trees = answers.iter().zip(&values).filter_map(|(answer, value)| {
            let shown = value.as_deref().unwrap_or(&Json::Null);
            let marks = rules.select_as(part.key(), &mut rules.document(shown));
            let others: Vec<_> = answer
                .other_passes()
                .filter_map(|pass| comparable(pass, *part))
                .collect();
            let mut builder = answer.builder(rules);
            answer.teach(&mut builder, shown, others.iter().map(AsRef::as_ref));
            let tree = match value {
                Some(value) => builder.node(value, role, &marks, root)?,
                None => Node::absent(&builder.enter(shown, &marks, root)?),
            };
            Some((answer.side, tree))
        });
        let trees: Vec<_> = trees.collect();
        walk(ledger, &Path::top(part.key()), &cells(&trees));
    }
}

/// The form of an elicitation is compared by meaning, as a tool's schema is.
fn comparable(observation: &Observation, part: Gathered) -> Option<Cow<'_, Json>> {
    let mut value = Cow::Borrowed(observation.gathered.get(&part)?);
    if part == Gathered::Asked
        && let Some(kinds) = value.to_mut().as_object_mut()
        && let Some(Json::Array(questions)) = kinds.get_mut("elicitation")
    {
        let questions = questions.iter_mut().filter_map(Json::as_object_mut);
        for schema in questions.filter_map(|params| params.get_mut("requestedSchema")) {
            *schema = schema_view(schema);
        }
    }
    Some(value)
}
