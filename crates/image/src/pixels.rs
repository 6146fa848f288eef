//! Decoded images, and how two of them differ.

use sha2::{Digest, Sha256};

use crate::Header;

/// One step of an 8-bit channel, in 16 bits.
const STEP: u16 = 257;

#[derive(Debug)]
pub struct Pixels {
    pub(crate) header: Header,
    /// Grey, grey and alpha, RGB or RGBA.
    pub(crate) channels: usize,
    /// Two bytes to a sample.
    pub(crate) is_deep: bool,
    pub(crate) samples: Vec<u8>,
}

/// The pixels that differ between two images.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PixelChange {
    pub count: u64,
    /// The largest difference in a channel, from 1 to 255.
    pub largest: u8,
    /// The first and last column, and the first and last row, that has such a pixel.
    pub x: [u32; 2],
    pub y: [u32; 2],
}

impl PixelChange {
    /// The two as one, with a box around both.
    pub fn and(self, other: Self) -> Self {
        let span = |a: [u32; 2], b: [u32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        Self {
            count: self.count + other.count,
            largest: self.largest.max(other.largest),
            x: span(self.x, other.x),
            y: span(self.y, other.y),
        }
    }
}

impl Pixels {
    /// Each as RGBA in 16 bits. What cannot be seen has no colour: optimisers rewrite it.
    fn each(&self) -> impl Iterator<Item = [u16; 4]> {
        let size = self.channels << usize::from(self.is_deep);
        self.samples.chunks_exact(size).map(|pixel| {
            let at = |channel: usize| match self.is_deep {
                true => u16::from_be_bytes([pixel[2 * channel], pixel[2 * channel + 1]]),
                false => u16::from(pixel[channel]) * STEP,
            };
            let rgba = match self.channels {
                1 => [at(0), at(0), at(0), u16::MAX],
                2 => [at(0), at(0), at(0), at(1)],
                3 => [at(0), at(1), at(2), u16::MAX],
                _ => [at(0), at(1), at(2), at(3)],
            };
            if rgba[3] == 0 { [0; 4] } else { rgba }
        })
    }

    /// A SHA-256 that is the same for the same pixels, however they were stored.
    pub fn digest(&self) -> [u8; 32] {
        let mut hasher = Sha256::new();
        hasher.update(self.header.width.to_be_bytes());
        for pixel in self.each() {
            hasher.update(pixel.map(u16::to_be_bytes).as_flattened());
        }
        hasher.finalize().into()
    }

    /// The pixels with a channel more than `tolerance` apart, in two images of one size.
    pub fn change_from(&self, other: &Self, tolerance: u8) -> Option<PixelChange> {
        let width = self.header.width;
        let pairs = (0u32..).zip(self.each().zip(other.each()));
        let changes = pairs.filter_map(|(index, (a, b))| {
            let gap = (0..4).map(|at| a[at].abs_diff(b[at])).max()?;
            (gap > u16::from(tolerance) * STEP).then(|| PixelChange {
                count: 1,
                largest: gap.div_ceil(STEP) as u8,
                x: [index % width; 2],
                y: [index / width; 2],
            })
        });
        changes.reduce(PixelChange::and)
    }
}
