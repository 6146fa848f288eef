//! The figures of `parity bench`.

use std::collections::HashSet;

use mcp_parity_model::{
    Benchmark, Figure, Pace, Report, ServerFigures, Slowdown, Status, TimedCase, Timing,
};

use super::page::{INDENT, TerminalPage};
use crate::line::{BOLD, DIM, INFO, Label, Line, MARGIN, PLAIN};
use crate::table::widths;
use crate::text::{clip, count, pad};

const BENCH: Label = Label("BENCH", INFO);
const BAR_COLUMNS: usize = 16;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const ABSENT: &str = "-";

/// An implementation's cells, or why it has none.
type BenchRow<'a> = (&'a str, Result<Vec<String>, &'a str>);

pub(super) fn write(page: &mut TerminalPage, report: &Report) {
    let Some(bench) = &report.bench else { return };
    let ran = report
        .results
        .iter()
        .filter(|of| of.status != Status::Skipped);
    let ran = HashSet::<_>::from_iter(ran.map(|result| &result.case_id));
    let cases = Vec::from_iter(bench.cases.iter().filter(|of| ran.contains(&of.case_id)));
    // A lone server's cases share a scale, since one bar alone would show nothing.
    let shared = (bench.servers.len() == 1).then(|| longest(timings(bench)));
    page.blocks(&cases, |page, case| {
        let scale = shared.unwrap_or_else(|| longest(case.timings.iter()));
        write_case(page, bench, case, scale);
    });
    if timings(bench).any(|timing| timing.samples > 0) {
        write_servers(page, bench);
    }
}

fn timings(bench: &Benchmark) -> impl Iterator<Item = &Timing> {
    bench.cases.iter().flat_map(|case| &case.timings)
}

fn longest<'a>(timings: impl Iterator<Item = &'a Timing>) -> f64 {
    let medians = timings.filter_map(|timing| timing.median.as_ref());
    medians.map(|median| median.value).fold(0.0, f64::max)
}

fn write_case(page: &mut TerminalPage, bench: &Benchmark, case: &TimedCase, scale: f64) {
    let timed = || case.timings.iter().filter(|timing| timing.samples > 0);
    let samples = || timed().map(|timing| timing.samples);
    let aside = match samples().min().zip(samples().max()) {
        None => String::new(),
        Some((least, most)) if least == most => count(most, "sample"),
        Some((least, most)) => format!("{least} to {most} samples"),
    };
    page.heading(BENCH, &case.case_id, Line::default().styled(DIM, aside));
    let concurrency = timed().map(|timing| timing.concurrency).max().unwrap_or(1);
    let rows = case.timings.iter().map(|timing| {
        let cells = timing.median.as_ref().map(|median| {
            let mut throughput = spread(timing.throughput.as_ref(), 1.0);
            if timing.concurrency < concurrency {
                throughput.push_str(", 1 at once");
            }
            let p99 = match &timing.p99 {
                None => "too few samples".to_owned(),
                p99 => spread(p99.as_ref(), 1.0),
            };
            let bar = bar(median.value / scale);
            vec![bar, spread(Some(median), 1.0), p99, throughput]
        });
        let note = timing.note.as_deref().unwrap_or_default();
        (timing.implementation.as_str(), cells.ok_or(note))
    });
    let rate = format!("per second, {concurrency} at once");
    let chart = " ".repeat(BAR_COLUMNS);
    let header = [&chart, "median, ms", "99th percentile, ms", &rate];
    write_table(page, &header, &Vec::from_iter(rows));
    write_slowdowns(page, &bench.reference, case);
}

fn write_slowdowns(page: &mut TerminalPage, reference: &str, case: &TimedCase) {
    let rows = case.timings.iter().filter_map(|timing| {
        let both = [timing.slowdown?]
            .into_iter()
            .chain(timing.throughput_slowdown);
        Some((
            timing.implementation.as_str(),
            Ok(both.map(judged_interval).collect()),
        ))
    });
    let overlapped = case
        .timings
        .iter()
        .any(|of| of.throughput_slowdown.is_some());
    let title = format!("slowdown against {}", clip(reference, 24));
    let header = [&title, "in throughput"];
    write_table(
        page,
        &header[..1 + usize::from(overlapped)],
        &Vec::from_iter(rows),
    );
}

fn write_servers(page: &mut TerminalPage, bench: &Benchmark) {
    let rounds = timings(bench).filter_map(|timing| Some(timing.median.as_ref()?.rounds.len()));
    let aside = match rounds.max().unwrap_or(0) {
        done if done < bench.rounds => format!("{done} of {} rounds", bench.rounds),
        done => count(done, "round"),
    };
    page.heading(BENCH, "the servers", Line::default().styled(DIM, aside));
    let compares = bench.servers.len() > 1;
    let cells = |server: &ServerFigures| {
        let slowdown = match server.slowdown {
            Some(slowdown) => judged_interval(slowdown),
            None if server.implementation == bench.reference => "the reference".to_owned(),
            None => ABSENT.to_owned(),
        };
        let figures = [
            spread(server.startup.as_ref(), 1.0),
            spread(server.peak_memory.as_ref(), 1e6),
        ];
        Vec::from_iter(figures.into_iter().chain(compares.then_some(slowdown)))
    };
    let rows = bench.servers.iter();
    let rows = rows.map(|server| (server.implementation.as_str(), Ok(cells(server))));
    let header = ["start-up, ms", "peak memory, MB", "slowdown over all cases"];
    let columns = if compares { 3 } else { 2 };
    write_table(page, &header[..columns], &Vec::from_iter(rows));
    for server in &bench.servers {
        if let Some(note) = &server.note {
            page.note("note", &format!("{}: {note}", server.implementation));
        }
    }
    let mut key = "In brackets: the lowest and the highest round".to_owned();
    if timings(bench).any(|timing| timing.slowdown.is_some()) {
        key.push_str("; for a slowdown, its confidence interval");
    }
    page.prose(Line::indented(MARGIN), DIM, &format!("{key}."));
    if timings(bench).any(|timing| timing.samples > 0 && timing.p99.is_none()) {
        let needed = Timing::SAMPLES_FOR_P99;
        let advice = format!("A 99th percentile takes {needed} samples: raise --runs or --rounds.");
        page.prose(Line::indented(MARGIN), DIM, &advice);
    }
    if bench.judged(Pace::Inconclusive).next().is_some() {
        let advice = "Where the limit lies inside the interval, the result is inconclusive, and \
                      fails only with --strict. More --rounds or a quieter machine narrow it.";
        page.prose(Line::indented(MARGIN), PLAIN, advice);
    }
}

fn write_table(page: &mut TerminalPage, header: &[&str], rows: &[BenchRow<'_>]) {
    let header = Vec::from_iter(header.iter().map(|cell| (*cell).to_owned()));
    let figures = rows.iter().filter_map(|(_, cells)| cells.clone().ok());
    let figures = Vec::from_iter(figures.chain([header.clone()]));
    let columns = widths(&figures);
    let ids = Vec::from_iter(rows.iter().map(|(id, _)| vec![clip(id, 24)]));
    let margin = INDENT + widths(&ids).first().unwrap_or(&0) + 2;
    let aligned = |cells: &[String]| {
        let cells = cells.iter().zip(&columns);
        Vec::from_iter(cells.map(|(cell, width)| pad(cell, *width))).join("  ")
    };
    if figures.len() > 1 {
        page.push(Line::indented(margin).styled(DIM, aligned(&header).trim_end()));
    }
    for ((_, cells), id) in rows.iter().zip(&ids) {
        let lead = Line::indented(INDENT).styled(BOLD, &id[0]).pad_to(margin);
        match cells {
            Ok(cells) => page.push(lead.text(aligned(cells))),
            Err(why) => page.prose(lead, PLAIN, &format!("not measured: {why}")),
        }
    }
}

/// `share` of the chart's width, and never nothing.
fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (8 * BAR_COLUMNS) as f64).round() as usize;
    let eighths = eighths.max(1);
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// With three significant digits.
fn number(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

fn spread(figure: Option<&Figure>, unit: f64) -> String {
    figure.map_or(ABSENT.to_owned(), |figure| {
        let [value, low, high] = [figure.value, figure.low, figure.high].map(|n| number(n / unit));
        format!("{value} ({low}–{high})")
    })
}

fn interval(slowdown: Slowdown) -> String {
    let range = |high| format!("{}–{}", number(slowdown.low), number(high));
    let range = slowdown.high.map_or("unbounded".to_owned(), range);
    format!("{}× ({range})", number(slowdown.ratio))
}

fn judged_interval(slowdown: Slowdown) -> String {
    let verdict = match slowdown.verdict {
        Some(Pace::TooSlow) => " too slow",
        Some(Pace::Inconclusive) => " inconclusive",
        _ => "",
    };
    interval(slowdown) + verdict
}

/// The case of each slowdown with that verdict, and what is to be said of it.
pub(crate) fn judged(report: &Report, pace: Pace) -> impl Iterator<Item = (&str, String)> {
    report.bench.iter().flat_map(move |bench| {
        let limit = bench.max_slowdown.unwrap_or_default();
        let side = if pace == Pace::TooSlow {
            "over"
        } else {
            "may be over"
        };
        bench.judged(pace).map(move |(case, id, figure, slowdown)| {
            let interval = interval(slowdown);
            (case, format!("{id}: {figure} {interval}, {side} {limit}×"))
        })
    })
}

/// For the last line: how many cases were measured, and how many of their slowdowns passed.
pub(super) fn achievements(bench: &Benchmark) -> Vec<String> {
    let is_timed = |case: &&TimedCase| case.timings.iter().any(|timing| timing.samples > 0);
    let measured = format!("{} measured", bench.cases.iter().filter(is_timed).count());
    let within = bench.max_slowdown.map(|limit| {
        let within = bench.judged(Pace::Within).count();
        format!("{} within {limit}×", count(within, "slowdown"))
    });
    [measured].into_iter().chain(within).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_three_digits_and_a_bar_is_never_empty() {
        assert_eq!(
            [0.0123, 0.25, 1.0, 99.9, 100.0, 47100.0].map(number),
            ["0.0123", "0.250", "1.00", "99.9", "100", "47100"]
        );
        assert_eq!([0.0, 0.1, 0.25].map(bar), ["▏", "█▋", "████"]);
    }
}
