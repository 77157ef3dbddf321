//! How the files under `cases` declare their cases.

use crate::fixture::Context;
use crate::grid::Grid;
use crate::{Case, Check, Clause, Tier};

/// What the cases of one family run. It is the only part that is compiled for each backend.
pub(crate) type Body<B> = fn(&B, &Context) -> Check;

pub(crate) struct Registry<B> {
    pub(crate) bodies: Vec<Body<B>>,
    pub(crate) cases: Vec<Case>,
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
        }));
        self
    }
}
