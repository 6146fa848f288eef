//! The elements that carry JSON to the page's script. A browser runs none of them.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;

/// A block ends with the case that takes it past this size. The page decodes one at a time.
const BLOCK_BYTES: usize = 128 * 1024;
/// Blocks after this much are compressed, so a small report pays nothing and can be searched as text.
const PLAIN_BYTES: usize = 1024 * 1024;

pub(super) fn write_part(
    out: &mut impl Write,
    name: &str,
    part: &impl Serialize,
) -> io::Result<()> {
    write!(out, r#"<script type="application/json" id="data-{name}">"#)?;
    write_escaped(out, &serde_json::to_vec(part)?)?;
    writeln!(out, "</script>")
}

/// Writes a line of JSON for each case, in blocks that say which cases they hold.
pub(super) fn write_cases<T: Serialize>(
    out: &mut impl Write,
    cases: impl Iterator<Item = io::Result<T>>,
) -> io::Result<()> {
    let (mut block, mut first, mut written) = (Vec::new(), 0, 0);
    let mut cases = cases.enumerate().peekable();
    while let Some((number, case)) = cases.next() {
        serde_json::to_writer(&mut block, &case?)?;
        block.push(b'\n');
        if block.len() >= BLOCK_BYTES || cases.peek().is_none() {
            write!(out, r#"<script data-first="{first}" data-last="{number}" "#)?;
            write_block(out, &block, written >= PLAIN_BYTES)?;
            (first, written) = (number + 1, written + block.len());
            block.clear();
        }
    }
    Ok(())
}

fn write_block(out: &mut impl Write, lines: &[u8], compress: bool) -> io::Result<()> {
    if compress {
        write!(out, r#"type="application/zlib">"#)?;
        let text = EncoderWriter::new(&mut *out, &STANDARD);
        let mut zlib = ZlibEncoder::new(text, Compression::fast());
        zlib.write_all(lines)?;
        zlib.finish()?.finish()?;
    } else {
        write!(out, r#"type="application/jsonl">"#)?;
        write_escaped(out, lines)?;
    }
    writeln!(out, "</script>")
}

/// Leaves no `<` in the JSON, so that no text can end its element or open a comment in it.
fn write_escaped(out: &mut impl Write, json: &[u8]) -> io::Result<()> {
    let mut start = 0;
    for bracket in memchr::memchr_iter(b'<', json) {
        out.write_all(&json[start..bracket])?;
        out.write_all(br"\u003c")?;
        start = bracket + 1;
    }
    out.write_all(&json[start..])
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use base64::Engine;
    use flate2::read::ZlibDecoder;

    use super::*;

    #[test]
    fn every_case_is_in_the_block_that_claims_it() {
        let case = |number: usize| format!("{number} {}", "x".repeat(9_000));
        let mut html = Vec::new();
        write_cases(&mut html, (0..150).map(|number| Ok(case(number)))).unwrap();

        let (mut cases, mut compressed) = (Vec::<String>::new(), 0);
        for block in str::from_utf8(&html)
            .unwrap()
            .split_terminator("</script>\n")
        {
            let (tag, text) = block.split_once('>').unwrap();
            let mut lines = text.to_owned();
            if tag.contains("zlib") {
                compressed += 1;
                lines.clear();
                let bytes = STANDARD.decode(text).unwrap();
                ZlibDecoder::new(&*bytes)
                    .read_to_string(&mut lines)
                    .unwrap();
            }
            let first = cases.len();
            cases.extend(
                lines
                    .lines()
                    .map(|line| serde_json::from_str(line).unwrap()),
            );
            let last = cases.len() - 1;
            assert!(tag.contains(&format!(r#"data-first="{first}" data-last="{last}""#)));
        }
        assert_eq!(compressed, 2);
        assert_eq!(cases, Vec::from_iter((0..150).map(case)));
    }
}
