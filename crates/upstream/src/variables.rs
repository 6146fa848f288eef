//! The variables and files that point a server's HTTP clients at its stand-in.

use std::path::Path;
use std::{env, fs, io};

use crate::authority::pem;
use crate::routes::{LOOPBACK, Routes};

const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
const BUNDLES: [&str; 7] = [
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "DENO_CERT",
];

pub(crate) fn write_files(folder: &Path, authority: &str, routes: &Routes) -> io::Result<()> {
    let mut bundle = authority.to_owned();
    // Many certificates are slow to load, and some clients load them for every request.
    if routes.surroundings.reaches_real_hosts {
        bundle.extend(
            rustls_native_certs::load_native_certs()
                .certs
                .iter()
                .map(|one| pem(one)),
        );
    }
    fs::create_dir_all(folder)?;
    for (name, text) in [
        ("ca.pem", authority),
        ("bundle.pem", &bundle),
        ("node.cjs", include_str!("../preload/node.cjs")),
        (
            "sitecustomize.py",
            include_str!("../preload/sitecustomize.py"),
        ),
    ] {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

/// Adds to the server's `own` variables. The later of two with one name wins.
pub(crate) fn add(own: &mut Vec<(String, String)>, inherits: bool, folder: &Path, routes: &Routes) {
    let file = |name: &str| folder.join(name).to_string_lossy().into_owned();
    let with_earlier = |name: &'static str, added: String, separator: &str| {
        let set = own
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|(_, value)| value.clone());
        let earlier = set
            .or_else(|| env::var(name).ok().filter(|_| inherits))
            .filter(|value| !value.is_empty());
        (
            name,
            Vec::from_iter([added].into_iter().chain(earlier)).join(separator),
        )
    };
    let allowed = routes
        .surroundings
        .direct
        .iter()
        .map(|(host, _)| host.as_str());
    let mut unproxied = Vec::from_iter(allowed.filter(|host| !LOOPBACK.contains(host)));
    if !routes.surroundings.catches_loopback {
        unproxied.extend(["localhost", "127.0.0.1"]);
    }
    let mut added = vec![
        ("PARITY_UPSTREAM_PORT", routes.port.to_string()),
        with_earlier(
            "NODE_OPTIONS",
            format!("--require {:?}", file("node.cjs")),
            " ",
        ),
        with_earlier(
            "PYTHONPATH",
            folder.to_string_lossy().into_owned(),
            if cfg!(windows) { ";" } else { ":" },
        ),
    ];
    if !cfg!(target_os = "linux") {
        added.push(with_earlier(
            "GODEBUG",
            "x509sslcertoverrideplatform=1".to_owned(),
            ",",
        ));
    }
    added.extend(PROXIES.map(|name| (name, format!("http://127.0.0.1:{}", routes.port))));
    added.extend(["NO_PROXY", "no_proxy"].map(|name| (name, unproxied.join(","))));
    added.extend(["ALL_PROXY", "all_proxy"].map(|name| (name, String::new())));
    added.extend(BUNDLES.map(|name| (name, file("bundle.pem"))));
    own.extend(
        added
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value)),
    );
}
