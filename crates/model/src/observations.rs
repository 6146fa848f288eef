//! The observations of one result, which a large run keeps outside memory.

use std::fmt::Debug;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Observation;

/// Observations as JSON, somewhere that the runner provides.
pub trait StoredJson: Debug + Send + Sync {
    fn read(&self) -> io::Result<Vec<u8>>;
}

/// The observations of one result. Clones share their storage, in memory or on disk.
#[derive(Debug, Clone)]
pub struct Observations(Storage);

#[derive(Debug, Clone)]
enum Storage {
    Memory(Arc<[Observation]>),
    Spooled(Arc<dyn StoredJson>),
}

impl Observations {
    pub fn stored(json: Arc<dyn StoredJson>) -> Self {
        Self(Storage::Spooled(json))
    }

    /// Whether one is a clone of the other, so that loading both would give the same.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Memory(a), Storage::Memory(b)) => Arc::ptr_eq(a, b),
            (Storage::Spooled(a), Storage::Spooled(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Fails only if they were spooled, and the temporary file can no longer be read.
    pub fn load(&self) -> io::Result<Arc<[Observation]>> {
        match &self.0 {
            Storage::Memory(observations) => Ok(Arc::clone(observations)),
            Storage::Spooled(spooled) => Ok(serde_json::from_slice(&spooled.read()?)?),
        }
    }
}

impl Default for Observations {
    fn default() -> Self {
        Self(Storage::Memory(Arc::default()))
    }
}

impl From<Arc<[Observation]>> for Observations {
    fn from(observations: Arc<[Observation]>) -> Self {
        Self(Storage::Memory(observations))
    }
}

impl From<Vec<Observation>> for Observations {
    fn from(observations: Vec<Observation>) -> Self {
        Self(Storage::Memory(observations.into()))
    }
}

/// Spooled observations are written as the JSON that they are, which only `serde_json` understands.
impl Serialize for Observations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        match &self.0 {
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
