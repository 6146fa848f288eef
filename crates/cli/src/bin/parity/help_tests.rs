//! The examples in `--help`.

use clap::{Command, CommandFactory};

use crate::args::Cli;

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
    for example in examples {
        let words = shell_words::split(example).unwrap().into_iter();
        let words = words.take_while(|word| !["<", ">", "|"].contains(&word.as_str()));
        if let Err(error) = Cli::command().try_get_matches_from(words) {
            panic!("{example}\n{error}");
        }
    }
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
