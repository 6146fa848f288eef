//! The `services` of a config, or of one implementation.

use mcp_parity_model::Json;
use regex::Regex;

use super::Reader;
use super::fields::Fields;
use crate::template::expression;
use crate::yaml::{MapEntry, YamlNode};
use crate::{Readiness, Service, schema};

const READY_HELP: &str = "write `port`, or a map with `output`, `file` or `run`";

impl Reader<'_> {
    /// The `shared` services, then those in `fields`. Templates may name them from here on.
    pub(super) fn services(&mut self, fields: &Fields, shared: &[Service]) -> Vec<Service> {
        let mut services = shared.to_vec();
        let entries = self.optional(fields, "services", Self::entries);
        for entry in entries.unwrap_or_default() {
            if shared.iter().any(|service| service.name == entry.key) {
                let message = format!("the service `{}` is defined at the top too", entry.key);
                self.report(&entry.key_node(), message, "rename one of them");
            }
            self.offer(&services);
            let service = self.service(entry, &services);
            services.extend(service);
        }
        self.offer(&services);
        services
    }

    fn offer(&mut self, services: &[Service]) {
        let values = services
            .iter()
            .map(|one| (&*one.name, Json::Object(one.stand_in("1"))));
        self.sample.set("services", Json::object(values));
    }

    fn service(&mut self, entry: &MapEntry, earlier: &[Service]) -> Option<Service> {
        self.check_name(&entry.key_node(), &entry.key);
        let fields = self.fields(&entry.node, "a service", &schema::SERVICE)?;
        let cwd = self.optional(&fields, "cwd", Self::existing_folder);
        let cwd = cwd.unwrap_or_else(|| self.folder.clone());
        let mut service = Service {
            name: entry.key.to_string(),
            requires: self.list(&fields, "requires", Self::word),
            categories: self.list(&fields, "categories", Self::word),
            command: self.command(&fields, &cwd).unwrap_or_default(),
            cwd,
            env: self.optional(&fields, "env", Self::env).unwrap_or_default(),
            ready: self.optional(&fields, "ready", Self::readiness),
            startup_timeout: self.optional(&fields, "startupTimeout", Self::duration),
            values: Default::default(),
        };
        self.offer(&[earlier, std::slice::from_ref(&service)].concat());
        let values = self.optional(&fields, "values", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                reader.check_name(&entry.key_node(), &entry.key);
                Some((entry.key.to_string(), reader.template(&entry.node)?))
            })
        });
        service.values = values.unwrap_or_default();
        Some(service)
    }

    fn check_name(&mut self, node: &YamlNode, name: &str) {
        if !expression::is_name(name) {
            let message = format!("a template cannot name `{name}`");
            self.report(node, message, "use letters, digits and `_`, and no keyword");
        }
    }

    fn readiness(&mut self, node: &YamlNode) -> Option<Readiness> {
        if node.spelling() == Some("port") {
            return Some(Readiness::Port);
        }
        if !node.is_map() {
            return self.wrong_type(node, "a readiness check", READY_HELP);
        }
        let fields = self.fields(node, "`ready`", &schema::READY)?;
        let Some(entry) = self.one_of(&fields, &schema::READY) else {
            if !fields.has_misspelled(&schema::READY) {
                self.report(node, "`ready` names no check", READY_HELP);
            }
            return None;
        };
        match &*entry.key {
            "output" => {
                let line = Regex::new(&self.regex(&entry.node)?);
                let line = line.map_err(|error| error.to_string());
                self.accept_or_report(&entry.node, line)
                    .map(Readiness::Output)
            }
            "file" => self.word_template(&entry.node).map(Readiness::File),
            _ => self.command_line(&entry.node).map(Readiness::Run),
        }
    }
}
