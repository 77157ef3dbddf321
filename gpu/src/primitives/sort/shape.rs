//! Chooses the shape of a tile, to fit the job's items and the device's shared memory.

use upsweep_spec::port::Scalar;
use upsweep_spec::port::driver::Limits;

use super::budget::SharedBudget;
use super::job::{Job, index_type};
use crate::launch::Launch;
use crate::tuning::SortTuning;

/// A tile has this many bins even if they overrun the budget, so that a split always makes headway.
const MIN_TILE_BINS: usize = 16;
/// A block is not halved to below this many warps.
const MIN_WARPS: u32 = 2;

/// The template arguments of `SortTile` in sort/block/tile.cuh, and the most bins of a level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) threads: u32,
    items: u32,
    pub(super) bins: u32,
    /// The type that holds any position in the input.
    pub(super) offset: Scalar,
    /// How many blocks should fit on a multiprocessor together.
    pub(super) blocks: u32,
    budget: SharedBudget,
}

impl Shape {
    /// The largest tile that fits. A block loses threads rather than give each only a few items.
    pub(super) fn of(job: &Job<'_>, tuning: &SortTuning, limits: &Limits) -> Self {
        let all_blocks = limits.shared_per_multiprocessor.min(tuning.shared_bytes);
        let one_block = all_blocks / tuning.blocks as usize - limits.reserved_shared_per_block;
        let available = one_block.min(limits.shared_per_block);
        let offset = index_type(job.len, tuning);
        let budget = SharedBudget::new(job, offset, limits);
        let candidate = |threads: u32, items: u32| {
            let useful = (threads * items) as usize * budget.pair_bytes() / tuning.bytes_per_bin;
            let bins = useful.min(tuning.bins.min(threads) as usize).max(MIN_TILE_BINS) as u32;
            Self { threads, items, bins, offset, blocks: tuning.blocks, budget }
        };

        let mut threads = tuning.threads;
        loop {
            // With an odd number of items per thread, a blocked arrangement has no bank conflicts.
            let odd_counts = (1..=tuning.items).rev().filter(|items| items % 2 == 1);
            let mut shapes = odd_counts.map(|items| candidate(threads, items));
            match shapes.find(|shape| shape.shared_bytes() <= available) {
                Some(shape) if shape.items >= tuning.items / 2 => return shape,
                // If not even the least shape fits, the driver will refuse it.
                best if threads / 2 < MIN_WARPS * limits.warp => {
                    return best.unwrap_or(candidate(threads, 1));
                }
                _ => threads = (threads / 2).next_multiple_of(limits.warp),
            }
        }
    }

    /// The tile for a short input, which takes as long as its slowest thread does. Each thus has
    /// few items, and a block takes a whole multiprocessor rather than lose threads.
    pub(super) fn short(job: &Job<'_>, usual: &SortTuning, limits: &Limits) -> Self {
        let tuning = SortTuning { items: usual.short_items.min(usual.items), ..*usual };
        let shape = Self::of(job, &tuning, limits);
        if shape.tile_len() == (tuning.threads * tuning.items) as usize {
            return shape;
        }
        Self::of(job, &SortTuning { blocks: 1, shared_bytes: usize::MAX, ..tuning }, limits)
    }

    pub(super) fn tile_len(&self) -> usize {
        (self.threads * self.items) as usize
    }

    /// Defines the constants that every kernel with a `SortTile` needs.
    pub(super) fn define(&self, launch: &mut Launch<'_, '_>) {
        launch
            .constant("THREADS", self.threads)
            .constant("ITEMS", self.items)
            .sizes([("SHARED_BUDGET", self.shared_bytes())]);
    }

    fn shared_bytes(&self) -> usize {
        self.budget.bytes(self.threads, self.tile_len(), self.bins as usize)
    }
}
