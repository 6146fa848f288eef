//! The text of an `expect`, read as JavaScript.

mod evaluate;
mod syntax;

use mcp_parity_model::Json;

use crate::javascript::as_parsed;

pub(crate) use evaluate::RESULT_MEMBERS;
pub(crate) use syntax::{AccessStep, Expression, Method, parse};

/// Whether `expect` passes on an MCP result, or on a number of resources.
pub fn holds(expect: &str, subject: &Json) -> bool {
    read(expect, &as_parsed(subject)) == Ok(true)
}

/// The error says why it could not be evaluated.
pub(crate) fn read(expect: &str, subject: &Json) -> Result<bool, String> {
    evaluate::holds(&parse(expect)?, subject)
}

/// Whether a resource's `expect` is about the number of matches.
pub(crate) fn counts(expect: &str) -> bool {
    parse(expect).is_ok_and(|expression| expression.names().contains(&"count"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(expect: &str) -> Result<bool, String> {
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
            "content[1].text === undefined",
            "structuredContent.s == '7' && structuredContent.none == undefined",
            "structuredContent.a-b",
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
            assert_eq!(reading(expect), Ok(true), "{expect}");
        }
    }

    #[test]
    fn what_cannot_be_evaluated_or_mixes_types_fails() {
        for expect in [
            "length === 0",
            "count < 1",
            "no.such.path !== 'x'",
            "structuredContent.nope !== 'x'",
            "content.length == '1'",
            "content.length !== '1'",
            "content.length == true",
            "!(structuredContent.s > 1)",
            "content[0].text.indexOf('nine') !== -1",
            "typeof structuredContent.none !== 'undefined'",
            "content.length !== Object.keys(content).length",
            "content && JSON.parse(content[0].text).ok !== false",
        ] {
            assert!(reading(expect).is_err(), "{expect}");
        }
    }

    #[test]
    fn the_rest_fails() {
        for expect in [
            "content.length !== 1 || content.length === 5",
            "structuredContent.nope === 'x'",
            "structuredContent.none === undefined",
            "structuredContent.z",
            "isError === true",
            "contains:nine",
            "content.some(c => c.type === 'image')",
        ] {
            assert_eq!(reading(expect), Ok(false), "{expect}");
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
            let says = matches!(&found, Err(told) if told.contains(why));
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
        assert_eq!(reading(&["content"; 20_000].join(" || ")), Ok(true));
        let wide = Json::object([("content", Json::Array(vec![Json::Null; 100]))]);
        let nested = "content.every(c => ".repeat(10) + "true" + &")".repeat(10);
        assert!(format!("{:?}", read(&nested, &wide)).contains("too much work"));
    }

    #[test]
    fn a_count_is_the_number_of_matches() {
        assert!(counts("count >= 1") && !counts("contents[0].text.includes('account')"));
        assert_eq!(read("count >= 1 && count < 8", &7.into()), Ok(true));
        assert_eq!(read("count === 0", &7.into()), Ok(false));
        assert_eq!(read("count > 7", &7.into()), Ok(false));
    }
}
