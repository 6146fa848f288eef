//! Scheduling and repeating, on servers in memory.

pub(crate) mod server;

use std::sync::Arc;

use mcp_parity_model::{Event, Report, Revision, RunKind, Status, Verdict};
use mcp_parity_spec::{Case, Config, Implementation, Input, Spec, Step, StepAction, Template};
use tokio_util::sync::CancellationToken;

use crate::{Recheck, Session, Settings};
use server::{InMemory, ReceivedCall};

/// `id` differs in each process. `read` gives the number of writes, and on `b` one more after any.
fn usual(call: &ReceivedCall) -> Option<String> {
    Some(match (&*call.tool, &*call.server) {
        ("id", _) => (7919 * call.process + 100_000).to_string(),
        ("read", "b") if call.writes > 0 => (call.writes + 1).to_string(),
        _ => call.writes.to_string(),
    })
}

fn session(servers: &InMemory, change: impl FnOnce(&mut Settings)) -> Session {
    let mut settings = Settings::new(&Config::default());
    settings.newest = Revision::NEWEST_WITH_HANDSHAKE;
    settings.in_memory = Some(servers.clone());
    change(&mut settings);
    let mut both = ["a", "b"].map(|id| Implementation::new(id, vec![Template::literal(id)]));
    both.iter_mut()
        .for_each(|one| one.isolation.seal = Some(false));
    let unheard = Arc::new(|_: Event<'_>| {});
    Session::new(
        RunKind::Test,
        both.into(),
        settings,
        unheard,
        CancellationToken::new(),
    )
    .unwrap()
}

/// One case for each call.
fn spec(tools: &[&str]) -> Spec {
    let mut spec = Spec::new("t");
    for (index, tool) in tools.iter().enumerate() {
        let mut case = Case::new("t", &index.to_string());
        case.steps.push(Step::new(StepAction::Call {
            tool: Template::literal(tool),
            input: Input::None,
            unlisted: false,
        }));
        spec.cases.push(case);
    }
    spec
}

async fn as_suite(mut session: Session, tools: &[&str]) -> Report {
    session.test(vec![spec(tools)], None).await;
    session.finish()
}

async fn one_by_one(mut session: Session, tools: &[&str]) -> Report {
    let (servers, spec) = (session.start_servers().await, spec(tools));
    for case in &spec.cases {
        let judged = session.run_case(&servers, &spec, case, None).await;
        session.record(judged.unwrap());
    }
    servers.stop().await;
    session.finish()
}

fn diverging(report: &Report) -> Vec<bool> {
    let cases = report.comparisons.iter();
    cases.map(|case| case.verdict == Verdict::Diverge).collect()
}

#[tokio::test]
async fn a_suite_and_single_cases_get_the_same_verdicts() {
    let tools = ["id", "read", "write", "id", "read"];
    let wanted = [
        (Recheck::Never, [true, false, false, true, true]),
        (Recheck::IfReadOnly, [false, false, false, true, true]),
        (Recheck::Allowed, [false, false, false, false, true]),
    ];
    for (recheck, wanted) in wanted {
        let session = || session(&InMemory::new(usual), |settings| settings.recheck = recheck);
        assert_eq!(
            diverging(&as_suite(session(), &tools).await),
            wanted,
            "{recheck:?}"
        );
        assert_eq!(
            diverging(&one_by_one(session(), &tools).await),
            wanted,
            "{recheck:?}"
        );
    }
}

#[tokio::test]
async fn a_write_is_never_repeated_unasked() {
    let (suite, single) = (InMemory::new(usual), InMemory::new(usual));
    as_suite(session(&suite, |_| {}), &["id", "write", "id"]).await;
    one_by_one(session(&single, |_| {}), &["id", "write", "id"]).await;
    for servers in [suite, single] {
        let calls = servers.calls.lock().unwrap();
        assert_eq!(calls.iter().filter(|call| call.tool == "write").count(), 2);
        assert!(calls.iter().any(|call| call.process > 2));
    }
}

#[tokio::test]
async fn servers_that_take_turns_keep_the_order_of_the_cases() {
    let servers = InMemory::new(usual);
    let session = session(&servers, |settings| settings.parallel_implementations = 1);
    let report = as_suite(session, &["id", "read", "read", "read", "read", "write"]).await;
    let names = Vec::from_iter(report.comparisons.iter().map(|case| &case.test_case));
    assert_eq!(names, ["0", "1", "2", "3", "4", "5"]);
    assert_eq!(
        (report.passed_tests, diverging(&report)),
        (12, vec![false; 6])
    );
    let calls = servers.calls.lock().unwrap();
    assert!(calls[..6].iter().all(|call| call.server == "a"));
}

#[tokio::test]
async fn a_crash_in_a_later_pass_fails_a_case_that_had_passed() {
    // The first two processes make the first pass. Which server starts next is up to chance.
    let flaky = |call: &ReceivedCall| {
        usual(call).filter(|_| (&*call.tool, &*call.server) != ("read", "b") || call.process < 3)
    };
    let report = as_suite(session(&InMemory::new(flaky), |_| {}), &["read", "id"]).await;
    let statuses = Vec::from_iter(report.results.iter().map(|result| result.status));
    assert_eq!(statuses[..2], [Status::Passed, Status::Failed]);
    assert!(
        report.results[1]
            .error
            .as_ref()
            .unwrap()
            .starts_with("in pass 2: ")
    );
    assert_eq!((report.total_tests, report.failed_tests), (4, 1));
}
