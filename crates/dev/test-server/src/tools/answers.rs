//! Tools that answer as the call says.

use std::sync::atomic::Ordering;

use serde_json::json;

use super::{Call, failure, success};
use crate::fault::Fault;
use crate::rpc::{Answer, Refusal, WITH_STRUCTURED_CONTENT};

pub(super) fn echo(call: &Call) -> Answer {
    let text = call.text("text");
    if call.session.options.echo_schema.is_none() {
        return success(text);
    }
    let structured = json!({ "text": text });
    let mut result = success(&structured)?;
    result["structuredContent"] = structured;
    Ok(result)
}

pub(super) fn add(call: &Call) -> Answer {
    let terms = ["a", "b"].map(|name| call.arguments[name].as_f64());
    let sum: f64 = terms.into_iter().flatten().sum();
    if !sum.is_finite() {
        return failure("The sum is too large");
    }
    let structured = json!({ "sum": sum });
    let mut result = success(&structured)?;
    let drops_it = call.session.options.has(Fault::NoStructuredContent);
    if call.request.revision >= WITH_STRUCTURED_CONTENT && !drops_it {
        result["structuredContent"] = structured;
    }
    Ok(result)
}

pub(super) fn as_json(call: &Call) -> Answer {
    success(&call.arguments["value"])
}

pub(super) fn result(call: &Call) -> Answer {
    Ok(call.arguments["result"].clone())
}

pub(super) fn fail(call: &Call) -> Answer {
    match call.arguments["code"].as_i64() {
        Some(code) => Err(Refusal::new(code, call.text("message"))),
        None => failure(call.text("message")),
    }
}

pub(super) fn chunks(call: &Call) -> Answer {
    call.outlet.split_next_reply(call.count("size") as usize);
    echo(call)
}

pub(super) fn counter(call: &Call) -> Answer {
    success(call.session.counter.fetch_add(1, Ordering::SeqCst) + 1)
}
