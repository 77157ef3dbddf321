//! The shared memory that the host allows a kernel of the sort, for a tile of a given shape.
//!
//! The shape decides the strategy, and so which kernel is compiled. The host therefore cannot ask a
//! compiled kernel for its size. It sets a budget instead, which each kernel gets as
//! `SHARED_BUDGET` and holds its `Shared` to with a `static_assert`. A kernel that outgrows it
//! fails to compile.

use upsweep_spec::port::Scalar;
use upsweep_spec::port::driver::Limits;

use super::job::Job;
use crate::constants::WIDEST_ACCESS_BYTES;

/// The allowances for all that does not grow with the tile or its bins, such as the partial results
/// of scans and the descriptions of tasks. Raising them can make tiles smaller.
const ALLOWANCE_PER_WARP: usize = 60;
const ALLOWANCE_PER_BLOCK: usize = 640;

/// The sizes of a job's items, from which the budget for any shape follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct SharedBudget {
    pair_bytes: usize,
    columns: usize,
    offset_bytes: usize,
    splitter_bytes: usize,
    warp: u32,
}

impl SharedBudget {
    pub(super) fn new(job: &Job<'_>, offset: Scalar, limits: &Limits) -> Self {
        // A splitter is a radix key if that is exact, and otherwise whatever is sorted as the key.
        let splitter_bytes = match job.order.normalized_bytes() {
            1..=4 => size_of::<u32>(),
            5..=8 => size_of::<u64>(),
            _ if job.order.by_key_prefix.is_some() => size_of::<(u64, u64)>(),
            _ => job.order.key.size().max(1),
        };
        Self {
            pair_bytes: job.keys.item_bytes() + job.values.item_bytes(),
            columns: job.keys.column_count() + job.values.column_count(),
            offset_bytes: offset.size(),
            splitter_bytes,
            warp: limits.warp,
        }
    }

    pub(super) fn pair_bytes(&self) -> usize {
        self.pair_bytes
    }

    /// Ranking takes a counter for each warp and one for padding, rounded up to an odd number.
    pub(super) fn counters_per_bin(&self, threads: u32) -> usize {
        (threads / self.warp + 1) as usize | 1
    }

    pub(super) fn bytes(&self, threads: u32, tile_len: usize, bins: usize) -> usize {
        let pairs = tile_len * self.pair_bytes + self.columns * WIDEST_ACCESS_BYTES;
        // The origins of the items, their tags and the counters take turns in the same room.
        let counters = bins * self.counters_per_bin(threads) * size_of::<u32>();
        let ranking = counters.max(tile_len * self.offset_bytes);
        // A search tree has a splitter and the number of a node for each leaf.
        let tree = bins.next_power_of_two() * (self.splitter_bytes + size_of::<u16>());
        let head_flags = tile_len / u8::BITS as usize;
        let allowances = (threads / self.warp) as usize * ALLOWANCE_PER_WARP + ALLOWANCE_PER_BLOCK;
        pairs + ranking + tree + head_flags + allowances
    }
}
