//! What a protected server and its authorization servers publish.

use mcp_parity_model::{Json, Level, Protection, challenge_parameter};
use url::Url;

use crate::formats::is_loopback;
use crate::judge::RuleContext;
use crate::message::Lenient;
use crate::rule::{R2, R5, rules};
use crate::text::{quote, show};

rules! {
    CHALLENGE_HEADER = "auth/challenge-header", Error, R3..=R3, "2025-06-18/basic/authorization#authorization-server-location",
        "A 401 names the resource metadata in `WWW-Authenticate`. With no such metadata anywhere \
         it is a warning, since the server may have a scheme of its own.",
        "Send `WWW-Authenticate: Bearer resource_metadata=\"…\"`.",
        http();
    DISCOVERABLE = "auth/metadata-discoverable", Error, R4..=R5, "2026-07-28/basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements",
        "Resource metadata is where the challenge says, or at a well-known URL. If the challenge \
         names none it is a warning, since the server may have a scheme of its own.",
        "Serve `/.well-known/oauth-protected-resource` to anyone, and name it in the challenge.",
        http();
    LISTS_SERVERS = "auth/metadata-lists-servers", Error, R3..=R5, "2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location",
        "The resource metadata lists an authorization server.",
        "Put the issuer's URL in `authorization_servers`.",
        http();
    RESOURCE = "auth/metadata-resource", Error, R3..=R5, "2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location",
        "Its `resource` is the server's URL, or a parent of it. On loopback another URL is a \
         warning, since it may be the public one.",
        "Set `resource` to the URL that clients use.",
        http();
    CHALLENGE_SCOPE = "auth/challenge-scope", Warning, R4..=R5, "2026-07-28/basic/authorization#scope-selection-strategy",
        "The challenge of a server with resource metadata names the scopes that it needs.",
        "Add `scope=\"…\"` to `WWW-Authenticate`.",
        http();
    NO_OFFLINE_ACCESS = "auth/no-offline-access", Warning, R5..=R5, "2026-07-28/basic/authorization#refresh-tokens",
        "Neither the challenge nor the resource metadata has the scope `offline_access`.",
        "Leave it to the client whether it wants a refresh token.",
        http();
    ORIGIN_METADATA = "auth/origin-metadata", Warning, R2..=R2, "2025-03-26/basic/authorization#server-metadata-discovery",
        "A protected server's origin serves authorization server metadata.",
        "Serve `/.well-known/oauth-authorization-server`.",
        http();
    ISSUER_METADATA = "auth/as-metadata", Error, R3..=R5, "2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery",
        "Each listed authorization server has metadata with that same `issuer`. A difference in \
         the last slash is a warning. parity asks only those at the server's own origin.",
        "List the issuer exactly as its own metadata spells it.",
        http();
    PKCE = "auth/as-pkce", Error, R4..=R5, "2026-07-28/basic/authorization/security-considerations#authorization-code-protection",
        "An authorization server that users log in to has `S256` in \
         `code_challenge_methods_supported`. While the revision is unknown it is a warning.",
        "Publish it: clients must otherwise refuse to log in.",
        http();
    HTTPS = "auth/as-https", Error, R2..=R5, "2026-07-28/basic/authorization/security-considerations#communication-security",
        "An authorization server's URLs use https. On loopback it is a note.",
        "Serve the authorization server over TLS.",
        http();
}

const ENDPOINTS: [&str; 3] = [
    "authorization_endpoint",
    "token_endpoint",
    "registration_endpoint",
];

pub(super) fn check(protection: &Protection, judge: &mut RuleContext) {
    // A server that lets no request in is taken to be a current one.
    let is_settled = judge.settled.is_some();
    judge.settled.get_or_insert(R5);
    if judge.revision() == R2 {
        let found = protection.origin_metadata.as_ref();
        let message = "the server's origin has no authorization server metadata";
        judge.require(ORIGIN_METADATA, found.is_some(), || message);
        return found
            .iter()
            .for_each(|found| check_https(None, found, judge));
    }
    let challenge = protection.challenge.as_deref().unwrap_or_default();
    let is_named = challenge_parameter(challenge, "resource_metadata").is_some();
    let Some(metadata) = &protection.resource_metadata else {
        let (level, message) = match is_named {
            true => (
                Level::Error,
                "the resource metadata that the challenge names is not there",
            ),
            false => (
                Level::Warning,
                "the server wants credentials, but has no resource metadata that says how to get them",
            ),
        };
        judge.fail_at(level, CHALLENGE_HEADER, message);
        return judge.fail_at(level, DISCOVERABLE, message);
    };
    judge.pass(DISCOVERABLE);
    judge.require(
        CHALLENGE_HEADER,
        is_named,
        || "the 401 has no `resource_metadata`",
    );
    check_resource(&protection.url, metadata, judge);
    check_scopes(challenge, metadata, judge);
    let listed = metadata.items_at("authorization_servers");
    judge.require(
        LISTS_SERVERS,
        listed.iter().any(|issuer| issuer.as_str().is_some()),
        || "the resource metadata has no `authorization_servers`",
    );
    for issuer in listed.iter().filter_map(Json::as_str) {
        let found = protection.issuers.iter().find(|(name, _)| name == issuer);
        let document = found.and_then(|(_, document)| document.as_ref());
        check_https(Some(issuer), document.unwrap_or(&Json::Null), judge);
        if found.is_some() {
            check_issuer(issuer, document, is_settled, judge);
        }
    }
}

fn check_resource(url: &str, metadata: &Json, judge: &mut RuleContext) {
    let resource = metadata.member("resource");
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    let level = match (resource.as_str().map(Url::parse), Url::parse(url)) {
        (Some(Ok(named)), Ok(own))
            if named.origin() == own.origin() && folder(&own).starts_with(&folder(&named)) =>
        {
            return judge.pass(RESOURCE);
        }
        (Some(Ok(_)), _) if is_loopback(url) => Level::Warning,
        _ => Level::Error,
    };
    let found = show(resource);
    let message = format!("the metadata's `resource` is {found}, which is not this server");
    judge.fail_at(level, RESOURCE, message);
}

fn check_scopes(challenge: &str, metadata: &Json, judge: &mut RuleContext) {
    let named = challenge_parameter(challenge, "scope");
    judge.require(
        CHALLENGE_SCOPE,
        named.is_some(),
        || "the challenge has no `scope`",
    );
    let supported = metadata.items_at("scopes_supported").iter();
    let mut all = supported
        .filter_map(Json::as_str)
        .chain(named.iter().flat_map(|scopes| scopes.split(' ')));
    judge.require(
        NO_OFFLINE_ACCESS,
        all.all(|scope| scope != "offline_access"),
        || "the server asks for the scope `offline_access`",
    );
}

fn check_issuer(issuer: &str, document: Option<&Json>, is_settled: bool, judge: &mut RuleContext) {
    let subject = format!("the authorization server {}", quote(issuer));
    let Some(document) = document else {
        return judge.fail(ISSUER_METADATA, format!("{subject} has no metadata"));
    };
    let message = format!("{subject} calls itself {}", show(document.member("issuer")));
    match document.str_at("issuer") {
        Some(own) if own == issuer => judge.pass(ISSUER_METADATA),
        Some(own) if own.trim_end_matches('/') == issuer.trim_end_matches('/') => {
            judge.fail_at(Level::Warning, ISSUER_METADATA, message);
        }
        _ => judge.fail(ISSUER_METADATA, message),
    }
    let methods = document.items_at("code_challenge_methods_supported");
    if methods.iter().any(|method| method.as_str() == Some("S256")) {
        judge.pass(PKCE);
    } else if document.has("authorization_endpoint") {
        let level = if is_settled {
            Level::Error
        } else {
            Level::Warning
        };
        let message = format!("{subject} lacks `S256` in `code_challenge_methods_supported`");
        judge.fail_at(level, PKCE, message);
    }
}

fn check_https(issuer: Option<&str>, document: &Json, judge: &mut RuleContext) {
    let endpoints = ENDPOINTS.iter().filter_map(|key| document.str_at(key));
    let is_plain = |url: &&str| !Url::parse(url).is_ok_and(|url| url.scheme() == "https");
    let plain = issuer.into_iter().chain(endpoints).filter(is_plain);
    match plain.min_by_key(|url| is_loopback(url)) {
        Some(url) => {
            let level = if is_loopback(url) {
                Level::Note
            } else {
                Level::Error
            };
            judge.fail_at(level, HTTPS, format!("{} is not an https URL", quote(url)));
        }
        None => judge.pass(HTTPS),
    }
}
