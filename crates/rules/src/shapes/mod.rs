//! The shapes of messages in each revision, and the walk that holds a value against one.
//!
//! A misfit is charged to the innermost [`MessageShape::Ruled`] around it, so the most specific rule
//! speaks and no other does.

pub(crate) mod common;
mod place;
pub(crate) mod requests;
pub(crate) mod results;

use mcp_parity_model::{Json, Revision};

use crate::Rule;
use crate::areas::{lifecycle, schema};
use crate::judge::RuleContext;
use crate::message::{is_id, is_integer};
use crate::rule::{R1, R5};
use crate::text::{quote, show};
pub(crate) use place::ValueLocation;

/// A further check of a value that has the right shape.
pub(crate) type ExtraCheck = fn(&Json, &ValueLocation, &mut RuleContext);

pub(crate) enum MessageShape {
    Any,
    Null,
    Bool,
    Text,
    Number,
    Integer,
    /// An integer of 0 or more.
    Count,
    /// A number from 0 to 1.
    Fraction,
    Id,
    Word(&'static [&'static str]),
    List(&'static MessageShape),
    Map(&'static MessageShape),
    /// Members that are not named, or are of another revision, are let be.
    Object(&'static [Field]),
    /// An object that has each of these shapes.
    All(&'static [MessageShape]),
    /// The first that fits, and words for them all.
    AnyOf(&'static [MessageShape], &'static str),
    /// An object whose `type` names its shape.
    Tagged(&'static [Field]),
    /// The value picks its shape.
    Chosen(fn(&Json) -> &'static MessageShape),
    Ruled(&'static Rule, &'static MessageShape),
    Checked(&'static MessageShape, ExtraCheck),
    /// Findings inside it name the tool.
    Tool(&'static MessageShape),
}

pub(crate) struct Field {
    name: &'static str,
    shape: MessageShape,
    is_required: bool,
    first: Revision,
    last: Revision,
}

pub(crate) const fn required(name: &'static str, shape: MessageShape) -> Field {
    Field {
        name,
        shape,
        is_required: true,
        first: R1,
        last: R5,
    }
}

pub(crate) const fn optional(name: &'static str, shape: MessageShape) -> Field {
    let mut field = required(name, shape);
    field.is_required = false;
    field
}

impl Field {
    pub(crate) const fn since(mut self, revision: Revision) -> Self {
        self.first = revision;
        self
    }

    pub(crate) const fn until(mut self, revision: Revision) -> Self {
        self.last = revision;
        self
    }
}

impl MessageShape {
    /// Holds `value`, which findings call `subject`, against the shape. Tells whether it fits.
    pub(crate) fn check(&self, value: &Json, subject: &str, judge: &mut RuleContext) -> bool {
        judge.pass(schema::MESSAGES_VALID);
        let mut walk = ShapeWalk {
            judge,
            rule: schema::MESSAGES_VALID,
            is_trial: false,
        };
        walk.value(self, value, &ValueLocation::Root(subject))
    }

    fn wanted(&self) -> String {
        let words = match self {
            Self::Any => "a value",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Text => "a string",
            Self::Number => "a number",
            Self::Integer => "an integer",
            Self::Count => "an integer of 0 or more",
            Self::Fraction => "a number from 0 to 1",
            Self::Id => "a string or an integer",
            Self::Word(words) => return either(words.iter().copied()),
            Self::List(_) => "an array",
            Self::AnyOf(_, words) => words,
            Self::Ruled(_, inner) | Self::Checked(inner, _) => return inner.wanted(),
            _ => "an object",
        };
        words.to_owned()
    }

    fn fits_scalar(&self, value: &Json) -> bool {
        let number = || value.as_number().map_or(f64::NAN, |number| number.as_f64());
        match self {
            Self::Any => true,
            Self::Null => value.is_null(),
            Self::Bool => value.as_bool().is_some(),
            Self::Text => value.as_str().is_some(),
            Self::Number => value.as_number().is_some(),
            Self::Integer => is_integer(value),
            Self::Count => is_integer(value) && number() >= 0.0,
            Self::Fraction => (0.0..=1.0).contains(&number()),
            Self::Id => is_id(value),
            Self::Word(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            _ => false,
        }
    }
}

fn either<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = words.map(|word| format!("\"{word}\"")).collect();
    quoted.join(" or ")
}

struct ShapeWalk<'w, 'j> {
    judge: &'w mut RuleContext<'j>,
    rule: &'static Rule,
    /// An alternative is being tried, and nothing is told.
    is_trial: bool,
}

impl ShapeWalk<'_, '_> {
    fn value(&mut self, shape: &MessageShape, value: &Json, place: &ValueLocation) -> bool {
        // `&` in the folds below goes on after a misfit, so that all of them are told.
        match (shape, value) {
            (MessageShape::List(item), Json::Array(items)) => {
                items.iter().enumerate().fold(true, |fits, (index, value)| {
                    fits & self.value(item, value, &ValueLocation::Index(place, index))
                })
            }
            (MessageShape::Map(item), Json::Object(members)) => {
                members.iter().fold(true, |fits, (key, value)| {
                    fits & self.value(item, value, &ValueLocation::Key(place, key))
                })
            }
            (MessageShape::Object(fields), Json::Object(_)) => {
                let fields = fields.iter();
                fields.fold(true, |fits, field| fits & self.field(field, value, place))
            }
            (MessageShape::All(parts), Json::Object(_)) => {
                let parts = parts.iter();
                parts.fold(true, |fits, part| fits & self.value(part, value, place))
            }
            (MessageShape::Tagged(kinds), Json::Object(_)) => self.tagged(kinds, value, place),
            (MessageShape::AnyOf(options, _), _) => {
                let was_trial = std::mem::replace(&mut self.is_trial, true);
                let fitting = options.iter().find(|o| self.value(o, value, place));
                self.is_trial = was_trial;
                match fitting {
                    Some(option) => self.value(option, value, place),
                    None => self.misfit(Some(value), &shape.wanted(), place),
                }
            }
            (MessageShape::Chosen(choose), _) => self.value(choose(value), value, place),
            (MessageShape::Ruled(rule, inner), _) => {
                let outer = self.rule;
                if !self.is_trial && self.judge.applies(rule) {
                    self.judge.pass(rule);
                    self.rule = rule;
                }
                let fits = self.value(inner, value, place);
                self.rule = outer;
                fits
            }
            (MessageShape::Checked(inner, hook), _) => {
                let fits = self.value(inner, value, place);
                if fits && !self.is_trial {
                    hook(value, place, self.judge);
                }
                fits
            }
            (MessageShape::Tool(inner), _) => {
                let Some(name) = value.str_at("name") else {
                    return self.value(inner, value, place);
                };
                let outer = self.judge.tool.replace(name.to_owned());
                let subject = format!("the tool {}", quote(name));
                let fits = self.value(inner, value, &ValueLocation::Root(&subject));
                self.judge.tool = outer;
                fits
            }
            _ => shape.fits_scalar(value) || self.misfit(Some(value), &shape.wanted(), place),
        }
    }

    fn field(&mut self, field: &Field, object: &Json, place: &ValueLocation) -> bool {
        if !(field.first..=field.last).contains(&self.judge.revision()) {
            return true;
        }
        let place = ValueLocation::Key(place, field.name);
        match object.get(field.name) {
            Some(value) => self.value(&field.shape, value, &place),
            None => !field.is_required || self.misfit(None, &field.shape.wanted(), &place),
        }
    }

    fn tagged(&mut self, kinds: &[Field], value: &Json, place: &ValueLocation) -> bool {
        let revision = self.judge.revision();
        match kinds
            .iter()
            .find(|kind| value.str_at("type") == Some(kind.name))
        {
            Some(kind) if kind.first <= revision => self.value(&kind.shape, value, place),
            Some(kind) => {
                let what = format!("content of type `{}`", kind.name);
                lifecycle::too_new(&what, kind.first, self.judge);
                false
            }
            None => {
                let known = kinds.iter().filter(|kind| kind.first <= revision);
                let wanted = either(known.map(|kind| kind.name));
                self.misfit(
                    value.get("type"),
                    &wanted,
                    &ValueLocation::Key(place, "type"),
                )
            }
        }
    }

    /// Always false, so that it can end a test of fit.
    fn misfit(&mut self, found: Option<&Json>, wanted: &str, place: &ValueLocation) -> bool {
        if !self.is_trial {
            let found = found.map_or("missing".to_owned(), show);
            let problem = format!("is {found}; {wanted} is required");
            place.fail(self.rule, &problem, self.judge);
        }
        false
    }
}
