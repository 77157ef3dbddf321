//! How the files under `cases` declare their cases.

use std::collections::BTreeMap;

use upsweep_spec::Backend;

use crate::fixture::Context;
use crate::grid::{Grid, Point};
use crate::{Case, Check, Clause, Tier, cases};

/// What the cases of one family run. It is the only part that is compiled for each backend.
pub(crate) type Body<B> = fn(&B, &Context) -> Check;

pub(crate) struct Registry<B> {
    pub(crate) bodies: Vec<Body<B>>,
    pub(crate) cases: Vec<Case>,
}

impl<B: Backend> Registry<B> {
    /// Every case.
    pub(crate) fn new() -> Self {
        let mut registry = Self { bodies: Vec::new(), cases: Vec::new() };
        cases::register(&mut registry);
        add_random(&mut registry.cases);
        registry
    }
}

/// Gives each family that takes a length a random case in each of its tiers but the large.
fn add_random(cases: &mut Vec<Case>) {
    for (tier, tries, most) in [(Tier::Ordinary, 6, 1200), (Tier::Medium, 12, 20_000)] {
        let mut longest = BTreeMap::<usize, Case>::new();
        for case in cases.iter().filter(|case| case.is_model_in(tier)) {
            let known = longest.entry(case.body).or_insert_with(|| case.clone());
            known.point.len = known.point.len.max(case.point.len);
        }
        for (body, model) in longest {
            let len = Some(model.items().min(most));
            let point = Point { tries: Some(tries), len, ..Point::default() };
            Family { cases, name: model.family(), clause: model.clause, body }
                .add(tier, Grid(vec![point]));
        }
    }
}

impl<B> Registry<B> {
    /// Starts a family, which has no cases until it is given inputs.
    pub(crate) fn family<'a>(
        &'a mut self,
        name: &'a str,
        clause: Clause,
        body: Body<B>,
    ) -> Family<'a> {
        self.bodies.push(body);
        Family { cases: &mut self.cases, name, clause, body: self.bodies.len() - 1 }
    }
}

pub(crate) struct Family<'a> {
    cases: &'a mut Vec<Case>,
    name: &'a str,
    clause: Clause,
    body: usize,
}

impl Family<'_> {
    pub(crate) fn basic(&mut self, grid: Grid) -> &mut Self {
        self.add(Tier::Basic, grid)
    }

    pub(crate) fn ordinary(&mut self, grid: Grid) -> &mut Self {
        self.add(Tier::Ordinary, grid)
    }

    pub(crate) fn medium(&mut self, grid: Grid) -> &mut Self {
        self.add(Tier::Medium, grid)
    }

    pub(crate) fn large(&mut self, grid: Grid) -> &mut Self {
        self.add(Tier::Large, grid)
    }

    fn add(&mut self, tier: Tier, grid: Grid) -> &mut Self {
        let points = (self.cases.len()..).zip(grid.0);
        self.cases.extend(points.map(|(index, point)| Case {
            index,
            name: format!("{}{point}", self.name),
            family_len: self.name.len(),
            body: self.body,
            // These two inputs each have a clause of their own, whatever the family is about.
            clause: match point {
                _ if point.len == Some(0) => Clause::Empty,
                _ if point.offset > 0 => Clause::Offsets,
                _ => self.clause,
            },
            tier,
            point,
            given: None,
        }));
        self
    }
}
