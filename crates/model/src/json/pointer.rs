//! JSON Pointer (RFC 6901), which schemas and findings use.

use super::Json;

/// The pointer that these keys or indexes make.
pub fn pointer(keys: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escaped = |key: &str| format!("/{}", key.replace('~', "~0").replace('/', "~1"));
    keys.into_iter().map(|key| escaped(key.as_ref())).collect()
}

impl Json {
    /// `pointer` is empty, or starts with a slash.
    pub fn at_pointer(&self, pointer: &str) -> Option<&Self> {
        let mut keys = pointer.split('/');
        keys.next().filter(|start| start.is_empty())?;
        keys.try_fold(self, |value, key| match value {
            Self::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(&key.replace("~1", "/").replace("~0", "~")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_leads_to_the_keys_that_made_it() {
        let json = Json::parse(r#"{"a/b": [{"~1": true}]}"#).unwrap();
        let inner = pointer(["a/b", "0", "~1"]);
        assert_eq!(inner, "/a~1b/0/~01");
        assert_eq!(json.at_pointer(&inner), Some(&Json::Bool(true)));
        assert_eq!(json.at_pointer(""), Some(&json));
        assert_eq!(json.at_pointer("a~1b"), None);
    }
}
