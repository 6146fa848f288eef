//! Gathers like items, so that each is shown once.

use std::hash::Hash;

use indexmap::IndexMap;

/// The items that share a key, in the order in which each key first came. No group is empty.
pub(crate) fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// Something that went wrong, as it first happened.
pub(crate) struct FirstOccurrence<T> {
    pub(crate) first: T,
    /// The other places where it happened, each once.
    pub(crate) also: Vec<usize>,
}

/// Takes what happened at each place, in the order of the places. Gives each place where
/// something happened for the first time, with those causes.
pub(crate) fn by_first_place<T, K: Hash + Eq>(
    events: impl IntoIterator<Item = (usize, T)>,
    key: impl Fn(&T) -> K,
) -> Vec<(usize, Vec<FirstOccurrence<T>>)> {
    let mut places = IndexMap::<usize, Vec<FirstOccurrence<T>>>::new();
    for alike in group_by(events, |(_, event)| key(event)) {
        let mut alike = alike.into_iter();
        if let Some((place, first)) = alike.next() {
            let others = alike.map(|(other, _)| other);
            let mut also: Vec<_> = others.filter(|other| *other != place).collect();
            also.dedup();
            places
                .entry(place)
                .or_default()
                .push(FirstOccurrence { first, also });
        }
    }
    places.into_iter().collect()
}
