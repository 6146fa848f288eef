//! Stands behind a client during a case: keeps its notifications, and answers from the script.

use std::future::ready;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mcp_parity_model::{Bound, Json, Limit, Limits};
use mcp_parity_protocol::{Reply, ServerRequestHandler};
use tokio::sync::{Notify, oneshot};

use super::RELATED_TASK;
use super::script::{Cues, unanswerable};

pub(super) struct ScenarioHandler {
    keeps_notifications: bool,
    limits: Limits,
    notes: Mutex<Notes>,
    arrived: Notify,
}

#[derive(Default)]
struct Notes {
    /// The notifications that no step has taken, each with its number.
    untaken: Vec<(usize, Json)>,
    count: usize,
    bytes: usize,
    /// The limit that the notifications have passed.
    flood: Option<Bound>,
    cues: Cues,
    /// Questions of tasks, for the step that awaits them.
    held: Vec<(Json, oneshot::Sender<Result<Json, Json>>)>,
}

impl ScenarioHandler {
    pub(super) fn new(keeps_notifications: bool, limits: Limits) -> Self {
        Self {
            limits,
            keeps_notifications,
            notes: Mutex::default(),
            arrived: Notify::new(),
        }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers from `cues` from now on, and gives back the earlier ones.
    pub(super) fn prompt(&self, mut cues: Cues) -> Cues {
        let mut notes = self.notes();
        if cues.awaits_task {
            for (question, asker) in notes.held.drain(..) {
                let _ = asker.send(cues.answer(&question).unwrap_or_else(unanswerable));
            }
        }
        std::mem::replace(&mut notes.cues, cues)
    }

    /// The number that the next notification gets.
    pub(super) fn mark(&self) -> usize {
        self.notes().count
    }

    /// Takes up to `limit` wanted notifications from `mark` on, oldest first.
    pub(super) fn take(
        &self,
        mark: usize,
        limit: usize,
        wanted: impl Fn(&Json) -> bool,
    ) -> Result<Vec<Json>, String> {
        let mut notes = self.notes();
        if let Some(bound) = notes.flood {
            return Err(flooded(bound));
        }
        let fits = |(number, message): &mut (usize, Json)| *number >= mark && wanted(message);
        let taken = notes.untaken.extract_if(.., fits).take(limit);
        Ok(taken.map(|(_, message)| message).collect())
    }

    /// Waits until there is a wanted notification from `mark` on, or a flood.
    pub(super) async fn hear(&self, mut mark: usize, wanted: impl Fn(&Json) -> bool) {
        loop {
            let arrival = self.arrived.notified();
            {
                let notes = self.notes();
                let first = notes.untaken.partition_point(|(number, _)| *number < mark);
                let mut fresh = notes.untaken[first..].iter();
                if notes.flood.is_some() || fresh.any(|(_, message)| wanted(message)) {
                    return;
                }
                mark = notes.count;
            }
            arrival.await;
        }
    }
}

impl ServerRequestHandler for ScenarioHandler {
    fn notified(&self, notification: &Json) {
        let mut notes = self.notes();
        if self.keeps_notifications && notes.flood.is_none() {
            let number = notes.count;
            notes.untaken.push((number, notification.clone()));
            notes.count += 1;
            notes.bytes += notification.to_string().len();
            notes.flood = self.limits.passed([
                (Limit::Notifications, notes.count),
                (Limit::NotificationsSize, notes.bytes),
            ]);
            self.arrived.notify_waiters();
        }
    }

    fn answer(&self, question: &Json) -> Option<Reply<'static, Result<Json, Json>>> {
        let mut notes = self.notes();
        let meta = question
            .get("params")
            .and_then(|params| params.get("_meta"));
        let of_task = meta.is_some_and(|meta| meta.get(RELATED_TASK).is_some());
        if of_task && self.keeps_notifications && !notes.cues.awaits_task && is_for_user(question) {
            let (asker, answer) = oneshot::channel();
            notes.held.push((question.clone(), asker));
            return Some(Box::pin(async {
                answer.await.unwrap_or_else(|_| unanswerable())
            }));
        }
        Some(Box::pin(ready(notes.cues.answer(question)?)))
    }
}

pub(crate) fn flooded(bound: Bound) -> String {
    format!("the server sent more notifications than a case keeps: {bound}")
}

/// Whether only a script can answer it.
pub(super) fn is_for_user(question: &Json) -> bool {
    let method = question.str_at("method");
    matches!(
        method,
        Some("sampling/createMessage" | "elicitation/create")
    )
}
