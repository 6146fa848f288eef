//! Finds what a run did not check.

use mcp_parity_model::{FramingFault, Gap, GapKind, MergeInputs, Report, Traffic, nearest};

pub(crate) fn of_traffic(server: &str, traffic: &Traffic) -> Option<Gap> {
    let (kind, reason) = match traffic {
        // One that was waited out is not on record.
        Traffic::Http(exchange) if exchange.status == 429 => (
            GapKind::RateLimited,
            "It turned requests away with HTTP 429 for longer than parity waits, which is half of --timeout.".to_owned(),
        ),
        Traffic::Misframed(FramingFault::Beyond(bound)) => (GapKind::MessageUnread, format!("A message of it was not read, being over {bound}.")),
        _ => return None,
    };
    Some(Gap::new(kind, server, reason))
}

/// The cases that `onlyFor` may have kept from a server by a misspelling. A config's ids are checked
/// when its specs are loaded, but specs for servers from the command line may name any others.
pub(crate) fn unknown_implementations(report: &Report, basis: &MergeInputs) -> Vec<Gap> {
    let ran = &report.implementations;
    if ran.iter().all(|id| basis.configured.contains(id)) {
        return Vec::new();
    }
    let cases = basis.specs.iter().flat_map(|spec| &spec.cases);
    let gaps = cases.filter(|case| !case.filtered).filter_map(|case| {
        let left_out = Vec::from_iter(
            ran.iter()
                .filter(|id| !case.applies_to(id))
                .map(String::as_str),
        );
        let mut unknown = case
            .only_for
            .iter()
            .flatten()
            .filter(|id| !ran.contains(id) && !basis.configured.contains(id));
        let reason = unknown.find_map(|id| {
            let told = format!(
                "Its `onlyFor` names `{id}`, which is no server of this run or the config."
            );
            match nearest(id, left_out.iter().copied()) {
                Some(meant) => Some(format!("{told} Did you mean `{meant}`?")),
                None => (left_out.len() == ran.len()).then_some(told),
            }
        })?;
        let skip = shell_words::join(["--skip", &case.id]);
        Some(Gap::new(GapKind::UnknownImplementation, &case.id, reason).or_flag(&skip))
    });
    gaps.collect()
}

/// The implementations of the config that a report of the others lacks.
pub(crate) fn missing_implementations(report: &Report, basis: &MergeInputs) -> Vec<Gap> {
    let ran = &report.implementations;
    let is_of_config = ran.iter().all(|id| basis.configured.contains(id));
    let missing = basis
        .configured
        .iter()
        .filter(|id| is_of_config && !ran.contains(id));
    let reason = "The config has it, but no report of it was given.";
    missing
        .map(|id| Gap::new(GapKind::MissingImplementation, id, reason))
        .collect()
}
