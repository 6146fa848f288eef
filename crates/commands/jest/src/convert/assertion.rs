//! Writes an `expect` as the `assert` of a spec.

use mcp_parity_model::Json;

use crate::expression::{AccessStep, Expression, Method, RESULT_MEMBERS};
use crate::javascript::{Operator, index, is_truthy};

type ConvertedAssertion = Result<String, String>;

/// Conditions that must all hold.
pub(super) fn conditions(expression: &Expression) -> Result<Vec<String>, String> {
    match expression {
        Expression::Literal(Some(Json::Bool(true))) => Ok(Vec::new()),
        Expression::All(parts) => parts.iter().map(|part| condition(part, false)).collect(),
        one => Ok(vec![condition(one, false)?]),
    }
}

/// A member of something absent fails an `assert`. With `lenient`, it must be absent too.
fn condition(expression: &Expression, lenient: bool) -> ConvertedAssertion {
    let joined = |parts: &[Expression], word: &str| -> ConvertedAssertion {
        let parts = parts
            .iter()
            .map(|part| Ok(format!("({})", condition(part, true)?)));
        Ok(parts.collect::<Result<Vec<_>, String>>()?.join(word))
    };
    Ok(match expression {
        Expression::Literal(value) => value.as_ref().is_some_and(is_truthy).to_string(),
        Expression::Contains(part) => format!("text is string and {} in text", quoted(part)),
        Expression::All(parts) => joined(parts, " and ")?,
        Expression::Any(parts) => joined(parts, " or ")?,
        Expression::Not(inner) => format!("not ({})", condition(inner, true)?),
        Expression::Compare(left, operator, right) => comparison(left, *operator, right, lenient)?,
        Expression::IsArray(inner) => format!("{} is sequence", value(inner, lenient)?),
        Expression::Path(name, segments) => {
            let test = |whole: &[AccessStep],
                        name_of_test: &str,
                        part: &Expression|
             -> ConvertedAssertion {
                let whole = path(name, whole, false)?;
                Ok(format!(
                    "{whole} is {name_of_test}({})",
                    value(part, false)?
                ))
            };
            match segments.split_last() {
                Some((AccessStep::Call(Method::Includes(part)), whole)) => {
                    format!("{} in {}", value(part, false)?, path(name, whole, false)?)
                }
                Some((AccessStep::Call(Method::StartsWith(part)), whole)) => {
                    test(whole, "startingwith", part)?
                }
                Some((AccessStep::Call(Method::EndsWith(part)), whole)) => {
                    test(whole, "endingwith", part)?
                }
                // An empty array or object is true in JavaScript.
                _ => format!(
                    "{} | default(none) not in [none, false, 0, '']",
                    path(name, segments, lenient)?
                ),
            }
        }
    })
}

fn comparison(
    left: &Expression,
    operator: Operator,
    right: &Expression,
    lenient: bool,
) -> ConvertedAssertion {
    let word;
    let right = match right {
        Expression::Path(name, rest) if rest.is_empty() && root(name).is_err() => {
            word = Expression::Literal(Some(name.as_str().into()));
            &word
        }
        other => other,
    };
    let is_nothing = matches!(right, Expression::Literal(None | Some(Json::Null)));
    let subject = value(left, lenient || is_nothing)?;
    let condition = match (operator, right) {
        (Operator::Unequal { strict }, _) if is_nothing || subject.ends_with("isError") => {
            let equal = comparison(left, Operator::Equal { strict }, right, true)?;
            return Ok(format!("not ({equal})"));
        }
        (Operator::Unequal { .. }, _) => {
            return Ok(format!("{subject} != {}", value(right, false)?));
        }
        (Operator::Equal { strict: false }, _) if is_nothing => {
            return Ok(format!("{subject} | default(none) is none"));
        }
        (Operator::Equal { .. }, Expression::Literal(None)) => {
            return Ok(format!("{subject} is undefined"));
        }
        (Operator::Equal { .. }, _) => format!("{subject} == {}", value(right, false)?),
        (Operator::Order(_), Expression::Literal(bound))
            if !matches!(bound, Some(Json::Number(_))) =>
        {
            return Err("only numbers have an order".to_owned());
        }
        (Operator::Order(sign), _) => {
            return Ok(format!("{subject} {sign} {}", value(right, false)?));
        }
    };
    Ok(match (lenient, subject.strip_suffix(" | length)")) {
        (false, _) => condition,
        (true, Some(whole)) => format!("{whole}) is defined and {condition}"),
        (true, None) => format!("{subject} is defined and {condition}"),
    })
}

fn value(expression: &Expression, lenient: bool) -> ConvertedAssertion {
    match expression {
        Expression::Literal(Some(literal)) => Ok(literal.to_string()),
        Expression::Path(name, segments) => path(name, segments, lenient),
        _ => Err("a spec cannot use such a value".to_owned()),
    }
}

fn root(name: &str) -> ConvertedAssertion {
    match name {
        "result" => Ok(name.to_owned()),
        _ if RESULT_MEMBERS.contains(&name) => Ok(format!("result.{name}")),
        _ => Err(format!("`{name}` is no member of an MCP result")),
    }
}

fn path(name: &str, segments: &[AccessStep], lenient: bool) -> ConvertedAssertion {
    let mut path = root(name)?;
    for segment in segments {
        let filter = match segment {
            AccessStep::Member(key) if key == "length" => "length",
            AccessStep::Member(key) => {
                if lenient {
                    path = format!("({path} | default({{}}))");
                }
                let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
                    && key
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                path += &match index(key) {
                    Some(index) => format!("[{index}]"),
                    None if is_word => format!(".{key}"),
                    None => format!("[{}]", quoted(key)),
                };
                continue;
            }
            AccessStep::Call(Method::Lower) => "lower",
            AccessStep::Call(Method::Upper) => "upper",
            AccessStep::Call(Method::Trim) => "trim",
            AccessStep::Call(_) => return Err("a spec has no such use of a method".to_owned()),
        };
        path = format!("({path} | {filter})");
    }
    Ok(path)
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}
