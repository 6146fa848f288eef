//! The floor: `bare-client CALLS SERVER` writes requests and reads lines, and does nothing else.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

const INITIALIZE: &str = concat!(
    r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","#,
    r#""capabilities":{},"clientInfo":{"name":"bare","version":"1"}}}"#,
    "\n",
);
const LIST: &str = concat!(
    r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    "\n",
    r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#,
    "\n",
);

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let calls = arguments.next().and_then(|text| text.parse::<usize>().ok());
    let (Some(calls), Some(program)) = (calls, arguments.next()) else {
        return Err(io::Error::other("usage: bare-client CALLS SERVER"));
    };
    let mut command = Command::new(program);
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (Some(mut input), Some(output)) = (server.stdin.take(), server.stdout.take()) else {
        unreachable!("both streams were piped");
    };
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    let mut exchange = move |request: &str| {
        input.write_all(request.as_bytes())?;
        line.clear();
        match output.read_until(b'\n', &mut line)? {
            0 => Err(io::Error::other("the server ended early")),
            _ => Ok(()),
        }
    };
    exchange(INITIALIZE)?;
    exchange(LIST)?;
    for call in 0..calls {
        let id = call + 3;
        exchange(&format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"tools/call\",\
             \"params\":{{\"name\":\"echo\",\"arguments\":{{\"text\":\"hello {call}\"}}}}}}\n"
        ))?;
    }
    drop(exchange);
    server.wait().map(drop)
}
