//! Finds a request's reply in the user's settings: `replies`, the recording, the OpenAPI document.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mcp_parity_model::{ApiRequest, Json, Reply, UpstreamSettings, excerpt};

use crate::openapi::OpenApi;
use crate::recording::Recording;
use crate::stand_in::Shared;
use crate::{locked, rules};

const SHOWN_CHARS: usize = 400;

type Cache<T> = Mutex<HashMap<PathBuf, Result<Arc<T>, String>>>;

/// The files that have been read.
#[derive(Default)]
pub(crate) struct Sources {
    recordings: Cache<Recording>,
    documents: Cache<OpenApi>,
}

impl Sources {
    pub(crate) fn recording(
        &self,
        settings: &UpstreamSettings,
    ) -> Result<Option<Arc<Recording>>, String> {
        cached(
            &self.recordings,
            settings.recording.as_deref(),
            "recording",
            Recording::parse,
        )
    }

    pub(crate) fn openapi(
        &self,
        settings: &UpstreamSettings,
    ) -> Result<Option<Arc<OpenApi>>, String> {
        cached(
            &self.documents,
            settings.openapi.as_deref(),
            "OpenAPI document",
            OpenApi::parse,
        )
    }
}

fn cached<T>(
    cache: &Cache<T>,
    path: Option<&Path>,
    what: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<Arc<T>>, String> {
    let read = |path: &Path| {
        let parsed = mcp_parity_files::read_text(path)
            .map_err(|cause| cause.to_string())
            .and_then(|text| parse(&text));
        parsed
            .map(Arc::new)
            .map_err(|cause| format!("cannot read the {what} {}: {cause}", path.display()))
    };
    path.map(|path| {
        locked(cache)
            .entry(path.to_owned())
            .or_insert_with(|| read(path))
            .clone()
    })
    .transpose()
}

/// Tells, before a run, why a file that the settings name cannot be used.
pub fn check_files<'a>(all: impl IntoIterator<Item = &'a UpstreamSettings>) -> Result<(), String> {
    let sources = Sources::default();
    all.into_iter().try_for_each(|settings| {
        sources
            .recording(settings)
            .and(sources.openapi(settings))
            .map(drop)
    })
}

/// The reply, and where it is from.
pub(crate) fn find(shared: &Shared, request: ApiRequest<'_>) -> Option<(Reply, &'static str)> {
    let (upstream, log) = (&shared.upstream, &mut *shared.log());
    let settings = Arc::clone(&log.settings);
    for (index, rule) in settings
        .replies
        .iter()
        .enumerate()
        .filter(|(_, rule)| rules::matches(&rule.when, request))
    {
        let uses = log.uses.entry(index).or_default();
        *uses += 1;
        if rule.times.is_none_or(|times| *uses <= times) {
            return Some((rule.reply.clone(), "replies"));
        }
    }
    if upstream.recorder.is_some() {
        return None;
    }
    let mut from_files = || {
        let recording = upstream.sources.recording(&settings)?;
        // A generated call is like no recorded one, but may ask for the same kind of thing.
        let recorded = recording
            .as_ref()
            .and_then(|recording| match upstream.makes_up {
                true => recording.alike(request, &log.arguments),
                false => recording.play(request, log.case.as_deref(), &mut log.playback),
            });
        Ok::<_, String>(match recorded {
            Some(reply) => Some((reply.clone(), "recording")),
            None => upstream
                .sources
                .openapi(&settings)?
                .and_then(|document| Some((document.reply(request)?.reply, "openapi"))),
        })
    };
    from_files().unwrap_or_else(|problem| {
        log.problem = Some(problem);
        None
    })
}

/// Why a step fails whose request has no reply.
pub(crate) fn tell_missing(shared: &Shared, request: ApiRequest<'_>) -> String {
    let (upstream, settings) = (&shared.upstream, Arc::clone(&shared.log().settings));
    // A cut might leave half a secret, which could not be recognised later.
    let shown = |text: String| excerpt(&upstream.secrets.removed(&text), SHOWN_CHARS);
    let mut known = Vec::from_iter(settings.replies.iter().map(|rule| {
        (
            ApiRequest(&Json::Object(rule.when.clone())).to_string(),
            "`replies`",
        )
    }));
    if let Ok(Some(recording)) = upstream.sources.recording(&settings) {
        known.extend(
            recording
                .requests()
                .map(|one| (one.to_string(), "the recording")),
        );
    }
    if let Ok(Some(document)) = upstream.sources.openapi(&settings) {
        known.extend(
            document
                .routes()
                .map(|route| (route, "the OpenAPI document")),
        );
    }
    let sent = shown(request.to_string());
    let likeness =
        |other: &str| (strsim::sorensen_dice(&sent, &excerpt(other, SHOWN_CHARS)) * 1e6) as u32;
    let nearest = known
        .into_iter()
        .rev()
        .max_by_key(|(other, _)| likeness(other));
    let nearest =
        nearest.map(|(other, place)| format!(" The nearest is `{}`, in {place}.", shown(other)));
    let again = if settings.recording.is_some() {
        "Record it again with --record-upstream, or add"
    } else {
        "Add"
    };
    format!(
        "there is no reply for `{sent}`.{} {again} this to `upstream.replies`: {}",
        nearest.unwrap_or_default(),
        rules::suggestion(request)
    )
}
