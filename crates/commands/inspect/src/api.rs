//! What the page may ask for. Each action takes one JSON object, and none takes a command line.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::from_slice;

use crate::app::App;
use crate::http::{ApiError, Body, not_found};
use crate::{call, catalog, dashboards, history, remote, runs, save_case, seat, specs};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct One {
    id: String,
}

pub(crate) async fn act(app: &Rc<App>, action: &str, body: &[u8]) -> Result<Body, ApiError> {
    let id = || from_slice::<One>(body).map(|one| one.id);
    match action {
        "watch" => app.watch(from_slice(body)?),
        "servers/add" => Body::json(remote::add(app, from_slice(body)?)?),
        "servers/secret" => Body::json(remote::change_secret(app, from_slice(body)?)?),
        "servers/login" => Body::json(remote::log_in(app, &id()?).await?),
        "servers/remove" => Body::json(seat::remove(app, &id()?).await?),
        "servers/restart" => Body::json(seat::restart(app, from_slice(body)?)?),
        "servers/stderr" => Body::json(app.redacted(app.seat(&id()?)?.stderr())),
        "catalog" => Body::json(catalog::items(app)),
        "catalog/reload" => {
            catalog::reload(app);
            Body::json(())
        }
        "catalog/item" => Body::json(catalog::item(app, from_slice(body)?)?),
        "check" => Body::json(catalog::check(from_slice(body)?)),
        "uri" => Body::json(catalog::uri(from_slice(body)?)?),
        "call" => Body::json(call::make(app, from_slice(body)?).await?),
        "call/result" => Body::json(app.calls.result(&id()?).await?),
        "call/cancel" => {
            app.calls.cancel(&id()?);
            Body::json(())
        }
        "questions" => Body::json(app.redacted(app.desk.questions())),
        "questions/answer" => Body::json(app.desk.answer(from_slice(body)?)?),
        "specs" => Body::json(specs::spec_files(app)),
        "specs/add" => Body::json(save_case::save(app, from_slice(body)?)?),
        "dashboards" => Body::json(dashboards::load(app)?),
        "dashboards/save" => Body::json(dashboards::save(app, from_slice(body)?)?),
        "run" => Body::json(runs::start(app, from_slice(body)?)?),
        "run/stop" => {
            app.runs.stop();
            Body::json(())
        }
        "reports" => Body::json(app.reports.list(&app.guard).await?),
        "reports/delete" => Body::json(app.reports.delete(&id()?)?),
        "history" => Body::json(history::list(app)?),
        "history/delete" => Body::json(history::delete(app, from_slice(body)?)?),
        "history/drift" => Body::json(history::drift(app, from_slice(body)?)?),
        _ => Err(not_found()),
    }
}

/// Only a path that the inspector itself has made into a link gets here.
pub(crate) async fn file(app: &App, path: &str) -> Result<Body, ApiError> {
    match Vec::from_iter(path.split('/'))[..] {
        ["calls", call, server] => app.calls.whole_answer(call, server),
        ["history", id, name] => history::file(app, id.parse()?, name),
        ["reports", id, name] => app.reports.file(id, name),
        _ => Err(not_found()),
    }
}
