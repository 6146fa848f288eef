//! The results of the sides that ended alike.

use std::borrow::Cow;
use std::ptr;
use std::rc::Rc;

use mcp_parity_model::mcp::SERVER_INFO;
use mcp_parity_model::{Json, Observation};

use super::AnswerTree;
use super::content::{Content, STRUCTURED};
use super::wrapper::{self, Structured};
use crate::ledger::DifferenceList;
use crate::partition::cells;
use crate::path::Path;
use crate::revisions::Revisions;
use crate::tool;
use crate::tree::{Builder, Inherited, Node, Role};
use crate::volatile::lined_up;
use crate::walk::walk;

pub(super) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    if answers.len() < 2 {
        return;
    }
    let rules = ledger.rules;
    let results: Vec<_> = answers
        .iter()
        .map(|a| comparable(a.observation, a.side, rules.revisions))
        .collect();
    let contents: Vec<_> = results
        .iter()
        .map(|result| Content::new(result, rules.comparer))
        .collect();
    let each_has_one_text = contents.iter().all(|content| content.sole().is_some());
    let role = match answers[0].observation.method.ends_with("/list") {
        true => Role::Listing,
        false => Role::Result,
    };

    let (mut trees, mut structured) = (Vec::new(), Vec::new());
    for (answer, content) in answers.iter().zip(&contents) {
        let marks = content.marks(rules);
        let mut builder = answer.builder(rules);
        let blocks = content.blocks.iter();
        builder.parsed = blocks
            .filter_map(|block| Some((ptr::from_ref(block.text), block.parsed.as_ref()?)))
            .collect();
        let verbatim = answer
            .observation
            .verbatim
            .iter()
            .filter_map(|at| content.blocks.get(*at));
        builder.verbatim = verbatim.map(|block| ptr::from_ref(block.text)).collect();
        let sole = content.sole().filter(|_| each_has_one_text);
        builder.sole = sole.map(|block| block.text);

        teach(answer, &mut builder, content);

        let tree = builder.node(content.result, role, &marks, root);
        let tree = tree.filter(|_| answer.observation.result.is_some());
        trees.push((answer.side, tree.unwrap_or_else(|| Node::absent(root))));
        let is_exempt = content.result.get(STRUCTURED).is_none()
            && rules.revisions.exempts(answer.side, role, STRUCTURED);
        if role == Role::Result && !is_exempt {
            structured.push(Structured::new(
                answer.side,
                content,
                &builder,
                &marks,
                root,
            ));
        }
    }
    walk(ledger, &Path::Root, &cells(&trees));
    wrapper::compare(ledger, &structured);
}

fn teach(answer: &AnswerTree, builder: &mut Builder, own: &Content) {
    let rules = builder.rules;
    let results = answer.other_passes();
    let results: Vec<_> = results
        .map(|pass| comparable(pass, answer.side, rules.revisions))
        .collect();
    answer.teach(builder, own.result, results.iter().map(AsRef::as_ref));
    let contents = results
        .iter()
        .map(|result| Content::new(result, rules.comparer));
    let contents: Vec<_> = contents.collect();
    // As one array, so that blocks which only moved are not taken for blocks that changed.
    let passes: Vec<Vec<_>> = ([own].into_iter().chain(&contents))
        .map(|content| {
            content
                .blocks
                .iter()
                .filter_map(|b| b.parsed.as_ref())
                .collect()
        })
        .collect();
    for row in lined_up(&passes, ToString::to_string).unwrap_or_default() {
        answer.teach(builder, row[0], row[1..].iter().map(|parsed| **parsed));
    }
}

/// The result without the server's own name, and with any tool definitions in it normalised.
fn comparable<'a>(
    observation: &'a Observation,
    side: usize,
    revisions: &Revisions,
) -> Cow<'a, Json> {
    let Some(result) = &observation.result else {
        return Cow::Owned(Json::Null);
    };
    let mut result = Cow::Borrowed(result);
    if result
        .get("_meta")
        .is_some_and(|meta| meta.get(SERVER_INFO).is_some())
    {
        remove_server_info(result.to_mut());
    }
    if observation.method == "tools/list"
        && let Some(members) = result.to_mut().as_object_mut()
        && let Some(Json::Array(tools)) = members.get_mut("tools")
    {
        tools
            .iter_mut()
            .for_each(|tool| *tool = tool::view(tool, side, revisions));
    }
    result
}

pub(crate) fn remove_server_info(result: &mut Json) {
    if let Some(members) = result.as_object_mut()
        && let Some(meta) = members.get_mut("_meta").and_then(Json::as_object_mut)
        && meta.shift_remove(SERVER_INFO).is_some()
        && meta.is_empty()
    {
        members.shift_remove("_meta");
    }
}
