//! The requests with which parity puts a server to the protocol's rules.
//!
//! A probe only sends. The rules judge what comes back, as they do all other traffic.

pub mod catalog;
mod expected;
mod http;
mod lists;
mod openings;
mod plan;
mod probe;
mod tour;
mod visit;

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::{StreamExt, stream};
use mcp_parity_model::Report;
use mcp_parity_runner::Session;
use mcp_parity_spec::Spec;

pub use crate::http::authorization;
use crate::tour::{Tour, TourContext};

/// What a validation needs beyond the session's settings.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// They tell which tools make up each of a server's `expectedCategories`.
    pub specs: &'a [Spec],
    /// How long a tool, a resource or a prompt may work before it is cancelled without blame.
    pub patience: Duration,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            specs: &[],
            patience: Duration::from_secs(1),
        }
    }
}

/// Probes the session's servers, and gives its report.
pub async fn validation_report(mut session: Session, options: Options<'_>) -> Report {
    validate(&mut session, options).await;
    session.finish()
}

/// Probes each server of the session, which is then free for more work.
pub fn validate<'a>(session: &'a mut Session, options: Options<'a>) -> LocalBoxFuture<'a, ()> {
    Box::pin(async move {
        let notices = session.until_interrupted(tour_all(session, options)).await;
        for notice in notices.into_iter().flatten() {
            session.add_notice(notice);
        }
    })
}

/// All servers are met first, since one's annotations can keep a tool from being called on another.
async fn tour_all(session: &Session, options: Options<'_>) -> Vec<String> {
    let limit = session.settings().parallel_implementations.max(1);
    let meetings = session.servers().iter();
    let meetings = meetings.map(|server| Tour::begin(session, server, options.specs));
    let tours: Vec<_> = stream::iter(meetings).buffered(limit).collect().await;
    let tours: Vec<_> = tours.into_iter().flatten().collect();
    let shared = TourContext {
        session,
        patience: options.patience,
        tools: tours.iter().map(Tour::tools).collect(),
    };
    let rest = stream::iter(tours).map(|tour| tour.finish(&shared));
    rest.buffered(limit).concat().await
}
