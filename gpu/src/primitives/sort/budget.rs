//! The shared memory that the host allows a kernel of the sort, for a tile of a given shape.
//!
//! The shape decides the strategy, and so which kernel is compiled. The host therefore cannot ask a
//! compiled kernel for its size. It sets a budget instead, which each kernel gets as
//! `SHARED_BUDGET` and holds its `Shared` to with a `static_assert`. A kernel that outgrows it
//! fails to compile.

use upsweep_spec::port::Scalar;
use upsweep_spec::port::driver::Limits;

use super::job::Job;
use crate::constants::{BYTE_RADIX, WIDEST_ACCESS_BYTES};

/// The allowances for all that does not grow with the tile or its bins, such as the partial results
/// of scans and the descriptions of tasks. Raising them can make tiles smaller.
const ALLOWANCE_PER_WARP: usize = 40;
const ALLOWANCE_PER_BLOCK: usize = 448;
const OFFSETS_PER_BLOCK: usize = 40;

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
        // A splitter is the words of a normalized key, or else whatever is sorted as the key.
        let splitter_bytes = match job.order.normalized_bytes() {
            0 => job.keys.joined_bytes().max(1),
            1..=4 => size_of::<u32>(),
            bytes => bytes.next_multiple_of(size_of::<u64>()),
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

    pub(super) fn bytes(&self, threads: u32, tile_len: usize, bins: usize) -> usize {
        let pairs = tile_len * self.pair_bytes + self.columns * WIDEST_ACCESS_BYTES;
        // The origins of the items, their tags and the counters take turns in the same room.
        let ranking = tile_len * self.offset_bytes + self.warp as usize * size_of::<u32>();
        // The splitter table has a flag for each splitter, and some padding. Other kernels and
        // tasks use its room for two `u16`s a bin, three bits a slot, or a `u32` a digit.
        let entries = bins.next_power_of_two() + bins.next_power_of_two() / 32;
        let table = entries * (self.splitter_bytes + size_of::<bool>()).max(2 * size_of::<u16>());
        let table = table.max(3 * tile_len / u8::BITS as usize).max(size_of::<[u32; BYTE_RADIX]>());
        let head_flags = tile_len / u8::BITS as usize;
        let allowances = (threads / self.warp) as usize * (ALLOWANCE_PER_WARP + self.offset_bytes)
            + ALLOWANCE_PER_BLOCK
            + OFFSETS_PER_BLOCK * self.offset_bytes;
        let survey = 2 * self.splitter_bytes;
        pairs + ranking + table + survey + head_flags + allowances
    }
}
