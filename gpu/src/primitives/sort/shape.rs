//! Chooses the shape of a tile, to fit the job's items and the device's shared memory.

use upsweep_spec::port::Scalar;
use upsweep_spec::port::driver::Limits;

use super::budget::SharedBudget;
use super::job::Job;
use crate::constants::BYTE_RADIX;
use crate::launch::Launch;
use crate::tuning::SortTuning;

/// A tile has this many bins even if they overrun the budget, so that a split always makes headway.
const MIN_TILE_BINS: usize = 16;
/// A block is not halved to below this many warps.
const MIN_WARPS: u32 = 2;

/// The template arguments of `SortTile` in sort/tile.cuh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    threads: u32,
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
        let offset = job.index_type(tuning);
        let budget = SharedBudget::new(job, offset, limits);
        let has_short_keys = job.has_short_keys();

        // The two shapes to try for a tile. The first has as many bins as are useful, and the
        // second only as many as have counters that take no more room than the tags do.
        let candidates = |threads: u32, items: u32| {
            let tile_len = (threads * items) as usize;
            let wanted = if has_short_keys {
                BYTE_RADIX
            } else {
                tile_len * budget.pair_bytes() / tuning.bytes_per_bin
            };
            let useful = wanted.min(tuning.bins.min(threads) as usize);
            let free = useful.min(tile_len / budget.counters_per_bin(threads));
            [useful, free].map(|bins| {
                let bins = bins.max(MIN_TILE_BINS) as u32;
                Self { threads, items, bins, offset, blocks: tuning.blocks, budget }
            })
        };

        let mut threads = tuning.threads;
        loop {
            // With an odd number of items per thread, a blocked arrangement has no bank conflicts.
            let odd_counts = (1..=tuning.items).rev().filter(|items| items % 2 == 1);
            let mut shapes = odd_counts.flat_map(|items| candidates(threads, items));
            match shapes.find(|shape| shape.shared_bytes() <= available) {
                Some(shape) if shape.items >= tuning.items / 2 => return shape,
                // If not even the least shape fits, the driver will refuse it.
                best if threads / 2 < MIN_WARPS * limits.warp => {
                    let [_, least] = candidates(threads, 1);
                    return best.unwrap_or(least);
                }
                _ => threads = (threads / 2).next_multiple_of(limits.warp),
            }
        }
    }

    /// A smaller tile that still holds `len` items, so that more warps share them. The sizes are
    /// few, since each is a kernel to compile.
    pub(super) fn for_len(self, len: usize) -> Self {
        self.with_at_most(len.div_ceil(self.threads as usize).next_power_of_two() as u32 | 1)
    }

    /// The same shape with at most this many items per thread.
    pub(super) fn with_at_most(self, items: u32) -> Self {
        Self { items: items.min(self.items), ..self }
    }

    pub(super) fn tile_len(&self) -> usize {
        (self.threads * self.items) as usize
    }

    /// Defines the constants that every kernel with a `SortTile` needs.
    pub(super) fn define(&self, launch: &mut Launch<'_, '_>) {
        launch
            .constant("THREADS", self.threads)
            .constant("ITEMS", self.items)
            .constant("BINS", self.bins)
            .sizes([("SHARED_BUDGET", self.shared_bytes())]);
    }

    fn shared_bytes(&self) -> usize {
        self.budget.bytes(self.threads, self.tile_len(), self.bins as usize)
    }
}
