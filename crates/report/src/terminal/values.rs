//! Shows values one above another, so that what differs between them can be seen.

use std::borrow::Cow;

use mcp_parity_model::{Json, excerpt};
use unicode_width::UnicodeWidthStr;

use super::line_diff::{self, split_against};
use super::page::{INDENT, TerminalPage};
use crate::line::{DIM, Line, PLAIN, WIDTH};
use crate::text::{count, is_invisible, revealed, rows, wrap};

/// Longer names wrap, to leave room for the values.
const MAX_NAME: usize = 28;

/// Who has a value, and what it is.
pub(super) struct ValueRow<'a> {
    pub(super) name: String,
    /// The value's type, or what else to call it.
    pub(super) kind: String,
    pub(super) value: Option<Cow<'a, Json>>,
}

impl<'a> ValueRow<'a> {
    pub(super) fn new(name: impl Into<String>, value: Option<&'a Json>) -> Self {
        Self {
            name: name.into(),
            kind: value.map_or("(absent)", Json::type_name).to_owned(),
            value: value.filter(|value| !value.is_null()).map(Cow::Borrowed),
        }
    }

    fn text(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }

    /// What a line diff would compare.
    fn lines(&self) -> Option<Cow<'_, str>> {
        match self.value.as_deref()? {
            Json::String(text) => Some(text.into()),
            value @ (Json::Array(_) | Json::Object(_)) => Some(format!("{value:#}").into()),
            _ => None,
        }
    }
}

/// A row for each value, with nothing said of how they differ.
pub(super) fn list(page: &mut TerminalPage, values: &[ValueRow<'_>]) {
    let layout = ValueLayout::of(values);
    for row in values {
        let cells = rows(&literal(row, false), layout.room, page.limit(2));
        layout.write(page, row, cells);
    }
}

/// One line for each value, from near the place where they part.
pub(super) fn brief(page: &mut TerminalPage, values: &[ValueRow<'_>]) {
    let layout = ValueLayout::of(values);
    let reveal = pairs(values).any(|(a, b)| differs_invisibly(a, b));
    let literals = Vec::from_iter(values.iter().map(|row| literal(row, reveal)));
    let shared = literals
        .windows(2)
        .map(|two| split_against(&two[0], &two[1])[0].chars().count());
    let is_long = literals.iter().any(|text| text.width() > layout.room);
    let skipped = shared
        .min()
        .filter(|_| is_long)
        .unwrap_or(0)
        .saturating_sub(layout.room / 3);
    for (row, text) in values.iter().zip(&literals) {
        let lead = (skipped > 0).then_some('…');
        let rest = String::from_iter(lead.into_iter().chain(text.chars().skip(skipped)));
        layout.write(page, row, rows(&rest, layout.room, 1));
    }
}

/// A row for each value, and a diff where the rows are too short to show the difference.
pub(super) fn contrast(page: &mut TerminalPage, values: &[ValueRow<'_>]) {
    let layout = ValueLayout::of(values);
    let reveal = pairs(values).any(|(a, b)| differs_invisibly(a, b));
    let literals: Vec<_> = values.iter().map(|row| literal(row, reveal)).collect();
    let fits = |index: usize| literals[index].width() <= layout.room;
    let texts: Vec<_> = values.iter().map(ValueRow::lines).collect();

    // Each is set against the earlier one that it follows furthest, so that no two look alike.
    let diffs = (1..values.len()).filter_map(|new| {
        let text = texts[new].as_deref()?;
        let earlier = (0..new).rev();
        let alike = earlier.filter(|old| values[*old].kind == values[new].kind);
        let (old, old_text) = alike
            .filter_map(|old| Some((old, texts[old].as_deref()?)))
            .max_by_key(|(_, old_text)| split_against(old_text, text)[0].len())?;
        let shared = split_against(&literals[old], &literals[new])[0].width();
        let has_lines = |index: usize| {
            texts[index]
                .as_ref()
                .is_some_and(|text| text.contains('\n'))
        };
        let is_plain_to_see = shared < layout.room / 2 && !has_lines(old) && !has_lines(new);
        let rows_suffice = is_plain_to_see || (fits(old) && fits(new)) || old_text == text;
        (!rows_suffice).then_some([(old, old_text), (new, text)])
    });
    let diffs: Vec<_> = diffs.collect();

    for (index, row) in values.iter().enumerate() {
        let in_diff = diffs.iter().flatten().any(|(side, _)| *side == index);
        let cells = match size(row) {
            Some(size) if in_diff && !fits(index) => {
                let start = rows(
                    &literals[index],
                    layout.room.saturating_sub(size.width() + 1),
                    1,
                );
                vec![format!("{} {size}", start.concat())]
            }
            _ => rows(&literals[index], layout.room, page.limit(3)),
        };
        layout.write(page, row, cells);
    }
    for [(old, old_text), (new, new_text)] in diffs {
        line_diff::write(
            page,
            (&values[old].name, old_text),
            (&values[new].name, new_text),
        );
    }
    if let Some(note) = pairs(values).find_map(|(a, b)| lookalikes(a, b)) {
        page.push(Line::indented(INDENT + 2).styled(DIM, note));
    }
}

struct ValueLayout {
    name: usize,
    kind: usize,
    room: usize,
}

impl ValueLayout {
    fn of(values: &[ValueRow<'_>]) -> Self {
        let name = values.iter().map(|row| row.name.width()).max();
        let name = name.unwrap_or(0).min(MAX_NAME);
        let kind = values.iter().map(|row| row.kind.width()).max().unwrap_or(0);
        let room = WIDTH
            .saturating_sub(INDENT + 2 + name + 2 + kind + 2)
            .max(40);
        Self { name, kind, room }
    }

    fn write(&self, page: &mut TerminalPage, row: &ValueRow<'_>, cells: Vec<String>) {
        let names = wrap(&row.name, MAX_NAME, 20);
        for index in 0..names.len().max(cells.len()) {
            let at = |texts: &[String]| texts.get(index).cloned().unwrap_or_default();
            let kind_column = INDENT + 2 + self.name + 2;
            let line = Line::indented(INDENT + 2)
                .text(at(&names))
                .pad_to(kind_column)
                .styled(
                    if row.value.is_some() { DIM } else { PLAIN },
                    if index == 0 { &row.kind } else { "" },
                )
                .pad_to(kind_column + self.kind + 2);
            page.push(line.text(at(&cells)));
        }
    }
}

/// The value as JSON, cut well beyond what any row shows.
fn literal(row: &ValueRow<'_>, reveal: bool) -> String {
    let json = row.value.as_ref().map(ToString::to_string);
    let json = excerpt(&json.unwrap_or_default(), 20 * WIDTH);
    if reveal {
        revealed(&json).into_owned()
    } else {
        json
    }
}

fn size(row: &ValueRow<'_>) -> Option<String> {
    Some(match row.value.as_deref()? {
        Json::String(text) if text.contains('\n') => {
            let lines = count(text.lines().count(), "line");
            format!("({lines}, {})", count(text.len(), "byte"))
        }
        Json::String(text) => format!("({})", count(text.len(), "byte")),
        Json::Array(items) => format!("({})", count(items.len(), "item")),
        Json::Object(members) => format!("({})", count(members.len(), "key")),
        _ => return None,
    })
}

fn pairs<'a, 'b>(
    values: &'a [ValueRow<'b>],
) -> impl Iterator<Item = (&'a ValueRow<'b>, &'a ValueRow<'b>)> {
    let rows = values.iter().enumerate();
    rows.flat_map(move |(index, a)| values[index + 1..].iter().map(move |b| (a, b)))
}

fn differs_invisibly(a: &ValueRow<'_>, b: &ValueRow<'_>) -> bool {
    let (a, b) = (literal(a, false), literal(b, false));
    let changed = [split_against(&a, &b)[1], split_against(&b, &a)[1]];
    changed.iter().any(|part| part.contains(is_invisible))
}

/// Names the characters, where one is all that differs and a font may draw both alike.
fn lookalikes(a: &ValueRow<'_>, b: &ValueRow<'_>) -> Option<String> {
    let only = |text, other| split_against(text, other)[1].parse::<char>().ok();
    let (a, b) = (only(a.text()?, b.text()?)?, only(b.text()?, a.text()?)?);
    let is_obvious = (a.is_ascii() && b.is_ascii()) || is_invisible(a) || is_invisible(b);
    let name = |c: char| format!("{c} (U+{:04X})", u32::from(c));
    (!is_obvious).then(|| format!("{} against {}", name(a), name(b)))
}
