//! What a step sent to the API. The order of reads does not count, nor does a read that is retried.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use mcp_parity_model::{ApiRequest, DifferenceKind, Gathered, Json, Observation};

use super::AnswerTree;
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, cells, partition_by};
use crate::path::Path;
use crate::tree::{Inherited, Node, Role, Tone};
use crate::walk::walk;

const REQUESTS: Path = Path::top("requests");

/// Whether a made-up reply may be what the answers follow from. It is not, if all went on to a failure.
pub(super) fn rest_on_made_up_reply(answers: &[AnswerTree]) -> bool {
    let mut all = answers.iter().map(|answer| answer.observation.requests());
    all.clone().flatten().any(ApiRequest::got_made_up_reply)
        && !all.all(|mut own| own.next_back().is_some_and(ApiRequest::has_failed))
}

#[derive(Clone, Copy)]
struct Item<'a> {
    request: ApiRequest<'a>,
    cell: SideValue<'a>,
    /// It came after a made-up reply, which it may follow from.
    is_prompted: bool,
}

/// One side's requests that have no counterpart yet.
#[derive(Clone)]
struct Unpaired<'a> {
    list: SideValue<'a>,
    items: Vec<Item<'a>>,
}

pub(super) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree], root: &Rc<Inherited>) {
    let is_seen = |answer: &&AnswerTree| {
        answer.observation.gathered.get(&Gathered::Requests) != Some(&Json::Null)
    };
    let answers = Vec::from_iter(answers.iter().filter(is_seen));
    let sent = Vec::from_iter(
        answers
            .iter()
            .map(|answer| recurring(answer.observation, answer)),
    );
    if sent.len() < 2 || sent.iter().all(Vec::is_empty) {
        return;
    }
    let has_hosts = sent
        .iter()
        .flatten()
        .all(|request| request.host().is_some());
    let view = |requests: &[ApiRequest]| {
        Json::Array(
            requests
                .iter()
                .map(|one| essence(*one, has_hosts))
                .collect(),
        )
    };
    let views = Vec::from_iter(sent.iter().map(|own| view(own)));
    let (rules, root) = (ledger.rules, root.toned(Tone::Request));
    let trees = answers.iter().zip(&views).map(|(answer, own)| {
        let marks = rules.select_as("requests", &mut rules.document(own));
        let others = Vec::from_iter(
            answer
                .other_passes()
                .map(|pass| view(&recurring(pass, answer))),
        );
        let mut builder = answer.builder(rules);
        answer.teach(&mut builder, own, others.iter());
        Some((answer.side, builder.node(own, Role::Data, &marks, &root)?))
    });
    let Some(trees) = trees.collect::<Option<Vec<_>>>() else {
        return;
    };
    let mut sides = Vec::from_iter(
        cells(&trees)
            .into_iter()
            .zip(&sent)
            .map(|(list, sent)| Unpaired::new(list, sent)),
    );
    let arguments = answers[0]
        .observation
        .params
        .as_ref()
        .and_then(|params| params.get("arguments"));
    let inputs = arguments.map(parts).unwrap_or_default();

    compare_order(ledger, &sides);
    let are_unprompted = sides.iter().any(|side| side.items.is_empty());
    let mut rows = take_pairs(&mut sides, |item| item.cell.fingerprint);
    let paired = Vec::from_iter(rows.iter().map(|row| row[0].cell.fingerprint));
    rows.extend(take_pairs(&mut sides, |item| item.request.route()));
    let counts = partition_by(&Vec::from_iter(&sides), |side| side.items.len());
    // A write that is sent twice is no answer to anything.
    let mut rest = sides.iter().flat_map(|side| &side.items);
    let is_real = are_unprompted
        || rest.any(|item| {
            paired.contains(&item.cell.fingerprint) || (!item.is_prompted && paired.is_empty())
        });
    split_lists(ledger, &counts, |side| side.routes(), is_real);
    for group in counts.iter().filter(|group| group.len() > 1) {
        rows.extend(
            (0..group[0].items.len())
                .map(|index| Vec::from_iter(group.iter().map(|side| side.items[index]))),
        );
    }
    for row in rows {
        let position = row[0].cell.position;
        let path = match row.iter().all(|item| item.cell.position == position) {
            true => Path::Index(&REQUESTS, position),
            false => Path::Any(&REQUESTS),
        };
        // What a server makes of its own input does not follow from any reply.
        ledger.doubt = row
            .iter()
            .any(|item| item.is_prompted)
            .then(|| inputs.clone());
        walk(
            ledger,
            &path,
            &Vec::from_iter(row.iter().map(|item| item.cell)),
        );
    }
    ledger.doubt = None;
}

/// The requests of one pass, without those that another pass lacks: they belong to no call.
fn recurring<'a>(own: &'a Observation, answer: &AnswerTree) -> Vec<ApiRequest<'a>> {
    let mut requests = Vec::from_iter(own.requests());
    for other in answer
        .other_passes()
        .chain([answer.observation])
        .filter(|other| other.requests().count() < own.requests().count())
    {
        let routes = HashSet::<String>::from_iter(other.requests().map(ApiRequest::route));
        requests.retain(|request| routes.contains(&request.route()));
    }
    requests
}

/// `{{ upstream }}` stands for any host.
fn essence(request: ApiRequest, has_host: bool) -> Json {
    let mut essence = request.essence();
    if let Json::Object(members) = &mut essence {
        members.retain(|key, _| has_host || key != "host");
    }
    essence
}

/// The value and all that is inside it, with numbers and flags also as a query would have them.
fn parts(value: &Json) -> Vec<Json> {
    let inside = match value {
        Json::Null => return Vec::new(),
        Json::Array(items) => items.iter().flat_map(parts).collect(),
        Json::Object(members) => members.values().flat_map(parts).collect(),
        Json::String(_) => Vec::new(),
        _ => vec![value.to_string().into()],
    };
    [vec![value.clone()], inside].concat()
}

impl<'a> Unpaired<'a> {
    fn new(list: SideValue<'a>, sent: &[ApiRequest<'a>]) -> Self {
        let first_made_up = sent.iter().position(|request| request.got_made_up_reply());
        let mut reads = HashSet::new();
        let items = list.node.items().iter().map(|node| Item {
            request: sent[node.position],
            cell: SideValue {
                side: list.side,
                node,
            },
            is_prompted: first_made_up.is_some_and(|first| node.position > first),
        });
        let items =
            items.filter(|item| !item.request.is_read() || reads.insert(item.cell.fingerprint));
        Self {
            list,
            items: items.collect(),
        }
    }

    fn routes(&self) -> Vec<String> {
        self.items.iter().map(|item| item.request.route()).collect()
    }

    fn writes(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| !item.request.is_read())
    }
}

/// Takes one item from each side, for as long as all have one with the same key.
fn take_pairs<'a, K: Eq + std::hash::Hash>(
    sides: &mut [Unpaired<'a>],
    key: impl Fn(&Item) -> K,
) -> Vec<Vec<Item<'a>>> {
    let mut by_key = Vec::from_iter(sides.iter().map(|side| {
        let mut own = HashMap::<K, Vec<Item>>::new();
        side.items
            .iter()
            .rev()
            .for_each(|item| own.entry(key(item)).or_default().push(*item));
        own
    }));
    let mut rows = Vec::new();
    for wanted in sides[0].items.iter().map(&key) {
        if by_key
            .iter()
            .all(|own| own.get(&wanted).is_some_and(|items| !items.is_empty()))
        {
            rows.push(Vec::from_iter(
                by_key
                    .iter_mut()
                    .filter_map(|own| own.get_mut(&wanted)?.pop()),
            ));
        }
    }
    for (index, side) in sides.iter_mut().enumerate() {
        let taken = HashSet::<usize>::from_iter(rows.iter().map(|row| row[index].cell.position));
        side.items
            .retain(|item| !taken.contains(&item.cell.position));
    }
    rows
}

/// The same writes in another order. Those that overlap on any side have none.
fn compare_order(ledger: &mut DifferenceList, sides: &[Unpaired]) {
    let mut sides = sides.to_vec();
    sides
        .iter_mut()
        .for_each(|side| side.items = side.writes().copied().collect());
    let overlapping = sides.iter().flat_map(|side| {
        side.items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.request.overlaps())
    });
    let overlapping = HashSet::<usize>::from_iter(overlapping.map(|(index, _)| index));
    let turns = |side: &Unpaired| {
        let numbers = (0..).scan(0, |turn, index| {
            *turn += usize::from(!overlapping.contains(&index));
            Some(*turn)
        });
        HashMap::<_, _>::from_iter(
            side.items
                .iter()
                .map(|item| item.cell.position)
                .zip(numbers),
        )
    };
    let turns = Vec::from_iter(sides.iter().map(turns));
    let mut rest = sides.clone();
    let mut rows = take_pairs(&mut rest, |item| item.cell.fingerprint);
    rows.extend(take_pairs(&mut rest, |item| item.request.route()));
    if rest.iter().all(|side| side.items.is_empty()) {
        let order = |index: &usize| {
            Vec::from_iter(
                rows.iter()
                    .map(|row| turns[*index][&row[*index].cell.position]),
            )
        };
        let groups = partition_by(&Vec::from_iter(0..sides.len()), order);
        let groups = Vec::from_iter(
            groups
                .iter()
                .map(|group| Vec::from_iter(group.iter().map(|index| &sides[*index]))),
        );
        let told = |side: &Unpaired| {
            Vec::from_iter(
                side.items
                    .iter()
                    .map(|item| ApiRequest(item.cell.raw).to_string()),
            )
        };
        split_lists(ledger, &groups, told, true);
    }
}

/// One difference for the whole list, whose value on each side is `told`.
fn split_lists(
    ledger: &mut DifferenceList,
    groups: &[Vec<&Unpaired>],
    told: impl Fn(&Unpaired) -> Vec<String>,
    is_real: bool,
) {
    let value = |side: &&Unpaired| Json::Array(told(side).into_iter().map(Json::from).collect());
    let values = Vec::from_iter(
        groups
            .iter()
            .map(|group| Vec::from_iter(group.iter().map(value))),
    );
    let nodes = Vec::from_iter(groups.iter().zip(&values).map(|(group, values)| {
        Vec::from_iter(
            group
                .iter()
                .zip(values)
                .map(|(side, value)| (side.list.side, Node::whole(value, &side.list.node.scope))),
        )
    }));
    ledger.doubt = (!is_real).then(Vec::new);
    ledger.split_telling(
        DifferenceKind::Request,
        &REQUESTS,
        &Vec::from_iter(nodes.iter().map(|group| cells(group))),
        |_| {
            let is_order = groups
                .iter()
                .all(|group| group[0].items.len() == groups[0][0].items.len());
            Some(
                if is_order {
                    "the same writes in a different order"
                } else {
                    "only some sent these"
                }
                .to_owned(),
            )
        },
    );
    ledger.doubt = None;
}
