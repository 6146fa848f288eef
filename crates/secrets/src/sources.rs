//! Takes the secrets out of variables, command lines, headers and URLs.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_parity_model::Json;

use crate::known::Reach;
use crate::places::{credentials, is_in_name, spelling, visit_json};
use crate::shapes::{has_random_word, is_random};
use crate::{Secrets, is_secret_name};

impl Secrets {
    /// Adds this process's variables, and the `.env*` files of its folder.
    pub fn add_environment(&self) {
        for (name, value) in std::env::vars_os() {
            self.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        self.add_env_files_in(Path::new("."));
    }

    /// Adds the value if the name is a secret's, and whatever secrets are inside the value.
    pub fn add_variable(&self, name: &str, value: &str) {
        let is_path = || value.starts_with(['/', '.']) && Path::new(value).exists();
        let is_secret = is_secret_name(name) && !is_path();
        match is_secret {
            true => self.add_likely(name, value),
            false => self.insert(name, value, |_| Reach::Nowhere),
        }
        self.add_parts(name, value, is_secret);
    }

    /// Every header's value counts. `is_credential` says so of one whose name does not.
    pub fn add_header(&self, name: &str, value: &str, is_credential: bool) {
        match is_credential || is_secret_name(name) {
            true => self.add(name, value),
            false => self.add_likely(name, value),
        }
        self.add_parts(name, value, true);
    }

    /// Adds a server's address. Some services put the key into its path.
    pub fn add_url(&self, url: &str) {
        self.add_variable("URL", url);
        let path = url.split(['?', '#']).next().unwrap_or_default();
        for segment in path
            .split('/')
            .skip(3)
            .filter(|one| has_random_word(one) && is_random(one))
        {
            self.add("URL", segment);
        }
    }

    /// Adds the secrets of a command that runs in `folder`.
    pub fn add_arguments(&self, arguments: &[String], folder: &Path) {
        let mut flag = None;
        for argument in arguments {
            // A dotenv library may look beside the script.
            let file = folder.join(argument);
            if let Some(beside) = file
                .parent()
                .filter(|beside| *beside != folder && file.is_file())
            {
                self.add_env_files_in(beside);
            }
            let assigned = argument.split_once('=');
            let assigned = assigned.filter(|(name, _)| name.chars().all(is_in_name));
            let is_flag = argument.starts_with('-');
            let follows = flag
                .filter(|_| !is_flag)
                .map(|flag| (flag, argument.as_str()));
            for (name, value) in follows.into_iter().chain(assigned) {
                self.add_option(name, value, folder);
            }
            if follows.is_none() && assigned.is_none() {
                self.add_option("URL", argument, folder);
            }
            flag = (is_flag && assigned.is_none()).then_some(argument.as_str());
        }
    }

    fn add_option(&self, name: &str, value: &str, folder: &Path) {
        // Whole, since the value of `NAME=value` or `Header: value` may hold spaces.
        let inner = value.split_once(['=', ':']);
        if let Some((name, value)) = inner.filter(|(name, _)| name.chars().all(is_in_name))
            && is_secret_name(name)
            && !value.starts_with("//")
        {
            self.add_variable(name, value.trim());
        }
        match (name, value.split_once(':')) {
            ("--env-file" | "--env-file-if-exists", _) => self.add_env_file(&folder.join(value)),
            ("-u" | "--user" | "--auth", Some((_, password)))
                if password.parse::<u32>().is_err() =>
            {
                self.add_password(name, password);
            }
            _ => {}
        }
        self.add_variable(name, value);
    }

    /// A server may show a part of a value alone: the password of a URL, a field of JSON, a cookie.
    fn add_parts(&self, name: &str, value: &str, is_secret: bool) {
        let is_json = value.trim_start().starts_with(['{', '[']);
        if let Some(Ok(mut json)) = is_json.then(|| Json::parse(value)) {
            return visit_json(&mut json, &mut |key, leaf| {
                let text = spelling(leaf).unwrap_or_default();
                if key.is_some() || (is_secret && is_random(text) && !text.contains([':', '@'])) {
                    self.add_likely(key.unwrap_or(name), text);
                }
                self.add_parts(key.unwrap_or(name), text, false);
            });
        }
        for found in credentials(value) {
            match found.name {
                Some(own) => self.add_likely(own, &value[found.range]),
                None => self.add_password(name, &value[found.range]),
            }
        }
        let cookies = value.split(';').filter_map(|pair| pair.split_once('='));
        for (_, cookie) in cookies.filter(|(_, cookie)| is_secret && is_random(cookie)) {
            self.add_likely(name, cookie);
        }
        if let Some(Ok(login)) = value
            .strip_prefix("Basic ")
            .map(|pair| STANDARD.decode(pair))
            && let Some((_, password)) = String::from_utf8_lossy(&login).split_once(':')
        {
            self.add_password(name, password);
        }
    }
}
