//! Measures what parity itself costs. `scripts/bench` builds all that it needs and runs it.

mod growth;
mod inputs;
mod measure;
mod table;
mod workloads;

use std::io;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::workloads::{Rig, Workload};

#[derive(Parser)]
struct Args {
    /// What to measure [default: all]
    workloads: Vec<Workload>,
    /// mcp-assert's binary, to measure beside parity
    #[arg(long, value_name = "PROGRAM")]
    peer: Option<PathBuf>,
    /// The parity to measure [default: the one beside this program]
    #[arg(long, value_name = "PROGRAM")]
    parity: Option<PathBuf>,
    /// Leave the generated inputs and the reports in this folder, for a profiler
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Shrink every input and run it once: this shows only that the benchmark works
    #[arg(long)]
    smoke: bool,
}

fn main() -> io::Result<()> {
    let args = Args::parse();
    let (temporary, own) = (tempfile::tempdir()?, std::env::current_exe()?);
    let absolute = |path: Option<PathBuf>| path.map(std::path::absolute).transpose();
    let rig = Rig {
        parity: absolute(args.parity)?.unwrap_or_else(|| own.with_file_name("parity")),
        client: own.with_file_name("bare-client"),
        server: own.with_file_name("instant-server"),
        peer: absolute(args.peer)?,
        folder: absolute(args.keep)?.unwrap_or_else(|| temporary.path().to_owned()),
        smoke: args.smoke,
    };
    let workloads = match &args.workloads[..] {
        [] => Workload::value_variants(),
        chosen => chosen,
    };
    table::heading();
    workloads.iter().try_for_each(|workload| rig.run(*workload))
}
