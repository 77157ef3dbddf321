//! What a strategy is asked to sort.

use upsweep_spec::port::{Result, Scalar};

use super::order::Order;
use super::table::{Pairs, Table, bind_pairs};
use crate::call::Call;
use crate::launch::Launch;
use crate::tuning::SortTuning;

/// Two tables of `len` items each, and the order for them.
///
/// Each strategy's `sort` is `unsafe` because it trusts that the tables are that long, and that
/// nothing else is using them.
pub(super) struct Job<'a> {
    pub(super) keys: Table,
    pub(super) values: Table,
    pub(super) order: Order<'a>,
    pub(super) len: usize,
}

impl Job<'_> {
    /// Whether the normalized keys have one or two bytes.
    pub(super) fn has_short_keys(&self) -> bool {
        matches!(self.order.normalized_bytes(), 1 | 2)
    }

    /// The sort's tuning, with the tile that suits keys of this length.
    pub(super) fn tuning(&self, call: &Call<'_>) -> SortTuning {
        let tuning = &call.tuning().sort;
        if !self.has_short_keys() {
            return tuning.clone();
        }
        SortTuning {
            threads: tuning.short_key_threads,
            items: tuning.short_key_items,
            bins: tuning.short_key_bins,
            ..*tuning
        }
    }

    /// The type that holds any position in the input.
    pub(super) fn index_type(&self, tuning: &SortTuning) -> Scalar {
        if self.len <= tuning.narrow_len { Scalar::U32 } else { Scalar::U64 }
    }

    /// Binds the fields `pairs` and `order`.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>) {
        bind_pairs(launch, "pairs", self.pairs(), self.pairs());
        self.order.bind(launch);
    }

    /// Allocates an alternate buffer: room for as many keys and values again.
    pub(super) fn alternate(&self, call: &mut Call<'_>) -> Result<[Table; 2]> {
        Ok([self.keys.scratch_like(call, self.len)?, self.values.scratch_like(call, self.len)?])
    }

    /// Binds the field `alternate`.
    pub(super) fn bind_alternate(&self, launch: &mut Launch<'_, '_>, alternate: &[Table; 2]) {
        bind_pairs(launch, "alternate", alternate.each_ref(), self.pairs());
    }

    fn pairs(&self) -> Pairs<'_> {
        [&self.keys, &self.values]
    }
}
