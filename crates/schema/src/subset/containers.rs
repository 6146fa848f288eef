//! The proof for arrays and objects.

use std::rc::Rc;

use mcp_parity_model::Json;

use super::gap::{GapKind, PathStep, SchemaGap};
use super::keywords::{anything, count, names, takes_anything};
use super::scalars::counts;
use super::{Prover, unproved};

const NOTHING: Json = Json::Bool(false);

impl Prover<'_> {
    pub(super) fn arrays(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let [a_first, b_first] = [a, b].map(|schema| schema.items_at("prefixItems"));
        let closed = (a.get("items") == Some(&NOTHING)).then_some(a_first.len());
        let most = count(a, "maxItems").into_iter().chain(closed).min();
        let mut gaps = counts(a, b, ["minItems", "maxItems"], most);
        let may_repeat = a.get("uniqueItems") != b.get("uniqueItems") && most.is_none_or(|n| n > 1);
        if b.get("uniqueItems").is_some() && may_repeat {
            gaps.push(SchemaGap::new(GapKind::Constraint("uniqueItems"), a, b));
        }
        let (any, fixed) = (anything(), a_first.len().max(b_first.len()));
        for index in (0..=fixed).take(most.unwrap_or(usize::MAX)) {
            let x = a_first.get(index).or(a.get("items")).unwrap_or(&any);
            let y = b_first.get(index).or(b.get("items")).unwrap_or(&any);
            let step = match index < fixed {
                true => PathStep::Index(index),
                false => PathStep::Rest(index),
            };
            let inner = self.descend(x, y).into_iter();
            gaps.extend(inner.map(|gap| gap.under(step.clone(), a)));
        }
        gaps
    }

    pub(super) fn objects(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let mut gaps = counts(
            a,
            b,
            ["minProperties", "maxProperties"],
            count(a, "maxProperties"),
        );
        let any = anything();
        let [a_own, b_own] = [a, b].map(|schema| schema.get("properties").unwrap_or(&any));
        let is_new = |name: &&Json| !a.items_at("required").contains(name);
        let required = b.items_at("required").iter().filter(is_new);
        let required: Vec<_> = required.filter_map(Json::as_str).collect();
        for name in &required {
            let [x, y] = [a_own, b_own].map(|own| own.get(name).cloned().unwrap_or_default());
            let gap = SchemaGap::new(GapKind::Required, &Rc::new(x), &Rc::new(y));
            gaps.push(gap.under(PathStep::Key((*name).to_owned()), a));
        }
        let added = names(b_own).filter(|name| a_own.get(name).is_none());
        for name in names(a_own).chain(added) {
            let mut inner = self.property(a, b, a_own.get(name), b_own.get(name));
            if required.contains(&name) && a_own.get(name).is_none() {
                inner.retain(|gap| gap.kind != GapKind::Claimed);
            }
            let step = PathStep::Key(name.to_owned());
            gaps.extend(inner.into_iter().map(|gap| gap.under(step.clone(), a)));
        }
        gaps.extend(self.other_properties(a, b));
        gaps
    }

    /// `x` and `y` are what the objects `a` and `b` declare for one name.
    fn property(
        &mut self,
        a: &Json,
        b: &Json,
        x: Option<&Json>,
        y: Option<&Json>,
    ) -> Vec<SchemaGap> {
        let any = anything();
        // A name that matches a pattern is free of `additionalProperties`.
        let a_others = a.get("additionalProperties");
        let a_others = a_others.filter(|_| a.get("patternProperties").is_none());
        let first = x.or(a_others).unwrap_or(&any);
        let second = y.or(b.get("additionalProperties")).unwrap_or(&any);
        let whole = |kind| SchemaGap::new(kind, &Rc::new(first.clone()), &Rc::new(second.clone()));
        if *first == NOTHING {
            return Vec::new();
        }
        if *second == NOTHING {
            return vec![whole(GapKind::Refused)];
        }
        let mut gaps = self.descend(first, second);
        if x.is_none() || y.is_none() {
            gaps.retain(|gap| gap.kind.narrows());
        }
        if y.is_none() {
            gaps.push(whole(GapKind::Undeclared));
        } else if x.is_none() && takes_anything(first) && !gaps.is_empty() {
            gaps = vec![whole(GapKind::Claimed)];
        }
        gaps
    }

    fn other_properties(&mut self, a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
        let any = anything();
        let [x, y] = [a, b].map(|schema| schema.get("additionalProperties").unwrap_or(&any));
        let [a_patterns, b_patterns] = [a, b].map(|s| s.get("patternProperties").unwrap_or(&any));
        let is_open = b.get("patternProperties").is_none() && takes_anything(y);
        if !is_open && !names(a_patterns).eq(names(b_patterns)) {
            return unproved("patternProperties", a, b);
        }
        let closes = *y == NOTHING && *x != NOTHING;
        let pair = |name| a_patterns.get(name).zip(b_patterns.get(name));
        let pairs = names(a_patterns).filter_map(pair);
        let pairs = pairs.chain((!closes).then_some((x, y)));
        let inner = pairs.flat_map(|(x, y)| self.descend(x, y));
        let inner = inner.map(|gap| gap.under(PathStep::OtherKey, a));
        let closed = closes.then(|| SchemaGap::new(GapKind::Closed, a, b));
        inner.chain(closed).collect()
    }
}
