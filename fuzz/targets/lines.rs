//! Stdio framing loses no byte and no message, however a stream arrives.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/protocol/src/lines.rs"]
mod lines;

use libfuzzer_sys::fuzz_target;
use lines::{LinePiece, Lines};
use mcp_parity_fuzz::chunkings;
use mcp_parity_model::{Frame, FramingFault};

type Cut = Vec<Result<Vec<u8>, FramingFault>>;

fuzz_target!(|stream: &[u8]| {
    let at_once = cut(&[stream], false);
    let lines = stream.split_inclusive(|byte| *byte == b'\n');
    let messages: Vec<_> = lines.filter(|line| is_message(line)).collect();
    for chunks in chunkings(stream) {
        assert_eq!(cut(&chunks, false), at_once);
        check_nothing_is_lost(stream, &messages, &cut(&chunks, true));
    }
    check_nothing_is_lost(stream, &messages, &at_once);

    // A server that frames its messages well is never blamed, however slowly it writes.
    let trimmed = messages.iter().map(|line| Ok(line.trim_ascii().to_vec()));
    let expected: Cut = trimmed.collect();
    for chunks in chunkings(&messages.concat()) {
        assert_eq!(cut(&chunks, true), expected);
    }
});

fn is_message(line: &[u8]) -> bool {
    let json = Frame::parse(line.to_vec()).json;
    line.ends_with(b"\n") && json.is_some_and(|json| json.get("jsonrpc").is_some())
}

fn cut(chunks: &[&[u8]], pauses: bool) -> Cut {
    let mut lines = Lines::default();
    for chunk in chunks {
        lines.push(chunk);
        if pauses {
            lines.pause();
        }
    }
    lines.finish();
    let pieces = lines.take().into_iter().map(|piece| match piece {
        LinePiece::Frame(frame) => Ok(frame.bytes.trim_ascii().to_vec()),
        LinePiece::Fault(fault) => Err(fault),
    });
    pieces.collect()
}

fn check_nothing_is_lost(stream: &[u8], messages: &[&[u8]], cut: &Cut) {
    let mut frames = cut.iter().flatten();
    for message in messages {
        assert!(frames.any(|frame| frame == message.trim_ascii()), "{cut:?}");
    }
    let shows = |byte: &&u8| !byte.is_ascii_whitespace();
    let delivered = cut.iter().flatten().flatten().filter(shows);
    assert!(delivered.eq(stream.iter().filter(shows)), "{cut:?}");
}
