//! A case, which is one named check, and the tiers that cases are in.

use upsweep_spec::port::Clause;

use crate::hash::hash;
use crate::input::Input;
use crate::params::Params;

/// How much a case asks of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// The few ordinary cases that a first port, or a slow memory checker, should start with.
    Basic,
    /// Small enough for a simulator.
    Ordinary,
    /// Up to about 2^25 items, and more types, to reach every strategy of a real device.
    Medium,
    /// Past 2^31 and 2^32 items, checked on the device. One case can need 50 GB.
    Large,
}

impl Tier {
    /// All of them, smallest first.
    pub const ALL: [Self; 4] = [Self::Basic, Self::Ordinary, Self::Medium, Self::Large];

    /// Its name.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Basic => "basic",
            Self::Ordinary => "ordinary",
            Self::Medium => "medium",
            Self::Large => "large",
        }
    }

    /// Whether asking for this tier selects the cases of `other`.
    #[must_use]
    pub fn includes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Ordinary, Self::Basic)
    }
}

/// One check of one clause, on one input.
#[derive(Clone, Debug)]
pub struct Case {
    pub(crate) name: String,
    /// The length of the family's name, which starts the case's name.
    pub(crate) family_len: usize,
    /// The case's index in its suite.
    pub(crate) index: usize,
    /// The index of the function that it runs, among the suite's bodies.
    pub(crate) body: usize,
    pub(crate) clause: Clause,
    pub(crate) tier: Tier,
    pub(crate) params: Params,
    /// A seed and one number for each item, if a property test or a fuzzer supplied them. They
    /// replace the data that the name would generate.
    pub(crate) given: Option<(u64, Vec<u64>)>,
}

impl Case {
    /// Its name, such as `sort_pairs/stable/key=u64/len=4097`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The start of its name, which it shares with the cases that differ only in their input.
    #[must_use]
    pub fn family(&self) -> &str {
        &self.name[..self.family_len]
    }

    /// The clause that it checks.
    #[must_use]
    pub fn clause(&self) -> Clause {
        self.clause
    }

    /// How much it asks of a device.
    #[must_use]
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// How many items its longest input has, or zero if that is not part of its name.
    #[must_use]
    pub fn items(&self) -> usize {
        self.params.len.unwrap_or(0)
    }

    /// A hash of its name, the same in every release. Its data comes from this.
    #[must_use]
    pub fn seed(&self) -> u64 {
        self.given.as_ref().map_or_else(|| hash(&self.name), |given| given.0)
    }

    /// A hash of its [`family`](Self::family), the same in every release.
    #[must_use]
    pub fn family_seed(&self) -> u64 {
        hash(self.family())
    }

    /// Whether [`Suite::run_on`](crate::Suite::run_on) can give it another input.
    #[must_use]
    pub fn takes_input(&self) -> bool {
        // Large cases compute their expected results from their own lengths, and threaded cases
        // start threads of their own, so neither can take another input.
        let is_fixed = matches!(self.clause, Clause::Lengths | Clause::Threads);
        self.items() > 1 && self.params.tries.is_none() && !is_fixed
    }

    /// Whether the family's random case in `tier` may borrow this case's parameters.
    pub(crate) fn is_model_in(&self, tier: Tier) -> bool {
        self.takes_input() && tier.includes(self.tier)
    }

    /// The same case, at another length.
    pub(crate) fn cut_to(&self, len: usize) -> Self {
        let params = Params { len: Some(len), tile_step: None, tries: None, ..self.params };
        Self { params, ..self.clone() }
    }

    /// Returns the same case on the start of `input`, cut to `most` items and to the case's own
    /// length.
    pub(crate) fn given(&self, input: &Input, most: usize) -> Self {
        let numbers = input.numbers(most.min(self.items()));
        let cut = self.cut_to(numbers.len());
        Self { given: Some((input.seed, numbers)), ..cut }
    }

    /// Whether `filter` is the name of its clause, or each part of `filter` is a part of its name,
    /// in order. A part that ends in `*` stands for any that starts that way.
    pub(crate) fn matches(&self, filter: &str) -> bool {
        let fits = |wanted: &str, part: &str| match wanted.strip_suffix('*') {
            Some(start) => part.starts_with(start),
            None => part == wanted,
        };
        let mut parts = self.name.split('/');
        fits(filter, self.clause.name())
            || filter.split_terminator('/').all(|wanted| parts.any(|part| fits(wanted, part)))
    }
}
