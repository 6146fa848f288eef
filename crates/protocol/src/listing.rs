use std::collections::HashSet;
use std::time::Duration;

use mcp_parity_model::{Ending, Json};

use crate::{Client, Completed, Request};

/// One of the protocol's paged lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum List {
    Tools,
    Resources,
    Templates,
    Prompts,
}

impl List {
    pub const ALL: &[Self] = &[Self::Tools, Self::Resources, Self::Templates, Self::Prompts];

    pub fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
            Self::Prompts => "prompts/list",
        }
    }

    /// The server capability that offers it.
    pub fn capability(self) -> &'static str {
        match self {
            Self::Templates => "resources",
            other => other.member(),
        }
    }

    /// The member that identifies an item.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tools | Self::Prompts => "name",
            Self::Resources => "uri",
            Self::Templates => "uriTemplate",
        }
    }

    fn member(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
            Self::Prompts => "prompts",
        }
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Listing {
    pub items: Vec<Json>,
    /// Whether a page said that it was the last.
    pub complete: bool,
    /// How many items the first page had, if more followed.
    pub page_size: Option<usize>,
    pub last_page: Completed,
}

impl Client {
    /// Follows `nextCursor` until it ends, repeats or meets a limit. `timeout` is for each page.
    pub async fn list(&self, list: List, timeout: Duration) -> Listing {
        self.list_from(list, Request::new(list.method(), None, timeout))
            .await
    }

    /// The same, with each page asked for as `request` asks for the first.
    pub async fn list_from(&self, list: List, mut request: Request) -> Listing {
        let (mut time, mut page_size) = (Duration::ZERO, None);
        let (mut items, mut cursors, mut bytes) = (Vec::new(), HashSet::new(), 0);
        loop {
            let last_page = self.request(&request).await;
            if let Ending::Reply(frame) = &last_page.exchange.ending {
                bytes += frame.bytes.len();
            }
            let page = last_page.exchange.result();
            items.extend(
                page.iter()
                    .flat_map(|page| page.items_at(list.member()))
                    .cloned(),
            );
            // An empty string is a cursor like any other.
            let cursor = page.and_then(|page| page.str_at("nextCursor"));
            time += last_page.exchange.duration;
            let exhausted = self
                .limits()
                .end_of_list(cursors.len() + 1, bytes, time)
                .is_some();
            match cursor {
                Some(cursor) if !exhausted && cursors.insert(cursor.to_owned()) => {
                    page_size.get_or_insert(items.len());
                    let given = request.params.as_ref().and_then(Json::as_object);
                    let mut params = given.cloned().unwrap_or_default();
                    params.insert("cursor".to_owned(), cursor.into());
                    request.params = Some(Json::Object(params));
                }
                _ => {
                    let complete = page.is_some() && cursor.is_none();
                    return Listing {
                        page_size: page_size.filter(|first| *first < items.len()),
                        items,
                        complete,
                        last_page,
                    };
                }
            }
        }
    }
}
