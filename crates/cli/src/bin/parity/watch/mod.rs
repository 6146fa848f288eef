//! Runs a command again whenever its files change.

mod files;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use mcp_parity_model::{Exit, Report};
use mcp_parity_report::{inert, printable};

use crate::execution::{Signals, block_on};
use crate::problem::Problem;

pub(crate) use files::Places;
use files::{FileRole, Scan};

/// The least time between two looks at the files. They must also stay still for this long.
const PAUSE: Duration = Duration::from_millis(200);
/// A source that changes during this many runs in a row is being written by them.
const MAX_STREAK: usize = 3;

/// Runs until it is interrupted. `places` is asked before each run, since a config may change.
pub(crate) fn watch(
    places: impl Fn() -> Places,
    mut run: impl FnMut() -> Result<Report, Problem>,
) -> Result<Exit, Problem> {
    let mut history = WriteHistory::default();
    let mut before = Scan::default();
    loop {
        let places = places();
        before = places.scan(&before);
        let built = match run() {
            Ok(report) if report.exit_code == Exit::Interrupted => return Ok(Exit::Interrupted),
            Ok(report) => report.results.iter().map(|result| result.started).min(),
            Err(problem) => {
                say(&inert(&problem.to_string()));
                None
            }
        };
        let after = places.scan(&before);
        let built = places
            .has_build()
            .then(|| built.map_or_else(SystemTime::now, Into::into));
        let mut changed = history.edits_during_run(&before, &after, built);
        before = after;
        if changed.is_empty() {
            say(&format!("Watching {}; Ctrl-C stops.", before.describe()));
            let Some(found) = wait(&places, &mut before)? else {
                return Ok(Exit::Interrupted);
            };
            history.edited.extend(found.iter().cloned());
            changed = found;
        }
        say(&format!("\n{} changed; running again.", named(&changed)));
    }
}

/// On stderr, so that stdout holds only reports.
fn say(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

fn named(paths: &[PathBuf]) -> String {
    let here = std::env::current_dir()
        .and_then(std::fs::canonicalize)
        .unwrap_or_default();
    let first = paths.first().map_or(Path::new(""), PathBuf::as_path);
    let first = first.strip_prefix(here).unwrap_or(first).to_string_lossy();
    match paths.len() {
        0 | 1 => printable(&first).into_owned(),
        count => format!("{} and {} more", printable(&first), count - 1),
    }
}

/// The files that changed, once they are still. `None` after an interrupt.
fn wait(places: &Places, known: &mut Scan) -> Result<Option<Vec<PathBuf>>, Problem> {
    block_on(async {
        let mut signals = Signals::new()?;
        let (mut changed, mut pause) = (Vec::new(), PAUSE);
        loop {
            tokio::select! {
                () = signals.next() => return Ok(None),
                () = tokio::time::sleep(pause) => {}
            }
            let began = Instant::now();
            let scan = places.scan(known);
            // A large tree is looked at less often, and so never takes much of a core.
            pause = PAUSE.max(began.elapsed() * 10);
            let mut new = scan.changes_since(known);
            *known = scan;
            // A file that is written all the time must not hold up the run.
            new.retain(|path| changed.binary_search(path).is_err());
            if new.is_empty() && !changed.is_empty() {
                return Ok(Some(changed));
            }
            changed.extend(new);
            changed.sort();
        }
    })
}

/// What tells the user's edits from what a run writes.
#[derive(Default)]
struct WriteHistory {
    /// The files that have changed between runs.
    edited: HashSet<PathBuf>,
    /// For the files that changed during the last run, during how many in a row.
    streaks: HashMap<PathBuf, usize>,
}

impl WriteHistory {
    /// `built` is when `prepare` was over, if there is one.
    fn edits_during_run(
        &mut self,
        before: &Scan,
        after: &Scan,
        built: Option<SystemTime>,
    ) -> Vec<PathBuf> {
        let earlier = std::mem::take(&mut self.streaks);
        let mut changed = after.changes_since(before);
        changed.retain(|path| {
            let streak = earlier.get(path).map_or(1, |streak| streak + 1);
            self.streaks.insert(path.clone(), streak);
            match (before.get(path), after.get(path)) {
                (Some(old), Some(new)) if old.has_contents_of(new) => false,
                (Some(file), _) | (_, Some(file)) if file.role == FileRole::Input => true,
                (Some(_), Some(new)) if new.role != FileRole::Data && streak < MAX_STREAK => {
                    // A generated source costs one needless run. A missed edit would leave a wrong verdict.
                    (new.role == FileRole::Code && streak == 1)
                        || self.edited.contains(path)
                        || built.is_none_or(|built| new.is_newer_than(built))
                }
                _ => false,
            }
        });
        changed
    }
}
