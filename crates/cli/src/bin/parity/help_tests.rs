//! The examples in `--help` and in the docs.

use std::fs;
use std::path::Path;

use clap::{Command, CommandFactory};

use crate::args::Cli;

fn assert_parses(example: &str) {
    let words = shell_words::split(example).unwrap().into_iter();
    let words = words.take_while(|word| !word.starts_with(['<', '>', '|']));
    if let Err(error) = Cli::command().try_get_matches_from(words) {
        panic!("{example}\n{error}");
    }
}

fn check_examples(command: &Command) {
    let help = command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    let examples = help.lines().skip_while(|line| *line != "Examples:");
    let examples = Vec::from_iter(examples.filter(|line| line.starts_with("  parity")));
    assert!(
        !examples.is_empty(),
        "`{}` has no examples",
        command.get_name()
    );
    examples.into_iter().for_each(assert_parses);
    // The flags of `jest` never reach clap, and it has a help of its own.
    let inner = command
        .get_subcommands()
        .filter(|inner| inner.get_name() != "jest");
    inner.for_each(check_examples);
}

#[test]
fn every_command_has_examples_and_they_parse() {
    check_examples(&Cli::command());
}

#[test]
fn the_help_lists_every_command_under_a_job() {
    let help = Cli::command().render_help().to_string();
    for command in Cli::command().get_subcommands() {
        assert!(
            help.contains(&format!("\n  {} ", command.get_name())),
            "{command}"
        );
    }
}

#[test]
fn the_command_lines_of_the_docs_parse() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap();
    let pages = pages.map(|page| page.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    let pages = pages.chain([root.join("README.md")]);
    let text = String::from_iter(pages.map(|page| fs::read_to_string(page).unwrap()));
    let text = text.replace("\\\n", "");
    let blocks = text.split("```sh\n").skip(1);
    let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let is_ours = |line: &&str| line.starts_with("parity ") && !line.starts_with("parity jest");
    let examples = Vec::from_iter(lines.filter(is_ours));
    assert!(examples.len() > 40, "only {} were found", examples.len());
    examples.into_iter().for_each(assert_parses);
}
