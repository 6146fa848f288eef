//! One implementation against itself, over the passes of a case.

use mcp_parity_model::Difference;

use crate::answer::{self, AnswerTree, Pass};
use crate::case::Side;
use crate::ledger::{Compared, DifferenceList, Findings};
use crate::settings::{Comparer, CompiledAccept, Rules};
use crate::volatile::Study;

/// The most passes that a case is given, the first included.
pub const MAX_PASSES: usize = 5;

/// Where the outcome or the shape of one step changed between the passes, with values by
/// `ID, pass N`. Also gives the `entries` that excused such a change.
pub(crate) fn instabilities(
    side: &Side,
    case_id: &str,
    step: usize,
    comparer: &Comparer,
    entries: &[&CompiledAccept],
    study: &Study,
) -> (Vec<Difference>, Vec<usize>) {
    let passes = side.passes_at(step);
    if passes.len() < 2 {
        return Default::default();
    }
    // What `exact` makes real between two servers is no change of shape in one.
    let comparer = &comparer.without_exact();
    let revisions = &passes.iter().map(|_| side.revision).collect();
    let own_first = |pass| [&passes[pass..], &passes[..pass]].concat();
    let rotations: Vec<Vec<Pass>> = (0..passes.len()).map(own_first).collect();
    let answers = rotations.iter().enumerate();
    let answers: Vec<_> = answers
        .map(|(n, all)| AnswerTree::new(n, all, study))
        .collect();
    let compare = |ids: &[&str], entries: &[&CompiledAccept]| -> Findings {
        let rules = Rules {
            comparer,
            entries: entries.to_vec(),
            revisions,
        };
        let mut ledger = DifferenceList::new(Compared::Step { case_id, step }, ids, &rules);
        answer::compare(&mut ledger, &answers);
        ledger.finish()
    };

    let names = (1..=passes.len()).map(|pass| format!("{}, pass {pass}", side.id));
    let names: Vec<_> = names.collect();
    let found = compare(&Vec::from_iter(names.iter().map(String::as_str)), &[]);
    let mut unstable = found.differences;
    unstable.retain(Difference::fails);
    let mut used = Vec::new();
    if !unstable.is_empty() && !entries.is_empty() {
        let ruled = compare(&vec![side.id; passes.len()], entries);
        let failing: Vec<_> = ruled.differences.iter().filter(|d| d.fails()).collect();
        unstable.retain(|own| failing.iter().any(|other| other.path == own.path));
        used.extend(ruled.used_accepts);
    }
    for difference in &mut unstable {
        let detail = difference.message.take().map(|told| format!(": {told}"));
        let detail = detail.unwrap_or_default();
        difference.message = Some(format!("{} changed between passes{detail}", side.id));
        difference.suggested_accept.truncate(1);
        for entry in &mut difference.suggested_accept {
            entry.implementations = vec![side.id.to_owned()];
            (entry.value, entry.others) = (None, None);
        }
    }
    (unstable, used)
}
