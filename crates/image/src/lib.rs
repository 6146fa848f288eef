//! Recognises, decodes and compares images for parity. The bytes are a server's, so the work that
//! they can cause is bounded.

mod decode;
mod header;
mod pixels;
#[cfg(test)]
mod tests;

pub use decode::{MAX_PIXELS, Undecoded};
pub use header::{Header, ImageFormat};
pub use pixels::{PixelChange, Pixels};
