//! Adds a case to the text of a spec. Lines are only inserted, so comments and layout stay.

use mcp_parity_spec::{CaseDraft, Spec, SpecDraft};

/// The case as an item of `cases`, with no indent.
pub(crate) fn item(tool: &str, case: &CaseDraft) -> String {
    let document = SpecDraft::new(tool, vec![case.clone()]).to_string();
    let (_, cases) = document.split_once("\ncases:\n").unwrap_or_default();
    let lines = cases.split_inclusive('\n');
    lines
        .map(|line| line.strip_prefix("  ").unwrap_or(line))
        .collect()
}

/// `specs` are those of `text`. The case follows the last one for `tool`; where there is none, or
/// its list is in brackets, it gets a document of its own.
pub(crate) fn with_case(text: &str, specs: &[Spec], tool: &str, case: &CaseDraft) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let spec = specs.iter().rfind(|spec| spec.tool == tool);
    let last = spec.and_then(|spec| spec.cases.last()?.position.as_ref());
    let (at, addition) =
        match last.and_then(|last| InsertionPoint::after(&lines, last.line as usize)) {
            Some(gap) => {
                let (pad, item) = (" ".repeat(gap.indent), item(tool, case));
                let padded = item.split_inclusive('\n').map(|line| match line {
                    "\n" => line.to_owned(),
                    _ => format!("{pad}{line}"),
                });
                let space = if gap.is_spaced { "\n" } else { "" };
                (gap.line, format!("{space}{}", String::from_iter(padded)))
            }
            None => {
                let mut document = SpecDraft::new(tool, vec![case.clone()]);
                document.category = spec.map(|spec| spec.category.clone());
                let divider = if specs.is_empty() { "" } else { "---\n" };
                (lines.len(), format!("{divider}{document}"))
            }
        };
    let mut joined = lines[..at].concat();
    if !joined.is_empty() && !joined.ends_with('\n') {
        joined.push_str(newline);
    }
    joined + &addition.replace('\n', newline) + &lines[at..].concat()
}

/// The end of a list of cases.
struct InsertionPoint {
    /// How many lines come before it.
    line: usize,
    indent: usize,
    /// The list has empty lines between its items.
    is_spaced: bool,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

impl InsertionPoint {
    /// `line`, from 1, is in the last case.
    fn after(lines: &[&str], line: usize) -> Option<Self> {
        let is_blank = |line: &str| line.trim().is_empty();
        let is_content = |line: &str| !is_blank(line) && !is_comment(line);
        let key = lines.get(..line)?.iter().rposition(|line| {
            let word = line.split_whitespace().next();
            indent(line) == 0 && is_content(line) && word != Some("-")
        })?;
        let name = lines[key].split('#').next()?.trim();
        let first = (key + 1..lines.len()).find(|index| is_content(lines[*index]))?;
        if !["cases:", "testCases:"].contains(&name) || !is_item(lines[first]) {
            return None;
        }
        let depth = indent(lines[first]);
        let starts_item = |line: &str| indent(line) == depth && is_item(line);
        let is_inside = |line: &str| !is_blank(line) && (indent(line) > depth || starts_item(line));
        let is_after = |index: &usize| is_content(lines[*index]) && !is_inside(lines[*index]);
        let end = (first..lines.len()).find(is_after).unwrap_or(lines.len());
        let last = (first..end).rfind(|index| starts_item(lines[*index]))?;
        let mut line = (last..end).rfind(|index| is_inside(lines[*index]))? + 1;
        // After `|+`, empty lines are part of the value.
        let keeps = |text: &&str| text.contains("|+") || text.contains(">+");
        let keeps_blanks = lines[last..line].iter().any(keeps);
        while keeps_blanks && line < end && is_blank(lines[line]) {
            line += 1;
        }
        let before = lines[..last].iter().rfind(|line| !is_comment(line));
        Some(Self {
            line,
            indent: depth,
            is_spaced: !keeps_blanks && (last == first || before.is_some_and(|l| is_blank(l))),
        })
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_spec::{StepDraft, load_specs};

    use super::*;

    fn load(text: &str) -> Vec<Spec> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        load_specs(&[file.path().to_owned()], None).unwrap()
    }

    /// `@` marks the place at which `added` is to appear.
    fn check(marked: &str, added: &str) {
        let text = marked.replace('@', "");
        let case = CaseDraft::new("new", vec![StepDraft::call("t", None)]);
        let changed = with_case(&text, &load(&text), "t", &case);
        assert_eq!(changed, marked.replace('@', added));
        let specs = load(&changed);
        let mut cases = specs.iter().flat_map(|spec| &spec.cases);
        assert!(cases.any(|case| case.id == "t/new"));
    }

    #[test]
    fn a_case_joins_the_list_in_its_own_layout() {
        check(
            "# top\ntool: t\ncases: # all\n    # one\n    - name: a\n      # tail\n@\n# next\ncategory: c\n",
            "\n    - name: new\n",
        );
        check(
            "cases:\n- name: a\n- {name: b}\n@tool: t\n",
            "- name: new\n",
        );
        check(
            "tool: t\r\ncases:\r\n  - name: a\r\n  - name: b@",
            "\r\n  - name: new\r\n",
        );
        check(
            "tool: t\ncases:\n  - name: a\n@---\ntool: u\ncases:\n  - name: b\n",
            "\n  - name: new\n",
        );
    }

    #[test]
    fn text_that_looks_like_yaml_or_keeps_its_blank_lines_stays_whole() {
        check(
            "tool: t\ncases:\n  - name: a\n    input:\n      x: |+\n        - cases:\n        # y\n\n@",
            "  - name: new\n",
        );
    }

    #[test]
    fn brackets_and_other_tools_get_a_document_of_their_own() {
        check(
            "tool: t\ncategory: c\ncases: [{name: a}]\n@",
            "---\ntool: t\ncategory: c\ncases:\n  - name: new\n",
        );
        check(
            "tool: u\ncases:\n  - name: a\n@",
            "---\ntool: t\ncases:\n  - name: new\n",
        );
    }
}
