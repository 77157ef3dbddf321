//! The sizes of the kernels that stand in for composed primitives.

use upsweep_spec::driver::Limits;

use super::Tiling;

/// The part of a [`Tuning`](super::Tuning) for the primitives beyond the core.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each tiling is for the primitive of its name")]
pub struct Toolbox {
    pub merge: Tiling,
    pub min_index: Tiling,
    pub scatter_reduce: Tiling,
    /// For a `scatter_reduce` whose places need a whole processor's shared memory.
    pub scatter_reduce_alone: Tiling,
    pub search: Tiling,
    pub segmented_reduce: Tiling,
    /// The shared memory of a `scatter_reduce` block that shares its processor.
    pub slot_bytes: usize,
    /// The fewest items for each place that make it worth gathering them in shared memory.
    pub items_per_place: usize,
    /// The most items of a segment that one thread reduces.
    pub short_segment: usize,
    /// The items in a chunk of a long segment, and about as many as a warp should have.
    pub chunk: usize,
    /// The most tiles that a block of a segmented sort fills.
    pub tiles_per_block: usize,
}

impl Toolbox {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        let (warp, most_threads) = (limits.warp as usize, limits.threads_per_block as usize);
        // No card is this small. Short tiles let a simulated one cross many of them quickly.
        let tiny = limits.shared_per_block < 48 << 10;
        let tiling = |threads: usize, thread_bytes, spare_registers| Tiling {
            threads: if tiny { 2 * warp } else { threads }.min(most_threads / warp * warp),
            thread_bytes: if tiny { 32 } else { thread_bytes },
            spare_registers,
        };
        Self {
            merge: tiling(256, 88, 42),
            min_index: tiling(256, 64, 32),
            scatter_reduce: tiling(512, 64, 24),
            scatter_reduce_alone: tiling(1024, 64, 24),
            search: tiling(256, 16, 0),
            segmented_reduce: tiling(128, 64, 0),
            slot_bytes: if tiny { 2 << 10 } else { 32 << 10 },
            items_per_place: 8,
            short_segment: if tiny { 8 } else { 48 },
            chunk: if tiny { 256 } else { 4096 },
            tiles_per_block: 16,
        }
    }
}

impl Tiling {
    /// How many blocks share a processor that has this many registers.
    pub(crate) fn blocks_by_registers(&self, registers: usize) -> usize {
        let each = (self.thread_bytes / 4 + self.spare_registers).next_multiple_of(8);
        // Every supported card holds 1024 threads, and a tighter bound only costs registers.
        (registers / (self.threads * each)).min(1024 / self.threads).max(1)
    }
}
