//! Puts values into a shell script so that they stay data.

use crate::template::TemplatePart;
use crate::{Scope, Template, TemplateError};

/// Each value is assigned to a variable ahead of the script, which then only names it. So even
/// where the script's quoting is misread, the shell never parses a value.
pub(crate) fn for_sh(script: &Template, scope: &Scope) -> Result<String, TemplateError> {
    let (body, expressions) = with_variables(script)?;
    let mut assignments = String::new();
    for (number, expression) in expressions.into_iter().enumerate() {
        let value = scope.text_of(expression)?.replace('\'', r"'\''");
        assignments.push_str(&format!("parity_{number}='{value}'; "));
    }
    Ok(assignments + &body)
}

/// The script with `parity_N` in place of each expression, and the expressions.
pub(crate) fn with_variables(script: &Template) -> Result<(String, Vec<&str>), TemplateError> {
    let (mut body, mut expressions) = (String::new(), Vec::new());
    let mut quoting = Quoting::default();
    for part in script.parts() {
        let piece = match part {
            TemplatePart::Text(text) => text.to_owned(),
            TemplatePart::Expression(_) if quoting.here_document => {
                return Err(TemplateError::new(
                    "a template cannot be quoted after a here-document (`<<`); \
                     assign it to a shell variable first",
                ));
            }
            TemplatePart::Expression(expression) => {
                let variable = format!("${{parity_{}}}", expressions.len());
                expressions.push(expression);
                match quoting.open.last() {
                    Some('"') => variable,
                    Some('\'') => format!("'\"{variable}\"'"),
                    _ => format!("\"{variable}\""),
                }
            }
        };
        piece.chars().for_each(|character| quoting.read(character));
        body.push_str(&piece);
    }
    Ok((body, expressions))
}

/// Where a POSIX shell stands after some text.
#[derive(Default)]
struct Quoting {
    /// The character that opened each quote, substitution or comment that has not ended.
    open: Vec<char>,
    previous: Option<char>,
    here_document: bool,
}

impl Quoting {
    fn read(&mut self, character: char) {
        let previous = self.previous.replace(character);
        let starts_word = previous.is_none_or(|c| c.is_whitespace() || ";&|(".contains(c));
        match (self.open.last(), character) {
            (Some('\''), '\'') | (Some('#'), '\n') => drop(self.open.pop()),
            (Some('\'' | '#'), _) => {}
            // What is escaped counts as a plain letter.
            _ if previous == Some('\\') => self.previous = Some('a'),
            (Some('"'), '"') | (Some('`'), '`') | (Some('('), ')') => drop(self.open.pop()),
            (_, '`') => self.open.push('`'),
            (_, '(') if previous == Some('$') => self.open.push('('),
            (Some('"'), _) => {}
            (_, '\'' | '"' | '(') => self.open.push(character),
            (_, '#') if starts_word => self.open.push('#'),
            (_, '<') if previous == Some('<') => self.here_document = true,
            _ => {}
        }
    }
}

/// `cmd` has no quoting that holds for every value, so some values are refused.
pub(crate) fn for_cmd(script: &Template, scope: &Scope) -> Result<String, TemplateError> {
    let mut line = String::new();
    for part in script.parts() {
        match part {
            TemplatePart::Text(text) => line.push_str(text),
            TemplatePart::Expression(expression) => {
                let value = scope.text_of(expression)?;
                if value.contains(['"', '%', '!', '\r', '\n']) {
                    return Err(TemplateError::new(format!(
                        "the value of `{expression}` cannot be quoted for cmd; use an argument list"
                    )));
                }
                let is_quoted = line.matches('"').count() % 2 == 1;
                let quote = if is_quoted { "" } else { "\"" };
                line.extend([quote, &value, quote]);
            }
        }
    }
    Ok(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(value: &str) -> Scope {
        let mut scope = Scope::default();
        scope.set("v", value.into());
        scope
    }

    #[cfg(unix)]
    #[test]
    fn a_value_arrives_whole_under_any_quoting() {
        let value = "a  'b' \"c\" $HOME $(echo d) `echo e` \\ * ;\n#f";
        for script in [
            "printf %s {{ v }}",
            "printf %s \"{{ v }}\"",
            "printf %s '{{ v }}'",
            "printf %s \"$(printf %s {{ v }})\"",
            "printf %s \"`printf %s {{ v }}`\"",
            "# it's {{ v }}\nprintf %s {{ v }}",
            ": \\' \"'\\\"\" '\\' ${#x}; printf %s {{ v }}",
            "f() { printf %s {{ v }}; }; f other",
        ] {
            let line = crate::CommandLine::Shell(Template::parse(script).unwrap());
            let argv = line.render(&scope(value)).unwrap();
            let mut command = std::process::Command::new(&argv[0]);
            let output = command.args(&argv[1..]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), value, "{script}");
        }
    }

    #[test]
    fn cmd_gets_quotes_or_a_refusal() {
        let script = Template::parse(r#"type {{ v }} "{{ v }}\x""#).unwrap();
        let line = for_cmd(&script, &scope("a & b")).unwrap();
        assert_eq!(line, r#"type "a & b" "a & b\x""#);
        assert!(for_cmd(&script, &scope("%PATH%")).is_err());
    }
}
