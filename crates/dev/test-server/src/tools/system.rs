//! Tools about time and the process.

use std::time::Duration;

use super::{Call, failure, outcome, success};
use crate::process;
use crate::rpc::{Answer, Refusal};

pub(super) fn sleep(call: &Call) -> Answer {
    let inbox = &call.session.inbox;
    let time = Duration::from_millis(call.count("ms"));
    inbox.wait(call.request.id, time, |_| false)?;
    success(inbox.update(|mail| mail.running.len()))
}

pub(super) fn meet(call: &Call) -> Answer {
    let inbox = &call.session.inbox;
    let calls = call.count("calls");
    inbox.update(|mail| mail.met += 1);
    inbox.wait(call.request.id, Duration::MAX, |mail| mail.met >= calls)?;
    success("met")
}

pub(super) fn hang(_: &Call) -> Answer {
    Err(Refusal::Silence)
}

pub(super) fn crash(call: &Call) -> Answer {
    process::exit(call.count("status") as i32, call.text("stderr"))
}

pub(super) fn pid(_: &Call) -> Answer {
    success(std::process::id())
}

pub(super) fn cwd(_: &Call) -> Answer {
    outcome(std::env::current_dir().map(|path| path.display().to_string()))
}

pub(super) fn env(call: &Call) -> Answer {
    let name = call.text("name");
    let Ok(value) = std::env::var(name) else {
        return failure(format!("{name} is not set"));
    };
    eprintln!("{name} is {value}");
    success(value)
}

pub(super) fn spawn(call: &Call) -> Answer {
    outcome(process::spawn_child(call.session.options))
}
