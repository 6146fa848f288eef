use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use mcp_parity_model::{Exit, Json, counted};
use mcp_parity_report::table;
use mcp_parity_spec::Spec;

use crate::args::GlobalArgs;
use crate::execution::print;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity list-tools --stats
  parity list-tools specs/ --category files --json";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ListToolsArgs {
    /// Spec files or folders [default: the config's `specs`]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// List only this category
    #[arg(short, long, value_name = "NAME")]
    category: Option<String>,
    /// Add the counts of tools and cases in each category
    #[arg(long)]
    stats: bool,
}

/// The specs of one tool, taken together.
#[derive(Default)]
struct Covered<'a> {
    cases: usize,
    description: &'a str,
    /// False of a spec whose cases only read resources, get prompts or the like.
    calls_tool: bool,
}

/// By category, then by tool.
type ToolIndex<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Covered<'a>>>;

pub(crate) fn run(global: &GlobalArgs, args: &ListToolsArgs) -> Result<Exit, Problem> {
    let specs = super::specs(&global.load_config()?, &args.specs, None)?;
    let mut listing = listing(&specs);
    if let Some(category) = args.category.as_deref() {
        if !listing.contains_key(category) {
            return Err(Problem::unknown("category", category, listing.into_keys()));
        }
        listing.retain(|name, _| *name == category);
    }
    let text = match (global.json, args.stats) {
        (true, _) => format!("{:#}", as_json(&listing)),
        (false, false) => tools_table(&listing),
        (false, true) => format!(
            "{}\n\n{}",
            tools_table(&listing).trim_end(),
            stats(&listing)
        ),
    };
    print(|out| writeln!(out, "{}", text.trim_end()))?;
    Ok(Exit::Success)
}

fn listing(specs: &[Spec]) -> ToolIndex<'_> {
    let mut listing = ToolIndex::new();
    for spec in specs {
        let covered = listing
            .entry(&spec.category)
            .or_default()
            .entry(&spec.tool)
            .or_default();
        covered.cases += spec.cases.len();
        covered.description = spec.description.as_deref().unwrap_or(covered.description);
        let mut called = spec.cases.iter().flat_map(|case| case.listed_tools());
        covered.calls_tool |= called.any(|(tool, _)| tool == spec.tool);
    }
    listing
}

fn rows<'a>(
    listing: &'a ToolIndex<'a>,
) -> impl Iterator<Item = (&'a str, &'a str, &'a Covered<'a>)> {
    listing.iter().flat_map(|(category, tools)| {
        tools
            .iter()
            .map(|(tool, covered)| (*category, *tool, covered))
    })
}

/// The numbers of tools and of cases.
fn counts<'a>(covered: impl Iterator<Item = &'a Covered<'a>>) -> (usize, usize) {
    covered.fold((0, 0), |(tools, cases), one| {
        (tools + usize::from(one.calls_tool), cases + one.cases)
    })
}

fn tools_table(listing: &ToolIndex<'_>) -> String {
    let row = |(category, tool, covered): (&str, &str, &Covered<'_>)| {
        let description = covered.description.lines().next().unwrap_or_default();
        [category, tool, &covered.cases.to_string(), description]
            .map(str::to_owned)
            .to_vec()
    };
    table(
        &["category", "tool", "cases", "description"],
        &rows(listing).map(row).collect::<Vec<_>>(),
    )
}

fn stats(listing: &ToolIndex<'_>) -> String {
    let by_category = listing.iter().map(|(category, tools)| {
        let (tools, cases) = counts(tools.values());
        vec![(*category).to_owned(), tools.to_string(), cases.to_string()]
    });
    let by_category = table(
        &["category", "tools", "cases"],
        &by_category.collect::<Vec<_>>(),
    );
    let (tools, cases) = counts(rows(listing).map(|(.., covered)| covered));
    format!(
        "{}\n\n{}, {}",
        by_category.trim_end(),
        counted(tools, "tool"),
        counted(cases, "case")
    )
}

fn as_json(listing: &ToolIndex<'_>) -> Json {
    let tools = rows(listing).map(|(category, tool, covered)| {
        Json::object([
            ("name", tool.into()),
            ("category", category.into()),
            ("description", covered.description.into()),
            ("cases", covered.cases.into()),
        ])
    });
    let (total_tools, total_cases) = counts(rows(listing).map(|(.., covered)| covered));
    Json::object([
        ("totalTools", total_tools.into()),
        ("totalCases", total_cases.into()),
        ("tools", Json::Array(tools.collect())),
    ])
}
