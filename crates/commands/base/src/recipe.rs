//! How a server with no `prepare` is installed and built: the usual way of npm, uv, Go or cargo.

use std::path::{Path, PathBuf};

use mcp_parity_model::Json;
use mcp_parity_spec::Implementation;

use crate::Error;

const OF_NODE: [&str; 8] = [
    "node", "npm", "npx", "pnpm", "yarn", "bun", "tsx", "ts-node",
];
/// Each lock file, with the command that installs exactly what it lists.
const NODE_LOCKS: [(&str, &str); 4] = [
    ("package-lock.json", "npm ci --no-audit --no-fund"),
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun install --frozen-lockfile"),
];

pub(crate) struct BuildStep {
    pub(crate) words: Vec<String>,
    pub(crate) folder: PathBuf,
    /// The only files that its result depends on. Empty for all.
    pub(crate) inputs: Vec<PathBuf>,
}

fn words(server: &Implementation) -> Vec<&str> {
    server.command.iter().map(|word| word.source()).collect()
}

fn program(server: &Implementation) -> &str {
    let first = server
        .command
        .first()
        .and_then(|word| Path::new(word.source()).file_stem());
    first.and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether its command runs code of the repository, and not a package from elsewhere.
pub(crate) fn is_from(root: &Path, server: &Implementation) -> bool {
    let words = words(server);
    let runs_project = matches!(
        (
            program(server),
            words.iter().skip(1).find(|word| !word.starts_with('-'))
        ),
        ("uv" | "poetry" | "cargo" | "go" | "deno" | "dotnet", _)
            | ("npm" | "pnpm" | "yarn" | "bun", Some(&("run" | "start")))
    );
    let is_inside =
        |path: PathBuf| dunce::canonicalize(path).is_ok_and(|real| real.starts_with(root));
    let names_code = |word: &&str| {
        let module = word
            .split('.')
            .next()
            .filter(|name| !name.is_empty())
            .unwrap_or(word);
        let places = [
            (*word).to_owned(),
            module.to_owned(),
            format!("{module}.py"),
            format!("src/{module}"),
        ];
        places
            .into_iter()
            .any(|place| is_inside(server.cwd.join(place)))
    };
    // It may not have been built yet.
    let is_output = |word: &&str| {
        word.contains('/') && !word.starts_with(['/', '@', '-', '{']) && !word.contains(':')
    };
    server.container.is_none()
        && server.is_launched()
        && (runs_project
            || server.prepare.is_some()
            || words.iter().any(|word| names_code(word) || is_output(word))
            || is_in_environment(root, server))
}

/// Whether its program is found in an activated virtual environment below `root`.
fn is_in_environment(root: &Path, server: &Implementation) -> bool {
    let own = server
        .env
        .get("VIRTUAL_ENV")
        .map(|value| value.source().into());
    let active = own.or(std::env::var_os("VIRTUAL_ENV")).map(PathBuf::from);
    active.is_some_and(|folder| folder.starts_with(root))
        && words(server)
            .first()
            .is_some_and(|word| !word.contains('/') && !OF_NODE.contains(word))
}

/// Whether its launcher writes a build, or a lock file, into the project.
pub(crate) fn builds_itself(server: &Implementation) -> bool {
    ["uv", "cargo"].contains(&program(server))
}

/// For a server below `root`. Launchers such as `uv run` and `cargo run` build by themselves.
pub(crate) fn steps(root: &Path, server: &Implementation) -> Vec<BuildStep> {
    let cwd = dunce::canonicalize(&server.cwd).unwrap_or_else(|_| server.cwd.clone());
    let (words, program) = (words(server), program(server));
    let first = words.first().copied().unwrap_or_default();
    // The project is around the file that the command names, if it names one.
    let named = words
        .iter()
        .filter(|word| word.contains('/') && !word.starts_with(['@', '-', '{']))
        .map(|word| cwd.join(word));
    let start = named.into_iter().find(|path| {
        path.starts_with(root)
            && !path
                .components()
                .any(|part| part.as_os_str() == "node_modules")
    });
    let start = start.unwrap_or_else(|| cwd.clone());
    let nearest = |name: &str| {
        let mut folders = start
            .ancestors()
            .take_while(|folder| folder.starts_with(root));
        folders
            .find(|folder| folder.join(name).is_file())
            .map(Path::to_owned)
    };
    let step = |command: &str, folder: &Path, inputs: &[&str]| BuildStep {
        words: command.split(' ').map(str::to_owned).collect(),
        folder: folder.to_owned(),
        inputs: inputs.iter().map(|name| folder.join(name)).collect(),
    };
    let is_node =
        OF_NODE.contains(&program) || first.contains("node_modules") || first.ends_with("js");
    if let Some(folder) = nearest("package.json").filter(|_| is_node) {
        let manifest = mcp_parity_files::read_text(&folder.join("package.json"))
            .ok()
            .and_then(|text| Json::parse(&text).ok())
            .unwrap_or_default();
        let locked = NODE_LOCKS.iter().find_map(|(lock, install)| {
            Some(step(install, &nearest(lock)?, &[lock, "package.json"]))
        });
        let install = locked.unwrap_or_else(|| {
            step(
                "npm install --no-audit --no-fund",
                &folder,
                &["package.json"],
            )
        });
        let build = manifest
            .get("scripts")
            .and_then(|scripts| scripts.get("build"));
        let build = build.map(|_| step(&format!("{} run build", install.words[0]), &folder, &[]));
        let has_needs = ["dependencies", "devDependencies", "workspaces"]
            .iter()
            .any(|key| manifest.get(key).is_some());
        return (has_needs || install.folder != folder)
            .then_some(install)
            .into_iter()
            .chain(build)
            .collect();
    }
    if first.contains(".venv/")
        || (is_in_environment(root, server) && !["uv", "go", "cargo"].contains(&program))
    {
        return match (nearest("pyproject.toml"), nearest("requirements.txt")) {
            (Some(folder), _) if nearest("uv.lock").is_some() => {
                vec![step("uv sync --frozen", &folder, &[])]
            }
            (_, Some(folder)) => [
                "python3 -m venv .venv",
                ".venv/bin/pip install -q -r requirements.txt",
            ]
            .map(|one| step(one, &folder, &["requirements.txt"]))
            .into(),
            (Some(folder), None) => ["python3 -m venv .venv", ".venv/bin/pip install -q -e ."]
                .map(|one| step(one, &folder, &["pyproject.toml"]))
                .into(),
            (None, None) => Vec::new(),
        };
    }
    let binary = Some(cwd.join(first))
        .filter(|path| first.contains('/') && path.starts_with(root) && !is_script(path));
    match (binary, nearest("Cargo.toml"), nearest("go.mod")) {
        (Some(_), Some(folder), _) if first.contains("target/") => {
            let profile = if first.contains("/release/") {
                " --release"
            } else {
                ""
            };
            vec![step(
                &format!("cargo build --quiet --target-dir target{profile}"),
                &folder,
                &[],
            )]
        }
        (Some(binary), _, Some(folder)) => {
            let own = format!("./cmd/{program}");
            let mut build = step("go build -buildvcs=false -o", &folder, &[]);
            build.words.extend([
                binary.to_string_lossy().into_owned(),
                if folder.join(&own).is_dir() {
                    own
                } else {
                    ".".to_owned()
                },
            ]);
            vec![build]
        }
        _ => Vec::new(),
    }
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(path)
        .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start))
        .is_ok()
        && start == *b"#!"
}

/// Fails if the command names a file that only the work tree has, such as an ignored build.
pub(crate) fn check_built(old: &Implementation, new: &Implementation) -> Result<(), Error> {
    let mut pairs = words(old).into_iter().zip(words(new));
    match pairs.find(|(then, now)| new.cwd.join(now).is_file() && !old.cwd.join(then).exists()) {
        None => Ok(()),
        Some((_, word)) => Err(Error::Usage(
            format!("the base has no {word}, and parity does not know how to build it"),
            format!(
                "in parity.yaml, give `{}` the line `prepare: COMMAND`, with the command that builds it",
                new.id
            ),
        )),
    }
}
