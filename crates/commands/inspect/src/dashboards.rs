//! The dashboards, in a file of the project that a team can commit.

use mcp_parity_model::Json;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::App;
use crate::catalog::ItemKind;
use crate::guard::hex;
use crate::http::ApiError;
use crate::project;

const FILE: &str = "parity.dashboards.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DashboardFile {
    version: u32,
    dashboards: Vec<Dashboard>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Dashboard {
    name: String,
    cards: Vec<Card>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Card {
    title: String,
    kind: ItemKind,
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arguments: Option<Json>,
    /// Absent for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    servers: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    task: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edition {
    /// Stands for the text that the page last read.
    mark: String,
    dashboards: Vec<Dashboard>,
}

fn mark(text: Option<&str>) -> String {
    hex(digest(&SHA256, text.unwrap_or_default().as_bytes()).as_ref())
}

fn parse(text: &str) -> Result<Vec<Dashboard>, ApiError> {
    let damaged = |cause| format!("{FILE} cannot be read: {cause}");
    let any: Json = serde_json::from_str(text).map_err(damaged)?;
    let found = any.get("version").unwrap_or(&Json::Null);
    if *found != VERSION.into() {
        return Err(format!("{FILE} has version {found}; this parity reads {VERSION}.").into());
    }
    Ok(serde_json::from_str::<DashboardFile>(text)
        .map_err(damaged)?
        .dashboards)
}

pub(crate) fn load(app: &App) -> Result<Edition, ApiError> {
    let text = project::read(&app.project.file(FILE)?)?;
    Ok(Edition {
        mark: mark(text.as_deref()),
        dashboards: text.as_deref().map_or(Ok(Vec::new()), parse)?,
    })
}

pub(crate) fn save(app: &App, edition: Edition) -> Result<Value, ApiError> {
    let path = app.project.file(FILE)?;
    let old = project::read(&path)?;
    if mark(old.as_deref()) != edition.mark {
        let advice = "has changed since the page read it, so nothing was saved. Try again.";
        return Err(ApiError::new(409, format!("{FILE} {advice}")));
    }
    let file = DashboardFile {
        version: VERSION,
        dashboards: edition.dashboards,
    };
    let text = serde_json::to_string_pretty(&file)? + "\n";
    app.check_no_secret(&Json::parse(&text)?)?;
    project::write(&path, old.as_deref(), &text)?;
    Ok(json!({ "mark": mark(Some(&text)) }))
}
