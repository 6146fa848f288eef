use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::history::HistoryEntry;

/// How many reports stay. They are stored with the history, since all projects share it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Retention {
    pub per_server: NonZeroUsize,
    /// For each project, so that a busy one does not push out the others.
    pub total: NonZeroUsize,
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            per_server: const { NonZeroUsize::new(10).unwrap() },
            total: const { NonZeroUsize::new(20).unwrap() },
        }
    }
}

impl Retention {
    /// The ids that must go, of `entries` that are newest first. The first `fresh` always stay.
    pub(crate) fn surplus(self, entries: &[HistoryEntry], fresh: usize) -> Vec<u64> {
        let (fresh, older) = entries.split_at(fresh.min(entries.len()));
        let (mut kept, mut surplus) = (Vec::from_iter(fresh), Vec::new());
        for entry in older {
            let newer = kept.iter().filter(|one| one.is_of_same_server(entry));
            let of_project = kept.iter().filter(|one| one.project == entry.project);
            if newer.count() < self.per_server.get() && of_project.count() < self.total.get() {
                kept.push(entry);
            } else {
                surplus.push(entry.id);
            }
        }
        surplus
    }
}
