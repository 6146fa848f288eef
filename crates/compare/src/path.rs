//! Where the walk is. It costs nothing until it is printed.

use std::fmt;

use mcp_parity_model::Location;

#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
    /// A part that the sides have at different positions, or under different names.
    Any(&'a Path<'a>),
}

impl<'a> Path<'a> {
    pub(crate) const fn top(key: &'a str) -> Self {
        Self::Key(&Path::Root, key)
    }

    pub(crate) fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub(crate) fn parent(&self) -> Self {
        match self {
            Self::Root => Self::Root,
            Self::Key(parent, _) | Self::Index(parent, _) | Self::Any(parent) => **parent,
        }
    }

    /// The keys from the root down, without the positions between them.
    pub(crate) fn keys(&self) -> Vec<&'a str> {
        match self {
            Self::Root => Vec::new(),
            Self::Key(parent, key) => [parent.keys(), vec![key]].concat(),
            Self::Index(parent, _) | Self::Any(parent) => parent.keys(),
        }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_str("$"),
            Self::Key(parent, key) => {
                let step = Location::root().key(key).to_string();
                write!(f, "{parent}{}", &step[1..])
            }
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Any(parent) => write!(f, "{parent}[*]"),
        }
    }
}
