//! A user's `compare` and `accept`, compiled.

mod accept;
mod ignore_files;
mod marks;
mod pin;

use std::borrow::Cow;
use std::fmt::Display;

use mcp_parity_model::{CompareSettings, DifferenceKind};
use regex::{Captures, Regex};

pub use accept::Acceptor;
pub(crate) use accept::{CompiledAccept, Excuse};
use ignore_files::IgnoreFiles;
use marks::Selector;
pub(crate) use marks::{Mark, Marks, Rules};
pub(crate) use pin::pin;

/// What stands in for the text that a `mask` matched.
pub(crate) const MASKED: &str = "<masked>";

/// A path, pattern or number in `compare` or `accept` that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{value}` in `{key}` is not valid: {problem}")]
#[non_exhaustive]
pub struct SettingsError {
    /// The setting, as in `compare.ignore`.
    pub key: &'static str,
    pub(crate) value: String,
    pub(crate) problem: String,
}

impl SettingsError {
    fn new(key: &'static str, value: impl Display, problem: impl Display) -> Self {
        Self {
            key,
            value: value.to_string(),
            problem: problem.to_string(),
        }
    }
}

fn regex(key: &'static str, pattern: &str) -> Result<Regex, SettingsError> {
    Regex::new(pattern).map_err(|problem| SettingsError::new(key, pattern, problem))
}

fn regexes(key: &'static str, patterns: &[String]) -> Result<Vec<Regex>, SettingsError> {
    patterns.iter().map(|pattern| regex(key, pattern)).collect()
}

fn replaced<'t>(text: Cow<'t, str>, patterns: &[Regex], with: &'static str) -> Cow<'t, str> {
    let replacement = |found: &Captures| if found[0].is_empty() { "" } else { with };
    patterns.iter().fold(text, |text, pattern| {
        match pattern.replace_all(&text, replacement) {
            Cow::Owned(changed) => Cow::Owned(changed),
            Cow::Borrowed(_) => text,
        }
    })
}

/// A `compare` block, ready to use.
#[derive(Debug, Clone, Default)]
pub struct Comparer {
    selectors: Vec<(Mark, Selector)>,
    strips: Vec<Regex>,
    masks: Vec<Regex>,
    causes: Vec<(String, Regex)>,
    allow: Vec<DifferenceKind>,
    pub(crate) ignore_files: IgnoreFiles,
    pub(crate) tolerance: Option<f64>,
    pub(crate) image_tolerance: u8,
    pub(crate) spared_pixels: u64,
    /// The id of the earlier of two versions.
    pub(crate) old: Option<String>,
}

impl Comparer {
    pub fn new(settings: &CompareSettings) -> Result<Self, SettingsError> {
        let mut selectors = Vec::new();
        for (key, mark, paths) in [
            ("compare.ignore", Mark::Ignore, &settings.ignore),
            ("compare.unordered", Mark::Unordered, &settings.unordered),
            ("compare.exact", Mark::Exact, &settings.exact),
        ] {
            for path in paths {
                selectors.push((mark, Selector::new(key, path)?));
            }
        }
        if let Some(bad) = settings.tolerance.filter(|t| !t.is_finite() || *t < 0.0) {
            let problem = "expected a number that is 0 or more";
            return Err(SettingsError::new("compare.tolerance", bad, problem));
        }

        let causes = settings.errors.iter();
        Ok(Self {
            selectors,
            strips: regexes("compare.strip", &settings.strip)?,
            masks: regexes("compare.mask", &settings.mask)?,
            causes: causes
                .map(|(name, pattern)| Ok((name.clone(), regex("compare.errors", pattern)?)))
                .collect::<Result<_, _>>()?,
            allow: settings.allow.clone(),
            ignore_files: IgnoreFiles::new(&settings.ignore_files)?,
            tolerance: settings.tolerance,
            image_tolerance: settings.images.tolerance.unwrap_or(0),
            spared_pixels: settings.images.pixels.unwrap_or(0) as u64,
            old: settings.old.clone(),
        })
    }

    /// Only `ignore` and `allow`: the other settings are written with answers in mind.
    pub(crate) fn for_definitions(&self) -> Self {
        let ignored = self.selectors.iter().filter(|s| s.0 == Mark::Ignore);
        Self {
            selectors: ignored.cloned().collect(),
            allow: self.allow.clone(),
            old: self.old.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn without_exact(&self) -> Self {
        let mut loose = self.clone();
        loose.selectors.retain(|(mark, _)| *mark != Mark::Exact);
        loose
    }

    pub(crate) fn allows(&self, kind: DifferenceKind) -> bool {
        self.allow.contains(&kind)
    }

    pub(crate) fn strip<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replaced(text.into(), &self.strips, "")
    }

    pub(crate) fn mask<'t>(&self, text: impl Into<Cow<'t, str>>) -> Cow<'t, str> {
        match self.masks.is_empty() {
            true => text.into(),
            false => replaced(text.into(), &self.masks, MASKED),
        }
    }

    /// The name that `errors` gives to an error with this text.
    pub(crate) fn cause(&self, text: &str) -> Option<&str> {
        let found = self.causes.iter().find(|(_, regex)| regex.is_match(text));
        found.map(|(name, _)| name.as_str())
    }
}
