//! What a strategy is asked to sort.

use upsweep_spec::port::Scalar;

use super::order::Order;
use super::table::Table;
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

    /// The keys and the values as one table, which is `Pairs` in the kernels.
    pub(super) fn pairs(&self) -> Table {
        Table::Zip(vec![self.keys.clone(), self.values.clone()])
    }

    /// Binds the fields `pairs` and `order`.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>) {
        self.pairs().bind(launch, "pairs");
        self.order.bind(launch);
    }
}
