//! The stdio transport: one message a line, in both directions.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{FramingFault, Limit, ProcessEnd};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::Reply;
use crate::inbox::{Inbox, Outgoing};
use crate::lines::{LinePiece, Lines};

/// How long a line may stand unfinished before it is tried as it is.
const PAUSE: Duration = Duration::from_millis(100);
/// How long after its stdout closes a server's exit status is awaited.
const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How long after the server's exit its last output is awaited.
const OUTPUT_GRACE: Duration = Duration::from_millis(200);
/// How much is read before other work gets a turn.
const TURN_BYTES: usize = 16 * 1024;

/// The server's process.
pub trait Peer: Send + Sync + 'static {
    /// Waits for its end, and completes "the server …".
    fn exited(&self) -> Reply<'_, String>;
    /// The end of its stderr so far.
    fn stderr(&self) -> String;
}

/// Ends, and so closes the server's stdin, when the last sender is dropped.
pub(crate) async fn write(
    mut stdin: impl AsyncWrite + Unpin,
    mut frames: mpsc::Receiver<Outgoing>,
) {
    while let Some(Outgoing { frame, .. }) = frames.recv().await {
        // The reader tells why a server stopped listening.
        if stdin
            .write_all(&[&frame.bytes[..], b"\n"].concat())
            .await
            .is_err()
        {
            return;
        }
    }
}

pub(crate) async fn read(stdout: impl AsyncRead + Unpin, peer: impl Peer, inbox: Arc<Inbox>) {
    let mut lines = Lines::new(inbox.limits);
    // A child of the server may keep the pipe open after the server is gone.
    let gone = async {
        peer.exited().await;
        sleep(OUTPUT_GRACE).await;
    };
    tokio::select! {
        biased;
        () = read_lines(stdout, &mut lines, &inbox) => {}
        () = gone => {}
    }
    let status = if lines.overflowed() {
        let bound = inbox.limits.bound(Limit::MessageSize);
        inbox.misframed(FramingFault::Beyond(bound));
        format!("wrote a line of more than {bound}")
    } else {
        lines.finish();
        deliver(&mut lines, &inbox);
        let exit = timeout(EXIT_GRACE, peer.exited()).await;
        exit.unwrap_or_else(|_| "closed its stdout".to_owned())
    };
    inbox.closed(ProcessEnd::new(status, peer.stderr()));
}

async fn read_lines(mut stdout: impl AsyncRead + Unpin, lines: &mut Lines, inbox: &Arc<Inbox>) {
    let (mut chunk, mut unbroken) = (vec![0; 64 * 1024], 0);
    while !lines.overflowed() {
        let mut reading = pin!(stdout.read(&mut chunk));
        let early = match lines.is_midway() {
            true => timeout(PAUSE, &mut reading).await.ok(),
            false => Some((&mut reading).await),
        };
        let read = match early {
            Some(read) => read,
            None => {
                lines.pause();
                deliver(lines, inbox);
                reading.await
            }
        };
        let Ok(length @ 1..) = read else { return };
        lines.push(&chunk[..length]);
        deliver(lines, inbox);
        // A flood must not starve the deadlines, nor the other servers.
        unbroken += length;
        if unbroken >= TURN_BYTES {
            unbroken = 0;
            tokio::task::yield_now().await;
        }
    }
}

fn deliver(lines: &mut Lines, inbox: &Arc<Inbox>) {
    for piece in lines.take() {
        match piece {
            LinePiece::Frame(frame) => inbox.received(Arc::new(frame), None),
            LinePiece::Fault(fault) => inbox.misframed(fault),
        }
    }
}
