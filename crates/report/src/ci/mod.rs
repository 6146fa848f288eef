//! The forms of a report that CI systems read: JUnit XML, Markdown and GitHub's annotations.

mod annotations;
mod faults;
mod gate;
mod junit;
mod markdown;
mod markup;
mod versions;

pub use annotations::write_annotations;
pub use faults::cause_lines;
pub(crate) use junit::write_junit;
pub(crate) use markdown::write_markdown;
