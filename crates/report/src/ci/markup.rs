//! Untrusted text in Markdown. Whatever could be markup, a link or a mention is set as code:
//! backslashes would not do, since GitHub finds mentions and addresses in the rendered text.

use crate::inert::inert;
use crate::text::{clip, printable};

/// GitHub refuses a comment of more than 65,536 characters.
pub(super) const MAX_BYTES: usize = 60_000;
const CODE_WIDTH: usize = 300;
const PROSE_WIDTH: usize = 600;

/// One line, all of it code.
pub(super) fn code(text: &str) -> String {
    span(&inert(&clip(text, CODE_WIDTH)))
}

/// One line of a sentence. What it has between backticks stays code.
pub(super) fn prose(text: &str) -> String {
    let text = clip(text, PROSE_WIDTH);
    let text = inert(text.trim_start());
    let ticks_pair_up = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut line = String::new();
    for (index, piece) in text.split(|c| c == '`' && ticks_pair_up).enumerate() {
        let piece = match index % 2 {
            0 => Vec::from_iter(piece.split(' ').map(word)).join(" "),
            _ => span(piece),
        };
        // Two spans that touch would be read as one, with other limits.
        if line.ends_with('`') && piece.starts_with('`') {
            line.push(' ');
        }
        line += &piece;
    }
    line
}

/// As [`prose`], in a table.
pub(super) fn cell(text: &str) -> String {
    prose(text).replace('|', "¦")
}

/// A code block of about `room` bytes at most, that says what it leaves out.
pub(super) fn fenced(lines: &[String], room: usize) -> String {
    let (mut text, mut ticks) = (String::new(), 3);
    let blank = lines.iter().take_while(|line| line.is_empty()).count();
    let lines = &lines[blank..];
    for (index, line) in lines.iter().enumerate() {
        let line = inert(&printable(line)).into_owned();
        let needed = ticks.max(longest_ticks(&line) + 1);
        if text.len() + line.len() + 2 * needed > room {
            let more = lines.len() - index;
            text += &format!("… {more} more lines; report.html and report.json have all\n");
            break;
        }
        ticks = needed;
        text = text + &line + "\n";
    }
    format!("{0}text\n{text}{0}\n\n", "`".repeat(ticks))
}

fn word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || !c.is_ascii() || ",.;:()'\"-".contains(c);
    if word.chars().all(is_plain) && !word.contains("www.") {
        return word.to_owned();
    }
    let (name, punctuation) = word.split_at(word.trim_end_matches([',', '.', ';', ':']).len());
    span(name) + punctuation
}

fn span(text: &str) -> String {
    match longest_ticks(text) {
        0 if !text.is_empty() => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_code() {
        assert_eq!(code("a`` <b>\n@x"), r"``` a`` <b>\n@x ```");
        let block = fenced(&["```".to_owned(), "<img>".to_owned()], 100);
        assert_eq!(block, "````text\n```\n<img>\n````\n\n");
    }

    #[test]
    fn a_long_block_is_cut_and_says_so() {
        let block = fenced(&vec!["x".repeat(99); 1000], 1000);
        assert!(
            block.len() < 1100 && block.contains("… 991 more lines"),
            "{block}"
        );
    }

    #[test]
    fn in_a_sentence_only_what_could_be_markup_is_code() {
        for (text, expected) in [
            ("Add `\"items\": {}`, now.", "Add `\"items\": {}`, now."),
            ("read_file: see /a/b.", "`read_file`: see `/a/b`."),
            ("hi @all <img> [a](b) #1", "hi `@all` `<img>` `[a](b)` `#1`"),
            ("www.a.example http://b", "`www.a.example` `http://b`"),
            ("a`<b>", "`` a`<b> ``"),
            ("`a`<b>`c`", "`a` `<b>` `c`"),
            ("`a` ``<c>", "`` `a` `` ``` ``<c> ```"),
            ("a\n# b", "`a\\n#` b"),
        ] {
            assert_eq!(prose(text), expected);
        }
        assert_eq!(cell("a|b"), "`a¦b`");
    }
}
