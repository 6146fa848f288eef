//! What stands in place of a secret, and how the marks of two runs are compared.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use mcp_parity_model::Texts;
use sha2::{Digest, Sha256};

/// How every mark begins.
pub const MARK_START: &str = "[redacted ";
/// Begins a name that is a fingerprint. Two such marks are equal only if their secrets are.
pub(crate) const IDENTIFIED: char = '#';
const MAX_NAME: usize = 256;

/// The fingerprints of a run's secrets, by their names.
pub type Fingerprints = BTreeMap<String, String>;

/// `encoding` keeps a secret apart from the same one in base64.
pub(crate) fn mark(name: &str, encoding: Option<&str>) -> String {
    match encoding {
        Some(encoding) => format!("{MARK_START}{name}, {encoding}]"),
        None => format!("{MARK_START}{name}]"),
    }
}

/// Only for a value that cannot be guessed, since a guess could be checked against it.
pub(crate) fn fingerprint(value: &str) -> String {
    let digest = Sha256::digest(format!("parity secret {value}"));
    let digits = digest[..8].iter().map(|byte| format!("{byte:02x}"));
    format!("{IDENTIFIED}{}", String::from_iter(digits))
}

/// The name with which the rest of a mark begins.
fn name_of(rest: &str) -> Option<&str> {
    let rest = &rest[..rest.floor_char_boundary(MAX_NAME)];
    Some(&rest[..rest.find([',', ']'])?])
}

/// The names in the marks of `item`, which stays as it is.
pub fn marks_in(item: &mut impl Texts) -> BTreeSet<String> {
    let names = RefCell::new(BTreeSet::new());
    item.rewrite(&|text| {
        let found = text.split(MARK_START).skip(1).filter_map(name_of);
        names.borrow_mut().extend(found.map(str::to_owned));
        None
    });
    names.into_inner()
}

/// Puts fingerprints in place of the names in marks, so that they compare as their secrets would.
/// A name with no fingerprint gets `owner` in front.
pub fn identify(item: &mut impl Texts, fingerprints: &Fingerprints, owner: &str) {
    item.rewrite(&|text| {
        text.contains(MARK_START).then_some(())?;
        let mut parts = text.split(MARK_START);
        let mut changed = parts.next()?.to_owned();
        for rest in parts {
            let name = name_of(rest).unwrap_or_default();
            changed.extend(match fingerprints.get(name) {
                Some(print) => [MARK_START, print, &rest[name.len()..]],
                None if name.starts_with(IDENTIFIED) => [MARK_START, "", rest],
                None => [MARK_START, owner, rest],
            });
        }
        Some(changed)
    });
}

/// Whether `text` has a mark that two different secrets could both have left.
pub fn has_unidentified_mark(text: &str) -> bool {
    let mut rests = text.split(MARK_START).skip(1);
    rests.any(|rest| !rest.starts_with(IDENTIFIED))
}
