//! The launchers that parity knows, and how each is made to start a stand-in.

use std::path::Path;

use mcp_parity_process::Launch;

/// The options of `uv run` and `uvx` that take the next word as their value.
const UV_OPTIONS: &str = "-b -c -C -f -i -p -P -w --allow-insecure-host --build-constraints \
    --cache-dir --color --config-file --config-setting --config-settings-package --constraints \
    --default-index --directory --env-file --exclude-newer --exclude-newer-package --extra \
    --extra-index-url --find-links --fork-strategy --from --group --index --index-strategy \
    --index-url --keyring-provider --link-mode --no-binary-package --no-build-isolation-package \
    --no-build-package --no-editable-package --no-extra --no-group --no-sources-package \
    --only-group --overrides --package --prerelease --prerelease-package --project --python \
    --python-platform --refresh-package --reinstall-package --resolution --torch-backend \
    --upgrade-group --upgrade-package --with --with-editable --with-requirements";

/// A number is the position of the first word after the launcher's subcommand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Launcher {
    Npx,
    Uvx(usize),
    UvRun(usize),
    GoRun(usize),
    CargoRun(usize),
}

impl Launcher {
    pub(super) fn of(argv: &[String]) -> Option<Self> {
        let word = |index: usize| argv.get(index).map_or("", String::as_str);
        match Path::new(word(0)).file_name()?.to_str()? {
            "npx" => Some(Self::Npx),
            "npm" => ["exec", "x"].contains(&word(1)).then_some(Self::Npx),
            "uvx" => Some(Self::Uvx(1)),
            "uv" => {
                let verb = after_uv_options(argv, 1);
                match (word(verb), word(verb + 1)) {
                    ("run", _) => Some(Self::UvRun(verb + 1)),
                    ("tool", "run") => Some(Self::Uvx(verb + 2)),
                    _ => None,
                }
            }
            "go" => {
                let verb = if word(1) == "-C" { 3 } else { 1 };
                // `-C` must stay the first flag.
                let flags = verb + if word(verb + 1) == "-C" { 3 } else { 1 };
                (word(verb) == "run" && flags < argv.len()).then_some(Self::GoRun(flags))
            }
            "cargo" => {
                let verb = (1..).find(|index| !word(*index).starts_with(['+', '-']))?;
                ["run", "r"]
                    .contains(&word(verb))
                    .then_some(Self::CargoRun(verb + 1))
            }
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Npx => "npx",
            Self::Uvx(_) => "uvx",
            Self::UvRun(_) => "uv run",
            Self::GoRun(_) => "go run",
            Self::CargoRun(_) => "cargo run",
        }
    }

    pub(super) fn is_uv(self) -> bool {
        matches!(self, Self::Uvx(_) | Self::UvRun(_))
    }

    /// Has the launcher start `stand_in`, with the server's command as its arguments. Fails for a
    /// form of the command in which that cannot be made sure.
    pub(super) fn substitute(self, launch: &mut Launch, stand_in: &Path) -> bool {
        let stand_in = stand_in.to_string_lossy().into_owned();
        let Launch { argv, env, cwd, .. } = launch;
        let has = |flag: &str| argv.iter().any(|word| word.starts_with(flag));
        match self {
            Self::Npx if has("--script-shell") => return false,
            Self::Npx => env.push(("npm_config_script_shell".to_owned(), stand_in)),
            Self::GoRun(_) if has("-exec") => return false,
            Self::GoRun(at) => drop(argv.splice(at..at, [format!("-exec='{stand_in}'")])),
            Self::CargoRun(at) => {
                // A runner for this very target would win over one for all.
                let system = match cfg!(target_os = "macos") {
                    true => "apple-darwin",
                    false => "unknown-linux-gnu",
                };
                let host = format!("{}-{system}", std::env::consts::ARCH);
                let runner = |target| format!("--config=target.'{target}'.runner={stand_in:?}");
                argv.splice(at..at, [runner("cfg(all())"), runner(&host)]);
            }
            Self::Uvx(start) | Self::UvRun(start) => {
                let at = after_uv_options(argv, start);
                let Some(command) = argv.get(at) else {
                    return false;
                };
                let words = match self {
                    Self::Uvx(_) => uvx(&argv[1..at], command, stand_in),
                    _ => uv_run(&argv[1..at], command, cwd, stand_in),
                };
                let Some(words) = words else {
                    return false;
                };
                let mut options = argv[start..at].to_vec();
                options.retain(|word| !UV_MODES.contains(&word.as_str()));
                argv.splice(start..=at, options.into_iter().chain(words));
                // Else each start of the server would compile its packages again.
                env.push(("UV_COMPILE_BYTECODE".to_owned(), "1".to_owned()));
            }
        }
        true
    }
}

/// The flags that say what kind of thing uv's command is, which the stand-in is not.
const UV_MODES: [&str; 5] = ["-m", "--module", "-s", "--script", "--"];

fn after_uv_options(argv: &[String], mut index: usize) -> usize {
    while let Some(word) = argv.get(index).filter(|word| word.starts_with('-')) {
        index += 1 + usize::from(UV_OPTIONS.split(' ').any(|option| option == word));
    }
    index
}

/// The words in place of `command`, which names both a package and its program.
fn uvx(options: &[String], command: &str, stand_in: String) -> Option<Vec<String>> {
    if options.iter().any(|word| word.starts_with("--from")) {
        return Some(vec![stand_in, command.to_owned()]);
    }
    let program = command.split(['@', '[', '=', '<', '>', '~', '!']).next()?;
    // Only uv knows the name of the program at a path or URL.
    let is_name = !program.contains(['/', ':']) && !program.starts_with('.');
    is_name.then(|| vec![format!("--from={command}"), stand_in, program.to_owned()])
}

/// The words in place of `command`: a program, a module or a script.
fn uv_run(options: &[String], command: &str, cwd: &Path, stand_in: String) -> Option<Vec<String>> {
    let has = |flags: [&str; 2]| options.iter().any(|word| flags.contains(&word.as_str()));
    let mut words = vec![stand_in];
    if has(["-m", "--module"]) {
        words.extend(["python".to_owned(), "-m".to_owned()]);
    } else if command.contains("://") {
        return None;
    } else if has(["-s", "--script"]) || command.ends_with(".py") {
        let directory = options.windows(2).find(|pair| pair[0] == "--directory");
        let script = cwd
            .join(directory.map_or("", |pair| &pair[1]))
            .join(command);
        // A script may declare its own dependencies (PEP 723), and then ignores its project.
        if std::fs::read_to_string(script).is_ok_and(|text| text.contains("# /// script")) {
            let own = format!("--with-requirements={command}");
            words.splice(..0, ["--no-project".to_owned(), own]);
        }
        words.push("python".to_owned());
    }
    words.push(command.to_owned());
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn substituted(command: &str) -> Option<String> {
        let mut launch = Launch::new(shell_words::split(command).unwrap(), ".");
        let launcher = Launcher::of(&launch.argv)?;
        (launcher.substitute(&mut launch, Path::new("/s"))).then(|| launch.argv.join(" "))
    }

    #[test]
    fn the_stand_in_goes_where_the_server_would() {
        let cases = [
            ("uvx tool@1.2 --x", "uvx --from=tool@1.2 /s tool --x"),
            (
                "uvx -p 3.12 --from a==1 b -p",
                "uvx -p 3.12 --from a==1 /s b -p",
            ),
            (
                "uv tool run -q a[cli] x",
                "uv tool run -q --from=a[cli] /s a x",
            ),
            (
                "uv --directory d run a.py x",
                "uv --directory d run /s python a.py x",
            ),
            (
                "uv run --with mcp mcp run a.py",
                "uv run --with mcp /s mcp run a.py",
            ),
            ("uv run -m pkg -s", "uv run /s python -m pkg -s"),
            ("go run -C d . x", "go run -C d -exec='/s' . x"),
        ];
        for (command, wanted) in cases {
            assert_eq!(substituted(command).as_deref(), Some(wanted));
        }
        for other in [
            "node npx",
            "uvx",
            "uvx git+https://a.example/b",
            "go build",
            "npm start",
        ] {
            assert_eq!(substituted(other), None, "{other}");
        }
    }
}
