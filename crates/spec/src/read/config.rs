//! `parity.yaml`.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use mcp_parity_model::{Accept, Limits, Transport};

use super::Reader;
use super::fields::Fields;
use crate::command::split_words;
use crate::template::SERVER_NAMES;
use crate::yaml::{self, MapEntry, Source, YamlNode};
use crate::{
    Config, Implementation, Mistakes, Remote, Rename, Service, Template, check_id, paths, schema,
};

/// `prepare` runs before there is a workspace.
pub(super) const PREPARE_NAMES: &[&str] = &["implementation", "env"];

/// What the templates of an implementation in a file can name.
pub(super) fn implementation_names() -> Vec<&'static str> {
    [SERVER_NAMES, &["services"]].concat()
}

pub(crate) fn config_file(path: &Path, limits: &Limits) -> Result<Config, Mistakes> {
    let source = Source::read(path)?;
    let (documents, mistakes) = yaml::parse(&source, limits);
    let mut reader = Reader::new(&source, path, mistakes);
    let document = reader.sole_document(&documents, "config", "add `implementations`");
    let config = document.and_then(|node| reader.config(node));
    Mistakes(reader.mistakes).or(Config {
        path: Some(paths::absolute(path)),
        ..config.unwrap_or_default()
    })
}

/// The entries in the text of a config, whatever else is wrong with it.
pub fn accept_entries(text: String) -> Vec<Accept> {
    let source = Source::new("", text.trim_start_matches('\u{feff}').to_owned());
    let (documents, mistakes) = yaml::parse(&source, &Limits::DEFAULT);
    let mut reader = Reader::new(&source, Path::new("."), mistakes);
    let fields = documents
        .first()
        .and_then(|node| reader.top_fields(node, "the config", &schema::CONFIG));
    fields
        .map(|fields| reader.accepts(&fields))
        .unwrap_or_default()
}

impl Reader<'_> {
    fn config(&mut self, node: &YamlNode) -> Option<Config> {
        let fields = self.top_fields(node, "the config", &schema::CONFIG)?;
        let entries = self.optional(&fields, "implementations", Self::entries);
        self.known = entries.map(|entries| entries.iter().map(|e| e.key.to_string()).collect());
        let mut implementations: Vec<Implementation> =
            self.with_names(&implementation_names(), |reader| {
                let shared = reader.services(&fields, &[]);
                let entries = entries.unwrap_or_default().iter();
                entries
                    .filter_map(|e| reader.implementation(e, &shared))
                    .collect()
            });
        let isolation = self.isolation(&fields);
        for implementation in &mut implementations {
            let own = std::mem::replace(&mut implementation.isolation, isolation.clone());
            implementation.isolation.overlay(&own);
        }
        let parallel = self.optional(&fields, "parallel", |reader, node| {
            let fields = reader.fields(node, "`parallel`", &schema::PARALLEL)?;
            let keys = ["maxConcurrentImplementations", "maxConcurrentTestsPerImpl"];
            Some(keys.map(|key| reader.optional(&fields, key, Self::concurrency)))
        });
        let [max_concurrent_implementations, max_concurrent_tests] = parallel.unwrap_or_default();
        Some(Config {
            path: None,
            specs: self.list(&fields, "specs", Self::path),
            reports: self.optional(&fields, "reports", Self::path),
            fixture: self.optional(&fields, "fixture", Self::existing_folder),
            timeout: self.optional(&fields, "timeout", Self::duration),
            recheck: self.optional(&fields, "recheck", Self::flag),
            max_concurrent_implementations,
            max_concurrent_tests,
            isolation,
            implementations,
            compare: Arc::unwrap_or_clone(self.compare(&fields, &Arc::default())),
            accept: self.accepts(&fields),
            upstream: self
                .with_names(&["env"], |reader| reader.upstream(&fields, None))
                .map(Arc::unwrap_or_clone),
            args: self
                .optional(&fields, "args", |reader, node| {
                    reader.each_entry(node, |reader, entry| {
                        Some((entry.key.to_string(), reader.json(&entry.node)?))
                    })
                })
                .unwrap_or_default(),
            limits: self
                .optional(&fields, "limits", Self::limits)
                .unwrap_or_default(),
        })
    }

    fn concurrency(&mut self, node: &YamlNode) -> Option<usize> {
        match self.count(node)? {
            0 => self.fail(node, "nothing can run with a limit of 0", "write 1 or more"),
            limit => Some(limit),
        }
    }

    fn implementation(&mut self, entry: &MapEntry, shared: &[Service]) -> Option<Implementation> {
        self.accept_or_report(&entry.key_node(), check_id(&entry.key));
        let fields = self.fields(&entry.node, "an implementation", &schema::IMPLEMENTATION)?;
        Some(self.implementation_with(entry, &fields, shared))
    }

    pub(super) fn implementation_with(
        &mut self,
        entry: &MapEntry,
        fields: &Fields,
        shared: &[Service],
    ) -> Implementation {
        let enabled = self.optional(fields, "enabled", Self::flag) != Some(false);
        // What is switched off need not be checked out.
        let folder = if enabled {
            Self::existing_folder
        } else {
            Self::path
        };
        let cwd = self.optional(fields, "cwd", folder);
        let cwd = cwd.unwrap_or_else(|| self.folder.clone());
        let services = self.services(fields, shared);
        let command = match (fields.has("command"), fields.has("container")) {
            (false, true) => Some(self.list(fields, "args", Self::template)),
            (false, false) if fields.has("url") && !fields.has("args") => {
                self.forbid(fields, &["wrapper"], "url", "add the `command` to wrap");
                None
            }
            _ => self.command(fields, &cwd),
        };
        Implementation {
            id: entry.key.to_string(),
            name: self.optional(fields, "name", Self::word),
            language: self.optional(fields, "language", Self::word),
            requires: self.list(fields, "requires", Self::word),
            prepare: self.with_names(PREPARE_NAMES, |reader| {
                reader.optional(fields, "prepare", Self::command_line)
            }),
            command: command.unwrap_or_default(),
            wrapper: self
                .optional(fields, "wrapper", Self::wrapper)
                .unwrap_or_default(),
            container: self.optional(fields, "container", |reader, node| {
                reader.container(node, fields.has("url"))
            }),
            isolation: self.isolation(fields),
            services,
            remote: self.remote(fields),
            cwd,
            env: self.optional(fields, "env", Self::env).unwrap_or_default(),
            inherit_env: self.optional(fields, "inheritEnv", Self::flag) != Some(false),
            startup_timeout: self.optional(fields, "startupTimeout", Self::duration),
            enabled,
            isolate: self.optional(fields, "isolate", Self::flag) == Some(true),
            fixture: self.optional(fields, "fixture", folder),
            expected_categories: self.optional(fields, "expectedCategories", |reader, node| {
                reader.each_of(node, Self::word)
            }),
            expected_tool_count: self.optional(fields, "expectedToolCount", Self::count),
            rename: self
                .optional(fields, "rename", Self::renames)
                .unwrap_or_default(),
            fails_when: self.fails_when(fields),
            client: self
                .optional(fields, "client", Self::client)
                .unwrap_or_default(),
            position: Some(self.position(&entry.key_node())),
        }
    }

    fn wrapper(&mut self, node: &YamlNode) -> Option<Vec<Template>> {
        let words = self.each_of(node, Self::template)?;
        match node.spelling() {
            Some(line) => self.accept_or_report(node, split_words(line)),
            None => Some(words),
        }
    }

    pub(super) fn command(&mut self, fields: &Fields, cwd: &Path) -> Option<Vec<Template>> {
        let args = self.list(fields, "args", Self::template);
        let node = self.required(fields, "command", |_, node| Some(node))?;
        if node.is_empty() {
            return self.fail(node, "the command is empty", "name a program");
        }
        let words = self.each_of(node, Self::template)?;
        let words = match node.spelling() {
            Some(line) if !fields.has("args") && !cwd.join(line).is_file() => {
                let has_spaces = line.contains(char::is_whitespace);
                let split = if has_spaces {
                    split_words(line)
                } else {
                    Ok(words)
                };
                self.accept_or_report(node, split)?
            }
            _ => words,
        };
        Some([words, args].concat())
    }

    fn remote(&mut self, fields: &Fields) -> Option<Remote> {
        let has_url = fields.has("url");
        let transport = self.optional(fields, "transport", |reader, node| {
            let name = reader.word(node)?;
            let transport: Transport = reader.accept_or_report(node, name.parse())?;
            match (transport == Transport::Stdio, has_url) {
                (true, true) => reader.fail(node, "stdio has no `url`", "remove one of the two"),
                (false, false) => {
                    reader.fail(node, format!("{transport} needs a `url`"), "add `url`")
                }
                _ => Some(transport),
            }
        });
        let headers = self.optional(fields, "headers", |reader, node| match has_url {
            true => reader.headers(node),
            false => reader.fail(node, "`headers` need a `url`", "a stdio server takes `env`"),
        });
        let oauth = self.optional(fields, "oauth", |reader, node| match has_url {
            true => reader.oauth(node),
            false => reader.fail(node, "`oauth` needs a `url`", "a stdio server takes `env`"),
        });
        let url = self.optional(fields, "url", |reader, node| {
            let url = reader.template(node)?;
            if !["http://", "https://", "{{"]
                .iter()
                .any(|start| url.source().starts_with(start))
            {
                return reader.fail(node, "this is not a URL", "begin with http:// or https://");
            }
            Some(url)
        })?;
        Some(Remote {
            url,
            headers: headers.unwrap_or_default(),
            has_api_key: false,
            oauth: oauth.unwrap_or_default(),
            transport,
        })
    }

    fn headers(&mut self, node: &YamlNode) -> Option<IndexMap<String, Template>> {
        self.each_entry(node, |reader, entry| {
            if entry.key.is_empty()
                || entry
                    .key
                    .contains(|c: char| !c.is_ascii_graphic() || c == ':')
            {
                let message = format!("`{}` cannot name a header", entry.key);
                return reader.fail(&entry.key_node(), message, "write `Name: value`");
            }
            Some((entry.key.to_string(), reader.template(&entry.node)?))
        })
    }

    pub(super) fn env(&mut self, node: &YamlNode) -> Option<IndexMap<String, Template>> {
        self.each_entry(node, |reader, entry| {
            if entry.key.is_empty() || entry.key.contains(['=', '\0']) {
                let message = format!("`{}` cannot name an environment variable", entry.key);
                return reader.fail(&entry.key_node(), message, "write `NAME: value`");
            }
            Some((entry.key.to_string(), reader.template(&entry.node)?))
        })
    }

    fn renames(&mut self, node: &YamlNode) -> Option<IndexMap<String, Rename>> {
        self.each_entry(node, |reader, entry| {
            Some((entry.key.to_string(), reader.rename(&entry.node)?))
        })
    }

    fn rename(&mut self, node: &YamlNode) -> Option<Rename> {
        if !node.is_map() {
            return Some(Rename {
                tool: Some(self.word(node)?),
                ..Rename::default()
            });
        }
        let fields = self.fields(node, "a `rename` entry", &schema::RENAME)?;
        let mut taken = HashSet::new();
        let args = self.optional(&fields, "args", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                let name = reader.word(&entry.node)?;
                if !taken.insert(name.clone()) {
                    let message = format!("two arguments are renamed to `{name}`");
                    reader.report(&entry.node, message, "one would replace the other");
                }
                Some((entry.key.to_string(), name))
            })
        });
        Some(Rename {
            tool: self.optional(&fields, "tool", Self::word),
            args: args.unwrap_or_default(),
        })
    }
}
