//! Regexes that may hold templates.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;

use crate::template::TemplatePart;
use crate::{Scope, Template, TemplateError};

const CACHED_REGEXES: usize = 256;

/// Only the source is kept: a compiled regex in every case would dwarf the rest of a suite.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(crate) template: Template,
    pub(crate) ignore_case: bool,
}

impl Pattern {
    /// A template that is the whole pattern gives a regex. One inside it gives plain text.
    pub(crate) fn render(&self, scope: &Scope) -> Result<String, TemplateError> {
        match self.template.parts()[..] {
            [TemplatePart::Expression(expression)] => scope.text_of(expression),
            _ => self
                .template
                .fill(|expression| Ok(regex::escape(&scope.text_of(expression)?))),
        }
    }

    /// The rendered source, and its regex.
    pub(super) fn compile(&self, scope: &Scope) -> Result<(String, Arc<Regex>), String> {
        let source = self.render(scope).map_err(|error| error.to_string())?;
        let flags = if self.ignore_case { "(?i)" } else { "" };
        let regex = compile(&[flags, &source].concat())?;
        Ok((source, regex))
    }
}

/// Says in one line what is wrong with a regex.
pub(crate) fn check_regex(source: &str) -> Result<(), String> {
    parse(source)?;
    // Compiling is slow, and adds only the size limit, which takes counted repetition to reach.
    if source.contains('{') {
        compile(source)?;
    }
    Ok(())
}

fn parse(source: &str) -> Result<(), String> {
    let cause = match regex_syntax::parse(source) {
        Ok(_) => return Ok(()),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        Err(other) => other.to_string(),
    };
    Err(format!("bad regex: {cause}"))
}

fn compile(source: &str) -> Result<Arc<Regex>, String> {
    static CACHE: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = cache().get(source) {
        return Ok(Arc::clone(regex));
    }
    parse(source)?;
    let regex = Arc::new(Regex::new(source).map_err(|error| format!("bad regex: {error}"))?);
    let mut cache = cache();
    if cache.len() >= CACHED_REGEXES {
        cache.clear();
    }
    cache.insert(source.to_owned(), Arc::clone(&regex));
    Ok(regex)
}
