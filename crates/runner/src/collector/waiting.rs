//! The runs that wait for the other lanes to finish their case.

use std::collections::HashMap;
use std::io;

use mcp_parity_model::{Spool, Spooled, Status};

use crate::cases::CaseRun;

/// A lane may be any distance ahead, so runs beyond this weight wait on disk.
const MEMORY_BUDGET: usize = 4 * 1024 * 1024;
/// About what a run takes in memory, apart from what its server sent.
const BYTES_OF_ANY_RUN: usize = 1024;

pub(super) struct Waiting {
    lanes: usize,
    /// By the case's number, with their lanes.
    runs: HashMap<usize, Vec<(usize, Held)>>,
    /// What is left of the budget.
    room: usize,
    spool: Spool,
}

enum Held {
    InMemory(Box<CaseRun>),
    Spooled(Spooled),
}

impl Waiting {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            lanes,
            runs: HashMap::new(),
            room: MEMORY_BUDGET,
            spool: Spool::new(0),
        }
    }

    /// Gives all runs of the case in the order of their lanes, if this was the last.
    pub(super) fn add(
        &mut self,
        number: usize,
        lane: usize,
        run: CaseRun,
    ) -> Option<Vec<(usize, CaseRun)>> {
        if self.runs.get(&number).map_or(0, Vec::len) + 1 < self.lanes {
            let held = self.hold(run);
            self.runs.entry(number).or_default().push((lane, held));
            return None;
        }
        let earlier = self.runs.remove(&number).into_iter().flatten();
        let earlier = earlier.map(|(lane, held)| (lane, self.release(held)));
        let mut all = Vec::from_iter(earlier.chain([(lane, run)]));
        all.sort_unstable_by_key(|(lane, _)| *lane);
        Some(all)
    }

    fn hold(&mut self, run: CaseRun) -> Held {
        // The one case at hand is needed in memory soon, however large it is.
        if weight(&run) > self.room
            && self.runs.len() > 1
            && let Ok(bytes) = serde_json::to_vec(&run)
        {
            return Held::Spooled(self.spool.keep(&bytes));
        }
        self.room = self.room.saturating_sub(weight(&run));
        Held::InMemory(Box::new(run))
    }

    fn release(&mut self, held: Held) -> CaseRun {
        match held {
            Held::InMemory(run) => {
                self.room = MEMORY_BUDGET.min(self.room + weight(&run));
                *run
            }
            Held::Spooled(spooled) => read_back(&spooled).unwrap_or_else(|cause| {
                let reason = format!("its answers could not be read back from disk: {cause}");
                CaseRun::not_run(Status::Error, reason)
            }),
        }
    }
}

fn weight(run: &CaseRun) -> usize {
    let files = run.observations.iter().flat_map(|seen| seen.files.values());
    let contents = files.flat_map(|file| [&file.text, &file.image]).flatten();
    BYTES_OF_ANY_RUN + run.wire_bytes + run.stderr.len() + contents.map(String::len).sum::<usize>()
}

fn read_back(spooled: &Spooled) -> io::Result<CaseRun> {
    Ok(serde_json::from_slice(&spooled.read()?)?)
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::{Json, Observation};

    use super::*;

    #[test]
    fn a_lane_far_ahead_waits_on_disk_and_loses_nothing() {
        let run = |number: usize| {
            let reply = format!(r#"{{"result":{{"n":{number}.0}}}}"#);
            let seen = Observation::of_reply("tools/call", &Json::parse(&reply).unwrap());
            CaseRun {
                observations: vec![seen],
                wire_bytes: MEMORY_BUDGET / 3,
                ..CaseRun::not_run(Status::Failed, "why")
            }
        };
        let mut waiting = Waiting::new(2);
        assert!((0..6).all(|number| waiting.add(number, 1, run(number)).is_none()));
        let held = waiting.runs.values().flatten();
        let spooled = held.filter(|(_, held)| matches!(held, Held::Spooled(_)));
        assert_eq!(spooled.count(), 4);
        for number in 0..6 {
            let all = waiting.add(number, 0, run(9)).unwrap();
            let [(0, _), (1, ahead)] = &all[..] else {
                panic!("the lanes are out of order");
            };
            assert_eq!(
                (ahead.status, ahead.reason.as_deref()),
                (Status::Failed, Some("why"))
            );
            assert!(ahead.observations[0].is_identical(&run(number).observations[0]));
        }
        assert_eq!(waiting.room, MEMORY_BUDGET);
    }
}
