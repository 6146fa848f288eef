//! The faults of volume that every transport has.

use serde_json::{Value, json};

use crate::fault::Fault;
use crate::options::Options;
use crate::rpc::notification;

/// The text of a reply to `method`, nested if that is ordered.
pub(crate) fn reply_text(options: &Options, method: &str, message: &Value) -> String {
    if !options.spoils(Fault::DeepNesting, method) {
        return message.to_string();
    }
    // The message and its result are two of the levels.
    let levels = options.depth.saturating_sub(2);
    let nest = r#"{"a":"#.repeat(levels) + "1" + &"}".repeat(levels);
    let result = format!(r#"{{"resultType":"complete","content":[],"nest":{nest}}}"#);
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#,
        message["id"]
    )
}

/// What a flood of notifications repeats.
pub(crate) fn chatter() -> Value {
    let params = json!({ "level": "info", "data": "still working on it" });
    notification("notifications/message", params)
}
