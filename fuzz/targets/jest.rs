//! An `expect` of mcp-jest always gets a verdict, and never passes together with its negation.
#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../crates/commands/jest/src/expression/mod.rs"]
mod expression;
#[allow(dead_code)]
#[path = "../../crates/commands/jest/src/javascript.rs"]
mod javascript;

use std::sync::LazyLock;

use expression::{parse, read};
use libfuzzer_sys::fuzz_target;
use mcp_parity_model::Json;

static SUBJECTS: LazyLock<[Json; 2]> = LazyLock::new(|| {
    let result = r#"{"content":[{"type":"text","text":"It's 8 😀"},{}],"isError":false,
        "structuredContent":{"n":-1.5,"s":"0x7","z":null,"rows":[[1,2],[]],"e":""}}"#;
    [Json::parse(result).unwrap(), 7.into()]
});

fuzz_target!(|text: &str| {
    let (enclosed, negated) = (format!("({text})"), format!("!({text})"));
    let is_javascript = text.trim() != "exists" && !text.starts_with("contains:");
    let parsed = parse(text).ok().filter(|_| is_javascript);
    let negatable = parsed.is_some() && parse(&negated).is_ok();
    if let (Some(parsed), Err(why)) = (&parsed, parse(&negated)) {
        assert!(why.contains("nested"), "{parsed:?}: {why}");
    }
    for subject in &*SUBJECTS {
        let reading = read(text, subject);
        if negatable {
            assert_eq!(parse(&enclosed).ok(), parsed);
            assert!(reading != Ok(true) || read(&negated, subject) != Ok(true));
        }
    }
});
