//! One walk over all sides at once. Where they split, it goes on inside each group.

mod array;
mod binary;
mod measures;
mod object;
mod text;

use mcp_parity_model::DifferenceKind;

use crate::ledger::DifferenceList;
use crate::number::{Quantity, StandIn};
use crate::partition::{SideValue, partition, partition_by};
use crate::path::Path;
use crate::tree::{Role, Shape};
pub(crate) use measures::IdsSeen;
pub(crate) use object::compare_names;

pub(crate) fn walk(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let Some((first, others)) = cells.split_first() else {
        return;
    };
    let identical = |cell: &SideValue| {
        cell.is_absent() == first.is_absent() && cell.raw.is_identical(first.raw)
    };
    if others.iter().all(identical) || ledger.has_enough_of(cells) {
        return;
    }
    if first.role == Role::Whole {
        return wholes(ledger, path, cells);
    }
    let types = partition_by(cells, |cell| cell.type_name());
    ledger.split(DifferenceKind::Type, path, &types);
    for cells in types.iter().filter(|group| group.len() > 1) {
        match &cells[0].shape {
            Shape::Absent => {}
            Shape::Whole => wholes(ledger, path, cells),
            Shape::Number(_) => numbers(ledger, path, cells),
            Shape::Text(_) => text::compare(ledger, path, cells),
            Shape::Binary(_) => binary::compare(ledger, path, cells),
            Shape::Array(..) => array::compare(ledger, path, cells),
            Shape::Object(_) => object::compare(ledger, path, cells),
        }
    }
}

fn wholes(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let values = partition_by(cells, |cell| cell.node.raw);
    ledger.split(DifferenceKind::Value, path, &values);
}

fn numbers(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    fn both(a: &SideValue, b: &SideValue, test: impl Fn(&Quantity, &Quantity) -> bool) -> bool {
        a.number().zip(b.number()).is_some_and(|(a, b)| test(a, b))
    }
    let exact = cells.iter().any(|cell| cell.scope.exact);
    let tolerance = ledger.rules.comparer.tolerance.filter(|_| !exact);
    let mut cells = cells.to_vec();
    if tolerance.is_some() {
        // Each group then starts at its smallest, and spans no more than the tolerance.
        cells.sort_by(|a, b| match a.number().zip(b.number()) {
            Some((a, b)) => a.by_value(b),
            None => std::cmp::Ordering::Equal,
        });
    }
    let agree = |a: &Quantity, b: &Quantity| {
        a.by_meaning(b).is_eq()
            || a.by_value(b).is_eq()
            || tolerance.is_some_and(|tolerance| a.is_within(b, tolerance))
    };
    let groups = partition(&cells, |a, b| both(a, b, agree));
    ledger.split(DifferenceKind::Value, path, &groups);
    let groups = groups
        .iter()
        .flat_map(|group| measures::compare(ledger, path, group));
    for group in Vec::from_iter(groups)
        .iter()
        .filter(|group| group.len() > 1)
    {
        let stand_in = group[0].number().and_then(|number| number.stand_in);
        let values = partition(group, |a, b| both(a, b, |a, b| a.by_value(b).is_eq()));
        match stand_in {
            Some(StandIn::Masked) => continue,
            Some(_) => ledger.split(DifferenceKind::Volatile, path, &values),
            None => {}
        }
        for value in &values {
            let spellings = partition(value, |a, b| a.raw.is_identical(b.raw));
            ledger.split(DifferenceKind::Format, path, &spellings);
        }
    }
}
