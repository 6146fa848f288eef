//! The list of commands in `--help`, by job. clap itself has only one heading for them.

use clap::Subcommand;
use clap::builder::{StyledStr, Styles};

use crate::args::Command;

pub(crate) const JOBS: [(&str, &[&str]); 6] = [
    (
        "Compare two servers, or check a pull request",
        &["diff", "accept", "call", "inspect", "bench"],
    ),
    (
        "Test a server",
        &["init", "test", "validate", "record", "jest"],
    ),
    ("Release", &["gate", "history", "badge", "catalog"]),
    (
        "Look things up",
        &["report", "list-implementations", "list-tools"],
    ),
    ("Reach a protected server", &["login", "logout"]),
    ("Set up", &["schema", "completions", "dev"]),
];

pub(crate) fn template() -> StyledStr {
    let (all, styles) = (
        Command::augment_subcommands(clap::Command::new("parity")),
        Styles::default(),
    );
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut text = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (job, names) in JOBS {
        text += &format!("\n{heading}{job}:{heading:#}\n");
        for command in names.iter().filter_map(|name| all.find_subcommand(name)) {
            let (name, about) = (
                command.get_name(),
                command.get_about().cloned().unwrap_or_default(),
            );
            text += &format!("  {literal}{name:21}{literal:#} {about}\n");
        }
    }
    format!("{text}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}").into()
}
