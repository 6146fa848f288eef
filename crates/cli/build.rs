//! Has the linker put the functions of a usual run side by side.
//!
//! Linux maps a program 64 KiB at a time, so a few thousand scattered functions bring nearly all of
//! it into memory. `scripts/hot-functions` writes their list. A stale one only costs memory.

use std::path::Path;
use std::{env, fs, io};

const HOT_FUNCTIONS: &str = "hot-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={HOT_FUNCTIONS}");
    let variable = |name| env::var(name).unwrap_or_default();
    // Other linkers, such as mold and zig's, take no such script.
    let has_usual_linker = variable("TARGET") == variable("HOST")
        && variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") != "release"
        || variable("CARGO_CFG_TARGET_OS") != "linux"
        || !has_usual_linker
    {
        return Ok(());
    }
    let names = fs::read_to_string(HOT_FUNCTIONS)?;
    let sections = names
        .lines()
        .map(|name| format!(".text.{name} .text.unlikely.{name}\n"));
    let sections = String::from_iter(sections);
    let script = Path::new(&variable("OUT_DIR")).join("order.ld");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.hot : {{ *(\n{sections}) }} }} INSERT BEFORE .text;\n"),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
