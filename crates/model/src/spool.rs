//! Keeps the observations of a large run on disk.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Observation;

/// How much is gathered for one write.
const BLOCK_BYTES: usize = 256 * 1024;
/// Reports are written side by side, and each reads in the order of writing.
const READERS: usize = 8;
const READ_AHEAD_BYTES: u64 = 32 * 1024;
/// A small observation takes far more memory than its JSON, so each counts as this much at least.
const LEAST_BYTES: usize = 8 * 1024;

/// The observations of one result. Clones share their storage, in memory or on disk.
#[derive(Debug, Clone)]
pub struct Observations {
    storage: Storage,
    is_redacted: bool,
}

#[derive(Debug, Clone)]
enum Storage {
    Memory(Arc<[Observation]>),
    Spooled(Spooled),
}

impl Observations {
    fn new(storage: Storage) -> Self {
        let is_redacted = false;
        Self {
            storage,
            is_redacted,
        }
    }

    /// Whether their secrets are removed already, so that they need not be read back for that.
    pub fn is_redacted(&self) -> bool {
        self.is_redacted
    }

    pub fn marked_as_redacted(mut self) -> Self {
        self.is_redacted = true;
        self
    }

    /// Whether one is a clone of the other, so that loading both would give the same.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (&self.storage, &other.storage) {
            (Storage::Memory(a), Storage::Memory(b)) => Arc::ptr_eq(a, b),
            (Storage::Spooled(a), Storage::Spooled(b)) => {
                Arc::ptr_eq(&a.tape, &b.tape) && a.offset == b.offset
            }
            _ => false,
        }
    }

    /// Fails only if they were spooled, and the temporary file can no longer be read.
    pub fn load(&self) -> io::Result<Arc<[Observation]>> {
        match &self.storage {
            Storage::Memory(observations) => Ok(Arc::clone(observations)),
            Storage::Spooled(spooled) => Ok(serde_json::from_slice(&spooled.read()?)?),
        }
    }
}

impl Default for Observations {
    fn default() -> Self {
        Self::new(Storage::Memory(Arc::default()))
    }
}

impl From<Vec<Observation>> for Observations {
    fn from(observations: Vec<Observation>) -> Self {
        Self::new(Storage::Memory(observations.into()))
    }
}

/// Spooled observations are written as the JSON that they are, which only `serde_json` understands.
impl Serialize for Observations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        match &self.storage {
            Storage::Memory(observations) => observations.serialize(serializer),
            Storage::Spooled(spooled) => {
                let bytes = spooled.read().map_err(Error::custom)?;
                let raw: &RawValue = serde_json::from_slice(&bytes).map_err(Error::custom)?;
                raw.serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Observations {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

/// Stores observations in memory up to a budget, then in a nameless temporary file.
#[derive(Debug)]
pub struct Spool {
    budget: usize,
    tape: Arc<Mutex<Tape>>,
}

/// Bytes in a [`Spool`].
#[derive(Debug, Clone)]
pub struct Spooled {
    tape: Arc<Mutex<Tape>>,
    offset: u64,
    length: usize,
}

/// All that was spooled: the file, then the tail.
#[derive(Debug, Default)]
struct Tape {
    file: Option<File>,
    written: u64,
    tail: Vec<u8>,
    /// The latest blocks read from the file, with their offsets.
    read_ahead: VecDeque<(u64, Vec<u8>)>,
    /// The disk would take no more, so the rest stays in the tail: nothing is lost.
    is_stuck: bool,
}

impl Spool {
    /// `budget` counts bytes of JSON; in memory they take several times that.
    pub fn new(budget: usize) -> Self {
        let tape = Arc::default();
        Self { budget, tape }
    }

    pub fn store(&mut self, observations: impl Into<Arc<[Observation]>>) -> Observations {
        let observations = observations.into();
        let bytes = serde_json::to_vec(&observations).unwrap_or_default();
        Observations::new(
            match self.budget.checked_sub(bytes.len().max(LEAST_BYTES)) {
                Some(left) => {
                    self.budget = left;
                    Storage::Memory(observations)
                }
                None => Storage::Spooled(self.keep(&bytes)),
            },
        )
    }

    /// Spools bytes, whatever the budget.
    pub fn keep(&mut self, bytes: &[u8]) -> Spooled {
        let mut tape = lock(&self.tape);
        let offset = tape.written + tape.tail.len() as u64;
        tape.tail.extend_from_slice(bytes);
        if tape.tail.len() >= BLOCK_BYTES && !tape.is_stuck {
            tape.is_stuck = tape.write_tail().is_err();
        }
        Spooled {
            tape: Arc::clone(&self.tape),
            offset,
            length: bytes.len(),
        }
    }
}

impl Spooled {
    pub fn read(&self) -> io::Result<Vec<u8>> {
        lock(&self.tape).read(self.offset, self.length)
    }
}

impl Tape {
    fn read(&mut self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let within = |start: u64, block: &[u8]| {
            let skipped = usize::try_from(offset.checked_sub(start)?).ok()?;
            Some(block.get(skipped..)?.get(..length)?.to_vec())
        };
        let mut blocks = self.read_ahead.iter();
        let at_hand = within(self.written, &self.tail)
            .or_else(|| blocks.find_map(|(start, block)| within(*start, block)));
        if let Some(bytes) = at_hand {
            return Ok(bytes);
        }
        let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let ahead = (self.written - offset).min(READ_AHEAD_BYTES) as usize;
        let mut block = vec![0; length.max(ahead)];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut block)?;
        if length >= ahead {
            return Ok(block);
        }
        let bytes = block[..length].to_vec();
        self.read_ahead.truncate(READERS - 1);
        self.read_ahead.push_front((offset, block));
        Ok(bytes)
    }

    fn write_tail(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.written))?;
        file.write_all(&self.tail)?;
        self.written += self.tail.len() as u64;
        self.tail.clear();
        self.tail.shrink_to(2 * BLOCK_BYTES);
        Ok(())
    }
}

fn lock(tape: &Mutex<Tape>) -> MutexGuard<'_, Tape> {
    tape.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Json;

    #[test]
    fn spooled_observations_come_back_as_they_were_from_the_file_and_the_tail() {
        let long = format!(r#"{{"result":"{}"}}"#, "x".repeat(BLOCK_BYTES));
        let replies = [
            r#"{"result":{"n":18446744073709551617}}"#,
            r#"{"result":"read ahead"}"#,
            &long,
            r#"{"result":null}"#,
        ];
        let observe = |reply| Observation::of_reply("tools/call", &Json::parse(reply).unwrap());
        let mut spool = Spool::new(0);
        let stored = replies.map(|reply| spool.store(vec![observe(reply)]));
        assert!(lock(&spool.tape).written > 0 && !lock(&spool.tape).tail.is_empty());
        for (reply, stored) in replies.into_iter().zip(stored) {
            assert!(matches!(stored.storage, Storage::Spooled(_)));
            assert!(stored.load().unwrap()[0].is_identical(&observe(reply)));
            let written = serde_json::to_string(&[observe(reply)]).unwrap();
            assert_eq!(serde_json::to_string(&stored).unwrap(), written);
        }
    }
}
