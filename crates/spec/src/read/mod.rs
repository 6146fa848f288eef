//! Reads configs and specs from the YAML tree.
//!
//! Each method reports what is wrong with its part and returns what it can, so that one mistake
//! does not hide the next. `None` means that a mistake has been reported.

mod case;
mod catalog;
mod compare;
mod config;
mod container;
mod expect;
mod fields;
mod hook;
mod image;
mod isolation;
mod limits;
mod matcher;
mod needs;
mod oauth;
mod scalars;
mod scenario;
mod script;
mod service;
mod snapshot;
mod spec;
mod step;
mod table;
mod templates;
mod upstream;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mcp_parity_model::{Position, excerpt};

use crate::expect::ExpectedSchema;
use crate::mistake::suggest;
use crate::yaml::{NodeKind, Source, YamlNode, YamlValue};
use crate::{Mistake, Scope, paths};

pub(crate) use snapshot::snapshot_file;

pub(crate) use catalog::catalog_file;
pub use config::accept_entries;
pub(crate) use config::config_file;
pub(crate) use spec::spec_file;

const VERSION: u64 = 1;

struct Reader<'r> {
    source: &'r Source,
    /// Where the file's own paths start.
    folder: PathBuf,
    /// The implementation ids that may be named, if they are to be checked.
    known: Option<Vec<String>>,
    /// What a template may name at this point.
    names: Vec<String>,
    /// What is known of a run's scope before the run, to try templates on.
    sample: Scope,
    /// By offset: rows and aliases read a schema many times, and compiling one is slow.
    schemas: HashMap<usize, ExpectedSchema>,
    plot: scenario::Plot,
    mistakes: Vec<Mistake>,
}

impl<'r> Reader<'r> {
    fn new(source: &'r Source, path: &Path, mistakes: Vec<Mistake>) -> Self {
        let mut folder = paths::absolute(path);
        folder.pop();
        Self {
            source,
            folder,
            known: None,
            names: Vec::new(),
            sample: Scope::default(),
            schemas: HashMap::new(),
            plot: scenario::Plot::default(),
            mistakes,
        }
    }

    fn position(&self, node: &YamlNode) -> Position {
        self.source.position(node.offset)
    }

    fn report(&mut self, node: &YamlNode, message: impl Into<String>, help: impl Into<String>) {
        let mistake = Mistake::new(message).at(Some(&self.position(node)));
        self.mistakes.push(mistake.with_help(help));
    }

    /// Reports a mistake that leaves no value.
    fn fail<T>(
        &mut self,
        node: &YamlNode,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.report(node, message, help);
        None
    }

    /// Reports an error whose message says all there is to say.
    fn accept_or_report<T>(&mut self, node: &YamlNode, result: Result<T, String>) -> Option<T> {
        let report = |message| {
            let mistake = Mistake::new(message).at(Some(&self.source.position(node.offset)));
            self.mistakes.push(mistake);
        };
        result.map_err(report).ok()
    }

    fn wrong_type<T>(&mut self, node: &YamlNode, wanted: &str, help: &str) -> Option<T> {
        let found = match &node.value {
            YamlValue::Invalid => return None,
            _ if node.is_blank() => "nothing".to_owned(),
            YamlValue::Scalar(text, NodeKind::Text) => format!("the text {:?}", excerpt(text, 40)),
            YamlValue::Scalar(text, _) => format!("`{text}`"),
            YamlValue::List(_) => "a list".to_owned(),
            YamlValue::Map(_) => "a map".to_owned(),
        };
        self.fail(node, format!("expected {wanted}, found {found}"), help)
    }

    /// Reports a file with nothing in it, unless the parser has said why.
    fn report_empty(&mut self, what: &str, help: &str) {
        if self.mistakes.is_empty() {
            let mistake = Mistake::new(format!("the {what} is empty")).with_help(help);
            self.mistakes
                .push(mistake.at(Some(&self.source.position(0))));
        }
    }

    /// `help` is for a file that has none.
    fn sole_document<'n>(
        &mut self,
        documents: &'n [YamlNode<'n>],
        what: &str,
        help: &str,
    ) -> Option<&'n YamlNode<'n>> {
        match documents {
            [] => self.report_empty(what, help),
            [_] => {}
            [_, second, ..] => self.report(
                second,
                format!("a {what} is one document"),
                "remove the `---`",
            ),
        }
        documents.first()
    }

    /// Checks `version`. In a newer format, nothing else is worth reporting.
    fn check_version(&mut self, document: &YamlNode) -> Option<()> {
        let YamlValue::Map(entries) = &document.value else {
            return Some(());
        };
        let Some(entry) = entries.iter().find(|entry| entry.key == "version") else {
            return Some(());
        };
        match entry.node.spelling().and_then(|text| text.parse().ok()) {
            Some(VERSION) => Some(()),
            Some(newer) if newer > VERSION => {
                let message = format!("version {newer} is newer than this parity reads");
                let help = format!("upgrade parity; this one reads version {VERSION}");
                self.fail(&entry.node, message, help)
            }
            _ => {
                let help = format!("write `version: {VERSION}`");
                self.report(&entry.node, "unknown version", help);
                Some(())
            }
        }
    }

    /// A list of implementation ids.
    fn ids(&mut self, node: &YamlNode) -> Option<Vec<String>> {
        self.each_of(node, |reader, node| {
            let id = reader.word(node)?;
            let Some(known) = &reader.known else {
                return reader.accept_or_report(node, crate::check_id(&id).map(|()| id));
            };
            if known
                .iter()
                .any(|one| *one == id || crate::base_id(one) == id)
            {
                return Some(id);
            }
            let help = suggest(&id, &known.iter().map(String::as_str).collect::<Vec<_>>());
            reader.fail(node, format!("unknown implementation `{id}`"), help)
        })
    }
}
