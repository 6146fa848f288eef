//! PNG and JPEG, to pixels.

use std::io::Cursor;
use std::{fmt, panic};

use jpeg_decoder::PixelFormat;

use crate::{Header, ImageFormat, Pixels};

/// A 5K screen fits. At 16 bits a channel, this many take 128 MiB.
pub const MAX_PIXELS: u64 = 1 << 24;
/// Each scan of a progressive JPEG costs a pass over all pixels, and encoders write about ten.
const MAX_SCANS: usize = 64;
const START_OF_SCAN: [u8; 2] = [0xff, 0xda];

/// Why there are no pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undecoded {
    Damaged,
    TooLarge,
    /// Another format, or an image whose pixels are not all that it shows: it is animated, or its
    /// Exif data turns it.
    Unsupported,
}

impl fmt::Display for Undecoded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Damaged => "damaged",
            Self::TooLarge => "too large to decode",
            Self::Unsupported => "not decoded",
        })
    }
}

impl Pixels {
    pub fn decode(bytes: &[u8]) -> Result<Self, Undecoded> {
        let header = Header::read(bytes).ok_or(Undecoded::Unsupported)?;
        let decode = match header.format {
            ImageFormat::Png => png,
            ImageFormat::Jpeg => jpeg,
            ImageFormat::Gif | ImageFormat::Webp => return Err(Undecoded::Unsupported),
        };
        if header.area() > MAX_PIXELS {
            return Err(Undecoded::TooLarge);
        }
        panic::catch_unwind(|| decode(bytes, header)).unwrap_or(Err(Undecoded::Damaged))
    }
}

fn damaged<E>(_: E) -> Undecoded {
    Undecoded::Damaged
}

/// The limit was checked on the header, so the decoder must have read the same size.
fn confirm(header: Header, width: u32, height: u32) -> Result<(), Undecoded> {
    let is_same = (header.width, header.height) == (width, height);
    is_same.then_some(()).ok_or(Undecoded::Damaged)
}

fn png(bytes: &[u8], header: Header) -> Result<Pixels, Undecoded> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    confirm(header, reader.info().width, reader.info().height)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or(Undecoded::TooLarge)?];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    let info = reader.info();
    if info.is_animated() || info.exif_metadata.as_deref().is_some_and(turns) {
        return Err(Undecoded::Unsupported);
    }
    Ok(Pixels {
        header,
        channels: frame.color_type.samples(),
        is_deep: frame.bit_depth == png::BitDepth::Sixteen,
        samples,
    })
}

fn jpeg(bytes: &[u8], header: Header) -> Result<Pixels, Undecoded> {
    let scans = bytes.windows(2).filter(|pair| *pair == START_OF_SCAN);
    if scans.count() > MAX_SCANS {
        return Err(Undecoded::TooLarge);
    }
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    decoder.read_info().map_err(damaged)?;
    let info = decoder.info().ok_or(Undecoded::Damaged)?;
    confirm(header, info.width.into(), info.height.into())?;
    let channels = match info.pixel_format {
        PixelFormat::L8 => 1,
        PixelFormat::RGB24 => 3,
        PixelFormat::L16 | PixelFormat::CMYK32 => return Err(Undecoded::Unsupported),
    };
    let samples = decoder.decode().map_err(damaged)?;
    let is_whole = samples.len() as u64 == header.area() * channels as u64;
    if !is_whole || decoder.exif_data().is_some_and(turns) {
        return Err(Undecoded::Unsupported);
    }
    Ok(Pixels {
        header,
        channels,
        is_deep: false,
        samples,
    })
}

/// Whether Exif data has an orientation entry (tag 0x112, one short) with a value other than 1.
fn turns(exif: &[u8]) -> bool {
    exif.windows(10).any(|entry| {
        matches!(
            entry,
            [0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, 2..=8] | [0x12, 0x01, 3, 0, 1, 0, 0, 0, 2..=8, 0]
        )
    })
}
