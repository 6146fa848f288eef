//! The keys of `upstream` blocks.

use super::shapes::*;

tables! {
    UPSTREAM {
        "replies": each_of(map(&REPLY_RULE)) => "What the API answers. The first entry that matches is used.",
        "recording": text() => "A HAR file, for the requests that `replies` do not match.",
        "openapi": text() => "An OpenAPI document, for the requests that neither matches.",
    }

    REPLY_RULE {
        "when": map(&WHEN) => "A part of the request, where * is any text. Default: any request.",
        "times": count() => "How often the entry applies in one step.",
        "reply" required: map(&API_REPLY) => "What to answer.",
    }

    WHEN {
        "method": text() => "Such as GET.",
        "host": text() => "Such as api.example.",
        "path": text() => "Such as /repos/*/issues.",
        "query": each_entry(any()) => "Some of its parameters.",
        "headers": each_entry(text()) => "Some of its headers.",
        "json": any() => "A part of its JSON body.",
        "form": each_entry(any()) => "Some fields of its form.",
        "text": text() => "Its body, if that is neither.",
    }

    API_REPLY {
        "status": count() => "Default: 200.",
        "headers": each_entry(text()) => "Headers to send.",
        "json": any() => "The body, as JSON.",
        "text": text() => "The body, as text.",
        "base64": text() => "The body, as bytes.",
        "drop": flag() => "Closes the connection instead.",
        "madeUp": flag() => "The real API may never send this, so what follows from it is only a note.",
    }
}
