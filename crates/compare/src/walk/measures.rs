//! Volatile values of one form, which must also mean the same.

use std::collections::HashMap;

use mcp_parity_model::DifferenceKind;

use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition_strictly};
use crate::path::Path;
use crate::volatile::Measure;

/// Where each side first showed each id, in one step.
#[derive(Default)]
pub(crate) struct IdsSeen {
    first: HashMap<(usize, String), IdPlace>,
    /// How many places have been compared.
    places: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum IdPlace {
    /// The position of a string in the request.
    Sent(usize),
    /// A place in the answer, and a word there.
    Answered(usize, usize),
}

impl IdsSeen {
    pub(crate) fn add_sent<'a>(&mut self, side: usize, sent: impl Iterator<Item = &'a str>) {
        for (position, text) in sent.enumerate() {
            let first = self.first.entry((side, text.to_owned()));
            first.or_insert(IdPlace::Sent(position));
        }
    }

    fn first_places(&mut self, cell: &SideValue) -> Vec<IdPlace> {
        let ids = measures_of(cell).into_iter().filter_map(Measure::id);
        let places = ids.enumerate().map(|(word, id)| {
            let first = self.first.entry((cell.side, id.to_owned()));
            *first.or_insert(IdPlace::Answered(self.places, word))
        });
        places.collect()
    }
}

fn measures_of<'a>(cell: &SideValue<'a>) -> Vec<&'a Measure> {
    let changing = cell.node.changing.iter();
    let mut measures = Vec::from_iter(changing.flat_map(|changing| changing.measures()));
    if cell.scope.is_unordered {
        measures.retain(|measure| measure.id().is_none());
        measures.sort();
    }
    measures
}

/// Records where `cells` differ in meaning, and gives the groups that do not.
pub(super) fn compare<'a>(
    ledger: &mut DifferenceList,
    path: &Path,
    cells: &[SideValue<'a>],
) -> Vec<Vec<SideValue<'a>>> {
    if cells.len() < 2 || cells.iter().any(|cell| cell.changing.is_none()) {
        return vec![cells.to_vec()];
    }
    ledger.ids_seen.places += 1;
    let id_places = |cell: &SideValue| (cell.side, ledger.ids_seen.first_places(cell));
    let id_places: HashMap<_, _> = cells.iter().map(id_places).collect();
    let conflict = |a: &SideValue, b: &SideValue| {
        let mut pairs = measures_of(a).into_iter().zip(measures_of(b));
        let other_ids = id_places[&a.side] != id_places[&b.side];
        (pairs.find_map(|(a, b)| a.conflict(b)))
            .or(other_ids.then_some("one side repeats an id where another has a different one"))
    };
    let groups = partition_strictly(cells, |a, b| conflict(a, b).is_none());
    ledger.split_telling(DifferenceKind::Value, path, &groups, |_| {
        let told = groups[0].iter().find_map(|a| conflict(a, &groups[1][0]))?;
        Some(format!("it changes on every server, but {told}"))
    });
    groups
}
