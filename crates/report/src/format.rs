//! The forms that a report can take.

use std::io::{self, Write};
use std::str::FromStr;

use mcp_parity_model::Report;

use crate::ci::{write_junit, write_markdown};
use crate::{Detail, write_html, write_json, write_terminal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Terminal,
    Json,
    Html,
    Junit,
    Markdown,
}

impl Format {
    pub fn write(self, report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Terminal => write_terminal(report, detail, out),
            Self::Json => write_json(report, out),
            Self::Html => write_html(report, out),
            Self::Junit => write_junit(report, out),
            Self::Markdown => write_markdown(report, detail, out),
        }
    }

    /// What it is saved as in an output folder.
    pub fn file_name(self) -> Option<&'static str> {
        match self {
            Self::Terminal => None,
            Self::Json => Some("report.json"),
            Self::Html => Some("report.html"),
            Self::Junit => Some("report.xml"),
            Self::Markdown => Some("report.md"),
        }
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "terminal" => Ok(Self::Terminal),
            "json" => Ok(Self::Json),
            "html" => Ok(Self::Html),
            "junit" => Ok(Self::Junit),
            "markdown" => Ok(Self::Markdown),
            _ => Err("choose from terminal, json, html, junit and markdown"),
        }
    }
}
