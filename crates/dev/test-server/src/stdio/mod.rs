//! The stdio transport: reads messages, and runs each call on a thread of its own.

mod output;

use std::io::{self, BufRead};
use std::thread;

use serde_json::Value;

use crate::fault::Fault;
use crate::options::Options;
use crate::process;
use crate::session::Session;
use output::Output;

/// Serves until stdin ends.
pub(crate) fn serve(options: &Options) -> io::Result<()> {
    if options.has(Fault::Banner) {
        println!("Test server listening on stdio");
    }
    if options.has(Fault::NeverRead) {
        process::linger();
    }
    let (session, output) = (&Session::new(options), &Output::new(options));
    let mut input = io::stdin().lock();
    thread::scope(|scope| {
        let mut read_all = || {
            while let Some(bytes) = read_message(&mut input, options)? {
                options.record("read", String::from_utf8_lossy(bytes.trim_ascii_end()))?;
                match serde_json::from_slice::<Value>(&bytes) {
                    Ok(message) if session.admit(&message) => {
                        scope.spawn(move || session.handle(&message, output));
                    }
                    Ok(message) => session.handle(&message, output),
                    Err(_) if bytes.trim_ascii().is_empty() => {}
                    Err(_) => session.refuse_unreadable(output),
                }
                if options.has(Fault::StopReading) && output.has_listed_tools() {
                    process::linger();
                }
            }
            Ok(())
        };
        let ended = read_all();
        session.close();
        ended
    })
}

fn read_message(input: &mut impl BufRead, options: &Options) -> io::Result<Option<Vec<u8>>> {
    if options.has(Fault::ContentLength) {
        return read_after_header(input);
    }
    let mut line = Vec::new();
    Ok((input.read_until(b'\n', &mut line)? > 0).then_some(line))
}

/// Reads as a language server does, to which a line of JSON is one more unknown header.
fn read_after_header(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.read_line(&mut header)? == 0 {
            return Ok(None);
        }
        if let Some(value) = header.strip_prefix("Content-Length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = vec![0; length];
            input.read_exact(&mut body)?;
            return Ok(Some(body));
        }
    }
}
