//! What a server lists.

use std::collections::HashSet;
use std::time::Instant;

use mcp_parity_model::mcp::METHOD_NOT_FOUND;
use mcp_parity_model::{Json, Limits, Outcome, ServerRecord};

use crate::driver::{Driver, request};
use crate::suite::TestKind;

#[derive(Debug, Default)]
pub(crate) struct ServerLists([Vec<Json>; 3]);

impl ServerLists {
    /// Asks for all three lists, declared or not. The error may hold secrets.
    pub(crate) async fn fetch(
        driver: &mut Driver<'_>,
        server: &ServerRecord,
    ) -> Option<Result<Self, String>> {
        let mut catalog = Self::default();
        for kind in TestKind::ALL {
            let capabilities = server.capabilities.as_ref();
            let declared = capabilities.is_some_and(|all| all.get(kind.plural()).is_some());
            match list(driver, kind, declared).await? {
                Ok(items) => catalog.0[kind as usize] = items,
                Err(why) => return Some(Err(format!("{}/list: {why}", kind.plural()))),
            }
        }
        Some(Ok(catalog))
    }

    pub(crate) fn items(&self, kind: TestKind) -> &[Json] {
        &self.0[kind as usize]
    }

    pub(crate) fn names(&self, kind: TestKind) -> Vec<&str> {
        let items = self.items(kind).iter();
        items
            .filter_map(|item| item.str_at(kind.identifier()))
            .collect()
    }

    pub(crate) fn output_schema(&self, tool: &str) -> Option<&Json> {
        let mut tools = self.items(TestKind::Tool).iter();
        tools
            .find(|listed| listed.str_at("name") == Some(tool))?
            .get("outputSchema")
    }

    pub(crate) fn summary(&self) -> String {
        let count = |kind: TestKind| format!("{} {}", self.items(kind).len(), kind.plural());
        format!("Found {}", TestKind::ALL.map(count).join(", "))
    }
}

async fn list(
    driver: &mut Driver<'_>,
    kind: TestKind,
    declared: bool,
) -> Option<Result<Vec<Json>, String>> {
    let method = format!("{}/list", kind.plural());
    let began = Instant::now();
    let (mut items, mut cursors, mut params, mut bytes) = (Vec::new(), HashSet::new(), None, 0);
    loop {
        let played = driver.ask(&method, request(&method, params)).await?;
        let refusal = played
            .noted
            .as_ref()
            .filter(|answer| answer.outcome == Outcome::RpcError);
        let code = refusal.and_then(|answer| answer.error.as_ref()?.get("code")?.as_i64());
        let page = match played.answer() {
            Ok(page) => page,
            // mcp-jest never asks for a later page, so nothing there can fail a suite.
            Err(_) if !cursors.is_empty() => break,
            Err(_) if refusal.is_some() && (!declared || code == Some(METHOD_NOT_FOUND)) => break,
            Err(why) if why.contains("Method not found") => break,
            Err(why) => return Some(Err(why)),
        };
        match items_of(kind, page) {
            Ok(found) => items.extend_from_slice(found),
            Err(_) if !cursors.is_empty() => break,
            Err(why) => return Some(Err(why)),
        }
        bytes += page.to_string().len();
        let has_room = Limits::DEFAULT
            .end_of_list(cursors.len() + 1, bytes, began.elapsed())
            .is_none();
        match page.str_at("nextCursor") {
            Some(cursor) if has_room && cursors.insert(cursor.to_owned()) => {
                params = Some(Json::object([("cursor", cursor.into())]));
            }
            _ => break,
        }
    }
    Some(Ok(items))
}

/// Refuses what mcp-jest's SDK refuses.
fn items_of(kind: TestKind, page: &Json) -> Result<&[Json], String> {
    let member = kind.plural();
    let items = page.get(member).and_then(Json::as_array);
    let items = items.ok_or_else(|| format!("`{member}` is no array"))?;
    for (index, item) in items.iter().enumerate() {
        let mut keys = ["name", kind.identifier()].into_iter();
        if let Some(key) = keys.find(|key| item.str_at(key).is_none()) {
            return Err(format!("{member}[{index}] has no `{key}`"));
        }
        let input = item
            .get("inputSchema")
            .and_then(|schema| schema.str_at("type"));
        if kind == TestKind::Tool && input != Some("object") {
            return Err(format!(
                "{member}[{index}] has no `inputSchema` of type object"
            ));
        }
    }
    Ok(items)
}
