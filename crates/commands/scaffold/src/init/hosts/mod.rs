//! Reads the servers that an MCP host's config lists. It runs nothing that the file names.

mod entry;
mod switches;
#[cfg(test)]
mod tests;
mod variables;

use std::path::{Path, PathBuf};

use mcp_parity_files::read_text;
use mcp_parity_model::{Json, Object};
use mcp_parity_spec::{Implementation, parse_jsonc};

use switches::{Switches, project_settings};
use variables::{Dialect, Variables};

const SERVER_KEYS: [&str; 4] = ["mcpServers", "servers", "mcp_servers", "context_servers"];

/// A host's config, or an `mcp-jest.json`.
pub struct HostFile {
    path: PathBuf,
    document: Json,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HostServers {
    /// With their secrets still in.
    pub servers: Vec<Implementation>,
    /// What was left out, or is now the user's to supply: a sentence each.
    pub notes: Vec<String>,
}

impl HostFile {
    /// No error quotes the file, which may hold secrets.
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = read_text(path).map_err(|error| error.to_string())?;
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        Self::parse(path, &text)
    }

    fn parse(path: PathBuf, text: &str) -> Result<Self, String> {
        let document = match path.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("toml") => {
                toml::from_str::<serde_json::Value>(text)
                    .map_err(|error| {
                        let before = text
                            .get(..error.span().unwrap_or_default().start)
                            .unwrap_or_default();
                        format!("{} at line {}", error.message(), before.split('\n').count())
                    })?
                    .into()
            }
            _ => parse_jsonc("the file", text).map_err(|mistake| mistake.message)?,
        };
        Ok(Self { path, document })
    }

    pub fn is_mcp_jest(&self) -> bool {
        let has = |key: &&str| self.document.get(key).is_some();
        ["server", "tests"].iter().any(has)
            && !SERVER_KEYS.iter().chain(&["mcp"]).any(has)
            && name_of(&self.path) != ".mcp.json"
    }

    /// `here` is the current folder. With `names`, only the servers of those names or ids.
    pub fn servers(&self, here: &Path, names: &[String]) -> Result<HostServers, String> {
        self.servers_at(here, std::env::home_dir().as_deref(), names)
    }

    fn servers_at(
        &self,
        here: &Path,
        home: Option<&Path>,
        names: &[String],
    ) -> Result<HostServers, String> {
        let listed = self.listed(here);
        let is_named = |name: &String, wanted: &String| wanted == name || *wanted == id_for(name);
        let known = || Vec::from_iter(listed.keys().map(String::as_str)).join(", ");
        if listed.is_empty() {
            return Err(format!(
                "it lists no server at the top, or under mcp, {}",
                SERVER_KEYS.join(", ")
            ));
        }
        if let Some(unknown) = names
            .iter()
            .find(|one| !listed.keys().any(|name| is_named(name, one)))
        {
            return Err(format!(
                "it has no server `{unknown}`; choose from {}",
                known()
            ));
        }
        let mut variables = Variables {
            dialect: self.dialect(),
            workspace: self
                .workspace()
                .filter(|folder| Some(*folder) != home)
                .unwrap_or(here),
            cwd: PathBuf::new(),
            notes: Vec::new(),
        };
        let switches = Switches::read(&self.document, home, &mut variables);
        let mut servers: Vec<Implementation> = Vec::new();
        for (name, entry) in &listed {
            if !names.is_empty() && !names.iter().any(|wanted| is_named(name, wanted)) {
                continue;
            }
            let mut id = id_for(name);
            while servers.iter().any(|earlier| earlier.id == id) {
                id += "-2";
            }
            match entry::read(&id, entry, &mut variables) {
                Ok(mut server) => {
                    server.enabled = !names.is_empty() || (server.enabled && switches.is_on(name));
                    servers.push(server);
                }
                Err(cause) => variables.note(format!("`{name}` was left out: {cause}.")),
            }
        }
        let notes = variables.notes;
        if servers.is_empty() {
            return Err(notes.join(" "));
        }
        if !servers.iter().any(|server| server.enabled) {
            return Err(format!(
                "the host has switched off its servers; name those to start, from {}",
                known()
            ));
        }
        Ok(HostServers { servers, notes })
    }

    /// The servers by name. VS Code's settings and opencode have them inside `mcp`, and
    /// `~/.claude.json` also under each project.
    fn listed(&self, here: &Path) -> Object {
        let top = &self.document;
        let parents = [Some(top), top.get("mcp"), project_settings(top, here)];
        let lists = parents
            .into_iter()
            .flatten()
            .flat_map(|parent| SERVER_KEYS.map(|key| parent.get(key)));
        let lists = lists.flatten().filter_map(Json::as_object);
        let mut listed: Object = lists.flat_map(Object::clone).collect();
        // A plugin's `.mcp.json` and version 1 of opencode have no key for the list.
        if listed.is_empty() {
            listed = top
                .get("mcp")
                .unwrap_or(top)
                .as_object()
                .cloned()
                .unwrap_or_default();
            listed.retain(|_, value| entry::is_server(value));
        }
        listed
    }

    fn dialect(&self) -> Dialect {
        let has = |key| self.document.get(key).is_some();
        let is_in = |folder| self.path.parent().is_some_and(|up| name_of(up) == folder);
        match name_of(&self.path).as_str() {
            _ if has("mcp_servers") || has("context_servers") => Dialect::Literal,
            "claude_desktop_config.json" => Dialect::Literal,
            ".mcp.json" | ".claude.json" => Dialect::Shell,
            _ if is_in(".claude-plugin") => Dialect::Shell,
            "opencode.json" | "opencode.jsonc" => Dialect::Opencode,
            "settings.json" if has("mcpServers") => Dialect::Gemini,
            "settings.json" | "mcp_config.json" => Dialect::Editor,
            _ if has("servers") || is_in(".cursor") => Dialect::Editor,
            _ => Dialect::Unknown,
        }
    }

    /// The project or plugin that the file belongs to, if its place tells.
    fn workspace(&self) -> Option<&Path> {
        let folder = self.path.parent()?;
        match (name_of(folder).as_str(), name_of(&self.path).as_str()) {
            (
                ".cursor" | ".vscode" | ".gemini" | ".codex" | ".zed" | ".opencode"
                | ".claude-plugin",
                _,
            ) => folder.parent(),
            // This is the user's own config, for every project.
            _ if folder.ends_with(".config/opencode") => None,
            (_, ".mcp.json" | "gemini-extension.json" | "opencode.json" | "opencode.jsonc") => {
                Some(folder)
            }
            _ => None,
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn id_for(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    match Vec::from_iter(words.filter(|word| !word.is_empty())).join("-") {
        id if id.is_empty() => "server".to_owned(),
        id => id.to_ascii_lowercase(),
    }
}
