//! Finds the secrets that a run's servers are given.

pub use mcp_parity_secrets::{Secrets, is_secret_name};
use mcp_parity_spec::Implementation;

use crate::environment;
use crate::server::{launch_of, render_launch, rendered};

/// Servers inherit the environment and read `.env` files, so those count as much as the config.
pub(crate) fn find_secrets(implementations: &[Implementation]) -> Secrets {
    let secrets = Secrets::default();
    for implementation in implementations {
        let scope = environment::preview_scope(implementation);
        // One that does not render never starts, and that error is told then.
        let services = implementation.services.iter();
        let launches = services.map(|one| launch_of(&one.command, &one.cwd, &one.env, &scope));
        for launch in launches
            .chain([render_launch(implementation, &scope)])
            .flatten()
        {
            for (name, value) in &launch.env {
                secrets.add_variable(name, value);
            }
            secrets.add_arguments(&launch.argv, &launch.cwd);
        }
        let options = implementation.container.iter().map(|one| &one.options);
        for words in options.chain([&implementation.wrapper]) {
            let words = rendered(words, &scope).unwrap_or_default();
            secrets.add_arguments(&words, &implementation.cwd);
        }
        if let Some(remote) = &implementation.remote {
            secrets.add_url(&remote.url.render(&scope).unwrap_or_default());
            for (name, value) in &remote.headers {
                let value = value.render(&scope).unwrap_or_default();
                secrets.add_header(name, &value, remote.has_api_key);
            }
        }
    }
    secrets.add_environment();
    for implementation in implementations {
        secrets.add_env_files_in(&implementation.cwd);
        for service in &implementation.services {
            secrets.add_env_files_in(&service.cwd);
        }
    }
    secrets
}
