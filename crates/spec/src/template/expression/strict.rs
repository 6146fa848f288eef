//! Comparisons that refuse values of different types. To minijinja, `1 == true` and `'a' > 100`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::machinery::{CodeGenerator, Instruction, eval, make_string_output, parse_expr};
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Value};

use super::{MAX_VALUES, new_engine, to_json};

/// Tells minijinja to look a test up by its name each time.
const UNCACHED: u8 = !0;

/// Each operator is a test here, under the names that Jinja has for it.
static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = new_engine();
    for (names, wanted) in [("== eq equalto", true), ("!= ne", false)] {
        for name in names.split(' ') {
            engine.add_test(name, move |a: &Value, b: &Value| {
                check_types(a, b).map(|()| are_equal(a, b) == wanted)
            });
        }
    }
    for (names, holds) in [
        ("< lt lessthan", Ordering::is_lt as fn(_) -> _),
        ("<= le", Ordering::is_le),
        ("> gt greaterthan", Ordering::is_gt),
        (">= ge", Ordering::is_ge),
    ] {
        for name in names.split(' ') {
            engine.add_test(name, move |a: &Value, b: &Value| {
                check_types(a, b).map(|()| holds(a.cmp(b)))
            });
        }
    }
    engine.add_test("in", is_in);
    engine.add_test("none", |value: &Value| defined(value).map(Value::is_none));
    engine
});

pub(super) fn evaluate(source: &str, context: Value) -> Result<Value, Error> {
    let mut generator = CodeGenerator::new("<expression>", source);
    generator.compile_expr(&parse_expr(source)?);
    let (mut instructions, _) = generator.finish();
    let mut follows_none = false;
    for index in 0.. {
        let Some(instruction) = instructions.get_mut(index) else {
            break;
        };
        let test = match instruction {
            // Any value may be held against `none`.
            Instruction::Eq | Instruction::Ne if follows_none => None,
            Instruction::Eq => Some("=="),
            Instruction::Ne => Some("!="),
            Instruction::Lt => Some("<"),
            Instruction::Lte => Some("<="),
            Instruction::Gt => Some(">"),
            Instruction::Gte => Some(">="),
            Instruction::In => Some("in"),
            _ => None,
        };
        follows_none = match &*instruction {
            Instruction::LoadConst(value) => value.is_none(),
            other => matches!(other, Instruction::Lookup("null")),
        };
        if let Some(test) = test {
            *instruction = Instruction::PerformTest(test, Some(2), UNCACHED);
        }
    }
    let (blocks, mut unused) = (BTreeMap::new(), String::new());
    let mut output = make_string_output(&mut unused);
    let (value, _) = eval(
        &ENGINE,
        &instructions,
        context,
        &blocks,
        &mut output,
        AutoEscape::None,
    )?;
    Ok(value.unwrap_or_default())
}

fn defined(value: &Value) -> Result<&Value, Error> {
    match value.is_undefined() {
        true => Err(ErrorKind::UndefinedError.into()),
        false => Ok(value),
    }
}

fn type_name(value: &Value) -> &'static str {
    match value.kind() {
        ValueKind::None => "none",
        ValueKind::Bool => "a boolean",
        ValueKind::Number => "a number",
        ValueKind::String => "a string",
        ValueKind::Map => "an object",
        _ => "a list",
    }
}

fn check_types(a: &Value, b: &Value) -> Result<(), Error> {
    let (a, b) = (type_name(defined(a)?), type_name(defined(b)?));
    match a == b {
        true => Ok(()),
        false => Err(Error::new(
            ErrorKind::InvalidOperation,
            format!("it compares {a} with {b}"),
        )),
    }
}

/// As JSON, so that `[1]` is not `[true]`.
fn are_equal(a: &Value, b: &Value) -> bool {
    let json = |value| to_json(value, &mut { MAX_VALUES });
    a == b && json(a) == json(b)
}

fn is_in(part: &Value, whole: &Value) -> Result<bool, Error> {
    match (defined(part)?.as_str(), defined(whole)?.as_str()) {
        (Some(part), Some(whole)) => Ok(whole.contains(part)),
        (_, Some(_)) => check_types(part, whole).map(|()| false),
        _ if whole.is_none() => Err(Error::new(
            ErrorKind::InvalidOperation,
            "it looks inside none",
        )),
        _ => Ok(whole
            .try_iter()?
            .take(MAX_VALUES)
            .any(|item| are_equal(part, &item))),
    }
}
