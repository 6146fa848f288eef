//! Plain values.

use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use mcp_parity_model::Json;

use super::Reader;
use crate::expect::{check_regex, parse_path};
use crate::mistake::suggest;
use crate::yaml::{self, NodeKind, YamlNode, YamlValue};
use crate::{parse_duration, paths};

pub(super) const REGEX_HELP: &str =
    r"put `\` before any of `()[]{}*+?.|^$\` to match it; there is no look-around";
pub(super) const PATH_HELP: &str = "write it as in $.json.items[0].name or $.files['a.txt']";

impl Reader<'_> {
    /// Any scalar, as it was spelled: `1.10` and `no` stay as they are.
    pub(super) fn text<'n>(&mut self, node: &'n YamlNode<'n>) -> Option<&'n str> {
        let text = node.spelling().filter(|_| !node.is_blank());
        let help = match node.is_blank() {
            true => "give a value, or remove the key",
            false => "put the value in quotes",
        };
        text.or_else(|| self.wrong_type(node, "text", help))
    }

    pub(super) fn string(&mut self, node: &YamlNode) -> Option<String> {
        self.text(node).map(str::to_owned)
    }

    /// Text that is not empty.
    pub(super) fn word(&mut self, node: &YamlNode) -> Option<String> {
        match self.text(node)? {
            text if text.trim().is_empty() => self.fail(node, "the text is empty", "fill it in"),
            text => Some(text.to_owned()),
        }
    }

    pub(super) fn choice(
        &mut self,
        node: &YamlNode,
        what: &str,
        choices: &[&'static str],
    ) -> Option<&'static str> {
        self.setting(node, |reader, node| {
            let text = reader.text(node)?;
            let choice = choices.iter().copied().find(|choice| *choice == text);
            let unknown = || format!("unknown {what} `{text}`");
            choice.or_else(|| reader.fail(node, unknown(), suggest(text, choices)))
        })
    }

    pub(super) fn flag(&mut self, node: &YamlNode) -> Option<bool> {
        self.setting(node, |reader, node| match node.kind() {
            Some(NodeKind::Bool(value)) => Some(value),
            _ => reader.wrong_type(node, "true or false", "write `true` or `false`, unquoted"),
        })
    }

    pub(super) fn count(&mut self, node: &YamlNode) -> Option<usize> {
        self.setting(node, |reader, node| {
            let count = node.spelling().and_then(|text| text.parse().ok());
            count
                .or_else(|| reader.wrong_type(node, "a whole number", "write 0 or more, in digits"))
        })
    }

    pub(super) fn duration(&mut self, node: &YamlNode) -> Option<Duration> {
        self.setting(node, |reader, node| {
            let text = reader.text(node)?;
            reader.accept_or_report(node, parse_duration(text))
        })
    }

    /// Permission bits, in octal however they are written.
    pub(super) fn mode(&mut self, node: &YamlNode) -> Option<u32> {
        self.setting(node, |reader, node| {
            let digits = node.spelling().map(|text| text.trim_start_matches("0o"));
            let mode = digits.and_then(|digits| u32::from_str_radix(digits, 8).ok());
            let mode = mode.filter(|mode| *mode <= 0o7777);
            mode.or_else(|| {
                reader.wrong_type(node, "a file mode", "write it in octal, as in \"644\"")
            })
        })
    }

    pub(super) fn base64(&mut self, node: &YamlNode) -> Option<Vec<u8>> {
        self.setting(node, |reader, node| {
            let text: String = reader.text(node)?.split_ascii_whitespace().collect();
            match BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')) {
                Ok(bytes) => Some(bytes),
                Err(error) => {
                    let help = "use letters, digits, `+` and `/`";
                    reader.fail(node, format!("bad base64: {error}"), help)
                }
            }
        })
    }

    pub(super) fn regex(&mut self, node: &YamlNode) -> Option<String> {
        let text = self.text(node)?;
        if text.is_empty() {
            return self.fail(node, "the regex is empty", "say what it should match");
        }
        match check_regex(text) {
            Ok(()) => Some(text.to_owned()),
            Err(cause) => self.fail(node, cause, REGEX_HELP),
        }
    }

    pub(super) fn json_path(&mut self, node: &YamlNode) -> Option<String> {
        let text = self.text(node)?;
        match parse_path(text) {
            Ok(_) => Some(text.to_owned()),
            Err(cause) => self.fail(node, cause, PATH_HELP),
        }
    }

    /// A path from the folder of the file being read.
    pub(super) fn path(&mut self, node: &YamlNode) -> Option<PathBuf> {
        let text = self.word(node)?;
        if node.has_template() {
            let help = "write a path relative to this file";
            return self.fail(node, "templates do not apply to this path", help);
        }
        Some(paths::normalise(&self.folder.join(text)))
    }

    pub(super) fn existing_path(&mut self, node: &YamlNode) -> Option<PathBuf> {
        let path = self.path(node)?;
        match path.metadata() {
            Ok(_) => Some(path),
            Err(error) => {
                let message = format!("cannot read {}: {error}", paths::shown(&path).display());
                self.fail(node, message, "the path starts at this file's folder")
            }
        }
    }

    pub(super) fn existing_folder(&mut self, node: &YamlNode) -> Option<PathBuf> {
        match self.existing_path(node)? {
            path if path.is_dir() => Some(path),
            path => {
                let message = format!("{} is not a folder", paths::shown(&path).display());
                self.fail(node, message, "name the folder that holds it")
            }
        }
    }

    /// Any value, with templates left as text.
    pub(super) fn json(&mut self, node: &YamlNode) -> Option<Json> {
        match &node.value {
            YamlValue::Scalar(text, NodeKind::Text) => Some(Json::from(&**text)),
            YamlValue::Scalar(_, NodeKind::Null) => Some(Json::Null),
            YamlValue::Scalar(_, NodeKind::Bool(value)) => Some(Json::Bool(*value)),
            YamlValue::Scalar(text, NodeKind::Number) => yaml::number(text).or_else(|| {
                let help = "quote it to mean text, or send it with `inputJson`";
                self.fail(node, format!("JSON has no number `{text}`"), help)
            }),
            YamlValue::List(_) => self.each_of(node, Self::json).map(Json::Array),
            YamlValue::Map(_) => self
                .each_entry(node, |reader, entry| {
                    Some((entry.key.to_string(), reader.json(&entry.node)?))
                })
                .map(Json::Object),
            YamlValue::Invalid => None,
        }
    }
}
