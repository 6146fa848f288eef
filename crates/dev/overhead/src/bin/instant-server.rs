//! An MCP server that answers at once. With `--result FILE`, that is the result of every call.
//! It ignores other arguments.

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

fn main() -> io::Result<()> {
    let file = std::env::args()
        .skip_while(|word| word != "--result")
        .nth(1);
    let fixed = file.map(std::fs::read_to_string).transpose()?;
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let (mut line, mut reply) = (String::new(), Vec::new());
    while input.read_line(&mut line)? > 0 {
        let message: Message<'_> = serde_json::from_str(&line)?;
        if let Some(id) = message.id {
            write!(reply, r#"{{"jsonrpc":"2.0","id":{id},"#)?;
            let arguments = message.params.and_then(|params| params.arguments);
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
