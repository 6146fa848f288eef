//! The pictures are described in fixtures/images/README.md.

use serde_json::json;

use crate::support::{Project, Run};

fn base64(name: &str) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let path = format!(
        "{}/../../fixtures/images/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    BASE64_STANDARD.encode(std::fs::read(path).unwrap())
}

fn block(data: &str) -> String {
    format!("{{ content: [{{ type: image, mimeType: image/png, data: '{data}' }}] }}")
}

/// A case in which `a` gives the first result and `b` the second.
fn answering(a: &str, b: &str, keys: &str) -> Run {
    let input = format!("{{ result: {a}, variants: {{ b: {{ result: {b} }} }} }}");
    let spec = format!("{{ tool: result, cases: [{{ name: it, input: {input}, {keys} }}] }}");
    Project::new(&["a", "b"], &spec).test("")
}

fn scene_against(other: &str, keys: &str) -> Run {
    answering(&block(&base64("scene.png")), &block(&base64(other)), keys)
}

#[test]
fn two_encodings_of_one_image_are_cosmetic_unless_exact() {
    let run = scene_against("palette.png", "").exits(0);
    assert_eq!(run.verdicts(), ["cosmetic"]);
    let run = scene_against("palette.png", "compare: { exact: [$.content] }").exits(1);
    run.says(&["the same pixels, encoded differently"]);
}

#[test]
fn one_changed_pixel_diverges_and_is_located() {
    let run = scene_against("dot.png", "").exits(1);
    let difference = run.difference("it");
    assert_eq!(difference["path"], "$.content[0].data");
    assert_eq!(difference["images"]["b"]["changed"], json!([40, 9, 1, 1]));
    assert_eq!(difference["images"]["b"]["data"], base64("dot.png"));
    run.says(&[
        "b differs from a in 1 pixel, at (40, 9), by 3 of 255",
        "PNG, 64×48",
    ])
    .never_says(" \"iVBOR");
}

#[test]
fn a_tolerance_reaches_as_far_as_it_says() {
    for (image, settings, verdict) in [
        ("dot.png", "images: { tolerance: 3 }", "cosmetic"),
        ("dot.png", "images: { tolerance: 2 }", "diverge"),
        ("dot.png", "tolerance: 3", "diverge"),
        (
            "dot.png",
            "images: { tolerance: 3 }, exact: [$.content]",
            "diverge",
        ),
        ("patch.png", "images: { pixels: 24 }", "cosmetic"),
        ("patch.png", "images: { pixels: 23 }", "diverge"),
        ("narrow.png", "images: { tolerance: 255 }", "diverge"),
        ("scene.jpg", "images: { tolerance: 255 }", "diverge"),
    ] {
        let run = scene_against(image, &format!("compare: {{ {settings} }}"));
        assert_eq!(run.verdicts(), [verdict], "{image} {settings}");
    }
}

#[test]
fn blobs_are_compared_by_their_pixels() {
    let resource = |name| {
        let resource = format!("{{ uri: 'a:b', blob: '{}' }}", base64(name));
        format!("{{ content: [{{ type: resource, resource: {resource} }}] }}")
    };
    let expect = "expect: { content: [{ image: { format: jpeg } }] }";
    let run = answering(&resource("scene.jpg"), &resource("progressive.jpg"), expect);
    assert_eq!(run.exits(0).verdicts(), ["cosmetic"]);
}

#[test]
fn what_cannot_be_decoded_is_compared_as_bytes() {
    let whole = base64("scene.png");
    let loose = "compare: { images: { tolerance: 255 }, mask: ['.+'] }";
    answering(&block(&whole[..120]), &block(&whole[..120]), loose).exits(0);
    answering(&block(&whole[..120]), &block(&whole[..124]), loose)
        .exits(1)
        .says(&["PNG, 64×48, damaged, 90 bytes"]);
    answering(
        &block(&"AAAA".repeat(30)),
        &block(&"AAAB".repeat(30)),
        loose,
    )
    .exits(1)
    .says(&["90 bytes, sha256 "]);
}

#[test]
fn image_files_are_compared_by_their_pixels() {
    let leaving = |other| {
        let spec = format!(
            "
            tool: write_file
            cases:
              - name: it
                input:
                  path: '{{{{ dir }}}}/shot.png'
                  text: ''
                  base64: {}
                  variants: {{ b: {{ path: '{{{{ dir }}}}/shot.png', text: '', base64: {} }} }}
                expect: {{ files: {{ shot.png: {{ image: {{ format: png, width: 64 }} }} }} }}
            ",
            base64("scene.png"),
            base64(other)
        );
        Project::new(&["a", "b"], &spec).test("")
    };
    assert_eq!(leaving("palette.png").exits(0).verdicts(), ["cosmetic"]);
    let run = leaving("patch.png").exits(1);
    assert_eq!(run.difference("it")["kind"], "files");
    run.says(&["24 pixels, from (10, 30) to (15, 33)"]);
    assert_eq!(leaving("narrow.png").statuses(), ["passed", "failed"]);
}

#[test]
fn expectations_go_by_the_bytes() {
    let expect =
        "expect: { content: [{ image: { width: 64, height: { min: 48 } }, size: { min: 99 } }] }";
    let good = block(&base64("scene.png"));
    for (bad, problem) in [
        (
            base64("narrow.png"),
            "$.content[0].image.width to be 64, got 63",
        ),
        (
            base64("scene.jpg"),
            r#"(JPEG, 64×48) whose mimeType says "image/png""#,
        ),
        (base64("scene.png")[..140].to_owned(), "one that is damaged"),
        ("AAAA".repeat(40), "120 bytes that are no PNG"),
        (
            "AAAA".to_owned(),
            "$.content[0].size to be at least 99, got 3",
        ),
    ] {
        let run = answering(&good, &block(&bad), expect).exits(1);
        assert_eq!(run.statuses(), ["passed", "failed"]);
        let failures = run.result("it", "b")["failures"].as_array().unwrap();
        let mut messages = failures.iter().map(|f| f["message"].as_str().unwrap());
        assert!(messages.any(|m| m.contains(problem)), "{failures:?}");
    }
}
