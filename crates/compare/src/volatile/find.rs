//! Lines up the passes of one side, and notes what changed in the first.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ptr;
use std::rc::Rc;

use mcp_parity_model::{Json, Object};

use super::Window;
use super::form::{Form, SizeRange};
use super::words::{Changing, Cutter, TextPiece};
use crate::path::Path;
use crate::settings::Comparer;

/// What is learnt about one step beyond each value.
#[derive(Default)]
pub(crate) struct Study {
    /// The forms whose size changed between the passes, on any side.
    wavering: RefCell<BTreeSet<SizeRange>>,
    /// Each word that changed: its place, its form and what touches it.
    changed: RefCell<BTreeSet<String>>,
}

impl Study {
    /// The words that changed since the last call.
    pub(crate) fn take_changed(&self) -> BTreeSet<String> {
        self.changed.take()
    }
}

/// The changing values and keys of one answer, by the address of the value.
#[derive(Default)]
pub(crate) struct VolatileParts {
    values: HashMap<*const Json, Rc<Changing>>,
    keys: HashMap<*const Json, Rc<Changing>>,
}

impl VolatileParts {
    /// `passes` has one value for each of `windows`, the answer's own first.
    pub(crate) fn learn(
        &mut self,
        passes: &[&Json],
        windows: &[Window],
        comparer: &Comparer,
        study: &Study,
    ) {
        let mut finder = VolatileFinder {
            changes: self,
            windows,
            comparer,
            study,
        };
        finder.value(&Path::Root, passes);
    }

    pub(crate) fn of_value(&self, value: &Json) -> Option<&Rc<Changing>> {
        self.values.get(&ptr::from_ref(value))
    }

    pub(crate) fn of_key_of(&self, value: &Json) -> Option<&Rc<Changing>> {
        self.keys.get(&ptr::from_ref(value))
    }
}

struct VolatileFinder<'a> {
    changes: &'a mut VolatileParts,
    windows: &'a [Window],
    comparer: &'a Comparer,
    study: &'a Study,
}

impl VolatileFinder<'_> {
    fn value(&mut self, path: &Path, passes: &[&Json]) -> Option<()> {
        let changing = match passes[0] {
            Json::Null | Json::Bool(_) => return None,
            Json::Number(_) => {
                let literals = each(passes, |value| Some(value.as_number()?.literal()))?;
                let form = Form::of(&literals, self.windows)?;
                let changed = passes.iter().any(|other| *other != passes[0]);
                (changed || form.is_now)
                    .then(|| self.note(path, vec![TextPiece::Volatile(form)]))??
            }
            Json::String(_) => {
                let comparer = self.comparer;
                let texts = each(passes, |v| Some(comparer.mask(comparer.strip(v.as_str()?))))?;
                self.text(path, &Vec::from_iter(texts.iter().map(AsRef::as_ref)))?
            }
            Json::Array(_) => return self.array(path, &each(passes, Json::as_array)?),
            Json::Object(_) => return self.object(path, &each(passes, Json::as_object)?),
        };
        self.changes.values.insert(passes[0], Rc::new(changing));
        Some(())
    }

    fn text(&self, path: &Path, texts: &[&str]) -> Option<Changing> {
        if texts.iter().all(|text| *text == texts[0]) {
            self.windows[0].steady(texts[0])?;
        }
        let lines: Vec<Vec<_>> = texts.iter().map(|t| t.split('\n').collect()).collect();
        let mut cutter = Cutter {
            windows: self.windows,
            pieces: Vec::new(),
        };
        for (index, row) in lined_up(&lines, |line| (*line).to_owned())?
            .iter()
            .enumerate()
        {
            cutter
                .pieces
                .extend((index > 0).then(|| TextPiece::Fixed("\n".to_owned())));
            cutter.line(&Vec::from_iter(row.iter().map(|line| **line)))?;
        }
        self.note(path, cutter.pieces)
    }

    fn note(&self, path: &Path, pieces: Vec<TextPiece>) -> Option<Changing> {
        let mut any = false;
        for (index, piece) in pieces.iter().enumerate() {
            let TextPiece::Volatile(form) = piece else {
                continue;
            };
            any = true;
            self.study.wavering.borrow_mut().extend(form.wavering());
            // What touches the word may be a part of it that stayed the same by chance.
            let fixed = |at: usize| match pieces.get(at) {
                Some(TextPiece::Fixed(text)) => text.split(char::is_whitespace),
                _ => "".split(char::is_whitespace),
            };
            let before = fixed(index.wrapping_sub(1)).next_back();
            let after = fixed(index + 1).next();
            let label = form.label([].iter());
            let word = format!("{path} {index} {before:?} {label} {after:?}");
            self.study.changed.borrow_mut().insert(word);
        }
        let wavering = self.study.wavering.borrow();
        any.then(|| Changing::new(pieces, |form| form.label(wavering.iter())))
    }

    fn array(&mut self, path: &Path, arrays: &[&[Json]]) -> Option<()> {
        for (index, row) in lined_up(arrays, Json::to_string)?.iter().enumerate() {
            self.value(&Path::Index(path, index), row);
        }
        Some(())
    }

    fn object(&mut self, path: &Path, objects: &[&Object]) -> Option<()> {
        let is_shared = |key: &String| objects.iter().all(|object| object.contains_key(key));
        for key in objects[0].keys() {
            if let Some(row) = each(objects, |object| object.get(key)) {
                self.value(&path.key(key), &row);
            }
        }
        let renamed: Vec<Vec<_>> = (objects.iter())
            .map(|object| object.iter().filter(|(key, _)| !is_shared(key)).collect())
            .collect();
        let rows = lined_up(&renamed, |(key, value)| format!("{key} {value}"))?;
        for row in rows {
            let names: Vec<_> = row
                .iter()
                .map(|(key, _)| self.comparer.mask(*key))
                .collect();
            let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
            let values: Vec<_> = row.iter().map(|(_, value)| *value).collect();
            self.value(&Path::Any(path), &values);
            // One plain word in place of another is a change of shape, and no id.
            let is_id = |name: &&str| name.contains(|c: char| c.is_ascii_digit());
            if names.iter().any(is_id)
                && let Some(changing) = self.text(&Path::Any(path), &names)
            {
                self.changes.keys.insert(values[0], Rc::new(changing));
            }
        }
        Some(())
    }
}

fn each<'p, T: ?Sized, U>(passes: &[&'p T], part: impl Fn(&'p T) -> Option<U>) -> Option<Vec<U>> {
    passes.iter().map(|pass| part(pass)).collect()
}

/// For each item of the first list, that item in every pass; none if the lengths differ.
///
/// Items are known by their words that every pass has, so that what only moved is not taken for
/// what changed.
pub(crate) fn lined_up<T>(
    lists: &[impl AsRef<[T]>],
    spell: impl Fn(&T) -> String,
) -> Option<Vec<Vec<&T>>> {
    let lists: Vec<&[T]> = lists.iter().map(AsRef::as_ref).collect();
    let count = lists[0].len();
    if lists.iter().any(|list| list.len() != count) {
        return None;
    }
    let spelled = |list: &&[T]| list.iter().map(&spell).collect();
    let orders = (count > 1).then(|| {
        let texts: Vec<Vec<String>> = lists.iter().map(spelled).collect();
        // A small number, such as a duration, may turn up in another item by chance.
        let is_no_number = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit());
        matching_orders(&texts, |_| true).or_else(|| matching_orders(&texts, is_no_number))
    });
    let orders = orders.flatten();
    let orders = orders.unwrap_or_else(|| vec![(0..count).collect(); lists.len()]);
    let mut rows = vec![Vec::new(); count];
    for (list, order) in lists.iter().zip(&orders) {
        for (own, first) in order.iter().zip(&orders[0]) {
            rows[*first].push(&list[*own]);
        }
    }
    Some(rows)
}

/// An order for each pass's items in which their lasting words are the same.
fn matching_orders(
    texts: &[Vec<String>],
    counts: impl Fn(&str) -> bool,
) -> Option<Vec<Vec<usize>>> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric())
    }
    let vocabularies = texts.iter().map(|items| {
        let words = items.iter().flat_map(|item| words(item));
        words.filter(|word| counts(word)).collect::<HashSet<_>>()
    });
    let lasting = vocabularies.reduce(|a, b| &a & &b)?;
    let sorted = texts.iter().map(|items| {
        let known = items.iter().enumerate().map(|(position, item)| {
            let mut known: Vec<_> = words(item)
                .filter(|w| !w.is_empty() && lasting.contains(w))
                .collect();
            known.sort_unstable();
            (known, position)
        });
        let mut known: Vec<_> = known.collect();
        known.sort_unstable();
        known.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let (known, orders): (Vec<_>, Vec<_>) = sorted.unzip();
    known
        .iter()
        .all(|other| *other == known[0])
        .then_some(orders)
}
