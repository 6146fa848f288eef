//! What the parts share, and the state that the page watches.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::join_all;
use mcp_parity_model::{Json, Revision, Texts};
use mcp_parity_runner::Session;
use mcp_parity_scaffold::record::without_secrets;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Options;
use crate::call::Calls;
use crate::desk::PendingQuestions;
use crate::guard::AccessCheck;
use crate::http::{ApiError, Body};
use crate::log::WireLog;
use crate::project::Project;
use crate::reports::Reports;
use crate::runs::Runs;
use crate::seat::OpenServer;

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) guard: AccessCheck,
    pub(crate) project: Project,
    pub(crate) seats: RefCell<Vec<Rc<OpenServer>>>,
    /// Grows whenever a server's lists may have changed.
    pub(crate) catalog_version: Cell<u64>,
    pub(crate) desk: Arc<PendingQuestions>,
    pub(crate) log: Arc<WireLog>,
    pub(crate) calls: Calls,
    pub(crate) runs: Runs,
    pub(crate) reports: Arc<Reports>,
}

/// What a page has seen.
#[derive(Deserialize)]
pub(crate) struct Seen {
    log: u64,
}

impl App {
    pub(crate) fn new(options: Options, guard: AccessCheck) -> io::Result<Self> {
        Ok(Self {
            guard,
            project: Project::of(&options.config)?,
            seats: RefCell::default(),
            catalog_version: Cell::default(),
            desk: Arc::default(),
            log: Arc::default(),
            calls: Calls::default(),
            runs: Runs::default(),
            reports: Arc::new(Reports::new(options.reports.as_deref())?),
            options,
        })
    }

    pub(crate) fn seats(&self) -> Vec<Rc<OpenServer>> {
        self.seats.borrow().clone()
    }

    pub(crate) fn seat(&self, id: &str) -> Result<Rc<OpenServer>, ApiError> {
        let found = self.seats().into_iter().find(|seat| seat.id() == id);
        found.ok_or_else(|| format!("There is no server `{id}`.").into())
    }

    /// The servers of these ids, in the page's order. Without ids, all.
    pub(crate) fn chosen(&self, ids: Option<&[String]>) -> Result<Vec<Rc<OpenServer>>, ApiError> {
        for id in ids.unwrap_or_default() {
            self.seat(id)?;
        }
        let mut seats = self.seats();
        seats.retain(|seat| ids.is_none_or(|ids| ids.iter().any(|id| id == seat.id())));
        match seats.is_empty() {
            true => Err("Choose at least one server.".into()),
            false => Ok(seats),
        }
    }

    pub(crate) fn touch_catalog(&self) {
        self.catalog_version.update(|version| version + 1);
    }

    /// Without the secrets of any server.
    pub(crate) fn redacted<T: Texts>(&self, mut item: T) -> T {
        let mut done = Vec::<&Rc<Session>>::new();
        let seats = self.seats();
        for seat in &seats {
            if !done.iter().any(|other| Rc::ptr_eq(other, &seat.session)) {
                seat.session.redact(&mut item);
                done.push(&seat.session);
            }
        }
        item
    }

    /// Refuses to store `value` if anything in it is, or looks like, a secret.
    pub(crate) fn check_no_secret(&self, value: &Json) -> Result<(), ApiError> {
        let shown = without_secrets(&self.redacted(value.clone()));
        if shown == *value {
            return Ok(());
        }
        let shown = shown.to_string();
        let name = shown.split("[redacted ").nth(1).unwrap_or_default();
        let name = name.split(']').next().unwrap_or_default();
        Err(format!("Nothing was saved: it would store what looks like a secret ({name}).").into())
    }

    fn state(&self) -> Value {
        let servers = self.seats().into_iter().map(|seat| seat.view());
        json!({
            "project": self.project.name(),
            "revisions": Revision::ALL,
            "servers": Vec::from_iter(servers),
            "catalog": self.catalog_version.get(),
            "calls": self.redacted(self.desk.progress()),
            "questions": self.desk.question_ids(),
            "run": self.runs.view(),
        })
    }

    /// Answers at once: a browser has six connections for all its tabs, so none is held open.
    pub(crate) fn watch(&self, seen: Seen) -> Result<Body, ApiError> {
        let log = self.redacted(self.log.after(seen.log));
        Body::json(json!({ "state": self.state(), "log": log }))
    }

    pub(crate) async fn close(&self) {
        let seats = self.seats.take();
        tokio::join!(
            self.runs.end(),
            join_all(seats.iter().map(|seat| seat.close()))
        );
    }
}
