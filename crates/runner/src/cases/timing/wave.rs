//! Sends the same step of many attempts, with nothing else done while any is in flight.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, watch};

/// Each channel closes when the last attempt drops its end, so one that fails holds up no other.
pub(super) struct Wave {
    preparing: watch::Sender<()>,
    waiting: watch::Sender<()>,
    slots: Semaphore,
    began: OnceLock<Instant>,
    ended: OnceLock<Instant>,
}

/// One attempt's place in a wave.
pub(super) struct Ticket {
    wave: Arc<Wave>,
    preparing: watch::Receiver<()>,
    waiting: watch::Receiver<()>,
}

impl Wave {
    pub(super) fn new(attempts: usize, concurrency: usize) -> (Arc<Self>, Vec<Ticket>) {
        let wave = Arc::new(Self {
            preparing: watch::Sender::new(()),
            waiting: watch::Sender::new(()),
            slots: Semaphore::new(concurrency),
            began: OnceLock::new(),
            ended: OnceLock::new(),
        });
        let ticket = |_| Ticket {
            wave: Arc::clone(&wave),
            preparing: wave.preparing.subscribe(),
            waiting: wave.waiting.subscribe(),
        };
        let tickets = (0..attempts).map(ticket).collect();
        (wave, tickets)
    }

    /// From the first request to the last answer.
    pub(super) fn span(&self) -> Duration {
        let ends = self.began.get().zip(self.ended.get());
        ends.map_or(Duration::ZERO, |(began, ended)| *ended - *began)
    }
}

impl Ticket {
    /// Sends once all are ready and a slot is free, and returns once all have their answers.
    pub(super) async fn pace<T>(self, sending: impl Future<Output = T>) -> T {
        let wave = self.wave;
        drop(self.preparing);
        wave.preparing.closed().await;
        let slot = wave.slots.acquire().await;
        wave.began.get_or_init(Instant::now);
        let answer = sending.await;
        drop((slot, self.waiting));
        wave.waiting.closed().await;
        wave.ended.get_or_init(Instant::now);
        answer
    }
}
