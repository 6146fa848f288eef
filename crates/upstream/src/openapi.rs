//! Replies from an OpenAPI 3.0 or 3.1 document: an example, or else a value of the schema.

use mcp_parity_model::{ApiRequest, Json, Object, Reply, wildcard};
use mcp_parity_schema::{example_reply, resolve};
use regex::Regex;

use crate::variation::on_last_page;

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
/// References can multiply a schema without end.
const MAX_SCHEMAS: usize = 1500;
const MAX_DEPTH: usize = 10;

pub(crate) struct OpenApi {
    root: Json,
    /// Each path as it is written, and with `*` for each parameter. The most specific come first.
    paths: Vec<(String, String)>,
    /// What the `servers` put in front of a path.
    bases: Vec<String>,
}

pub(crate) struct Described {
    pub(crate) reply: Reply,
    /// In plain JSON Schema, with no references.
    pub(crate) schema: Option<Json>,
}

impl OpenApi {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let root: Json = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(text).map_err(|cause| cause.to_string())?,
            false => from_yaml(text).map_err(|cause| cause.to_string())?,
        };
        if root.get("swagger").is_some() {
            return Err("it is Swagger 2.0; convert it to OpenAPI 3".to_owned());
        }
        let listed = root
            .get("openapi")
            .and(root.get("paths"))
            .and_then(Json::as_object);
        let parameter = Regex::new(r"\{[^}]*\}").expect("the pattern is valid");
        let pattern = |path: &str| {
            parameter
                .replace_all(path.trim_end_matches('/'), "*")
                .into_owned()
        };
        let paths = listed
            .ok_or("it needs the keys `openapi` and `paths`")?
            .keys();
        let mut paths = Vec::from_iter(paths.map(|path| (path.clone(), pattern(path))));
        paths.sort_by_key(|(_, pattern)| {
            (
                pattern.matches('*').count(),
                std::cmp::Reverse(pattern.len()),
            )
        });
        let bases = root
            .items_at("servers")
            .iter()
            .filter_map(|server| server.str_at("url"))
            .map(|url| {
                let after_scheme = url.rsplit("//").next().unwrap_or_default();
                pattern(
                    after_scheme
                        .find('/')
                        .map_or("", |start| &after_scheme[start..]),
                )
            });
        Ok(Self {
            paths,
            bases: bases.chain([String::new()]).collect(),
            root,
        })
    }

    pub(crate) fn routes(&self) -> impl Iterator<Item = String> {
        self.paths.iter().flat_map(move |(path, _)| {
            let methods = METHODS
                .iter()
                .filter(move |method| self.operation(path, method).is_some());
            methods.map(move |method| format!("{} {path}", method.to_uppercase()))
        })
    }

    fn operation(&self, path: &str, method: &str) -> Option<&Json> {
        self.follow(self.root.get("paths")?.get(path)?)?.get(method)
    }

    fn follow<'a>(&'a self, part: &'a Json) -> Option<&'a Json> {
        let mut chain =
            std::iter::successors(Some(part), |part| resolve(&self.root, part.str_at("$ref")?))
                .take(MAX_DEPTH);
        chain.find(|part| part.str_at("$ref").is_none())
    }

    /// The first success that the request's operation declares.
    pub(crate) fn reply(&self, request: ApiRequest<'_>) -> Option<Described> {
        let (sent, method) = (
            request.path().trim_end_matches('/'),
            request.method().to_lowercase(),
        );
        let fits = |pattern: String| {
            pattern.split('/').count() == sent.split('/').count()
                && pattern
                    .split('/')
                    .zip(sent.split('/'))
                    .all(|(a, b)| wildcard(a, b))
        };
        let mut paths = self.paths.iter().filter(|(_, pattern)| {
            self.bases
                .iter()
                .any(|base| fits(format!("{base}{pattern}")))
        });
        let responses = paths
            .find_map(|(path, _)| self.operation(path, &method))?
            .get("responses")?
            .as_object()?;
        let (status, response) = responses
            .iter()
            .filter(|(status, _)| status.starts_with('2'))
            .min_by_key(|(status, _)| *status)?;
        let mut reply = Reply {
            status: status.parse().unwrap_or(200),
            ..Reply::default()
        };
        let content = self
            .follow(response)?
            .get("content")
            .and_then(Json::as_object);
        let Some((kind, media)) =
            content.and_then(|all| all.iter().min_by_key(|(kind, _)| !kind.contains("json")))
        else {
            return Some(Described {
                reply,
                schema: None,
            });
        };
        let schema = media
            .get("schema")
            .map(|schema| self.plain(schema, &mut Vec::new(), &mut { MAX_SCHEMAS }));
        let named = media
            .get("examples")
            .and_then(|all| self.follow(all.as_object()?.values().next()?)?.get("value"));
        let body = media
            .get("example")
            .or(named)
            .cloned()
            .or_else(|| schema.as_ref().map(example_reply))?;
        match on_last_page(body, schema.as_ref()) {
            Json::String(text) if !kind.contains("json") => reply.text = Some(text),
            json => reply.json = Some(json),
        }
        reply
            .headers
            .extend((!kind.contains('*')).then(|| ("content-type".to_owned(), kind.clone())));
        Some(Described { reply, schema })
    }

    /// `open` are the references that are being followed, and `left` counts down the schemas.
    fn plain<'a>(&'a self, schema: &'a Json, open: &mut Vec<&'a str>, left: &mut usize) -> Json {
        *left = left.saturating_sub(1);
        if let Some(reference) = schema.str_at("$ref") {
            let target = resolve(&self.root, reference)
                .filter(|_| !open.contains(&reference) && open.len() < MAX_DEPTH && *left > 0);
            open.push(reference);
            let plain = target.map_or(Json::Bool(false), |target| self.plain(target, open, left));
            open.pop();
            return plain;
        }
        let Some(keywords) = schema.as_object() else {
            return schema.clone();
        };
        let mut plain = Object::new();
        for (key, value) in keywords {
            let (key, value) = match (key.as_str(), value) {
                ("example", _) => ("examples", Json::Array(vec![value.clone()])),
                ("type", _) if schema.get("nullable") == Some(&Json::Bool(true)) => {
                    ("type", Json::Array(vec![value.clone(), "null".into()]))
                }
                ("items" | "additionalProperties", _) => {
                    (key.as_str(), self.plain(value, open, left))
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Json::Array(all)) => (
                    key.as_str(),
                    Json::Array(all.iter().map(|one| self.plain(one, open, left)).collect()),
                ),
                ("properties", Json::Object(all)) => {
                    let sent = all
                        .iter()
                        .filter(|(_, one)| one.get("writeOnly") != Some(&Json::Bool(true)));
                    (
                        "properties",
                        Json::object(sent.map(|(name, one)| (name, self.plain(one, open, left)))),
                    )
                }
                _ => (key.as_str(), value.clone()),
            };
            plain.insert(key.to_owned(), value);
        }
        Json::Object(plain)
    }
}

/// By way of YAML's own values, since a status such as `200` is a number there.
fn from_yaml(text: &str) -> Result<Json, Box<dyn std::error::Error>> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text)?;
    value.apply_merge()?;
    Ok(serde_json::to_value(value)?.into())
}
