//! Keeps the observations of a large run on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use mcp_parity_model::{Observation, Observations, StoredJson};

/// Observations beyond this many bytes of JSON go to disk. In memory they take several times that.
const MEMORY_BUDGET: usize = 32 * 1024 * 1024;
/// A small observation takes far more memory than its JSON, so each counts as this much at least.
const LEAST_BYTES: usize = 8 * 1024;

/// Stores observations in memory up to a budget, then in a nameless temporary file.
#[derive(Debug, Default)]
pub(crate) struct Spool {
    in_memory: usize,
    file: Option<Arc<Mutex<File>>>,
}

#[derive(Debug)]
struct Spooled {
    file: Arc<Mutex<File>>,
    offset: u64,
    length: usize,
}

impl Spool {
    /// If the disk takes no more, they stay in memory.
    pub(crate) fn store(&mut self, observations: Arc<[Observation]>) -> Observations {
        let json = serde_json::to_vec(&observations).unwrap_or_default();
        let in_memory = self.in_memory + json.len().max(LEAST_BYTES);
        if in_memory > MEMORY_BUDGET
            && let Ok(spooled) = self.append(&json)
        {
            return Observations::stored(Arc::new(spooled));
        }
        self.in_memory = in_memory;
        observations.into()
    }

    fn append(&mut self, json: &[u8]) -> io::Result<Spooled> {
        let file = match &self.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(self.file.insert(Arc::new(tempfile::tempfile()?.into()))),
        };
        let offset = {
            let mut open = file.lock().unwrap_or_else(PoisonError::into_inner);
            let end = open.seek(SeekFrom::End(0))?;
            open.write_all(json).map(|()| end)?
        };
        let length = json.len();
        Ok(Spooled {
            file,
            offset,
            length,
        })
    }
}

impl StoredJson for Spooled {
    fn read(&self) -> io::Result<Vec<u8>> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut json = vec![0; self.length];
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut json).map(|()| json)
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::Json;

    use super::*;

    #[test]
    fn observations_beyond_the_budget_come_back_from_disk_as_they_were() {
        let replies = [
            r#"{"result":{"n":18446744073709551617}}"#,
            r#"{"result":2.0}"#,
        ];
        let observe = |reply| Observation::of_reply("tools/call", &Json::parse(reply).unwrap());
        let mut spool = Spool {
            in_memory: MEMORY_BUDGET,
            file: None,
        };
        let stored = replies.map(|reply| spool.store([observe(reply)].into()));
        assert!(spool.file.is_some() && spool.in_memory == MEMORY_BUDGET);
        for (reply, stored) in replies.into_iter().zip(stored) {
            assert!(stored.load().unwrap()[0].is_identical(&observe(reply)));
            let written = serde_json::to_string(&[observe(reply)]).unwrap();
            assert_eq!(serde_json::to_string(&stored).unwrap(), written);
        }
    }
}
