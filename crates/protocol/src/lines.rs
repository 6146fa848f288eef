//! Cuts a server's stdout into frames.
//!
//! A message that is framed wrongly is still delivered, after its fault, so that the user hears
//! of the cause and not of a timeout.

use mcp_parity_model::{Frame, FramingFault, Json, Limit, Limits};

/// Searching for misframed messages is quadratic, so it stops at this size.
const MAX_RECOVERED_BYTES: usize = 1024 * 1024;

#[derive(Debug)]
pub(crate) enum LinePiece {
    Frame(Frame),
    Fault(FramingFault),
}

#[derive(Debug, Default)]
pub(crate) struct Lines {
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// Earlier lines that together begin a JSON object.
    spread: Vec<u8>,
    /// A message was delivered before its newline, which only spaces may precede.
    owes_newline: bool,
    pieces: Vec<LinePiece>,
    limits: Limits,
}

impl Lines {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    pub(crate) fn push(&mut self, mut chunk: &[u8]) {
        if self.owes_newline
            && let Some(next) = chunk.iter().find(|byte| !b" \t\r".contains(byte))
        {
            self.owes_newline = false;
            if *next != b'\n' {
                self.pieces
                    .push(LinePiece::Fault(FramingFault::Unterminated));
            }
        }
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.line.extend_from_slice(&chunk[..end]);
            if self.overflowed() {
                return;
            }
            chunk = &chunk[end + 1..];
            self.end_line();
        }
        self.line.extend_from_slice(chunk);
    }

    pub(crate) fn overflowed(&self) -> bool {
        self.line.len() > self.limits.get(Limit::MessageSize)
    }

    /// Whether [`Lines::pause`] has anything to look at.
    pub(crate) fn is_midway(&self) -> bool {
        !self.line.is_empty()
    }

    /// The server has gone quiet in the middle of a line: deliver it, if it is a whole message.
    pub(crate) fn pause(&mut self) {
        let whole = [&self.spread[..], &self.line].concat();
        if self.line.trim_ascii_end().ends_with(b"}")
            && split_messages(&whole).iter().any(is_message)
        {
            self.end_line();
            self.owes_newline = true;
        }
    }

    pub(crate) fn finish(&mut self) {
        self.pause();
        if std::mem::take(&mut self.owes_newline) {
            self.pieces
                .push(LinePiece::Fault(FramingFault::Unterminated));
        }
        self.end_line();
        self.give_up_spread();
    }

    pub(crate) fn take(&mut self) -> Vec<LinePiece> {
        std::mem::take(&mut self.pieces)
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        line.pop_if(|last| *last == b'\r');
        if line.trim_ascii().is_empty() {
            return;
        }
        let frame = Frame::parse_within(line, &self.limits);
        if is_message(&frame) || frame.beyond.is_some() {
            self.give_up_spread();
            self.pieces.push(LinePiece::Frame(frame));
        } else if self.spread.is_empty() {
            self.odd_line(frame);
        } else {
            self.continue_spread(&frame.bytes);
        }
    }

    fn odd_line(&mut self, frame: Frame) {
        let error = Json::parse(&String::from_utf8_lossy(&frame.bytes)).err();
        let opens_object = frame.bytes.trim_ascii_start().starts_with(b"{");
        match error {
            Some(error) if opens_object && error.is_incomplete() => {
                self.spread = frame.bytes;
                self.spread.push(b'\n');
            }
            Some(_) => {
                let frames = split_messages(&frame.bytes);
                if frames.iter().filter(|frame| is_message(frame)).count() > 1 {
                    self.pieces
                        .push(LinePiece::Fault(FramingFault::Unterminated));
                }
                self.pieces.extend(frames.into_iter().map(LinePiece::Frame));
            }
            None => self.pieces.push(LinePiece::Frame(frame)),
        }
    }

    fn continue_spread(&mut self, line: &[u8]) {
        self.spread.extend_from_slice(line);
        // An indented brace closes an inner object.
        if line.ends_with(b"}") && !line.starts_with(b" ") {
            let frame = Frame::parse(self.spread.clone());
            if is_message(&frame) {
                self.spread.clear();
                self.pieces.extend([
                    LinePiece::Fault(FramingFault::MultiLine),
                    LinePiece::Frame(frame),
                ]);
                return;
            }
            if frame.json.is_some() {
                return self.give_up_spread();
            }
        }
        self.spread.push(b'\n');
        if self.spread.len() > MAX_RECOVERED_BYTES {
            self.give_up_spread();
        }
    }

    fn give_up_spread(&mut self) {
        let mut spread = std::mem::take(&mut self.spread);
        spread.pop_if(|last| *last == b'\n');
        if !spread.is_empty() {
            self.pieces.push(LinePiece::Frame(Frame::parse(spread)));
        }
    }
}

fn is_message(frame: &Frame) -> bool {
    frame
        .json
        .as_ref()
        .is_some_and(|json| json.get("jsonrpc").is_some())
}

/// Splits a line into the messages in it and the noise around them.
fn split_messages(bytes: &[u8]) -> Vec<Frame> {
    let mut frames = Vec::new();
    let mut rest = match str::from_utf8(bytes) {
        Ok(text) if text.len() <= MAX_RECOVERED_BYTES => text,
        _ => return vec![Frame::parse(bytes.to_vec())],
    };
    let noise = |text: &str| (!text.is_empty()).then(|| Frame::new(text.into(), None));
    while let Some((start, frame)) = first_message(rest) {
        let end = start + frame.bytes.len();
        frames.extend(noise(&rest[..start]));
        frames.push(frame);
        rest = &rest[end..];
    }
    frames.extend(noise(rest));
    frames
}

/// Only the first object counts: a later one would be a part of a broken message.
fn first_message(text: &str) -> Option<(usize, Frame)> {
    let start = text.find('{')?;
    let end = match Json::parse(&text[start..]) {
        Ok(_) => text.len(),
        Err(error) if error.is_trailing() => start + error.offset,
        Err(_) => return None,
    };
    let frame = Frame::parse(text[start..end].into());
    // A request quoted in a log line is not the server's own.
    let is_reply = frame
        .json
        .as_ref()
        .is_some_and(|json| json.get("method").is_none());
    (is_message(&frame) && (is_reply || start == 0)).then_some((start, frame))
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    /// Feeds the chunks with a pause after each.
    fn cut(chunks: &[&str]) -> Vec<String> {
        let mut lines = Lines::default();
        for chunk in chunks {
            lines.push(chunk.as_bytes());
            lines.pause();
        }
        lines.finish();
        let describe = |piece| match piece {
            LinePiece::Frame(frame) if is_message(&frame) => "message".to_owned(),
            LinePiece::Frame(frame) => String::from_utf8(frame.bytes).unwrap(),
            LinePiece::Fault(fault) => format!("{fault:?}"),
        };
        lines.take().into_iter().map(describe).collect()
    }

    #[test]
    fn where_a_stream_is_split_changes_nothing() {
        let stream = format!("{REPLY}\r\nhello\n{REPLY}\n");
        for at in 1..stream.len() {
            assert_eq!(
                cut(&[&stream[..at], &stream[at..]]),
                ["message", "hello", "message"]
            );
        }
    }

    #[test]
    fn spaces_after_a_message_neither_cause_a_fault_nor_hide_one() {
        assert_eq!(cut(&[REPLY, " \t", "\r", "\n"]), ["message"]);
        assert_eq!(cut(&[&format!("{REPLY} ")]), ["message", "Unterminated"]);
        assert_eq!(
            cut(&[REPLY, "\r", REPLY, "\n"]),
            ["message", "Unterminated", "message"]
        );
    }

    #[test]
    fn misframed_messages_are_delivered_with_their_fault() {
        let pretty = format!("{:#}\n", Json::parse(REPLY).unwrap());
        assert_eq!(cut(&[&pretty]), ["MultiLine", "message"]);
        assert_eq!(
            cut(&[REPLY, REPLY, "\n"]),
            ["message", "Unterminated", "message"]
        );
        assert_eq!(
            cut(&[&format!("Starting...{REPLY}\n")]),
            ["Starting...", "message"]
        );
    }

    #[test]
    fn a_line_that_only_begins_an_object_swallows_no_message() {
        assert_eq!(cut(&[&format!("{{\n{REPLY}\n")]), ["{", "message"]);
    }
}
