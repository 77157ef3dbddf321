//! How the files under `cases` declare their cases.

use std::collections::BTreeMap;

use upsweep_spec::port::Clause;

use crate::case::{Case, Tier};
use crate::failure::Check;
use crate::fixture::Context;
use crate::params::{ParamSet, Params};

/// The function that all cases of a family run. It is the only part that is compiled for each
/// backend.
pub(crate) type Body<B> = fn(&B, &Context) -> Check;

pub(crate) struct Registry<B> {
    pub(crate) bodies: Vec<Body<B>>,
    pub(crate) cases: Vec<Case>,
}

impl<B> Registry<B> {
    /// Collects the cases that `register` declares, and adds a random case to each family.
    pub(crate) fn new(register: fn(&mut Self)) -> Self {
        let mut registry = Self { bodies: Vec::new(), cases: Vec::new() };
        register(&mut registry);
        add_random(&mut registry.cases);
        registry
    }
}

/// Adds a random case, in the ordinary and the medium tier, to each family that takes a length.
fn add_random(cases: &mut Vec<Case>) {
    for (tier, tries, most) in [(Tier::Ordinary, 6, 1200), (Tier::Medium, 12, 20_000)] {
        let mut longest = BTreeMap::<usize, Case>::new();
        for case in cases.iter().filter(|case| case.is_model_in(tier)) {
            let known = longest.entry(case.body).or_insert_with(|| case.clone());
            known.params.len = known.params.len.max(case.params.len);
        }
        for (body, model) in longest {
            let len = Some(model.items().min(most));
            let params = Params { tries: Some(tries), len, ..Params::default() };
            Family { cases, name: model.family(), clause: model.clause, body }
                .add(tier, ParamSet(vec![params]));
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
    pub(crate) fn basic(&mut self, params: ParamSet) -> &mut Self {
        self.add(Tier::Basic, params)
    }

    pub(crate) fn ordinary(&mut self, params: ParamSet) -> &mut Self {
        self.add(Tier::Ordinary, params)
    }

    pub(crate) fn medium(&mut self, params: ParamSet) -> &mut Self {
        self.add(Tier::Medium, params)
    }

    pub(crate) fn large(&mut self, params: ParamSet) -> &mut Self {
        self.add(Tier::Large, params)
    }

    fn add(&mut self, tier: Tier, params: ParamSet) -> &mut Self {
        let all_params = (self.cases.len()..).zip(params.0);
        self.cases.extend(all_params.map(|(index, params)| Case {
            index,
            name: format!("{}{params}", self.name),
            family_len: self.name.len(),
            body: self.body,
            // Empty and offset inputs have clauses of their own, whatever the family's clause is.
            clause: match params {
                _ if params.len == Some(0) => Clause::Empty,
                _ if params.offset > 0 => Clause::Offsets,
                _ => self.clause,
            },
            tier,
            params,
            given: None,
        }));
        self
    }
}
