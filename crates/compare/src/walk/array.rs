//! Arrays: their length, their order, then their items.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcp_parity_model::{DifferenceKind, Json, counted};

use super::walk;
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition, partition_by};
use crate::path::Path;
use crate::phrase::by_group;
use crate::tree::{Node, Order, Shape};

pub(super) fn compare(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let lengths = partition_by(cells, |cell| cell.items().len());
    if lengths.len() > 1 {
        split_lengths(ledger, path, cells, &lengths);
    }
    for cells in lengths.iter().filter(|group| group.len() > 1) {
        match order_of(cells) {
            Order::Kept => compare_in_order(ledger, path, cells),
            Order::Unordered => compare_items(ledger, path, cells, &lined_up(cells)),
            Order::ByName => {
                let same_places = |a: &SideValue, b: &SideValue| {
                    let mut pairs = a.items().iter().zip(b.items());
                    pairs.all(|(a, b)| a.name() != b.name() || a.position == b.position)
                };
                let orders = partition(cells, same_places);
                ledger.split_telling(DifferenceKind::Format, path, &orders, |_| {
                    Some("listed in another order".to_owned())
                });
                compare_items(ledger, path, cells, &lined_up(cells));
            }
        }
    }
}

fn order_of(cells: &[SideValue]) -> Order {
    let loosened = cells.iter().find_map(|cell| match cell.shape {
        Shape::Array(_, order) if order != Order::Kept => Some(order),
        _ => None,
    });
    loosened.unwrap_or(Order::Kept)
}

/// One difference for the whole array: after a lost item, positions no longer correspond.
fn split_lengths(
    ledger: &mut DifferenceList,
    path: &Path,
    cells: &[SideValue],
    lengths: &[Vec<SideValue>],
) {
    let longest = cells.iter().map(|c| c.node.items()).max_by_key(|i| i.len());
    let longest = longest.unwrap_or_default();
    let only_lacks = |cell: &SideValue| {
        let mut rest = longest.iter();
        let mut items = cell.items().iter();
        items.all(|item| rest.any(|other| other.fingerprint == item.fingerprint))
    };
    let kind = if cells.iter().all(only_lacks) {
        DifferenceKind::Missing
    } else {
        DifferenceKind::Value
    };
    ledger.split_telling(kind, path, lengths, |difference| {
        Some(by_group(difference, |array| {
            counted(
                array.and_then(Json::as_array).map_or(0, <[Json]>::len),
                "item",
            )
        }))
    });
}

fn compare_in_order(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let contents = partition_by(cells, |cell| {
        let items = cell.items().iter();
        items.fold(0u64, |sum, item| sum.wrapping_add(item.fingerprint))
    });
    let orders_of = |cells| partition_by(cells, |cell: &SideValue| cell.fingerprint);
    if contents.iter().all(|same| orders_of(same).len() == 1) {
        return compare_items(ledger, path, cells, &as_received(cells));
    }
    ledger.split(DifferenceKind::Value, path, &contents);
    for orders in contents.iter().map(|same| orders_of(same)) {
        ledger.split_telling(DifferenceKind::Order, path, &orders, |_| {
            Some("the same items in another order".to_owned())
        });
        for cells in orders.iter().filter(|group| group.len() > 1) {
            compare_items(ledger, path, cells, &as_received(cells));
        }
    }
}

/// For each side, its items in the order in which they meet the others'.
type Columns<'a> = Vec<Vec<&'a Node<'a>>>;

fn as_received<'a>(cells: &[SideValue<'a>]) -> Columns<'a> {
    let column = |cell: &SideValue<'a>| cell.node.items().iter().collect();
    cells.iter().map(column).collect()
}

/// The items that every side has come first, so that only the rest can differ.
fn lined_up<'a>(cells: &[SideValue<'a>]) -> Columns<'a> {
    let identity = |item: &Node| match item.name() {
        Some(name) => BuildHasherDefault::<DefaultHasher>::default().hash_one(name),
        None => item.fingerprint,
    };
    let counts = cells.iter().map(|cell| {
        let mut counts = HashMap::<u64, usize>::new();
        for item in cell.items() {
            *counts.entry(identity(item)).or_default() += 1;
        }
        counts
    });
    let shared = counts.reduce(|mut shared, counts| {
        for (identity, count) in &mut shared {
            *count = counts.get(identity).map_or(0, |other| *other.min(count));
        }
        shared
    });
    let column = |cell: &SideValue<'a>| {
        let mut left = shared.clone().unwrap_or_default();
        let (mut first, rest): (Vec<_>, Vec<_>) = cell.node.items().iter().partition(|item| {
            let count = left.get_mut(&identity(item)).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        });
        first.extend(rest);
        first
    };
    cells.iter().map(column).collect()
}

fn compare_items(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue], columns: &Columns) {
    let positional = order_of(cells) != Order::Unordered;
    let mut row = Vec::with_capacity(cells.len());
    for (index, first) in columns[0].iter().enumerate() {
        row.clear();
        row.extend(cells.iter().zip(columns).map(|(cell, column)| SideValue {
            side: cell.side,
            node: column[index],
        }));
        if positional && row.iter().all(|item| item.position == first.position) {
            walk(ledger, &Path::Index(path, first.position), &row);
        } else {
            walk(ledger, &Path::Any(path), &row);
        }
    }
}
