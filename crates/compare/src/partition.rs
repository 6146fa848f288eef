//! Splitting the sides into groups.

use std::ops::Deref;

use crate::tree::Node;

/// What one side has at the place being compared.
#[derive(Clone, Copy)]
pub(crate) struct SideValue<'a> {
    /// The side's rank among the sorted ids, so nothing depends on the order they came in.
    pub(crate) side: usize,
    pub(crate) node: &'a Node<'a>,
}

impl<'a> Deref for SideValue<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        self.node
    }
}

pub(crate) fn cells<'a>(nodes: &'a [(usize, Node<'a>)]) -> Vec<SideValue<'a>> {
    let cell = |(side, node): &'a (usize, Node<'a>)| SideValue { side: *side, node };
    nodes.iter().map(cell).collect()
}

/// Each item joins the first group whose first member is the `same`.
pub(crate) fn partition<T: Copy>(items: &[T], same: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| same(&group[0], item)) {
            Some(group) => group.push(*item),
            None => groups.push(vec![*item]),
        }
    }
    groups
}

/// As [`partition`], for a likeness that does not carry over: it must hold with every member.
pub(crate) fn partition_strictly<T: Copy>(
    items: &[T],
    near: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let admits = |group: &&mut Vec<T>| group.iter().all(|member| near(member, item));
        match groups.iter_mut().find(admits) {
            Some(group) => group.push(*item),
            None => groups.push(vec![*item]),
        }
    }
    groups
}

pub(crate) fn partition_by<T: Copy, K: PartialEq>(
    items: &[T],
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    partition(items, |a, b| key(a) == key(b))
}

/// The ids of each group. The largest group is first, and otherwise all is in the order of `ids`.
pub(crate) fn named(mut groups: Vec<Vec<usize>>, ids: &[&str]) -> Vec<Vec<String>> {
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    let name = |group: Vec<usize>| group.iter().map(|side| ids[*side].to_owned()).collect();
    groups.into_iter().map(name).collect()
}

/// The pairs of sides with a real difference between them.
pub(crate) struct Rifts {
    sides: usize,
    apart: Vec<bool>,
}

impl Rifts {
    pub(crate) fn new(sides: usize) -> Self {
        let apart = vec![false; sides * sides];
        Self { sides, apart }
    }

    pub(crate) fn separates(&self, a: usize, b: usize) -> bool {
        self.apart[a * self.sides + b]
    }

    /// Returns whether this parts any two sides that still agreed.
    pub(crate) fn add(&mut self, groups: &[Vec<SideValue>]) -> bool {
        let mut news = false;
        for (position, group) in groups.iter().enumerate() {
            for a in group {
                for b in groups[..position].iter().flatten() {
                    news |= !self.separates(a.side, b.side);
                    self.apart[a.side * self.sides + b.side] = true;
                    self.apart[b.side * self.sides + a.side] = true;
                }
            }
        }
        news
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (mine, theirs) in self.apart.iter_mut().zip(&other.apart) {
            *mine |= theirs;
        }
    }

    /// A side that agrees with two others who differ, as one with no wrapper can, joins the first.
    pub(crate) fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for side in 0..self.sides {
            let agrees = |group: &&mut Vec<usize>| !group.iter().any(|m| self.separates(*m, side));
            match groups.iter_mut().find(agrees) {
                Some(group) => group.push(side),
                None => groups.push(vec![side]),
            }
        }
        groups
    }
}
