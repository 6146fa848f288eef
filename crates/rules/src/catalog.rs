//! The tools, prompts and resources that the server has listed.

use std::cell::OnceCell;
use std::collections::HashMap;

use mcp_parity_model::{Json, Limit, Limits};
use mcp_parity_schema::{Obstacle, SchemaValidator};

use crate::recent::Recent;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WatchedList {
    Tools,
    Prompts,
    Resources,
    Templates,
    Tasks,
}

impl WatchedList {
    pub(crate) fn of(method: &str) -> Option<Self> {
        Some(match method {
            "tools/list" => Self::Tools,
            "prompts/list" => Self::Prompts,
            "resources/list" => Self::Resources,
            "resources/templates/list" => Self::Templates,
            "tasks/list" => Self::Tasks,
            _ => return None,
        })
    }

    /// The member of a page that holds the items, and the member that identifies an item.
    fn members(self) -> (&'static str, &'static str) {
        match self {
            Self::Tools => ("tools", "name"),
            Self::Prompts => ("prompts", "name"),
            Self::Resources => ("resources", "uri"),
            Self::Templates => ("resourceTemplates", "uriTemplate"),
            Self::Tasks => ("tasks", "taskId"),
        }
    }

    pub(crate) fn is_in(self, page: &Json) -> bool {
        page.get(self.members().0)
            .and_then(Json::as_array)
            .is_some()
    }

    /// The items of a page, each with what identifies it.
    pub(crate) fn items(self, page: &Json) -> impl Iterator<Item = (&str, &Json)> {
        let (member, key) = self.members();
        let items = page.items_at(member).iter();
        items.filter_map(move |item| Some((item.str_at(key)?, item)))
    }
}

/// A listed item. A tool's schemas are compiled when a call first needs them.
pub(crate) struct ListedItem {
    pub(crate) definition: Json,
    input: OnceCell<Result<SchemaValidator, Obstacle>>,
    output: OnceCell<Result<SchemaValidator, Obstacle>>,
}

impl ListedItem {
    fn new(definition: Json) -> Self {
        Self {
            definition,
            input: OnceCell::new(),
            output: OnceCell::new(),
        }
    }

    pub(crate) fn input_schema(&self, limits: &Limits) -> &Result<SchemaValidator, Obstacle> {
        self.input
            .get_or_init(|| self.compile("inputSchema", limits))
    }

    pub(crate) fn output_schema(&self, limits: &Limits) -> &Result<SchemaValidator, Obstacle> {
        self.output
            .get_or_init(|| self.compile("outputSchema", limits))
    }

    fn compile(&self, key: &str, limits: &Limits) -> Result<SchemaValidator, Obstacle> {
        SchemaValidator::compile_within(self.definition.get(key).ok_or(Obstacle::Invalid)?, limits)
    }
}

#[derive(Default)]
pub(crate) struct ListState {
    /// Every cursor that the server gave out.
    pub(crate) cursors: Recent<()>,
    entries: HashMap<String, ListedItem>,
    /// The entries of the walk before, kept so that unchanged schemas are not compiled again.
    former: HashMap<String, ListedItem>,
    bytes: usize,
    is_complete: bool,
}

impl ListState {
    pub(crate) fn restart(&mut self) {
        self.former = std::mem::take(&mut self.entries);
        self.bytes = 0;
        self.is_complete = false;
    }

    /// Adds a page whose text was `bytes` long, and gives the names that an earlier page had too.
    pub(crate) fn add<'a>(
        &mut self,
        list: WatchedList,
        page: &'a Json,
        bytes: usize,
        limits: &Limits,
    ) -> Vec<&'a str> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits.get(Limit::ListSize) {
            return Vec::new();
        }
        let names = list.items(page).map(|(name, _)| name);
        let repeated = names
            .filter(|name| self.entries.contains_key(*name))
            .collect();
        for (name, definition) in list.items(page) {
            let former = self.former.remove(name);
            let unchanged = former.filter(|entry| entry.definition == *definition);
            let entry = if self.entries.contains_key(name) {
                // Which of two definitions a call reaches is unknown, so neither counts.
                ListedItem::new(Json::Null)
            } else {
                unchanged.unwrap_or_else(|| ListedItem::new(definition.clone()))
            };
            self.entries.insert(name.to_owned(), entry);
        }
        repeated
    }

    pub(crate) fn complete(&mut self, limits: &Limits) {
        self.is_complete = self.bytes <= limits.get(Limit::ListSize);
    }

    pub(crate) fn get(&self, name: &str) -> Option<&ListedItem> {
        self.entries.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Whether the whole list is known, and has no such item.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        self.is_complete && !self.entries.contains_key(name)
    }
}

#[derive(Default)]
pub(crate) struct KnownLists([ListState; 5]);

impl KnownLists {
    pub(crate) fn listing(&self, list: WatchedList) -> &ListState {
        &self.0[list as usize]
    }

    pub(crate) fn listing_mut(&mut self, list: WatchedList) -> &mut ListState {
        &mut self.0[list as usize]
    }
}
