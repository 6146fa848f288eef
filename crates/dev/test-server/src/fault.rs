//! The ways to misbehave. Each is carried out by the layer that it belongs to.

use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Fault {
    /// Exit with status 7 before reading anything
    FailStart,
    /// Outlive the end of stdin
    Linger,
    /// Outlive the end of stdin, and SIGTERM
    IgnoreSigterm,
    /// Start a child that outlives the server
    LeaveChild,
    /// Write to stderr for ever, beside all else
    EndlessStderr,
    /// Make each file that is written a sparse one of 64 GiB
    HugeFiles,
    /// Put links to themselves and to their folder beside each file that is written
    LinkLoops,

    /// Print a line of prose on stdout before the first reply
    Banner,
    /// Read and write messages that follow a Content-Length header
    ContentLength,
    /// Never read stdin
    NeverRead,
    /// Stop reading stdin after the last page of tools
    StopReading,
    /// Spread each reply over several lines
    Pretty,
    /// End no reply with a newline
    NoNewline,
    /// End each reply with CRLF
    Crlf,
    /// Encode replies as Latin-1
    InvalidUtf8,
    /// Reply with a line that never ends
    EndlessLine,
    /// Reply with a result nested as --depth says
    DeepNesting,
    /// Send each reply at a byte a second
    Drip,
    /// Print prose on stdout for ever, in place of a reply
    FloodStdout,
    /// Send notifications for ever, in place of a reply
    FloodNotifications,
    /// Write 4 MB to stderr before each reply
    FloodStderr,

    /// HTTP: answer a notification with 200 and a body
    NotificationBody,
    /// HTTP: answer a request in an ended session with 400
    #[value(name = "ended-session-400")]
    EndedSession400,
    /// HTTP: agree to end a session, and keep serving it
    UndeadSessions,
    /// HTTP: reply in an event that no blank line ends, and keep the stream open
    UnterminatedEvent,
    /// HTTP: number the sessions
    CountedSessions,
    /// HTTP: check none of the protocol's headers but the session id
    IgnoreHeaders,
    /// HTTP: serve a request from any origin
    AnyOrigin,
    /// HTTP: take any token for the right one
    AnyToken,
    /// HTTP: check no token once a session is open
    TrustSessions,
    /// HTTP: refuse a request without the token with 403
    Forbid,
    /// HTTP: name resource metadata that is not there
    NoMetadata,

    /// Reply under the id 424242
    WrongId,
    /// Reply with the id turned into a string
    StringId,
    /// Reply with both `result` and `error`
    ResultAndError,
    /// Reply without `jsonrpc`
    NoVersionField,
    /// Send each reply twice
    ReplyTwice,
    /// Never reply
    NoReply,
    /// Exit with status 9 in place of a reply
    Crash,
    /// Leave out `resultType`
    NoResultType,
    /// Answer notifications, under the id null
    AnswerNotifications,
    /// Answer notifications, under the id 0
    AnswerNotificationsAsZero,

    /// Agree to any version in `initialize`
    EchoVersion,
    /// Offer the oldest revision in place of an unknown one
    OfferOldest,
    /// Take a request with the id 0 for a notification
    IgnoreIdZero,
    /// Never answer text that is not JSON
    IgnoreMalformed,
    /// Exit with status 0 on an unknown method
    ExitOnUnknown,
    /// Never answer an unknown method, `server/discover` included
    IgnoreUnknown,
    /// Exit with status 1 on `server/discover`
    ExitOnDiscover,
    /// Never answer `server/discover`
    IgnoreDiscover,
    /// Refuse `server/discover`, and `initialize` after it
    RefuseAfterDiscover,

    /// Give every page the same `nextCursor`
    RepeatCursor,
    /// Give every page a new `nextCursor`
    EndlessPages,
    /// List a resource that is named after the process
    ListsByProcess,
    /// List no resource to any client but parity
    ListsByClient,
    /// List `null` for the resources
    NullResources,
    /// Give an argument of `echo` the type "strnig"
    BadSchema,
    /// List `echo` twice
    DuplicateTool,
    /// Describe no argument of any tool
    NoDescriptions,
    /// Answer `add` with text alone, despite its `outputSchema`
    NoStructuredContent,
    /// Answer a call of an unknown tool with a success
    UnknownToolSucceeds,
}

impl Fault {
    /// Whether only a server from before the stateless revision can have it.
    pub(crate) fn predates_discovery(self) -> bool {
        matches!(
            self,
            Self::IgnoreUnknown
                | Self::ExitOnDiscover
                | Self::IgnoreDiscover
                | Self::RefuseAfterDiscover
        )
    }
}
