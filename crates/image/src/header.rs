//! What an image is, by its first bytes.

use std::fmt;

use imagesize::ImageType;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    Png,
    Jpeg,
    Gif,
    Webp,
}

impl ImageFormat {
    pub const NAMES: &[&str] = &["png", "jpeg", "gif", "webp"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn mime_type(self) -> String {
        format!("image/{}", self.name())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    pub format: ImageFormat,
    pub width: u32,
    pub height: u32,
}

impl Header {
    /// None unless the bytes start as an image of a known format.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let format = match imagesize::image_type(bytes).ok()? {
            ImageType::Png => ImageFormat::Png,
            ImageType::Jpeg => ImageFormat::Jpeg,
            ImageType::Gif => ImageFormat::Gif,
            ImageType::Webp => ImageFormat::Webp,
            _ => return None,
        };
        let size = imagesize::blob_size(bytes).ok()?;
        Some(Self {
            format,
            width: size.width.try_into().ok()?,
            height: size.height.try_into().ok()?,
        })
    }

    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = self.format.name().to_uppercase();
        write!(f, "{format}, {}×{}", self.width, self.height)
    }
}
