use super::{Json, Number, Object};
use crate::Limit;

const HINTED_LEVELS: usize = 16;
/// A wrong hint wastes no more room than this many values.
const MAX_HINT: usize = 32;

/// Why a text is not JSON, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at byte {offset}")]
#[non_exhaustive]
pub struct JsonError {
    pub offset: usize,
    problem: SyntaxProblem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
enum SyntaxProblem {
    #[error("the text ends too early")]
    Incomplete,
    #[error("nesting deeper than {0} levels")]
    TooDeep(usize),
    #[error("too many values")]
    TooMany,
    #[error("more text after the value")]
    Trailing,
    #[error("expected {0}")]
    Expected(&'static str),
}

impl JsonError {
    /// More text could still make it JSON.
    pub fn is_incomplete(&self) -> bool {
        self.problem == SyntaxProblem::Incomplete
    }

    pub fn is_too_deep(&self) -> bool {
        matches!(self.problem, SyntaxProblem::TooDeep(_))
    }

    /// The limit that kept the text from being read.
    pub(crate) fn limit(&self) -> Option<Limit> {
        match self.problem {
            SyntaxProblem::TooDeep(_) => Some(Limit::MessageDepth),
            SyntaxProblem::TooMany => Some(Limit::MessageValues),
            _ => None,
        }
    }

    /// The text before [`JsonError::offset`] is a whole value.
    pub fn is_trailing(&self) -> bool {
        self.problem == SyntaxProblem::Trailing
    }
}

pub(super) fn parse(text: &str, max_depth: usize, values_left: usize) -> Result<Json, JsonError> {
    let mut parser = JsonParser {
        text,
        offset: 0,
        max_depth,
        values_left,
        sizes: [0; HINTED_LEVELS],
    };
    let value = parser.value(0)?;
    match parser.peek_token() {
        None => Ok(value),
        Some(_) => Err(parser.error(SyntaxProblem::Trailing)),
    }
}

struct JsonParser<'a> {
    text: &'a str,
    offset: usize,
    max_depth: usize,
    values_left: usize,
    /// The size of the last array or object at each level. The next is most often as large.
    sizes: [u8; HINTED_LEVELS],
}

impl JsonParser<'_> {
    fn error(&self, problem: SyntaxProblem) -> JsonError {
        JsonError {
            offset: self.offset,
            problem,
        }
    }

    fn expected(&self, what: &'static str) -> JsonError {
        self.error(
            self.peek()
                .map_or(SyntaxProblem::Incomplete, |_| SyntaxProblem::Expected(what)),
        )
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.offset..];
        self.offset += rest
            .iter()
            .position(|byte| !wanted(*byte))
            .unwrap_or(rest.len());
    }

    fn peek_token(&mut self) -> Option<u8> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
        self.peek()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    fn eat_token(&mut self, byte: u8) -> bool {
        self.peek_token();
        self.eat(byte)
    }

    fn value(&mut self, depth: usize) -> Result<Json, JsonError> {
        if self.values_left == 0 {
            return Err(self.error(SyntaxProblem::TooMany));
        }
        self.values_left -= 1;
        match self.peek_token() {
            Some(b'{' | b'[') if depth == self.max_depth => {
                Err(self.error(SyntaxProblem::TooDeep(depth)))
            }
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'"') => self.string().map(Json::String),
            Some(b't') => self.word("true", Json::Bool(true)),
            Some(b'f') => self.word("false", Json::Bool(false)),
            Some(b'n') => self.word("null", Json::Null),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ => Err(self.expected("a value")),
        }
    }

    fn word(&mut self, word: &'static str, value: Json) -> Result<Json, JsonError> {
        if word.bytes().all(|byte| self.eat(byte)) {
            Ok(value)
        } else {
            Err(self.expected(word))
        }
    }

    fn size_hint(&self, depth: usize) -> usize {
        self.sizes.get(depth).map_or(0, |size| usize::from(*size))
    }

    fn note_size(&mut self, depth: usize, size: usize) {
        if let Some(last) = self.sizes.get_mut(depth) {
            *last = size.min(MAX_HINT) as u8;
        }
    }

    fn object(&mut self, depth: usize) -> Result<Json, JsonError> {
        self.offset += 1;
        let mut members = Object::with_capacity(self.size_hint(depth));
        while !self.eat_token(b'}') {
            if !members.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `}`"));
            }
            if self.peek_token() != Some(b'"') {
                return Err(self.expected("a key in quotes"));
            }
            let key = self.string()?;
            if !self.eat_token(b':') {
                return Err(self.expected("`:`"));
            }
            members.insert(key, self.value(depth)?);
        }
        self.note_size(depth, members.len());
        Ok(Json::Object(members))
    }

    fn array(&mut self, depth: usize) -> Result<Json, JsonError> {
        self.offset += 1;
        let mut items = Vec::with_capacity(self.size_hint(depth));
        while !self.eat_token(b']') {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(self.value(depth)?);
        }
        self.note_size(depth, items.len());
        Ok(Json::Array(items))
    }

    fn number(&mut self) -> Result<Json, JsonError> {
        let start = self.offset;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Ok(Json::Number(Number::new(&self.text[start..self.offset])))
    }

    fn digits(&mut self) -> Result<(), JsonError> {
        let start = self.offset;
        self.skip_while(|byte| byte.is_ascii_digit());
        if self.offset == start {
            Err(self.expected("a digit"))
        } else {
            Ok(())
        }
    }

    fn string(&mut self) -> Result<String, JsonError> {
        self.offset += 1;
        let mut text = String::new();
        loop {
            let start = self.offset;
            self.skip_while(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            let plain = &self.text[start..self.offset];
            if self.eat(b'"') {
                return Ok(if text.is_empty() {
                    plain.to_owned()
                } else {
                    text + plain
                });
            }
            text.push_str(plain);
            if !self.eat(b'\\') {
                return Err(self.expected("an escape in place of a control character"));
            }
            self.escape(&mut text)?;
        }
    }

    fn escape(&mut self, text: &mut String) -> Result<(), JsonError> {
        if self.eat(b'u') {
            return self.unicode_escape(text);
        }
        text.push(match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.expected("a known escape")),
        });
        self.offset += 1;
        Ok(())
    }

    fn unicode_escape(&mut self, text: &mut String) -> Result<(), JsonError> {
        let mut code = self.hex_unit()?;
        let after_first = self.offset;
        if (0xD800..0xDC00).contains(&code) {
            let second = (self.eat(b'\\') && self.eat(b'u')).then(|| self.hex_unit());
            match second.transpose()? {
                Some(low @ 0xDC00..0xE000) => {
                    code = 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00
                }
                _ => self.offset = after_first,
            }
        }
        match char::from_u32(code) {
            Some(character) => text.push(character),
            // Kept apart from a plain U+FFFD: echoing a lone surrogate and replacing it differ.
            None => text.push_str(&format!("\u{fffd}(\\u{code:04x})")),
        }
        Ok(())
    }

    fn hex_unit(&mut self) -> Result<u32, JsonError> {
        (0..4).try_fold(0, |unit, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.expected("a hex digit"))?;
            self.offset += 1;
            Ok(unit * 16 + digit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Json, JsonError> {
        Json::parse(text)
    }

    #[test]
    fn takes_and_refuses_what_serde_json_does() {
        let texts = [
            "",
            " ",
            "nul",
            "truex",
            "01",
            "-",
            "1.",
            ".5",
            "1e",
            "+1",
            "-0",
            "1E+2",
            "[1,]",
            "[,1]",
            "[1 2]",
            "[ ]",
            "{ }",
            r#"{"a":1,}"#,
            r#"{,"a":1}"#,
            r#"{"a" 1}"#,
            "{a:1}",
            r#"{"a":1,"a":2}"#,
            "\"a\nb\"",
            r#""\x""#,
            r#""\u12g4""#,
            r#""é\/\b\ud83d\ude00""#,
            "NaN",
            "[1] x",
            "\u{feff}1",
            r#" { "a" : [ 1 , null ] } "#,
        ];
        for text in texts {
            let theirs = serde_json::from_str::<serde_json::Value>(text)
                .ok()
                .map(Json::from);
            assert_eq!(parse(text).ok(), theirs, "{text:?}");
        }
    }

    #[test]
    fn a_lone_surrogate_stays_apart_from_its_replacement() {
        assert_eq!(
            parse(r#""\ud800\n""#).unwrap(),
            Json::from("\u{fffd}(\\ud800)\n")
        );
        assert_eq!(
            parse(r#""\ud800\u0041""#).unwrap(),
            Json::from("\u{fffd}(\\ud800)A")
        );
    }

    #[test]
    fn every_prefix_of_a_message_is_incomplete() {
        let text = r#"{"a":[true,-1.5e3,"\ud83d\ude00\n"],"b":{}}"#;
        for end in 0..text.len() {
            assert!(parse(&text[..end]).unwrap_err().is_incomplete(), "{end}");
        }
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(parse(&"[".repeat(100_000)).unwrap_err().is_too_deep());
    }
}
