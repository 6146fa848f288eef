//! The raw JSON-RPC client of parity.
//!
//! It sends what it is told to, reshapes nothing that it receives, and reports every byte in
//! both directions as [`mcp_parity_model::Traffic`].

mod answer;
pub mod auth;
mod client;
mod exact;
mod host;
mod http;
mod inbox;
mod lines;
mod listing;
mod opening;
mod profile;
mod request;
mod rounds;
mod silence;
mod stdio;
mod subscription;
mod uri_template;

pub use answer::Completed;
pub use client::{Client, Observer, Pending};
pub use host::{ServerRequestHandler, accept_elicitation};
pub use http::{
    AuthChallenge, Authorizer, Endpoint, Tampering, crypto_provider, has_valid_header_annotations,
    http_client, is_confidential, is_loopback, mirrored_arguments, root_cause, trust_certificates,
};
pub use listing::{List, Listing};
pub use opening::{Greeting, OpenError, Opening};
pub use profile::{Profile, roots_result};
pub use request::Request;
pub use stdio::Peer;
pub use subscription::Subscription;
pub use uri_template::UriTemplate;

/// What a method of a trait object gives in place of being `async`.
pub type Reply<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;
