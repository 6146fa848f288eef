//! Opens an address in the user's browser.

use std::io;
use std::process::{Command, Stdio};

/// With `BROWSER` if it is set, where `%s` may stand for the address. It does not wait.
pub(crate) fn open(address: &str) -> io::Result<()> {
    let system = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "rundll32 url.dll,FileProtocolHandler",
        _ => "xdg-open",
    };
    let chosen = std::env::var("BROWSER").unwrap_or_default();
    let mut words = match chosen.trim() {
        "" => shell_words::split(system),
        path if std::path::Path::new(path).is_file() => Ok(vec![path.to_owned()]),
        line => shell_words::split(line),
    }
    .map_err(io::Error::other)?;
    // Only as a whole word: inside one, a server's address might be read by a shell.
    match words.iter_mut().skip(1).find(|word| *word == "%s") {
        Some(word) => address.clone_into(word),
        None => words.push(address.to_owned()),
    }
    Command::new(&words[0])
        .args(&words[1..])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map(drop)
        .map_err(|error| io::Error::other(format!("{}: {error}", words[0])))
}
