//! The probes of one revision, with a fresh process after each that spoils one.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Revision, Transport, excerpt, first_few};
use mcp_parity_protocol::List;
use mcp_parity_runner::{Connection, Server};
use serde_json::json;

use crate::lists::{self, Lists};
use crate::plan::ProbePlan;
use crate::probe::{Probe, ProcessState, UNSERVED, listen_request, sentinel};
use crate::tour::TourContext;
use crate::{http, openings};

/// After so many crashes and hangs under one revision, another would tell nothing new.
const MAX_SPOILED: usize = 20;
const MAX_NAMED: usize = 20;

/// What was not seen through on one server.
#[derive(Default)]
pub(crate) struct Omissions {
    /// The subjects of the probes that were cancelled. They are not sent again.
    slow: BTreeSet<String>,
    cut_short: Vec<Revision>,
}

impl Omissions {
    pub(crate) fn notices(&self, server: &str, patience: Duration) -> Vec<String> {
        let names = first_few(self.slow.iter().map(|name| excerpt(name, 128)), MAX_NAMED);
        let slow = (!self.slow.is_empty()).then(|| {
            format!(
                "Cancelled on {server} after {patience:?}, and not judged: {names}. \
                 To wait longer, use --patience."
            )
        });
        let cut_short = self.cut_short.iter().map(|revision| {
            format!(
                "{server} crashed or hung {MAX_SPOILED} times under {revision}, \
                 so the remaining probes were not sent."
            )
        });
        slow.into_iter().chain(cut_short).collect()
    }
}

pub(crate) struct Visit<'a> {
    shared: &'a TourContext<'a>,
    server: &'a Arc<Server>,
    revision: Revision,
    connection: Option<Connection>,
    omissions: &'a mut Omissions,
    spoiled: usize,
    spoiling_subjects: HashSet<String>,
}

impl<'a> Visit<'a> {
    pub(crate) fn new(
        shared: &'a TourContext<'a>,
        server: &'a Arc<Server>,
        revision: Revision,
        connection: Option<Connection>,
        omissions: &'a mut Omissions,
    ) -> Self {
        Self {
            shared,
            server,
            revision,
            connection,
            omissions,
            spoiled: 0,
            spoiling_subjects: HashSet::new(),
        }
    }

    /// `None` if the server could not be kept running, which the report then tells.
    pub(crate) async fn run(mut self) -> Option<()> {
        let shared = self.shared;
        let mut lists = self.walk(List::ALL).await?;
        let connection = self.connection().await?;
        let callable = shared.callable(connection);
        let plan = ProbePlan::new(connection, &lists, &callable);
        let (valid, invalid) = (plan.valid(), plan.invalid());

        http::probe(self.server, self.connection().await?, &callable).await;
        self.send_all(valid).await?;
        if self.revision.is_stateless() {
            lists.keep_unchanged(&self.walk(&lists.complete()).await?);
            let server = self.server;
            let outcome = lists::as_another_client(server, self.connection().await?, &lists).await;
            self.settle(outcome, None).await;
        }
        self.send_all(invalid).await?;
        self.leave().await?;
        if self.revision.is_stateless() {
            openings::without_discovery(shared, self.server, &lists).await;
        }
        Some(())
    }

    async fn connection(&mut self) -> Option<&Connection> {
        if self.spoiled >= MAX_SPOILED {
            self.omissions.cut_short.push(self.revision);
            return None;
        }
        if self.connection.is_none() {
            let opened = self.server.connect_exactly(self.revision).await;
            let record = |error: &_| self.server.record(Some(self.revision), Err(error));
            self.connection = opened.inspect_err(record).ok();
        }
        self.connection.as_ref()
    }

    /// Walks those of the lists that the server declares.
    async fn walk(&mut self, wanted: &[List]) -> Option<Lists> {
        let mut lists = Lists::default();
        for &list in wanted {
            let connection = self.connection().await?;
            if connection.declares(list.capability()) {
                let outcome = lists.walk(connection, list).await;
                self.settle(outcome, Some(list.method().to_owned())).await;
            }
        }
        Some(lists)
    }

    async fn send_all(&mut self, probes: Vec<Probe>) -> Option<()> {
        let patience = self.shared.patience;
        for probe in probes {
            let subject = probe.subject();
            let is_known = |subject: &String| {
                self.spoiling_subjects.contains(subject) || self.omissions.slow.contains(subject)
            };
            if !subject.as_ref().is_some_and(is_known) {
                let outcome = probe.send(self.connection().await?, patience).await;
                self.settle(outcome, subject).await;
            }
        }
        Some(())
    }

    /// A busy process is ended too, so that nothing it does later is held against it.
    async fn settle(&mut self, outcome: ProcessState, subject: Option<String>) {
        match outcome {
            ProcessState::Usable => return,
            ProcessState::Busy => self.omissions.slow.extend(subject),
            ProcessState::Spoiled => {
                self.spoiled += 1;
                self.spoiling_subjects.extend(subject);
            }
        }
        if let Some(connection) = self.connection.take() {
            connection.link().terminate().await;
        }
    }

    /// Closes stdin, with a subscription open where there are any.
    async fn leave(&mut self) -> Option<()> {
        self.connection().await?;
        let connection = self.connection.take()?;
        let client = connection.client();
        let listens = self.revision.is_stateless()
            && client.transport() == Transport::Stdio
            && !self.spoiling_subjects.contains(UNSERVED);
        let request = listen_request(&connection, &json!({ "toolsListChanged": true }));
        if listens {
            // It is given up on but not cancelled, so the server may still answer it as it goes.
            let _subscription = client.start(&request);
            client.request(&sentinel(&connection)).await;
        }
        connection.link().stop().await;
        Some(())
    }
}
