//! Writes messages to stdout, with the faults of framing and volume.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::fault::Fault;
use crate::options::Options;
use crate::process;
use crate::rpc::Outlet;
use crate::volume::{chatter, reply_text};

pub(super) struct Output<'a> {
    options: &'a Options,
    /// The size of the pieces of the next reply; 0 leaves it whole.
    piece: AtomicUsize,
    listed_tools: AtomicBool,
}

impl<'a> Output<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self {
            options,
            piece: AtomicUsize::new(0),
            listed_tools: AtomicBool::new(false),
        }
    }

    /// Whether the last page of tools has been sent.
    pub(super) fn has_listed_tools(&self) -> bool {
        self.listed_tools.load(Ordering::SeqCst)
    }

    /// `method` is that of the request which the message answers.
    fn frame(&self, message: &Value, method: Option<&str>) -> Vec<u8> {
        let spoils = |fault| method.is_some_and(|method| self.options.spoils(fault, method));
        let text = match method {
            _ if spoils(Fault::Pretty) => format!("{message:#}"),
            Some(method) => reply_text(self.options, method, message),
            None => message.to_string(),
        };
        let mut body = if spoils(Fault::InvalidUtf8) {
            let latin1 = |character| u8::try_from(character).unwrap_or(b'?');
            text.chars().map(latin1).collect()
        } else {
            text.into_bytes()
        };
        if self.options.has(Fault::ContentLength) {
            let header = format!("Content-Length: {}\r\n\r\n", body.len());
            return [header.into_bytes(), body].concat();
        }
        if spoils(Fault::Crlf) {
            body.push(b'\r');
        }
        if !spoils(Fault::NoNewline) {
            body.push(b'\n');
        }
        body
    }
}

impl Outlet for Output<'_> {
    fn send(&self, message: &Value) {
        write(&self.frame(message, None));
    }

    fn reply(&self, method: &str, message: &Value) {
        let spoils = |fault| self.options.spoils(fault, method);
        if spoils(Fault::FloodStderr) {
            eprint!("{}", "debug: still working on it\n".repeat(160_000));
        }
        if spoils(Fault::EndlessLine) {
            write(br#"{"jsonrpc":"2.0","result":{"text":""#);
            flood("x");
        }
        if spoils(Fault::FloodStdout) {
            flood("debug: still working on it\n");
        }
        if spoils(Fault::FloodNotifications) {
            flood(&format!("{}\n", chatter()));
        }
        let bytes = self.frame(message, Some(method));
        match self.piece.swap(0, Ordering::SeqCst) {
            _ if spoils(Fault::Drip) => write_in_pieces(&bytes, 1, Duration::from_secs(1)),
            0 => write(&bytes),
            size => write_in_pieces(&bytes, size, Duration::from_millis(1)),
        }
        if method == "tools/list" && message["result"].get("nextCursor").is_none() {
            self.listed_tools.store(true, Ordering::SeqCst);
        }
    }

    fn split_next_reply(&self, size: usize) {
        self.piece.store(size, Ordering::SeqCst);
    }
}

fn write(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        process::exit(1, &format!("cannot write to stdout: {error}"));
    }
}

fn write_in_pieces(bytes: &[u8], size: usize, pause: Duration) {
    // The lock is reentrant, and keeps other replies from coming between the pieces.
    let _stdout = io::stdout().lock();
    for piece in bytes.chunks(size) {
        write(piece);
        thread::sleep(pause);
    }
}

fn flood(text: &str) -> ! {
    let block = text.repeat(64 * 1024 / text.len());
    loop {
        write(block.as_bytes());
    }
}
