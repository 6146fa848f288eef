use std::path::Path;

use super::HostFile;
use crate::init::ConfigDraft;

/// The config that is written for a host's file in the project `/p`, then the notes.
fn converted(name: &str, text: &str) -> String {
    let here = Path::new("/p");
    let found = HostFile::parse(here.join(name), text)
        .unwrap()
        .servers_at(here, None, &[])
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
fn opencode_lists_its_command_and_has_variables_without_a_dollar() {
    let servers = r#"{
        "notes": {"type": "local", "command": ["my node", "n.js"], "environment": {"A": "{env:B}", "C": "${D}"}},
        "web": {"type": "remote", "url": "https://example.invalid", "oauth": false, "enabled": false,
                "headers": {"X-Key": "{file:~/keys/web-key}"}}}"#;
    let parts = [
        "my node",
        "n.js]",
        "{{ env.B }}",
        "${D}",
        "enabled: false",
        "Set WEB_KEY",
    ];
    // Version 2 moved them into `mcp.servers`. `server` is opencode's own port, not mcp-jest's key.
    for mcp in [servers.to_owned(), format!(r#"{{"servers": {servers}}}"#)] {
        let text = format!(r#"{{"server": {{"port": 4096}}, "mcp": {mcp}}}"#);
        assert!(
            !HostFile::parse("opencode.jsonc".into(), &text)
                .unwrap()
                .is_mcp_jest()
        );
        let written = converted("opencode.jsonc", &text);
        assert_holds(&written, &parts);
        assert!(!written.contains("oauth"), "{written}");
    }
}

#[test]
fn zed_has_flat_and_nested_commands() {
    let text = r#"{"context_servers": {
        "flat": {"command": "x", "args": ["${A}"], "enabled": false},
        "nested": {"command": {"path": "y", "args": ["z"], "env": {"LOG": "warn"}}, "settings": {}},
        "extension": {"settings": {}}}}"#;
    let parts = [
        "${A}",
        "enabled: false",
        "z]",
        "LOG: warn",
        "`extension` was left out",
    ];
    assert_holds(&converted(".zed/settings.json", text), &parts);
}

#[test]
fn a_plugin_runs_in_its_own_folder() {
    let servers = r#"{"server": {"command": "${CLAUDE_PLUGIN_ROOT}/bin/serve",
        "env": {"DB": "${CLAUDE_PLUGIN_DATA}/db", "KEY": "${user_config.api_key}"}}}"#;
    let manifest = format!(r#"{{"name": "notes", "mcpServers": {servers}}}"#);
    let parts = [
        "./bin/serve",
        "cwd: notes",
        "{{ state }}/db",
        "env.API_KEY",
        "Set API_KEY",
    ];
    assert!(
        !HostFile::parse(".mcp.json".into(), servers)
            .unwrap()
            .is_mcp_jest()
    );
    assert_holds(&converted("notes/.mcp.json", servers), &parts);
    assert_holds(
        &converted("notes/.claude-plugin/plugin.json", &manifest),
        &parts,
    );
    let extension =
        r#"{"mcpServers": {"s": {"command": "node", "args": ["${extensionPath}${/}s.js"]}}}"#;
    assert_holds(
        &converted("notes/gemini-extension.json", extension),
        &["./s.js", "cwd: notes"],
    );
}

/// Which of the servers `a` and `b` in `config` are on, if `other` holds `settings`. Both paths
/// are below a folder with `home` and the project `p`, for which `PROJECT` stands.
fn switched_on(
    config: &str,
    other: &str,
    settings: &str,
    names: &[String],
) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    let project = serde_json::to_string(&at("p")).unwrap();
    let servers = serde_json::json!({"a": {"command": "x"}, "b": {"command": "x"}});
    let mut settings: serde_json::Value =
        serde_json::from_str(&settings.replace("PROJECT", &project)).unwrap();
    if other == config {
        settings["mcpServers"] = servers.clone();
    }
    for (path, value) in [
        (config, serde_json::json!({"mcpServers": servers})),
        (other, settings),
    ] {
        std::fs::create_dir_all(at(path).parent().unwrap()).unwrap();
        std::fs::write(at(path), value.to_string()).unwrap();
    }
    let found = HostFile::read(&at(config))?.servers_at(&at("p"), Some(&at("home")), names)?;
    let enabled = found.servers.into_iter().filter(|server| server.enabled);
    Ok(enabled.map(|server| server.id).collect())
}

#[test]
fn a_server_is_off_wherever_its_host_says_so() {
    let (gemini, claude) = ("p/.gemini/settings.json", "p/.mcp.json");
    let toggled = r#"{"projects": {PROJECT: {"disabledMcpServers": ["b"]}, "/other": {"disabledMcpServers": ["a"]}}}"#;
    for (config, other, settings) in [
        (gemini, gemini, r#"{"mcp": {"excluded": ["B"]}}"#),
        (gemini, gemini, r#"{"mcp": {"allowed": ["a"]}}"#),
        (
            gemini,
            "home/.gemini/settings.json",
            r#"{"mcp": {"excluded": ["b"], "allowed": []}}"#,
        ),
        (
            gemini,
            "home/.gemini/mcp-server-enablement.json",
            r#"{"a": {"enabled": true}, "b": {"enabled": false}}"#,
        ),
        (
            claude,
            "p/.claude/settings.local.json",
            r#"{"disabledMcpjsonServers": ["b"]}"#,
        ),
        (claude, "home/.claude.json", toggled),
        ("home/.claude.json", "home/.claude.json", toggled),
    ] {
        assert_eq!(
            switched_on(config, other, settings, &[]).unwrap(),
            ["a"],
            "{settings}"
        );
        assert_eq!(
            switched_on(config, other, settings, &["b".to_owned()]).unwrap(),
            ["b"]
        );
    }
    let of_other_host = switched_on("p/.cursor/mcp.json", "home/.claude.json", toggled, &[]);
    assert_eq!(of_other_host.unwrap(), ["a", "b"]);
    let none = switched_on(gemini, gemini, r#"{"mcp": {"allowed": ["c"]}}"#, &[]);
    assert_holds(&none.unwrap_err(), &["switched off", "a, b"]);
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
