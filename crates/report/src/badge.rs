//! Badges, and the markup that shows one in a README.

use mcp_parity_model::{CaseResult, Comparison, Decision, Exit, Report, Status, Verdict};
use serde::Serialize;

use crate::text::clip;

const OPENING: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" class="parity-badge""#;
const PADDING: usize = 6;

/// The colour behind a badge's message. White text on each has a contrast of at least 4.5.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadgeColour {
    Good,
    Warn,
    Bad,
    /// Something was not checked.
    Unknown,
    /// It wants credentials.
    Locked,
}

impl BadgeColour {
    fn colour(self) -> &'static str {
        match self {
            Self::Good => "#1a7f45",
            Self::Warn => "#a85c00",
            Self::Bad => "#c92a37",
            Self::Unknown => "#687385",
            Self::Locked => "#7a4bc4",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Badge {
    label: String,
    message: String,
    tone: BadgeColour,
}

/// A badge's image in each markup. None holds the message, which will change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snippets {
    pub markdown: String,
    pub html: String,
    pub rst: String,
}

impl Badge {
    pub fn new(label: &str, message: &str, tone: BadgeColour) -> Self {
        Self {
            label: clip(label, 40),
            message: clip(message, 40),
            tone,
        }
    }

    pub fn of_decision(decision: Decision) -> Self {
        let tone = match decision {
            Decision::Ready => BadgeColour::Good,
            Decision::Review => BadgeColour::Warn,
            Decision::Blocked => BadgeColour::Bad,
            Decision::AuthorizationRequired => BadgeColour::Locked,
            _ => BadgeColour::Unknown,
        };
        Self::new("MCP gate", &decision.to_string().replace('-', " "), tone)
    }

    /// How many of a report's cases every implementation ran, passed and agreed on.
    pub fn of_parity(report: &Report) -> Self {
        let is_lone_shard = matches!(&report.runs[..], [run]
            if run.shard.is_some_and(|shard| shard.count > 1));
        if !report.complete || is_lone_shard {
            return Self::new("parity", "incomplete", BadgeColour::Unknown);
        }
        let has_parity = |(case, results): &(&Comparison, &[CaseResult])| {
            let passed = |id: &String| {
                let mut own = results.iter().filter(|one| one.implementation == *id);
                own.any(|result| result.status == Status::Passed)
            };
            matches!(case.verdict, Verdict::Agree | Verdict::Cosmetic)
                && report.implementations.iter().all(passed)
        };
        let (alike, all) = (
            report.cases().filter(has_parity).count(),
            report.comparisons.len(),
        );
        let tone = match report.exit_code {
            Exit::Success if alike == 0 => BadgeColour::Unknown,
            Exit::Success if alike == all => BadgeColour::Good,
            Exit::Success | Exit::Incomplete => BadgeColour::Warn,
            _ => BadgeColour::Bad,
        };
        Self::new("parity", &format!("{alike}/{all}"), tone)
    }

    /// Whether a file holds a badge that parity wrote.
    pub fn is_in(file: &[u8]) -> bool {
        file.starts_with(OPENING.as_bytes())
    }

    /// "parity: 118/120".
    pub fn title(&self) -> String {
        format!("{}: {}", self.label, self.message)
    }

    pub fn svg(&self) -> String {
        let (left, right) = (room(&self.label), room(&self.message));
        let (width, title, colour) = (left + right, xml(&self.title()), self.tone.colour());
        // With `textLength`, the text fits in whichever font the reader has.
        let text = |text: &str, start: usize, room: usize| {
            let (x, length, text) = (start + PADDING, room - 2 * PADDING, xml(text));
            format!(r#"<text x="{x}" y="14" textLength="{length}">{text}</text>"#)
        };
        let (label, message) = (text(&self.label, 0, left), text(&self.message, left, right));
        format!(
            r##"{OPENING} width="{width}" height="20" viewBox="0 0 {width} 20" role="img" aria-label="{title}">
<title>{title}</title>
<rect width="{width}" height="20" rx="3" fill="#454c58"/>
<path d="M{left} 0H{corner}a3 3 0 0 1 3 3v14a3 3 0 0 1-3 3H{left}z" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{label}{message}</g>
</svg>
"##,
            corner = width - 3
        )
    }

    /// `image` is where the SVG will be, and `link` where a click on it leads.
    pub fn snippets(&self, image: &str, link: Option<&str>) -> Snippets {
        let is_plain = |c: &char| c.is_alphanumeric() || *c == ' ';
        let alt: String = self.label.chars().filter(is_plain).collect();
        let image = embeddable_url(image);
        let bare = Snippets {
            markdown: format!("![{alt}]({image})"),
            html: format!(r#"<img src="{}" alt="{alt}">"#, xml(&image)),
            rst: format!(".. image:: {image}\n   :alt: {alt}"),
        };
        match link.map(embeddable_url) {
            None => bare,
            Some(link) => Snippets {
                markdown: format!("[{}]({link})", bare.markdown),
                html: format!(r#"<a href="{}">{}</a>"#, xml(&link), bare.html),
                // A target that ends in `_` would name another target.
                rst: match link.strip_suffix('_') {
                    Some(start) => format!("{}\n   :target: {start}%5F", bare.rst),
                    None => format!("{}\n   :target: {link}", bare.rst),
                },
            },
        }
    }
}

/// `url` with whatever could end it in some markup percent-encoded.
pub fn embeddable_url(url: &str) -> String {
    let encoded = url.bytes().map(|byte| match byte {
        b'!'..=b'~' if !br#"()<>"'`\{}|^"#.contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    encoded.collect()
}

/// The pixels that `text` takes in Verdana of 11 px, near enough, with its padding.
fn room(text: &str) -> usize {
    let tenths = text.chars().map(|c| match c {
        'i' | 'l' => 30,
        ' ' | 'f' | 'j' | 'r' | 't' | '.' | ',' | ':' | '-' | '/' | 'I' => 44,
        'm' | 'w' | 'M' | 'W' => 97,
        'a'..='z' => 66,
        _ if c.is_ascii() => 71,
        _ => 110,
    });
    tenths.sum::<usize>().div_ceil(10) + 2 * PADDING
}

fn xml(text: &str) -> String {
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
    ];
    let escape = |text: String, (mark, entity)| text.replace(mark, entity);
    entities.into_iter().fold(text.to_owned(), escape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_adds_no_markup() {
        let hostile = Badge::new("<a>\"", "</text>&\0", BadgeColour::Good).svg();
        let harmless = Badge::new("a", "b", BadgeColour::Good).svg();
        for mark in ['<', '>', '"', '\0'] {
            assert_eq!(
                hostile.matches(mark).count(),
                harmless.matches(mark).count()
            );
        }
    }

    #[test]
    fn an_address_stays_whole_in_each_markup() {
        let badge = Badge::of_decision(Decision::Ready);
        let snippets = badge.snippets("a (1).svg", Some("https://example.com/?a=\"&b_"));
        assert_eq!(
            snippets.markdown,
            "[![MCP gate](a%20%281%29.svg)](https://example.com/?a=%22&b_)"
        );
        assert_eq!(
            snippets.html,
            r#"<a href="https://example.com/?a=%22&amp;b_"><img src="a%20%281%29.svg" alt="MCP gate"></a>"#
        );
        assert_eq!(
            snippets.rst,
            ".. image:: a%20%281%29.svg\n   :alt: MCP gate\n   :target: https://example.com/?a=%22&b%5F"
        );
    }
}
