use std::fmt;

use mcp_parity_model::Position;
use unicode_width::UnicodeWidthStr;

/// Something wrong in a config or a spec.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    pub message: String,
    pub(crate) position: Option<Position>,
    /// How to put it right.
    pub(crate) help: Option<String>,
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn at(self, position: Option<&Position>) -> Self {
        Self {
            position: position.cloned(),
            ..self
        }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

/// An excerpt in the style of a compiler, with no newline at its end.
impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", printable(&self.message))?;
        let number = self.position.as_ref().map(|at| at.line.to_string());
        let margin = " ".repeat(number.map_or(1, |number| number.len()));
        if let Some(at) = &self.position {
            let line = printable(&at.text);
            write!(f, "\n{margin}--> {}", printable(&at.to_string()))?;
            write!(f, "\n{margin} |\n{} | {line}", at.line)?;
            // Only the start of a very long line is kept.
            let column = at.column.saturating_sub(1) as usize;
            if column <= line.chars().count() {
                let before: String = line.chars().take(column).collect();
                write!(f, "\n{margin} | {}^", " ".repeat(before.width()))?;
            }
        }
        match &self.help {
            Some(help) => write!(f, "\n{margin} = help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

/// One character for each, so that columns hold.
fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\t' | '\n' => ' ',
        control if control.is_control() => '\u{fffd}',
        other => other,
    };
    text.chars().map(shown).collect()
}

/// Every mistake that was found, by file and line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    /// `value`, unless there are mistakes.
    pub(crate) fn or<T>(mut self, value: T) -> Result<T, Self> {
        if self.0.is_empty() {
            return Ok(value);
        }
        self.0
            .sort_by(|a, b| (&a.position, &a.message).cmp(&(&b.position, &b.message)));
        // Each alias repeats the mistakes of its anchor.
        self.0.dedup();
        Err(self)
    }
}

impl From<Mistake> for Mistakes {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excerpts: Vec<_> = self.0.iter().map(Mistake::to_string).collect();
        f.write_str(&excerpts.join("\n\n"))
    }
}

impl std::error::Error for Mistakes {}

/// The choice that `word` is most likely a misspelling of.
pub(crate) fn nearest<'c>(word: &str, choices: &[&'c str]) -> Option<&'c str> {
    let fold = |text: &str| text.replace(['_', '-'], "").to_lowercase();
    let word = fold(word);
    let distances = choices
        .iter()
        .map(|choice| (strsim::osa_distance(&word, &fold(choice)), *choice));
    let (distance, choice) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= (word.chars().count() / 3).max(1)).then_some(choice)
}

/// Help for an unknown `word`: the near miss, or else all the choices.
pub(crate) fn suggest(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => "there is none to choose from here".to_owned(),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}
