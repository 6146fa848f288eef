//! Reports of runs that never happened.

use mcp_parity_model::*;

pub(crate) const IDS: [&str; 4] = ["rust", "typescript", "python", "go"];

pub(crate) fn json(text: &str) -> Json {
    Json::parse(text).unwrap()
}

pub(crate) fn position(line: u32, column: u32, text: &str) -> Option<Position> {
    Some(Position::new(
        "specs/tools.yaml".into(),
        line,
        column,
        text.into(),
    ))
}

pub(crate) fn wire(direction: Direction, text: &str) -> WireMessage {
    WireMessage::new(direction, &Frame::parse(text.into()))
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub(crate) fn report(command: RunKind, ids: &[&str], reason: Option<ExitReason>) -> Report {
    let mut run = Run::new(command);
    run.ended = run.started + std::time::Duration::from_millis(2840);
    for id in ids {
        let mut server = ServerRecord::new(id, &format!("./{id}-server"), ServerStatus::Ready);
        server.revision = Some(Revision::V2025_11_25);
        server.startup = Some(41.2);
        server.seal = Some("namespaces".to_owned());
        server.server_info = Some(json(r#"{"name":"tools","version":"1.2.0"}"#));
        server.tools = vec![json(r#"{"name":"add"}"#)];
        run.servers.push(server);
    }
    let mut report = Report::new(run, strings(ids));
    report.set_exit_reasons(reason);
    report
}

pub(crate) fn observation(reply: &str) -> Observation {
    let mut observation = Observation::of_reply("tools/call", &json(reply));
    observation.params = Some(json(r#"{"name":"add","arguments":{"a":2,"b":3}}"#));
    observation
}

/// Adds a case that every implementation passed and agreed on, until `change` says otherwise.
pub(crate) fn add_case(
    report: &mut Report,
    name: &str,
    change: impl FnOnce(&mut Comparison, &mut [CaseResult]),
) {
    let mut case = Comparison::new("math", "add", name);
    case.revision = Some(Revision::V2025_11_25);
    case.verdict = Verdict::Agree;
    case.groups = vec![report.implementations.clone()];
    case.position = position(9, 5, &format!("  - name: {name}"));
    case.rerun = Some(format!(
        "parity test specs/tools.yaml --filter 'add/{name}'"
    ));
    case.steps = vec![StepSummary::default()];
    let results = report.implementations.iter().map(|id| {
        let mut result = CaseResult::new("run", id, &case, Status::Passed);
        result.duration = 41.0;
        let reply = r#"{"result":{"content":[{"type":"text","text":"5"}]}}"#;
        result.observations = vec![observation(reply)].into();
        result
    });
    let mut results: Vec<_> = results.collect();
    change(&mut case, &mut results);
    report.add_case(case, results);
}

pub(crate) fn end(result: &mut CaseResult, status: Status, why: &str) {
    result.status = status;
    result.success = false;
    result.error = Some(why.into());
}

pub(crate) fn fail(result: &mut CaseResult, check: &str, expected: Json, actual: Option<Json>) {
    let mut failure = Failure::new(check, "the answer is not what the case expects");
    failure.step = Some(0);
    failure.position = position(14, 17, &format!("        equals: {expected}"));
    (failure.expected, failure.actual) = (Some(expected), actual);
    end(result, Status::Failed, &failure.message);
    result.failures.push(failure);
}

/// A difference from the value of each of `IDS`.
pub(crate) fn difference(
    kind: DifferenceKind,
    path: &str,
    values: [Option<Json>; 4],
) -> Difference {
    let mut difference = Difference::new(kind, path);
    difference.step = Some(0);
    for (id, value) in IDS.into_iter().zip(values) {
        let has_it = |group: &&mut Vec<String>| difference.values.get(&group[0]) == value.as_ref();
        match difference.groups.iter_mut().find(has_it) {
            Some(group) => group.push(id.into()),
            None => difference.groups.push(strings(&[id])),
        }
        difference
            .values
            .extend(value.map(|value| (id.to_owned(), value)));
    }
    difference
}

/// A difference in which python alone has `odd`.
pub(crate) fn odd_one(
    kind: DifferenceKind,
    path: &str,
    usual: impl Into<Json>,
    odd: impl Into<Json>,
) -> Difference {
    let (usual, odd) = (Some(usual.into()), Some(odd.into()));
    difference(kind, path, [usual.clone(), usual.clone(), odd, usual])
}

pub(crate) fn diverge(case: &mut Comparison, difference: Difference) {
    case.verdict = Verdict::Diverge;
    case.groups = difference.groups.clone();
    case.differences.push(difference);
}

pub(crate) fn accept(case: &str, reason: &str) -> Accept {
    let mut entry = Accept::default();
    entry.case = Some(case.into());
    entry.implementations = strings(&["python"]);
    entry.kind = Some(DifferenceKind::Type);
    entry.path = Some("$.json.sum".into());
    entry.value = Some("5".into());
    entry.reason = reason.into();
    entry
}

pub(crate) fn finding(id: &str, rule: &str, level: Level, message: &str) -> Finding {
    let mut finding = Finding::new(id, rule, level, message);
    finding.fix = Some("Write only JSON-RPC messages to stdout, and logs to stderr.".into());
    finding
}

/// A run with one of nearly everything.
pub(crate) fn eventful() -> Report {
    use DifferenceKind::*;
    let mut report = report(RunKind::Test, &IDS, Some(ExitReason::FailedCase));
    add_case(&mut report, "zeros", |_, _| {});
    add_case(&mut report, "integers", |case, results| {
        fail(&mut results[2], "json", 5.into(), Some("5".into()));
        results[2].wire = vec![
            wire(
                Direction::Sent,
                r#"{"jsonrpc":"2.0","id":2,"method":"tools/call"}"#,
            ),
            wire(
                Direction::Received,
                r#"{"jsonrpc":"2.0","id":2,"result":{}}"#,
            ),
        ];
        results[2].stderr = Some("adding 2 and 3\n".into());
        let mut types = odd_one(Type, "$.json.sum", 5, "5");
        types.suggested_accept = vec![accept("add/integers", "")];
        diverge(case, types);
    });
    add_case(&mut report, "overflow", |case, results| {
        case.verdict = Verdict::Cosmetic;
        case.differences = vec![odd_one(Wording, "$.text", "too large", "Overflow!")];
        end(&mut results[3], Status::Skipped, "skipFor names it");
        let mut writes = observation(r#"{"result":{}}"#);
        writes
            .files
            .insert("sum.txt".into(), FileState::new(FileKind::File));
        results[0].observations = vec![writes].into();
    });
    add_case(&mut report, "floats", |case, _| {
        let mut known = odd_one(
            Value,
            "$.json.sum",
            json("0.3"),
            json("0.30000000000000004"),
        );
        known.accepted = Some("It does not round".into());
        diverge(case, known);
        case.verdict = Verdict::Accepted;
    });
    for tool in ["add", "subtract"] {
        let path = "$.inputSchema.required";
        let mut required = odd_one(Schema, path, json(r#"["a","b"]"#), json(r#"["a"]"#));
        (required.tool_name, required.step) = (Some(tool.into()), None);
        required.message = Some("`b` is optional in python".into());
        report.surface.push(required);
    }
    let mut noise = finding(
        "go",
        "stdio/clean-stdout",
        Level::Error,
        "stdout had a log line",
    );
    noise.wire = vec![wire(Direction::Received, "listening on stdio")];
    (noise.count, noise.case_id) = (3, Some("add/zeros".into()));
    let mut known = finding("rust", "jsonrpc/batch", Level::Error, "a batch was refused");
    known.accepted = Some("The SDK has no batches".into());
    report.findings = vec![
        finding(
            "go",
            "tools/description",
            Level::Note,
            "`add` has no description",
        ),
        finding(
            "rust",
            "stdio/exit",
            Level::Warning,
            "it outlived its stdin",
        ),
        finding(
            "python",
            "stdio/exit",
            Level::Warning,
            "it outlived its stdin",
        ),
        noise,
        known,
    ];
    report.rules = vec![RuleCoverage::new(
        "go",
        "stdio/clean-stdout",
        Coverage::Broken,
    )];
    let mut stale = accept("add/gone", "It was a string once");
    stale.position = position(
        30,
        5,
        "  - { case: add/gone, reason: It was a string once }",
    );
    report.stale_accepts = vec![stale];
    report.notices = vec!["The filter `sub*` selects no case.".into()];
    report
}
