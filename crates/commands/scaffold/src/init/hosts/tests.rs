use std::path::Path;

use super::HostFile;
use crate::init::ConfigDraft;

/// The config that is written for a host's file in the project `/p`, then the notes.
fn converted(name: &str, text: &str) -> String {
    let here = Path::new("/p");
    let found = HostFile::parse(here.join(name), text)
        .unwrap()
        .servers(here, &[])
        .unwrap();
    ConfigDraft::new(&found.servers, here).to_string() + &found.notes.join("\n")
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn each_host_expands_only_its_own_spellings() {
    let text =
        r#"{"mcpServers": {"s": {"command": "x", "args": ["$A", "${B}", "${env:C}", "${D:-d}"]}}}"#;
    let (b, c, d) = ("env.B", "env.C", r#"env.D | default("d", true)"#);
    for (name, expected) in [
        (
            "claude_desktop_config.json",
            ["$A", "${B}", "${env:C}", "${D:-d}"],
        ),
        (".mcp.json", ["$A", b, "${env:C}", d]),
        (".cursor/mcp.json", ["$A", "${B}", c, "${D:-d}"]),
        ("mcp_config.json", ["$A", "${B}", c, "${D:-d}"]),
        (".gemini/settings.json", ["env.A", b, "${env:C}", d]),
        ("copy.json", ["$A", b, c, d]),
    ] {
        assert_holds(&converted(name, text), &expected);
    }
}

#[test]
fn vs_code_has_comments_commas_and_inputs() {
    let text = r#"{ // a "comment"
        "servers": {
            "My App": { "command": "node", "args": ["${workspaceFolder}${/}a,].js",], /* , */ },
            "web": { "type": "sse", "url": "https://example.invalid/*x*/",
                     "headers": { "Authorization": "Bearer ${input:web-token}" } },
            "socket": { "type": "ws", "url": "ws://example.invalid" },
        },
    }"#;
    let parts = [
        "  my-app:\n    command: [node, \"./a,].js\"]\n",
        "https://example.invalid/*x*/",
        "transport: sse",
        "Bearer {{ env.WEB_TOKEN }}",
        "Set WEB_TOKEN",
        "`socket` was left out",
    ];
    assert_holds(&converted(".vscode/mcp.json", text), &parts);
}

#[test]
fn the_workspace_folder_is_found_from_any_cwd() {
    let text = r#"{"servers": {
        "in": {"command": "x", "cwd": "${workspaceFolder}/a/b", "args": ["${workspaceFolder}/in.js"]},
        "out": {"command": "x", "cwd": "/elsewhere", "args": ["${workspaceFolder}/out.js"]},
        "at": {"command": "x", "args": ["${workspaceFolder}/at.js"]}}}"#;
    let parts = ["cwd: a/b", " ../../in.js", " /p/out.js", " ./at.js"];
    let written = converted(".vscode/mcp.json", text).replace('"', "");
    assert_holds(&written, &parts);
}

#[test]
fn codex_names_its_variables() {
    let text = "[mcp_servers.a]\ncommand = 'x'\ncwd = 'srv'\nstartup_timeout_sec = 15\n\
        [mcp_servers.b]\nurl = 'https://example.invalid'\nbearer_token_env_var = 'T'\n\
        env_http_headers = { X-Org = 'ORG' }\nenabled = false";
    let parts = [
        "cwd: srv",
        "startupTimeout: 15000",
        "Bearer {{ env.T }}",
        "{{ env.ORG }}",
        "enabled: false",
    ];
    assert_holds(&converted(".codex/config.toml", text), &parts);
}

#[test]
fn no_secret_is_copied_wherever_it_stands() {
    let text = r#"{"mcpServers": {
        "a": {"command": "x", "env": {"API_KEY": "hush1", "DB": "pg://u:hush2@h", "LOG": "warn", "T": "${TOKEN:-hush3}"},
              "args": ["--token", "hush4", "--password=hush5", "-H", "Authorization: Bearer hush6", "hush1a2b3c4d5e6f7g"]},
        "b": {"command": "x", "env": {"API_KEY": "hush7"}},
        "c": {"serverUrl": "https://example.invalid?key=hush8", "headers": {"X-Any": "hush9"},
              "auth": {"CLIENT_ID": "me", "CLIENT_SECRET": "hush0"}}}}"#;
    let written = converted("copy.json", text);
    assert!(!written.contains("hush"), "{written}");
    assert_holds(
        &written,
        &[
            "LOG: warn",
            "env.API_KEY }}",
            "env.API_KEY_2 }}",
            "env.A_TOKEN",
            "clientId: me",
        ],
    );
}

#[test]
fn an_error_gives_the_line_and_quotes_nothing() {
    for (name, text) in [
        ("a.json", "// x\n{\"k\": hush}"),
        ("a.toml", "# x\nk = hush"),
    ] {
        let error = HostFile::parse(name.into(), text).err().unwrap();
        assert!(
            error.contains("line 2") && !error.contains("hush"),
            "{error}"
        );
    }
}
