//! The fixed parts of the page: its markup, style and script, and the policy that allows no others.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

const OPENING: &str = include_str!("../../web/page.html");
pub(super) const CLOSING: &str = "</body>\n</html>\n";

const STYLES: &[&str] = &[
    include_str!("../../web/base.css"),
    include_str!("../../web/overview.css"),
    include_str!("../../web/matrix.css"),
    include_str!("../../web/detail.css"),
    include_str!("../../web/bench.css"),
    include_str!("../../web/gate.css"),
];

/// Each after those that it imports. They become one module, so no two may define the same
/// top-level name, and each `import` must be one line and rename nothing.
const MODULES: &[&str] = &[
    include_str!("../../web/dom.js"),
    include_str!("../../web/labels.js"),
    include_str!("../../web/data.js"),
    include_str!("../../web/blocks.js"),
    include_str!("../../web/address.js"),
    include_str!("../../web/selection.js"),
    include_str!("../../web/picture.js"),
    include_str!("../../web/value.js"),
    include_str!("../../web/evidence.js"),
    include_str!("../../web/differences.js"),
    include_str!("../../web/causes.js"),
    include_str!("../../web/detail.js"),
    include_str!("../../web/filters.js"),
    include_str!("../../web/matrix.js"),
    include_str!("../../web/charts.js"),
    include_str!("../../web/rules.js"),
    include_str!("../../web/exploration.js"),
    include_str!("../../web/bench.js"),
    include_str!("../../web/changes.js"),
    include_str!("../../web/gate.js"),
    include_str!("../../web/servers.js"),
    include_str!("../../web/header.js"),
    include_str!("../../web/theme.js"),
    include_str!("../../web/main.js"),
];

pub(super) struct HtmlPage {
    style: String,
    script: String,
}

impl HtmlPage {
    pub(super) fn new() -> Self {
        Self {
            style: joined(STYLES),
            script: joined(MODULES),
        }
    }

    pub(super) fn write_opening(&self, out: &mut impl Write) -> io::Result<()> {
        let policy = format!(
            "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:; base-uri 'none'; \
             form-action 'none'; require-trusted-types-for 'script'",
            hash(&self.script),
            hash(&self.style),
        );
        let opening = OPENING.replace("{{ policy }}", &policy);
        out.write_all(opening.replace("{{ style }}", &self.style).as_bytes())
    }

    /// With `async`, a module does not wait for the end of the page.
    pub(super) fn write_script(&self, out: &mut impl Write) -> io::Result<()> {
        let script = &self.script;
        writeln!(out, r#"<script type="module" async>{script}</script>"#)
    }
}

/// Without imports, and with LF endings whatever a checkout has, since a browser hashes it so.
fn joined(sources: &[&str]) -> String {
    let mut text = String::with_capacity(sources.iter().map(|source| source.len()).sum());
    let lines = sources.iter().flat_map(|source| source.lines());
    for line in lines.filter(|line| !line.starts_with("import ")) {
        text.extend([line, "\n"]);
    }
    text
}

fn hash(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(text)))
}
