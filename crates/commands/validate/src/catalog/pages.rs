//! Renders the templates. minijinja escapes values in those that end in `.html` and `.xml`.

use std::io;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use crate::catalog::{Grade, ListedServer, Site};

const TEMPLATES: [(&str, &str); 5] = [
    ("layout.html", include_str!("../../web/layout.html")),
    ("index.html", include_str!("../../web/index.html")),
    ("server.html", include_str!("../../web/server.html")),
    ("sitemap.xml", include_str!("../../web/sitemap.xml")),
    ("llms.txt", include_str!("../../web/llms.txt")),
];

pub(crate) const SCRIPT: &str = include_str!("../../web/catalog.js");

pub(crate) fn style() -> String {
    [
        mcp_parity_report::BASE_STYLE,
        include_str!("../../web/catalog.css"),
    ]
    .join("\n")
}

pub(crate) struct SitePages {
    templates: Environment<'static>,
    site: Value,
    /// Each standing that some server has, with its words and the number of such servers.
    tally: Value,
}

impl SitePages {
    pub(crate) fn new(site: &Site) -> io::Result<Self> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_filter("markdown", markdown);
        // One of parity's sentences, in parts that are text and code by turns.
        templates.add_filter("parts", |text: &str| {
            Vec::from_iter(text.split('`').map(str::to_owned))
        });
        // For `embeddable_url`s. The usual escape also spells `/` as an entity, which trips crawlers.
        templates.add_filter("address", |url: &str| {
            Value::from_safe_string(url.replace('&', "&amp;"))
        });
        for (name, source) in TEMPLATES {
            templates
                .add_template(name, source)
                .map_err(io::Error::other)?;
        }
        let tally = Grade::ALL.iter().filter_map(|standing| {
            let such = site.servers.iter().filter(|one| one.standing == *standing);
            let number = such.count();
            (number > 0).then_some((standing, standing.words(), number))
        });
        Ok(Self {
            templates,
            site: Serde(site).into(),
            tally: Serde(Vec::from_iter(tally)).into(),
        })
    }

    pub(crate) fn render(&self, name: &str, server: Option<&ListedServer>) -> io::Result<String> {
        let values = context! {
            site => self.site.clone(),
            tally => self.tally.clone(),
            server => Value::from(Serde(server)),
        };
        let template = self.templates.get_template(name);
        let page = template.and_then(|template| template.render(values));
        Ok(page.map_err(io::Error::other)? + "\n")
    }
}

/// One line of text that Markdown shows as it is. It must not start a line.
fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if r"\`*_[]<>&~|$#@:".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
