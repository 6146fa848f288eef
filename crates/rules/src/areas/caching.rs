//! The caching hints of the stateless revision.

use crate::call::WatchedRequest;
use crate::catalog::WatchedList;
use crate::judge::RuleContext;
use crate::rule::rules;
use crate::shapes::results::CACHE_HINTS;

rules! {
    HINTS_PRESENT = "caching/hints-present", Error, R5..=R5, "2026-07-28/server/utilities/caching#cacheable-results",
        "Results of `server/discover`, the lists and `resources/read` have `ttlMs` and `cacheScope`.",
        "If in doubt, send `\"ttlMs\": 0` and `\"cacheScope\": \"private\"`.";
    HINTS_VALID = "caching/hints-valid", Error, R5..=R5, "2026-07-28/server/utilities/caching#cacheable-model",
        "`ttlMs` is a whole number from 0 up, and `cacheScope` is `public` or `private`.",
        "Round the time to milliseconds, and use one of the two words.";
    SAME_SCOPE = "caching/scope-same-across-pages", Error, R5..=R5, "2026-07-28/server/utilities/caching#interaction-with-pagination",
        "The pages of one list have one `cacheScope`.",
        "Use `private` on every page if any page needs it.";
}

pub(crate) fn check_hints(call: &WatchedRequest, subject: &str, judge: &mut RuleContext) {
    let is_cacheable = WatchedList::of(call.method).is_some()
        || matches!(call.method, "server/discover" | "resources/read");
    if let Some(result) = call.complete().filter(|_| is_cacheable) {
        CACHE_HINTS.check(result, subject, judge);
    }
}
