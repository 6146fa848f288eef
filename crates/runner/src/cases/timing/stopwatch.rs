use std::time::Duration;

use mcp_parity_protocol::Completed;
use mcp_parity_spec::{Move, Step, StepAction};

use super::wave::Ticket;

/// Adds up the time in which an attempt waits for its server.
#[derive(Default)]
pub(in crate::cases) struct Stopwatch {
    elapsed: Duration,
    /// For the next request, if it is one of a wave.
    ticket: Option<Ticket>,
}

impl Stopwatch {
    pub(super) fn holding(ticket: Ticket) -> Self {
        Self {
            elapsed: Duration::ZERO,
            ticket: Some(ticket),
        }
    }

    pub(in crate::cases) fn elapsed(&self) -> Duration {
        self.elapsed
    }

    pub(in crate::cases) fn add(&mut self, step: &Step, duration: Duration) {
        if waits_for_server(step) {
            self.elapsed += duration;
        }
    }

    /// Lets a request go when it is due.
    pub(in crate::cases) async fn pace(
        &mut self,
        sending: impl Future<Output = Completed>,
    ) -> Completed {
        match self.ticket.take() {
            Some(ticket) => ticket.pace(sending).await,
            None => sending.await,
        }
    }
}

/// The other steps take as long as parity or the spec makes them.
pub(super) fn waits_for_server(step: &Step) -> bool {
    step.manner.cancel.is_none()
        && !matches!(
            step.action,
            StepAction::Action(_)
                | StepAction::Notify { .. }
                | StepAction::Restart
                | StepAction::Move(Move::Quiet(..) | Move::Reconnect)
        )
}
