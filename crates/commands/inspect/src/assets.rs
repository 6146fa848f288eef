//! The page's files, at the paths that they have under `crates/`, so that their imports hold.

use mcp_parity_report::SHARED_WEB_FILES;

use crate::http::{Body, HTML};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../web/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "answers.js",
    "api.js",
    "arguments.js",
    "browser.js",
    "cards.js",
    "connections.js",
    "dashboards.js",
    "exact.js",
    "form.js",
    "history.js",
    "log.js",
    "main.js",
    "playground.js",
    "questions.js",
    "runs.js",
    "save.js",
    "schema.js",
    "shell.css",
    "views.css",
    "widgets.js",
];

pub(crate) fn find(path: &str) -> Option<Body> {
    let (files, name) = match path.rsplit_once('/')? {
        ("", "") => return Some(Body::new(HTML, include_str!("../web/page.html"))),
        ("/commands/inspect/web", name) => (FILES, name),
        ("/report/web", name) => (SHARED_WEB_FILES, name),
        _ => return None,
    };
    let (_, text) = files.iter().find(|(known, _)| *known == name)?;
    let media_type = match name.ends_with(".css") {
        true => "text/css; charset=utf-8",
        false => "text/javascript; charset=utf-8",
    };
    Some(Body::new(media_type, *text))
}
