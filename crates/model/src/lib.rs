//! The plain data of parity: exact JSON, observations, findings and reports.
//!
//! Nothing here talks to a server or judges one.

mod api_request;
mod basis;
mod benchmark;
mod cause;
mod changes;
mod circumstance;
mod comparison;
mod event;
mod exit;
mod exploration;
mod finding;
mod gap;
mod gate;
mod gathered;
mod http;
mod inventory;
mod json;
mod limits;
pub mod mcp;
mod oauth;
mod observation;
mod observations;
mod picture;
mod position;
mod printing;
mod report;
mod result;
mod revision;
mod run_kind;
mod server;
mod settings;
mod spelling;
mod texts;
mod transcript;
mod upstream;
mod wording;
pub mod yaml;

pub use api_request::ApiRequest;
pub use basis::{CaseOutline, MergeInputs, Shard, SpecOutline, ToolCall};
pub use benchmark::{Benchmark, Figure, Pace, ServerFigures, Slowdown, TimedCase, Timing};
pub use cause::{Addition, Cause, ChangeKind, Harm};
pub use changes::{Change, Changes, Impact};
pub use circumstance::{Circumstance, Protection, challenge_parameter};
pub use comparison::{
    Comparison, Difference, DifferenceKind, ListedKind, Origin, StepSummary, Verdict,
};
pub use event::Event;
pub use exit::{Exit, ExitReason};
pub use exploration::{Exploration, ExploredTool, GENERATED};
pub use finding::{Coverage, Finding, Level, RuleCoverage};
pub use gap::{Gap, GapKind};
pub use gate::{Assessment, Concern, Decision, HostFit, Objection, Reason, Reception, Severity};
pub use gathered::Gathered;
pub use http::{HttpExchange, HttpRefusal, StreamEvent, Transport};
pub use inventory::{Access, Authorization, Inventory};
pub use json::{Json, JsonError, Location, MAX_SAFE_INTEGER, Number, Object, Segment, pointer};
pub use limits::{Bound, Limit, Limits, Unit};
pub use oauth::{Grant, OAuthSettings};
pub use observation::{FileKind, FileState, Observation, Outcome};
pub use observations::{Observations, StoredJson};
pub use picture::Picture;
pub use position::Position;
pub use printing::{inert, is_unsafe_to_print};
pub use report::{FORMAT_VERSION, Report, Run, Summary, Tally};
pub use result::{CaseResult, Failure, Repeat, Status};
pub use revision::Revision;
pub use run_kind::RunKind;
pub use server::{ServerRecord, ServerStatus};
pub use settings::{Accept, CompareSettings, ImageSettings, wildcard};
pub use spelling::nearest;
pub use texts::Texts;
pub use transcript::{
    Direction, Ending, Exchange, Frame, FramingFault, ProcessEnd, Shutdown, Stray, Traffic,
    WireMessage,
};
pub use upstream::{Reply, ReplyRule, UpstreamSettings};
pub use wording::{counted, excerpt, excerpt_json, first_few};
