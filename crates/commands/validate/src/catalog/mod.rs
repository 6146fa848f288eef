//! Builds a static site from a catalog and a validation report for each of its servers.
//!
//! Nothing here talks to a server. The pages are the templates in `web/`, and what they show is
//! the site's `catalog.json`.

mod folder;
mod pages;
mod site;
mod standing;

pub use folder::{index_of, obstacle_in};
pub use site::{ListedServer, Site};
pub use standing::Grade;
