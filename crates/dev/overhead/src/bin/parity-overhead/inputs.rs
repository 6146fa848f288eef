//! Generates what the workloads run on. Files are streamed, since a child's peak memory starts
//! from its parent's.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::json;

/// What makes up a large answer.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Shape {
    Lines,
    JsonText,
    Structured,
}

/// Which records of a large answer are not the first server's.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Changed {
    None,
    One,
    All,
}

/// A config with the specs in `specs/`, and a server for each command line.
pub(crate) fn config(project: &Path, servers: &[Vec<String>]) -> io::Result<()> {
    let implementations = servers.iter().zip('a'..).map(|(words, id)| {
        let entry = json!({ "command": words[0], "args": words[1..] });
        (id.to_string(), entry)
    });
    let config = json!({
        "version": 1,
        "specs": ["specs"],
        "reports": "reports",
        "implementations": serde_json::Map::from_iter(implementations),
    });
    fs::create_dir_all(project.join("specs"))?;
    fs::write(project.join("parity.yaml"), config.to_string())
}

/// Cases that each send another text, and expect it back.
pub(crate) fn echo_specs(project: &Path, files: usize, cases_each: usize) -> io::Result<()> {
    for file in 0..files {
        let path = project.join(format!("specs/{file:04}.yaml"));
        let mut out = BufWriter::new(File::create(path)?);
        writeln!(out, "tool: echo\ncases:")?;
        for case in file * cases_each..(file + 1) * cases_each {
            writeln!(out, "  - name: says {case}")?;
            writeln!(out, "    input: {{ text: hello {case} }}")?;
            writeln!(out, "    expect: {{ text: hello {case} }}")?;
        }
        out.flush()?;
    }
    Ok(())
}

/// The same cases for mcp-assert, which takes one in each file.
pub(crate) fn peer_suite(folder: &Path, server: &str, cases: usize) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    (0..cases).try_for_each(|case| {
        let text = format!("hello {case}");
        let check = json!({ "tool": "echo", "args": { "text": text }, "expect": { "not_error": true, "equals": text } });
        let file = json!({ "name": format!("says {case}"), "server": { "command": server }, "assert": check });
        fs::write(folder.join(format!("{case:04}.yaml")), file.to_string())
    })
}

/// Cases that each get a fresh process and fresh folders, the first from the run's own start.
pub(crate) fn starting_spec(project: &Path, starts: usize) -> io::Result<()> {
    let case = |index| {
        let isolate = index > 0;
        format!("  - {{ name: start {index}, isolate: {isolate}, input: {{ text: hello }} }}\n")
    };
    let cases = String::from_iter((0..starts).map(case));
    fs::write(
        project.join("specs/starts.yaml"),
        format!("tool: echo\ncases:\n{cases}"),
    )
}

/// One case that only asks for success.
pub(crate) fn plain_spec(project: &Path) -> io::Result<()> {
    let spec = "tool: echo\ncases:\n  - name: answers\n    input: { text: hello }\n";
    fs::write(project.join("specs/plain.yaml"), spec)
}

/// A tool's result of at least `bytes` bytes, in records of about 100.
pub(crate) fn answer(path: &Path, shape: Shape, bytes: usize, changed: Changed) -> io::Result<()> {
    let (opening, separator, closing) = match shape {
        Shape::Lines => (r#"{"content":[{"type":"text","text":""#, r"\n", r#""}]}"#),
        Shape::JsonText => (r#"{"content":[{"type":"text","text":"["#, ",", r#"]"}]}"#),
        Shape::Structured => (r#"{"content":[],"structuredContent":{"rows":["#, ",", "]}}"),
    };
    let record = |index: usize, state: &str| {
        let id = 1_000_000 + index;
        let (path, size) = (format!("src/module-{id}/file.rs"), 1000 + index % 9000);
        let object =
            json!({ "id": id, "path": path, "size": size, "state": state, "tags": ["a", "b"] });
        match shape {
            Shape::Lines => {
                format!("{id} {path} has {size} bytes and is {state}, as it was last seen")
            }
            Shape::JsonText => object.to_string().replace('"', "\\\""),
            Shape::Structured => object.to_string(),
        }
    };
    let records = bytes.div_ceil(record(0, "clean").len() + separator.len());
    let mut out = BufWriter::new(File::create(path)?);
    for index in 0..records {
        let state = match changed {
            Changed::All => "dirty",
            Changed::One if index == records / 2 => "dirty",
            _ => "clean",
        };
        let before = if index == 0 { opening } else { separator };
        write!(out, "{before}{}", record(index, state))?;
    }
    write!(out, "{closing}")?;
    out.flush()
}
