//! The report as one HTML file that works offline.
//!
//! This side turns a report into JSON for the scripts in `web/`, which build the page from it.
//! `web/types.d.ts` describes that JSON.

mod case;
mod difference;
mod gate;
mod overview;
mod page;
mod row;
mod value;
mod words;

use std::io::{self, BufWriter, Write};

use mcp_parity_model::{CaseResult, Comparison, Report};
use serde::Serialize;

use case::Case;
use overview::Overview;
use row::Row;

/// The page finds the details of a case by its block and line, and parses only that line.
const CASES_PER_BLOCK: usize = 200;

/// Writes `report` as a page that needs no other file and no network.
pub fn write_html(report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    out.write_all(page::opening().as_bytes())?;

    let overview = Overview::new(report, CASES_PER_BLOCK);
    write_block(&mut out, "overview", [Ok(overview)])?;

    let cases: Vec<_> = report.cases().collect();
    let rows = cases
        .iter()
        .map(|(case, results)| Ok(Row::new(case, results, &report.implementations)));
    write_block(&mut out, "rows", rows)?;

    for (number, block) in cases.chunks(CASES_PER_BLOCK).enumerate() {
        let details = block.iter().map(|(case, results)| Case::new(case, results));
        write_block(&mut out, &format!("cases-{number}"), details)?;
    }

    out.write_all(page::closing().as_bytes())?;
    out.flush()
}

/// One case as the page shows it: the `Case` of `web/types.d.ts`.
pub fn case_view(case: &Comparison, results: &[CaseResult]) -> io::Result<serde_json::Value> {
    Ok(serde_json::to_value(Case::new(case, results)?)?)
}

/// The files of `web/` that other pages may use, by name. They import only each other.
pub const SHARED_WEB_FILES: &[(&str, &str)] = &[
    ("base.css", include_str!("../../web/base.css")),
    ("detail.css", include_str!("../../web/detail.css")),
    ("dom.js", include_str!("../../web/dom.js")),
    ("labels.js", include_str!("../../web/labels.js")),
    ("picture.js", include_str!("../../web/picture.js")),
    ("theme.js", include_str!("../../web/theme.js")),
    ("value.js", include_str!("../../web/value.js")),
];

/// Writes an inert element with a line of JSON for each item. No `<` is left in them, so no text
/// can end the element or open a comment in it.
fn write_block<T: Serialize>(
    out: &mut impl Write,
    name: &str,
    items: impl IntoIterator<Item = io::Result<T>>,
) -> io::Result<()> {
    write!(out, r#"<script type="application/jsonl" id="data-{name}">"#)?;
    for item in items {
        let json = serde_json::to_string(&item?)?;
        writeln!(out, "{}", json.replace('<', "\\u003c"))?;
    }
    writeln!(out, "</script>")
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::{CaseResult, Comparison, Json, Observation, Run, Status};

    use super::*;

    /// A page of `cases` cases, to each of which two servers give `result`.
    fn page(cases: usize, result: Json) -> String {
        let mut report = Report::new(Run::new("test"), vec!["a".into(), "b".into()]);
        let reply = Json::object([("result", result)]);
        for number in 0..cases {
            let case = Comparison::new("files", "read", &format!("case {number}"));
            let results = ["a", "b"].map(|id| {
                let mut result = CaseResult::new("run", id, &case, Status::Passed);
                result.observations = vec![Observation::of_reply("tools/call", &reply)].into();
                result
            });
            report.add_case(case, results.into());
        }
        let mut html = Vec::new();
        write_html(&report, &mut html).unwrap();
        String::from_utf8(html).unwrap()
    }

    #[test]
    fn server_text_adds_no_markup() {
        let hostile = page(1, "</script><!--<script>".into());
        let harmless = page(1, "text".into());
        assert_eq!(hostile.matches('<').count(), harmless.matches('<').count());
        assert!(hostile.contains(r"\u003c/script>\u003c!--"));
    }

    #[test]
    fn equal_answers_are_written_once() {
        assert_eq!(page(1, "an answer".into()).matches("an answer").count(), 1);
    }

    #[test]
    fn a_huge_answer_leaves_the_page_small() {
        let grown = page(1, "x".repeat(1_000_000).into()).len() - page(1, "x".into()).len();
        assert!(grown < 10_000, "{grown} bytes more");
    }

    #[test]
    fn details_come_in_blocks() {
        let html = page(CASES_PER_BLOCK + 1, Json::Null);
        let lines = |name: &str| {
            let (_, block) = html.split_once(&format!("id=\"data-{name}\">")).unwrap();
            block.split_once("</script>").unwrap().0.lines().count()
        };
        assert_eq!(
            ["rows", "cases-0", "cases-1"].map(lines),
            [CASES_PER_BLOCK + 1, CASES_PER_BLOCK, 1]
        );
    }
}
