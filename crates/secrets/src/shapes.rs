//! What a value's look says: a token with a well-known prefix, a random word, an ordinary word.

use std::ops::Range;

/// How tokens begin. No word begins like these.
const DISTINCT_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxe- \
    xoxp- xoxr- xoxs- xapp- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ shpat_ dop_v1_ lin_api_ \
    GOCSPX-";
/// Names begin like these too (`npm_config_cache`), so the rest must look random.
const COMMON_PREFIXES: &str = "sk- sk_ rk_ npm_ hf_ pypi- gsk_ xai- ntn_ sbp_ tvly-";
const JWT: &str = "eyJ";
const PEM: &str = "-----BEGIN ";
const MIN_TOKEN_BODY: usize = 16;
const MAX_WORD_LETTERS: usize = 12;

pub(crate) fn prefixes() -> impl Iterator<Item = &'static str> {
    let listed = DISTINCT_PREFIXES
        .split(' ')
        .chain(COMMON_PREFIXES.split(' '));
    listed.chain([JWT, PEM, "AKIA", "ASIA", "AIza"])
}

fn is_in_token(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn token_length(text: &str) -> usize {
    text.find(|c| !is_in_token(c)).unwrap_or(text.len())
}

/// The token or private key that begins at `start`, where `text` has that prefix.
pub(crate) fn token_at(text: &str, start: usize, prefix: &str) -> Option<Range<usize>> {
    if prefix == PEM {
        return private_key_at(text, start + PEM.len());
    }
    if text[..start].ends_with(is_in_token) {
        return None;
    }
    let mut end = start + token_length(&text[start..]);
    let body = &text[start + prefix.len()..end];
    let fits = match prefix {
        JWT => {
            for _ in ["payload", "signature"] {
                let length = token_length(text[end..].strip_prefix('.')?);
                end += 1 + Some(length).filter(|length| *length >= 8)?;
            }
            true
        }
        "AKIA" | "ASIA" => body.len() == 16 && !body.contains(|c: char| c.is_lowercase()),
        "AIza" => body.len() == 35,
        _ if body.len() < MIN_TOKEN_BODY => false,
        _ => DISTINCT_PREFIXES.split(' ').any(|one| one == prefix) || is_random(body),
    };
    fits.then_some(start..end)
}

/// The lines between `-----BEGIN … PRIVATE KEY-----` and the next dashes.
fn private_key_at(text: &str, label: usize) -> Option<Range<usize>> {
    let (kind, rest) = text[label..].split_once("-----")?;
    let is_in_body = |c: char| c.is_ascii_alphanumeric() || "+/=\\\r\n\t ".contains(c);
    let body = &rest[..rest.find(|c| !is_in_body(c)).unwrap_or(rest.len())];
    let start = text.len() - rest.len();
    let is_key = kind.contains("PRIVATE KEY") && body.trim().len() >= MIN_TOKEN_BODY;
    is_key.then(|| start + body.len() - body.trim_start().len()..start + body.trim_end().len())
}

/// Whether a token is of the kind that documentation shows: `ghp_xxxxxxxx…`.
pub(crate) fn is_example(token: &str) -> bool {
    match token.starts_with("AKIA") || token.starts_with("ASIA") {
        true => token.ends_with("EXAMPLE"),
        false => turns(token) < 3,
    }
}

/// How often a digit meets a letter, or a capital follows a small letter.
fn turns(text: &str) -> usize {
    let is_turn = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    text.as_bytes().windows(2).filter(is_turn).count()
}

/// Whether a value looks made by a machine, and so cannot be guessed.
pub(crate) fn is_random(value: &str) -> bool {
    value.len() >= MIN_TOKEN_BODY && turns(value) >= 6
}

/// Whether `text` has a long word that mixes digits and letters, or both cases all the way.
pub(crate) fn has_random_word(text: &str) -> bool {
    let is_mixed = |word: &str| {
        let changes = |test: fn(&u8) -> bool| {
            let pairs = word.as_bytes().windows(2);
            pairs.filter(|two| test(&two[0]) != test(&two[1])).count()
        };
        changes(u8::is_ascii_digit) >= 3 || changes(u8::is_ascii_uppercase) * 3 > word.len()
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.len() >= 16).any(is_mixed)
}

pub(crate) fn has_uuid(text: &str) -> bool {
    let groups = Vec::from_iter(text.split(|c: char| !c.is_ascii_hexdigit()).map(str::len));
    groups.windows(5).any(|five| five == [8, 4, 4, 4, 12])
}

/// Whether a value is likely to occur by chance, like `postgres`, `5432` or `v1`.
pub(crate) fn is_ordinary(value: &str) -> bool {
    if !value.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return value.len() < 4 || (value.len() < crate::MIN_LENGTH && turns(value) < 2);
    }
    let lower = value.to_ascii_lowercase();
    let mut consonants = lower.split(['a', 'e', 'i', 'o', 'u', 'y']);
    let is_made_up = value.len() > MAX_WORD_LETTERS
        || turns(value) > 0
        || consonants.any(|run| run.len() > 5)
        || ["secret", "passw", "token"]
            .iter()
            .any(|part| lower.contains(part));
    value.len() < crate::MIN_LENGTH || !is_made_up
}
