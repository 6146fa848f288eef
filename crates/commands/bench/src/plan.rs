//! Which case may be timed on which server.

use std::collections::HashMap;

use mcp_parity_model::{CaseResult, Comparison, Verdict};
use mcp_parity_runner::{BenchCase, Session};
use mcp_parity_spec::Spec;

use crate::samples::{CaseSamples, Measurements, Samples, ServerSamples};

/// A case on one server.
pub(crate) struct PlannedCase<'a> {
    /// Its place among the cases of the [`Measurements`].
    pub(crate) number: usize,
    /// The index of its spec.
    pub(crate) spec: usize,
    pub(crate) id: &'a str,
    pub(crate) subject: BenchCase<'a>,
}

/// Each server's tasks, from the cases that the session has run. Gives `measurements` a place for
/// every case, with the reason where it is left out.
pub(crate) fn of<'a>(
    session: &mut Session,
    specs: &'a [Spec],
    reference: usize,
    measurements: &mut Measurements,
) -> Vec<Vec<PlannedCase<'a>>> {
    let servers = session.servers().to_vec();
    let implementations = servers.iter().map(|server| server.implementation());
    measurements.servers = implementations.map(ServerSamples::new).collect();
    let mut plan = Vec::from_iter(servers.iter().map(|_| Vec::new()));
    let checked = session
        .cases()
        .map(|case| (&case.comparison, &case.results[..]));
    let checked = HashMap::<_, _>::from_iter(checked.map(|case| (&case.0.case_id, case)));
    let cases = specs.iter().enumerate().flat_map(|(index, spec)| {
        let cases = spec.cases.iter();
        cases.map(move |case| (index, spec, case))
    });
    for (index, spec, case) in cases {
        let Some((comparison, results)) = checked.get(&case.id) else {
            continue;
        };
        let mut samples = Vec::new();
        for ((server, result), tasks) in servers.iter().zip(*results).zip(&mut plan) {
            let subject = BenchCase::new(server, spec, case, result).and_then(|subject| {
                disagreement(comparison, results, reference, server.id()).map_or(Ok(subject), Err)
            });
            samples.push(match subject {
                Ok(subject) => {
                    tasks.push(PlannedCase {
                        number: measurements.cases.len(),
                        spec: index,
                        id: &case.id,
                        subject,
                    });
                    Ok(Samples::default())
                }
                Err(reason) => Err(reason),
            });
        }
        measurements.cases.push(CaseSamples {
            id: case.id.clone(),
            servers: samples,
        });
    }
    plan
}

/// Servers that give different answers do different work. The reference's answer is the one that
/// counts, or else the first that passed.
fn disagreement(
    case: &Comparison,
    results: &[CaseResult],
    reference: usize,
    id: &str,
) -> Option<String> {
    if case.verdict == Verdict::Unstable {
        return Some("its answer changes from run to run".to_owned());
    }
    let mut candidates = results.get(reference).into_iter().chain(results);
    let standard = &candidates.find(|result| result.success)?.implementation;
    let is_shared =
        |group: &Vec<String>| group.contains(standard) && group.iter().any(|of| of == id);
    let agrees = !case.verdict.fails() || standard == id || case.groups.iter().any(is_shared);
    (!agrees).then(|| format!("its answer differs from that of {standard}"))
}
