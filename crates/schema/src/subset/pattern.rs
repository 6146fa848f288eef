//! Whether one regular expression matches every text that another does.

use std::collections::{HashSet, VecDeque};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

const MAX_PATTERN_BYTES: usize = 2_048;
const MAX_AUTOMATON_BYTES: usize = 1 << 19;
const MAX_STATES: usize = 4_000;
/// What building the automata is charged, in the units of the proof's budget.
const BUILD_COST: usize = 5_000;

/// What the shorthands of a pattern stand for.
struct Shorthands {
    digit: &'static str,
    word: &'static str,
    space: &'static str,
    dot: &'static str,
}

const ECMA: Shorthands = Shorthands {
    digit: "0-9",
    word: "0-9A-Za-z_",
    space: r"\t-\r\p{Zs}\u{2028}\u{2029}\u{feff}",
    dot: r"[^\n\r\u{2028}\u{2029}]",
};

const UNICODE: Shorthands = Shorthands {
    digit: r"\d",
    word: r"\w",
    space: r"\s",
    dot: ".",
};

/// Where no pattern names a character beyond ASCII, one digit and one letter stand for all the
/// others. That keeps the automata small.
const SAMPLED: Shorthands = Shorthands {
    digit: "0-9٣",
    word: "0-9A-Za-z_٣é",
    ..UNICODE
};

pub(super) enum Inclusion {
    Proved,
    /// One of the shortest texts that only the narrow one matches.
    Lacks(String),
    /// One looks around or refers back, or the search grew too large.
    Unknown,
}

/// JSON Schema reads `\d` and `\w` as ASCII, while Python's and Rust's validators read them as
/// Unicode. The proof has to hold both ways.
pub(super) fn includes(wide: &str, narrow: &str, budget: &mut usize) -> Inclusion {
    let mut under = |reading| {
        let (wide, narrow) = (spelled(wide, reading)?, spelled(narrow, reading)?);
        search(&wide, &narrow, budget)
    };
    let names_no_letter = |pattern: &str| {
        let marks = [r"\p", r"\P", r"\u", r"\U", r"\x", "(?i"];
        pattern.is_ascii() && !marks.iter().any(|mark| pattern.contains(mark))
    };
    let found = match under(&ECMA) {
        Some(Inclusion::Proved) if names_no_letter(wide) && names_no_letter(narrow) => {
            under(&SAMPLED)
        }
        Some(Inclusion::Proved) => under(&UNICODE),
        found => found,
    };
    found.unwrap_or(Inclusion::Unknown)
}

/// `None` for syntax that the dialects read differently.
fn spelled(pattern: &str, reading: &Shorthands) -> Option<String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return None;
    }
    let (mut spelled, mut in_class) = (String::new(), false);
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => spelled.push_str(&match characters.next()? {
                'd' => format!("[{}]", reading.digit),
                'D' => format!("[^{}]", reading.digit),
                'w' => format!("[{}]", reading.word),
                'W' => format!("[^{}]", reading.word),
                's' => format!("[{}]", reading.space),
                'S' => format!("[^{}]", reading.space),
                'a' | 'A' | 'z' | '<' | '>' => return None,
                other => format!("\\{other}"),
            }),
            '.' if !in_class => spelled.push_str(reading.dot),
            '[' if in_class || characters.peek() == Some(&']') => return None,
            '^' if in_class && characters.peek() == Some(&']') => return None,
            '&' | '-' | '~' if in_class && characters.peek() == Some(&character) => return None,
            _ => {
                in_class = character == '[' || (in_class && character != ']');
                spelled.push(character);
            }
        }
    }
    Some(spelled)
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
}

impl Automaton {
    /// It takes the whole of each text in which `pattern` is found.
    fn new(pattern: &str) -> Option<Self> {
        // Clearing the cache would void the states that the search holds.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder()
            .configure(config)
            .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_AUTOMATON_BYTES)))
            .build(&format!("(?s:.*)(?:{pattern})(?s:.*)$"))
            .ok()?;
        let cache = dfa.create_cache();
        Some(Self { dfa, cache })
    }

    fn start(&mut self) -> Option<LazyStateID> {
        let config = start::Config::new().anchored(Anchored::Yes);
        self.dfa.start_state(&mut self.cache, &config).ok()
    }

    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        self.dfa.next_state(&mut self.cache, state, byte).ok()
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        let end = self.dfa.next_eoi_state(&mut self.cache, state).ok()?;
        Some(end.is_match())
    }
}

/// Runs both automata over all texts at once, the shortest first.
fn search(wide: &str, narrow: &str, budget: &mut usize) -> Option<Inclusion> {
    *budget = budget.checked_sub(BUILD_COST)?;
    let (mut wide, mut narrow) = (Automaton::new(wide)?, Automaton::new(narrow)?);
    let readable_first = (b'a'..=b'z').chain(b'0'..=b'~').chain(b' '..b'0');
    let mut bytes: Vec<u8> = readable_first.chain(0..=u8::MAX).collect();
    let mut classes = HashSet::new();
    bytes.retain(|byte| classes.insert([&wide, &narrow].map(|a| a.dfa.byte_classes().get(*byte))));
    let start = (wide.start()?, narrow.start()?);
    let mut seen = HashSet::from([start]);
    let mut queue = VecDeque::from([(start, Vec::new())]);
    while let Some(((in_wide, in_narrow), text)) = queue.pop_front() {
        if narrow.accepts(in_narrow)? && !wide.accepts(in_wide)? {
            return String::from_utf8(text).ok().map(Inclusion::Lacks);
        }
        *budget = budget.checked_sub(bytes.len())?;
        for byte in &bytes {
            let next = (wide.next(in_wide, *byte)?, narrow.next(in_narrow, *byte)?);
            if !next.1.is_dead() && seen.insert(next) {
                queue.push_back((next, [text.as_slice(), &[*byte]].concat()));
            }
        }
        if seen.len() > MAX_STATES {
            return None;
        }
    }
    Some(Inclusion::Proved)
}
