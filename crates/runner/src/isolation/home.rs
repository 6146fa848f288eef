//! A server's private home and temporary folder, and the way from there to the user's toolchains.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use mcp_parity_spec::Home;

use super::IsolationPlan;

/// The variables that name folders in a home.
const IN_HOME: &[(&str, &str)] = match cfg!(windows) {
    false => &[
        ("XDG_CACHE_HOME", ".cache"),
        ("XDG_CONFIG_HOME", ".config"),
        ("XDG_DATA_HOME", ".local/share"),
        ("XDG_STATE_HOME", ".local/state"),
    ],
    true => &[
        ("USERPROFILE", ""),
        ("APPDATA", r"AppData\Roaming"),
        ("LOCALAPPDATA", r"AppData\Local"),
    ],
};
const TEMPORARY: &[&str] = match cfg!(windows) {
    false => &["TMPDIR"],
    true => &["TEMP", "TMP"],
};

/// The user's folder under which a tool looks by default.
#[derive(Clone, Copy)]
enum Base {
    Home,
    XdgCache,
    XdgConfig,
    XdgData,
    /// Where the system has caches, which only on Linux is the XDG folder.
    Cache,
    Config,
}

/// What tools would look for in the private home: the variable that names it, and its usual place.
const TOOLCHAINS: [(&str, Base, &str); 23] = [
    ("CARGO_HOME", Base::Home, ".cargo"),
    ("RUSTUP_HOME", Base::Home, ".rustup"),
    ("GOPATH", Base::Home, "go"),
    ("GOCACHE", Base::Cache, "go-build"),
    ("GOENV", Base::Config, "go/env"),
    ("npm_config_cache", Base::Home, ".npm"),
    ("npm_config_userconfig", Base::Home, ".npmrc"),
    ("NVM_DIR", Base::Home, ".nvm"),
    ("VOLTA_HOME", Base::Home, ".volta"),
    ("COREPACK_HOME", Base::XdgCache, "node/corepack"),
    ("BUN_INSTALL", Base::Home, ".bun"),
    ("DENO_DIR", Base::Cache, "deno"),
    ("PLAYWRIGHT_BROWSERS_PATH", Base::Cache, "ms-playwright"),
    ("PUPPETEER_CACHE_DIR", Base::Home, ".cache/puppeteer"),
    ("PYENV_ROOT", Base::Home, ".pyenv"),
    ("UV_CACHE_DIR", Base::XdgCache, "uv"),
    ("UV_PYTHON_INSTALL_DIR", Base::XdgData, "uv/python"),
    ("UV_TOOL_DIR", Base::XdgData, "uv/tools"),
    ("POETRY_CACHE_DIR", Base::Cache, "pypoetry"),
    ("ASDF_DATA_DIR", Base::Home, ".asdf"),
    ("MISE_DATA_DIR", Base::XdgData, "mise"),
    ("MISE_CONFIG_DIR", Base::XdgConfig, "mise"),
    // No toolchain, but the key to a display that the server inherits.
    ("XAUTHORITY", Base::Home, ".Xauthority"),
];
/// Those that a launcher writes to even when it has all it needs.
const CACHES: [&str; 4] = ["GOCACHE", "npm_config_cache", "UV_CACHE_DIR", "DENO_DIR"];

impl Base {
    fn folder(self) -> Option<PathBuf> {
        let named = |variable, usual| match env::var_os(variable).filter(|set| !set.is_empty()) {
            Some(folder) => Some(folder.into()),
            None => Some(env::home_dir()?.join(usual)),
        };
        match (self, env::consts::OS) {
            (Self::Home, _) => env::home_dir(),
            (Self::Cache | Self::XdgCache, "windows") => named("LOCALAPPDATA", ""),
            (_, "windows") => named("APPDATA", ""),
            (Self::Cache, "macos") => Some(env::home_dir()?.join("Library/Caches")),
            (Self::Config, "macos") => Some(env::home_dir()?.join("Library/Application Support")),
            (Self::Cache | Self::XdgCache, _) => named("XDG_CACHE_HOME", ".cache"),
            (Self::Config | Self::XdgConfig, _) => named("XDG_CONFIG_HOME", ".config"),
            (Self::XdgData, _) => named("XDG_DATA_HOME", ".local/share"),
        }
    }
}

/// The toolchains that the user has.
fn toolchains() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let usual =
        TOOLCHAINS.map(|(variable, base, path)| (variable, base.folder().map(|b| b.join(path))));
    let all = usual
        .into_iter()
        .chain([("PYTHONUSERBASE", pip_user_base())]);
    all.filter_map(|(variable, usual)| {
        // npm takes its variables in either case.
        let set = env::var_os(variable).or_else(|| env::var_os(variable.to_ascii_uppercase()));
        Some((
            variable,
            set.map(PathBuf::from)
                .or(usual.filter(|path| path.exists()))?,
        ))
    })
}

/// Where `pip install --user` has put packages. macOS has a folder for each version of Python.
fn pip_user_base() -> Option<PathBuf> {
    let home = env::home_dir()?;
    match env::consts::OS {
        "windows" => Some(Base::Config.folder()?.join("Python")),
        "macos" => {
            let versions = home.join("Library/Python").read_dir().ok()?.flatten();
            let newest = versions.max_by_key(|one| (one.file_name().len(), one.file_name()));
            Some(newest?.path())
        }
        _ => Some(home.join(".local")).filter(|base| base.join("lib").is_dir()),
    }
}

pub(super) fn toolchain_caches() -> impl Iterator<Item = PathBuf> {
    toolchains().filter_map(|(variable, path)| CACHES.contains(&variable).then_some(path))
}

pub(super) fn make_folders(root: &Path) -> io::Result<()> {
    ["home", "tmp"]
        .iter()
        .try_for_each(|name| fs::create_dir(root.join(name)))
}

/// The variables for a process in `root`. Its `own` variables are set after these, and so win.
pub(super) fn variables(
    root: &Path,
    plan: &IsolationPlan,
    own: &[(String, String)],
    inherits: bool,
) -> Vec<(String, String)> {
    let mut variables = Vec::from_iter(TEMPORARY.iter().map(|name| (*name, root.join("tmp"))));
    if plan.seal().is_some() {
        variables.push(("XDG_RUNTIME_DIR", root.join("tmp")));
    }
    if plan.home == Home::Private {
        let own_home = own.iter().find(|(name, _)| name == "HOME");
        let home = own_home.map_or_else(|| root.join("home"), |(_, home)| home.into());
        variables.extend(IN_HOME.iter().map(|(name, path)| (*name, home.join(path))));
        variables.push(("HOME", home));
        variables.extend(toolchains().filter(|_| inherits));
    }
    let text = |(name, path): (&str, PathBuf)| (name.into(), path.to_string_lossy().into_owned());
    variables.into_iter().map(text).collect()
}
