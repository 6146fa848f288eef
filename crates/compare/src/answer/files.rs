//! The files that a step left behind.

use std::collections::BTreeMap;
use std::rc::Rc;

use mcp_parity_model::{DifferenceKind, FileKind, FileState, Json, Observation};

use super::AnswerTree;
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition, partition_by};
use crate::path::Path;
use crate::phrase::by_group;
use crate::settings::Comparer;
use crate::tree::{Inherited, Member, Node, Role};
use crate::walk::{compare_names, walk};

const FILES: Path = Path::top("files");

pub(super) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    let rules = ledger.rules;
    let views: Vec<_> = answers
        .iter()
        .map(|a| view(a.observation, rules.comparer))
        .collect();
    let trees = answers.iter().zip(&views).filter_map(|(answer, view)| {
        let marks = rules.select_as("files", &mut rules.document(view));
        let others: Vec<_> = answer
            .other_passes()
            .map(|pass| self::view(pass, rules.comparer))
            .collect();
        let mut builder = answer.builder(rules);
        answer.teach(&mut builder, view, others.iter());
        let tree = builder.node(view, Role::Files, &marks, root)?;
        Some((answer.side, tree))
    });
    let trees: Vec<_> = trees.collect();

    let mut names = BTreeMap::<&str, Option<&str>>::new();
    for Member { key, name, .. } in trees.iter().flat_map(|(_, tree)| tree.members()) {
        let shared = names.entry(key).or_insert(Some(name));
        *shared = shared.filter(|shared| shared == name);
    }
    let untouched = Node::absent(root);
    for (key, name) in names {
        let cells = trees.iter().map(|(side, tree)| SideValue {
            side: *side,
            node: tree.member(key).unwrap_or(&untouched),
        });
        let path = name.map_or(Path::Any(&FILES), |name| FILES.key(name));
        let members = trees
            .iter()
            .filter_map(|(side, tree)| Some((*side, tree.entry(key)?)));
        compare_names(ledger, &path, members);
        compare_file(ledger, &path, &cells.collect::<Vec<_>>());
    }
}

fn compare_file(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let is_unread = |cell: &SideValue| cell.raw.get("unread").is_some();
    let known = partition(cells, |a, b| {
        a.is_absent() == b.is_absent() && !is_unread(a) && !is_unread(b)
    });
    ledger.split_telling(DifferenceKind::Files, path, &known, |difference| {
        Some(by_group(difference, |file| change(file).to_owned()))
    });
    for cells in &known {
        let kinds = partition_by(cells, |cell| cell.node.raw.get("kind"));
        let kind_cells = cells.iter().filter_map(|cell| {
            let node = cell.node.member("kind")?;
            Some(SideValue { node, ..*cell })
        });
        walk(ledger, &path.key("kind"), &kind_cells.collect::<Vec<_>>());
        for cells in &kinds {
            let forms = partition_by(cells, |cell| {
                ["text", "image"].map(|form| cell.raw.get(form).is_some())
            });
            ledger.split(DifferenceKind::Files, path, &forms);
            forms.iter().for_each(|cells| walk(ledger, path, cells));
        }
    }
}

fn change(file: Option<&Json>) -> &'static str {
    match file {
        None => "untouched",
        Some(file) if file.get("unread").is_some() => "unreadable",
        Some(file) if file.str_at("kind") == Some("removed") => "removed",
        Some(_) => "made or changed",
    }
}

fn view(observation: &Observation, comparer: &Comparer) -> Json {
    let files = observation.files.iter();
    let compared = files.filter(|(path, file)| !comparer.ignore_files.covers(path, file.kind));
    Json::object(compared.map(|(path, file)| (path, file_view(file))))
}

fn file_view(file: &FileState) -> Json {
    let kind = serde_json::to_value(file.kind).ok().map(Json::from);
    let text = |text: &Option<String>| text.as_deref().map(Json::from);
    // The size and the hash would tell again what the text tells, and undo its masks.
    let is_kept = file.text.is_some() || file.image.is_some();
    let sha256 = text(&file.sha256).filter(|_| !is_kept);
    let only_size = file.kind == FileKind::File && !is_kept && sha256.is_none();
    let parts = [
        ("kind", kind),
        ("mode", text(&file.mode)),
        ("text", text(&file.text)),
        ("image", text(&file.image)),
        ("sha256", sha256),
        ("size", file.size.filter(|_| only_size).map(Json::from)),
        ("target", text(&file.target)),
        ("unread", text(&file.unread)),
    ];
    Json::object(parts.into_iter().filter_map(|(k, value)| Some((k, value?))))
}
