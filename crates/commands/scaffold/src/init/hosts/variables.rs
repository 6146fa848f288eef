//! A host's variables as templates.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use mcp_parity_model::Json;
use mcp_parity_secrets::is_secret_name;
use mcp_parity_spec::{Template, escape_templates, server_template};
use regex::{Captures, Regex};

use crate::init::private::{looks_secret, secret_variable};
use crate::init::regex;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u:\$(?<bare>[A-Za-z_]\w*)|%(?<dos>[A-Za-z_]\w*)%)",
        r"|\$\{(?<braced>[^{}]*)\}|\{(?<opencode>(?:env|file):[^{}]+)\}",
    ))
});

/// Which spellings a host expands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Claude Desktop, Codex and Zed.
    Literal,
    /// `${V}` and `${V:-default}`: Claude Code.
    Shell,
    /// Those, `$V`, and `%V%` on Windows.
    Gemini,
    /// `${env:V}`, `${input:id}`, `${workspaceFolder}` and the like: Cursor, VS Code, Windsurf.
    Editor,
    /// `{env:V}` and `{file:path}`.
    Opencode,
    /// A file of another name, in which all that has braces is taken for a variable.
    Unknown,
}

pub(super) struct Variables<'a> {
    pub(super) dialect: Dialect,
    /// What `${workspaceFolder}` is. For a plugin, it is the plugin's folder.
    pub(super) workspace: &'a Path,
    /// Where the server that is being read runs.
    pub(super) cwd: PathBuf,
    pub(super) notes: Vec<String>,
}

impl Variables<'_> {
    pub(super) fn template(&mut self, text: &str) -> Result<Template, String> {
        let (mut source, mut end) = (String::new(), 0);
        for found in VARIABLE.captures_iter(text) {
            if let Some(expanded) = self.expand(&found) {
                source += &(literal(&text[end..found.get_match().start()]) + &expanded);
                end = found.get_match().end();
            }
        }
        // The cause would quote the text, which may be a secret.
        server_template(&(source + &literal(&text[end..])))
            .map_err(|_| "its variables cannot be written as a template".to_owned())
    }

    fn expand(&mut self, found: &Captures) -> Option<String> {
        use Dialect::{Editor, Gemini, Opencode, Shell, Unknown};
        if let Some(inside) = found.name("opencode") {
            let applies = matches!(self.dialect, Opencode | Unknown);
            return applies.then(|| self.of_editor(inside.as_str(), &found[0]))?;
        }
        let Some(inside) = found.name("braced").map(|inside| inside.as_str()) else {
            let name = found
                .name("bare")
                .or(found.name("dos").filter(|_| cfg!(windows)))?;
            return (self.dialect == Gemini).then(|| env(name.as_str(), None));
        };
        if matches!(self.dialect, Editor | Unknown)
            && let Some(expanded) = self.of_editor(inside, &found[0])
        {
            return Some(expanded);
        }
        let (name, default) = match inside.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (inside, None),
        };
        if matches!(self.dialect, Shell | Unknown)
            && let Some(expanded) = self.of_plugin(name, &found[0])
        {
            return Some(expanded);
        }
        if !matches!(self.dialect, Shell | Gemini | Unknown) || !is_name(name) {
            return None;
        }
        let is_private =
            |text: &str| !text.is_empty() && (is_secret_name(name) || looks_secret(text));
        if default.is_some_and(is_private) {
            self.note(format!(
                "Set {name}: its default looks like a secret, and was not copied."
            ));
            return Some(env(name, None));
        }
        Some(env(name, default))
    }

    /// The variables that Claude Code gives its plugins, and Gemini CLI its extensions.
    fn of_plugin(&mut self, name: &str, written: &str) -> Option<String> {
        Some(match name {
            "CLAUDE_PLUGIN_ROOT" | "CLAUDE_PROJECT_DIR" | "extensionPath" | "workspacePath" => {
                self.workspace_from_cwd()
            }
            "CLAUDE_PLUGIN_DATA" => "{{ state }}".to_owned(),
            _ => self.ask_for(name.strip_prefix("user_config.")?, written),
        })
    }

    /// Only the host knows the value, so the user has to put it in a variable.
    fn ask_for(&mut self, name: &str, written: &str) -> String {
        let variable = secret_variable(name);
        self.note(format!("Set {variable} to what `{written}` stands for."));
        env(&variable, None)
    }

    fn of_editor(&mut self, inside: &str, written: &str) -> Option<String> {
        Some(match inside.split_once(':').unwrap_or((inside, "")) {
            ("env", name) if !name.is_empty() => env(name, None),
            ("workspaceFolder" | "workspaceRoot", "") => self.workspace_from_cwd(),
            ("workspaceFolderBasename", "") => {
                literal(&self.workspace.file_name()?.to_string_lossy())
            }
            ("userHome", "") => env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, None),
            ("pathSeparator" | "/", "") => "/".to_owned(),
            ("input" | "file" | "config" | "command", what) if !what.is_empty() => {
                self.ask_for(what.rsplit(['/', '\\']).next().unwrap_or(what), written)
            }
            _ => return None,
        })
    }

    /// Relative wherever it can be, so that the config holds on another machine.
    fn workspace_from_cwd(&self) -> String {
        let below = self.cwd.strip_prefix(self.workspace).ok();
        let below = below.filter(|path| path.components().all(|part| part != Component::ParentDir));
        match below.map(|path| path.components().count()) {
            Some(0) => ".".to_owned(),
            Some(depth) => vec![".."; depth].join("/"),
            None => literal(&self.workspace.to_string_lossy()),
        }
    }

    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn literal(text: &str) -> String {
    escape_templates(text.to_owned())
}

pub(super) fn env(name: &str, default: Option<&str>) -> String {
    let lookup = match is_name(name) {
        true => format!("env.{name}"),
        false => format!("env[{}]", Json::from(name)),
    };
    match default {
        Some(default) => format!(
            "{{{{ {lookup} | default({}, true) }}}}",
            Json::from(default)
        ),
        None => format!("{{{{ {lookup} }}}}"),
    }
}
