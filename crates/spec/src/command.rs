//! Command lines: argument lists and shell strings.

use crate::mistake::suggest;
use crate::template::{SERVER_NAMES, TemplatePart};
use crate::{Scope, Template, TemplateError, shell};

/// A command to run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandLine {
    /// The program and its arguments. No shell sees them.
    Args(Vec<Template>),
    /// A script for `sh -c`, or for `cmd /C` on Windows.
    Shell(Template),
}

impl CommandLine {
    /// The program and its arguments. In a script, each value stays data whatever it holds.
    pub fn render(&self, scope: &Scope) -> Result<Vec<String>, TemplateError> {
        Ok(match self {
            Self::Args(words) => return words.iter().map(|word| word.render(scope)).collect(),
            Self::Shell(script) if cfg!(windows) => {
                vec!["cmd".into(), "/C".into(), shell::for_cmd(script, scope)?]
            }
            Self::Shell(script) => vec!["sh".into(), "-c".into(), shell::for_sh(script, scope)?],
        })
    }
}

/// A template that may name `workspace`, `state`, `port`, `implementation` and `env`.
pub fn server_template(text: &str) -> Result<Template, String> {
    let (template, names) = Template::parse_with_names(text).map_err(|error| error.to_string())?;
    if let Some(name) = names.iter().find(|name| !SERVER_NAMES.contains(&&***name)) {
        let help = suggest(name, SERVER_NAMES);
        return Err(format!("unknown name `{name}` in a template: {help}"));
    }
    Ok(template)
}

/// Splits a server's command line into words as a shell would, but expands nothing. Each
/// [`server_template`] stays in one word.
pub fn split_command(line: &str) -> Result<Vec<Template>, String> {
    server_template(line)?;
    split_words(line)
}

/// As [`split_command`], whatever its templates name.
pub(crate) fn split_words(line: &str) -> Result<Vec<Template>, String> {
    if line.contains('\0') {
        return Err("a command cannot hold a NUL character".to_owned());
    }
    let whole = Template::parse(line).map_err(|error| error.to_string())?;
    // Each template hides behind its number while the line is split.
    let mut expressions = Vec::new();
    let mut masked = String::new();
    for part in whole.parts() {
        match part {
            TemplatePart::Text(text) if cfg!(windows) => {
                masked.push_str(&text.replace('\\', r"\\"))
            }
            TemplatePart::Text(text) => masked.push_str(text),
            TemplatePart::Expression(expression) => {
                masked.push_str(&format!("\0{}\0", expressions.len()));
                expressions.push(expression);
            }
        }
    }
    let words = shell_words::split(&masked).map_err(|error| format!("{error} in `{line}`"))?;
    if words.first().is_none_or(String::is_empty) {
        return Err("the command is empty".to_owned());
    }
    let unmask = |word: &String| {
        let pieces = word.split('\0').enumerate();
        let pieces = pieces.map(|(place, piece)| match piece.parse::<usize>() {
            Ok(number) if place % 2 == 1 => ["{{ ", expressions[number], " }}"].concat(),
            _ => piece.to_owned(),
        });
        Template::parse(&pieces.collect::<String>()).map_err(|error| error.to_string())
    };
    words.iter().map(unmask).collect()
}

/// A line that [`split_command`] reads as `words`.
pub(crate) fn join(words: &[Template]) -> String {
    let quoted = |word: &Template| -> String {
        if word.source().is_empty() {
            return "''".to_owned();
        }
        let special = |c: char| c.is_whitespace() || "'\"\\#$`|&;<>()*?".contains(c);
        let parts = word.parts().into_iter().map(|part| match part {
            TemplatePart::Text(text) if text.contains(special) => {
                shell_words::quote(text).into_owned()
            }
            TemplatePart::Text(text) => text.to_owned(),
            TemplatePart::Expression(expression) => ["{{ ", expression, " }}"].concat(),
        });
        parts.collect()
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_template_stays_in_one_word() {
        let line =
            r#"node 'my server.js' --root={{ workspace }}/1 "{{ env.A | default('x y') }} z" ''"#;
        let words = split_command(line).unwrap();
        let sources: Vec<_> = words.iter().map(Template::source).collect();
        let last = "{{ env.A | default('x y') }} z";
        assert_eq!(
            sources,
            ["node", "my server.js", "--root={{ workspace }}/1", last, ""]
        );
        assert_eq!(split_command(&join(&words)).unwrap(), words);
    }

    #[test]
    fn a_bad_line_says_why() {
        for (line, cause) in [
            (" ", "is empty"),
            ("node 'a", "missing closing quote"),
            ("node {{ workspce }}", "did you mean `workspace`?"),
            ("node {{ dir }}", "unknown name `dir`"),
            ("node {{ workspace", "never closed"),
        ] {
            let error = split_command(line).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
