//! Matchers.

use std::borrow::Cow;

use super::Reader;
use super::fields::Fields;
use crate::JsonTemplate;
use crate::expect::{Condition, ExpectedSchema, Matcher, Operand, TYPE_NAMES, Test};
use crate::schema;
use crate::yaml::{NodeKind, YamlNode, YamlValue};

/// What a matcher is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchTarget {
    /// Always text, so `1.10` means "1.10".
    Text,
    Number,
    Any,
}

impl Reader<'_> {
    /// Refuses `""`, `[]` and `{}` where they would let everything pass.
    pub(super) fn not_empty(&mut self, node: &YamlNode) -> Option<()> {
        if !node.is_empty() {
            return Some(());
        }
        let help = "say what to expect, or remove it; `equals` can ask for an empty value";
        self.fail(node, "this expectation is empty, so it cannot fail", help)
    }

    /// A plain value, or a map of tests. `check` names it in failures.
    pub(super) fn matcher(
        &mut self,
        node: &YamlNode,
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Matcher> {
        if subject == MatchTarget::Any && is_plain_object(node) {
            return self.equality(node, check, subject);
        }
        self.strict_matcher(node, check, subject)
    }

    /// Takes every map for a map of tests, so that a misspelled one is found.
    pub(super) fn strict_matcher(
        &mut self,
        node: &YamlNode,
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Matcher> {
        if !node.is_map() {
            return self.equality(node, check, subject);
        }
        self.not_empty(node)?;
        let what = match subject {
            MatchTarget::Any => "a matcher (an object to compare with goes in `equals`)",
            _ => "a matcher",
        };
        let fields = self.fields(node, what, &schema::MATCHER)?;
        self.conditions(&fields, &schema::MATCHER, check, subject)
    }

    fn equality(
        &mut self,
        node: &YamlNode,
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Matcher> {
        let test = Test::Equals(self.operand(node, subject)?);
        Some(self.single(node, check, test))
    }

    pub(super) fn single(&self, node: &YamlNode, check: &'static str, test: Test) -> Matcher {
        Matcher(vec![Condition {
            check: Cow::Borrowed(check),
            test,
            position: self.position(node),
        }])
    }

    /// The tests among `fields` that `keys` names.
    pub(super) fn conditions(
        &mut self,
        fields: &Fields,
        keys: &[&str],
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Matcher> {
        let entries = fields.entries.iter().filter(|e| keys.contains(&&*e.key));
        let entries: Vec<_> = entries.collect();
        let conditions = entries.iter().map(|entry| {
            let test = self.test(&entry.key, &entry.node, check, subject)?;
            if matches!(test, Test::Exists(false)) && entries.len() > 1 {
                let message = "what does not exist cannot meet the other tests";
                return self.fail(&entry.node, message, "let `exists: false` stand alone");
            }
            Some(Condition {
                check: format!("{check}.{}", entry.key).into(),
                test,
                position: self.position(&entry.node),
            })
        });
        let conditions: Vec<_> = conditions.collect();
        let mut conditions: Vec<_> = conditions.into_iter().collect::<Option<_>>()?;
        conditions.shrink_to_fit();
        // Spare room would add up over a large suite.
        conditions.shrink_to_fit();
        (!conditions.is_empty()).then_some(Matcher(conditions))
    }

    fn test(
        &mut self,
        key: &str,
        node: &YamlNode,
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Test> {
        match key {
            "equals" => self.operand(node, subject).map(Test::Equals),
            "contains" => self.parts(node, subject).map(Test::Contains),
            "matches" => self.pattern(node, false).map(Test::Matches),
            "type" => {
                self.not_empty(node)?;
                let names = self.each_of(node, |r, node| r.choice(node, "type", TYPE_NAMES));
                names.map(Test::Type)
            }
            "exists" => self.flag(node).map(Test::Exists),
            "min" | "max" if subject == MatchTarget::Text => {
                let help = format!("use `{key}Length`, or `paths` with `$.json`");
                self.fail(node, format!("`{key}` does not apply to text"), help)
            }
            "min" => self.operand(node, MatchTarget::Number).map(Test::Min),
            "max" => self.operand(node, MatchTarget::Number).map(Test::Max),
            "minLength" => self.length(node).map(Test::MinLength),
            "maxLength" => self.length(node).map(Test::MaxLength),
            "schema" => self.schema(node).map(Test::Schema),
            _ => self.negated(node, check, subject).map(Test::Not),
        }
    }

    fn operand(&mut self, node: &YamlNode, subject: MatchTarget) -> Option<Operand> {
        match subject {
            MatchTarget::Text => self.template(node).map(Operand::Text),
            MatchTarget::Number
                if node.kind() != Some(NodeKind::Number) && !node.has_template() =>
            {
                self.wrong_type(node, "a number", "write it without quotes")
            }
            _ if node.is_blank() => self.wrong_type(node, "a value", "write `null` to mean null"),
            _ => self.json_template(node).map(Operand::Value),
        }
    }

    fn parts(&mut self, node: &YamlNode, subject: MatchTarget) -> Option<Operand> {
        self.not_empty(node)?;
        if subject != MatchTarget::Text || !node.is_list() {
            return self.operand(node, subject);
        }
        let parts = self.each_of(node, |reader, node| {
            reader.not_empty(node)?;
            reader.template(node).map(JsonTemplate::text)
        });
        Some(Operand::Value(JsonTemplate::array(parts?)))
    }

    fn length(&mut self, node: &YamlNode) -> Option<Operand> {
        if node.has_template() {
            return self.operand(node, MatchTarget::Number);
        }
        let count = self.count(node)?;
        Some(Operand::Value(JsonTemplate::literal(count.into())))
    }

    fn schema(&mut self, node: &YamlNode) -> Option<ExpectedSchema> {
        self.entries(node)?;
        self.not_empty(node)?;
        let source = self.json(node)?;
        if let Some(known) = self
            .schemas
            .get(&node.offset)
            .filter(|known| *known.source() == source)
        {
            return Some(known.clone());
        }
        match ExpectedSchema::new(source) {
            Ok(schema) => {
                self.schemas.insert(node.offset, schema.clone());
                Some(schema)
            }
            Err(cause) => {
                let help = "it is read as draft 2020-12, and `$ref` cannot leave it";
                self.fail(node, cause, help)
            }
        }
    }

    fn negated(
        &mut self,
        node: &YamlNode,
        check: &'static str,
        subject: MatchTarget,
    ) -> Option<Matcher> {
        let matcher = self.strict_matcher(node, check, subject)?;
        if matcher.0.iter().any(|c| matches!(c.test, Test::Exists(_))) {
            let help = "write `exists: true` or `exists: false` in place of `not`";
            return self.fail(node, "`exists` does not go inside `not`", help);
        }
        Some(matcher)
    }
}

/// A map in which no key is a test, or one slip away from the name of a longer one.
fn is_plain_object(node: &YamlNode) -> bool {
    let is_test = |key: &str| {
        let is_near = |test: &&str| strsim::osa_distance(key, test) <= usize::from(test.len() > 4);
        schema::MATCHER.iter().any(is_near)
    };
    matches!(&node.value, YamlValue::Map(entries)
        if !entries.is_empty() && !entries.iter().any(|entry| is_test(&entry.key)))
}
