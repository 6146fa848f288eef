//! Passes every byte on unchanged, after the recording has seen it.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use mcp_parity_runner::{Launch, PipedProgram};
use tokio::sync::oneshot;

use crate::record::recording::Recording;
use crate::record::signals::Signals;
use crate::record::upstream::ApiRecording;

/// A longer line is passed on, and not recorded.
const MAX_LINE_BYTES: usize = 64 * 1024 * 1024;
/// How long stdout may stay open and silent after the server has ended, held by a child of it.
const LINGER: Duration = Duration::from_secs(2);

pub(crate) fn run(
    program: &OsString,
    arguments: &[OsString],
    recording: Recording,
    api: Option<ApiRecording>,
) -> io::Result<ExitStatus> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(relay(
        program,
        arguments,
        Arc::new(Mutex::new(recording)),
        api,
    ))
}

async fn relay(
    program: &OsString,
    arguments: &[OsString],
    recording: Arc<Mutex<Recording>>,
    api: Option<ApiRecording>,
) -> io::Result<ExitStatus> {
    let mut signals = Signals::new()?;
    let ((stdin, to_server), (from_server, stdout)) = (io::pipe()?, io::pipe()?);
    let stand_in = api.as_ref().map(ApiRecording::start).transpose()?;
    let mut launch = Launch::new(Vec::new(), ".");
    stand_in.iter().for_each(|(one, _)| one.apply(&mut launch));
    let mut server = PipedProgram::spawn(
        program,
        arguments,
        launch.env,
        &launch.family.unwrap_or_default(),
        stdin,
        stdout,
    )?;

    let shared = Arc::clone(&recording);
    thread::spawn(move || {
        let see = |line: &[u8]| lock(&shared).host_sent(line);
        pump(io::stdin(), to_server, &AtomicUsize::new(0), see);
    });
    let (done, mut drained) = oneshot::channel::<()>();
    let turns = Arc::new(AtomicUsize::new(0));
    let (shared, counted) = (Arc::clone(&recording), Arc::clone(&turns));
    thread::spawn(move || {
        let see = |line: &[u8]| lock(&shared).server_sent(line);
        pump(from_server, io::stdout(), &counted, see);
        drop(done);
    });

    let status = loop {
        tokio::select! {
            status = server.wait() => break status?,
            signal = signals.next() => signal.pass_to(&server),
            never = ApiRecording::keep_saving(api.as_ref()) => match never {},
        }
    };
    loop {
        let before = turns.load(Ordering::SeqCst);
        tokio::select! {
            _ = &mut drained => break,
            _ = signals.next() => break,
            () = tokio::time::sleep(LINGER) => {}
        }
        if before % 2 == 1 && before == turns.load(Ordering::SeqCst) {
            break;
        }
    }
    lock(&recording).close();
    api.iter().for_each(ApiRecording::save);
    Ok(status)
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Copies until either end closes. `turns` is odd while it waits for input.
fn pump(mut from: impl Read, mut to: impl Write, turns: &AtomicUsize, see: impl Fn(&[u8])) {
    let (mut buffer, mut line) = (vec![0; 64 * 1024], Vec::new());
    loop {
        turns.fetch_add(1, Ordering::SeqCst);
        let read = from.read(&mut buffer);
        turns.fetch_add(1, Ordering::SeqCst);
        let chunk = match read {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return see(&line),
            Ok(length) => &buffer[..length],
        };
        for part in chunk.split_inclusive(|byte| *byte == b'\n') {
            if line.len() <= MAX_LINE_BYTES {
                line.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                see(&std::mem::take(&mut line));
            }
        }
        if to.write_all(chunk).and_then(|()| to.flush()).is_err() {
            return;
        }
    }
}
