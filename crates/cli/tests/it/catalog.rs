//! `parity catalog`.

use serde_json::Value;

use crate::support::{Project, items};

fn listing(servers: &str) -> Project {
    let catalog = format!("version: 1\nbaseUrl: https://example.com/a&b\nservers: {servers}");
    Project::empty().file("catalog.yaml", &catalog)
}

fn standings(project: &Project) -> Vec<String> {
    let site: Value = serde_json::from_str(&project.read("site/catalog.json")).unwrap();
    let told = |one: &Value| format!("{} {}", one["id"], one["standing"]).replace('"', "");
    items(&site["servers"]).iter().map(told).collect()
}

#[test]
fn each_server_gets_its_own_result_whatever_the_others_do() {
    let project = listing(
        r#"
        dead: { command: test-server --fault fail-start }
        faulty: { command: test-server --fault duplicate-tool --fault bad-schema }
        locked:
          command: test-server --http {{ port }} --token opensesame
          url: http://127.0.0.1:{{ port }}/mcp
        absent: { command: test-server, requires: [no-such-toolchain] }
        off: { command: test-server, enabled: false }
        good: { command: test-server, description: Does *all* right. }
        "#,
    );
    project
        .parity("catalog")
        .exits(3)
        .says(&["reachable, unverified", "site/index.html"]);
    assert_eq!(
        standings(&project),
        [
            "dead unreachable",
            "faulty failed",
            "locked unverified",
            "absent unchecked",
            "good passed"
        ]
    );
    for (id, words) in [
        ("good", "passed"),
        ("locked", "reachable, unverified"),
        ("absent", "not checked"),
    ] {
        let badge = project.read(&format!("site/servers/{id}/badge.svg"));
        assert!(
            badge.contains(&format!("<title>MCP protocol: {words}<")),
            "{badge}"
        );
        assert!(
            project
                .read(&format!("site/servers/{id}/index.html"))
                .contains(words)
        );
        assert!(
            project
                .path(&format!("site/servers/{id}/report.html"))
                .exists()
        );
    }
    let sitemap = project.read("site/sitemap.xml");
    assert_eq!(sitemap.matches("<loc>").count(), 6);
    assert!(
        sitemap.contains("<loc>https://example.com/a&amp;b/servers/good/</loc>"),
        "{sitemap}"
    );
    let llms = project.read("site/llms.txt");
    assert!(
        llms.contains("\n- [good](https://example.com/a&b/servers/good/): "),
        "{llms}"
    );
    assert!(llms.contains(r"Does \*all\* right."), "{llms}");
}

#[test]
fn nothing_checked_is_no_success() {
    let project = listing("{ a: { command: test-server, requires: [no-such-toolchain] } }");
    project.parity("catalog").exits(2);
    project.parity("catalog --exit-zero").exits(0);
    project.env("CI", "true").parity("catalog").exits(3);
}

#[test]
fn text_stays_text_and_secrets_stay_out() {
    let project = listing(
        r#"
        a:
          name: "<evil>](x)\n# Evil"
          category: '"><evil>'
          command: test-server
          args: [--rename-tool, 'echo="><evil>[x](y)', --rename-tool, "add={{ env.API_TOKEN }}"]
        "#,
    );
    let project = project.env("API_TOKEN", "hunter2hunter2");
    project.parity("catalog --exit-zero").exits(0);
    let own = ["index.html", "report.html", "badge.svg"].map(|name| format!("servers/a/{name}"));
    for file in own
        .iter()
        .map(String::as_str)
        .chain(["index.html", "sitemap.xml", "llms.txt"])
    {
        let text = project.read(&format!("site/{file}"));
        assert!(
            !text.contains("<evil>") && !text.contains("hunter2"),
            "{file}"
        );
    }
    assert!(!project.read("site/catalog.json").contains("hunter2"));
    assert!(
        project
            .read("site/servers/a/index.html")
            .contains("&gt;&lt;evil&gt;[x](y)")
    );
    let llms = project.read("site/llms.txt");
    assert!(
        llms.contains(r"- [\<evil\>\](x) \# Evil](") && !llms.contains("(y)"),
        "{llms}"
    );
}

#[test]
fn mistakes_are_told_at_once_with_their_lines() {
    let project = listing(
        r#"
        ../up: { command: test-server }
        b: { command: test-server, homepage: "javascript:alert(1)" }
        c: { command: test-server, categry: files }
        "#,
    );
    project.parity("catalog").exits(2).says(&[
        "`../up` is not an id",
        "catalog.yaml:4:",
        "this is not a link",
        "catalog.yaml:5:",
        "did you mean `category`?",
        "catalog.yaml:6:",
    ]);
    assert!(project.journal("start").is_empty() && !project.path("site").exists());
    listing("{}")
        .parity("catalog")
        .exits(2)
        .says(&["enables no server"]);
    let newer = Project::empty().file("catalog.yaml", "version: 2");
    newer
        .parity("catalog")
        .exits(2)
        .says(&["newer than this parity"]);
}

#[test]
fn a_site_replaces_only_a_site_and_drops_what_is_no_longer_listed() {
    let project = listing("{ a: { command: ./none }, b: { command: ./none } }");
    let project = project
        .file("site/index.html", "mine")
        .file("site/CNAME", "mine");
    project.parity("catalog").exits(2).says(&["--force"]);
    assert_eq!(project.read("site/index.html"), "mine\n");
    project.parity("catalog --force").exits(3);
    assert!(project.path("site/servers/b/badge.svg").exists());

    let project = project.file("catalog.yaml", "servers: { a: { command: test-server } }");
    project.parity("catalog").exits(0).says(&["set `baseUrl`"]);
    assert_eq!(standings(&project), ["a passed"]);
    assert!(!project.path("site/servers/b").exists() && project.path("site/CNAME").exists());
}
