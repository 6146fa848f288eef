//! Which words of a text changed between the passes.

use std::sync::LazyLock;

use regex::Regex;

use super::form::{CLOCK, Form, ISO, Kind, UUID};
use super::{Measure, Window};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Words that hold punctuation, and change as one.
static COMPOUND: LazyLock<Regex> = LazyLock::new(|| regex(&format!("{UUID}|{ISO}|{CLOCK}")));
/// As much as could be one id: base64 has punctuation in random places.
static RUN: LazyLock<Regex> = LazyLock::new(|| regex("[A-Za-z0-9µ_+/.-]+"));
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]+\.[0-9]+(?:[eE][+-]?[0-9]+)?[A-Za-zµ%]{0,3}(?-u:\b)|[A-Za-z0-9µ]+")
});
/// The last word before a volatile one, with what stands between them.
static LEAD: LazyLock<Regex> = LazyLock::new(|| regex(r"[A-Za-z]{0,20}[^A-Za-z0-9\n]{0,6}$"));

#[derive(Debug)]
pub(crate) enum TextPiece {
    Fixed(String),
    Volatile(Form),
}

/// A value, or a key, with words that changed.
#[derive(Debug)]
pub(crate) struct Changing {
    pub(crate) pieces: Vec<TextPiece>,
    /// With the name of its form in place of each such word.
    pub(crate) steady: String,
    /// Regexes for the words that only a second pass shows to be volatile.
    pub(crate) masks: Vec<String>,
    /// It is one such word and nothing else.
    pub(crate) is_whole: bool,
}

impl Changing {
    pub(super) fn new(pieces: Vec<TextPiece>, label: impl Fn(&Form) -> String) -> Self {
        let (mut steady, mut masks, mut fixed_from) = (String::new(), Vec::new(), 0);
        for piece in &pieces {
            match piece {
                TextPiece::Fixed(text) => steady.push_str(text),
                TextPiece::Volatile(form) => {
                    let before = &steady[fixed_from..];
                    let lead = match LEAD.find(before).map_or("", |lead| lead.as_str()) {
                        _ if form.is_distinctive() => String::new(),
                        "" if steady.is_empty() || before.ends_with('\n') => "(?m)^".to_owned(),
                        lead => regex::escape(lead),
                    };
                    masks.extend((!form.is_now).then(|| lead + &form.pattern));
                    steady.push_str(&format!("\0{}\0", label(form)));
                    fixed_from = steady.len();
                }
            }
        }
        let is_whole = pieces.len() == 1 && !masks.is_empty();
        Self {
            steady,
            masks,
            is_whole,
            pieces,
        }
    }

    pub(crate) fn measures(&self) -> impl Iterator<Item = &Measure> {
        self.pieces.iter().filter_map(|piece| match piece {
            TextPiece::Volatile(form) => Some(&form.measure),
            TextPiece::Fixed(_) => None,
        })
    }
}

/// The matches of `regex`, and what lies between them, by turns.
fn split<'t>(text: &'t str, regex: &Regex) -> Vec<&'t str> {
    let (mut parts, mut end) = (Vec::new(), 0);
    for found in regex.find_iter(text) {
        parts.extend([&text[end..found.start()], found.as_str()]);
        end = found.end();
    }
    parts.push(&text[end..]);
    parts
}

/// The n-th part of every pass, for each n; none unless all have as many.
fn columns<'t>(texts: &[&'t str], regex: &Regex) -> Option<Vec<Vec<&'t str>>> {
    let rows: Vec<_> = texts.iter().map(|text| split(text, regex)).collect();
    let column = |index| rows.iter().map(|row| row[index]).collect();
    let are_even = rows.iter().all(|row| row.len() == rows[0].len());
    are_even.then(|| (0..rows[0].len()).map(column).collect())
}

fn are_same(texts: &[&str]) -> bool {
    texts.iter().all(|text| *text == texts[0])
}

/// Whether the runs have one length although their `words` do not, as in Base64 with a `+` in each.
fn is_one_token(runs: &[&str], words: &[Vec<&str>]) -> bool {
    let have_one_length = |all: &[&str]| all.iter().all(|one| one.len() == all[0].len());
    let is_uneven_id = |word: &Vec<&str>| {
        !have_one_length(word)
            && word
                .iter()
                .any(|one| !one.starts_with(|c: char| c.is_ascii_digit()))
    };
    have_one_length(runs) && words.iter().any(is_uneven_id)
}

/// Takes a text apart. Each method has its text in every pass, and fails if the shape changed.
pub(super) struct Cutter<'a> {
    pub(super) windows: &'a [Window],
    pub(super) pieces: Vec<TextPiece>,
}

impl Cutter<'_> {
    pub(super) fn line(&mut self, lines: &[&str]) -> Option<()> {
        if self.keeps(lines) {
            return Some(());
        }
        for (index, parts) in columns(lines, &COMPOUND)?.iter().enumerate() {
            if index % 2 == 1 {
                self.word(parts)?;
                continue;
            }
            for (index, runs) in columns(parts, &RUN)?.iter().enumerate() {
                match index % 2 {
                    0 => self.keeps(runs).then_some(())?,
                    _ => self.run(runs)?,
                }
            }
        }
        Some(())
    }

    /// Takes the text as it is, if it neither changed nor tells the time.
    fn keeps(&mut self, texts: &[&str]) -> bool {
        let is_now = |window: &Window| window.steady(texts[0]).is_some();
        let is_fixed = are_same(texts) && !self.windows.iter().all(is_now);
        if is_fixed {
            self.fixed(texts[0]);
        }
        is_fixed
    }

    fn fixed(&mut self, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(TextPiece::Fixed(last)) => last.push_str(text),
            _ => self.pieces.push(TextPiece::Fixed(text.to_owned())),
        }
    }

    fn run(&mut self, runs: &[&str]) -> Option<()> {
        if self.keeps(runs) {
            return Some(());
        }
        let same_gaps = |all: &Vec<Vec<&str>>| all.iter().step_by(2).all(|gaps| are_same(gaps));
        let words = columns(runs, &WORD).filter(same_gaps);
        if let Some(words) = words.filter(|words| !is_one_token(runs, words)) {
            return words.iter().try_for_each(|words| self.word(words));
        }
        let length = runs[0].len();
        if runs
            .iter()
            .any(|run| run.len() != length || !run.is_ascii())
        {
            // Only a number may gain a sign or a fraction.
            let is_amount = |run: &&str| {
                let amount = run.trim_end_matches(|c: char| c.is_alphabetic() || c == '.');
                amount.parse::<f64>().is_ok()
            };
            return runs.iter().all(is_amount).then(|| self.word(runs))?;
        }
        // Punctuation that stayed where it was parts words; the rest belongs to them.
        let is_gap = |at: usize| {
            let byte = runs[0].as_bytes()[at];
            !byte.is_ascii_alphanumeric() && runs.iter().all(|run| run.as_bytes()[at] == byte)
        };
        let mut start = 0;
        for end in (0..=length).filter(|at| *at == length || is_gap(*at)) {
            self.word(&Vec::from_iter(runs.iter().map(|run| &run[start..end])))?;
            start = length.min(end + 1);
            self.fixed(&runs[0][end..start]);
        }
        Some(())
    }

    fn word(&mut self, words: &[&str]) -> Option<()> {
        if self.keeps(words) {
            return Some(());
        }
        let whole = Form::of(words, self.windows);
        // The letters of `job17` or `17kB`, or a full stop, may be a real difference.
        let is_affix = |c: char| c.is_alphabetic() || c == '.';
        let parts = words.iter().map(|word| {
            let rest = word.trim_start_matches(char::is_alphabetic);
            let amount = rest.trim_end_matches(is_affix);
            let affixes = (&word[..word.len() - rest.len()], &rest[amount.len()..]);
            let is_amount = amount
                .chars()
                .all(|c| c.is_ascii_digit() || ".-".contains(c));
            (is_amount && !amount.is_empty()).then_some((affixes, amount))
        });
        let parts: Option<(Vec<_>, Vec<_>)> = parts.collect();
        let is_duration = whole
            .as_ref()
            .is_some_and(|form| form.kind == Kind::Duration);
        if let Some((affixes, amounts)) = parts.filter(|_| !is_duration)
            && affixes.iter().all(|other| *other == affixes[0])
            && let Some(form) = Form::of(&amounts, self.windows)
        {
            self.fixed(affixes[0].0);
            self.pieces.push(TextPiece::Volatile(form));
            self.fixed(affixes[0].1);
        } else {
            self.pieces.push(TextPiece::Volatile(whole?));
        }
        Some(())
    }
}
