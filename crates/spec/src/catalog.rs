use std::path::Path;
use std::time::Duration;

use crate::{Implementation, Mistakes, read};

/// A list of servers, to be validated and shown as a site.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Catalog {
    pub title: Option<String>,
    pub description: Option<String>,
    /// Where the site will be published.
    pub base_url: Option<String>,
    pub timeout: Option<Duration>,
    /// Those that are enabled; at least one.
    pub servers: Vec<CatalogEntry>,
}

impl Catalog {
    pub fn load(path: &Path) -> Result<Self, Mistakes> {
        read::catalog_file(path)
    }
}

/// A server, and what a catalog says of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CatalogEntry {
    pub implementation: Implementation,
    pub description: Option<String>,
    pub category: Option<String>,
    pub tags: Vec<String>,
    pub homepage: Option<String>,
}

/// Reads an address that a page may link to.
pub(crate) fn parse_link(text: &str) -> Result<String, String> {
    let rest = ["https://", "http://"].map(|scheme| text.strip_prefix(scheme));
    let rest = rest.into_iter().flatten().next().unwrap_or_default();
    match rest.split(['/', '?', '#']).next().unwrap_or_default() {
        "" => Err("this is not a link: begin with https:// or http://, and a host".to_owned()),
        host if host.contains('@') => Err("a link must hold no user name or password".to_owned()),
        _ if text.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            Err("a link must hold no spaces; write %20".to_owned())
        }
        _ => Ok(text.to_owned()),
    }
}

/// Reads the address of a site's folder, and ends it with a slash.
pub fn parse_base_url(text: &str) -> Result<String, String> {
    match parse_link(text)? {
        link if link.contains(['?', '#']) => Err("a site's address has no `?` or `#`".to_owned()),
        link => Ok(format!("{}/", link.trim_end_matches('/'))),
    }
}
