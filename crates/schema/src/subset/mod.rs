//! Proves that one schema takes all that another does, or says where the proof fails.
//!
//! The proof may widen the first schema and narrow the second, never the reverse. So no gap means
//! that nothing is refused, while a gap is only a suspicion until `witness` finds a value in it.

mod containers;
mod gap;
mod keywords;
mod pattern;
mod scalars;
mod witness;

use std::rc::Rc;

use crate::ExactSchema;
use crate::SchemaValidator;
use mcp_parity_model::Json;

pub use gap::{GapKind, SchemaGap};
pub use keywords::possible_types;
use keywords::{
    GUIDANCE, both, flattened, folded, is_plain, mean_the_same, mentions, names, size,
    takes_anything, with, without,
};
pub use witness::Witnesses;

/// How many JSON values one proof may look at. Unions multiply the work.
const BUDGET: usize = 400_000;
/// What a step is charged beyond the values that it looks at.
const STEP_COST: usize = 40;
/// Only so many of the outermost gaps are searched for an echo.
const MAX_ECHOED: usize = 100;
const MAX_NESTING: usize = 100;

/// Keywords that have a meaning only together.
const GROUPS: [&[&str]; 2] = [
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
];

/// Where `second` may refuse a value that `first` takes, and where they only inform differently.
pub fn gaps(first: &Json, second: &Json) -> Vec<SchemaGap> {
    if first == second {
        return Vec::new();
    }
    let mut prover = Prover {
        roots: [first, second].map(ExactSchema::new),
        budget: BUDGET,
        nesting: 0,
        depth: 0,
        assumed: Vec::new(),
    };
    let [a, b] = prover.roots.each_ref().map(|root| Rc::new(root.normal()));
    if [first, second].into_iter().any(has_scoped_references) {
        return unproved("$ref", &a, &b);
    }
    let mut gaps = prover.compare(&a, &b);
    let mut outermost = gaps.clone();
    outermost.sort_by_key(|gap| gap.trail.len());
    outermost.truncate(MAX_ECHOED);
    gaps.retain(|gap| !outermost.iter().any(|other| gap.echoes(other)));
    // These depend on keywords that the normal form moves or drops.
    let text = second.to_string();
    for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
        if text.contains(&format!("\"{keyword}\":")) {
            gaps.extend(unproved(keyword, &a, &b));
        }
    }
    gaps
}

/// What such a reference means depends on where it stands, which the normal form does not keep.
fn has_scoped_references(root: &Json) -> bool {
    let mut inner = root.as_object().into_iter().flatten();
    mentions(root, &["$dynamicRef", "$recursiveRef"])
        || (mentions(root, &["$ref"]) && inner.any(|(_, value)| mentions(value, &["$id"])))
}

fn unproved(keyword: &str, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
    vec![SchemaGap::new(GapKind::Unproved(keyword.to_owned()), a, b)]
}

struct Prover<'a> {
    roots: [ExactSchema<'a>; 2],
    budget: usize,
    nesting: usize,
    /// How far inside the value the comparison is.
    depth: usize,
    /// The pairs with a `$ref` that are being compared, each with its depth.
    assumed: Vec<(Rc<Json>, Rc<Json>, usize)>,
}

impl Prover<'_> {
    /// Compares the schemas of a property or an item.
    fn descend(&mut self, a: &Json, b: &Json) -> Vec<SchemaGap> {
        self.depth += 1;
        let gaps = self.compare(&Rc::new(a.clone()), &Rc::new(b.clone()));
        self.depth -= 1;
        gaps
    }

    fn compare(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let mut gaps = self.constraints(a, b);
        let remarks = GUIDANCE.map(|keyword| (keyword, GapKind::Guidance(keyword)));
        for (keyword, kind) in remarks.into_iter().chain([("default", GapKind::Default)]) {
            if a.get(keyword) != b.get(keyword) {
                gaps.push(SchemaGap::new(kind, a, b));
            }
        }
        gaps
    }

    fn constraints(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        if **a == Json::Bool(false) || mean_the_same(Some(a), Some(b)) {
            return Vec::new();
        }
        self.budget = self.budget.saturating_sub(STEP_COST + size(a) + size(b));
        if self.budget == 0 || self.nesting > MAX_NESTING {
            return unproved("", a, b);
        }
        self.nesting += 1;
        let gaps = self.take_apart(a, b);
        self.nesting -= 1;
        gaps
    }

    fn take_apart(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        if **b == Json::Bool(false) {
            return vec![SchemaGap::new(GapKind::Type, a, b)];
        }
        if a.as_object().is_none() || b.as_object().is_none() {
            return unproved("type", a, b);
        }
        if a.get("$ref").or(b.get("$ref")).is_some() {
            return self.references(a, b);
        }
        let b = &Rc::new(without(b, |keyword| is_met_already(keyword, a, b)));
        if a.get("allOf").is_some() {
            return self.constraints(&Rc::new(flattened(a)), b);
        }
        if let Some((keyword, branches)) = union(a) {
            let base = without(a, |other| other == keyword);
            let each = |branch| match takes_anything(&base) {
                true => Json::clone(branch),
                false => folded(&base, branch),
            };
            return self.each(branches.iter().map(each), b);
        }
        if let Some(gaps) = self.listed_values(a, b) {
            return gaps;
        }
        if let Some((keyword, branches)) = union(b) {
            return self.any_branch(a, b, keyword, branches);
        }
        if b.get("allOf").is_some() {
            return self.all_branches(a, b);
        }
        self.by_type(a, b)
    }

    fn each(&mut self, firsts: impl Iterator<Item = Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let mut gaps = Vec::new();
        for a in firsts {
            gaps.extend(self.constraints(&Rc::new(a), b));
            if self.budget == 0 && gaps.iter().any(|gap| gap.kind.narrows()) {
                break;
            }
        }
        gaps
    }

    /// A pair that comes up again further inside the value holds there if it holds here.
    fn references(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        if let Some((.., depth)) = self.assumed.iter().find(|(x, y, _)| x == a && y == b) {
            return match *depth < self.depth {
                true => Vec::new(),
                false => unproved("$ref", a, b),
            };
        }
        let (Some(x), Some(y)) = (self.roots[0].expand(a), self.roots[1].expand(b)) else {
            return unproved("$ref", a, b);
        };
        self.assumed.push((Rc::clone(a), Rc::clone(b), self.depth));
        let mut gaps = self.constraints(&Rc::new(x), &Rc::new(y));
        self.assumed.pop();
        gaps.iter_mut().for_each(|gap| gap.is_referred = true);
        gaps
    }

    /// Where `a` takes only a few values, the validator tries each.
    fn listed_values(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Option<Vec<SchemaGap>> {
        let values = match (a.get("enum"), possible_types(a).as_slice()) {
            (Some(values), _) => values.as_array()?.to_vec(),
            (None, ["null"]) => vec![Json::Null],
            (None, ["boolean"]) => vec![true.into(), false.into()],
            _ => return None,
        };
        if mentions(a, &["$ref"]) || mentions(b, &["$ref"]) {
            return None;
        }
        let (first, second) = (SchemaValidator::compile(a)?, SchemaValidator::compile(b)?);
        let mut lost = Vec::new();
        for value in values {
            if first.takes(&value)? && !second.takes(&value)? {
                lost.push(value);
            }
        }
        if lost.is_empty() {
            return Some(Vec::new());
        }
        let kind = match (a.get("enum"), b.get("enum")) {
            (Some(_), _) if lost != [Json::Null] => GapKind::Values(lost.clone()),
            (None, Some(_)) if possible_types(a) == possible_types(b) => GapKind::Enumerated,
            _ => GapKind::Type,
        };
        let mut gap = SchemaGap::new(kind, a, b);
        gap.suspects = lost;
        Some(vec![gap])
    }

    /// Each type of `a` has to fit into one branch. The gaps are those of the nearest.
    fn any_branch(
        &mut self,
        a: &Rc<Json>,
        b: &Rc<Json>,
        keyword: &str,
        branches: &[Json],
    ) -> Vec<SchemaGap> {
        if let own @ [_, _, ..] = possible_types(a).as_slice() {
            return self.each(own.iter().map(|name| with(a, "type", (*name).into())), b);
        }
        let base = without(b, |other| other == keyword);
        let mut nearest: Option<Vec<SchemaGap>> = None;
        for branch in branches {
            let gaps = self.constraints(a, &Rc::new(both(&base, branch)));
            let is_last = gaps.is_empty() || self.budget == 0;
            if (nearest.as_ref()).is_none_or(|nearest| distance(&gaps) < distance(nearest)) {
                nearest = Some(gaps);
            }
            if is_last {
                break;
            }
        }
        let mut gaps = nearest.unwrap_or_else(|| unproved(keyword, a, b));
        for gap in &mut gaps {
            gap.in_union = true;
            if gap.kind == GapKind::Type && gap.trail.is_empty() {
                gap.second = Rc::clone(b);
            }
        }
        // The normal form keeps `oneOf` only where two branches may overlap.
        if keyword == "oneOf" {
            gaps.extend(unproved(keyword, a, b));
        }
        gaps
    }

    fn all_branches(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let base = without(b, |keyword| keyword == "allOf");
        let mut gaps = Vec::new();
        for part in [&base].into_iter().chain(b.items_at("allOf")) {
            gaps.extend(self.constraints(a, &Rc::new(part.clone())));
        }
        // What one branch does not declare, another may.
        gaps.retain(|gap| gap.kind.narrows());
        let whole = self.constraints(a, &Rc::new(flattened(b)));
        gaps.extend(whole.into_iter().filter(|gap| !gap.kind.narrows()));
        gaps
    }

    fn by_type(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let (own, allowed) = (possible_types(a), possible_types(b));
        let allows = |name: &str| {
            allowed.contains(&name) || (name == "integer" && allowed.contains(&"number"))
        };
        let mut gaps = Vec::new();
        if !own.iter().all(|name| allows(name)) {
            gaps.push(SchemaGap::new(GapKind::Type, a, b));
        }
        let is_shared = |name: &&str| allows(name) || (*name == "number" && allows("integer"));
        for name in own.iter().copied().filter(is_shared) {
            let a = &Rc::new(with(a, "type", name.into()));
            if b.get("enum").is_some() {
                let listed = self.listed_values(a, b);
                gaps.extend(
                    listed.unwrap_or_else(|| vec![SchemaGap::new(GapKind::Enumerated, a, b)]),
                );
            }
            gaps.extend(match name {
                "integer" | "number" => scalars::numbers(a, b),
                "string" => scalars::strings(a, b, &mut self.budget),
                "array" => self.arrays(a, b),
                "object" => self.objects(a, b),
                _ => Vec::new(),
            });
        }
        let others = names(b).filter(|keyword| !is_plain(keyword));
        gaps.extend(others.flat_map(|keyword| unproved(keyword, a, b)));
        gaps
    }
}

fn union(schema: &Json) -> Option<(&'static str, &[Json])> {
    let branches = |keyword| Some((keyword, schema.get(keyword)?.as_array()?));
    ["anyOf", "oneOf"].into_iter().find_map(branches)
}

/// Whether `a` makes the very demand that this keyword of `b` does.
fn is_met_already(keyword: &str, a: &Json, b: &Json) -> bool {
    let group = GROUPS.into_iter().find(|group| group.contains(&keyword));
    let is_same = |keyword: &&str| mean_the_same(a.get(keyword), b.get(keyword));
    // The branches of these two also declare properties, which must stay in sight.
    let declares = matches!(keyword, "anyOf" | "allOf");
    !is_plain(keyword) && !declares && group.unwrap_or(&[keyword]).iter().all(is_same)
}

/// How unlike two branches are. Another type or another tag means that it is another branch.
fn distance(gaps: &[SchemaGap]) -> usize {
    let weight = |gap: &SchemaGap| match (&gap.kind, gap.trail.len()) {
        (GapKind::Type, 0) => 1 << 24,
        (GapKind::Values(_), 1) if gap.first.items_at("enum").len() == 1 => 1 << 18,
        (kind, _) if kind.narrows() => 1 << 10,
        _ => 1,
    };
    gaps.iter().map(weight).fold(0, usize::saturating_add)
}
