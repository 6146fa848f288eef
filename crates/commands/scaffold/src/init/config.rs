//! Writes `parity.yaml`, with a variable in place of each secret.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use mcp_parity_model::{Json, Object, yaml};
use mcp_parity_secrets::is_secret_name;
use mcp_parity_spec::{Implementation, Remote, Template, escape_templates};

use crate::init::private::{has_literal, looks_secret, secret_variable};

/// A value that was kept out of the config.
#[derive(Clone)]
#[non_exhaustive]
pub struct Withheld {
    /// The variable that now has to hold it.
    pub variable: String,
    /// Where it was, as in "the header X-Key of notes".
    pub place: String,
    pub value: String,
}

/// A config to be written. It displays as YAML.
#[derive(Default)]
#[non_exhaustive]
pub struct ConfigDraft {
    pub withheld: Vec<Withheld>,
    pub timeout: Option<Duration>,
    pub has_specs: bool,
    implementations: Object,
}

impl ConfigDraft {
    /// `folder` is where the config will be.
    pub fn new(servers: &[Implementation], folder: &Path) -> Self {
        let mut draft = Self::default();
        for server in servers {
            let entry = draft.entry(server, folder);
            draft.implementations.insert(server.id.clone(), entry);
        }
        draft
    }

    pub fn disable(&mut self, id: &str) {
        if let Some(Json::Object(entry)) = self.implementations.get_mut(id) {
            entry.insert("enabled".to_owned(), false.into());
        }
    }

    fn entry(&mut self, server: &Implementation, folder: &Path) -> Json {
        let id = &server.id;
        let mut keys = Vec::new();
        let mut words = Vec::new();
        for (index, word) in server.command.iter().enumerate() {
            let flag = server.command[..index].last().map_or("", Template::source);
            let follows_flag = flag.starts_with('-') && !flag.contains('=') && is_secret_name(flag);
            let is_value = follows_flag && !word.source().starts_with('-');
            let name = if is_value {
                flag.to_owned()
            } else {
                format!("argument {index}")
            };
            let place = format!("argument {index} of {id}");
            words.push(self.value(word, is_value, &format!("{id} {name}"), place));
        }
        keys.extend((!words.is_empty()).then_some(("command", Json::Array(words))));
        let path = |path: &Path| {
            let path = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            (!path.is_empty()).then(|| escape_templates(Json::from(&*path)))
        };
        let cwd = path(&server.cwd).filter(|_| !server.command.is_empty());
        keys.extend(cwd.map(|cwd| ("cwd", cwd)));
        let env = server.env.iter().map(|(name, value)| {
            let place = format!("the variable {name} of {id}");
            (name, self.value(value, is_secret_name(name), name, place))
        });
        keys.extend((!server.env.is_empty()).then(|| ("env", Json::object(env))));
        if let Some(remote) = &server.remote {
            keys.extend(self.remote(id, remote));
        }
        let fixture = server
            .fixture
            .as_deref()
            .and_then(|own| std::path::absolute(own).ok());
        keys.extend(fixture.map(|own| ("fixture", path(&own).unwrap_or(".".into()))));
        keys.extend(
            server
                .startup_timeout
                .map(|time| ("startupTimeout", time.as_millis().into())),
        );
        keys.extend((!server.enabled).then(|| ("enabled", false.into())));
        Json::object(keys)
    }

    fn remote(&mut self, id: &str, remote: &Remote) -> Vec<(&'static str, Json)> {
        let url = self.value(
            &remote.url,
            false,
            &format!("{id} url"),
            format!("the URL of {id}"),
        );
        let mut keys = vec![("url", url)];
        keys.extend(
            remote
                .transport
                .map(|pinned| ("transport", pinned.to_string().into())),
        );
        let headers = remote.headers.iter().map(|(name, value)| {
            let place = format!("the header {name} of {id}");
            (
                name,
                self.value(value, true, &format!("{id} {name}"), place),
            )
        });
        keys.extend((!remote.headers.is_empty()).then(|| ("headers", Json::object(headers))));
        let flags = remote.oauth.flags();
        let oauth = flags.chunks(2).filter_map(|pair| {
            let known = mcp_parity_model::OAuthSettings::KEYS;
            let (key, _) = known.into_iter().find(|(_, flag)| *flag == pair[0])?;
            Some((key, escape_templates(Json::from(pair[1].as_str()))))
        });
        keys.extend((!flags.is_empty()).then(|| ("oauth", Json::object(oauth))));
        keys
    }

    /// `is_secret` says that its place makes it one, whatever it looks like.
    fn value(&mut self, value: &Template, is_secret: bool, name: &str, place: String) -> Json {
        let source = value.source();
        if !(looks_secret(source) || (is_secret && has_literal(source))) {
            return source.into();
        }
        let scheme = if source.starts_with("Bearer ") {
            "Bearer "
        } else {
            ""
        };
        let value = source[scheme.len()..].to_owned();
        let wanted = variable_holding(&value).unwrap_or_else(|| secret_variable(name));
        let is_taken = |variable: &String| {
            let mut others = self.withheld.iter();
            others.any(|other| other.variable == *variable && other.value != value)
        };
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut names = [wanted.clone()].into_iter().chain(numbered);
        let variable = names.find(|name| !is_taken(name)).unwrap_or_default();
        let template = format!("{scheme}{{{{ env.{variable} }}}}");
        self.withheld.push(Withheld {
            variable,
            place,
            value,
        });
        template.into()
    }
}

/// A secret that is in the environment already need not be set again.
fn variable_holding(value: &str) -> Option<String> {
    let mut variables = std::env::vars_os().filter(|(_, held)| held == value);
    variables.find_map(|(name, _)| {
        name.into_string()
            .ok()
            .filter(|name| *name == secret_variable(name))
    })
}

impl fmt::Display for ConfigDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version: 1")?;
        if self.has_specs {
            writeln!(f, "specs: [specs]")?;
        }
        if let Some(timeout) = self.timeout {
            writeln!(f, "timeout: {}ms", timeout.as_millis())?;
        }
        writeln!(f, "implementations:")?;
        for (id, entry) in &self.implementations {
            // One key a line, however short, since it is there to be edited.
            let heading = yaml::entry(id, &Json::Null, 2);
            writeln!(f, "{}", heading.trim_end_matches(" null\n"))?;
            for (key, value) in entry.as_object().into_iter().flatten() {
                f.write_str(&yaml::entry(key, value, 4))?;
            }
        }
        Ok(())
    }
}
