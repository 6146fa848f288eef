use std::path::PathBuf;

/// What `variable` names, or else `parity/NAME` in the user's folder for state.
pub fn state_path(variable: &str, name: &str) -> Option<PathBuf> {
    let named = |variable| {
        let value = std::env::var_os(variable).filter(|value| !value.is_empty());
        value.map(PathBuf::from)
    };
    let folder = |variable| named(variable).filter(|path| path.is_absolute());
    let state = folder("XDG_STATE_HOME")
        .or_else(|| folder("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    named(variable).or(state.map(|state| state.join("parity").join(name)))
}
