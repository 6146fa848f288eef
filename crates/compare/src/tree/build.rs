//! Applies the settings to one side's answer.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ptr;
use std::rc::Rc;

use mcp_parity_model::{Json, Number, Object};

use super::{Binary, Inherited, Member, Node, Order, Role, Shape, Text};
use crate::number::{Quantity, StandIn};
use crate::settings::{MASKED, Mark, Marks, Rules};
use crate::volatile::{Changing, VolatileParts, Window, without_version};

pub(crate) struct Builder<'a> {
    pub(crate) rules: &'a Rules<'a>,
    window: Option<Window>,
    pub(crate) changes: VolatileParts,
    /// What the texts of blocks hold, by the address of the text.
    pub(crate) parsed: HashMap<*const Json, &'a Json>,
    /// The texts that are byte for byte a file or an input.
    pub(crate) verbatim: HashSet<*const Json>,
    /// The text that goes by `$.text`.
    pub(crate) sole: Option<&'a Json>,
    /// The version that the server gives for itself.
    pub(crate) version: Option<&'a str>,
    decoded_pixels: Cell<u64>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(rules: &'a Rules<'a>, window: Option<Window>) -> Self {
        Self {
            rules,
            window,
            changes: VolatileParts::default(),
            parsed: HashMap::new(),
            verbatim: HashSet::new(),
            sole: None,
            version: None,
            decoded_pixels: Cell::new(0),
        }
    }

    /// The scope of `raw`, inside `outer`; none if it is ignored.
    pub(crate) fn enter(
        &self,
        raw: &Json,
        marks: &Marks,
        outer: &Rc<Inherited>,
    ) -> Option<Rc<Inherited>> {
        (!marks.has(Mark::Ignore)).then(|| self.enter_anyway(raw, marks, outer))
    }

    pub(crate) fn enter_anyway(
        &self,
        raw: &Json,
        marks: &Marks,
        outer: &Rc<Inherited>,
    ) -> Rc<Inherited> {
        let mut scope = outer.clone();
        for mark in &marks.here {
            match *mark {
                Mark::Exact => Rc::make_mut(&mut scope).exact = true,
                Mark::Accept(entry) => {
                    let found = self.rules.entries[entry].accept.value.as_ref() == Some(raw);
                    Rc::make_mut(&mut scope).accepts.push((entry, found));
                }
                Mark::Unordered => Rc::make_mut(&mut scope).is_unordered = true,
                Mark::Ignore => {}
            }
        }
        scope
    }

    /// None if it is ignored.
    pub(crate) fn node(
        &self,
        raw: &'a Json,
        role: Role,
        marks: &Marks,
        outer: &Rc<Inherited>,
    ) -> Option<Node<'a>> {
        let mut scope = self.enter(raw, marks, outer)?;
        if let Some(tone) = role.tone() {
            scope = scope.toned(tone);
        }
        let changing = self.changes.of_value(raw);
        let changing = changing.filter(|_| !scope.exact && role != Role::Binary);
        let shape = match raw {
            _ if role == Role::Whole => Shape::Whole,
            Json::Null | Json::Bool(_) => Shape::Whole,
            Json::Number(number) => Shape::Number(self.quantity(number, &scope, changing)),
            Json::String(text) if role == Role::Binary => {
                Shape::Binary(Box::new(Binary::new(text, &self.decoded_pixels)))
            }
            Json::String(text) => {
                // The times in a text that holds JSON are found in its values.
                let opened =
                    role == Role::BlockText && self.parsed.contains_key(&ptr::from_ref(raw));
                let window = self.window(&scope).filter(|_| !opened);
                Shape::Text(self.text(text, marks, window, changing.filter(|_| !opened)))
            }
            Json::Array(items) => self.array(items, role, marks, &scope),
            Json::Object(members) => Shape::Object(self.members(raw, members, role, marks, &scope)),
        };
        Some(Node {
            changing: changing.cloned(),
            ..Node::new(raw, shape, role, scope)
        })
    }

    fn window(&self, scope: &Inherited) -> Option<Window> {
        self.window.filter(|_| !scope.exact)
    }

    fn quantity(
        &self,
        number: &'a Number,
        scope: &Inherited,
        changing: Option<&Rc<Changing>>,
    ) -> Quantity<'a> {
        let stand_in = if self.rules.comparer.mask(number.literal()) == MASKED {
            Some(StandIn::Masked)
        } else if let Some(changing) = changing {
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            Some(StandIn::Changing(hasher.hash_one(&changing.steady)))
        } else {
            let now = self.window(scope).and_then(|w| w.epoch(number.literal()));
            now.map(StandIn::Now)
        };
        Quantity::new(number, stand_in)
    }

    fn text(
        &self,
        text: &'a str,
        marks: &Marks,
        window: Option<Window>,
        changing: Option<&Rc<Changing>>,
    ) -> Text<'a> {
        let steady = |text: &str| window?.steady(text);
        let comparer = self.rules.comparer;
        let mut text = comparer.mask(comparer.strip(text));
        let mut formed = changing.map(|changing| changing.steady.clone());
        if marks.has(Mark::Unordered) {
            formed = formed.map(|text| with_sorted_lines(&text, |_| None));
            text = Cow::Owned(with_sorted_lines(&text, steady));
        }
        let steady = formed.or_else(|| steady(&text));
        let version = self.version.filter(|_| window.is_some());
        Text {
            unversioned: version
                .and_then(|own| without_version(steady.as_deref().unwrap_or(&text), own, "\0")),
            steady: steady.map(String::into_boxed_str),
            text,
            json: None,
            sole: false,
            is_verbatim: false,
        }
    }

    fn array(
        &self,
        items: &'a [Json],
        role: Role,
        marks: &Marks,
        scope: &Rc<Inherited>,
    ) -> Shape<'a> {
        let mut nodes = Vec::with_capacity(items.len());
        nodes.extend(items.iter().enumerate().filter_map(|(position, item)| {
            let node = self.node(item, role.of_item(), marks.item(position), scope)?;
            Some(Node { position, ..node })
        }));
        let order = if marks.has(Mark::Unordered) || role == Role::SchemaSet {
            Order::Unordered
        } else if matches!(role, Role::Entries | Role::Tools) {
            Order::ByName
        } else {
            Order::Kept
        };
        if order != Order::Kept {
            nodes.sort_by(|a, b| (a.name().cmp(&b.name())).then_with(|| a.by_meaning(b)));
        }
        Shape::Array(nodes, order)
    }

    fn members(
        &self,
        parent: &'a Json,
        members: &'a Object,
        role: Role,
        marks: &Marks,
        scope: &Rc<Inherited>,
    ) -> Vec<Member<'a>> {
        let mut built = Vec::with_capacity(members.len());
        for (position, (name, value)) in members.iter().enumerate() {
            if role.sets_apart(name) {
                continue;
            }
            let inner = role.of_member(name, parent);
            let is_data = matches!(role, Role::Data | Role::Files);
            let changing = self.changes.of_key_of(value);
            let changing = changing.filter(|_| is_data && !scope.exact).cloned();
            let mut own_scope = Rc::clone(scope);
            if changing.is_some() {
                Rc::make_mut(&mut own_scope).is_unordered = true;
            }
            let Some(mut node) = self.node(value, inner, marks.key(name), &own_scope) else {
                continue;
            };
            if inner == Role::BlockText {
                self.open_text(&mut node, marks.key("json"));
            }
            node.position = position;
            node.incidental = role.is_incidental(name, value, parent);
            let key = match &changing {
                Some(changing) => Cow::Owned(changing.steady.clone()),
                None if is_data => self.rules.comparer.mask(name),
                None => Cow::Borrowed(name.as_str()),
            };
            built.push(Member {
                key,
                name,
                changing,
                node,
            });
        }
        number_changing_keys(&mut built);
        built.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        if built.windows(2).any(|pair| pair[0].key == pair[1].key) {
            // A mask has made two keys one, and neither value may be lost.
            built.iter_mut().for_each(|m| m.key = Cow::Borrowed(m.name));
            built.sort_unstable_by_key(|member| member.name);
        }
        built
    }

    /// Gives the text of a block the JSON that it holds.
    fn open_text(&self, node: &mut Node<'a>, json_marks: &Marks) {
        let Shape::Text(text) = &mut node.shape else {
            return;
        };
        text.sole = self.sole.is_some_and(|sole| ptr::eq(sole, node.raw));
        text.is_verbatim = self.verbatim.contains(&ptr::from_ref(node.raw));
        let parsed = self.parsed.get(&ptr::from_ref(node.raw));
        if let Some(parsed) = parsed.filter(|_| !node.scope.exact) {
            let json = self.node(parsed, Role::Data, json_marks, &node.scope);
            text.json = Some(Box::new(json.unwrap_or_else(|| Node::absent(&node.scope))));
            node.fingerprint = node.take_fingerprint();
        }
    }
}

impl<'a> Node<'a> {
    /// What identifies an entry of a `*/list` result.
    pub(crate) fn name(&self) -> Option<&'a str> {
        let listed = matches!(self.role, Role::Entry | Role::Tool);
        let keys = ["uri", "uriTemplate", "name"];
        listed.then(|| keys.iter().find_map(|key| self.raw.str_at(key)))?
    }
}

/// Keys of one form are told apart by the rank of their values.
fn number_changing_keys(members: &mut [Member]) {
    let mut changing: Vec<_> = members
        .iter_mut()
        .filter(|m| m.changing.is_some())
        .collect();
    changing.sort_by(|a, b| a.key.cmp(&b.key).then_with(|| a.node.by_meaning(&b.node)));
    for alike in changing.chunk_by_mut(|a, b| a.key == b.key) {
        for (rank, member) in alike.iter_mut().enumerate() {
            member.key.to_mut().push_str(&format!("\0{rank}"));
        }
    }
}

/// The line endings stay where they were, so a lost last newline is still a difference.
fn with_sorted_lines(text: &str, steady: impl Fn(&str) -> Option<String>) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_by_cached_key(|line| steady(line).map_or(Cow::Borrowed(*line), Cow::Owned));
    let endings = text.split_inclusive('\n').zip(text.lines());
    let endings = endings.map(|(whole, line)| &whole[line.len()..]);
    let pieces = lines.into_iter().zip(endings);
    pieces.flat_map(|(line, ending)| [line, ending]).collect()
}
