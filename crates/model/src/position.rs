use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A place in a file that the user wrote. It carries its line, so that a saved report can quote it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// Relative to the current folder where possible.
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The line, without its ending.
    pub text: Arc<str>,
}

impl Position {
    pub fn new(file: Arc<str>, line: u32, column: u32, text: Arc<str>) -> Self {
        Self {
            file,
            line,
            column,
            text,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
