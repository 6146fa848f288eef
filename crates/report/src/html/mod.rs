//! The report as one HTML file that works offline.
//!
//! This side turns a report into JSON for the scripts in `web/`, which build the page from it.
//! `web/types.d.ts` describes that JSON.

mod case;
mod causes;
mod data;
mod difference;
mod gate;
mod index;
mod overview;
mod page;
mod value;
mod words;

use std::io::{self, Write};

use mcp_parity_model::{CaseResult, Comparison, Report};

use crate::buffered;
use case::CaseView;
use index::Index;
use overview::Overview;
use page::HtmlPage;

/// Writes `report` as a page that needs no other file and no network.
pub fn write_html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (page, mut out) = (HtmlPage::new(), buffered(out));
    page.write_opening(&mut out)?;
    data::write_part(&mut out, "overview", &Overview::new(report))?;
    data::write_part(&mut out, "index", &Index::new(report))?;
    // It draws the page while the browser is still reading the details.
    page.write_script(&mut out)?;
    let cases = report.cases();
    data::write_cases(&mut out, cases.map(|(case, all)| CaseView::new(case, all)))?;
    out.write_all(page::CLOSING.as_bytes())?;
    out.flush()
}

/// One case as the page shows it: the `CaseView` of `web/types.d.ts`.
pub fn case_view(case: &Comparison, results: &[CaseResult]) -> io::Result<serde_json::Value> {
    Ok(serde_json::to_value(CaseView::new(case, results)?)?)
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

#[cfg(test)]
mod tests {
    use mcp_parity_model::{CaseResult, Comparison, Json, Observation, Run, Status};

    use super::*;

    /// A page of one case, to which two servers give `result`.
    fn page(result: Json) -> String {
        let mut report = Report::new(
            Run::new(mcp_parity_model::RunKind::Test),
            vec!["a".into(), "b".into()],
        );
        let reply = Json::object([("result", result)]);
        let case = Comparison::new("files", "read", "a file");
        let results = ["a", "b"].map(|id| {
            let mut result = CaseResult::new("run", id, &case, Status::Passed);
            result.observations = vec![Observation::of_reply("tools/call", &reply)].into();
            result
        });
        report.add_case(case, results.into());
        let mut html = Vec::new();
        write_html(&report, &mut html).unwrap();
        String::from_utf8(html).unwrap()
    }

    #[test]
    fn server_text_adds_no_markup() {
        let hostile = page("</script><!--<script>".into());
        let harmless = page("text".into());
        assert_eq!(hostile.matches('<').count(), harmless.matches('<').count());
        assert!(hostile.contains(r"\u003c/script>\u003c!--"));
    }

    #[test]
    fn equal_answers_are_written_once() {
        assert_eq!(page("an answer".into()).matches("an answer").count(), 1);
    }

    #[test]
    fn a_huge_answer_leaves_the_page_small() {
        let grown = page("x".repeat(1_000_000).into()).len() - page("x".into()).len();
        assert!(grown < 10_000, "{grown} bytes more");
    }
}
