//! Follows the client's walk through each list, and fills the catalog on the way.

use std::collections::BTreeSet;
use std::time::Duration;

use mcp_parity_model::{Ending, Exchange, Json, Level, Limits};

use super::{caching, tasks, tools};
use crate::call::{Notice, WatchedRequest};
use crate::catalog::WatchedList;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INVALID_PARAMS, Lenient};
use crate::recent::{Recent, digest};
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::show;

rules! {
    TERMINATES = "pagination/terminates", Error, R1..=R5, "2026-07-28/server/utilities/pagination#response-format",
        "Following `nextCursor` comes to an end: no cursor repeats. A list that is only too long to read \
         within the limits is a warning.",
        "Advance the cursor on each page, and leave `nextCursor` out of the last.",
        own();
    INVALID_CURSOR = "pagination/invalid-cursor", Warning, R1..=R5, "2026-07-28/server/utilities/pagination#error-handling",
        "A cursor that the server never gave out gets error -32602.",
        "Refuse a cursor that cannot be decoded, instead of starting over.";
    STABLE_CURSOR = "pagination/stable-cursor", Warning, R1..=R5, "2026-07-28/server/utilities/pagination#implementation-guidelines",
        "A cursor gives the same page each time, while the list is unchanged.",
        "Put the position in the cursor itself, and do not use it up.";
}

/// The walk through one list that is under way.
#[derive(Default)]
struct PageWalk {
    /// The cursor that continues it.
    next: Option<Json>,
    cursors: Recent<()>,
    pages: usize,
    bytes: usize,
    time: Duration,
    /// The list changed meanwhile, so the walk did not see all of it.
    is_stale: bool,
    scope: Option<Json>,
    /// Tools on more than one page. They are told at the end, since an endless list has them too.
    repeated: BTreeSet<String>,
    /// The names in the order listed.
    order: u64,
    /// The names in any order.
    members: u64,
}

#[derive(Default)]
struct EarlierPages {
    walk: PageWalk,
    /// By cursor, a digest of the page's names.
    pages: Recent<u64>,
    /// `members` and `order` of the last whole walk.
    last_whole: Option<(u64, u64)>,
}

#[derive(Default)]
pub(crate) struct PagingWatch([EarlierPages; 5]);

impl PagingWatch {
    pub(crate) fn heard(&mut self, notice: &Notice, session: &mut ConversationState) {
        let changed: &[WatchedList] = match notice.method {
            "notifications/tools/list_changed" => &[WatchedList::Tools],
            "notifications/prompts/list_changed" => &[WatchedList::Prompts],
            "notifications/resources/list_changed" => {
                &[WatchedList::Resources, WatchedList::Templates]
            }
            _ => &[],
        };
        for &list in changed {
            session.catalog.listing_mut(list).restart();
            let history = &mut self.0[list as usize];
            history.pages = Recent::default();
            history.walk.is_stale = true;
        }
    }

    pub(crate) fn answered(
        &mut self,
        call: &WatchedRequest,
        exchange: &Exchange,
        session: &mut ConversationState,
        judge: &mut RuleContext,
    ) {
        let Some(list) = WatchedList::of(call.method) else {
            return;
        };
        let listing = session.catalog.listing_mut(list);
        let page = call.complete();
        let next = page
            .and_then(|page| page.get("nextCursor"))
            .filter(|next| next.as_str().is_some());
        if let Some(next) = next {
            listing.cursors.insert(next, ());
        }
        if call.input == SentInput::MadeUpCursor {
            let rule = if list == WatchedList::Tasks {
                tasks::BAD_ID_OR_CURSOR
            } else {
                INVALID_CURSOR
            };
            let what = format!("`{}` with a made-up cursor", call.method);
            return judge.expect_code(rule, call, INVALID_PARAMS, &what);
        }
        let history = &mut self.0[list as usize];
        let cursor = call.params.get("cursor");
        if cursor.is_none() && page.is_some() {
            history.walk = PageWalk::default();
            listing.restart();
        }
        let is_next_page = cursor.is_none() || history.walk.next.as_ref() == cursor;
        if let Some(cursor) = cursor.filter(|_| list != WatchedList::Tasks) {
            history.check_stable(call, list, cursor, is_next_page, judge);
        }
        let Some(page) = page.filter(|_| is_next_page) else {
            return;
        };
        let bytes = match &exchange.ending {
            Ending::Reply(frame) | Ending::WrongId(frame) => frame.bytes.len(),
            _ => 0,
        };
        history.walk.bytes += bytes;
        history.walk.time += exchange.duration;
        if !history
            .walk
            .advance(call.method, page, next, &session.limits, judge)
        {
            return;
        }
        let repeated = listing.add(list, page, bytes, &session.limits);
        if list == WatchedList::Tools {
            history
                .walk
                .repeated
                .extend(repeated.into_iter().map(str::to_owned));
            history.note_tools(page, next.is_none(), judge);
        }
        if next.is_none() && !history.walk.is_stale && list.is_in(page) {
            listing.complete(&session.limits);
        }
    }
}

impl EarlierPages {
    /// A later walk may meet a list that has changed, so only a page fetched out of turn is compared.
    fn check_stable(
        &mut self,
        call: &WatchedRequest,
        list: WatchedList,
        cursor: &Json,
        is_next_page: bool,
        judge: &mut RuleContext,
    ) {
        let names = call
            .result
            .map(|page| digest(list.items(page).map(|(name, _)| name).collect::<Vec<_>>()));
        if is_next_page {
            match names {
                Some(names) => {
                    self.pages.insert(cursor, names);
                }
                None if self.walk.is_stale => {}
                None => {
                    let (method, outcome) = (call.method, call.outcome());
                    let message = format!("`{method}` {outcome} for the cursor that it just gave");
                    judge.fail(STABLE_CURSOR, message);
                }
            }
        } else if let Some(before) = self.pages.get(cursor) {
            judge.require(STABLE_CURSOR, names == Some(*before), || {
                format!(
                    "`{}` did not give the same page for the same cursor",
                    call.method
                )
            });
        }
    }

    fn note_tools(&mut self, page: &Json, is_last: bool, judge: &mut RuleContext) {
        let walk = &mut self.walk;
        for (name, _) in WatchedList::Tools.items(page) {
            walk.order = digest((walk.order, name));
            walk.members = walk.members.wrapping_add(digest(name));
        }
        if !is_last {
            return;
        }
        walk.repeated
            .iter()
            .for_each(|name| tools::name_repeats(name, judge));
        let before = self.last_whole.replace((walk.members, walk.order));
        if let Some((_, order)) = before.filter(|(members, _)| *members == walk.members) {
            judge.require(
                tools::LIST_ORDER,
                order == walk.order,
                || "the same tools were listed in another order",
            );
        }
    }
}

impl PageWalk {
    /// Tells whether the page is a new one.
    fn advance(
        &mut self,
        method: &str,
        page: &Json,
        next: Option<&Json>,
        limits: &Limits,
        judge: &mut RuleContext,
    ) -> bool {
        self.pages += 1;
        self.next = None;
        if page.has("cacheScope") {
            let scope = page.member("cacheScope");
            if let Some(before) = self.scope.replace(scope.clone()) {
                judge.require(caching::SAME_SCOPE, before == *scope, || {
                    format!("the pages of `{method}` differ in `cacheScope`")
                });
            }
        }
        let Some(next) = next else {
            judge.pass(TERMINATES);
            return true;
        };
        let (level, problem) = if self.cursors.insert(next, ()).is_some() {
            (
                TERMINATES.level,
                format!("never ends: the cursor {} repeats", show(next)),
            )
        } else if let Some(bound) = limits.end_of_list(self.pages, self.bytes, self.time) {
            (
                Level::Warning,
                format!("was not read to its end: it takes more than {bound}"),
            )
        } else {
            self.next = Some(next.clone());
            return true;
        };
        judge.fail_as(method, level, TERMINATES, &format!("`{method}` {problem}"));
        false
    }
}
