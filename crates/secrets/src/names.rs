//! Which names of variables, flags, headers and keys say that the value is a secret.

use heck::ToSnakeCase;

const SECRET_WORDS: &str = "auth authorization bearer cookie credential credentials creds jwt key \
    pass pat pw pwd";
/// These also count at the end of a word, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "accesskey apikey passphrase passwd password privatekey secret \
    secretkey secrets token";
/// A last word that says where a secret is or what it is like, as in `TOKEN_FILE`.
const DESCRIBING_WORDS: &str = "algorithm count dir enabled env file header length limit method \
    mode name path prefix provider size sock timeout ttl type version";
/// `AUTH_URL` is where one logs in, but `SECRET_URL` is a secret.
const ADDRESS_WORDS: &str = "domain endpoint host issuer port uri url";
/// Tokens and keys that let no one in.
const HARMLESS_ENDINGS: &str = "continuationtoken cursortoken nexttoken pagetoken paginationtoken \
    pagingtoken previoustoken prevtoken progresstoken resumetoken resumptiontoken scrolltoken \
    skiptoken synctoken cachekey foreignkey idempotencykey partitionkey projectkey publickey \
    sortkey";
/// In data, a `key` is a secret only beside one of these.
const KINDS_OF_KEY: &str = "access account api encryption license master private signing \
    subscription";
const MAX_LENGTH: usize = 200;

pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn ends_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|ending| word.ends_with(ending))
}

/// Whether a variable, a flag or a header of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    // The shell keeps its current folder there.
    name != "PWD" && has_secret_word(name, |_, _| true)
}

/// Stricter than [`is_secret_name`], for a key in data: `key` and `pass` are no secrets there.
pub fn is_secret_key(key: &str) -> bool {
    has_secret_word(key, |word, words| match word {
        "key" => words.iter().any(|other| is_among(KINDS_OF_KEY, other)),
        "pass" => words.len() > 1,
        _ => true,
    })
}

fn has_secret_word(name: &str, counts: impl Fn(&str, &[&str]) -> bool) -> bool {
    if name.len() > MAX_LENGTH {
        return false;
    }
    let snake = name.to_snake_case();
    let words = snake.split('_');
    let words = Vec::from_iter(words.map(|word| word.trim_end_matches(|c: char| c.is_numeric())));
    // Whole too, since odd capitals split a word: `ToKen`.
    let (joined, last) = (words.concat(), words.last().copied().unwrap_or_default());
    let is_secret = |word: &&str| {
        (is_among(SECRET_WORDS, word) || ends_among(SECRET_ENDINGS, word)) && counts(word, &words)
    };
    (words.iter().any(is_secret) || ends_among(SECRET_ENDINGS, &joined))
        && !is_among(DESCRIBING_WORDS, last)
        && !ends_among(HARMLESS_ENDINGS, &joined)
        && (!is_among(ADDRESS_WORDS, last) || joined.contains("secret"))
}

/// Whether a value only says what belongs there, as in `DB_PASSWORD=password`.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lists = [SECRET_WORDS, SECRET_ENDINGS, "false none null true"];
    let mut words = lists.iter().flat_map(|list| list.split(' '));
    words.any(|word| word.eq_ignore_ascii_case(value))
}
