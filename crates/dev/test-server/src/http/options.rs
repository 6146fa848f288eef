//! The flags of the HTTP mode.

use clap::{Args, ValueEnum};

#[derive(Debug, Args)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct HttpOptions {
    /// Listen on this loopback port, and print it; 0 picks a free one
    #[arg(long = "http", value_name = "PORT")]
    pub(crate) port: Option<u16>,
    /// The endpoint
    #[arg(long, default_value = "/mcp")]
    pub(super) path: String,
    /// Speak HTTP+SSE in place of Streamable HTTP
    #[arg(long)]
    pub(super) sse: bool,
    /// With --sse, where to have the client post
    #[arg(long, default_value = "/messages", value_name = "URL")]
    pub(super) post_to: String,
    /// How a request is answered
    #[arg(long, value_enum, default_value_t = Replies::Json)]
    pub(super) replies: Replies,
    /// Require this bearer token, or the same as X-API-Key
    #[arg(long)]
    pub(super) token: Option<String>,
    /// With --token, name this authorization server in place of its own origin
    #[arg(long, value_name = "URL")]
    pub(super) issuer: Option<String>,
    /// Answer requests for /moved with a redirect to this URL
    #[arg(long, value_name = "URL")]
    pub(super) moved_to: Option<String>,
    /// Turn every Nth request away with 429
    #[arg(long, value_name = "N")]
    pub(super) throttle: Option<usize>,
    /// With --throttle, what to send as Retry-After
    #[arg(long, default_value = "0")]
    pub(super) retry_after: String,
    /// Want this argument of every tool in the header Mcp-Param-Arg too
    #[arg(long, value_name = "ARG")]
    pub(crate) mirror: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Replies {
    /// With JSON, unless another message comes first
    Json,
    /// With an event stream
    Events,
    /// As `events`, but a call's stream in a session breaks off, and must be resumed
    Resumed,
}
