//! What a sort is asked to do.

use upsweep_spec::port::plan::{Column, OrderPlan};
use upsweep_spec::port::{Result, Scalar};

use super::order::Order;
use super::table::{Pairs, Table, bind_pairs};
use crate::call::Call;
use crate::launch::Launch;
use crate::primitives::input::Input;
use crate::tuning::SortTuning;

/// Two tables of `len` items each, and the order for them.
///
/// Each function that sorts a job is `unsafe` because it trusts that the tables are that long, and
/// that nothing else is using them.
pub(super) struct Job<'a> {
    pub(super) keys: Table,
    pub(super) values: Table,
    pub(super) order: Order<'a>,
    pub(super) len: usize,
}

impl<'a> Job<'a> {
    /// `keys` reads a target.
    pub(super) fn new(keys: &Input, values: &[Column], order: &'a OrderPlan) -> Self {
        Self {
            keys: Table::of(&keys.plan),
            values: Table::of_columns(values),
            order: Order::new(order, keys.ty),
            len: keys.len,
        }
    }

    /// Whether a tile should hold the pairs themselves.
    pub(super) fn is_narrow(&self, tuning: &SortTuning) -> bool {
        self.order.has_narrow_keys(tuning) && self.values.item_bytes() <= tuning.narrow_value
    }

    /// Whether two pairs that tie can differ, so that a stable sort must keep their order.
    pub(super) fn ties_can_differ(&self) -> bool {
        self.values.item_bytes() > 0 || self.order.ties_can_differ()
    }

    /// Binds the fields `pairs` and `order`.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>) {
        bind_pairs(launch, "pairs", self.pairs(), self.pairs());
        self.order.bind(launch);
    }

    /// Allocates an alternate buffer, with room for `len` keys and values.
    pub(super) fn alternate(&self, call: &mut Call<'_>, len: usize) -> Result<[Table; 2]> {
        Ok([self.keys.scratch_like(call, len)?, self.values.scratch_like(call, len)?])
    }

    /// Binds the field `alternate`.
    pub(super) fn bind_alternate(&self, launch: &mut Launch<'_, '_>, alternate: &[Table; 2]) {
        bind_pairs(launch, "alternate", alternate.each_ref(), self.pairs());
    }

    pub(super) fn pairs(&self) -> Pairs<'_> {
        [&self.keys, &self.values]
    }
}

/// The type that holds any position among `len` items.
pub(super) fn index_type(len: usize, tuning: &SortTuning) -> Scalar {
    if len <= tuning.narrow_len { Scalar::U32 } else { Scalar::U64 }
}
