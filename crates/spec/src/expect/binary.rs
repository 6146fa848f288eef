//! What binary content is, by its bytes.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_image::{Header, Pixels, Undecoded};
use mcp_parity_model::{Failure, Json, Location, Position};

use super::Matcher;
use crate::Scope;

/// An `image` expectation.
#[derive(Debug, Clone)]
pub(crate) struct ImageCheck {
    pub(crate) format: Option<Matcher>,
    pub(crate) width: Option<Matcher>,
    pub(crate) height: Option<Matcher>,
    pub(crate) position: Position,
}

impl ImageCheck {
    /// `label` is the MIME type that the server gave the bytes.
    pub(super) fn check(
        &self,
        at: &Location,
        bytes: &[u8],
        label: Option<&str>,
        scope: &Scope,
    ) -> Vec<Failure> {
        let Some(header) = Header::read(bytes) else {
            let got = format!("{} bytes that are no PNG, JPEG, GIF or WebP", bytes.len());
            return vec![self.failure(at, &got)];
        };
        if matches!(Pixels::decode(bytes), Err(Undecoded::Damaged)) {
            return vec![self.failure(at, &format!("one that is damaged ({header})"))];
        }
        let is_right = |label: &&str| {
            let essence = label.split(';').next().unwrap_or_default().trim();
            essence.eq_ignore_ascii_case(&header.format.mime_type())
        };
        let mislabelled = label.filter(|label| !is_right(label)).map(|label| {
            let label = super::brief(&label.into());
            self.failure(at, &format!("one ({header}) whose mimeType says {label}"))
        });
        let facets = [
            ("format", &self.format, Json::from(header.format.name())),
            ("width", &self.width, header.width.into()),
            ("height", &self.height, header.height.into()),
        ];
        let failures = facets.into_iter().filter_map(|(key, matcher, actual)| {
            let path = at.key("image").key(key).to_string();
            Some(matcher.as_ref()?.check(&path, Some(&actual), scope))
        });
        failures.flatten().chain(mislabelled).collect()
    }

    pub(super) fn failure(&self, at: &Location, got: &str) -> Failure {
        let message = format!("expected {at} to be an image, got {got}");
        let mut failure = Failure::new("image", message);
        failure.path = Some(at.to_string());
        failure.at(Some(&self.position))
    }
}

/// What a content block's bytes should be.
#[derive(Debug, Clone)]
pub(crate) struct BinaryCheck {
    pub(crate) index: usize,
    pub(crate) image: Option<ImageCheck>,
    pub(crate) size: Option<Matcher>,
}

impl BinaryCheck {
    pub(super) fn check(&self, view: &Json, scope: &Scope) -> Vec<Failure> {
        let list = match view.get("content").is_none() && view.get("contents").is_some() {
            true => "contents",
            false => "content",
        };
        let at = Location::root().key(list).index(self.index);
        let block = view.at(&at).map(|own| own.get("resource").unwrap_or(own));
        let base64 = block.and_then(|block| block.str_at("data").or(block.str_at("blob")));
        let bytes = base64.and_then(|text| BASE64_STANDARD.decode(text).ok());
        let label = block.and_then(|block| block.str_at("mimeType"));

        let image = self.image.iter().flat_map(|image| match (&bytes, base64) {
            (Some(bytes), _) => image.check(&at, bytes, label, scope),
            (None, Some(_)) => vec![image.failure(&at, "data that is not Base64")],
            (None, None) => vec![image.failure(&at, "no binary content")],
        });
        let size = bytes.as_ref().map(|bytes| Json::from(bytes.len() as u64));
        let path = at.key("size").to_string();
        let sizes = self.size.iter();
        let sizes = sizes.flat_map(|matcher| matcher.check(&path, size.as_ref(), scope));
        image.chain(sizes).collect()
    }
}
