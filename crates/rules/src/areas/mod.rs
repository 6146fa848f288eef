//! The rules. Each area keeps its entries of the table beside its checks.

pub(crate) mod caching;
pub(crate) mod cancel;
pub(crate) mod capabilities;
pub(crate) mod completion;
pub(crate) mod config;
pub(crate) mod connections;
pub(crate) mod content;
pub(crate) mod discover;
pub(crate) mod elicitation;
pub(crate) mod errors;
pub(crate) mod headers;
pub(crate) mod http;
pub(crate) mod jsonrpc;
pub(crate) mod lifecycle;
pub(crate) mod logging;
pub(crate) mod malformed;
pub(crate) mod meta;
pub(crate) mod mrtr;
pub(crate) mod pagination;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod prompts;
pub(crate) mod resources;
pub(crate) mod result;
pub(crate) mod sampling;
pub(crate) mod schema;
pub(crate) mod stdio;
pub(crate) mod subscriptions;
pub(crate) mod tasks;
pub(crate) mod tasks_ext;
pub(crate) mod tool_calls;
pub(crate) mod tools;

pub(crate) const TABLE: &[&[&crate::Rule]] = &[
    stdio::RULES,
    http::replies::RULES,
    http::streams::RULES,
    http::sessions::RULES,
    http::stateless::RULES,
    http::routing::RULES,
    http::sse::RULES,
    http::exposure::RULES,
    http::auth::RULES,
    http::metadata::RULES,
    process::RULES,
    jsonrpc::RULES,
    malformed::RULES,
    schema::RULES,
    meta::RULES,
    errors::RULES,
    lifecycle::RULES,
    discover::RULES,
    result::RULES,
    caching::RULES,
    capabilities::RULES,
    pagination::RULES,
    tools::RULES,
    tool_calls::RULES,
    headers::RULES,
    content::RULES,
    resources::RULES,
    prompts::RULES,
    connections::RULES,
    completion::RULES,
    logging::RULES,
    progress::RULES,
    cancel::RULES,
    subscriptions::RULES,
    mrtr::RULES,
    elicitation::RULES,
    sampling::RULES,
    tasks::RULES,
    tasks_ext::RULES,
    config::RULES,
];
