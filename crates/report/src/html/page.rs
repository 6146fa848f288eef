//! The fixed parts of the page: its markup, style and script, and the policy that allows no others.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

const OPENING: &str = include_str!("../../web/page.html");

const STYLES: &[&str] = &[
    include_str!("../../web/base.css"),
    include_str!("../../web/overview.css"),
    include_str!("../../web/matrix.css"),
    include_str!("../../web/detail.css"),
    include_str!("../../web/gate.css"),
];

/// Each after those that it imports. They become one module, so no two may define the same
/// top-level name, and each `import` must be one line and rename nothing.
const MODULES: &[&str] = &[
    include_str!("../../web/dom.js"),
    include_str!("../../web/labels.js"),
    include_str!("../../web/data.js"),
    include_str!("../../web/address.js"),
    include_str!("../../web/selection.js"),
    include_str!("../../web/picture.js"),
    include_str!("../../web/value.js"),
    include_str!("../../web/evidence.js"),
    include_str!("../../web/differences.js"),
    include_str!("../../web/detail.js"),
    include_str!("../../web/filters.js"),
    include_str!("../../web/matrix.js"),
    include_str!("../../web/charts.js"),
    include_str!("../../web/rules.js"),
    include_str!("../../web/exploration.js"),
    include_str!("../../web/changes.js"),
    include_str!("../../web/gate.js"),
    include_str!("../../web/servers.js"),
    include_str!("../../web/header.js"),
    include_str!("../../web/theme.js"),
    include_str!("../../web/main.js"),
];

/// Everything before the data.
pub(super) fn opening() -> String {
    let style = style();
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:; base-uri 'none'; \
         form-action 'none'; require-trusted-types-for 'script'",
        hash(&script()),
        hash(&style),
    );
    OPENING
        .replace("{{ policy }}", &policy)
        .replace("{{ style }}", &style)
}

/// Everything after the data.
pub(super) fn closing() -> String {
    format!(
        "<script type=\"module\">{}</script>\n</body>\n</html>\n",
        script()
    )
}

// Both join by lines: a browser hashes the text with LF endings, whatever a checkout has.
fn style() -> String {
    let lines = STYLES.iter().flat_map(|source| source.lines());
    lines.collect::<Vec<_>>().join("\n")
}

fn script() -> String {
    let lines = MODULES.iter().flat_map(|source| source.lines());
    let kept = lines.filter(|line| !line.starts_with("import "));
    kept.collect::<Vec<_>>().join("\n")
}

fn hash(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(text)))
}
