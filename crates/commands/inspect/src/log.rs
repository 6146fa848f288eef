//! The latest messages of all servers, each reply with the time that it took.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use mcp_parity_model::{Direction, Event, Texts};
use mcp_parity_runner::Listener;
use serde::Serialize;

const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: usize = 32 * 1024 * 1024;
/// How many a page gets at once.
const BATCH: usize = 2_000;
const MAX_AWAITED: usize = 4_096;

#[derive(Default)]
pub(crate) struct WireLog(Mutex<Book>);

#[derive(Default)]
struct Book {
    entries: VecDeque<LogLine>,
    bytes: usize,
    last: u64,
    /// By server, whether parity sent it, and id: the method of a request, and when it came.
    awaited: BTreeMap<(String, bool, String), (String, Instant)>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogLine {
    number: u64,
    /// Milliseconds since 1970.
    time: i64,
    server: String,
    direction: Direction,
    /// For a reply, that of its request.
    method: Option<String>,
    id: Option<String>,
    is_reply: bool,
    is_refusal: bool,
    /// Milliseconds.
    duration: Option<f64>,
    text: String,
}

impl Texts for LogLine {
    fn rewrite_keyed(&mut self, with: &dyn Fn(Option<&str>, &str) -> Option<String>) {
        self.text.rewrite_keyed(with);
    }
}

impl WireLog {
    fn book(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn listener(self: &Arc<Self>) -> Listener {
        let log = Arc::clone(self);
        Arc::new(move |event| {
            if let Event::Wire {
                implementation,
                message,
                id,
                method,
                is_refusal,
            } = event
            {
                log.book().add(LogLine {
                    number: 0,
                    time: chrono::Utc::now().timestamp_millis(),
                    server: implementation.to_owned(),
                    direction: message.direction,
                    method: method.map(str::to_owned),
                    id: id.map(str::to_owned),
                    is_reply: id.is_some() && method.is_none(),
                    is_refusal,
                    duration: None,
                    text: message.text.clone(),
                });
            }
        })
    }

    pub(crate) fn after(&self, number: u64) -> Vec<LogLine> {
        let entries = &self.book().entries;
        let first = entries.partition_point(|entry| entry.number <= number);
        entries.range(first..).take(BATCH).cloned().collect()
    }
}

impl Book {
    fn add(&mut self, mut entry: LogLine) {
        if let Some(id) = &entry.id {
            let is_ours = (entry.direction == Direction::Sent) != entry.is_reply;
            let key = (entry.server.clone(), is_ours, id.clone());
            if let Some(method) = &entry.method {
                if self.awaited.len() >= MAX_AWAITED {
                    self.awaited.pop_first();
                }
                self.awaited.insert(key, (method.clone(), Instant::now()));
            } else if let Some((method, since)) = self.awaited.remove(&key) {
                entry.method = Some(method);
                entry.duration = Some(since.elapsed().as_secs_f64() * 1000.0);
            }
        }
        self.last += 1;
        entry.number = self.last;
        self.bytes += entry.text.len();
        self.entries.push_back(entry);
        while self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES {
            self.bytes -= self.entries.pop_front().map_or(0, |old| old.text.len());
        }
    }
}
