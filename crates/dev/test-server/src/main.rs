//! An MCP server for the tests of parity. It conforms to all five revisions unless a flag or a
//! call orders something else; `--help` lists the flags and the faults.

mod catalog;
mod changes;
mod fault;
mod http;
mod inbox;
mod options;
mod process;
mod rpc;
mod session;
mod stdio;
mod tasks;
mod tools;
mod volume;

use clap::Parser;

fn main() -> std::io::Result<()> {
    let options = options::Options::parse();
    process::start(&options)?;
    match options.http.port {
        Some(port) => http::serve(&options, port)?,
        None => stdio::serve(&options)?,
    }
    process::finish(&options);
    Ok(())
}
