//! Shows where two texts differ, in a bounded number of lines.

use std::ops::Range;
use std::time::{Duration, Instant};

use anstyle::Style;
use mcp_parity_model::excerpt;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::page::{INDENT, TerminalPage};
use crate::line::{BAD, DIM, GOOD, Line, WIDTH};
use crate::text::{clip, count, is_invisible, revealed};

const PATIENCE: Duration = Duration::from_millis(500);
/// The characters kept before the first difference in a line that is too long to show whole.
const LEAD: usize = 24;

/// `text` as what it shares with `other` at the start, what differs, and what it shares at the end.
pub(super) fn split_against<'a>(text: &'a str, other: &str) -> [&'a str; 3] {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        let same = pairs.take_while(|(a, b)| a == b);
        same.map(|(c, _)| c.len_utf8()).sum()
    }
    let start = shared(text.chars().zip(other.chars()));
    let (head, rest) = text.split_at(start);
    let end = shared(rest.chars().rev().zip(other[start..].chars().rev()));
    let (middle, tail) = rest.split_at(rest.len() - end);
    [head, middle, tail]
}

/// The lines that each change removes and adds.
pub(super) fn changed_lines<'a>(old: &'a str, new: &'a str) -> Vec<[Vec<&'a str>; 2]> {
    let (old, new) = (lines(old), lines(new));
    let changes = changes(&old, &new).into_iter();
    changes
        .map(|(removed, added)| [old[removed].to_vec(), new[added].to_vec()])
        .collect()
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let deadline = Instant::now().checked_add(PATIENCE);
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let changes = operations.iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| (op.old_range(), op.new_range())).collect()
}

pub(super) fn write(
    page: &mut TerminalPage,
    (old_name, old): (&str, &str),
    (new_name, new): (&str, &str),
) {
    let (old, new) = (lines(old), lines(new));
    let changes = changes(&old, &new);
    page.push(
        Line::indented(INDENT + 2)
            .styled(BAD, format!("- {}", clip(old_name, 40)))
            .styled(GOOD, format!("   + {}", clip(new_name, 40))),
    );
    let shown = changes.len().min(page.limit(2));
    let mut told = 0;
    for (removed, added) in &changes[..shown] {
        if removed.start > told {
            let context = without_ending(old[removed.start - 1]);
            page.push(gutter(removed.start).text("  ").clipped(DIM, context));
        }
        let (before, after) = (&old[removed.clone()], &new[added.clone()]);
        let exact = is_hard_to_see(before, after);
        side(page, (BAD, "- "), removed, before, after, exact);
        side(page, (GOOD, "+ "), added, after, before, exact);
        told = removed.end;
    }
    if shown < changes.len() {
        let more = count(changes.len() - shown, "more change");
        page.push(Line::indented(INDENT + 7).styled(DIM, format!("… {more}")));
    }
}

fn side(
    page: &mut TerminalPage,
    (style, sign): (Style, &str),
    numbers: &Range<usize>,
    lines: &[&str],
    others: &[&str],
    exact: bool,
) {
    // "… 1 more line" would take the room of that line.
    let most = page.limit(3);
    let shown = if lines.len() > most + 1 {
        most
    } else {
        lines.len()
    };
    for (index, line) in lines[..shown].iter().enumerate() {
        let lead = gutter(numbers.start + index + 1).styled(style, sign);
        let other = others.get(index).copied().unwrap_or_default();
        page.push(changed_line(lead, style, line, other, exact));
    }
    if shown < lines.len() {
        let more = count(lines.len() - shown, "more line");
        let lead = Line::indented(INDENT + 7).styled(style, sign);
        page.push(lead.styled(DIM, format!("… {more}")));
    }
}

/// The line around its first difference from `other`. An exact one is quoted, with escapes.
fn changed_line(lead: Line, style: Style, text: &str, other: &str, exact: bool) -> Line {
    let spell = |part: &str| {
        let part = excerpt(part, WIDTH);
        if exact {
            revealed(&part.replace('\\', "\\\\").replace('"', "\\\"")).into_owned()
        } else {
            part
        }
    };
    let [head, middle, tail] = if exact {
        split_against(text, other)
    } else {
        split_against(without_ending(text), without_ending(other))
    };
    let quote = if exact { "\"" } else { "" };
    let whole_head = Line::default().text(spell(head));
    let is_long = text.len().max(other.len()) + 4 > lead.room();
    let head = match head.char_indices().nth_back(LEAD) {
        Some((start, _)) if is_long && whole_head.width() > 2 * LEAD => {
            format!("…{}", spell(&head[start..]))
        }
        _ => spell(head),
    };
    let is_part = !head.is_empty() || !tail.is_empty();
    let mut line = lead;
    for (style, part) in [
        (style, format!("{quote}{head}")),
        (
            if is_part {
                style.bold().underline()
            } else {
                style
            },
            spell(middle),
        ),
        (style, format!("{}{quote}", spell(tail))),
    ] {
        let room = WIDTH.saturating_sub(line.width());
        if room > 0 {
            line = line.styled(style, clip(&part, room));
        }
    }
    line
}

/// Whether the change would be lost on a reader of the bare lines.
fn is_hard_to_see(old: &[&str], new: &[&str]) -> bool {
    let ending = |line: &&str| line.len() - without_ending(line).len();
    let bare =
        |lines: &[&str], index: usize| without_ending(lines.get(index).unwrap_or(&"")).to_owned();
    let other_endings = old.last().zip(new.last());
    other_endings.is_some_and(|(a, b)| ending(a) != ending(b))
        || (0..old.len().max(new.len())).any(|index| {
            let (a, b) = (bare(old, index), bare(new, index));
            let changed = [split_against(&a, &b)[1], split_against(&b, &a)[1]];
            let is_small = old.len() == new.len() || old.len().max(new.len()) == 1;
            is_small && (a.trim_end() == b.trim_end() || changed.concat().contains(is_invisible))
        })
}

fn without_ending(line: &str) -> &str {
    match line.strip_suffix('\n') {
        Some(line) => line.strip_suffix('\r').unwrap_or(line),
        None => line,
    }
}

fn gutter(number: usize) -> Line {
    Line::indented(INDENT).styled(DIM, format!("{number:>6} "))
}
