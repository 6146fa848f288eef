//! Asks the servers for their tools, and tries those that may be called.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Event, Exit, Json, Report, RunKind, ServerRecord, ServerStatus, excerpt};
use mcp_parity_runner::{Permission, Recheck, Session};
use mcp_parity_scaffold::init::{Private, Starter, Withheld, starters};
use mcp_parity_secrets::Secrets;
use mcp_parity_spec::{Config, Spec, load_specs};

use crate::args::{GlobalArgs, RunArgs};
use crate::execution::{Execution, in_session};
use crate::problem::Problem;

/// A call that takes longer makes a poor first case.
const PATIENCE: Duration = Duration::from_secs(8);

pub(super) struct Explorer<'a> {
    global: &'a GlobalArgs,
    run: &'a RunArgs,
    config: &'a Config,
    named: &'a [String],
    permission: Permission,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(
        global: &'a GlobalArgs,
        run: &'a RunArgs,
        config: &'a Config,
        named: &'a [String],
        permission: Permission,
    ) -> Self {
        Self {
            global,
            run,
            config,
            named,
            permission,
        }
    }

    fn execution(&self) -> Result<Execution<'a>, Problem> {
        Execution::new(
            RunKind::Init,
            self.global,
            self.run,
            self.config,
            self.named,
        )
    }

    /// Starts each server once. What it says of a failure is cleared of the `withheld` values.
    pub(super) fn meet(&self, withheld: &[Withheld]) -> Result<Vec<ServerRecord>, Problem> {
        let report = play(self.execution()?, Vec::new())?;
        let secrets = Secrets::default();
        withheld
            .iter()
            .for_each(|one| secrets.add(&one.variable, &one.value));
        let mut records: Vec<ServerRecord> = Vec::new();
        for record in report.servers() {
            if records.iter().all(|known| known.id != record.id) {
                records.push(record.clone());
            }
        }
        secrets.remove_from(&mut records);
        Ok(records)
    }

    /// For the tools of the servers that are ready, but for those that are `covered`.
    pub(super) fn starters(
        &self,
        records: &[ServerRecord],
        private: &Private,
        covered: &[String],
    ) -> Result<Vec<Starter>, Problem> {
        let ready = records
            .iter()
            .filter(|record| record.status == ServerStatus::Ready);
        let ready: Vec<_> = ready.collect();
        let mut starters = starters(&ready, &self.permission);
        starters.retain(|starter| !covered.iter().any(|tool| tool == starter.tool()));
        let trials: Vec<_> = starters.iter().filter_map(Starter::trial).collect();
        let mut report = None;
        if !trials.is_empty() {
            let scratch = tempfile::tempdir()?;
            let path = scratch.path().join("trials.yaml");
            std::fs::write(&path, trials.join("---\n"))?;
            let specs = load_specs(&[path], None)?;
            drop(scratch);
            let mut execution = self.execution()?;
            (execution.servers).retain(|server| ready.iter().any(|record| record.id == server.id));
            execution.settings.recheck = Recheck::Allowed;
            execution.settings.timeout = self.run.timeout.unwrap_or(PATIENCE);
            report = Some(play(execution, specs)?);
        }
        let results = report.as_ref().map_or(&[][..], |report| &report.results);
        starters
            .iter_mut()
            .for_each(|starter| starter.settle(results, private));
        if covered.is_empty()
            && !starters.is_empty()
            && starters.iter().all(|one| one.skip().is_some())
        {
            let listing = ready.iter().filter(|record| !record.tools.is_empty());
            let ids: Vec<_> = listing
                .map(|record| Json::from(record.id.as_str()))
                .collect();
            let are_all = ids.len() == ready.len();
            starters.push(Starter::listing(ids, are_all));
        }
        Ok(starters)
    }
}

fn play(execution: Execution<'_>, specs: Vec<Spec>) -> Result<Report, Problem> {
    let listener = Arc::new(|event: Event<'_>| {
        let doing = match event {
            Event::Started { implementations } => {
                format!("Starting {}", implementations.join(", "))
            }
            Event::Repeating { .. } => "Calling them again, to see what changes".to_owned(),
            Event::Running {
                cases: Some(1..), ..
            } => "Calling the tools".to_owned(),
            _ => return,
        };
        let _ = writeln!(anstream::stderr(), "{doing}");
    });
    let cases = Some(specs.iter().map(|spec| spec.cases.len()).sum());
    let work = async |session: &mut Session| session.test(specs, cases).await;
    let report = in_session(
        RunKind::Init,
        execution.servers,
        execution.settings,
        listener,
        work,
    )?;
    match report.exit_code {
        Exit::Interrupted => Err(Problem::Interrupted),
        _ => Ok(report),
    }
}

pub(super) fn absence(record: &ServerRecord) -> String {
    let reason = record.reason.as_deref().unwrap_or("it is not ready");
    let said = record
        .stderr
        .iter()
        .flat_map(|text| text.lines().rev().take(5));
    let mut lines: Vec<_> = said
        .map(|line| format!("\n  {}", excerpt(line, 200)))
        .collect();
    lines.reverse();
    format!("{} did not start: {reason}{}", record.id, lines.concat())
}

pub(super) fn exit_for(record: &ServerRecord) -> Exit {
    match record.status {
        ServerStatus::Unauthorized => Exit::AuthorizationRequired,
        ServerStatus::Broken => Exit::Failure,
        _ => Exit::Unavailable,
    }
}
