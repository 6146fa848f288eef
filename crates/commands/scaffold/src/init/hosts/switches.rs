//! Which servers a host has switched off outside their own entries, often in another file.

use std::path::Path;

use mcp_parity_model::Json;

use super::HostFile;
use super::variables::{Dialect, Variables};

/// The names in a host's allow and deny lists, in lower case: Gemini CLI ignores case.
#[derive(Default)]
pub(super) struct Switches {
    off: Vec<String>,
    /// A server has to be in each of these lists.
    allowed: Vec<Vec<String>>,
}

impl Switches {
    /// Reads `document`, and the host's settings for the project and for the user.
    pub(super) fn read(
        document: &Json,
        home: Option<&Path>,
        variables: &mut Variables<'_>,
    ) -> Self {
        let project = variables.workspace;
        let (in_project, in_home): (&[&str], &[&str]) = match variables.dialect {
            Dialect::Shell => (
                &[".claude/settings.json", ".claude/settings.local.json"],
                &[".claude/settings.json", ".claude.json"],
            ),
            Dialect::Gemini => (&[".gemini/settings.json"], &[".gemini/settings.json"]),
            _ => (&[], &[]),
        };
        let is_gemini = variables.dialect == Dialect::Gemini;
        let mut load = |folder: Option<&Path>, name: &str| {
            let path = folder
                .map(|folder| folder.join(name))
                .filter(|path| path.is_file())?;
            let file = HostFile::read(&path).inspect_err(|cause| {
                let path = path.display();
                variables.note(format!(
                    "{path} may switch servers off, but was not read: {cause}."
                ));
            });
            Some(file.ok()?.document)
        };
        let mut switches = Self::default();
        switches.add(document, project);
        for (folder, names) in [(Some(project), in_project), (home, in_home)] {
            for settings in names.iter().filter_map(|name| load(folder, name)) {
                switches.add(&settings, project);
            }
        }
        // `gemini mcp disable` writes this file.
        if is_gemini
            && let Some(Json::Object(states)) = load(home, ".gemini/mcp-server-enablement.json")
        {
            let off = states
                .iter()
                .filter(|(_, state)| state.get("enabled") == Some(&Json::Bool(false)));
            switches
                .off
                .extend(off.map(|(name, _)| name.to_lowercase()));
        }
        switches
    }

    fn add(&mut self, settings: &Json, project: &Path) {
        if let Some(gemini) = settings.get("mcp") {
            self.off.extend(names(gemini, "excluded"));
            let allowed = names(gemini, "allowed");
            self.allowed
                .extend((!allowed.is_empty()).then_some(allowed));
        }
        // Claude Code keeps a project's choices under the root of its repository.
        let root = project
            .ancestors()
            .find(|folder| folder.join(".git").exists());
        let projects = [Some(project), root].into_iter().flatten();
        let projects = projects.filter_map(|folder| project_settings(settings, folder));
        for claude in projects.chain([settings]) {
            self.off.extend(names(claude, "disabledMcpServers"));
            self.off.extend(names(claude, "disabledMcpjsonServers"));
        }
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        !self.off.contains(&name) && self.allowed.iter().all(|list| list.contains(&name))
    }
}

/// What `~/.claude.json` holds for the project in `folder`.
pub(super) fn project_settings<'a>(document: &'a Json, folder: &Path) -> Option<&'a Json> {
    let mut projects = document.get("projects")?.as_object()?.iter();
    projects.find_map(|(path, settings)| (Path::new(path) == folder).then_some(settings))
}

fn names(settings: &Json, key: &str) -> Vec<String> {
    let names = settings.items_at(key).iter().filter_map(Json::as_str);
    names.map(str::to_lowercase).collect()
}
