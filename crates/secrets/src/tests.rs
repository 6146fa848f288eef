use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use mcp_parity_model::Json;

use super::*;

const KEY: &str = "k7Qm2xV9pL4wZ8rT";

fn knowing(name: &str, value: &str) -> Secrets {
    let secrets = Secrets::default();
    secrets.add_variable(name, value);
    secrets
}

fn shown(secrets: &Secrets, text: &str) -> String {
    secrets.removed(&text.to_owned())
}

#[test]
fn names_are_judged_by_their_words_in_any_case() {
    let secret = "GITHUB_TOKEN api_key PGPASSWORD --client-secret apiKey --accessKey privatekey \
        MYSQL_PWD X-Api-Key APIKey ToKen PASSWORD2 SECRET_URL";
    for name in secret.split(' ') {
        assert!(is_secret_name(name) && is_secret_key(name), "{name}");
    }
    let harmless = "GIT_AUTHOR_NAME SSH_AUTH_SOCK MAX_TOKENS KEYBOARD PWD OLDPWD PATH tokenFile \
        nextPageToken page_token NextToken progressToken continuation_token AUTH_URL SORT_KEY";
    for name in harmless.split(' ') {
        assert!(!is_secret_name(name), "{name}");
    }
    assert!(!is_secret_key("key") && !is_secret_key("pass"));
}

#[test]
fn a_secret_is_found_inside_a_value() {
    let basic = format!("Basic {}", STANDARD.encode(format!("me:{KEY}")));
    for (name, value) in [
        ("DB", "postgres://me:KEY@db/x"),
        ("DB", "me:KEY@tcp(db:3306)/x"),
        ("DB", "Server=db;Pwd=KEY;Encrypt=true"),
        ("DB", "Driver=x;PWD={KEY}"),
        ("DB", "host=db password='KEY' user=me"),
        ("REPO", "https://KEY@example.invalid/r.git"),
        ("API", "https://example.invalid/?a=1&key=KEY#top"),
        ("OPTIONS", "--fast --accessKey KEY"),
        ("HEADERS", r#"{"Authorization": "Bearer KEY"}"#),
        ("HEADERS", r#"[{"name": "X-Api-Key", "value": "KEY"}]"#),
        ("HEADERS", "a=b,x-api-key=KEY,c=d"),
        ("CONFIG", r#"{"db": {"user": "me", "pass": "KEY"}}"#),
        (
            "CONFIG",
            r#"{"inner": "{\"args\": [\"--token\", \"KEY\"]}"}"#,
        ),
        ("CREDENTIALS", r#"{"d": "KEY"}"#),
        ("COOKIE", "theme=dark; sid=KEY"),
        ("AUTH", &basic),
    ] {
        let secrets = knowing(name, &value.replace("KEY", KEY));
        let text = shown(&secrets, &format!("me, db: {KEY}."));
        assert!(text.starts_with("me, db: [redacted "), "{value}: {text}");
    }
}

#[test]
fn a_secret_is_found_in_arguments() {
    for line in [
        "--privateKey|KEY",
        "--token=KEY",
        "-H|X-Api-Key: KEY",
        "--header=Authorization: token KEY",
        "-e|API_TOKEN=KEY",
        "--env=API_TOKEN=KEY",
        "--user|me:KEY",
        "sh|-c|server --password KEY --port 1",
        "--verbose|redis://:KEY@cache",
    ] {
        let words = Vec::from_iter(line.split('|').map(|word| word.replace("KEY", KEY)));
        let secrets = Secrets::default();
        secrets.add_arguments(&words, Path::new("."));
        assert!(shown(&secrets, KEY).starts_with(MARK_START), "{line}");
    }
}

#[test]
fn a_secret_is_removed_however_it_is_escaped_or_cut() {
    let secrets = knowing("TOKEN", "pa55 \"w/ö&😀%41");
    for spelled in [
        r#"pa55 \"w\/\u00f6\u0026\ud83d\ude00%41"#,
        r#"pa55 \\\"w/\\u00F6&😀%41"#,
        "pa55%20%22w%2f%C3%B6%26%F0%9F%98%80%2541",
        "pa55+%22w/%C3%B6%26%F0%9F%98%80%2541",
        "pa55 \"w/…",
        r#"pa55 \"w/\u00…"#,
    ] {
        let text = shown(&secrets, &format!(r"é\n%20<{spelled}>\t"));
        assert_eq!(text, r"é\n%20<[redacted TOKEN]>\t", "{spelled}");
    }
    let text = shown(&knowing("TOKEN", "abc/def+1"), "?k=abc%2Fdef%2B1&abc");
    assert_eq!(text, "?k=[redacted TOKEN, URL-encoded]&abc");
}

#[test]
fn a_secret_is_removed_from_base64_at_every_offset() {
    let secrets = knowing("TOKEN", "k7?>Qm~2x???V9");
    for lead in ["", "a", "ab", "user:"] {
        for alphabet in [STANDARD, URL_SAFE] {
            let text = shown(&secrets, &alphabet.encode(format!("{lead}k7?>Qm~2x???V9!")));
            assert!(text.contains("[redacted TOKEN, base64]"), "{text}");
        }
    }
}

#[test]
fn an_ordinary_word_is_removed_only_from_the_place_of_a_secret() {
    let secrets = knowing("PW", "postgres");
    assert_eq!(
        shown(
            &secrets,
            "postgres://postgres:postgres@db password=postgres, engine: postgres"
        ),
        "postgres://postgres:[redacted PW]@db password=[redacted PW], engine: postgres"
    );
    let json = Json::parse(r#"{"engine":"postgres","password":"postgres"}"#).unwrap();
    let expected = r#"{"engine":"postgres","password":"[redacted PW]"}"#;
    assert_eq!(secrets.removed(&json).to_string(), expected);
    for value in ["supersecret", "xkqzvbnw", "r2D2x", "739104"] {
        assert_eq!(shown(&knowing("PW", value), value), "[redacted PW]");
    }
    assert_eq!(shown(&knowing("PW", "739104"), "17391045"), "17391045");
}

#[test]
fn unknown_tokens_are_removed_and_stay_apart_but_examples_stay() {
    let secrets = Secrets::default();
    let pem = format!("-----BEGIN PRIVATE KEY-----\\n{KEY}\\n{KEY}==\\n-----END PRIVATE KEY-----");
    let jwt = format!("eyJhbGciOiJub25lIn0.{KEY}.{KEY}");
    let tokens = [
        format!("ghp_{KEY}a"),
        format!("ghp_{KEY}b"),
        format!("sk-{KEY}"),
        pem,
        jwt,
    ];
    let marks = tokens.map(|token| shown(&secrets, &format!(r"a\n{token}")));
    assert!(marks.iter().all(|text| !text.contains(KEY)), "{marks:?}");
    assert_ne!(marks[0], marks[1]);
    let harmless = "ghp_xxxxxxxxxxxxxxxxxxxx npm_config_user_agent_string AKIAIOSFODNN7EXAMPLE \
        eyJvZmZzZXQiOjEwfQ task-k7Qm2xV9pL4wZ8rT";
    assert_eq!(shown(&secrets, harmless), harmless);
}

#[test]
fn removing_twice_changes_nothing() {
    let secrets = knowing("API_TOKEN", KEY);
    secrets.add("header", "redacted");
    secrets.add_variable("WHICH_SECRET", "API_TOKEN");
    assert_eq!(
        shown(&secrets, &shown(&secrets, KEY)),
        "[redacted API_TOKEN]"
    );
}

#[test]
fn only_a_removed_secret_that_cannot_be_guessed_has_a_fingerprint() {
    let secrets = knowing("A_TOKEN", KEY);
    secrets.add_variable("B_TOKEN", "MyDogRex2019Spring");
    secrets.add_variable("C_TOKEN", "z1y2x3w4v5u6t7s8");
    secrets.add_variable("D_TOKEN", "a1b2c3d4e5f6g7h8");
    secrets.add_variable("D_TOKEN", "h8g7f6e5d4c3b2a1");
    shown(
        &secrets,
        &format!("{KEY} MyDogRex2019Spring a1b2c3d4e5f6g7h8 h8g7f6e5d4c3b2a1"),
    );
    assert_eq!(
        Vec::from_iter(secrets.fingerprints().into_keys()),
        ["A_TOKEN"]
    );
}

#[test]
fn hostile_text_takes_linear_time() {
    let secrets = knowing("PW", "postgres");
    secrets.add("TOKEN", "aaaaaaaaab");
    let pieces = [
        "sk-",
        "eyJ.",
        "-----BEGIN ",
        "token=",
        "token=\"",
        "key:{",
        "://",
        "%25",
        "\\",
        "a",
    ];
    for piece in pieces
        .into_iter()
        .chain([";pwd={", "Bearer ", "pw=a,", "--pw ", "é…"])
    {
        let began = std::time::Instant::now();
        let text = format!("postgres {}", piece.repeat(200_000 / piece.len()));
        assert_eq!(shown(&secrets, &text), text);
        assert!(began.elapsed().as_secs() < 20, "{piece}");
    }
}

#[test]
fn a_text_looks_secret_by_name_by_place_or_by_shape() {
    for text in [
        "--api-key=x",
        "Authorization: Bearer abc",
        r#"{"token": "a"}"#,
        "postgres://me:pw@db/x",
        "Server=x;Pwd=horse;",
        "https://h/mcp?a=1&key=k",
        "https://h/s/9f8e7d6c5b4a39281706/mcp",
        "AKIAIOSFODNN7EXAMPLE",
    ] {
        assert!(looks_secret(text), "{text}");
    }
    for text in [
        "@modelcontextprotocol/server-everything@2025.1.1",
        "Authorization: Bearer ${TOKEN}",
        "https://h/mcp?key=$KEY",
        "postgres://me:${PW}@db/x",
        r"C:\Tools\NotesServerForWindows.exe",
    ] {
        assert!(!looks_secret(text), "{text}");
    }
}
