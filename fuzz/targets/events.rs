//! An event stream reads as the HTML standard says, however it arrives.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/protocol/src/http/events.rs"]
mod events;

use events::Events;
use libfuzzer_sys::fuzz_target;
use mcp_parity_fuzz::chunkings;
use mcp_parity_model::{Json, StreamEvent};

#[derive(Debug, Clone, Default, PartialEq)]
struct Event {
    name: Option<String>,
    id: Option<String>,
    retry: Option<u64>,
    data: Option<String>,
}

fuzz_target!(|bytes: &[u8]| {
    let stream = [bytes, b"\n\n"].concat();
    let expected = by_the_standard(&String::from_utf8_lossy(&stream));
    // A pause gives out an event early if its data is an object so far. More data may yet spoil it.
    let all_are_json = (expected.iter().flat_map(|event| &event.data))
        .all(|data| Json::parse(data).is_ok() || !data.contains('}'));
    for chunks in chunkings(&stream) {
        assert_eq!(read(&chunks, false), (expected.clone(), false));
        let (paused, blamed) = read(&chunks, true);
        if all_are_json {
            assert_eq!(messages(&paused), messages(&expected));
            assert_eq!(last_id(&paused), last_id(&expected));
            assert!(!blamed);
        }
    }
});

fn messages(events: &[Event]) -> Vec<Option<Json>> {
    let data = events.iter().flat_map(|event| &event.data);
    data.map(|data| Json::parse(data).ok()).collect()
}

/// Where a broken stream would be resumed.
fn last_id(events: &[Event]) -> Option<&String> {
    events.iter().rev().find_map(|event| event.id.as_ref())
}

/// The events, and whether the server is blamed for leaving one unended.
fn read(chunks: &[&[u8]], pauses: bool) -> (Vec<Event>, bool) {
    let (mut parser, mut events) = (Events::default(), Vec::new());
    for chunk in chunks {
        events.extend(parser.push(chunk));
        if pauses {
            events.extend(parser.pause());
        }
    }
    let plain = |event: StreamEvent| Event {
        name: event.name,
        id: event.id,
        retry: event.retry,
        data: (event.data).map(|frame| String::from_utf8_lossy(&frame.bytes).into_owned()),
    };
    let events = events.into_iter().map(plain).collect();
    (events, parser.left_unterminated())
}

/// Blank data counts as none, and an id or a retry alone is an event too.
fn by_the_standard(stream: &str) -> Vec<Event> {
    let stream = stream.strip_prefix('\u{feff}').unwrap_or(stream);
    let (mut events, mut event, mut data) = (Vec::new(), Event::default(), Vec::new());
    let stream = stream.replace("\r\n", "\n").replace('\r', "\n");
    for line in stream.split_terminator('\n') {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "data" => data.push(value),
            "event" => event.name = Some(value.into()),
            "id" if !value.contains('\0') => event.id = Some(value.into()),
            "retry" if value.bytes().all(|byte| byte.is_ascii_digit()) => {
                event.retry = value.parse().ok().or(event.retry);
            }
            _ if line.is_empty() => {
                let data = std::mem::take(&mut data).join("\n");
                event.data = Some(data).filter(|data| !data.trim_ascii().is_empty());
                events.push(std::mem::take(&mut event));
            }
            _ => {}
        }
    }
    events.retain(|event| event.data.is_some() || event.id.is_some() || event.retry.is_some());
    events
}
