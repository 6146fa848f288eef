//! The bounds on what a server or a file can make parity do. `docs/limits.md` explains each.

use std::fmt;
use std::time::Duration;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// What a limit counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Count,
    Bytes,
    Milliseconds,
}

macro_rules! limits {
    ($($limit:ident $name:literal = $default:expr, $unit:ident, $about:literal;)*) => {
        /// One of the [`Limits`].
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = $about] $limit,)*
        }

        impl Limit {
            pub const ALL: &[Self] = &[$(Self::$limit),*];

            /// In a config, and after `--limit`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$limit => $name,)* }
            }

            pub fn unit(self) -> Unit {
                match self { $(Self::$limit => Unit::$unit,)* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Self::$limit => $about,)* }
            }
        }

        impl Limits {
            pub const DEFAULT: Self = Self([$($default),*]);
        }
    };
}

limits! {
    MessageSize "messageSize" = 64 * MIB, Bytes, "One message: a line, a body or an event.";
    MessageDepth "messageDepth" = 256, Count, "How deeply a message nests.";
    MessageValues "messageValues" = 5_000_000, Count, "The JSON values in a message.";
    ListPages "listPages" = 1000, Count, "The pages of one list.";
    ListSize "listSize" = 64 * MIB, Bytes, "The pages of one list together.";
    ListTime "listTime" = 300_000, Milliseconds, "How long the pages of one list take together.";
    Notifications "notifications" = 10_000, Count, "The notifications kept for a case.";
    NotificationsSize "notificationsSize" = 4 * MIB, Bytes, "Those notifications together.";
    InputRounds "inputRounds" = 16, Count, "How often a request is sent again with more input.";
    Redirects "redirects" = 5, Count, "The redirects followed for one HTTP request.";
    UpstreamRequests "upstreamRequests" = 500, Count, "The requests that one step sends upstream.";
    UpstreamSize "upstreamSize" = 32 * MIB, Bytes, "Those requests together, and one recorded reply.";
    FileSize "fileSize" = 128 * MIB, Bytes, "A file that is read from a workspace.";
    FileTextSize "fileTextSize" = MIB, Bytes, "A changed file that is kept as text.";
    WorkspaceEntries "workspaceEntries" = 200_000, Count, "The files and folders in a workspace.";
    WorkspaceSize "workspaceSize" = 2 * GIB, Bytes, "The files read in one look at a workspace.";
    SchemaSteps "schemaSteps" = 20_000, Count, "The subschemas met by following every `$ref`.";
    PatternBacktracks "patternBacktracks" = 20_000, Count, "How often a `pattern` may backtrack.";
    AliasValues "aliasValues" = 250_000, Count, "The values that aliases add to a YAML file.";
    StderrSize "stderrSize" = 8 * KIB, Bytes, "The end of a process's stderr that is kept.";
    ExitGrace "exitGrace" = 1000, Milliseconds, "How long an idle server may outlive its stdin.";
    KillGrace "killGrace" = 500, Milliseconds, "From SIGTERM to SIGKILL.";
}

impl Limit {
    /// The highest value that it can be given.
    pub const fn ceiling(self) -> u64 {
        match self {
            // Deeper values would overflow the stack of the code that walks them.
            Self::MessageDepth => 512,
            // Far from overflow, whatever it is added to or multiplied by.
            _ => 1024 * GIB,
        }
    }
}

/// A value for each [`Limit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    /// A count, or a number of bytes.
    pub fn get(&self, limit: Limit) -> usize {
        usize::try_from(self.0[limit as usize]).unwrap_or(usize::MAX)
    }

    pub fn time(&self, limit: Limit) -> Duration {
        Duration::from_millis(self.0[limit as usize])
    }

    pub fn bound(&self, limit: Limit) -> Bound {
        Bound::new(limit, self.0[limit as usize])
    }

    /// The first of these amounts that is above its limit.
    pub fn passed<const N: usize>(&self, amounts: [(Limit, usize); N]) -> Option<Bound> {
        let mut amounts = amounts.into_iter();
        let (limit, _) = amounts.find(|(limit, amount)| *amount > self.get(*limit))?;
        Some(self.bound(limit))
    }

    /// What forbids another page, after so many pages, bytes and so much time in one list.
    pub fn end_of_list(&self, pages: usize, bytes: usize, time: Duration) -> Option<Bound> {
        let milliseconds = usize::try_from(time.as_millis()).unwrap_or(usize::MAX);
        self.passed([
            (Limit::ListPages, pages + 1),
            (Limit::ListSize, bytes),
            (Limit::ListTime, milliseconds),
        ])
    }

    pub fn set(&mut self, bound: Bound) {
        self.0[bound.limit as usize] = bound.value;
    }
}

/// One limit with its value. It displays as "64MiB (the limit `messageSize`)", so that a message
/// names the setting that raises it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    limit: Limit,
    value: u64,
}

impl Bound {
    /// A value above the ceiling counts as the ceiling.
    pub fn new(limit: Limit, value: u64) -> Self {
        let value = value.min(limit.ceiling());
        Self { limit, value }
    }

    pub fn limit(self) -> Limit {
        self.limit
    }

    /// The value as a user would write it.
    pub fn amount(self) -> String {
        let units: &[_] = match self.limit.unit() {
            Unit::Count => &[],
            Unit::Bytes => &[(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB"), (1, "B")],
            Unit::Milliseconds => &[(60_000, "m"), (1000, "s"), (1, "ms")],
        };
        let mut units = units.iter();
        let whole = units.find(|(size, _)| self.value > 0 && self.value.is_multiple_of(*size));
        let (size, name) = whole.unwrap_or(&(1, ""));
        format!("{}{name}", self.value / size)
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.limit {
            Limit::MessageDepth => " levels",
            Limit::MessageValues | Limit::AliasValues => " values",
            Limit::ListPages => " pages",
            Limit::Notifications => " notifications",
            Limit::InputRounds => " rounds",
            Limit::UpstreamRequests => " requests",
            Limit::Redirects => " redirects",
            Limit::WorkspaceEntries => " entries",
            Limit::SchemaSteps | Limit::PatternBacktracks => " steps",
            _ => "",
        };
        let (amount, name) = (self.amount(), self.limit.name());
        write!(f, "{amount}{noun} (the limit `{name}`)")
    }
}
