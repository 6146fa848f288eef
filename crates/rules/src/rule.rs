//! What a rule is, and the macro that writes an area's part of the table.

use std::ops::RangeInclusive;

use mcp_parity_model::{Level, Revision, Transport};

pub(crate) const R1: Revision = Revision::V2024_11_05;
pub(crate) const R2: Revision = Revision::V2025_03_26;
pub(crate) const R3: Revision = Revision::V2025_06_18;
pub(crate) const R4: Revision = Revision::V2025_11_25;
pub(crate) const R5: Revision = Revision::V2026_07_28;

/// One thing that a server is held to.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    pub id: &'static str,
    /// The usual level of its findings. The summary tells of any other.
    pub level: Level,
    pub revisions: RangeInclusive<Revision>,
    pub transports: &'static [Transport],
    /// The server capability without which it does not apply.
    pub capability: Option<&'static str>,
    /// Whether it is parity's own, and not a requirement of the specification.
    pub is_own: bool,
    pub summary: &'static str,
    pub fix: &'static str,
    /// The nearest section of the specification.
    pub link: &'static str,
}

impl Rule {
    pub(crate) const fn new(
        id: &'static str,
        level: Level,
        revisions: RangeInclusive<Revision>,
        link: &'static str,
        summary: &'static str,
        fix: &'static str,
    ) -> Self {
        Self {
            id,
            level,
            revisions,
            transports: &[Transport::Stdio, Transport::Http, Transport::Sse],
            capability: None,
            is_own: false,
            summary,
            fix,
            link,
        }
    }

    pub(crate) const fn needs(mut self, capability: &'static str) -> Self {
        self.capability = Some(capability);
        self
    }

    pub(crate) const fn stdio(mut self) -> Self {
        self.transports = &[Transport::Stdio];
        self
    }

    /// Streamable HTTP.
    pub(crate) const fn http(mut self) -> Self {
        self.transports = &[Transport::Http];
        self
    }

    pub(crate) const fn sse(mut self) -> Self {
        self.transports = &[Transport::Sse];
        self
    }

    pub(crate) const fn any_http(mut self) -> Self {
        self.transports = &[Transport::Http, Transport::Sse];
        self
    }

    pub(crate) const fn own(mut self) -> Self {
        self.is_own = true;
        self
    }
}

/// Declares a constant for each rule, and `RULES` with all of them. An entry reads
/// `NAME = id, level, revisions, section of the specification, summary, fix, options…;`
macro_rules! rules {
    ($(
        $name:ident = $id:literal, $level:ident, $first:ident..=$last:ident, $section:literal,
        $summary:literal, $fix:literal $(, $option:ident($($argument:expr)?))*;
    )+) => {
        $(pub(crate) const $name: &$crate::Rule = &$crate::Rule::new(
            $id,
            ::mcp_parity_model::Level::$level,
            $crate::rule::$first..=$crate::rule::$last,
            concat!("https://modelcontextprotocol.io/specification/", $section),
            $summary,
            $fix,
        )$(.$option($($argument)?))*;)+

        pub(crate) const RULES: &[&$crate::Rule] = &[$($name),+];
    };
}

pub(crate) use rules;
