//! Writes specs that load back as they were given.

use std::collections::HashSet;
use std::fmt;

use mcp_parity_model::yaml::{comment, entry, item};
use mcp_parity_model::{CompareSettings, Json, Object, Texts};

const ESCAPED: &str = "{{ '{{' }}";

/// Makes every `{{` in the texts of `value` stand for itself.
pub fn escape_templates<T: Texts>(mut value: T) -> T {
    value.rewrite(&|text| text.contains("{{").then(|| text.replace("{{", ESCAPED)));
    value
}

/// A spec to be written. It displays as one YAML document.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SpecDraft {
    pub comment: Option<String>,
    pub tool: String,
    pub category: Option<String>,
    pub description: Option<String>,
    pub compare: CompareSettings,
    /// At least one, or the spec will not load. A repeated name gets a number.
    pub cases: Vec<CaseDraft>,
}

/// A case to be written. Its name and `skip` are plain text.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CaseDraft {
    pub comment: Option<String>,
    pub name: String,
    /// Why it is not to run.
    pub skip: Option<String>,
    /// Any other keys of a case, such as `quick` or `setup`. `{{` starts a template here.
    pub keys: Object,
    pub compare: CompareSettings,
    pub steps: Vec<StepDraft>,
}

/// A step to be written.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct StepDraft {
    pub comment: Option<String>,
    /// As the spec will have them, so `{{` starts a template. [`Texts::rewrite`] can put one in.
    pub keys: Object,
    pub compare: CompareSettings,
}

impl StepDraft {
    /// Calls `tool` with exactly this input.
    pub fn call(tool: &str, input: Option<&Json>) -> Self {
        Self::literal([("call", Some(&tool.into())), ("input", input)])
    }

    /// Sends exactly this request, by the shortest verb that does.
    pub fn request(method: &str, params: Option<&Json>) -> Self {
        let part = |key| params?.get(key);
        let has_only = |subject, rest: &[&str]| {
            let mut keys = params
                .and_then(Json::as_object)
                .into_iter()
                .flat_map(Object::keys);
            part(subject).and_then(Json::as_str).is_some()
                && keys.all(|key| key == subject || rest.contains(&key.as_str()))
        };
        match method {
            "tools/call" if has_only("name", &["arguments"]) => {
                Self::literal([("call", part("name")), ("input", part("arguments"))])
            }
            "prompts/get" if has_only("name", &["arguments"]) => {
                Self::literal([("prompt", part("name")), ("input", part("arguments"))])
            }
            "resources/read" if has_only("uri", &[]) => Self::literal([("read", part("uri"))]),
            _ => Self::literal([("request", Some(&method.into())), ("params", params)]),
        }
    }

    /// As [`Self::request`], for `params` in which `{{` starts a template.
    pub fn templated(method: &str, params: &Json) -> Self {
        let mut step = Self::request(method, Some(params));
        step.rewrite(&|text| text.contains(ESCAPED).then(|| text.replace(ESCAPED, "{{")));
        step
    }

    fn literal<const N: usize>(keys: [(&str, Option<&Json>); N]) -> Self {
        let keys = keys.into_iter();
        let keys = keys
            .filter_map(|(key, value)| Some((key.to_owned(), escape_templates(value?.clone()))));
        Self {
            keys: keys.collect(),
            ..Self::default()
        }
    }

    /// Sets a key as the spec will have it, such as `unlisted` or `inputJson`.
    pub fn with(mut self, key: &str, value: Json) -> Self {
        self.keys.insert(key.to_owned(), value);
        self
    }

    /// Adds a key to `expect`, such as `success` or `text`. `{{` in `value` stands for itself.
    pub fn expecting(mut self, key: &str, value: Json) -> Self {
        let expect = self.keys.entry("expect".to_owned());
        if let Json::Object(expect) = expect.or_insert_with(|| Json::Object(Object::new())) {
            expect.insert(key.to_owned(), escape_templates(value));
        }
        self
    }
}

/// Rewrites the values of its keys.
impl Texts for StepDraft {
    fn rewrite_keyed(&mut self, with: &dyn Fn(Option<&str>, &str) -> Option<String>) {
        self.keys
            .values_mut()
            .for_each(|value| value.rewrite_keyed(with));
    }
}

impl CaseDraft {
    pub fn new(name: &str, steps: Vec<StepDraft>) -> Self {
        Self {
            name: name.to_owned(),
            steps,
            ..Self::default()
        }
    }

    fn to_yaml(&self, name: String, tool: &str) -> String {
        let plain = |text: String| escape_templates(Json::from(text));
        let mut body = entry("name", &plain(name), 4);
        body.extend(
            self.skip
                .clone()
                .map(|reason| entry("skip", &plain(reason), 4)),
        );
        body += &entries(&self.keys, 4);
        let mut comments = comment(self.comment.as_deref(), 2);
        match &self.steps[..] {
            [step]
                if !step
                    .keys
                    .keys()
                    .any(|key| key == "name" || self.keys.contains_key(key)) =>
            {
                let mut keys = step.keys.clone();
                keys.retain(|key, value| key != "call" || *value != plain(tool.to_owned()));
                comments += &comment(step.comment.as_deref(), 2);
                body += &(entries(&keys, 4) + &compare(&self.compare.merged(&step.compare), 4));
            }
            steps => {
                body += &(compare(&self.compare, 4) + "    steps:\n");
                body.extend(steps.iter().map(StepDraft::to_string));
            }
        }
        comments + &item(&body, 2)
    }
}

/// As an item of `steps`. It can be appended to a spec whose last case has `steps`.
impl fmt::Display for StepDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = entries(&self.keys, 8) + &compare(&self.compare, 8);
        write!(
            f,
            "{}{}",
            comment(self.comment.as_deref(), 6),
            item(&body, 6)
        )
    }
}

impl SpecDraft {
    pub fn new(tool: &str, cases: Vec<CaseDraft>) -> Self {
        Self {
            tool: tool.to_owned(),
            cases,
            ..Self::default()
        }
    }
}

impl fmt::Display for SpecDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&comment(self.comment.as_deref(), 0))?;
        for (key, text) in [
            ("tool", Some(&self.tool)),
            ("category", self.category.as_ref()),
            (
                "description",
                self.description.as_ref().filter(|text| !text.is_empty()),
            ),
        ] {
            if let Some(text) = text {
                f.write_str(&entry(key, &text.as_str().into(), 0))?;
            }
        }
        write!(f, "{}cases:", compare(&self.compare, 0))?;
        let mut taken = HashSet::new();
        for case in &self.cases {
            let (mut name, mut count) = (case.name.clone(), 1);
            while !taken.insert(name.clone()) {
                count += 1;
                name = format!("{} ({count})", case.name);
            }
            write!(f, "\n{}", case.to_yaml(name, &self.tool))?;
        }
        Ok(())
    }
}

fn entries(keys: &Object, indent: usize) -> String {
    keys.iter()
        .map(|(key, value)| entry(key, value, indent))
        .collect()
}

fn compare(settings: &CompareSettings, indent: usize) -> String {
    let value = serde_json::to_value(settings)
        .ok()
        .filter(|_| !settings.is_empty());
    value.map_or_else(String::new, |value| entry("compare", &value.into(), indent))
}
