//! A cause in a sentence. It holds no value of a server's, which might be part of a secret.

use super::{Relation, Signature};
use crate::phrase::listed;

impl Signature {
    /// What `tool` was seen to do. The servers are named in `order`.
    pub fn title(&self, tool: &str, order: &[String]) -> String {
        let mut sides = Vec::from_iter(&self.sides);
        sides.sort_by_key(|(ids, _)| order.iter().position(|id| ids.contains(id)));
        let names = |ids: &[String]| listed(&Vec::from_iter(ids.iter().map(String::as_str)));
        let each = |phrase: &dyn Fn(&str) -> String| {
            let parts = sides
                .iter()
                .map(|(ids, word)| format!("{} in {}", phrase(word), names(ids)));
            Vec::from_iter(parts).join(", ")
        };
        let words = each(&str::to_owned);
        let between = Vec::from_iter(sides.iter().map(|(ids, _)| format!("in {}", names(ids))))
            .join(" than ");
        let what = match (self.place.as_str(), self.key()) {
            ("$.text", _) => "text".to_owned(),
            ("$" | "$.json", _) => "answer".to_owned(),
            (_, key) => format!("`{key}`"),
        };
        match self.relation {
            Relation::Outcome if self.place == "$" => format!("`{tool}` {}", each(&ending)),
            Relation::Outcome => format!(
                "`{tool}` fails as {}",
                each(&|cause| format!("\"{cause}\""))
            ),
            Relation::Channel => format!("Errors take different channels: {words}"),
            Relation::LostDetail => format!("Errors give {words}"),
            Relation::Emptiness => format!("An empty value is {words}"),
            Relation::Prose => format!("The text beside structured content is {words}"),
            Relation::Envelope if sides.iter().all(|(_, word)| *word == "present") => {
                format!("Answers have a different {what} {between}")
            }
            Relation::Envelope => format!("An answer's {what} is {words}"),
            Relation::Files if self.key() == "mode" => {
                format!("`{tool}` leaves other file modes {between}")
            }
            Relation::Files => format!("`{tool}` leaves different files {between}"),
            Relation::Request => {
                let has_words = sides.iter().all(|(_, word)| !word.is_empty());
                let part = match self.place.split('.').skip(2).collect::<Vec<_>>()[..] {
                    [] if has_words => {
                        return format!(
                            "`{tool}` sends {}",
                            each(&|word| format!("{word} requests"))
                        );
                    }
                    [] => {
                        return format!("`{tool}` sends its writes in a different order {between}");
                    }
                    ["headers", ref name @ ..] => format!("`{}` header", name.join(".")),
                    ["query", ref name @ ..] => format!("`{}` parameter", name.join(".")),
                    ["json" | "form" | "text" | "base64"] => "body".to_owned(),
                    [only] => only.to_owned(),
                    _ => format!("{what} in the body"),
                };
                match has_words {
                    true => format!("In the request of `{tool}`, the {part} is {words}"),
                    false => format!("`{tool}` sends a different {part} {between}"),
                }
            }
            Relation::Member => format!("The {what} of `{tool}` is {words}"),
            Relation::Length => format!(
                "The {what} of `{tool}` has {}",
                each(&|word| format!("{word} items"))
            ),
            Relation::LineEndings => format!("`{tool}` ends lines with {words}"),
            Relation::EmptyText => format!("The {what} of `{tool}` is {words}"),
            Relation::Order => format!("The {what} of `{tool}` is in a different order {between}"),
            Relation::Value => format!("`{tool}` gives a different {what} {between}"),
        }
    }
}

fn ending(outcome: &str) -> String {
    match outcome {
        "success" => "succeeds",
        "crash" => "crashes",
        "no reply" => "does not answer",
        "malformed reply" => "sends a malformed reply",
        _ => "fails",
    }
    .to_owned()
}
