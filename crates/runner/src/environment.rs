use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use mcp_parity_model::{Json, Object, Texts};
use mcp_parity_process::{Daemons, Leftover, Sandbox};
use mcp_parity_spec::{Implementation, Scope};
use mcp_parity_upstream::StandIn;
use tokio::runtime::Handle;

use crate::cleanups::{Cleanup, PendingCleanups};
use crate::files::copy_tree;
use crate::isolation::{Isolation, IsolationLog, explain};
use crate::port::Port;
use crate::services::Services;

const LOCAL_HOSTS: [&str; 4] = ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"];
const MASKED_NAME: &str = "parity-********";

/// The private folders and services of one server. Dropping it removes them.
///
/// Every environment has paths of the same length, so that sizes and line wraps come out alike.
#[derive(Debug)]
pub struct Environment {
    root: PathBuf,
    /// The only part of its paths that differs from another environment's.
    name: String,
    workspace: String,
    state: String,
    /// Absent on a machine with no loopback address.
    pub(crate) port: Option<Port>,
    pub(crate) services: Services,
    /// Plays the API behind the server.
    pub(crate) stand_in: Option<StandIn>,
    pub(crate) isolation: Arc<Isolation>,
    /// Absent if there is neither a seal nor a view.
    pub(crate) sandbox: Option<Arc<Sandbox>>,
    pub(crate) isolation_log: Arc<Mutex<IsolationLog>>,
    /// What its hooks left running.
    daemons: Mutex<Daemons>,
    /// Absent once the environment is being dropped.
    leftover: Option<Leftover>,
    pub(crate) cleanups: PendingCleanups,
}

impl Environment {
    pub(crate) fn new(fixture: Option<&Path>, isolation: Arc<Isolation>) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // In lower case, so that it is still masked where a server folds the case of a path.
        let random = RandomState::new().hash_one(0).to_le_bytes();
        let name = random
            .iter()
            .filter_map(|byte| char::from_digit(u32::from(*byte) % 36, 36));
        let name = format!("parity-{}", String::from_iter(name));
        builder.prefix(&name).rand_bytes(0);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Servers that resolve links would otherwise print a path that no mask knows.
        let parent = dunce::canonicalize(std::env::temp_dir())?;
        let root = builder.tempdir_in(parent)?.keep();
        let mut environment = Self {
            name: root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            workspace: root.join("workspace").to_string_lossy().into_owned(),
            state: root.join("state").to_string_lossy().into_owned(),
            port: Port::free(),
            services: Services::default(),
            stand_in: None,
            isolation,
            sandbox: None,
            isolation_log: Arc::default(),
            daemons: Mutex::default(),
            leftover: Some(Leftover::folder(&root)),
            cleanups: PendingCleanups::default(),
            root,
        };
        std::fs::create_dir(&environment.workspace)?;
        std::fs::create_dir(&environment.state)?;
        if let Some(fixture) = fixture {
            copy_tree(fixture, environment.workspace())?;
        }
        environment.sandbox = environment.isolation.furnish(&environment.root)?;
        Ok(environment)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub fn workspace(&self) -> &Path {
        Path::new(&self.workspace)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn state(&self) -> &str {
        &self.state
    }

    /// They end with the environment, unless a teardown ends them first.
    pub(crate) fn adopt(&self, daemons: Daemons) {
        let mut own = self.daemons.lock().unwrap_or_else(PoisonError::into_inner);
        own.append(daemons);
    }

    /// What its isolation may have to do with a start that failed.
    pub(crate) fn explain_failure(&self) -> Vec<String> {
        explain(
            &self.isolation.plan,
            self.sandbox.as_deref(),
            self.stand_in.as_ref(),
        )
    }

    /// The template variables of a server that runs here.
    pub(crate) fn scope(&self, implementation: &str) -> Scope {
        let port = self.port.as_ref().map(Port::number);
        let mut scope = scope(implementation, &self.workspace, &self.state, port);
        scope.set("services", self.services.values());
        self.stand_in
            .iter()
            .for_each(|one| scope.set("upstream", one.url().into()));
        scope
    }

    /// Puts the templates' names in place of private paths.
    pub fn mask(&self, item: &mut impl Texts, dir: Option<&Path>) {
        item.rewrite(&|text| self.masked(text, dir));
    }

    pub(crate) fn masked(&self, text: &str, dir: Option<&Path>) -> Option<String> {
        let without_port = self.without_port(text);
        let text = without_port.as_deref().unwrap_or(text);
        if !text.contains(&self.name) {
            return without_port;
        }
        let text = match dir {
            Some(dir) => text.replace(&*dir.to_string_lossy(), "{{ dir }}"),
            None => text.to_owned(),
        };
        let mut text = text.replace(&self.workspace, "{{ workspace }}");
        if cfg!(windows) {
            for separator in ["/", r"\\"] {
                text = text.replace(&self.workspace.replace('\\', separator), "{{ workspace }}");
            }
        }
        // What is left is a parent folder, or a path that was escaped or encoded.
        Some(
            text.replace(&self.state, "{{ state }}")
                .replace(&self.name, MASKED_NAME),
        )
    }

    /// Only after a host's name: the bare number may be anybody's.
    fn without_port(&self, text: &str) -> Option<String> {
        text.contains(':').then_some(())?;
        let own = self
            .port
            .iter()
            .map(|port| ("port".to_owned(), port.number()));
        let mut masked = self.stand_in.as_ref().and_then(|one| one.masked(text));
        for (name, port) in own.chain(self.services.ports()) {
            let ending = format!(":{port}");
            let is_named = masked.as_deref().unwrap_or(text).contains(&ending);
            for host in LOCAL_HOSTS.iter().filter(|_| is_named) {
                masked = Some(masked.as_deref().unwrap_or(text).replace(
                    &format!("{host}{ending}"),
                    &format!("{host}:{{{{ {name} }}}}"),
                ));
            }
        }
        masked
    }

    /// Masks bytes that need not be text. The length stays the same.
    pub(crate) fn mask_bytes(&self, bytes: &mut [u8]) {
        let found: Vec<_> = memchr::memmem::find_iter(bytes, &self.name).collect();
        for start in found {
            bytes[start..start + self.name.len()].copy_from_slice(MASKED_NAME.as_bytes());
        }
    }
}

/// For a look at a server's settings before it has an environment.
pub(crate) fn preview_scope(implementation: &Implementation) -> Scope {
    let id = &implementation.id;
    let mut scope = scope(id, "{{ workspace }}", "{{ state }}", Some(PREVIEW_PORT));
    scope.set("upstream", PREVIEW_UPSTREAM.into());
    let mut all = Object::new();
    for service in &implementation.services {
        let mut own = service.stand_in(&PREVIEW_PORT.to_string());
        all.insert(service.name.clone(), Json::Object(own.clone()));
        scope.set("services", Json::Object(all.clone()));
        // A value such as a URL must keep its form.
        for (key, value) in &service.values {
            own.insert(key.clone(), value.render(&scope).unwrap_or_default().into());
        }
        all.insert(service.name.clone(), Json::Object(own));
    }
    scope.set("services", Json::Object(all));
    scope
}

/// Stands for `{{ port }}` until there is one.
pub(crate) const PREVIEW_PORT: u16 = 1;
/// Likewise for `{{ upstream }}`.
pub(crate) const PREVIEW_UPSTREAM: &str = "http://upstream.invalid";

fn scope(implementation: &str, workspace: &str, state: &str, port: Option<u16>) -> Scope {
    let mut scope = Scope::default();
    scope.set("implementation", implementation.into());
    scope.set("workspace", workspace.into());
    scope.set("state", state.into());
    if let Some(port) = port {
        scope.set("port", u32::from(port).into());
    }
    scope
}

impl Drop for Environment {
    fn drop(&mut self) {
        let mut isolation_log = self
            .isolation_log
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        isolation_log.add(
            &self.isolation.plan,
            self.sandbox.as_deref(),
            self.stand_in.as_ref(),
        );
        let daemons = self
            .daemons
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        let remains = Cleanup {
            daemons: std::mem::take(daemons),
            sandbox: self.sandbox.take(),
            services: std::mem::take(&mut self.services),
            root: std::mem::take(&mut self.root),
            leftover: self.leftover.take(),
            _under_way: self.cleanups.begin(),
        };
        // A runtime that ends waits for this, or else drops the closure, which does the same.
        match Handle::try_current() {
            Ok(runtime) => drop(runtime.spawn_blocking(move || drop(remains))),
            Err(_) => drop(remains),
        }
    }
}
