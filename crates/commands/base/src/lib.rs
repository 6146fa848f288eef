//! Gives a server its earlier self: the same server at a git revision, for `--base`.
//!
//! The revision is copied out of `git` into a `cache`, and built there by the server's `prepare` or
//! by a `recipe`. Nothing in the repository is written.

mod build;
mod cache;
mod git;
mod recipe;

use std::path::{Path, PathBuf};

use mcp_parity_model::Accept;
use mcp_parity_spec::{Config, Implementation, Template, accept_entries, base_id};

use build::Builder;
use cache::Cache;
use git::Repository;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// With what to do about it.
    #[error("--base: {0}")]
    Usage(String, String),
    /// Git or a build failed.
    #[error("--base: {0}")]
    Failed(String),
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::Failed(cause.to_string())
    }
}

/// A commit of the repository that a folder is in.
#[derive(Debug)]
pub struct Base {
    repository: Repository,
    commit: String,
}

/// A server as it was, and as it is.
#[derive(Debug, Clone)]
pub struct Pair {
    pub old: Implementation,
    pub new: Implementation,
    /// The folders that their code is in, which may show in their answers.
    pub roots: Vec<PathBuf>,
}

impl Base {
    pub fn find(folder: &Path, revision: &str) -> Result<Self, Error> {
        let repository = Repository::around(folder)?;
        Ok(Self {
            commit: repository.commit(revision)?,
            repository,
        })
    }

    /// The `accept` entries that the config had then.
    pub fn accepted(&self, config: &Config) -> Vec<Accept> {
        let path = config
            .path
            .as_deref()
            .and_then(|path| self.repository.inner(path));
        let text = path.and_then(|path| self.repository.file_at(&self.commit, &path));
        text.map(accept_entries).unwrap_or_default()
    }

    /// Builds what is not in the cache. `announce` hears the id of each server that takes a while.
    pub fn pair(
        &self,
        server: &Implementation,
        config: &Config,
        announce: &dyn Fn(&str),
    ) -> Result<Pair, Error> {
        let root = &self.repository.root;
        let cwd = self.repository.inner(&server.cwd).filter(|_| recipe::is_from(root, server)).ok_or_else(|| {
            Error::Usage(
                format!("`{}` starts nothing in the repository, so it would be the same on both sides", server.id),
                "name a file of the repository in its command, as in `node dist/index.js` or `uv run my-server`".to_owned(),
            )
        })?;
        let cache = Cache::of(root)?;
        let then = cache.checkout(&self.repository, &self.commit)?;
        let mut old = moved(server, root, &then);
        if let Some(own) = self.as_configured(server, config, &then) {
            // The change may have moved the server, or its build.
            (old.cwd, old.command, old.prepare) = (own.cwd, own.command, own.prepare);
            old.env = own.env.into_iter().chain(old.env).collect();
        }
        old.id = base_id(&server.id);
        if !old.cwd.is_dir() {
            let help = format!("name the other servers, and leave out `{}`", server.id);
            return Err(Error::Usage(
                format!("the base has no folder {}", cwd.display()),
                help,
            ));
        }
        cache::copy_env_files(root, &then, &cwd, &self.repository)?;
        Builder {
            root: &then,
            id: &server.id,
            announce,
        }
        .build(&mut old, "")?;

        let (mut new, mut roots) = (server.clone(), vec![root.clone(), then]);
        // A build in the work tree might be out of date, and is not parity's to touch.
        if server.prepare.is_none()
            && (recipe::builds_itself(server) || !recipe::steps(root, server).is_empty())
        {
            let (now, version) = cache.mirror(&self.repository)?;
            cache::copy_env_files(root, &now, &cwd, &self.repository)?;
            new = moved(server, root, &now);
            Builder {
                root: &now,
                id: &server.id,
                announce,
            }
            .build(&mut new, &version)?;
            roots.push(now);
        }
        recipe::check_built(&old, &new)?;
        Ok(Pair { old, new, roots })
    }

    /// The server in the base's own config, if it is started otherwise there.
    fn as_configured(
        &self,
        server: &Implementation,
        config: &Config,
        then: &Path,
    ) -> Option<Implementation> {
        config
            .implementations
            .iter()
            .find(|one| one.id == server.id && one.command == server.command)?;
        let earlier =
            Config::load(&then.join(self.repository.inner(config.path.as_deref()?)?)).ok()?;
        let own = earlier
            .implementations
            .into_iter()
            .find(|one| one.id == server.id && one.cwd.starts_with(then))?;
        Some(moved(&own, &self.repository.root, then))
    }
}

/// The server with each path below `from` changed to the same path below `to`.
fn moved(server: &Implementation, from: &Path, to: &Path) -> Implementation {
    let [old, new] =
        [from, to].map(|root| format!("{}{}", root.display(), std::path::MAIN_SEPARATOR));
    let text = |text: &str| {
        if text.contains(&new) {
            text.to_owned()
        } else {
            text.replace(&old, &new)
        }
    };
    let template = |one: &mut Template| {
        *one = Template::parse(&text(one.source())).unwrap_or_else(|_| one.clone())
    };
    let folder = |one: &mut PathBuf| {
        let real = dunce::canonicalize(&*one).unwrap_or_else(|_| one.clone());
        if let Some(inner) = real
            .strip_prefix(from)
            .ok()
            .filter(|_| !real.starts_with(to))
        {
            *one = to.join(inner);
        }
    };
    let mut server = server.clone();
    folder(&mut server.cwd);
    server
        .command
        .iter_mut()
        .chain(server.env.values_mut())
        .for_each(template);
    // An activated environment, or an editable install, would bring in the work tree's code.
    for name in ["PATH", "VIRTUAL_ENV", "PYTHONPATH"]
        .into_iter()
        .filter(|_| server.inherit_env)
    {
        if let Some(value) = std::env::var(name)
            .ok()
            .filter(|value| value.contains(&old))
        {
            server
                .env
                .entry(name.to_owned())
                .or_insert_with(|| Template::literal(&text(&value)));
        }
    }
    let source = server.cwd.join("src");
    if server.cwd.join("pyproject.toml").is_file() && source.is_dir() {
        server
            .env
            .entry("PYTHONPATH".to_owned())
            .or_insert_with(|| Template::literal(&source.to_string_lossy()));
    }
    server
}
