//! Turns a server's launch into `docker run` or `podman run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use mcp_parity_process::{Launch, is_installed, run_task};
use mcp_parity_spec::{Container, Scope};

use crate::{Environment, StartError};

/// The engine's own client reads these, so a server's value must stay out of its environment.
const ENGINE_VARIABLES: &str = "HOME PATH TMPDIR SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS \
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR \
    DOCKER_API_VERSION DOCKER_AUTH_CONFIG DOCKER_CERT_PATH DOCKER_CONFIG DOCKER_CONTENT_TRUST \
    DOCKER_CONTEXT DOCKER_CUSTOM_HEADERS DOCKER_DEFAULT_PLATFORM DOCKER_HOST DOCKER_TLS \
    DOCKER_TLS_VERIFY CONTAINER_CONNECTION CONTAINER_HOST CONTAINER_PASSPHRASE CONTAINER_SSHKEY \
    CONTAINERS_CONF CONTAINERS_CONF_OVERRIDE CONTAINERS_REGISTRIES_CONF CONTAINERS_STORAGE_CONF \
    CONTAINERD_ADDRESS CONTAINERD_NAMESPACE REGISTRY_AUTH_FILE STORAGE_DRIVER STORAGE_OPTS";

/// The engine that is named, or else the one that is installed.
pub(crate) fn engine<'c>(container: &'c Container, cwd: &Path) -> &'c str {
    let only_podman = || !is_installed("docker", cwd) && is_installed("podman", cwd);
    match &container.engine {
        Some(named) => named,
        None if only_podman() => "podman",
        None => "docker",
    }
}

/// Pulls the image if it is not there, so that no start-up deadline counts the download.
pub(crate) async fn pull(
    container: &Container,
    cwd: &Path,
    scope: &Scope,
) -> Result<(), StartError> {
    let image = container.image.render(scope)?;
    let run = async |verb: &str| {
        let argv = [engine(container, cwd), "image", verb, &image];
        run_task(&Launch::new(argv.map(String::from).into(), cwd), None).await
    };
    if run("inspect").await.is_ok() {
        return Ok(());
    }
    run("pull").await.map(drop).map_err(|error| {
        let reason = format!("the image `{image}` could not be pulled: {error}");
        StartError {
            stderr: error.output,
            ..StartError::unavailable(reason)
        }
    })
}

/// Runs `inner` in a new container, which is removed when its process is dropped.
pub(crate) fn enclose(
    container: &Container,
    inner: Launch,
    environment: &Environment,
    scope: &Scope,
) -> Result<Launch, StartError> {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let name = format!(
        "{}-{}",
        environment.name(),
        STARTED.fetch_add(1, Ordering::Relaxed)
    );
    let engine = engine(container, &inner.cwd);
    let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();

    let mut outer = Launch::new(words(&[engine, "run", "--rm", "--interactive"]), &inner.cwd);
    let argv = &mut outer.argv;
    argv.extend([format!("--name={name}"), "--label=parity".to_owned()]);
    argv.push(format!("--network={}", container.network));
    argv.extend(user(container, engine, environment));
    for own in [
        &*environment.workspace().to_string_lossy(),
        environment.state(),
    ] {
        argv.push(bind(own, own, true));
    }
    for mount in &container.mounts {
        let source = mount.source.to_string_lossy();
        argv.push(bind(&source, &mount.target, mount.writable));
    }
    if let Some(workdir) = &container.workdir {
        argv.push(format!("--workdir={}", workdir.render(scope)?));
    }
    // No value goes on the command line, which every user of the machine can read.
    let (for_file, by_name): (Vec<_>, Vec<_>) = (inner.env.into_iter())
        .partition(|(name, _)| ENGINE_VARIABLES.split(' ').any(|known| known == name));
    argv.extend(by_name.iter().map(|(name, _)| format!("--env={name}")));
    outer.env = by_name;
    if !for_file.is_empty() {
        let file = write_env_file(&for_file, environment).map_err(|cause| {
            StartError::unavailable(format!("its `env` cannot be given to {engine}: {cause}"))
        })?;
        argv.push(format!("--env-file={}", file.display()));
    }
    for word in container.options.iter().chain([&container.image]) {
        argv.push(word.render(scope)?);
    }
    argv.extend(inner.argv);
    outer.removal = Some(words(&[engine, "rm", "--force", "--volumes", &name]));
    Ok(outer)
}

/// The file has mode 600. It lies beside the mounted folders, and is removed with them.
fn write_env_file(
    variables: &[(String, String)],
    environment: &Environment,
) -> io::Result<PathBuf> {
    let mut file = tempfile::NamedTempFile::new_in(environment.workspace().join(".."))?;
    for (name, value) in variables {
        if value.contains(['\n', '\r']) {
            return Err(io::Error::other(format!("{name} holds a line break")));
        }
        writeln!(file, "{name}={value}")?;
    }
    let path = environment.workspace().with_file_name("container.env");
    file.persist(&path)?;
    Ok(path)
}

/// The flag's value is one line of CSV.
fn bind(source: &str, target: &str, writable: bool) -> String {
    let field = |key: &str, value: &str| match value.contains([',', '"', '\n']) {
        true => format!("\"{key}={}\"", value.replace('"', "\"\"")),
        false => format!("{key}={value}"),
    };
    let (source, target) = (field("source", source), field("target", target));
    let access = if writable { "" } else { ",readonly" };
    format!("--mount=type=bind,{source},{target}{access}")
}

/// What the server writes must belong to the user, or it could be neither read nor removed.
fn user(container: &Container, engine: &str, environment: &Environment) -> Vec<String> {
    if let Some(user) = &container.user {
        return vec![format!("--user={user}")];
    }
    let Some((user, group)) = owner(environment.workspace()) else {
        return Vec::new();
    };
    let mut flags = vec![format!("--user={user}:{group}")];
    if user != 0 && engine.ends_with("podman") {
        flags.push("--userns=keep-id".to_owned());
    }
    flags
}

#[cfg(unix)]
fn owner(path: &Path) -> Option<(u32, u32)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.uid(), file.gid()))
}

#[cfg(not(unix))]
fn owner(_path: &Path) -> Option<(u32, u32)> {
    None
}

#[cfg(test)]
mod tests {
    use super::bind;

    #[test]
    fn a_path_with_a_comma_or_a_quote_stays_one_field() {
        assert_eq!(
            bind(r#"/a,b"c"#, "/data", false),
            r#"--mount=type=bind,"source=/a,b""c",target=/data,readonly"#
        );
    }
}
