//! Starts the services of an environment, and stops them.

use std::fmt::Display;
use std::time::Duration;

use mcp_parity_model::{Json, Object, Status};
use mcp_parity_process::{Launch, OutputPosition, Process, is_installed, run_task};
use mcp_parity_spec::{Readiness, Scope, Service};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::port::Port;
use crate::server::{DEFAULT_STARTUP_TIMEOUT, launch_of};
use crate::{Environment, Server, StartError};

const POLL: Duration = Duration::from_millis(15);
/// Each try of a `run` check starts a process.
const RUN_POLL: Duration = Duration::from_millis(100);

/// The services of one environment. Dropping it stops them, the last one first.
#[derive(Debug, Default)]
pub(crate) struct Services {
    running: Vec<RunningService>,
    /// What templates see under `services`.
    values: Object,
}

#[derive(Debug)]
struct RunningService {
    name: String,
    port: u16,
    process: Process,
}

impl Services {
    pub(crate) fn values(&self) -> Json {
        Json::Object(self.values.clone())
    }

    /// Each service's port, by the template that stands for it.
    pub(crate) fn ports(&self) -> impl Iterator<Item = (String, u16)> {
        let named = |one: &RunningService| (format!("services.{}.port", one.name), one.port);
        self.running.iter().map(named)
    }

    /// Servers that have all lost their database would agree on every error.
    pub(crate) fn check_alive(&self) -> Result<(), StartError> {
        for RunningService { name, process, .. } in &self.running {
            if let Some(ending) = process.ending() {
                return Err(failure(name, &ending, process));
            }
        }
        Ok(())
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        for service in self.running.iter().rev() {
            service.process.terminate_blocking();
        }
    }
}

fn failure(name: &str, what: &str, process: &Process) -> StartError {
    StartError {
        stderr: process.stderr_since(OutputPosition::default()),
        ..StartError::unavailable(format!("the service `{name}` {what}"))
    }
}

fn refusal(service: &Service, cause: &dyn Display) -> StartError {
    let name = &service.name;
    StartError::unavailable(format!("the service `{name}` could not start: {cause}"))
}

fn missing_program(service: &Service) -> Option<&String> {
    let mut requires = service.requires.iter();
    requires.find(|program| !is_installed(program, &service.cwd))
}

impl Server {
    /// Why the cases of `category` cannot run, if a service that they need cannot.
    pub(crate) fn lacking_service(&self, category: &str) -> Option<(Status, String)> {
        let services = self.implementation().services.iter();
        let mut needed = services.filter(|one| one.categories.iter().any(|name| name == category));
        let program = needed.find_map(missing_program)?;
        let status = match self.context.settings.require_programs {
            true => Status::Error,
            false => Status::Skipped,
        };
        let reason = format!("install `{program}` to run it: not found on PATH");
        Some((status, reason))
    }

    pub(crate) fn needs(&self, service: &Service) -> bool {
        let in_run = self.context.settings.categories_in_run.as_ref();
        let expected = self.implementation().expected_categories.as_ref();
        let will_run = |category: &String| {
            in_run.is_none_or(|names| names.contains(category))
                && expected.is_none_or(|names| names.contains(category))
                && self.lacking_service(category).is_none()
        };
        service.categories.is_empty() || service.categories.iter().any(will_run)
    }

    pub(crate) async fn start_services(
        &self,
        environment: &mut Environment,
    ) -> Result<(), StartError> {
        for service in &self.implementation().services {
            let values = match self.needs(service) {
                true => self.start_service(service, environment).await,
                false => Ok(Json::Object(service.stand_in(""))),
            };
            let values = values.map_err(|error| error.masked(environment))?;
            environment
                .services
                .values
                .insert(service.name.clone(), values);
        }
        Ok(())
    }

    async fn start_service(
        &self,
        service: &Service,
        environment: &mut Environment,
    ) -> Result<Json, StartError> {
        let port = Port::free().ok_or_else(|| refusal(service, &"no loopback port is free"))?;
        let earlier = environment.services.running.len();
        for _ in 0..Port::RETRIES {
            let error = match self
                .start_service_on(port.number(), service, environment)
                .await
            {
                Err(error) => error,
                started => return started,
            };
            for failed in environment.services.running.split_off(earlier) {
                failed.process.terminate().await;
            }
            if !port.gives_way(&error).await {
                return Err(error);
            }
        }
        self.start_service_on(port.number(), service, environment)
            .await
    }

    async fn start_service_on(
        &self,
        port: u16,
        service: &Service,
        environment: &mut Environment,
    ) -> Result<Json, StartError> {
        let name = &service.name;
        let refused = |cause: &dyn Display| refusal(service, cause);
        let mut scope = environment.scope(self.id());
        scope.set("port", u32::from(port).into());
        let mut launch = launch_of(&service.command, &service.cwd, &service.env, &scope)
            .map_err(|cause| refused(&cause))?;
        launch.allowance = self.context.settings.allowance();
        environment
            .sandbox
            .iter()
            .for_each(|one| one.add_port(port));
        environment
            .isolation
            .apply(&mut launch, environment, Some(name));
        let process = Process::spawn_service(&launch).map_err(|cause| refused(&cause))?;
        let name = name.clone();
        let running = &mut environment.services.running;
        let started = running.push_mut(RunningService {
            name,
            port,
            process,
        });
        let mut own = until_ready(service, started, &launch, &scope).await?;

        own.insert("port".to_owned(), u32::from(port).into());
        let mut all = environment.services.values.clone();
        all.insert(service.name.clone(), Json::Object(own.clone()));
        scope.set("services", Json::Object(all));
        for (key, value) in &service.values {
            let value = value.render(&scope).map_err(|cause| refused(&cause))?;
            self.context.secrets.add_variable(key, &value);
            own.insert(key.clone(), value.into());
        }
        Ok(Json::Object(own))
    }
}

/// Gives the values that the check captured.
async fn until_ready(
    service: &Service,
    running: &RunningService,
    launch: &Launch,
    scope: &Scope,
) -> Result<Object, StartError> {
    let Some(ready) = &service.ready else {
        return Ok(Object::default());
    };
    let limit = service.startup_timeout.unwrap_or(DEFAULT_STARTUP_TIMEOUT);
    let polling = async {
        loop {
            if let Some(values) = check(ready, running, launch, scope).await? {
                return Ok(values);
            }
            sleep(POLL).await;
        }
    };
    let what = tokio::select! {
        polled = timeout(limit, polling) => match polled {
            Ok(values) => return values,
            Err(_) => format!("was not ready within {limit:?}: {}", awaited(ready)),
        },
        status = running.process.exited() => format!("{status} before it was ready"),
    };
    Err(failure(&service.name, &what, &running.process))
}

async fn check(
    ready: &Readiness,
    running: &RunningService,
    launch: &Launch,
    scope: &Scope,
) -> Result<Option<Object>, StartError> {
    let passed = match ready {
        Readiness::Output(pattern) => {
            let output = running.process.whole_lines();
            let found = output.lines().find_map(|line| pattern.captures(line));
            return Ok(found.map(|groups| {
                let names = pattern.capture_names().flatten();
                let text = |name| groups.name(name).map_or("", |group| group.as_str());
                Object::from_iter(names.map(|name| (name.to_owned(), text(name).into())))
            }));
        }
        Readiness::File(path) => {
            let path = launch
                .cwd
                .canonicalize()
                .unwrap_or_default()
                .join(path.render(scope)?);
            path.exists() || launch.sandbox.iter().any(|one| one.has_written(&path))
        }
        Readiness::Run(command) => {
            let mut check = Launch::new(command.render(scope)?, &launch.cwd);
            check.env.clone_from(&launch.env);
            check.sandbox.clone_from(&launch.sandbox);
            let passed = run_task(&check, None).await.is_ok();
            if !passed {
                sleep(RUN_POLL).await;
            }
            passed
        }
        _ => TcpStream::connect(("127.0.0.1", running.port))
            .await
            .is_ok(),
    };
    Ok(passed.then(Object::default))
}

fn awaited(ready: &Readiness) -> String {
    match ready {
        Readiness::Output(pattern) => format!("it printed no line that matches `{pattern}`"),
        Readiness::File(path) => format!("there is no file `{}`", path.source()),
        Readiness::Run(_) => "its `run` check did not succeed".to_owned(),
        _ => "nothing listened on its {{ port }}".to_owned(),
    }
}
