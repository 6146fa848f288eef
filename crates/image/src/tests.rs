use png::{BitDepth, ColorType};

use super::*;

const JPEG: &[u8] = include_bytes!("../../../fixtures/images/scene.jpg");
const PNG: &[u8] = include_bytes!("../../../fixtures/images/scene.png");

/// One row of two pixels.
fn encoded(color: ColorType, depth: BitDepth, samples: &[u8]) -> Pixels {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(samples).unwrap();
    writer.finish().unwrap();
    Pixels::decode(&bytes).unwrap()
}

#[test]
fn every_layout_of_the_same_pixels_has_one_digest() {
    let plain = encoded(ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 255, 255, 255]);
    for (color, depth, samples) in [
        (ColorType::Grayscale, BitDepth::One, &[0b0100_0000][..]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 255, 255]),
        (
            ColorType::GrayscaleAlpha,
            BitDepth::Eight,
            &[0, 255, 255, 255],
        ),
        (
            ColorType::Rgba,
            BitDepth::Eight,
            &[0, 0, 0, 255, 255, 255, 255, 255],
        ),
    ] {
        let other = encoded(color, depth, samples);
        assert_eq!(other.digest(), plain.digest(), "{color:?} {depth:?}");
        assert_eq!(other.change_from(&plain, 0), None);
    }
}

#[test]
fn the_last_of_16_bits_and_alpha_count_and_unseen_colour_does_not() {
    let deep = |last| encoded(ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 9, last]);
    let change = deep(0).change_from(&deep(1), 0).unwrap();
    assert_eq!((change.count, change.largest, change.x), (1, 1, [1, 1]));
    assert_eq!(deep(0).change_from(&deep(1), 1), None);

    let of = |grey, alpha| {
        encoded(
            ColorType::GrayscaleAlpha,
            BitDepth::Eight,
            &[0, 9, grey, alpha],
        )
    };
    assert_eq!(of(1, 0).digest(), of(2, 0).digest());
    assert_ne!(of(1, 1).digest(), of(2, 1).digest());
    assert_ne!(of(1, 1).digest(), of(1, 2).digest());
}

#[test]
fn a_claimed_size_is_refused_before_anything_is_decoded() {
    let mut bytes = PNG.to_vec();
    bytes[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    assert_eq!(Pixels::decode(&bytes).unwrap_err(), Undecoded::TooLarge);
}

#[test]
fn a_jpeg_that_exif_turns_has_no_pixels() {
    let with_orientation = |value: u8| {
        let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
        let bytes = [&JPEG[..2], exif, &[value, 0, 0, 0, 0, 0, 0], &JPEG[2..]].concat();
        Pixels::decode(&bytes).err()
    };
    assert_eq!(with_orientation(1), None);
    assert_eq!(with_orientation(6), Some(Undecoded::Unsupported));
}

#[test]
fn an_image_that_is_cut_short_anywhere_has_no_pixels() {
    for image in [PNG, JPEG] {
        assert!(Pixels::decode(image).is_ok());
        for end in (0..image.len()).step_by(7) {
            assert!(Pixels::decode(&image[..end]).is_err(), "{end}");
        }
    }
}
