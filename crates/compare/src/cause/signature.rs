//! A difference without its values: where it is, and how the sides stand to each other.

use std::collections::{BTreeMap, BTreeSet};

use mcp_parity_model::{Difference, DifferenceKind, Harm, Json, Observation, first_few};
use mcp_parity_schema::WORKSPACE;

use crate::answer::NO_DETAIL;

/// The places that hold a tool's own data. All else is the envelope that its SDK writes.
const DATA: [&str; 5] = ["$.json", "$.text", "$.files", "$.error", "$.content.json"];
const ENVELOPE: [&str; 2] = ["._meta", ".annotations"];
/// An error is told by its first few words, since the rest tends to echo the input.
const ERROR_WORDS: usize = 24;

/// The way in which the sides differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Outcome,
    Channel,
    /// One side's errors say only that there was one.
    LostDetail,
    /// Each side says "nothing" in its own way: null, `[]`, absent.
    Emptiness,
    /// Beside structured content, the text is JSON on one side and prose on another.
    Prose,
    /// Metadata around the answer.
    Envelope,
    Files,
    /// They send other things to their API.
    Request,
    /// Only some sides have the member.
    Member,
    Length,
    LineEndings,
    /// A text is empty on some sides only.
    EmptyText,
    Order,
    Value,
}

impl Relation {
    /// Whether an SDK does this alike for all its tools.
    pub fn is_habit(self) -> bool {
        use Relation::{Channel, Emptiness, Envelope, LostDetail, Prose};
        matches!(self, Channel | LostDetail | Emptiness | Prose | Envelope)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    pub relation: Relation,
    /// The path, without what depends on the input. A habit has none, unless it is of the envelope.
    pub place: String,
    /// Each group of servers, with a word for what it has. Empty where only the values tell.
    pub sides: BTreeMap<Vec<String>, String>,
}

impl Signature {
    /// `answers` are those of the difference's step.
    pub fn of(difference: &Difference, answers: &[&Observation]) -> Self {
        let sent = answers.first().and_then(|answer| answer.params.as_ref());
        let place = place(difference, sent);
        let values = group_values(difference);
        let (relation, words) = relation(difference, &place, &values, answers);
        let is_anywhere = relation.is_habit() && relation != Relation::Envelope;
        let words = words.into_iter().chain(std::iter::repeat(String::new()));
        Self {
            relation,
            place: if is_anywhere { String::new() } else { place },
            sides: difference.groups.iter().cloned().zip(words).collect(),
        }
    }

    /// The last key of its place.
    pub fn key(&self) -> &str {
        self.place.rsplit('.').next().unwrap_or_default()
    }

    /// Whether it is about which requests were sent, and not about what one of them holds.
    pub fn is_of_request_list(&self) -> bool {
        self.relation == Relation::Request && self.place == "$.requests"
    }

    /// How bad it is in a step with these answers, if nothing is known of the input.
    pub fn harm<'a>(&self, answers: impl IntoIterator<Item = &'a Observation>) -> Harm {
        let mut requests = answers.into_iter().flat_map(Observation::requests);
        let is_lost = |word: &String| ["crash", "no reply", "malformed reply"].contains(&&**word);
        match self.relation {
            Relation::Outcome if self.sides.values().any(is_lost) => Harm::Crash,
            Relation::Outcome | Relation::Channel | Relation::LostDetail => Harm::Outcome,
            Relation::Files => Harm::Effect,
            Relation::Request if requests.any(|request| !request.is_read()) => Harm::Effect,
            _ => Harm::Answer,
        }
    }

    /// What shows the same fault in any tool: an error's words, a lost CR, or the very same change.
    /// `answers` come with their servers' ids.
    pub fn marks(
        &self,
        difference: &Difference,
        answers: &[(&str, &Observation)],
    ) -> BTreeSet<String> {
        let sent = answers.first().and_then(|(_, one)| one.params.as_ref());
        let mark = match self.relation {
            Relation::Outcome => {
                let errors = answers.iter().filter_map(|(id, answer)| {
                    let text = answer.error_text()?;
                    let words = own_words(&text, sent).take(ERROR_WORDS);
                    Some(format!("{id}: {}", Vec::from_iter(words).join(" ")))
                });
                return errors.collect();
            }
            Relation::LineEndings => format!("{:?}", self.sides),
            Relation::Member => format!("{} {:?}", self.key(), self.sides),
            Relation::Request => match group_values(difference)[..] {
                [Some(Json::String(a)), Some(Json::String(b)), ..] => {
                    format!("{} {:?}", self.key(), unlike_parts(a, b))
                }
                _ if self.is_of_request_list() || self.sides.values().all(String::is_empty) => {
                    format!("{} {:?}", self.key(), difference.values)
                }
                _ => format!("{} {:?}", self.place, self.sides),
            },
            _ => match Self::change(difference, sent) {
                change if change.contains(char::is_alphabetic) => change,
                _ => format!("{} {:?}", self.key(), difference.values),
            },
        };
        BTreeSet::from([mark])
    }

    /// What turns one side's value into the other's, apart from the input: the distance between
    /// two numbers, or for two texts the words that only one has, and how many more signs and spaces.
    pub fn change(difference: &Difference, sent: Option<&Json>) -> String {
        match group_values(difference)[..] {
            [Some(Json::Number(a)), Some(Json::Number(b)), ..] => {
                format!("{:.3}", b.as_f64() - a.as_f64())
            }
            [Some(Json::String(a)), Some(Json::String(b)), ..] => {
                let signs =
                    |text: &str| text.chars().filter(|c| !c.is_alphanumeric()).count() as i64;
                let more_signs = signs(b) - signs(a);
                let [a, b] = [a, b].map(|text| BTreeSet::from_iter(own_words(text, sent)));
                let only =
                    |a: &BTreeSet<&str>, b| Vec::from_iter(a.difference(b).copied()).join(" ");
                format!("{} | {} | {more_signs}", only(&a, &b), only(&b, &a))
            }
            _ => String::new(),
        }
    }
}

/// The two texts without the start and the end that they share.
fn unlike_parts(a: &str, b: &str) -> [String; 2] {
    let start = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|text| Vec::from_iter(text.chars().skip(start)));
    let end = a
        .iter()
        .rev()
        .zip(b.iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    [a, b].map(|rest| String::from_iter(&rest[..rest.len() - end]))
}

pub(super) fn group_values(difference: &Difference) -> Vec<Option<&Json>> {
    let firsts = difference.groups.iter().filter_map(|group| group.first());
    firsts.map(|id| difference.values.get(id)).collect()
}

/// The plain words of a text that were not sent.
fn own_words<'a>(text: &'a str, sent: Option<&Json>) -> impl Iterator<Item = &'a str> {
    let arguments = sent.and_then(|params| params.get("arguments")?.as_object());
    let names = arguments
        .into_iter()
        .flat_map(|all| all.keys().map(String::as_str));
    let strings = sent
        .into_iter()
        .flat_map(Json::strings)
        .chain(names)
        .chain([WORKSPACE]);
    let echoes = strings.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let echoes = BTreeSet::from_iter(echoes.map(str::to_lowercase));
    let words = text.split_whitespace();
    words
        .map(|word| word.trim_matches([':', ',', '.', ';', '(', ')']))
        .filter(move |word| {
            // A short word may be an input in one call, and not in the next.
            word.len() > 2
                && word.chars().all(|c| c.is_ascii_alphabetic())
                && !echoes.contains(&word.to_lowercase())
        })
}

fn place(difference: &Difference, sent: Option<&Json>) -> String {
    if difference.kind == DifferenceKind::Files {
        let is_mode = difference.path.ends_with(".mode");
        return if is_mode { "$.files.mode" } else { "$.files" }.to_owned();
    }
    let mut path = difference.path.replacen("$.structuredContent", "$.json", 1);
    for part in ["headers", "query"]
        .iter()
        .filter(|_| difference.kind == DifferenceKind::Request)
    {
        path = path
            .replacen(&format!("{part}['"), &format!("{part}."), 1)
            .replacen("']", "", usize::from(path.contains(&format!("{part}['"))));
    }
    // A key that needs quotes, or that was sent, is data.
    let path = path.split("['").next().unwrap_or_default();
    let arguments = sent.and_then(|params| params.get("arguments"));
    let echoes = Vec::from_iter(arguments.into_iter().flat_map(Json::strings));
    let is_echo = |key: &str| {
        echoes
            .iter()
            .any(|text| text.split(' ').any(|word| word == key))
    };
    let keys = path
        .split('.')
        .map(|key| key.split('[').next().unwrap_or(key));
    let own = keys
        .enumerate()
        .take_while(|(depth, key)| *depth < 2 || !is_echo(key));
    Vec::from_iter(own.map(|(_, key)| key)).join(".")
}

fn relation(
    difference: &Difference,
    place: &str,
    values: &[Option<&Json>],
    answers: &[&Observation],
) -> (Relation, Vec<String>) {
    let words = |word: &dyn Fn(Option<&Json>) -> String| {
        Vec::from_iter(values.iter().map(|one| word(*one)))
    };
    let spelled = words(&|value| match value {
        None => "absent".to_owned(),
        Some(Json::String(text)) if !text.is_empty() => text.chars().take(80).collect(),
        Some(Json::Array(items)) if !items.is_empty() => "a list".to_owned(),
        Some(Json::Object(members)) if !members.is_empty() => "an object".to_owned(),
        Some(value) => value.to_string(),
    });
    let presence = words(&|value| if value.is_some() { "present" } else { "absent" }.to_owned());
    match difference.kind {
        DifferenceKind::Channel => return (Relation::Channel, spelled),
        DifferenceKind::Outcome if spelled.iter().any(|word| word == NO_DETAIL) => {
            let word = |value: Option<&Json>| match value.and_then(Json::as_str) {
                Some(NO_DETAIL) => NO_DETAIL.to_owned(),
                _ => "a reason".to_owned(),
            };
            return (Relation::LostDetail, words(&word));
        }
        DifferenceKind::Outcome => return (Relation::Outcome, spelled),
        DifferenceKind::Files => return (Relation::Files, presence),
        DifferenceKind::Request => {
            let count = |value: Option<&Json>| value.and_then(Json::as_array).map(<[Json]>::len);
            let [least, most] = [
                values.iter().map(|one| count(*one)).min(),
                values.iter().map(|one| count(*one)).max(),
            ];
            let words = match () {
                () if place == "$.requests" && least != most => words(&|value| {
                    if Some(count(value)) == most {
                        "more"
                    } else {
                        "fewer"
                    }
                    .to_owned()
                }),
                () if values.contains(&None) => presence,
                () => Vec::new(),
            };
            return (Relation::Request, words);
        }
        DifferenceKind::Order => return (Relation::Order, Vec::new()),
        _ => {}
    }
    let is_absent = values.contains(&None);
    if values
        .iter()
        .flatten()
        .all(|value| is_empty(value, is_absent))
    {
        return (Relation::Emptiness, spelled);
    }
    if !DATA.iter().any(|data| place.starts_with(data))
        && ENVELOPE.iter().any(|key| place.contains(key))
    {
        return (Relation::Envelope, presence);
    }
    if is_absent {
        return (Relation::Member, presence);
    }
    // Structured content that no text repeats is compared as a whole.
    let keys = values
        .iter()
        .flatten()
        .map(|value| Some(BTreeSet::from_iter(value.as_object()?.keys())));
    if let Some(keys) = keys.collect::<Option<Vec<_>>>()
        && keys.iter().any(|own| *own != keys[0])
    {
        let told = |own: &BTreeSet<&String>| {
            format!(
                "made of {}",
                first_few(own.iter().map(|key| format!("`{key}`")), 3)
            )
        };
        return (Relation::Member, keys.iter().map(told).collect());
    }
    let lengths = values.iter().flatten().map(|value| match value {
        Json::Null => Some(0),
        other => other.as_array().map(<[Json]>::len),
    });
    if let Some(lengths) = lengths.collect::<Option<Vec<_>>>()
        && lengths.iter().min() != lengths.iter().max()
    {
        let word = |own| {
            if Some(own) == lengths.iter().max() {
                "more"
            } else {
                "fewer"
            }
            .to_owned()
        };
        return (Relation::Length, lengths.iter().map(word).collect());
    }
    let texts = values.iter().flatten().map(|value| value.as_str());
    let is_structured = |answer: &&Observation| {
        let result = answer.result.as_ref();
        result.is_some_and(|result| result.get("structuredContent").is_some())
    };
    let has_data = place == "$.text" && answers.iter().all(is_structured);
    texts
        .collect::<Option<Vec<_>>>()
        .and_then(|texts| of_texts(&texts, has_data))
        .unwrap_or((Relation::Value, Vec::new()))
}

fn of_texts(texts: &[&str], has_data: bool) -> Option<(Relation, Vec<String>)> {
    let split = |relation, test: &dyn Fn(&str) -> bool, [yes, no]: [&str; 2]| {
        let words = Vec::from_iter(
            texts
                .iter()
                .map(|text| if test(text) { yes } else { no }.to_owned()),
        );
        words
            .iter()
            .any(|word| *word != words[0])
            .then_some((relation, words))
    };
    let is_json =
        |text: &str| has_data && text.starts_with(['{', '[']) && Json::parse(text).is_ok();
    let have_lines = texts.iter().all(|text| text.contains('\n'));
    split(Relation::Prose, &is_json, ["JSON", "prose"])
        .or_else(|| split(Relation::EmptyText, &str::is_empty, ["empty", "not empty"]))
        .or_else(|| {
            split(
                Relation::LineEndings,
                &|text| have_lines && text.contains("\r\n"),
                ["CRLF", "LF"],
            )
        })
}

/// Beside an absent member, zero and false are what Go's `omitempty` leaves out.
fn is_empty(value: &Json, is_beside_absent: bool) -> bool {
    match value {
        Json::Null => true,
        Json::Bool(set) => is_beside_absent && !set,
        Json::Number(number) => is_beside_absent && number.as_f64() == 0.0,
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
    }
}
