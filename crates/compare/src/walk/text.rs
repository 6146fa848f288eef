//! Strings, and the JSON inside text blocks.

use mcp_parity_model::DifferenceKind;

use super::{measures, walk};
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition, partition_by};
use crate::path::Path;
use crate::phrase::by_group;
use crate::tree::{Node, Text, Tone};

const ERROR_MESSAGE: Path = Path::Key(&Path::top("error"), "message");

pub(super) fn compare(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let is_same = |a: &Text, b: &Text| a.text == b.text;
    if cells.iter().all(|cell| both(cell, &cells[0], is_same)) {
        return;
    }
    let parent = path.parent();
    let sole = cells[0].text().is_some_and(|text| text.sole);
    let (path, json_path) = match (sole, cells[0].scope.tone) {
        (false, _) => (path, parent.key("json")),
        (true, Tone::Refusal) => (&ERROR_MESSAGE, Path::top("json")),
        (true, _) => (&Path::top("text"), Path::top("json")),
    };
    let is_alike = |a: &Text, b: &Text| {
        let differs_in_version = a.unversioned.is_some() && a.unversioned == b.unversioned;
        is_same(a, b) || a.steady() == b.steady() || differs_in_version
    };
    let is_akin = |a: &Text, b: &Text| match (&a.json, &b.json) {
        (None, None) => is_alike(a, b) || have_same_lines(a.steady(), b.steady()),
        (a, b) => a.is_some() && b.is_some(),
    };
    let kin = partition(cells, |a, b| both(a, b, is_akin));
    ledger.split(DifferenceKind::Value, path, &kin);
    for cells in kin.iter().filter(|group| group.len() > 1) {
        if json_of(&cells[0]).is_some() {
            compare_json(ledger, path, &json_path, cells);
            continue;
        }
        let orders = partition(cells, |a, b| both(a, b, is_alike));
        ledger.split_telling(DifferenceKind::Order, path, &orders, |_| {
            Some("the same lines in another order".to_owned())
        });
        for alike in orders
            .iter()
            .map(|order| measures::compare(ledger, path, order))
            .collect::<Vec<_>>()
            .concat()
        {
            let times = partition(&alike, |a, b| both(a, b, is_same));
            ledger.split(DifferenceKind::Volatile, path, &times);
        }
    }
}

fn both(a: &SideValue, b: &SideValue, test: impl Fn(&Text, &Text) -> bool) -> bool {
    a.text().zip(b.text()).is_some_and(|(a, b)| test(a, b))
}

fn json_of<'a>(cell: &SideValue<'a>) -> Option<&'a Node<'a>> {
    cell.node.text()?.json.as_deref()
}

fn compare_json(
    ledger: &mut DifferenceList,
    text_path: &Path,
    json_path: &Path,
    texts: &[SideValue],
) {
    let ending = |cell: &SideValue| line_ending(cell.steady_text()?);
    let broken: Vec<_> = texts
        .iter()
        .filter(|c| ending(c).is_some())
        .copied()
        .collect();
    let endings = partition_by(&broken, ending);
    ledger.split_telling(DifferenceKind::Value, text_path, &endings, |difference| {
        let ending = by_group(difference, |text| {
            let ending = text.and_then(|text| line_ending(text.as_str()?));
            ending.unwrap_or("nothing").to_owned()
        });
        Some(format!("lines end with {ending}"))
    });

    let opened = texts.iter().filter_map(|cell| {
        let node = json_of(cell).filter(|json| !json.is_absent())?;
        Some((*cell, SideValue { node, ..*cell }))
    });
    let (texts, values): (Vec<_>, Vec<_>) = opened.unzip();
    walk(ledger, json_path, &values);

    if endings.len() < 2
        && texts
            .iter()
            .any(|cell| cell.text().is_some_and(|text| text.is_verbatim))
    {
        let same_value = |a: &SideValue, b: &SideValue| {
            json_of(a)
                .zip(json_of(b))
                .is_some_and(|(a, b)| a.raw == b.raw)
        };
        for same in partition(&texts, same_value) {
            let spellings = partition_by(&same, |cell| cell.node.steady_text());
            ledger.split_telling(DifferenceKind::Value, text_path, &spellings, |_| {
                Some("the same JSON, but one text is byte for byte a file or an input".to_owned())
            });
        }
    } else if endings.len() < 2 {
        let same_json = |a: &SideValue, b: &SideValue| {
            let values = json_of(a).zip(json_of(b));
            values.is_some_and(|(a, b)| a.raw.is_identical(b.raw))
        };
        for same in partition(&texts, same_json) {
            let spacings = partition_by(&same, |cell| cell.node.steady_text());
            ledger.split(DifferenceKind::Format, text_path, &spacings);
        }
    }
}

fn line_ending(text: &str) -> Option<&'static str> {
    let feeds = text.matches('\n').count();
    match (text.contains('\r'), feeds) {
        (false, 0) => None,
        (false, _) => Some("LF"),
        (true, 0) => Some("CR"),
        _ if text.matches("\r\n").count() == feeds => Some("CRLF"),
        _ => Some("both CRLF and LF"),
    }
}

fn have_same_lines(a: &str, b: &str) -> bool {
    fn sorted(text: &str) -> Vec<&str> {
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_unstable();
        lines
    }
    // The sum of the bytes rules out nearly every pair without a sort.
    let outline = |text: &str| {
        let sum: u64 = text.bytes().map(u64::from).sum();
        (sum, text.ends_with('\n'))
    };
    a.len() == b.len() && outline(a) == outline(b) && sorted(a) == sorted(b)
}
