//! The text of an `expect`, read in two ways.
//!
//! `original` gives mcp-jest's verdict. `syntax` and `evaluate` give what the text says to someone
//! who reads it as JavaScript. A test passes by either, so that no green suite turns red.

mod evaluate;
mod original;
mod syntax;

use mcp_parity_model::Json;

use crate::javascript::as_parsed;

pub(crate) use evaluate::RESULT_MEMBERS;
pub(crate) use syntax::{AccessStep, Expression, Method, parse};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reading {
    True,
    /// Only mcp-jest's way of reading makes it true.
    Accident,
    /// With why it could not be evaluated, if it could not.
    False(Option<String>),
}

/// Whether `expect` passes on an MCP result, or on a number of resources.
pub fn holds(expect: &str, subject: &Json) -> bool {
    !matches!(read(expect, &as_parsed(subject)), Reading::False(_))
}

pub(crate) fn read(expect: &str, subject: &Json) -> Reading {
    let parsed = parse(expect);
    let is_parsed = parsed.is_ok();
    let evident = parsed.and_then(|expression| evaluate::holds(&expression, subject));
    match (evident, original::holds(expect, subject)) {
        (Ok(true), _) => Reading::True,
        // Such as `text === it's so`, which has no other reading.
        (Err(_), true) if !is_parsed && original::is_plain(expect, subject) => Reading::True,
        (_, true) => Reading::Accident,
        (evident, false) => Reading::False(evident.err()),
    }
}

/// Whether a resource's `expect` is about the number of matches. mcp-jest takes any `count` in the
/// text for that, even the one in `account`; that is kept only where it passes.
pub(crate) fn counts(expect: &str, matches: usize) -> bool {
    expect.contains("count")
        && (original::holds(expect, &matches.into())
            || parse(expect).is_ok_and(|expression| expression.names().contains(&"count")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(expect: &str) -> Reading {
        let result = r#"{"content":[{"type":"text","text":"It's 8 😀"}],
            "structuredContent":{"n":-1.5,"s":"7","none":null,"rows":[[1,2]],"a-b":[],"z":0}}"#;
        read(expect, &Json::parse(result).unwrap())
    }

    #[test]
    fn what_is_true_as_read_passes() {
        for expect in [
            "exists",
            "content",
            "content && content.length > 0",
            "content.0.type == text",
            "content[0].text === It's 8 😀",
            "content && content[0].text !== It's 9",
            "content[0].text === 'It's 8 😀'",
            "content[0].text.length === 9",
            "content.length == '1'",
            "content.length == true",
            "content[1].text === undefined",
            "structuredContent.s == 7 && structuredContent.none == undefined",
            "structuredContent.a-b",
            "structuredContent.a-b == 0",
            "structuredContent.n > -2 && structuredContent.n <= -15e-1",
            "structuredContent.rows[0][1] === 2",
            "structuredContent['s'] === \"7\"",
            "structuredContent.rows.length === content.length",
            "!isError && isError != true",
            "content.length === 2 || (content.length === 1 && !structuredContent.z)",
            "result.content?.length >= 1",
            "contains:s 8",
            "content[0].text.toLowerCase().startsWith(\"it's\")",
            "content.every(c => c.type === 'text') && content.some((c) => c.text.includes(8))",
            "Array.isArray(content) && structuredContent.rows[0].includes(2)",
        ] {
            assert_eq!(reading(expect), Reading::True, "{expect}");
        }
    }

    #[test]
    fn what_only_mcp_jest_passes_is_an_accident() {
        for expect in [
            "length === 0",
            "count < 1",
            "no.such.path !== 'x'",
            "content.length !== 1 || content.length === 5",
            "content[0].text.indexOf('nine') !== -1",
            "typeof structuredContent.none !== 'undefined'",
            "content.length !== Object.keys(content).length",
            "content && JSON.parse(content[0].text).ok !== false",
        ] {
            assert_eq!(reading(expect), Reading::Accident, "{expect}");
        }
    }

    #[test]
    fn the_rest_fails() {
        for expect in [
            "content.length === '1'",
            "structuredContent.s > 1",
            "structuredContent.none === undefined",
            "structuredContent.z",
            "isError === true",
            "contains:nine",
            "content.some(c => c.type === 'image')",
        ] {
            assert_eq!(reading(expect), Reading::False(None), "{expect}");
        }
        for (expect, why) in [
            ("length > 0", "no `length`"),
            ("!error", "no `error`"),
            ("status !== 'failed'", "no `status`"),
            ("!content[5].text.includes('x')", "cannot be called"),
            ("content.map(c => c)", "unknown method `map`"),
            ("content.length = 1", "at `= 1`"),
            ("(content", "at the end"),
        ] {
            let found = reading(expect);
            let says = matches!(&found, Reading::False(Some(told)) if told.contains(why));
            assert!(says, "{expect}: {found:?}");
        }
    }

    #[test]
    fn depth_and_work_are_bounded() {
        for opening in [
            "(",
            "!",
            "content.some(c => ",
            "content.includes(",
            "Array.isArray(",
        ] {
            let found = reading(&opening.repeat(20_000));
            assert!(
                format!("{found:?}").contains("nested"),
                "{opening}: {found:?}"
            );
        }
        assert_eq!(reading(&["content"; 20_000].join(" || ")), Reading::True);
        let wide = Json::object([("content", Json::Array(vec![Json::Null; 100]))]);
        let nested = "content.every(c => ".repeat(10) + "true" + &")".repeat(10);
        assert!(format!("{:?}", read(&nested, &wide)).contains("too much work"));
    }

    #[test]
    fn a_count_is_the_number_of_matches() {
        assert!(counts("count >= 1", 7) && !counts("contents[0].text.includes('account')", 7));
        assert_eq!(read("count >= 1 && count < 8", &7.into()), Reading::True);
        assert_eq!(read("count === 0", &7.into()), Reading::Accident);
        assert_eq!(read("count > 7", &7.into()), Reading::False(None));
    }
}
