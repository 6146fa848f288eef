//! What a running call may wait for: time, another call, or the client.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;

use crate::rpc::Refusal;
use crate::tasks::Task;

#[derive(Default)]
pub(crate) struct Mail {
    /// The calls that are running and not cancelled, by id.
    pub(crate) running: HashSet<Value>,
    /// The client's replies, by id.
    pub(crate) replies: HashMap<Value, Value>,
    /// How many calls of `meet` have come.
    pub(crate) met: u64,
    /// The least severe level to log, by its place in `LOG_LEVELS`.
    pub(crate) log_level: usize,
    pub(crate) subscribed: HashSet<String>,
    /// The URIs and lists that have changed, in order.
    pub(crate) changes: Vec<String>,
    pub(crate) tasks: HashMap<String, Task>,
    pub(crate) closed: bool,
}

#[derive(Default)]
pub(crate) struct Inbox {
    mail: Mutex<Mail>,
    changed: Condvar,
}

impl Inbox {
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Mail) -> T) -> T {
        let outcome = change(&mut self.lock());
        self.changed.notify_all();
        outcome
    }

    /// Holds up a call until `ready`, or for `limit`. One that is cancelled meanwhile, or whose
    /// client leaves, must not be answered.
    pub(crate) fn wait(
        &self,
        call: &Value,
        limit: Duration,
        ready: impl Fn(&Mail) -> bool,
    ) -> Result<(), Refusal> {
        let wanted = |mail: &Mail| !mail.closed && mail.running.contains(call);
        let (mail, _) = self
            .changed
            .wait_timeout_while(self.lock(), limit, |mail| wanted(mail) && !ready(mail))
            .unwrap_or_else(PoisonError::into_inner);
        wanted(&mail).then_some(()).ok_or(Refusal::Silence)
    }

    fn lock(&self) -> MutexGuard<'_, Mail> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
