//! Expressions. Only this module knows minijinja.

mod strict;

use std::sync::LazyLock;

use mcp_parity_model::{Json, Number, excerpt};
use minijinja::value::ValueKind;
use minijinja::{Environment, Expression, UndefinedBehavior, Value, context};
use regex::Regex;

use super::{Scope, TemplateError};

/// One pays for an instruction or for 64 bytes, so this is enough to go over 100 MB a few times.
const FUEL: u64 = 10_000_000;
/// Repeating a list is lazy, so fuel does not bound it.
const MAX_VALUES: usize = 1_000_000;
const KEYWORDS: &[&str] = &[
    "true", "false", "none", "True", "False", "None", "not", "and", "or", "if", "else", "in", "is",
];

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(new_engine);

fn new_engine() -> Environment<'static> {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.add_global("null", ());
    engine
}

/// Whether `text` can be the name of a variable.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        && !KEYWORDS.contains(&text)
        && text != "null"
}

/// Checks an expression, and gives the variables that it reads.
pub(crate) fn names(source: &str) -> Result<Vec<String>, TemplateError> {
    if is_name(source) {
        return Ok(vec![source.to_owned()]);
    }
    let compiled = ENGINE
        .compile_expression(source)
        .map_err(|error| explain(source, &error))?;
    check_all_is_read(source)?;
    check_filters_and_tests(source)?;
    let mut names: Vec<_> = compiled.undeclared_variables(false).into_iter().collect();
    names.retain(|name| ENGINE.globals().all(|(global, _)| global != name));
    names.sort();
    Ok(names)
}

/// minijinja takes a stray character after a string for the end, so it would read `a == 'x' && b`
/// as `a == 'x'`. Between parentheses, an early end shows.
fn check_all_is_read(source: &str) -> Result<(), TemplateError> {
    if !source.contains(['\'', '"']) || ENGINE.compile_expression(&format!("({source})")).is_ok() {
        return Ok(());
    }
    let source = excerpt(source, 80);
    Err(TemplateError::new(format!(
        "syntax error in `{source}`: unexpected character after a string (`&&` is written `and`)"
    )))
}

/// minijinja looks these up only when it gets to them.
fn check_filters_and_tests(source: &str) -> Result<(), TemplateError> {
    static USES: LazyLock<Regex> = LazyLock::new(|| {
        let strings = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;
        let uses = r"\|\s*(?<filter>\w+)|\bis\s+(?:not\s+)?(?<test>\w+)";
        Regex::new(&format!("(?s){strings}|{uses}")).expect("the pattern is fixed")
    });
    for found in USES.captures_iter(source) {
        for (kind, question) in [("filter", "name is filter"), ("test", "name is test")] {
            let Some(name) = found.name(kind).map(|name| name.as_str()) else {
                continue;
            };
            let answer = ENGINE.compile_expression(question);
            let answer = answer.and_then(|question| question.eval(context! { name }));
            if !answer.is_ok_and(|known| known.is_true()) {
                return Err(TemplateError::new(format!("unknown {kind} `{name}`")));
            }
        }
    }
    Ok(())
}

pub(crate) fn evaluate(source: &str, scope: &Scope) -> Result<Json, TemplateError> {
    if let Some(value) = look_up(source, scope) {
        return Ok(value);
    }
    let mut budget = MAX_VALUES;
    to_json(
        &run(source, scope, |compiled, context| compiled.eval(context))?,
        &mut budget,
    )
    .map_err(|problem| TemplateError::new(format!("`{}` {problem}", excerpt(source, 80))))
}

/// Whether the expression's value counts as true. Values of different types cannot be compared.
pub(crate) fn holds(source: &str, scope: &Scope) -> Result<bool, TemplateError> {
    run(source, scope, |_, context| {
        strict::evaluate(source, context)
    })
    .map(|value| value.is_true())
}

/// Follows `name.key[0]['other key']` without minijinja, which would respell numbers.
fn look_up(source: &str, scope: &Scope) -> Option<Json> {
    let end_of_name = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
    let (name, mut rest) = source.split_at(end_of_name(source));
    let variable = scope.get(name)?;
    let mut value = &*variable;
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix('.') {
            let key;
            (key, rest) = after.split_at(end_of_name(after));
            value = value.get(key).filter(|_| is_name(key))?;
        } else {
            let index;
            (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
            value = match index.split(['\'', '"', '\\']).collect::<Vec<_>>()[..] {
                ["", key, ""] => value.get(key)?,
                _ => value.as_array()?.get(index.parse::<usize>().ok()?)?,
            };
        }
    }
    Some(value.clone())
}

fn run(
    source: &str,
    scope: &Scope,
    evaluate: impl Fn(&Expression, Value) -> Result<Value, minijinja::Error>,
) -> Result<Value, TemplateError> {
    let failed = |error| explain(source, &error);
    let compiled = ENGINE.compile_expression(source).map_err(failed)?;
    let variables = compiled.undeclared_variables(false).into_iter();
    let variables = variables.filter_map(|name| Some((to_value(&*scope.get(&name)?), name)));
    let context = Value::from_pairs(variables.map(|(value, name)| (name, value)));
    let value = evaluate(&compiled, context).map_err(failed)?;
    if value.is_undefined() {
        let source = excerpt(source, 80);
        return Err(TemplateError::new(format!("`{source}` is not set")));
    }
    Ok(value)
}

fn explain(source: &str, error: &minijinja::Error) -> TemplateError {
    let detail = error.detail().map(|detail| format!(": {detail}"));
    let detail = excerpt(&detail.unwrap_or_default(), 200);
    let source = excerpt(source, 80);
    TemplateError::new(format!("{} in `{source}`{detail}", error.kind()))
}

fn to_value(json: &Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(value) => Value::from(*value),
        Json::Number(number) => {
            let literal = number.literal();
            let whole = literal.parse::<i64>().map(Value::from);
            let whole = whole.or_else(|_| literal.parse::<i128>().map(Value::from));
            whole.unwrap_or_else(|_| Value::from(number.as_f64()))
        }
        Json::String(text) => Value::from(text.as_str()),
        Json::Array(items) => items.iter().map(to_value).collect(),
        Json::Object(members) => {
            Value::from_pairs(members.iter().map(|(k, v)| (k.as_str(), to_value(v))))
        }
    }
}

fn to_json(value: &Value, budget: &mut usize) -> Result<Json, &'static str> {
    const NOT_JSON: &str = "has a value that JSON cannot hold";
    *budget = budget.checked_sub(1).ok_or("has too many values")?;
    let items = || value.try_iter().map_err(|_| NOT_JSON);
    match value.kind() {
        ValueKind::Undefined => Err("has a part that is not set"),
        ValueKind::None => Ok(Json::Null),
        ValueKind::Bool => Ok(Json::Bool(value.is_true())),
        ValueKind::Number if value.is_integer() => {
            Json::parse(&value.to_string()).map_err(|_| NOT_JSON)
        }
        ValueKind::Number => {
            let number = f64::try_from(value.clone()).ok().and_then(Number::from_f64);
            number.map(Json::Number).ok_or(NOT_JSON)
        }
        ValueKind::String => value.as_str().map(Json::from).ok_or(NOT_JSON),
        ValueKind::Seq | ValueKind::Iterable => {
            let items = items()?.map(|item| to_json(&item, budget));
            items.collect::<Result<_, _>>().map(Json::Array)
        }
        ValueKind::Map => {
            let members = items()?.map(|key| {
                let member = value.get_item(&key).map_err(|_| NOT_JSON)?;
                Ok((key.to_string(), to_json(&member, budget)?))
            });
            members.collect::<Result<_, _>>().map(Json::Object)
        }
        _ => Err(NOT_JSON),
    }
}
