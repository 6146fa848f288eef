pub(crate) mod accept;
pub(crate) mod badge;
pub(crate) mod bench;
pub(crate) mod call;
pub(crate) mod catalog;
pub(crate) mod completions;
pub(crate) mod diff;
mod explain;
pub(crate) mod gate;
pub(crate) mod generate_config;
pub(crate) mod history;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod jest;
pub(crate) mod list_implementations;
pub(crate) mod list_tools;
pub(crate) mod login;
pub(crate) mod record;
pub(crate) mod report;
pub(crate) mod schema;
pub(crate) mod test;
mod test_watch;
pub(crate) mod validate;

use std::path::PathBuf;

use mcp_parity_spec::{Config, Spec};

use crate::problem::Problem;

/// The specs at `paths`, or else the config's. `known` are the ids that they may name.
pub(crate) fn specs(
    config: &Config,
    paths: &[PathBuf],
    known: Option<&[String]>,
) -> Result<Vec<Spec>, Problem> {
    let paths = if paths.is_empty() {
        &config.specs
    } else {
        paths
    };
    if paths.is_empty() {
        let help = "name a spec file or folder, or list them under `specs` in parity.yaml";
        return Err(Problem::usage("there are no specs", help));
    }
    Ok(config.load_specs(paths, known)?)
}
