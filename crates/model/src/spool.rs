//! Keeps the observations of a large run on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Observation;

/// The observations of one result. Clones share their storage, in memory or on disk.
#[derive(Debug, Clone)]
pub struct Observations(Storage);

#[derive(Debug, Clone)]
enum Storage {
    Memory(Arc<[Observation]>),
    Disk {
        file: Arc<Mutex<File>>,
        offset: u64,
        length: usize,
    },
}

impl Observations {
    /// Whether one is a clone of the other, so that loading both would give the same.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Memory(a), Storage::Memory(b)) => Arc::ptr_eq(a, b),
            (
                Storage::Disk { file, offset, .. },
                Storage::Disk {
                    file: other,
                    offset: at,
                    ..
                },
            ) => Arc::ptr_eq(file, other) && offset == at,
            _ => false,
        }
    }

    /// Fails only if they were spooled, and the temporary file can no longer be read.
    pub fn load(&self) -> io::Result<Arc<[Observation]>> {
        match &self.0 {
            Storage::Memory(observations) => Ok(Arc::clone(observations)),
            Storage::Disk {
                file,
                offset,
                length,
            } => {
                let mut bytes = vec![0; *length];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(*offset))?;
                file.read_exact(&mut bytes)?;
                Ok(serde_json::from_slice(&bytes)?)
            }
        }
    }
}

impl Default for Observations {
    fn default() -> Self {
        Self(Storage::Memory(Arc::default()))
    }
}

impl From<Vec<Observation>> for Observations {
    fn from(observations: Vec<Observation>) -> Self {
        Self(Storage::Memory(observations.into()))
    }
}

impl Serialize for Observations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.load()
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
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
    file: Option<Arc<Mutex<File>>>,
}

impl Spool {
    /// `budget` counts bytes of JSON; in memory they take several times that.
    pub fn new(budget: usize) -> Self {
        Self { budget, file: None }
    }

    /// What the disk will not take stays in memory: nothing is lost.
    pub fn store(&mut self, observations: Vec<Observation>) -> Observations {
        let Ok(bytes) = serde_json::to_vec(&observations) else {
            return observations.into();
        };
        if let Some(left) = self.budget.checked_sub(bytes.len()) {
            self.budget = left;
            return observations.into();
        }
        self.append(&bytes).unwrap_or_else(|_| observations.into())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Observations> {
        let shared = match &self.file {
            Some(file) => file,
            None => self
                .file
                .insert(Arc::new(Mutex::new(tempfile::tempfile()?))),
        };
        let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(Observations(Storage::Disk {
            file: Arc::clone(shared),
            offset,
            length: bytes.len(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Json;

    #[test]
    fn spooled_observations_come_back_as_they_were() {
        let replies = [
            r#"{"result":{"n":18446744073709551617}}"#,
            r#"{"result":null}"#,
        ];
        let observe = |reply| Observation::of_reply("tools/call", &Json::parse(reply).unwrap());
        let mut spool = Spool::new(0);
        let stored = replies.map(|reply| spool.store(vec![observe(reply)]));
        for (reply, stored) in replies.into_iter().zip(stored) {
            assert!(matches!(stored.0, Storage::Disk { .. }));
            assert!(stored.load().unwrap()[0].is_identical(&observe(reply)));
        }
    }
}
