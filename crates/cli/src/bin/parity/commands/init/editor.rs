//! Lets an editor complete and check the files that `init` writes.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::commands::schema::SchemaKind;

/// The first line for the config or spec at `file`. The schema that it names is put beside the
/// `config`, unless one is there. Both paths are absolute.
pub(super) fn comment(config: &Path, file: &Path) -> io::Result<String> {
    let (format, name) = match file == config {
        true => (SchemaKind::Config, ".parity/config.schema.json"),
        false => (SchemaKind::Spec, ".parity/spec.schema.json"),
    };
    let schema = config.with_file_name(name);
    fs::create_dir_all(config.with_file_name(".parity"))?;
    match fs::File::create_new(&schema) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
        created => created?.write_all(format.schema().as_bytes())?,
    }
    Ok(format!(
        "# yaml-language-server: $schema={}\n",
        seen_from(file, &schema)
    ))
}

fn seen_from(file: &Path, target: &Path) -> String {
    let shared = file.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = file.iter().skip(shared + 1).map(|_| "..".into());
    let down = target
        .iter()
        .skip(shared)
        .map(|name| name.to_string_lossy());
    Vec::from_iter(up.chain(down)).join("/")
}
