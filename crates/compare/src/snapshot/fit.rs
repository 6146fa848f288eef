//! Puts a snapshot's placeholders into an answer, each where the snapshot has it.

use std::collections::{BTreeMap, HashMap, HashSet};

use mcp_parity_model::{Json, Object};
use mcp_parity_schema::sort_key;

use super::placeholder::{Context, Template};

/// What a snapshot has at one place, in any item of the arrays around it. An item that has moved,
/// as `unordered` allows, finds its placeholders here.
#[derive(Default)]
struct Place {
    lines: Lines,
    keys: Lines,
    /// By the key, or by its template.
    members: HashMap<String, Place>,
    items: Option<Box<Place>>,
}

#[derive(Default)]
struct Lines {
    fixed: HashSet<String>,
    templates: BTreeMap<String, Template>,
}

impl Lines {
    fn add(&mut self, line: &str) {
        if !self.fixed.contains(line) && !self.templates.contains_key(line) {
            match Template::read(line) {
                Some(template) => drop(self.templates.insert(line.to_owned(), template)),
                None => drop(self.fixed.insert(line.to_owned())),
            }
        }
    }

    /// A key, less the ending that tells those of one template apart.
    fn template_of(key: &str) -> &str {
        let numbered = key
            .rsplit_once(" #")
            .filter(|(_, number)| number.parse::<usize>().is_ok());
        let bare = numbered.map_or(key.trim_end_matches('\''), |(bare, _)| bare);
        if Template::read(bare).is_some() {
            bare
        } else {
            key
        }
    }
}

impl Place {
    fn add(&mut self, stored: &Json) {
        match stored {
            Json::String(text) => text.split('\n').for_each(|line| self.lines.add(line)),
            Json::Number(number) => self.lines.add(number.literal()),
            Json::Array(items) => {
                let place = self.items.get_or_insert_default();
                items.iter().for_each(|item| place.add(item));
            }
            Json::Object(members) => {
                for (key, member) in members {
                    let key = Lines::template_of(key);
                    self.keys.add(key);
                    self.members.entry(key.to_owned()).or_default().add(member);
                }
            }
            Json::Null | Json::Bool(_) => {}
        }
    }
}

pub(super) struct Fitter<'a> {
    context: &'a Context<'a>,
    /// The words that stood for ids.
    ids: Vec<String>,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            ids: Vec::new(),
        }
    }

    /// None unless there were several ids.
    pub(super) fn distinct_ids(&self) -> Option<usize> {
        (self.ids.len() > 1).then(|| HashSet::<_>::from_iter(&self.ids).len())
    }

    /// The members of each object stay in their order.
    pub(super) fn fit(&mut self, stored: &Json, answered: &Json) -> Json {
        let mut place = Place::default();
        place.add(stored);
        self.value(answered, Some(stored), Some(&place))
    }

    /// `own` is what the snapshot has at the very same position.
    fn value(&mut self, answered: &Json, own: Option<&Json>, place: Option<&Place>) -> Json {
        let Some(place) = place.filter(|_| own.is_none_or(|own| !own.is_identical(answered)))
        else {
            return answered.clone();
        };
        match answered {
            Json::String(text) => {
                let mut own = own.and_then(Json::as_str).unwrap_or_default().split('\n');
                let lines = text.split('\n').map(|line| {
                    self.line(line, false, own.next(), &place.lines)
                        .unwrap_or(line)
                });
                Vec::from_iter(lines).join("\n").into()
            }
            Json::Number(number) => {
                let template = self.line(
                    number.literal(),
                    true,
                    own.and_then(Json::as_str),
                    &place.lines,
                );
                template.map_or_else(|| answered.clone(), Json::from)
            }
            Json::Array(items) => {
                let mut own = own.and_then(Json::as_array).unwrap_or_default().iter();
                let fitted = items
                    .iter()
                    .map(|item| self.value(item, own.next(), place.items.as_deref()));
                Json::Array(fitted.collect())
            }
            Json::Object(members) => self.object(members, own.and_then(Json::as_object), place),
            Json::Null | Json::Bool(_) => answered.clone(),
        }
    }

    /// The template that `line` fits; none if it is to stay as it is.
    fn line<'p>(
        &mut self,
        line: &str,
        is_number: bool,
        own: Option<&str>,
        known: &'p Lines,
    ) -> Option<&'p str> {
        let own = own.and_then(|own| known.templates.get_key_value(own));
        let others = known
            .templates
            .iter()
            .take_while(|_| !known.fixed.contains(line));
        own.into_iter()
            .chain(others)
            .find_map(|(spelling, template)| {
                let ids = template.fit(line, is_number, self.context)?;
                self.ids.extend(ids.into_iter().map(str::to_owned));
                Some(spelling.as_str())
            })
    }

    fn object(&mut self, answered: &Object, own: Option<&Object>, place: &Place) -> Json {
        let (mut fitted, mut volatile) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (key, member) in answered {
            let template = self.line(key, false, None, &place.keys);
            let inner = place.members.get(template.unwrap_or(key));
            let value = self.value(member, own.and_then(|own| own.get(key)), inner);
            if let Some(template) = template {
                volatile
                    .entry(template)
                    .or_default()
                    .push((sort_key(&value), fitted.len()));
            }
            fitted.push((key.as_str(), value));
        }
        // Keys of one template are paired by the rank of their values.
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (key, member) in own.into_iter().flatten().filter(|_| !volatile.is_empty()) {
            names
                .entry(Lines::template_of(key))
                .or_default()
                .push((sort_key(member), key));
        }
        for (template, mut members) in volatile {
            let mut names = names.remove(template).unwrap_or_default();
            members.sort();
            names.sort();
            for ((_, position), (_, name)) in members.into_iter().zip(names) {
                fitted[position].0 = name;
            }
        }
        Json::object(fitted)
    }
}
