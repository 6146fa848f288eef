//! What a user has said about the HTTP API behind a server.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::{Json, Object};

/// An `upstream` block.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct UpstreamSettings {
    /// The first that matches is used.
    pub replies: Vec<ReplyRule>,
    pub recording: Option<PathBuf>,
    pub openapi: Option<PathBuf>,
}

impl UpstreamSettings {
    /// Adds a narrower level's settings, which come first.
    pub fn merged(&self, inner: &Self) -> Self {
        Self {
            replies: [&*inner.replies, &self.replies].concat(),
            recording: inner.recording.clone().or_else(|| self.recording.clone()),
            openapi: inner.openapi.clone().or_else(|| self.openapi.clone()),
        }
    }
}

/// An entry of `replies`. It serializes as a user would write it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ReplyRule {
    /// A part of a request. Empty for any.
    #[serde(skip_serializing_if = "Object::is_empty")]
    pub when: Object,
    /// How often it applies in one step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
    pub reply: Reply,
}

/// What the API answers. It has at most one kind of body.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub status: u16,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// The connection is closed instead.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub drop: bool,
    /// The real API may never send it, so what follows from it is only a note.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub made_up: bool,
}

impl Default for Reply {
    fn default() -> Self {
        Self {
            status: 200,
            headers: BTreeMap::new(),
            json: None,
            text: None,
            base64: None,
            drop: false,
            made_up: false,
        }
    }
}

impl Reply {
    pub fn of_json(status: u16, json: Json) -> Self {
        Self {
            status,
            json: Some(json),
            ..Self::default()
        }
    }
}
