//! A table of the keys that one kind of map may have.

use std::ops::Deref;

use serde_json::Value;

/// Defines static tables. `A + B { ... }` has its own keys and those of `B`. A row is
/// `"name": shape => "description"`, and the word `required` may follow the name.
macro_rules! tables {
    ($(
        $(#[$doc:meta])* $table:ident $(+ $part:ident)* {
            $($key:literal $($required:ident)? : $shape:expr => $about:literal,)*
        }
    )*) => {$(
        $(#[$doc])*
        pub(crate) static $table: std::sync::LazyLock<$crate::schema::table::KeyTable> =
            std::sync::LazyLock::new(|| {
                let own = vec![$($crate::schema::table::KeyDefinition {
                    name: $key,
                    is_required: stringify!($($required)?) == "required",
                    shape: || $shape,
                    about: $about,
                }),*];
                $crate::schema::table::KeyTable::new(own, &[$(&$part),*])
            });
    )*};
}

#[derive(Clone)]
pub(super) struct KeyDefinition {
    pub(super) name: &'static str,
    pub(super) is_required: bool,
    /// Makes the value's JSON Schema, which only editors need.
    pub(super) shape: fn() -> Value,
    pub(super) about: &'static str,
}

/// It dereferences to the names, which is all that the loader needs.
pub(crate) struct KeyTable {
    pub(super) keys: Vec<KeyDefinition>,
    names: Vec<&'static str>,
}

impl KeyTable {
    pub(super) fn new(mut keys: Vec<KeyDefinition>, parts: &[&Self]) -> Self {
        keys.extend(parts.iter().flat_map(|part| &part.keys).cloned());
        let names = keys.iter().map(|key| key.name).collect();
        Self { keys, names }
    }
}

impl Deref for KeyTable {
    type Target = [&'static str];

    fn deref(&self) -> &Self::Target {
        &self.names
    }
}
