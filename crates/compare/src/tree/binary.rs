//! Base64 as it is compared: an image by its pixels, and anything else by its bytes.

use std::cell::Cell;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_image::{Header, MAX_PIXELS, Pixels, Undecoded};
use sha2::{Digest, Sha256};

/// What one answer may have decoded, since a few bytes can stand for a large image.
const MAX_ANSWER_PIXELS: u64 = 4 * MAX_PIXELS;
/// Base64 up to this length is shown as it is.
const SHORT: usize = 64;

/// It keeps no pixels: they are needed again only where two digests differ.
pub(crate) struct Binary<'a> {
    pub(crate) base64: &'a str,
    pub(crate) header: Option<Header>,
    pub(crate) has_pixels: bool,
    /// Of the pixels if it has them, else of the bytes.
    pub(crate) digest: [u8; 32],
    /// What a report shows in its place.
    pub(crate) summary: String,
}

impl<'a> Binary<'a> {
    /// `decoded` counts the pixels of the answer so far.
    pub(super) fn new(base64: &'a str, decoded: &Cell<u64>) -> Self {
        let bytes = BASE64_STANDARD.decode(base64).ok();
        let header = bytes.as_deref().and_then(Header::read);
        let image = header.zip(bytes.as_deref()).map(|(header, bytes)| {
            decoded.set(decoded.get() + header.area().min(MAX_PIXELS));
            match decoded.get() <= MAX_ANSWER_PIXELS {
                true => (header, Pixels::decode(bytes).map(|pixels| pixels.digest())),
                false => (header, Err(Undecoded::TooLarge)),
            }
        });
        let pixels = image.and_then(|(_, digest)| digest.ok());
        let plain = bytes.as_deref().unwrap_or(base64.as_bytes());
        let digest = pixels.unwrap_or_else(|| Sha256::digest(plain).into());
        let hash = String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}")));
        let size = plain.len();
        let summary = match image {
            Some((header, Ok(_))) => format!("{header}, pixels {hash}"),
            Some((header, Err(why))) => format!("{header}, {why}, {size} bytes, sha256 {hash}"),
            None if base64.len() <= SHORT => base64.to_owned(),
            None if bytes.is_some() => format!("{size} bytes, sha256 {hash}"),
            None => format!("not Base64, {size} bytes, sha256 {hash}"),
        };
        Self {
            base64,
            header,
            has_pixels: pixels.is_some(),
            digest,
            summary,
        }
    }

    pub(crate) fn pixels(&self) -> Option<Pixels> {
        Pixels::decode(&BASE64_STANDARD.decode(self.base64).ok()?).ok()
    }
}
