//! Objects: which keys they have, then the values.

use mcp_parity_model::{DifferenceKind, Json};

use super::walk;
use crate::ledger::DifferenceList;
use crate::partition::{self, SideValue, partition, partition_by};
use crate::path::Path;
use crate::tool;
use crate::tree::{Member, Node, Role};

pub(super) fn compare(ledger: &mut DifferenceList, path: &Path, parents: &[SideValue]) {
    let role = parents[0].role;
    let absent = Node::absent(&parents[0].scope);
    let mut rests: Vec<&[Member]> = parents.iter().map(|cell| cell.node.members()).collect();
    let mut shared: Vec<Vec<&Member>> = vec![Vec::new(); parents.len()];
    let (mut members, mut row) = (Vec::new(), Vec::new());
    while let Some(key) = rests.iter().filter_map(|r| Some(&*r.first()?.key)).min() {
        members.clear();
        members.extend(rests.iter_mut().map(|rest| {
            let has_key = rest.first().is_some_and(|member| member.key == key);
            has_key.then(|| rest.split_off_first())?
        }));
        row.clear();
        for (parent, member) in parents.iter().zip(&members) {
            let side = parent.side;
            match member {
                Some(Member { node, .. }) => row.push(SideValue { side, node }),
                None if role.misses(key, parent.raw) => row.push(SideValue {
                    side,
                    node: &absent,
                }),
                None => {}
            }
        }
        if members.iter().all(Option::is_some) {
            let columns = shared.iter_mut().zip(&members);
            columns.for_each(|(column, member)| column.extend(member));
        }
        let mut names = members.iter().flatten().map(|member| member.name);
        let name = names
            .next()
            .filter(|name| names.all(|other| other == *name));
        let place = name.map_or(Path::Any(path), |name| path.key(name));
        if name.is_none() {
            let named = parents.iter().zip(&members);
            compare_names(
                ledger,
                &place,
                named.filter_map(|(p, m)| Some((p.side, (*m)?))),
            );
        }
        set_aside_by_revision(ledger, &place, role, key, &mut row);
        if role == Role::Tool && key == "outputSchema" {
            tool::compare_output_schemas(ledger, &place, &row);
        } else {
            compare_member(ledger, &place, &row);
        }
    }
    // A tool and its schemas are normalised, and their spelling is told as a whole.
    if matches!(
        role,
        Role::Data | Role::Result | Role::Block | Role::Annotations
    ) {
        compare_key_order(ledger, path, parents, shared);
    }
}

/// Tells that members which meet under one key have names that are volatile.
pub(crate) fn compare_names<'m>(
    ledger: &mut DifferenceList,
    path: &Path,
    members: impl Iterator<Item = (usize, &'m Member<'m>)>,
) {
    let names: Vec<_> = members
        .filter_map(|(side, member)| {
            ledger.suggest_masks(member.changing.as_ref()?);
            Some((side, Json::from(member.name), &member.node.scope))
        })
        .collect();
    let nodes: Vec<_> = (names.iter())
        .map(|(side, name, scope)| (*side, Node::whole(name, scope)))
        .collect();
    let names = partition(&partition::cells(&nodes), |a, b| a.raw == b.raw);
    ledger.split(DifferenceKind::Volatile, path, &names);
}

/// Takes out of `row` the sides whose revision does not have the field, as a cosmetic difference.
fn set_aside_by_revision(
    ledger: &mut DifferenceList,
    path: &Path,
    role: Role,
    key: &str,
    row: &mut Vec<SideValue>,
) {
    let revisions = ledger.rules.revisions;
    let is_aside = |cell: &SideValue| {
        revisions.voids(cell.side, role, key)
            || (cell.is_absent() && revisions.exempts(cell.side, role, key))
    };
    let aside = row.iter().filter(|cell| is_aside(cell));
    let Some(revision) = aside.filter_map(|cell| revisions.of(cell.side)).max() else {
        return;
    };
    let groups = partition_by(row, |cell| (cell.is_absent(), cell.node.raw));
    ledger.split_telling(DifferenceKind::Format, path, &groups, |_| {
        Some(format!("MCP {revision} has no `{key}`"))
    });
    row.retain(|cell| !is_aside(cell));
}

fn compare_member(ledger: &mut DifferenceList, path: &Path, row: &[SideValue]) {
    let says_something = |cell: &SideValue| !cell.is_absent() && !cell.incidental;
    if !row.iter().any(says_something) {
        let spellings = partition_by(row, |cell| (cell.is_absent(), cell.node.raw));
        ledger.split(DifferenceKind::Format, path, &spellings);
    } else if row.iter().any(|cell| cell.is_absent()) {
        let groups = partition_by(row, says_something);
        ledger.split(DifferenceKind::Missing, path, &groups);
        for group in &groups {
            compare_member(ledger, path, group);
        }
    } else {
        walk(ledger, path, row);
    }
}

/// `shared` has, for each side, the members that all sides have.
fn compare_key_order(
    ledger: &mut DifferenceList,
    path: &Path,
    parents: &[SideValue],
    mut shared: Vec<Vec<&Member>>,
) {
    for column in &mut shared {
        column.sort_unstable_by_key(|member| member.node.position);
    }
    let like_first =
        |column: &Vec<&Member>| column.iter().zip(&shared[0]).all(|(a, b)| a.key == b.key);
    if shared.iter().all(like_first) || !ledger.wants_cosmetic_at(parents) {
        return;
    }
    let keys = |column: &Vec<&Member>| column.iter().map(|m| m.key.as_ref().into()).collect();
    let orders: Vec<_> = shared.iter().map(keys).map(Json::Array).collect();
    let nodes: Vec<_> = (parents.iter().zip(&orders))
        .map(|(parent, order)| (parent.side, Node::whole(order, &parent.scope)))
        .collect();
    let orders = partition(&partition::cells(&nodes), |a, b| a.raw == b.raw);
    ledger.split_telling(DifferenceKind::Format, path, &orders, |_| {
        Some("the same keys in another order".to_owned())
    });
}
