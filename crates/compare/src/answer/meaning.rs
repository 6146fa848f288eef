//! What the text of an error means, whatever its words.

use std::sync::LazyLock;

use mcp_parity_model::{Json, Observation};
use regex::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

const NOT_FOUND: &str = "not found";
const INVALID: &str = "invalid argument";
/// The value at `$.error.cause` of an error that only says that there was one.
pub(crate) const NO_DETAIL: &str = "no detail";

/// A space stands for a space, `_`, `-` or nothing, so that `NOT_FOUND` and `NotFound` match too.
const CAUSES: [(&str, &str); 5] = [
    (
        "denied",
        r"denied|unauthori[sz]ed|unauthenticated|forbidden|\bEACCES\b|\bEPERM\b|Permission Error|not (permitted|allowed|authori[sz]ed)|authentication (failed|required)|bad credentials|invalid (api key|token|credentials)|(outside|not within)\b.{0,12}\b(allowed|workspace|root|sandbox)|(http|status|status code):? 40[13]\b",
    ),
    (
        "already exists",
        r"already (exists?|taken|in use|registered)|\bEEXIST\b|(file|path|directory) exists|duplicate (key|entry)|unique constraint",
    ),
    (
        "rate limit or timeout",
        r"rate limit|too many requests|quota exceeded|timed? out|deadline exceeded|(http|status|status code):? 429\b",
    ),
    (
        NOT_FOUND,
        r"not found|\bno such\b|(does not|doesn't|do not) exist|\bENOENT\b|(cannot|can't|could not|couldn't|unable to) find|not be found|unknown (tool|resource|prompt)|(http|status|status code):? 404\b",
    ),
    (
        INVALID,
        r"invalid|validation (error|failed)|must (be|have|contain|not)|is required|required (argument|field|parameter|property)|missing\b.{0,20}\b(argument|field|parameter|property)|expected\b.{1,40}\b(received|got)\b|malformed|bad (request|argument)|\bEINVAL\b|cannot (unmarshal|be empty)|failed to deserialize|out of range|not a valid|not allowed|unknown (field|argument|option)",
    ),
];

/// What a runtime says of a fault in the code. `ValueError` and the like are thrown on purpose.
const EXCEPTION: &str = r"\b(Type|Reference|Attribute|Key|Index|Name|ZeroDivision|Recursion|UnboundLocal|Assertion)Error\b|\b(NullPointer|NullReference|ClassCast|\w*IndexOutOf\w+)Exception\b|Traceback \(most recent call last\)|\bpanic(ked)?\b|runtime error:( invalid memory address)?|nil pointer dereference|cannot (read|destructure|set) propert|is not a function|is not iterable|object (has no attribute|is not (subscriptable|callable))|unsupported operand type|(index|bounds) out of range|maximum call stack size";

/// Words that tell nothing about a failure.
const FILLER: &str = "a an again be been call calling complete completed could during error \
    execute executing execution exception failed failure handle has in internal later mcp not \
    occurred operation please process processed processing request server something the to tool \
    try unable unexpected unknown went while wrong your";

static CAUSE_PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = CAUSES.map(|(_, pattern)| pattern.replace(' ', "[ _-]?"));
    let patterns = patterns.map(|pattern| pattern.replace(r"\b", r"(?-u:\b)"));
    let set = RegexSetBuilder::new(patterns)
        .case_insensitive(true)
        .build();
    set.expect("the patterns are valid")
});
static EXCEPTION_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = EXCEPTION.replace(r"\b", r"(?-u:\b)");
    let regex = RegexBuilder::new(&pattern).case_insensitive(true).build();
    regex.expect("the pattern is valid")
});

#[derive(Debug, Clone, PartialEq)]
enum Class {
    /// Never empty.
    Known(Vec<&'static str>),
    Exception,
    /// As in "Error executing tool search".
    NoDetail,
    Other,
}

pub(super) struct Meaning {
    class: Class,
    /// Those that are no filler, in lower case.
    words: Vec<String>,
}

impl Meaning {
    pub(super) fn of(refusal: &Observation) -> Self {
        let (text, is_structured) = own_text(refusal);
        let words = text.split(|c: char| !c.is_alphabetic());
        let words = words.filter(|word| !word.is_empty()).map(str::to_lowercase);
        let words = Vec::from_iter(words.filter(|word| !FILLER.split(' ').any(|one| one == word)));
        let known = CAUSE_PATTERNS.matches(&EXCEPTION_PATTERN.replace_all(&text, "\n"));
        let class = if known.matched_any() {
            Class::Known(known.iter().map(|index| CAUSES[index].0).collect())
        } else if EXCEPTION_PATTERN.is_match(&text) {
            Class::Exception
        } else if words.is_empty() && !is_structured {
            Class::NoDetail
        } else {
            Class::Other
        };
        Self { class, words }
    }

    pub(super) fn name(&self) -> &'static str {
        match &self.class {
            Class::Known(causes) => causes[0],
            Class::Exception => "unhandled exception",
            Class::NoDetail => NO_DETAIL,
            Class::Other => "other",
        }
    }

    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.allows(other) && other.allows(self)
    }

    /// One server looks a name up, and the other checks its form first.
    pub(super) fn is_near(&self, other: &Self) -> bool {
        let is_only = |one: &Self, cause| one.class == Class::Known(vec![cause]);
        (is_only(self, INVALID) && is_only(other, NOT_FOUND))
            || (is_only(self, NOT_FOUND) && is_only(other, INVALID))
    }

    fn allows(&self, other: &Self) -> bool {
        match (&self.class, &other.class) {
            (Class::Known(own), Class::Known(theirs)) => {
                own.iter().any(|cause| theirs.contains(cause)) || self.is_near(other)
            }
            // `throw new TypeError("no funds")` says what "no funds" does.
            (Class::Exception, Class::Other) => self.words.ends_with(&other.words),
            (Class::Exception, class) => *class == Class::Exception,
            (Class::NoDetail, Class::Known(_)) => false,
            (Class::NoDetail, _) => other.words.len() < 2,
            _ => true,
        }
    }
}

/// What the server itself says, without the names and values that it echoes; and whether the error
/// has structured data.
fn own_text(refusal: &Observation) -> (String, bool) {
    let said = refusal.error_text().unwrap_or_default();
    let parsed = Json::parse(&said).ok();
    let mut text = match parsed.as_ref().filter(|data| data.as_object().is_some()) {
        Some(data) => data.strings().join("\n"),
        None => said,
    };
    let data = (refusal.error.as_ref().and_then(|error| error.get("data")))
        .or_else(|| refusal.result.as_ref()?.get("structuredContent"));
    let is_structured = parsed
        .iter()
        .chain(data)
        .any(|data| data.as_object().is_some());
    if let Some(detail) = data.and_then(Json::as_str) {
        text = format!("{text}\n{detail}");
    }
    if let Some(tool) = refusal.tool() {
        text = without_word(&text, tool);
    }
    let Some(params) = &refusal.params else {
        return (text, is_structured);
    };
    let names = params.get("arguments").and_then(Json::as_object);
    let names = names
        .into_iter()
        .flat_map(|all| all.keys().map(String::as_str));
    // An error may show only the last part of a path.
    let values = params
        .strings()
        .into_iter()
        .flat_map(|value| value.split(['/', '\\']));
    let misleads = |echo: &&str| CAUSE_PATTERNS.is_match(echo) || EXCEPTION_PATTERN.is_match(echo);
    for echo in names.chain(values).filter(misleads) {
        text = without_word(&text, echo);
    }
    (text, is_structured)
}

fn without_word(text: &str, word: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(word).filter(|_| !word.is_empty()) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        if !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            kept += &text[from..at];
            from = at + word.len();
        }
    }
    kept + &text[from..]
}
