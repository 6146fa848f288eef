//! A server that the inspector keeps open, from its start to its restart.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::{Finding, Json, Revision, RunKind, ServerStatus, excerpt};
use mcp_parity_protocol::List;
use mcp_parity_runner::{
    Connection, Protocol, RunningServer, Session, Settings, SettingsError, StartError, shown_target,
};
use mcp_parity_spec::Implementation;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_local;
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::call::EarlierWrite;
use crate::desk::PageHandler;
use crate::http::ApiError;

/// The least time between two listings, however often a server says that its lists changed.
const RELISTING_PAUSE: Duration = Duration::from_millis(500);
const MAX_SHOWN_CHARS: usize = 4096;

pub(crate) struct OpenServer {
    /// As the user gave it.
    pub(crate) implementation: Implementation,
    pub(crate) session: Rc<Session>,
    pub(crate) attendant: Arc<PageHandler>,
    /// Cancelled when the seat is replaced or removed.
    pub(crate) ended: CancellationToken,
    /// Absent while it starts.
    started: RefCell<Option<Result<Arc<Connection>, StartError>>>,
    /// Set once it has started.
    pub(crate) running: OnceCell<Rc<RunningServer>>,
    /// In the order of `List::ALL`.
    lists: RefCell<Vec<Arc<[Json]>>>,
    /// What does not change once it has started, ready for the page.
    facts: RefCell<Value>,
    /// A list that broke off, or a login that failed.
    notice: RefCell<Option<String>>,
    /// Why a call did not get to its URL.
    pub(crate) lost: OnceCell<String>,
    /// The calls that may have changed its state.
    pub(crate) writes: RefCell<Vec<Rc<EarlierWrite>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Restart {
    pub(crate) id: String,
    /// Absent to stay with the others' revision, as far as the server can.
    pub(crate) revision: Option<Revision>,
}

/// Starts the servers under one revision. Each takes the place of the one with its id.
pub(crate) fn open(
    app: &Rc<App>,
    servers: Vec<Implementation>,
    mut settings: Settings,
) -> Result<(), SettingsError> {
    settings.wire_log = true;
    let seated = app.seats.borrow().clone();
    let staying = seated.iter().map(|seat| &seat.implementation);
    let staying = staying.filter(|old| servers.iter().all(|new| new.id != old.id));
    settings.set_compared(staying.chain(&servers));
    let attended = servers.iter().cloned().map(with_a_person).collect();
    let (listener, never) = (app.log.listener(), CancellationToken::new());
    let session = Rc::new(Session::new(
        RunKind::Inspect,
        attended,
        settings,
        listener,
        never,
    )?);
    let seats = servers
        .into_iter()
        .map(|one| OpenServer::new(app, one, &session));
    let seats = Vec::from_iter(seats);
    let mut replaced = Vec::new();
    for seat in &seats {
        let mut all = app.seats.borrow_mut();
        match all.iter_mut().find(|old| old.id() == seat.id()) {
            Some(old) => replaced.push(std::mem::replace(old, Rc::clone(seat))),
            None => all.push(Rc::clone(seat)),
        }
    }
    let app = Rc::clone(app);
    spawn_local(async move {
        // The old process may hold a port or a lock.
        join_all(replaced.iter().map(|old| old.close())).await;
        drop(replaced);
        let all_ended = join_all(seats.iter().map(|seat| seat.ended.cancelled()));
        let entries = tokio::select! {
            entries = session.connect_all() => entries,
            _ = all_ended => return,
        };
        for (seat, entry) in seats.into_iter().zip(entries) {
            let app = Rc::clone(&app);
            spawn_local(
                async move { seat.ended.run_until_cancelled(seat.keep(&app, entry)).await },
            );
        }
    });
    Ok(())
}

/// The person at the page can answer these.
fn with_a_person(mut implementation: Implementation) -> Implementation {
    let empty = || Json::Object(Default::default());
    let modes = Json::object([("form", empty()), ("url", empty())]);
    let capabilities = &mut implementation.client.capabilities;
    capabilities.entry("sampling".into()).or_insert_with(empty);
    capabilities.entry("elicitation".into()).or_insert(modes);
    implementation
}

/// The settings under which the server `id` joins the others.
pub(crate) fn joining(app: &App, id: &str) -> Settings {
    let mut settings = app.options.settings.clone();
    let others = app.seats().into_iter().filter(|seat| seat.id() != id);
    let open = others.filter_map(|seat| seat.connection());
    let shared = open.map(|connection| connection.revision()).min();
    settings.newest = shared.unwrap_or(settings.newest);
    settings
}

pub(crate) fn restart(app: &Rc<App>, Restart { id, revision }: Restart) -> Result<(), ApiError> {
    let mut settings = joining(app, &id);
    settings.protocol = revision.map_or(settings.protocol, Protocol::Only);
    let implementation = app.seat(&id)?.implementation.clone();
    Ok(open(app, vec![implementation], settings)?)
}

pub(crate) async fn remove(app: &App, id: &str) -> Result<(), ApiError> {
    let seat = app.seat(id)?;
    app.seats.borrow_mut().retain(|other| other.id() != id);
    app.touch_catalog();
    seat.close().await;
    Ok(())
}

impl OpenServer {
    fn new(app: &App, implementation: Implementation, session: &Rc<Session>) -> Rc<Self> {
        let facts = json!({
            "id": implementation.id,
            "name": implementation.name,
            "target": shown_target(&implementation),
            "hasUrl": implementation.remote.is_some(),
            "hasSecret": crate::remote::secret_header(&implementation).is_some(),
            "launched": !implementation.command.is_empty(),
            "added": app.options.servers.iter().all(|given| given.id != implementation.id),
        });
        // Until it has new ones, so that the page keeps its place during a restart.
        let earlier = app.seat(&implementation.id).ok();
        let lists = earlier.map(|earlier| earlier.lists.borrow().clone());
        Rc::new(Self {
            attendant: PageHandler::new(&implementation.id, &app.desk),
            implementation,
            session: Rc::clone(session),
            ended: CancellationToken::new(),
            started: RefCell::default(),
            running: OnceCell::new(),
            lists: RefCell::new(lists.unwrap_or_default()),
            facts: RefCell::new(facts),
            notice: RefCell::default(),
            lost: OnceCell::new(),
            writes: RefCell::default(),
        })
    }

    pub(crate) fn id(&self) -> &str {
        &self.implementation.id
    }

    /// Also one whose server has died.
    fn connection(&self) -> Option<Arc<Connection>> {
        self.started.borrow().as_ref()?.as_ref().ok().cloned()
    }

    /// The connection, or why there is none to use.
    pub(crate) fn ready(&self) -> Result<Arc<Connection>, String> {
        match &*self.started.borrow() {
            None => Err("the server is starting".to_owned()),
            Some(Err(error)) => Err(self.shown(error.to_string())),
            Some(Ok(open)) => match open
                .client()
                .closed()
                .map(|end| end.to_string())
                .or(self.lost.get().cloned())
            {
                Some(reason) => Err(self.shown(reason)),
                None => Ok(Arc::clone(open)),
            },
        }
    }

    pub(crate) fn list(&self, list: List) -> Arc<[Json]> {
        let index = List::ALL.iter().position(|known| *known == list);
        let lists = self.lists.borrow();
        let items = index.and_then(|index| lists.get(index));
        items.cloned().unwrap_or_default()
    }

    /// The rules that it has broken so far, apart from those that the config accepts.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = self
            .connection()
            .map(|open| open.link().findings())
            .unwrap_or_default();
        self.session.excuse(&mut findings);
        findings.retain(|finding| finding.accepted.is_none());
        findings
    }

    pub(crate) fn stderr(&self) -> String {
        match &*self.started.borrow() {
            None => String::new(),
            Some(Err(error)) => error.stderr.clone(),
            Some(Ok(open)) => open.link().stderr(),
        }
    }

    pub(crate) fn tell(&self, notice: Option<String>) {
        self.notice.replace(notice.map(|text| self.shown(text)));
    }

    fn shown(&self, mut text: String) -> String {
        self.session.redact(&mut text);
        excerpt(&text, MAX_SHOWN_CHARS)
    }

    pub(crate) fn view(&self) -> Value {
        let (mut view, reason) = (self.facts.borrow().clone(), self.ready().err());
        view["status"] = match &*self.started.borrow() {
            None => json!("starting"),
            Some(Err(error)) => json!(error.status),
            Some(Ok(_)) if reason.is_some() => json!("dead"),
            Some(Ok(_)) => json!(ServerStatus::Ready),
        };
        view["reason"] = json!(reason);
        view["notice"] = json!(*self.notice.borrow());
        view["counts"] = List::ALL.iter().map(|l| self.list(*l).len()).collect();
        view
    }

    /// Takes over a start, and keeps the lists current.
    async fn keep(&self, app: &App, entry: Result<Connection, StartError>) {
        let connection = match entry {
            Ok(connection) => Arc::new(connection),
            Err(error) => {
                self.started.replace(Some(Err(error)));
                self.lists.take();
                return app.touch_catalog();
            }
        };
        let host = Arc::downgrade(&self.attendant);
        connection.client().set_host(host);
        self.note_facts(&connection);
        // The start has just listed the tools.
        let mut lists = vec![Arc::default(); List::ALL.len()];
        lists[0] = connection.tools();
        self.lists.replace(lists);
        let running = RunningServer::held(Arc::clone(&connection));
        self.running.get_or_init(|| Rc::new(running));
        self.started.replace(Some(Ok(Arc::clone(&connection))));
        app.touch_catalog();
        let mut wanted = &List::ALL[1..];
        loop {
            self.relist(&connection, wanted).await;
            app.touch_catalog();
            tokio::time::sleep(RELISTING_PAUSE).await;
            self.attendant.lists_changed.notified().await;
            wanted = List::ALL;
        }
    }

    async fn relist(&self, connection: &Connection, wanted: &[List]) {
        let mut notice = None;
        for (index, list) in List::ALL.iter().enumerate() {
            let is_offered = connection.declares(list.capability());
            if !wanted.contains(list) || !is_offered || self.ready().is_err() {
                continue;
            }
            let listing = connection.list(*list).await;
            if !listing.complete {
                notice = Some(format!("`{}` failed or broke off.", list.method()));
            }
            self.lists.borrow_mut()[index] = match list {
                List::Tools => connection.tools(),
                _ => listing.items.into(),
            };
        }
        self.tell(notice);
    }

    fn note_facts(&self, connection: &Connection) {
        let greeting = connection.greeting();
        let info = |key| greeting.server_info.as_ref()?.str_at(key);
        let software = Vec::from_iter(["name", "version"].into_iter().filter_map(info));
        let declared = greeting.capabilities.as_object().into_iter().flatten();
        let offers = declared.take(20).map(|(name, _)| self.shown(name.clone()));
        let mut facts = self.facts.borrow_mut();
        facts["revision"] = json!(connection.revision());
        facts["transport"] = json!(connection.client().transport());
        facts["software"] = self.shown(software.join(" ")).into();
        facts["offers"] = offers.collect();
        facts["capabilities"] = self.shown(format!("{:#}", greeting.capabilities)).into();
    }

    pub(crate) async fn close(&self) {
        self.ended.cancel();
        self.attendant.dismiss_questions();
        if let Some(connection) = self.connection() {
            connection.link().stop().await;
        }
    }
}
