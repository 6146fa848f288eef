//! Downloads a published report. No credentials go with the request.

use std::time::Duration;

use mcp_parity_protocol::{http_client, is_loopback, root_cause};
use url::Url;

const MAX_BYTES: usize = 256 << 20;
const MAX_REDIRECTS: usize = 5;

/// The body at `url`. An error never quotes a URL, whose query may be a secret.
pub async fn download(url: &Url, timeout: Duration) -> Result<Vec<u8>, String> {
    let mut url = url.clone();
    for _ in 0..=MAX_REDIRECTS {
        let request = http_client(&url)?.get(url.clone()).timeout(timeout);
        let sent = request.send().await;
        let mut response = sent.map_err(|error| root_cause(&error.without_url()))?;
        let status = response.status();
        let location = response.headers().get("location");
        let target = location.and_then(|target| url.join(target.to_str().ok()?).ok());
        match target.filter(|_| status.is_redirection()) {
            Some(target) if may_follow(&url, &target) => url = target,
            Some(_) => return Err("it redirects away from https, or to this machine".to_owned()),
            None if !status.is_success() => return Err(format!("the answer is HTTP {status}")),
            None => {
                let mut body = Vec::new();
                while let Some(chunk) = response.chunk().await.transpose() {
                    body.extend(chunk.map_err(|error| root_cause(&error.without_url()))?);
                    if body.len() > MAX_BYTES {
                        return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
                    }
                }
                return Ok(body);
            }
        }
    }
    Err(format!("it redirects more than {MAX_REDIRECTS} times"))
}

fn may_follow(from: &Url, to: &Url) -> bool {
    let keeps_tls = to.scheme() == "https" || (from.scheme() == "http" && to.scheme() == "http");
    keeps_tls && (is_loopback(from) || !is_loopback(to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_leaves_neither_tls_nor_the_outside_world() {
        let follows =
            |from: &str, to: &str| may_follow(&from.parse().unwrap(), &to.parse().unwrap());
        assert!(follows("https://a.example", "https://b.example"));
        assert!(follows("http://localhost:1", "http://localhost:2"));
        assert!(!follows("https://a.example", "http://a.example"));
        assert!(!follows("https://a.example", "https://localhost"));
        assert!(!follows("http://a.example", "file:///a"));
    }
}
