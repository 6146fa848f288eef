//! The headers that follow a handshake, and the end of a session.

use mcp_parity_model::{Circumstance, Revision};
use mcp_parity_protocol::Tampering;

use super::{Prober, VERSION, bare};

pub(super) async fn probe(prober: &Prober<'_>) -> Option<()> {
    let (revision, none) = (prober.connection.revision(), Tampering::default);
    if revision >= Revision::V2025_06_18 {
        prober.tampered(none().remove(VERSION)).await?;
        prober.tampered(none().set(VERSION, "1900-01-01")).await?;
        prober.tampered(none().set(VERSION, "no-date")).await?;
    }
    prober.client().session_id()?;
    prober.tampered(none().remove("mcp-session-id")).await?;

    // A server may hold one session only, which then must not be ended here.
    let other = prober.open_aside(revision).await?.ok()??;
    let is_own = prober.client().session_id().as_ref() == Some(&other);
    prober.notice(Circumstance::OtherSession(other));
    if is_own {
        return None;
    }
    let second = prober
        .connection
        .another(prober.client().profile())
        .await
        .ok()?;
    let deleted = bare(second.client(), "DELETE").await;
    if deleted.is_some_and(|response| response.is_success()) {
        Prober::new(&second).tampered(none()).await;
    }
    second.link().stop().await;
    Some(())
}
