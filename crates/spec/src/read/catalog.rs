//! A catalog of servers.

use std::path::Path;

use super::Reader;
use super::config::implementation_names;
use crate::catalog::parse_link;
use crate::yaml::{self, MapEntry, Source, YamlNode};
use crate::{Catalog, CatalogEntry, Mistakes, check_id, parse_base_url, schema};
use mcp_parity_model::Limits;

const CATALOG_KEYS: &[&str] = &[
    "version",
    "title",
    "description",
    "baseUrl",
    "timeout",
    "servers",
];
const LISTING_KEYS: &[&str] = &["description", "category", "tags", "homepage"];

pub(crate) fn catalog_file(path: &Path) -> Result<Catalog, Mistakes> {
    let source = Source::read(path)?;
    let (documents, mistakes) = yaml::parse(&source, &Limits::DEFAULT);
    let mut reader = Reader::new(&source, path, mistakes);
    let document = reader.sole_document(&documents, "catalog", "add `servers`");
    let catalog = document.and_then(|node| reader.catalog(node));
    Mistakes(reader.mistakes).or(catalog.unwrap_or_default())
}

impl Reader<'_> {
    fn catalog(&mut self, node: &YamlNode) -> Option<Catalog> {
        let fields = self.top_fields(node, "the catalog", CATALOG_KEYS)?;
        let servers = self.with_names(&implementation_names(), |reader| {
            reader.required(&fields, "servers", Self::listings)
        });
        Some(Catalog {
            title: self.optional(&fields, "title", Self::word),
            description: self.optional(&fields, "description", Self::word),
            base_url: self.optional(&fields, "baseUrl", |reader, node| {
                let text = reader.text(node)?;
                reader.accept_or_report(node, parse_base_url(text))
            }),
            timeout: self.optional(&fields, "timeout", Self::duration),
            servers: servers.unwrap_or_default(),
        })
    }

    fn listings(&mut self, node: &YamlNode) -> Option<Vec<CatalogEntry>> {
        let mut listings: Vec<_> = self.each_entry(node, Self::listing)?;
        listings.retain(|listing| listing.implementation.enabled);
        if listings.is_empty() {
            let help = "add one, as in `memory: { command: node server.js }`";
            return self.fail(node, "the catalog enables no server", help);
        }
        Some(listings)
    }

    fn listing(&mut self, entry: &MapEntry) -> Option<CatalogEntry> {
        self.accept_or_report(&entry.key_node(), check_id(&entry.key));
        let keys = [LISTING_KEYS, &schema::IMPLEMENTATION].concat();
        let fields = self.fields(&entry.node, "a server", &keys)?;
        let help = "a catalog runs no specs; remove it";
        self.forbid(&fields, &["expectedCategories"], "servers", help);
        Some(CatalogEntry {
            implementation: self.implementation_with(entry, &fields, &[]),
            description: self.optional(&fields, "description", Self::word),
            category: self.optional(&fields, "category", Self::word),
            tags: self.list(&fields, "tags", Self::word),
            homepage: self.optional(&fields, "homepage", |reader, node| {
                let text = reader.text(node)?;
                reader.accept_or_report(node, parse_link(text))
            }),
        })
    }
}
