use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncRead, AsyncReadExt};

const CHUNK_BYTES: usize = 8 * 1024;

/// A point in a process's output. The default is its start.
#[derive(Debug, Clone, Copy, Default)]
pub struct OutputPosition(u64);

/// The end of a stream of any length.
#[derive(Debug, Clone)]
pub(crate) struct Tail(Arc<Mutex<Kept>>);

#[derive(Debug)]
struct Kept {
    capacity: usize,
    bytes: VecDeque<u8>,
    total: u64,
}

impl Tail {
    pub(crate) fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Kept {
            capacity,
            bytes: VecDeque::new(),
            total: 0,
        })))
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn drain(self, stream: Option<impl AsyncRead + Unpin>) {
        let Some(mut stream) = stream else { return };
        let mut chunk = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = stream.read(&mut chunk).await {
            let mut kept = self.kept();
            kept.bytes.extend(&chunk[..length]);
            let excess = kept.bytes.len().saturating_sub(kept.capacity);
            kept.bytes.drain(..excess);
            kept.total += length as u64;
        }
    }

    pub(crate) fn mark(&self) -> OutputPosition {
        OutputPosition(self.kept().total)
    }

    pub(crate) fn whole_lines(&self) -> String {
        let mut kept = self.kept();
        let bytes = kept.bytes.make_contiguous();
        let end = bytes.iter().rposition(|byte| *byte == b'\n');
        String::from_utf8_lossy(&bytes[..end.map_or(0, |end| end + 1)]).into_owned()
    }

    pub(crate) fn since(&self, mark: OutputPosition) -> String {
        let mut kept = self.kept();
        let wanted = usize::try_from(kept.total.saturating_sub(mark.0)).unwrap_or(usize::MAX);
        let bytes = kept.bytes.make_contiguous();
        let text = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(wanted)..]);
        let text = text.trim_end();
        if wanted <= bytes.len() {
            return text.to_owned();
        }
        // The first word is cut in two, and half a secret would not be recognised.
        let whole = text.split_once('\n').or_else(|| text.split_once(' '));
        format!("…{}", whole.map_or(text, |(_, rest)| rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn keeps_whole_lines_from_the_end_of_a_flood() {
        let tail = Tail::new(100);
        tail.clone()
            .drain(Some("a line\n".repeat(100_000).as_bytes()))
            .await;
        let mark = tail.mark();
        tail.clone().drain(Some(&b"last words\n"[..])).await;

        assert_eq!(tail.since(mark), "last words");
        let all = tail.since(OutputPosition::default());
        assert!(all.starts_with("…a line\n") && all.ends_with("a line\nlast words"));
        assert!(all.len() <= 100 + "…".len());
    }
}
