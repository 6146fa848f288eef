//! Values that may hold templates.

use std::path::Path;

use mcp_parity_model::Json;

use super::Reader;
use super::scalars::{PATH_HELP, REGEX_HELP};
use crate::expect::{Pattern, check_regex, parse_path};
use crate::mistake::suggest;
use crate::template::{CASE_NAMES, expression};
use crate::yaml::{NodeKind, YamlNode, YamlValue};
use crate::{ClientSettings, CommandLine, JsonTemplate, Scope, Template, TemplateError, schema};
use crate::{paths, shell};

const SERVICES_HELP: &str = "name a service that is defined above, and `port` or one of its values";
const SAMPLE_WORKSPACE: &str = "/<workspace>";
const SAMPLE_DIR: &str = "/<workspace>/<dir>";

/// A stand-in for the scope of a case, or for that of `beforeAll`, where `dir` is the workspace.
pub(super) fn sample_scope(in_case: bool) -> Scope {
    let mut scope = Scope::default();
    let dir = if in_case {
        SAMPLE_DIR
    } else {
        SAMPLE_WORKSPACE
    };
    scope.set("dir", dir.into());
    scope.set("workspace", SAMPLE_WORKSPACE.into());
    scope.set("state", "/<state>".into());
    scope
}

impl Reader<'_> {
    /// Reads with just these template names.
    pub(super) fn with_names<T>(&mut self, names: &[&str], read: impl FnOnce(&mut Self) -> T) -> T {
        let names = names.iter().map(|name| (*name).to_owned()).collect();
        let outer = std::mem::replace(&mut self.names, names);
        let value = read(self);
        self.names = outer;
        value
    }

    /// Reads a part whose captures and columns are not seen outside it.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.len();
        let value = read(self);
        self.names.truncate(outer);
        value
    }

    /// Makes a capture or a column visible to the templates read from here on.
    pub(super) fn declare(&mut self, node: &YamlNode) -> Option<String> {
        let name = self.string(node)?;
        if CASE_NAMES.contains(&name.as_str()) {
            let message = format!("`{name}` is a built-in variable");
            return self.fail(node, message, "choose another name");
        }
        if !expression::is_name(&name) {
            let message = format!("`{name}` cannot be the name of a variable");
            return self.fail(node, message, "use letters, digits and `_`, and no keyword");
        }
        self.names.push(name.clone());
        Some(name)
    }

    pub(super) fn check_names(
        &mut self,
        node: &YamlNode,
        used: &[String],
        also: &[&str],
    ) -> Option<()> {
        let mut all_known = Some(());
        for name in used {
            if !self.names.contains(name) && !also.contains(&name.as_str()) {
                let known = self.names.iter().map(String::as_str);
                let help = suggest(name, &known.chain(also.iter().copied()).collect::<Vec<_>>());
                all_known = self.fail(node, format!("unknown name `{name}`"), help);
            }
        }
        all_known
    }

    pub(super) fn template(&mut self, node: &YamlNode) -> Option<Template> {
        match Template::parse_with_names(self.text(node)?) {
            Ok((template, used)) => {
                self.check_names(node, &used, &[])?;
                // Only a config knows its services, and only these can be tried here.
                let is_triable = self.sample.get("services").is_some()
                    && used.iter().all(|name| name == "services");
                match is_triable.then(|| template.render(&self.sample)) {
                    Some(Err(error)) => self.fail(node, error.to_string(), SERVICES_HELP),
                    _ => Some(template),
                }
            }
            Err(error) => {
                let help = "for a literal `{{`, write `{{ '{{' }}`";
                self.fail(node, format!("bad template: {error}"), help)
            }
        }
    }

    /// A template that names something, and so is not empty.
    pub(super) fn word_template(&mut self, node: &YamlNode) -> Option<Template> {
        self.word(node)?;
        self.template(node)
    }

    pub(super) fn json_template(&mut self, node: &YamlNode) -> Option<JsonTemplate> {
        match &node.value {
            YamlValue::Scalar(_, NodeKind::Text) => self.template(node).map(JsonTemplate::text),
            YamlValue::List(_) => self
                .each_of(node, Self::json_template)
                .map(JsonTemplate::array),
            YamlValue::Map(_) => self
                .each_entry(node, |reader, entry| {
                    let key = reader.template(&entry.key_node());
                    key.zip(reader.json_template(&entry.node))
                })
                .map(JsonTemplate::object),
            _ => self.json(node).map(JsonTemplate::literal),
        }
    }

    /// Checks what a template will become. What depends on a
    /// capture, the implementation or the environment is left to the run.
    fn try_out(
        &self,
        render: impl Fn(&Scope) -> Result<String, TemplateError>,
        check: impl Fn(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        render(&self.sample).map_or(Ok(()), |text| check(&text))
    }

    /// A setting that is fixed before the run. Its templates are rendered here and now.
    pub(super) fn setting<T>(
        &mut self,
        node: &YamlNode,
        read: impl FnOnce(&mut Self, &YamlNode) -> Option<T>,
    ) -> Option<T> {
        if !node.has_template() {
            return read(self, node);
        }
        let (text, kind) = match self.template(node)?.render_value(&self.sample) {
            Ok(Json::String(text)) => (text, NodeKind::Text),
            Ok(Json::Bool(value)) => (value.to_string(), NodeKind::Bool(value)),
            Ok(other) => (other.to_string(), NodeKind::Text),
            Err(error) => {
                let help = "this is fixed before the run, from `env` and the columns of `each`";
                return self.fail(node, error.to_string(), help);
            }
        };
        let value = YamlValue::Scalar(text.into(), kind);
        read(self, &YamlNode { value, ..*node })
    }

    /// A path that stays inside `dir`.
    pub(super) fn inner_path(&mut self, node: &YamlNode) -> Option<Template> {
        let template = self.word_template(node)?;
        let dir = self.sample.text_of("dir").ok()?;
        let stays_inside = |path: &str| {
            if paths::normalise(&Path::new(&dir).join(path)).starts_with(&dir) {
                Ok(())
            } else {
                Err(format!("the path `{}` leaves `dir`", template.source()))
            }
        };
        match self.try_out(|scope| template.render(scope), stays_inside) {
            Ok(()) => Some(template),
            Err(cause) => self.fail(node, cause, "write a path from `dir`, such as sub/a.txt"),
        }
    }

    pub(super) fn pattern(&mut self, node: &YamlNode, ignore_case: bool) -> Option<Pattern> {
        self.not_empty(node)?;
        let pattern = Pattern {
            template: self.template(node)?,
            ignore_case,
        };
        let render = |scope: &Scope| {
            let with_unknowns = |_| pattern.template.fill(|_| Ok("1".to_owned()));
            pattern.render(scope).or_else(with_unknowns)
        };
        match self.try_out(render, check_regex) {
            Ok(()) => Some(pattern),
            Err(cause) => self.fail(node, cause, REGEX_HELP),
        }
    }

    pub(super) fn json_path_template(&mut self, node: &YamlNode) -> Option<Template> {
        let template = self.template(node)?;
        let check = |path: &str| parse_path(path).map(drop);
        match self.try_out(|scope| template.render(scope), check) {
            Ok(()) => Some(template),
            Err(cause) => self.fail(node, cause, PATH_HELP),
        }
    }

    pub(super) fn command_line(&mut self, node: &YamlNode) -> Option<CommandLine> {
        if node.is_empty() {
            return self.fail(node, "the command is empty", "name a program");
        }
        if node.is_list() {
            return self.each_of(node, Self::template).map(CommandLine::Args);
        }
        let script = self.word_template(node)?;
        let quotable = shell::with_variables(&script).map_err(|error| error.to_string());
        self.accept_or_report(node, quotable)?;
        Some(CommandLine::Shell(script))
    }

    pub(super) fn client(&mut self, node: &YamlNode) -> Option<ClientSettings> {
        let fields = self.fields(node, "`client`", &schema::CLIENT)?;
        let roots = self.optional(&fields, "roots", |reader, node| {
            reader.each_of(node, Self::word_template)
        });
        let capabilities = self.optional(&fields, "capabilities", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                reader.entries(&entry.node)?;
                Some((entry.key.to_string(), reader.json(&entry.node)?))
            })
        });
        Some(ClientSettings {
            roots,
            capabilities: capabilities.unwrap_or_default(),
        })
    }
}
