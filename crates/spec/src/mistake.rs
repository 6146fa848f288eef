use std::fmt;

use mcp_parity_model::{Position, inert, nearest};

const EXCERPT_WIDTH: usize = 140;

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
        write!(f, "error: {}", inert(&self.message))?;
        let mut margin = 1;
        if let Some(at) = &self.position {
            write!(f, "\n{}", at.excerpt(EXCERPT_WIDTH))?;
            margin = at.line.to_string().len();
        }
        match &self.help {
            Some(help) => write!(f, "\n{:margin$} = help: {}", "", inert(help)),
            None => Ok(()),
        }
    }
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

/// Help for an unknown `word`: the near miss, or else all the choices.
pub(crate) fn suggest(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => "there is none to choose from here".to_owned(),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}
