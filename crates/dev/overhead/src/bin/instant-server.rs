//! An MCP server that answers at once. With `--result FILE`, that is the result of every call; with
//! `--keys N`, an object with so many random keys. With `--touch DIR`, each call leaves a file there.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::value::RawValue;

const GREETING: &str = concat!(
    r#"{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"#,
    r#""serverInfo":{"name":"instant","version":"1"}}"#,
);
const TOOLS: &str = concat!(
    r#"{"tools":[{"name":"echo","description":"Returns the text.","inputSchema":{"type":"object","#,
    r#""properties":{"text":{"type":"string","description":"Any text."}},"required":["text"]},"#,
    r#""annotations":{"readOnlyHint":true}}]}"#,
);

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(borrow)]
    params: Option<Params<'a>>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow)]
    arguments: Option<Arguments<'a>>,
}

#[derive(Deserialize)]
struct Arguments<'a> {
    #[serde(borrow)]
    text: &'a RawValue,
}

fn random_keys(count: usize) -> String {
    let random = RandomState::new();
    let members = Vec::from_iter((0..count).map(|n| format!(r#""{:016x}":1"#, random.hash_one(n))));
    format!(
        r#"{{"content":[],"structuredContent":{{{}}}}}"#,
        members.join(",")
    )
}

fn main() -> io::Result<()> {
    let option = |name| std::env::args().skip_while(move |word| word != name).nth(1);
    let keys = option("--keys")
        .and_then(|count| count.parse().ok())
        .map(random_keys);
    let fixed = option("--result")
        .map(std::fs::read_to_string)
        .transpose()?
        .or(keys);
    let folder = option("--touch");
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let (mut line, mut reply) = (String::new(), Vec::new());
    while input.read_line(&mut line)? > 0 {
        let message: Message<'_> = serde_json::from_str(&line)?;
        if let Some(id) = message.id {
            write!(reply, r#"{{"jsonrpc":"2.0","id":{id},"#)?;
            let arguments = message.params.and_then(|params| params.arguments);
            if let Some(folder) = folder.as_ref().filter(|_| arguments.is_some()) {
                std::fs::write(format!("{folder}/{id}"), "x")?;
            }
            match (message.method, arguments, &fixed) {
                ("initialize", ..) => write!(reply, r#""result":{GREETING}"#),
                ("tools/list", ..) => write!(reply, r#""result":{TOOLS}"#),
                ("tools/call", _, Some(result)) => write!(reply, r#""result":{result}"#),
                ("tools/call", Some(Arguments { text }), None) => write!(
                    reply,
                    r#""result":{{"content":[{{"type":"text","text":{text}}}]}}"#
                ),
                _ => write!(
                    reply,
                    r#""error":{{"code":-32601,"message":"No such method"}}"#
                ),
            }?;
            reply.extend(b"}\n");
            output.write_all(&reply)?;
            reply.clear();
        }
        line.clear();
    }
    Ok(())
}
