//! Parses the part of JavaScript that people write in an `expect`.

use mcp_parity_model::{Json, excerpt};

use crate::javascript::{Operator, number};

/// Chains of `&&`, `||` and `.` are flat, so this bounds the depth of the tree.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expression {
    /// `None` is `undefined`.
    Literal(Option<Json>),
    /// The result's text holds this.
    Contains(String),
    Path(String, Vec<AccessStep>),
    IsArray(Box<Self>),
    Not(Box<Self>),
    Compare(Box<Self>, Operator, Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum AccessStep {
    Member(String),
    Call(Method),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Method {
    Includes(Expression),
    StartsWith(Expression),
    EndsWith(Expression),
    Lower,
    Upper,
    Trim,
    /// With the name of its parameter.
    Every(String, Expression),
    Some(String, Expression),
}

impl Expression {
    /// The names that its paths start with, outside the arguments of methods.
    pub(crate) fn names(&self) -> Vec<&str> {
        match self {
            Self::Literal(_) | Self::Contains(_) => Vec::new(),
            Self::Path(name, _) => vec![name],
            Self::IsArray(inner) | Self::Not(inner) => inner.names(),
            Self::Compare(left, _, right) => [left.names(), right.names()].concat(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Expression, String> {
    if text.trim() == "exists" {
        return Ok(Expression::Literal(Some(true.into())));
    }
    if let Some(part) = text.strip_prefix("contains:") {
        return Ok(Expression::Contains(part.to_owned()));
    }
    parse_code(text).or_else(|why| parse_plain(text).ok_or(why))
}

/// mcp-jest's own dialect: paths and bare text with no quotes, as in `a-b.text === it's so`.
fn parse_plain(text: &str) -> Option<Expression> {
    let path = |text: &str| {
        let text = text.trim().replace('[', ".").replace(']', "");
        let is_key = |key: &str| {
            !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-$@/:".contains(c))
        };
        let (name, members) = text
            .split_once('.')
            .filter(|_| text.split('.').all(is_key))?;
        let members = members
            .split('.')
            .map(|key| AccessStep::Member(key.to_owned()));
        Some(Expression::Path(name.to_owned(), members.collect()))
    };
    let condition = |part: &str| {
        let Some(at) = part.find(['=', '!', '<', '>']) else {
            return parse_code(part).ok().or_else(|| path(part));
        };
        let (operator, right) = Operator::leading(&part[at..])?;
        let right = right.trim();
        let quoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| right.strip_prefix(quote)?.strip_suffix(quote));
        // Code that is taken for text would be unequal to anything.
        let is_code = quoted.is_none() && right.contains(['(', '[', '|', '?', '+']);
        let right = match parse_code(right) {
            Ok(literal @ Expression::Literal(_)) => literal,
            _ if right.is_empty() || (is_code && !matches!(operator, Operator::Equal { .. })) => {
                return None;
            }
            _ => Expression::Literal(Some(quoted.unwrap_or(right).into())),
        };
        Some(Expression::Compare(
            Box::new(path(&part[..at])?),
            operator,
            Box::new(right),
        ))
    };
    text.split("&&")
        .map(condition)
        .collect::<Option<_>>()
        .map(Expression::All)
}

fn parse_code(text: &str) -> Result<Expression, String> {
    let mut parser = ExpressionParser {
        rest: text,
        depth: 0,
    };
    let expression = parser.any()?;
    match parser.rest.trim().is_empty() {
        true => Ok(expression),
        false => Err(parser.expected("an operator")),
    }
}

struct ExpressionParser<'a> {
    rest: &'a str,
    depth: usize,
}

type Parsed<T = Expression> = Result<T, String>;

impl<'a> ExpressionParser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{}`", excerpt(rest, 20)),
        }
    }

    fn eat(&mut self, sign: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(sign);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn need(&mut self, sign: &str) -> Parsed<()> {
        match self.eat(sign) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{sign}`"))),
        }
    }

    fn run_of(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let run;
        (run, self.rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
        run
    }

    /// There is no subtraction, so a key may have a hyphen.
    fn word(&mut self) -> Parsed<&'a str> {
        match self.run_of(|c| c.is_alphanumeric() || "_$-".contains(c)) {
            "" => Err(self.expected("a name or a value")),
            word => Ok(word),
        }
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    fn chain(
        &mut self,
        sign: &str,
        part: fn(&mut Self) -> Parsed,
        join: fn(Vec<Expression>) -> Expression,
    ) -> Parsed {
        let mut parts = vec![part(self)?];
        while self.eat(sign) {
            parts.push(part(self)?);
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => join(parts),
        })
    }

    fn any(&mut self) -> Parsed {
        let all = |parser: &mut Self| parser.chain("&&", Self::comparison, Expression::All);
        self.chain("||", all, Expression::Any)
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.operand()?;
        let Some((operator, rest)) = Operator::leading(self.rest.trim_start()) else {
            return Ok(left);
        };
        self.rest = rest;
        let right = self.operand()?;
        Ok(Expression::Compare(left.into(), operator, right.into()))
    }

    /// What follows an opening parenthesis.
    fn enclosed(&mut self) -> Parsed {
        let inner = self.nested(Self::any)?;
        self.need(")").map(|()| inner)
    }

    fn operand(&mut self) -> Parsed {
        if self.eat("!") {
            return Ok(Expression::Not(self.nested(Self::operand)?.into()));
        }
        if self.eat("(") {
            return self.enclosed();
        }
        if self.eat("Array.isArray(") {
            return Ok(Expression::IsArray(self.enclosed()?.into()));
        }
        if let Some(text) = self.quoted()? {
            return Ok(Expression::Literal(Some(text.into())));
        }
        let starts_number = |c: char| c.is_ascii_digit() || c == '-';
        if self.rest.trim_start().starts_with(starts_number) {
            let digits = self.run_of(|c| c.is_ascii_digit() || "+-.eE".contains(c));
            let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
            let value = value.ok_or_else(|| format!("`{}` is no number", excerpt(digits, 20)))?;
            return Ok(Expression::Literal(Some(number(value))));
        }
        match self.word()? {
            "undefined" => Ok(Expression::Literal(None)),
            word @ ("true" | "false" | "null") => Ok(Expression::Literal(Json::parse(word).ok())),
            name => Ok(Expression::Path(name.to_owned(), self.segments()?)),
        }
    }

    /// A backslash is no escape, as in mcp-jest.
    fn quoted(&mut self) -> Parsed<Option<&'a str>> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return Ok(None);
        };
        let text;
        (text, self.rest) = self
            .rest
            .split_once(quote)
            .ok_or("a quote is never closed")?;
        Ok(Some(text))
    }

    fn segments(&mut self) -> Parsed<Vec<AccessStep>> {
        let mut segments = Vec::new();
        loop {
            if self.eat("[") || self.eat("?.[") {
                let key = match self.quoted()? {
                    Some(key) => key,
                    None => self.run_of(|c| c.is_ascii_digit()),
                };
                self.need("]")?;
                segments.push(AccessStep::Member(key.to_owned()));
            } else if self.eat(".") || self.eat("?.") {
                let name = self.word()?;
                segments.push(match self.eat("(") {
                    true => AccessStep::Call(self.method(name)?),
                    false => AccessStep::Member(name.to_owned()),
                });
            } else {
                return Ok(segments);
            }
        }
    }

    fn method(&mut self, name: &str) -> Parsed<Method> {
        Ok(match name {
            "includes" => Method::Includes(self.enclosed()?),
            "startsWith" => Method::StartsWith(self.enclosed()?),
            "endsWith" => Method::EndsWith(self.enclosed()?),
            "toLowerCase" => self.need(")").map(|()| Method::Lower)?,
            "toUpperCase" => self.need(")").map(|()| Method::Upper)?,
            "trim" => self.need(")").map(|()| Method::Trim)?,
            "every" => Method::Every(self.parameter()?, self.enclosed()?),
            "some" => Method::Some(self.parameter()?, self.enclosed()?),
            _ => return Err(format!("unknown method `{}`", excerpt(name, 40))),
        })
    }

    fn parameter(&mut self) -> Parsed<String> {
        let enclosed = self.eat("(");
        let name = self.word()?;
        if enclosed {
            self.need(")")?;
        }
        self.need("=>").map(|()| name.to_owned())
    }
}
