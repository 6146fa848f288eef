//! Makes a string that a regular expression matches.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_STEPS: usize = 4_096;
const FAMILIAR: &str = "abcxyz0123456789ABCXYZ-_. ";

/// `choose(n)` picks one of `n` ways, the plainest being 0. An open repetition gets `extra` more
/// rounds than it needs. `None` if the syntax is unknown, or the string would be too long.
pub(crate) fn matching(
    pattern: &str,
    extra: usize,
    choose: &mut dyn FnMut(usize) -> usize,
) -> Option<String> {
    if pattern.len() > MAX_STEPS {
        return None;
    }
    let tree = ParserBuilder::new().nest_limit(32).build().parse(pattern);
    let mut writer = PatternSampler {
        text: String::new(),
        steps: MAX_STEPS,
        extra,
        choose,
    };
    writer.write(&tree.ok()?)?;
    Some(writer.text)
}

struct PatternSampler<'a> {
    text: String,
    steps: usize,
    extra: usize,
    choose: &'a mut dyn FnMut(usize) -> usize,
}

impl PatternSampler<'_> {
    fn write(&mut self, tree: &Hir) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                self.steps = self.steps.checked_sub(literal.0.len())?;
                self.text.push_str(str::from_utf8(&literal.0).ok()?);
            }
            HirKind::Class(class) => {
                let members = members(class);
                let index = (self.choose)(members.len().max(1));
                self.text.push(*members.get(index)?);
            }
            HirKind::Repetition(repetition) => {
                let most = repetition.max.map_or(usize::MAX, |max| max as usize);
                let rounds = (repetition.min as usize).saturating_add(self.extra);
                for _ in 0..rounds.min(most) {
                    self.write(&repetition.sub)?;
                }
            }
            HirKind::Capture(capture) => self.write(&capture.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(ways) => {
                let index = (self.choose)(ways.len());
                self.write(ways.get(index)?)?;
            }
        }
        Some(())
    }
}

/// Some of the class's characters. ASCII comes first, since `\d` and `\w` mean no more in a schema.
fn members(class: &Class) -> Vec<char> {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|r| (r.start(), r.end())).collect(),
        Class::Bytes(class) => (class.iter())
            .map(|r| (r.start().into(), r.end().into()))
            .collect(),
    };
    let is_member = |c: &char| ranges.iter().any(|(low, high)| (low..=high).contains(&c));
    let familiar: Vec<_> = FAMILIAR.chars().filter(is_member).collect();
    if familiar.is_empty() {
        return ranges.iter().map(|(low, _)| *low).take(16).collect();
    }
    familiar
}
