//! Hooks.

use super::Reader;
use super::fields::Fields;
use crate::yaml::{MapEntry, YamlNode};
use crate::{Action, FileContent, Hook, Template, schema};

impl Reader<'_> {
    pub(super) fn hook(&mut self, node: &YamlNode) -> Option<Hook> {
        let fields = self.fields(node, "a hook", &schema::HOOK)?;
        let timeout = self.optional(&fields, "timeout", Self::duration);
        let action = match self.one_of(&fields, &schema::ACTIONS) {
            Some(entry) if entry.key == "call" => self.call(&fields, &entry.node),
            Some(entry) => {
                self.forbid(
                    &fields,
                    &schema::CALL_OPTIONS,
                    &entry.key,
                    "it belongs to `call`",
                );
                self.local_action(entry)
            }
            None if fields.has_misspelled(&schema::ACTIONS) => None,
            None => {
                let help = format!("add one of `{}`", schema::ACTIONS.join("`, `"));
                self.fail(node, "the hook has no action", help)
            }
        };
        Some(Hook {
            action: action?,
            position: Some(self.position(node)),
            timeout,
        })
    }

    fn call(&mut self, fields: &Fields, tool: &YamlNode) -> Option<Action> {
        let (tool, input) = (self.word_template(tool), self.input(fields));
        let capture = self.captures(fields);
        Some(Action::Call {
            tool: tool?,
            input: input?,
            capture,
        })
    }

    /// An action that does not involve the server.
    pub(super) fn local_action(&mut self, entry: &MapEntry) -> Option<Action> {
        let node = &entry.node;
        match &*entry.key {
            "write" => self.write(node),
            "mkdir" => self.inner_path(node).map(|path| Action::Mkdir { path }),
            "copy" => self.copy(node),
            "symlink" => self.symlink(node),
            "remove" => self.inner_path(node).map(|path| Action::Remove { path }),
            _ => self.command_line(node).map(Action::Run),
        }
    }

    fn write(&mut self, node: &YamlNode) -> Option<Action> {
        let fields = self.fields(node, "`write`", &schema::WRITE)?;
        let path = self.required(&fields, "path", Self::inner_path);
        let mode = self.optional(&fields, "mode", Self::mode);
        let content = match self.one_of(&fields, &["text", "base64"]) {
            Some(entry) if entry.key == "base64" => {
                self.base64(&entry.node).map(FileContent::Bytes)
            }
            Some(entry) => self.template(&entry.node).map(FileContent::Text),
            None => Some(FileContent::Text(Template::default())),
        };
        Some(Action::Write {
            path: path?,
            content: content?,
            mode,
        })
    }

    /// Without `to`, a folder's contents land in `dir`, and a file keeps its name there.
    fn copy(&mut self, node: &YamlNode) -> Option<Action> {
        let (from, to) = if node.is_map() {
            let fields = self.fields(node, "`copy`", &schema::COPY)?;
            let from = self.required(&fields, "from", Self::existing_path);
            (from, self.optional(&fields, "to", Self::inner_path))
        } else {
            (self.existing_path(node), None)
        };
        let from = from?;
        let to = to.unwrap_or_else(|| {
            let name = from.file_name().filter(|_| !from.is_dir());
            Template::literal(&name.map_or(".".into(), |name| name.to_string_lossy()))
        });
        Some(Action::Copy { from, to })
    }

    fn symlink(&mut self, node: &YamlNode) -> Option<Action> {
        let fields = self.fields(node, "`symlink`", &schema::SYMLINK)?;
        let path = self.required(&fields, "path", Self::inner_path);
        let target = self.required(&fields, "target", Self::word_template);
        Some(Action::Symlink {
            path: path?,
            target: target?,
        })
    }
}
