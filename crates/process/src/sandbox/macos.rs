//! The profile for macOS's `sandbox-exec`.

use std::ffi::OsString;

use super::SandboxPolicy;

/// Of two rules that match, the later one wins.
const BASE: &str = r#"(version 1)
(allow default)
(deny file-write* network-outbound signal appleevent-send lsopen user-preference-write job-creation)
(allow signal (target same-sandbox))
(allow file-write-data (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow network-outbound (remote unix-socket (subpath (param "PATH0"))))
"#;
const NAME_LOOKUPS: &str =
    r#"(allow network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))"#;

/// Paths go in as parameters, so that none needs quoting.
pub(super) fn prefix(policy: &SandboxPolicy, ports: &[u16]) -> Vec<OsString> {
    let mut words = vec![OsString::from("/usr/bin/sandbox-exec")];
    let mut profile = BASE.to_owned();
    for (index, path) in [&policy.root]
        .into_iter()
        .chain(&policy.writable)
        .enumerate()
    {
        let mut definition = OsString::from(format!("PATH{index}="));
        definition.push(path);
        words.extend(["-D".into(), definition]);
        profile += &format!("(allow file-write* (subpath (param \"PATH{index}\")))\n");
    }
    // A profile can name no host but this machine, so any other opens its port on all.
    let allowed = policy.hosts.iter().map(|(host, port)| match host.as_str() {
        "localhost" | "127.0.0.1" | "::1" => ("localhost", port),
        _ => ("*", port),
    });
    for (host, port) in allowed.chain(ports.iter().map(|port| ("localhost", port))) {
        profile += &format!("(allow network-outbound (remote ip \"{host}:{port}\"))\n");
    }
    if !policy.hosts.is_empty() {
        profile += NAME_LOOKUPS;
    }
    words.extend(["-p".into(), profile.into()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_opens_only_what_the_policy_names_and_holds_no_path() {
        let policy = SandboxPolicy {
            root: r#"/tmp/a")"#.into(),
            hosts: vec![("localhost".into(), 5432)],
            ..SandboxPolicy::default()
        };
        let words = prefix(&policy, &[4000]);
        assert_eq!(words[1..3], ["-D", r#"PATH0=/tmp/a")"#]);
        let profile = words[4].to_str().unwrap();
        assert!(!profile.contains("/tmp/a"));
        let opened = profile.lines().filter(|line| line.contains("remote ip"));
        let opened = Vec::from_iter(opened.filter_map(|line| line.split('"').nth(1)));
        assert_eq!(opened, ["localhost:5432", "localhost:4000"]);
    }
}
