//! A server in memory, so that scheduling and repeating are tested without processes.

use std::fmt;
use std::sync::{Arc, Mutex};

use mcp_parity_protocol::{Peer, Reply};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};

/// One call, as a server saw it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ReceivedCall {
    pub(crate) server: String,
    /// Counts the starts of all servers, from 1.
    pub(crate) process: usize,
    pub(crate) tool: String,
    /// How often `write` has been called on this process.
    pub(crate) writes: usize,
}

/// Every server of a session. Each has the read-only tools `read` and `id`, and the tool `write`.
#[derive(Clone)]
pub(crate) struct InMemory {
    /// The text for a call. With none, the process ends.
    answer: fn(&ReceivedCall) -> Option<String>,
    starts: Arc<Mutex<usize>>,
    pub(crate) calls: Arc<Mutex<Vec<ReceivedCall>>>,
}

impl InMemory {
    pub(crate) fn new(answer: fn(&ReceivedCall) -> Option<String>) -> Self {
        let (starts, calls) = Default::default();
        Self {
            answer,
            starts,
            calls,
        }
    }

    /// Starts a process, and gives the client's end of its stdio.
    pub(crate) fn start(&self, server: &str) -> DuplexStream {
        let mut starts = self.starts.lock().unwrap();
        *starts += 1;
        let call = ReceivedCall {
            server: server.to_owned(),
            process: *starts,
            tool: String::new(),
            writes: 0,
        };
        let (ours, theirs) = duplex(1 << 16);
        tokio::spawn(self.clone().serve(call, ours));
        theirs
    }

    async fn serve(self, mut call: ReceivedCall, stream: DuplexStream) -> Option<()> {
        let mut lines = BufReader::new(stream).lines();
        loop {
            let request: Value = lines.next_line().await.ok()??.parse().ok()?;
            let tool = |name: &str| {
                let hints = json!({ "readOnlyHint": name != "write" });
                json!({ "name": name, "inputSchema": { "type": "object" }, "annotations": hints })
            };
            let result = match request["method"].as_str()? {
                "initialize" => json!({
                    "protocolVersion": request["params"]["protocolVersion"],
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": "memory", "version": "1" },
                }),
                "tools/list" => json!({ "tools": [tool("read"), tool("id"), tool("write")] }),
                "tools/call" => {
                    request["params"]["name"]
                        .as_str()?
                        .clone_into(&mut call.tool);
                    call.writes += usize::from(call.tool == "write");
                    self.calls.lock().unwrap().push(call.clone());
                    json!({ "content": [{ "type": "text", "text": (self.answer)(&call)? }] })
                }
                _ => continue,
            };
            let reply = json!({ "jsonrpc": "2.0", "id": request["id"], "result": result });
            lines
                .get_mut()
                .write_all(format!("{reply}\n").as_bytes())
                .await
                .ok()?;
        }
    }
}

impl Peer for InMemory {
    fn exited(&self) -> Reply<'_, String> {
        Box::pin(std::future::pending())
    }

    fn stderr(&self) -> String {
        String::new()
    }
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("InMemory")
    }
}
