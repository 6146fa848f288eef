//! Images and other binary content.

use std::cell::RefCell;
use std::collections::HashMap;

use mcp_parity_image::PixelChange;
use mcp_parity_model::{Difference, DifferenceKind, Picture};

use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition, partition_by, partition_strictly};
use crate::path::Path;
use crate::tree::Binary;

pub(super) fn compare(ledger: &mut DifferenceList, path: &Path, cells: &[SideValue]) {
    let comparer = ledger.rules.comparer;
    let (tolerance, spared) = match cells.iter().any(|cell| cell.scope.exact) {
        true => (0, 0),
        false => (comparer.image_tolerance, comparer.spared_pixels),
    };
    let changes = ImageChanges::new(tolerance);
    let groups = partition_strictly(cells, |a, b| {
        are_same(a, b)
            || (are_comparable(a, b) && changes.between(a, b).is_none_or(|c| c.count <= spared))
    });
    let ids = ledger.ids;
    ledger.split_adding(DifferenceKind::Value, path, &groups, |difference| {
        tell(difference, &groups, &changes, ids);
    });
    for group in &groups {
        let looks = partition(group, are_same);
        ledger.split_adding(DifferenceKind::Format, path, &looks, |difference| {
            tell(difference, &looks, &ImageChanges::new(0), ids);
            let told = difference.message.take();
            difference.message = told.map(|told| format!("within the tolerance: {told}"));
        });
        for look in &looks {
            let encodings = partition_by(look, |cell| cell.node.raw);
            ledger.split_telling(DifferenceKind::Format, path, &encodings, |_| {
                Some("the same pixels, encoded differently".to_owned())
            });
        }
    }
}

fn both(a: &SideValue, b: &SideValue, test: impl Fn(&Binary, &Binary) -> bool) -> bool {
    a.binary().zip(b.binary()).is_some_and(|(a, b)| test(a, b))
}

/// Images of one format and size.
fn are_comparable(a: &SideValue, b: &SideValue) -> bool {
    both(a, b, |a, b| {
        a.has_pixels && b.has_pixels && a.header == b.header
    })
}

fn are_same(a: &SideValue, b: &SideValue) -> bool {
    a.raw == b.raw || (are_comparable(a, b) && both(a, b, |a, b| a.digest == b.digest))
}

/// What differs between comparable images, worked out once for each pair.
struct ImageChanges {
    tolerance: u8,
    known: RefCell<HashMap<[[u8; 32]; 2], Option<PixelChange>>>,
}

impl ImageChanges {
    fn new(tolerance: u8) -> Self {
        let known = RefCell::default();
        Self { tolerance, known }
    }

    fn between(&self, a: &SideValue, b: &SideValue) -> Option<PixelChange> {
        let (a, b) = a.binary().zip(b.binary())?;
        let mut pair = [a.digest, b.digest];
        pair.sort_unstable();
        let find = || a.pixels()?.change_from(&b.pixels()?, self.tolerance);
        *self.known.borrow_mut().entry(pair).or_insert_with(find)
    }
}

/// Sets each image against that of the largest group, and adds them all to the difference.
fn tell(
    difference: &mut Difference,
    groups: &[Vec<SideValue>],
    changes: &ImageChanges,
    ids: &[&str],
) {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut told = Vec::new();
    let mut boxes = HashMap::<usize, PixelChange>::new();
    for (rank, group) in groups.iter().enumerate().skip(1) {
        let own = &group[0];
        // With a tolerance it may be near one member of a group, and far from another.
        let earlier = groups[..rank].iter().find(|g| are_comparable(own, &g[0]));
        let pairs = earlier.into_iter().flat_map(|group| group.iter().rev());
        let pairs = pairs.filter_map(|other| Some((other, changes.between(own, other)?)));
        let Some((other, change)) = pairs.max_by_key(|(_, change)| change.count) else {
            continue;
        };
        for cell in earlier.into_iter().chain([group]).copied().flatten() {
            let around = boxes.entry(cell.side).or_insert(change);
            *around = around.and(change);
        }
        told.push(format!(
            "{} differs from {} in {}",
            ids[own.side],
            ids[other.side],
            phrase(change)
        ));
    }
    difference.message = (!told.is_empty()).then(|| told.join("; "));

    for alike in groups.iter().flat_map(|group| partition(group, are_same)) {
        let side = alike[0].side;
        let Some((binary, header)) = alike[0].binary().and_then(|b| Some((b, b.header?))) else {
            continue;
        };
        let (mime_type, data) = (header.format.mime_type(), binary.base64.to_owned());
        let mut picture = Picture::new(mime_type, header.width, header.height, data);
        let region =
            |PixelChange { x, y, .. }: &PixelChange| [x[0], y[0], x[1] - x[0] + 1, y[1] - y[0] + 1];
        picture.changed = boxes.get(&side).map(region);
        difference.images.insert(ids[side].to_owned(), picture);
    }
}

fn phrase(change: PixelChange) -> String {
    let PixelChange { x, y, largest, .. } = change;
    match change.count {
        1 => format!("1 pixel, at ({}, {}), by {largest} of 255", x[0], y[0]),
        count => format!(
            "{count} pixels, from ({}, {}) to ({}, {}), by up to {largest} of 255",
            x[0], y[0], x[1], y[1]
        ),
    }
}
