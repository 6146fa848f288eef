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
        let mut data = self.data.clone().unwrap_or_default();
        data.extend_from_slice(self.line.strip_prefix(b"data:").unwrap_or_default());
        let frame = Frame::parse_within(data.trim_ascii().to_vec(), &self.limits);
        frame.json.as_ref()?.as_object()?;
        (self.line, self.data, self.owes_blank_line) = (Vec::new(), None, true);
        let mut event = std::mem::take(&mut self.event);
        event.data = Some(Arc::new(frame));
        Some(event)
    }

    /// Whether an event with a whole message was never ended.
    pub(super) fn left_unterminated(&self) -> bool {
        self.unterminated || self.owes_blank_line
    }

    fn end_line(&mut self) -> Option<StreamEvent> {
        let line = std::mem::take(&mut self.line);
        let is_first = !std::mem::replace(&mut self.past_first_line, true);
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .filter(|_| is_first)
            .unwrap_or(&line);
        if line.is_empty() {
            return self.end_event();
        }
        let colon = memchr::memchr(b':', line).unwrap_or(line.len());
        let value = line.get(colon + 1..).unwrap_or_default();
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match (&line[..colon], &mut self.data) {
            (b"data", Some(data)) => data.extend([b"\n", value].concat()),
            (b"data", None) => {
                self.unterminated |= std::mem::take(&mut self.owes_blank_line);
                self.data = Some(value.to_vec());
            }
            (b"event", _) => self.event.name = Some(text()),
            (b"id", _) if !value.contains(&0) => self.event.id = Some(text()),
            (b"retry", _) => self.event.retry = text().parse().ok().or(self.event.retry),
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
