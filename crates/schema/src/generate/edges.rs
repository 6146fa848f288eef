//! Valid values on which languages part ways.
//!
//! Those that hold many hazards at once come first: shrinking tells which one mattered.

use mcp_parity_model::{Json, Object};

use crate::generate::breach::letters;
use crate::generate::example::{example, plain_number};
use crate::generate::shape::{Alternative, ListShape, Range, TextShape, ValueShape};
use crate::generate::{formats, pattern};

pub(crate) const TEXTS: &[&str] = &[
    "The quick fox, the Lazy dog, the end",
    "",
    "Éa ße\u{301} İı Σς 日本 😀",
    "  two  spaces\tand a tab ",
    "a!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    "one\r\ntwo\n\nthree\n",
    " ",
    "a",
    "B",
    "İ",
    "😀",
    "\u{ff21}",
    "é",
    "e\u{301}",
    ".",
    "10",
    "9",
    "aaa",
    "a,b,,c,",
    "*",
    "a.*",
    "0",
    "\n",
    "\u{a0}a\u{2028}b\u{feff}",
    "snake_case-and-camelCase2",
    "$1 $& \\1 {0} %s",
    "<a href=\"x\">&amp;'</a>",
    "a+b c%20d",
    "[a",
    "???>>>~~~",
    "-1.50",
    "007",
    "1e3",
    "null",
    "false",
    "٣",
    "a\u{0}b\u{1b}",
    "👩‍👩‍👧",
    "constructor",
    "__proto__",
];

const NUMBERS: &str = "0 -1 1 2.5 -2.5 2 -7 0.5 10 3 1.0 9 0.1 -0.5 1.005 0.125 100 13 255 1000000 \
    2147483648 -2147483649 4294967296 9007199254740993 9223372036854775807 0.30000000000000004 \
    1e-7 1e21 -0.0";

pub(crate) fn edges(shape: &ValueShape) -> Vec<Json> {
    let mut lists: Vec<_> = shape.forms.iter().take(8).map(of_form).collect();
    lists.push(shape.suggested.clone());
    interleave(lists)
}

/// The first of each list, then the second of each, and so on.
pub(crate) fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let mut lists: Vec<_> = lists.into_iter().map(Vec::into_iter).collect();
    let mut all = Vec::new();
    for _ in 0..longest {
        all.extend(lists.iter_mut().filter_map(Iterator::next));
    }
    all
}

fn of_form(form: &Alternative) -> Vec<Json> {
    match form {
        Alternative::Null => vec![Json::Null],
        Alternative::Bool => vec![true.into(), false.into()],
        Alternative::Choice(values) => values.clone(),
        Alternative::Number(range) => numbers(range),
        Alternative::Text(text) => texts(text),
        Alternative::List(list) => lists(list),
        Alternative::Record(members) => {
            let named = |member: &crate::generate::shape::PropertyShape| {
                (member.name.clone(), example(&member.shape))
            };
            let mut all: Object = members.iter().take(32).map(named).collect();
            let full = Json::Object(all.clone());
            all.retain(|name, _| members.iter().any(|m| m.required && m.name == *name));
            vec![full, Json::Object(all)]
        }
    }
}

fn numbers(range: &Range) -> Vec<Json> {
    let step = range.step.unwrap_or(1.0);
    let mut near_bounds = Vec::new();
    for (bound, inwards) in [(&range.low, step), (&range.high, -step)] {
        if let Some(bound) = bound {
            near_bounds.push(Json::Number(bound.value.clone()));
            near_bounds.extend(plain_number(bound.value.as_f64() + inwards));
        }
    }
    near_bounds.extend(range.step.and_then(|step| plain_number(3.0 * step)));
    let common = NUMBERS.split(' ').filter_map(|text| Json::parse(text).ok());
    let mut all = interleave(vec![common.collect(), near_bounds]);
    all.retain(|value| value.as_number().is_some_and(|number| range.holds(number)));
    if range.whole {
        let as_float = all.first().map(|first| format!("{first}.0"));
        all.extend(as_float.and_then(|text| Json::parse(&text).ok()));
    }
    all
}

fn texts(text: &TextShape) -> Vec<Json> {
    let samples = formats::samples(text.format.as_deref().unwrap_or_default());
    let mut all: Vec<Json> = samples.iter().map(|sample| (*sample).into()).collect();
    if let Some(source) = &text.pattern {
        let made = (0..12).filter_map(|way: usize| {
            let mut turn = way;
            pattern::matching(source, way % 3, &mut |ways| {
                turn = turn * 7 % 101 + 1;
                turn % ways
            })
        });
        all.extend(made.map(Json::from));
    }
    if all.is_empty() {
        all.extend(TEXTS.iter().map(|text| Json::from(*text)));
        let lengths = [text.max, Some(text.min).filter(|min| *min > 1), Some(300)];
        let mut at_bounds: Vec<_> = lengths.into_iter().flatten().filter_map(letters).collect();
        // A limit counts code points, and some servers count bytes or UTF-16 units.
        let short_limit = text.max.filter(|max| *max <= 1_000);
        at_bounds.extend(short_limit.map(|max| "😀".repeat(max).into()));
        // Several of the usual buffers long.
        at_bounds.push(String::from_iter((0..500).map(|line| format!("  line {line}\n"))).into());
        all = interleave(vec![all, at_bounds]);
    }
    all.retain(|value| text.holds_length_of(value.as_str().unwrap_or_default()));
    all
}

fn lists(list: &ListShape) -> Vec<Json> {
    let mut all = Vec::new();
    if let (Some(item), true) = (&list.rest, list.first.is_empty()) {
        let mut items = edges(item);
        items.retain(|item| item.to_string().len() < 200);
        items.truncate(40);
        let first = |count: usize| items.iter().take(count).cloned().collect::<Vec<_>>();
        all.extend([first(3), Vec::new(), first(1), first(12), first(2)]);
        if !list.unique {
            all.extend([[first(3), first(2)].concat(), [first(1), first(1)].concat()]);
        }
        all.extend([first(40), first(12).into_iter().rev().collect()]);
        all.extend(items.chunks(4).map(<[Json]>::to_vec));
    }
    all.retain(|items| items.len() >= list.min && list.max.is_none_or(|max| items.len() <= max));
    all.into_iter().map(Json::Array).collect()
}
