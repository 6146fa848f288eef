//! The Markdown pages: their links lead somewhere, and their examples are taken.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Project;

struct Page {
    path: PathBuf,
    /// Without its blocks of code.
    prose: String,
    /// Each with its language.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let parts = Vec::from_iter(text.split("\n```"));
        let blocks = parts.iter().skip(1).step_by(2);
        let blocks = blocks.filter_map(|block| block.split_once('\n'));
        Self {
            path: path.to_owned(),
            prose: parts.iter().step_by(2).copied().collect(),
            blocks: Vec::from_iter(blocks.map(|(kind, code)| (kind.into(), code.into()))),
        }
    }

    /// The targets within the repository.
    fn links(&self) -> impl Iterator<Item = &str> {
        let targets = self.prose.split("](").skip(1);
        let targets = targets.filter_map(|rest| Some(rest.split_once(')')?.0));
        targets.filter(|target| !target.contains("://"))
    }

    /// As GitHub makes them from the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        headings.map(|line| {
            let words = line.trim_start_matches(['#', ' ']).to_lowercase();
            let mut anchor = words.replace(' ', "-");
            anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
            anchor
        })
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let wanted = self.blocks.iter().filter(move |(kind, _)| kind == language);
        wanted.map(|(_, code)| code.as_str())
    }
}

fn root() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    root.canonicalize().unwrap()
}

/// All that git does not ignore, but for the template of a generated page.
fn pages() -> Vec<Page> {
    let files = ignore::WalkBuilder::new(root()).require_git(false).build();
    let paths = files.map(|file| file.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let paths = paths.filter(|path| !path.ends_with("docs_template.md"));
    let pages = Vec::from_iter(paths.map(|path| Page::read(&path)));
    assert!(pages.len() > 30, "only {} pages were found", pages.len());
    pages
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                _ => page.path.with_file_name(file),
            };
            let has_anchor = || Page::read(&target).anchors().any(|one| one == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page_and_the_page_of_commands_every_command() {
    let readme = Page::read(&root().join("README.md"));
    for page in pages() {
        let name = page.path.strip_prefix(root()).unwrap();
        let is_listed = readme.links().any(|link| name == Path::new(link));
        assert!(is_listed || !name.starts_with("docs"), "{}", name.display());
    }

    let commands = Page::read(&root().join("docs/commands.md")).prose;
    let help = Project::empty().parity("--help").stdout;
    let (list, _) = help.split_once("Options:").unwrap();
    let lines = list.lines();
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        assert!(commands.contains(&format!("`parity {name}")), "{name}");
    }
}

#[test]
fn every_example_of_a_config_or_a_spec_loads() {
    let mut project = Project::empty();
    for folder in ["project", "python", "server"] {
        fs::create_dir(project.path(folder)).unwrap();
    }
    let mut loaded = 0;
    for page in pages() {
        for code in page.blocks("yaml") {
            let has = |key: &&str| code.lines().any(|line| line.starts_with(key));
            let of_config = ["implementations:", "accept:", "compare:", "limits:"];
            let command = if has(&"cases:") {
                "list-tools example.yaml"
            } else if of_config.iter().any(has) {
                "list-implementations --config example.yaml"
            } else {
                continue;
            };
            project = project.file("example.yaml", code);
            project.parity(command).exits(0);
            loaded += 1;
        }
    }
    assert!(loaded > 20, "only {loaded} examples were found");
}
