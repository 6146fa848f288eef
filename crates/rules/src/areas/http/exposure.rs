//! Who can reach a server: web pages, and other machines.

use std::net::IpAddr;

use mcp_parity_model::Level;

use super::response::WatchedResponse;
use crate::formats::is_loopback;
use crate::judge::RuleContext;
use crate::rule::rules;
use crate::text::quote;

rules! {
    ORIGIN_VALIDATED = "http/origin-validated", Error, R1..=R5, "2026-07-28/basic/transports/streamable-http#security--endpoint",
        "A request from a foreign `Origin` is refused. Beyond loopback it is a warning, since \
         such a server may be meant for any web page.",
        "Check `Origin`, when it is there, against a list: any web page can otherwise reach a \
         local server by DNS rebinding.",
        any_http();
    ORIGIN_403 = "http/origin-403", Error, R4..=R5, "2026-07-28/basic/transports/streamable-http#security--endpoint",
        "That refusal has status 403.",
        "Answer a foreign `Origin` with 403.",
        http();
    BIND_LOOPBACK = "http/bind-loopback", Warning, R1..=R5, "2026-07-28/basic/transports/streamable-http#security--endpoint",
        "A local server listens on loopback only. It is checked on Linux, for a server that \
         parity launched.",
        "Bind to 127.0.0.1 unless told otherwise.",
        any_http();
}

/// Tells whether the request came from a foreign origin.
pub(super) fn origin(response: &WatchedResponse, judge: &mut RuleContext) -> bool {
    let http = response.http;
    // The value of a header that the user gave is left empty.
    let Some(origin) = http.request_header("origin").filter(|o| !o.is_empty()) else {
        return false;
    };
    let request = format!("a request with {}", quote(&format!("Origin: {origin}")));
    if http.is_success() && response.code().is_none() {
        let level = match is_loopback(&http.url) {
            true => Level::Error,
            false => Level::Warning,
        };
        judge.fail_at(level, ORIGIN_VALIDATED, format!("{request} was served"));
    } else {
        judge.pass(ORIGIN_VALIDATED);
        judge.require(ORIGIN_403, http.status == 403, || {
            format!("{request} {}; 403 is required", response.outcome())
        });
    }
    true
}

pub(super) fn listens(addresses: &[IpAddr], judge: &mut RuleContext) {
    let is_exposed = |address: &&IpAddr| !address.to_canonical().is_loopback();
    let exposed = addresses.iter().find(is_exposed);
    let problem =
        exposed.map(|address| format!("the server listens on `{address}`, beyond loopback"));
    judge.verdict(BIND_LOOPBACK, problem);
}
