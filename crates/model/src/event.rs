use crate::{CaseResult, Comparison, Revision, ServerRecord, WireMessage};

/// Something that happened during a run, with secrets already removed.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The first event.
    Started {
        implementations: &'a [String],
    },
    /// Its `prepare` command began, and may take minutes.
    Preparing {
        implementation: &'a str,
    },
    Starting {
        implementation: &'a str,
    },
    /// A server is ready, or will not be.
    Server(&'a ServerRecord),
    /// The cases begin under a revision; with `--protocol all`, once for each. `cases` is
    /// absent if their number is not known yet.
    Running {
        revision: Option<Revision>,
        cases: Option<usize>,
    },
    /// The first `cases` cases run again from a fresh start, to find their volatile values.
    Repeating {
        pass: usize,
        cases: usize,
    },
    /// A round of a benchmark begins, from 1, in which a server repeats up to `cases` cases.
    Measuring {
        round: usize,
        rounds: usize,
        cases: usize,
    },
    CaseStarted {
        implementation: &'a str,
        case_id: &'a str,
    },
    /// One implementation is through with a case, skipped or not.
    CaseFinished {
        implementation: &'a str,
        failed: bool,
    },
    /// All of them are.
    CaseJudged {
        comparison: &'a Comparison,
        results: &'a [CaseResult],
        /// It was announced before, and a further pass or a benchmark has shown it to be worse.
        is_revised: bool,
    },
    /// `diff` has given every tool another turn, and made this many calls so far.
    Searching {
        calls: usize,
    },
    /// `diff` has confirmed a difference, which this sentence tells.
    Found(&'a str),
    /// One of the report's notices, that should not wait for the end.
    Notice(&'a str),
    /// Sent only when a wire log was asked for.
    Wire {
        implementation: &'a str,
        message: &'a WireMessage,
        /// As JSON. This and what follows are read from the whole message, however long.
        id: Option<&'a str>,
        method: Option<&'a str>,
        /// It is a JSON-RPC error, or a result with `isError`.
        is_refusal: bool,
    },
    /// The run was interrupted, and is tearing down.
    Interrupted,
}
