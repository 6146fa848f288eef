//! Parses an event stream. Unlike a library's parser, it shows what a server leaves unfinished.

use std::sync::Arc;

use mcp_parity_model::{Frame, Limit, Limits, StreamEvent};

#[derive(Debug, Default)]
pub(super) struct Events {
    line: Vec<u8>,
    /// The last byte was a CR, so an LF ends no further line.
    after_cr: bool,
    past_first_line: bool,
    event: StreamEvent,
    data: Option<Vec<u8>>,
    /// An event was given out before its blank line.
    owes_blank_line: bool,
    /// That was in the middle of a line, so the next line ending makes no blank line.
    owes_line_ending: bool,
    unterminated: bool,
    limits: Limits,
}

impl Events {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// The events that `chunk` completes.
    pub(super) fn push(&mut self, mut chunk: &[u8]) -> Vec<StreamEvent> {
        let mut events = Vec::new();
        while !chunk.is_empty() {
            if std::mem::take(&mut self.after_cr) && chunk[0] == b'\n' {
                chunk = &chunk[1..];
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', chunk) else {
                self.line.extend_from_slice(chunk);
                break;
            };
            self.line.extend_from_slice(&chunk[..end]);
            if self.overflowed() {
                break;
            }
            self.after_cr = chunk[end] == b'\r';
            chunk = &chunk[end + 1..];
            events.extend(self.end_line());
        }
        events
    }

    pub(super) fn overflowed(&self) -> bool {
        self.line.len() + self.data.as_ref().map_or(0, Vec::len)
            > self.limits.get(Limit::MessageSize)
    }

    pub(super) fn is_midway(&self) -> bool {
        self.data.is_some() || !self.line.is_empty()
    }

    /// The stream has ended or gone quiet: gives out the unfinished event, if its data is whole.
    pub(super) fn pause(&mut self) -> Option<StreamEvent> {
        let (field, value) = self.field(&self.line);
        let last = (field == b"data" && !value.is_empty()).then_some(value);
        let data = Vec::from_iter(self.data.as_deref().into_iter().chain(last)).join(&b'\n');
        let frame = Frame::parse_within(data.trim_ascii().to_vec(), &self.limits);
        frame.json.as_ref()?.as_object()?;
        // The start of any other line stays, since its rest may still come.
        if last.is_some() {
            (self.line, self.owes_line_ending, self.past_first_line) = (Vec::new(), true, true);
        }
        self.data = None;
        self.unterminated |= std::mem::replace(&mut self.owes_blank_line, true);
        let mut event = std::mem::take(&mut self.event);
        event.data = Some(Arc::new(frame));
        Some(event)
    }

    /// Whether an event with a whole message was never ended.
    pub(super) fn left_unterminated(&self) -> bool {
        self.unterminated || self.owes_blank_line
    }

    /// The name and the value in a line.
    fn field<'l>(&self, line: &'l [u8]) -> (&'l [u8], &'l [u8]) {
        let line = self.without_mark(line);
        let colon = memchr::memchr(b':', line).unwrap_or(line.len());
        let value = line.get(colon + 1..).unwrap_or_default();
        (&line[..colon], value.strip_prefix(b" ").unwrap_or(value))
    }

    /// A stream may begin with a byte-order mark.
    fn without_mark<'l>(&self, line: &'l [u8]) -> &'l [u8] {
        let rest = line.strip_prefix("\u{feff}".as_bytes());
        rest.filter(|_| !self.past_first_line).unwrap_or(line)
    }

    fn end_line(&mut self) -> Option<StreamEvent> {
        let line = std::mem::take(&mut self.line);
        let (is_blank, (field, value)) = (self.without_mark(&line).is_empty(), self.field(&line));
        self.past_first_line = true;
        if std::mem::take(&mut self.owes_line_ending) {
            self.unterminated |= !line.trim_ascii().is_empty();
        } else if is_blank {
            return self.end_event();
        }
        if field == b"data" && !value.trim_ascii().is_empty() {
            self.unterminated |= std::mem::take(&mut self.owes_blank_line);
        }
        let text = || String::from_utf8_lossy(value).into_owned();
        match (field, &mut self.data) {
            (b"data", Some(data)) => data.extend([b"\n", value].concat()),
            (b"data", None) => self.data = Some(value.to_vec()),
            (b"event", _) => self.event.name = Some(text()),
            (b"id", _) if !value.contains(&0) => self.event.id = Some(text()),
            (b"retry", _) if value.iter().all(u8::is_ascii_digit) => {
                self.event.retry = text().parse().ok().or(self.event.retry);
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<StreamEvent> {
        self.owes_blank_line = false;
        let mut event = std::mem::take(&mut self.event);
        let data = self
            .data
            .take()
            .filter(|data| !data.trim_ascii().is_empty());
        event.data = data.map(|data| Arc::new(Frame::parse_within(data, &self.limits)));
        (event.data.is_some() || event.id.is_some() || event.retry.is_some()).then_some(event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(event: &StreamEvent) -> String {
        let data = event
            .data
            .as_ref()
            .map(|frame| String::from_utf8_lossy(&frame.bytes));
        format!("{:?} {:?} {:?} {data:?}", event.name, event.id, event.retry)
    }

    #[test]
    fn any_line_ending_and_any_split_give_the_same_events() {
        for ending in ["\n", "\r\n", "\r"] {
            let stream =
                "\u{feff}id: 1\nretry: 5\ndata:\n\n: hi\n\nevent:message\ndata: a\ndata:  b\n\n";
            let stream = stream.replace('\n', ending).into_bytes();
            for at in 0..stream.len() {
                let mut parser = Events::default();
                let events = [parser.push(&stream[..at]), parser.push(&stream[at..])].concat();
                let expected = [
                    r#"None Some("1") Some(5) None"#,
                    r#"Some("message") None None Some("a\n b")"#,
                ];
                assert_eq!(events.iter().map(told).collect::<Vec<_>>(), expected);
                assert!(!parser.left_unterminated());
            }
        }
    }

    /// The events, and whether one was left unended, with a pause after each chunk.
    fn slowly(chunks: &[&str]) -> (Vec<String>, bool) {
        let (mut parser, mut events) = (Events::default(), Vec::new());
        for chunk in chunks {
            events.extend(parser.push(chunk.as_bytes()));
            events.extend(parser.pause());
        }
        (
            events.iter().map(told).collect(),
            parser.left_unterminated(),
        )
    }

    #[test]
    fn a_pause_loses_no_field_and_joins_no_lines() {
        let message = r#"None None None Some("{}")"#.to_owned();
        let id = r#"None Some("2") None None"#.to_owned();
        assert_eq!(
            slowly(&["data: {}\ni", "d: 2\nretry: +5\ndata:\n\n"]),
            (vec![message, id], false)
        );
        assert!(!slowly(&["data: {}\ndata", "base: x\n\n"]).1);
        assert_eq!(slowly(&["data:{\"a\":1\ndata:2}"]), (Vec::new(), false));
    }

    #[test]
    fn the_end_of_a_paused_line_is_no_blank_line() {
        for (rest, blamed) in [
            ("\n", true),
            (" \r\n\r\n", false),
            ("\ndata: {}\n\n", true),
            ("data: {}\n\n", true),
        ] {
            assert_eq!(slowly(&["data: {}", rest]).1, blamed, "{rest:?}");
        }
    }

    #[test]
    fn an_unended_event_is_given_out_once_and_blamed_only_if_no_blank_line_follows() {
        for (rest, blamed) in [("", true), ("\n", false), ("data: {}\n\n", true)] {
            let mut parser = Events::default();
            assert!(parser.push(b"data: {\"id\":1}\n").is_empty());
            assert!(parser.pause().is_some());
            assert_eq!(
                parser.push(rest.as_bytes()).len(),
                usize::from(rest.len() > 1)
            );
            assert_eq!(parser.left_unterminated(), blamed, "{rest:?}");
        }
    }
}
