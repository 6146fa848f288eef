use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_model::{Failure, FileKind, FileState, Json, Location, Position};

use super::{ImageCheck, Matcher, StepOutput, unchecked, unmet};
use crate::{Scope, Template};

const CHECK: &str = "files";

/// What should be at a path after a step.
#[derive(Debug, Clone)]
pub(crate) struct FileCheck {
    pub(crate) path: Template,
    pub(crate) exists: bool,
    pub(crate) facets: Vec<(FileFacet, Matcher)>,
    pub(crate) image: Option<Box<ImageCheck>>,
    pub(crate) position: Position,
}

/// One thing that can be asked of a file.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FileFacet {
    Text,
    Base64,
    Mode,
    Kind,
    Target,
    Size,
}

impl FileCheck {
    pub(super) fn check(&self, answer: &StepOutput<'_>, scope: &Scope) -> Vec<Failure> {
        let failures = self.try_check(answer, scope);
        failures.unwrap_or_else(|cause| vec![unchecked(CHECK, cause).at(Some(&self.position))])
    }

    fn try_check(&self, answer: &StepOutput<'_>, scope: &Scope) -> Result<Vec<Failure>, String> {
        let name = self.name(scope)?;
        let location = Location::root().key(CHECK).key(&name);
        let found = (answer.file_at)(&name)?.filter(|(state, _)| state.kind != FileKind::Removed);
        let (state, bytes) = match found {
            None if !self.exists => return Ok(Vec::new()),
            Some(found) if self.exists => found,
            other => {
                let wanted = if self.exists {
                    "to exist"
                } else {
                    "to be absent"
                };
                let expected = Json::object([("exists", Json::Bool(self.exists))]);
                let actual = other.map(|(state, _)| Json::object([("kind", kind(&state).into())]));
                let path = location.to_string();
                let failure = unmet(CHECK, &path, wanted, Some(expected), actual.as_ref());
                return Ok(vec![failure.at(Some(&self.position))]);
            }
        };
        let failures = self.facets.iter().flat_map(|(facet, matcher)| {
            let place = facet.key().map(|key| location.key(key));
            let path = place.as_ref().unwrap_or(&location).to_string();
            match facet.of(&state, &bytes) {
                Ok(actual) => matcher.check(&path, actual.as_ref(), scope),
                Err(problem) => {
                    let mut failure = Failure::new(CHECK, format!("{path} {problem}"));
                    failure.path = Some(path);
                    vec![failure.at(matcher.position())]
                }
            }
        });
        let image = self
            .image
            .iter()
            .flat_map(|image| match contents(&state, &bytes) {
                Ok(bytes) => image.check(&location, bytes, None, scope),
                Err(problem) => {
                    vec![image.failure(&location, &format!("something that {problem}"))]
                }
            });
        Ok(failures.chain(image).collect())
    }

    /// The path from `dir`, so that a failure reads the same on every implementation.
    fn name(&self, scope: &Scope) -> Result<String, String> {
        let path = self.path.render(scope).map_err(|error| error.to_string())?;
        let dir = scope.get("dir");
        let dir = dir.as_deref().and_then(Json::as_str);
        let inside = dir.and_then(|dir| Path::new(&path).strip_prefix(dir).ok()?.to_str());
        Ok(match inside {
            Some("") => ".".to_owned(),
            Some(inside) => inside.to_owned(),
            None => path,
        })
    }
}

impl FileFacet {
    fn key(self) -> Option<&'static str> {
        match self {
            Self::Text | Self::Base64 => None,
            Self::Mode => Some("mode"),
            Self::Kind => Some("kind"),
            Self::Target => Some("target"),
            Self::Size => Some("size"),
        }
    }

    fn of(self, state: &FileState, bytes: &[u8]) -> Result<Option<Json>, String> {
        Ok(match self {
            Self::Text => {
                let text = str::from_utf8(contents(state, bytes)?);
                Some(text.map_err(|_| "is not UTF-8 text")?.into())
            }
            Self::Base64 => Some(BASE64_STANDARD.encode(contents(state, bytes)?).into()),
            Self::Mode => state.mode.as_ref().map(|mode| format!("{mode:0>3}").into()),
            Self::Kind => Some(kind(state).into()),
            Self::Target => state.target.as_deref().map(Json::from),
            Self::Size => state.size.map(Json::from),
        })
    }
}

fn contents<'b>(state: &FileState, bytes: &'b [u8]) -> Result<&'b [u8], String> {
    match (&state.unread, state.kind) {
        (Some(cause), _) => Err(format!("cannot be read: {cause}")),
        (None, FileKind::File) => Ok(bytes),
        (None, _) => Err(format!("is of kind {}, not a file", kind(state))),
    }
}

fn kind(state: &FileState) -> &'static str {
    match state.kind {
        FileKind::File => "file",
        FileKind::Dir => "dir",
        FileKind::Symlink => "symlink",
        _ => "special",
    }
}
