//! Puts a site's files on disk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mcp_parity_files::{Draft, Visibility};
use mcp_parity_report::{write_html, write_json};
use mcp_parity_spec::{Catalog, check_id};
use serde::Deserialize;

use crate::catalog::Site;
use crate::catalog::pages::{self, SitePages};
use crate::catalog::site::{KIND, VERSION};

const INDEX: &str = "catalog.json";
const SERVER_FILES: [&str; 4] = ["index.html", "report.html", "report.json", "badge.svg"];

/// What is needed of the site that a folder already holds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EarlierSite {
    kind: String,
    format_version: u32,
    servers: Vec<EarlierServer>,
}

#[derive(Deserialize)]
struct EarlierServer {
    id: String,
}

impl EarlierSite {
    fn read(folder: &Path) -> Option<Self> {
        let earlier: Self = serde_json::from_slice(&fs::read(folder.join(INDEX)).ok()?).ok()?;
        (earlier.kind == KIND).then_some(earlier)
    }
}

/// What the site of `catalog` might spoil there. Nothing, if the folder is missing, has only hidden
/// files, or holds an earlier site and no file in the way of a newly listed server.
pub fn obstacle_in(folder: &Path, catalog: &Catalog) -> io::Result<Option<String>> {
    let mut files = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        files => files.map_err(at(folder))?.flatten(),
    };
    let is_hidden = |file: fs::DirEntry| file.file_name().as_encoded_bytes().starts_with(b".");
    let Some(site) = EarlierSite::read(folder) else {
        return Ok((!files.all(is_hidden)).then(|| "files that are not a catalog's".to_owned()));
    };
    if site.format_version > VERSION {
        return Ok(Some("the site of a newer parity".to_owned()));
    }
    let ids = catalog.servers.iter().map(|one| &one.implementation.id);
    let new = ids.filter(|id| site.servers.iter().all(|old| old.id != **id));
    let mut paths = new.flat_map(|id| server_files(Path::new(""), id));
    let taken = paths.find(|path| folder.join(path).symlink_metadata().is_ok());
    Ok(taken.map(|path| format!("{}, which is not part of its site", path.display())))
}

/// The file that lists the site's servers.
pub fn index_of(folder: &Path) -> PathBuf {
    folder.join(INDEX)
}

fn server_files(folder: &Path, id: &str) -> [PathBuf; 4] {
    SERVER_FILES.map(|name| folder.join("servers").join(id).join(name))
}

impl Site {
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    /// Writes the site, and removes the pages of servers that an earlier one had and this has not.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let pages = SitePages::new(self)?;
        self.remove_unlisted(folder)?;
        // First, so that the folder is known as a site even if the rest is cut short.
        write(&folder.join(INDEX), |out| self.write_json(out))?;
        write_text(&folder.join("catalog.css"), &pages::style())?;
        write_text(&folder.join("catalog.js"), pages::SCRIPT)?;
        for server in &self.servers {
            let [page, html, json, badge] = server_files(folder, &server.id);
            write(&json, |out| write_json(&server.report, out))?;
            write(&html, |out| write_html(&server.report, out))?;
            write_text(&badge, &server.standing.badge().svg())?;
            write_text(&page, &pages.render("server.html", Some(server))?)?;
        }
        let mut rest = ["index.html", "sitemap.xml", "llms.txt"].into_iter();
        rest.try_for_each(|name| write_text(&folder.join(name), &pages.render(name, None)?))
    }

    /// A badge that nobody renews must not go on saying "passed".
    fn remove_unlisted(&self, folder: &Path) -> io::Result<()> {
        let earlier = EarlierSite::read(folder).map(|site| site.servers);
        for EarlierServer { id } in earlier.into_iter().flatten() {
            if check_id(&id).is_err() || self.servers.iter().any(|server| server.id == id) {
                continue;
            }
            for path in server_files(folder, &id) {
                if path.exists() {
                    fs::remove_file(&path).map_err(at(&path))?;
                }
            }
            // It stays if the user has put something in it.
            fs::remove_dir(folder.join("servers").join(id)).ok();
        }
        Ok(())
    }
}

fn write_text(path: &Path, text: &str) -> io::Result<()> {
    write(path, |out| out.write_all(text.as_bytes()))
}

fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let draft = Draft::new(path, Visibility::Usual, contents);
    draft.and_then(Draft::replace).map_err(at(path))
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |cause| {
        io::Error::new(
            cause.kind(),
            format!("cannot write {}: {cause}", path.display()),
        )
    }
}
