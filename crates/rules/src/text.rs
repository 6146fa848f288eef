//! A server's text inside a message, and small tests on names.

use mcp_parity_model::excerpt;
pub(crate) use mcp_parity_model::excerpt_json as show;

/// One line of bounded length, with no control character left to act on a terminal.
pub(crate) fn plain(text: &str) -> String {
    let mut line = String::new();
    for character in excerpt(text, 800).chars() {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", excerpt(text, 200))
}

/// A name without its case and punctuation.
fn letters(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether a name contains one of the `words`, whatever its case and punctuation.
pub(crate) fn mentions(name: &str, words: &[&str]) -> bool {
    let letters = letters(name);
    words.iter().any(|word| letters.contains(word))
}

/// Servers may have methods and resources that they never list, so only a name that says so is
/// sure not to exist.
pub(crate) fn looks_made_up(name: &str) -> bool {
    let signs = ["nosuch", "nonexistent", "doesnotexist", "unknownmethod"];
    name.starts_with("parity/") || name.starts_with("parity:") || mentions(name, &signs)
}

/// Whether a field's name says that it holds a credential or payment detail.
pub(crate) fn looks_secret(name: &str) -> bool {
    let letters = letters(name);
    let endings = "password passphrase secret apikey privatekey accesstoken authtoken apitoken \
                   bearertoken refreshtoken cardnumber creditcard cvv";
    endings.split(' ').any(|ending| letters.ends_with(ending))
}
